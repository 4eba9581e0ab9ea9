// SPDX-License-Identifier: MPL-2.0
// Models of the instructions in Half/src/Gpu/Hip/Instructions.h. Each stops on a GPU that does not have it.
//
// HALF_EXECUTOR_WRONG_LAYOUT (input or output) in the environment puts the matrix instructions' elements in the wrong
// lanes, to show that the tests notice when kernel and hardware disagree.

#include <Half/src/Gpu/Hip/Instructions.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <string_view>

#include "Layouts.h"

namespace Half::HALF_ISA::internal::gpu::amd {
namespace {

using executor::Slot;

bool isOneOf(std::initializer_list<std::string_view> names) {
  const std::string_view gpu = fake::properties().gcnArchName;
  return std::find(names.begin(), names.end(), gpu.substr(0, gpu.find(':'))) != names.end();
}

/// Every half as these instructions read it. MI200 takes a subnormal one for zero.
const std::array<float, 0x10000> kValues = [] {
  const bool flushes = isOneOf({"gfx90a"});
  std::array<float, 0x10000> values = {};
  for (int bits = 0; bits < 0x8000; ++bits) {
    const int exponent = bits >> 10;
    const auto fraction = static_cast<float>(bits & 0x3FF);
    values[bits] = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                   : exponent == 0 ? (flushes ? 0 : std::ldexp(fraction, -24))
                                   : std::ldexp(1024 + fraction, exponent - 25);
    values[bits + 0x8000] = -values[bits];
  }
  return values;
}();

const bool kHasDot = !isOneOf({"nvidia", "pascal", "gfx803"}),
           kHasMfma = isOneOf({"gfx908", "gfx90a", "gfx942", "gfx950"}),
           kHasWmma = isOneOf({"gfx1100", "gfx11-generic"}), kHasWmma12 = isOneOf({"gfx1201"});

bool isWrong(std::string_view part) {
  const char* const wrong = std::getenv("HALF_EXECUTOR_WRONG_LAYOUT");
  return wrong != nullptr && wrong == part;
}
const bool kWrongInput = isWrong("input"), kWrongOutput = isWrong("output");

/// AMD does not say how the sum is rounded, so it is cut off, which is the worse for the product bound.
float truncated(double exact) {
  const auto nearest = static_cast<float>(exact);
  return std::abs(nearest) > std::abs(exact) ? bitCast<float>(bitCast<std::uint32_t>(nearest) - 1) : nearest;
}

/// One lane's registers.
struct Registers {
  float* sums;
  const void *a, *b;
};

template <class Input>
float itemOf(const void* registers, int item) {
  const Input value = static_cast<const Input*>(registers)[item];
  if constexpr (std::is_same_v<Input, float>) {
    return value;
  } else {
    return kValues[value];
  }
}

template <const executor::Layout& kLayout, class Input>
void execute(void* const* lanes) {
  const auto of = [lanes](int lane) -> const Registers& { return *static_cast<const Registers*>(lanes[lane]); };
  constexpr std::size_t kInputBytes = sizeof(Input) * kLayout.depth * 16 * kLayout.copies / kLayout.lanes;
  for (int lane = 16; lane < 16 * kLayout.copies; ++lane) {
    if (std::memcmp(of(lane).a, of(lane - 16).a, kInputBytes) != 0 ||
        std::memcmp(of(lane).b, of(lane - 16).b, kInputBytes) != 0) {
      stop("the two halves of a wave give WMMA different operands");
    }
  }
  double a[16][kLayout.depth], b[kLayout.depth][16];
  for (int i = 0; i < 16; ++i) {
    for (int k = 0; k < kLayout.depth; ++k) {
      // The least that can be wrong: two lanes of A are exchanged.
      const Slot slot = kLayout.input(i, k);
      a[i][k] = itemOf<Input>(of(kWrongInput && slot.lane / 2 == 7 ? slot.lane ^ 1 : slot.lane).a, slot.item);
      b[k][i] = itemOf<Input>(of(slot.lane).b, slot.item);
    }
  }
  for (int i = 0; i < 16; ++i) {
    double products[16] = {};
    for (int k = 0; k < kLayout.depth; ++k) {
      for (int j = 0; j < 16; ++j) products[j] += a[i][k] * b[k][j];
    }
    for (int j = 0; j < 16; ++j) {
      // The likely mistake: the rows of the result as MFMA on doubles has them, or as the other WMMA does.
      const Slot otherWmma = (kLayout.copies == 2 ? executor::kWmma12 : executor::kWmma).output(i, j);
      const Slot mistaken = kLayout.lanes == 64 ? Slot{i % 4 * 16 + j, i / 4} : otherWmma;
      const Slot slot = kWrongOutput ? mistaken : kLayout.output(i, j);
      float& sum = of(slot.lane).sums[slot.item];
      sum = truncated(sum + products[j]);
    }
  }
}

template <const executor::Layout& kLayout, class Input>
void issue(bool available, void* sums, const void* a, const void* b) {
  if (!available || warpWidth() != kLayout.lanes) stop("this GPU lacks the matrix instruction");
  Registers registers = {static_cast<float*>(sums), a, b};
  acrossWarp(&registers, execute<kLayout, Input>);
}

}  // namespace

int uniform(int value) { return static_cast<int>(wordOfLane(static_cast<std::uint32_t>(value), 0)); }

void dot(float& sum, std::uint32_t a, std::uint32_t b) {
  if (!kHasDot) stop("this GPU lacks v_dot2_f32_f16");
  sum = truncated(double{sum} + kValues[a & 0xFFFF] * kValues[b & 0xFFFF] + kValues[a >> 16] * kValues[b >> 16]);
}

void mfma(Floats4& sums, const Words<2>& a, const Words<2>& b) {
  issue<executor::kMfmaOfHalves, std::uint16_t>(kHasMfma, &sums, &a, &b);
}

void mfma(Floats4& sums, float a, float b) { issue<executor::kMfmaOfFloats, float>(kHasMfma, &sums, &a, &b); }

void wmma(Floats8& sums, const Words<8>& a, const Words<8>& b) {
  issue<executor::kWmma, std::uint16_t>(kHasWmma, &sums, &a, &b);
}

void wmma(Floats8& sums, const Words<4>& a, const Words<4>& b) {
  issue<executor::kWmma12, std::uint16_t>(kHasWmma12, &sums, &a, &b);
}

}  // namespace Half::HALF_ISA::internal::gpu::amd
