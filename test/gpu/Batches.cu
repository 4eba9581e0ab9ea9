// SPDX-License-Identifier: MPL-2.0
// Batches of small products.

#include "Products.h"

namespace gputest {
namespace {

/// Rows i, columns j, depth k and the batch z, in the order that the text gives each tensor.
struct SmallBatch {
  std::string a, b, c;
  Index rows, columns, depth, batches;

  std::string text() const { return a + "," + b + "->" + c; }
  std::string name() const { return text() + " of " + spell(Shape<4>{rows, columns, depth, batches}); }

  Shape<3> shapeOf(const std::string& letters) const {
    const auto extent = [&](char letter) {
      return Shape<4>{rows, columns, depth, batches}[std::string("ijkz").find(letter)];
    };
    return {extent(letters[0]), extent(letters[1]), extent(letters[2])};
  }
};

/// The turns go through the transpositions, tiny and longer sides, and now and then a batch that is not outermost.
SmallBatch seededBatch(Seeded& random, int turn) {
  const Index longest = Shape<5>{5, 9, 20, kOnHardware ? 64 : 32, kOnHardware ? 127 : 12}[turn % 5];
  const auto side = [&] {
    return turn % 7 == 0 ? (random.between(1, longest) + 7) / 8 * 8 : random.between(1, longest);
  };
  SmallBatch batch = {(turn & 1) != 0 ? "kiz" : "ikz",
                      (turn & 2) != 0 ? "jkz" : "kjz",
                      (turn & 4) != 0 ? "jiz" : "ijz",
                      side(),
                      side(),
                      side(),
                      0};
  for (std::string* letters : {&batch.a, &batch.b, &batch.c}) {
    if (turn % 3 == 2) std::swap((*letters)[2], (*letters)[random.between(0, 2)]);
  }
  batch.batches = 8 + random.between(0, (kOnHardware ? 1 << 22 : 1 << 15) / (longest * longest * longest));
  return batch;
}

TEST_CASE("batches of small products are exact in any layout and alignment, bare and with an epilogue") {
  Seeded random(170);
  for (int turn = 0; turn < (kOnHardware ? 280 : 24); ++turn) {
    const SmallBatch batch = seededBatch(random, turn);
    INFO(batch.name());
    const auto a = smallIntegers<3>(random, batch.shapeOf(batch.a)),
               b = smallIntegers<3>(random, batch.shapeOf(batch.b)),
               addend = smallIntegers<3>(random, batch.shapeOf(batch.c));
    auto expected = einsumByLoops<3>(batch.text(), a, b);
    const auto offset = [&] { return turn % 11 < 5 ? random.between(0, 7) : 0; };
    Placed x(a, offset()), y(b, offset()), z(addend, offset());
    CHECK_SAME(onGpu(Half::einsum<3>(batch.text(), *x, *y), expected, offset()), expected);

    expected = expected * 0.5 + converted<double>(addend);
    const auto wide = Half::einsum<3>(batch.text(), x->cast<float>(), y->cast<float>());
    z->device(gpu()) = (wide * 0.5F + z->cast<float>()).cast<half>();
    CHECK_SAME(z.download(), expected);
  }
}

TEST_CASE("a small product takes nothing from the NaNs around its slice, or from its neighbours' infinities") {
  Seeded random(171);
  for (int turn = 0; turn < (kOnHardware ? 60 : 9); ++turn) {
    const SmallBatch batch = seededBatch(random, turn);
    INFO(batch.name());
    const Shape<3> inA = batch.shapeOf(batch.a), inB = batch.shapeOf(batch.b), starts = {turn % 2, 1, 0};
    auto a = smallIntegers<3>(random, inA), b = smallIntegers<3>(random, inB);
    for (auto* operand : {&a, &b})
      operand->data()[random.between(0, operand->size() - 1)] = std::numeric_limits<half>::infinity();
    const auto framed = [&](const Tensor<half, 3>& inner) {
      Tensor<half, 3> frame(inner.dimension(0) + 3, inner.dimension(1) + 1, inner.dimension(2));
      frame.setConstant(std::numeric_limits<half>::quiet_NaN()).slice(starts, Shape<3>(inner.dimensions())) = inner;
      return frame;
    };
    Placed x(framed(a)), y(framed(b));
    const auto expected = einsumByLoops<3>(batch.text(), a, b);
    CHECK_SAME(onGpu(Half::einsum<3>(batch.text(), x->slice(starts, inA), y->slice(starts, inB)), expected), expected);
  }
}

TEST_CASE("batches of small products are within the bound, and may overwrite an operand") {
  Seeded random(172);
  for (const Index side : {3, 13, 32}) {
    const Shape<3> extents = {side, side, 8192 / (side * side)};
    const auto a = random.uniform<3>(extents), b = random.uniform<3>(extents);
    Placed x(a), y(b);
    x->device(gpu()) = Half::einsum<3>("ikz,kjz->ijz", *x, *y);
    CHECK(relativeError(x.download(), einsumByLoops<3>("ikz,kjz->ijz", a, b)) < 2.5e-4);
  }
}

}  // namespace
}  // namespace gputest
