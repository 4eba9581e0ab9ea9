// SPDX-License-Identifier: MPL-2.0
// Checks the executor's register layouts against a second source: the tables by which the IREE compiler generates these
// instructions (github.com/iree-org/iree, getSingleSubgroupLayout).

#include "Layouts.h"

#include <doctest/doctest.h>

namespace executor {
namespace {

/// IREE writes a coordinate as three digits, (outer, thread, element). The middle one moves by `stride` lanes, and the
/// others number a lane's items in row-major order.
struct Axis {
  int outer, threads, stride, elements;

  int extent() const { return outer * threads * elements; }
  int lane(int x) const { return x / elements % threads * stride; }
  int item(int x) const { return x / elements / threads * elements + x % elements; }
};

template <class Locate>
void compare(Axis down, Axis across, int height, int width, Locate locate) {
  REQUIRE(down.extent() == height);
  REQUIRE(across.extent() == width);
  int wrong = 0;
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      const Slot slot = locate(row, column);
      wrong += slot.lane != down.lane(row) + across.lane(column) ||
               slot.item != down.item(row) * across.outer * across.elements + across.item(column);
    }
  }
  CHECK(wrong == 0);
}

void compareAll(const Layout& layout, Axis depth, Axis rowsOfResult) {
  const Axis side = {1, 16, 1, 1};
  compare(side, depth, 16, layout.depth, layout.input);
  compare(depth, side, layout.depth, 16, [&](int k, int j) { return layout.input(j, k); });
  compare(rowsOfResult, side, 16, 16, layout.output);
}

TEST_CASE("the layouts from AMD's calculator are IREE's too") {
  compareAll(kMfmaOfHalves, {1, 4, 16, 4}, {1, 4, 16, 4});
  compareAll(kMfmaOfFloats, {1, 4, 16, 1}, {1, 4, 16, 4});
  compareAll(kWmma, {1, 1, 0, 16}, {8, 2, 16, 1});
  // IREE's table numbers the depth in another order, and its comment gives this one as the hardware's.
  compareAll(kWmma12, {2, 2, 16, 4}, {1, 2, 16, 8});
}

}  // namespace
}  // namespace executor
