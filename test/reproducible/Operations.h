// SPDX-License-Identifier: MPL-2.0
// One expression for each operation that a guard covers, so that the tests compile few kernels. `run` is as in
// support/Attention.h.

#ifndef HALF_TEST_REPRODUCIBLE_OPERATIONS_H
#define HALF_TEST_REPRODUCIBLE_OPERATIONS_H

#include <cstring>

#include "support/Attention.h"

namespace test::reproducible {

using attention::Four;
using attention::Heads;
using Three = Eigen::array<Index, 3>;
template <class T>
using Cube = Eigen::Tensor<T, 3, Eigen::RowMajor>;

/// Exponent fields from `low` to `high`, with no arithmetic that a compiler could round differently.
struct Spread {
  int low, high;
  bool positive = false;
  /// One element in so many is a zero of either sign; or an infinity or a NaN.
  int zeros = 0, specials = 0;

  template <class Tensor>
  void fill(Generator& random, Tensor& tensor) const {
    for (Index i = 0; i < tensor.size(); ++i) {
      const Index sign = positive ? 0 : random.between(0, 1) << 15;
      Index magnitude = random.between(Index{low} << 10, (Index{high} << 10) + 1023);
      if (zeros > 0 && random.between(1, zeros) == 1) magnitude = 0;
      if (specials > 0 && random.between(1, specials) == 1) magnitude = random.between(0, 3) == 0 ? 0x7D55 : 0x7C00;
      tensor.data()[i] = half::fromBits(static_cast<std::uint16_t>(sign | magnitude));
    }
  }
};

inline constexpr Spread kWholeRange = {0, 30}, kOrdinary = {10, 15};

template <class T>
Index differingBits(const T& a, const T& b) {
  REQUIRE(a.size() == b.size());
  Index count = 0;
  for (Index i = 0; i < a.size(); ++i) {
    const auto* const x = reinterpret_cast<const char*>(a.data() + i);
    count += std::memcmp(x, reinterpret_cast<const char*>(b.data() + i), sizeof(*a.data())) != 0;
  }
  return count;
}

/// An operand of (batch, side, outer depth, inner depth) as it is stored: its axes in some order, amid NaNs.
struct Stored {
  Heads whole;
  Four starts = {0, 0, 0, 0}, sizes;
  std::string letters;

  Stored(const Heads& x, char side) : whole(x), sizes(x.dimensions()), letters{'b', side, 'k', 'l'} {}

  /// The two summed axes of a first operand keep their order, which is that of the terms.
  Stored(Generator& random, const Heads& x, char side) : Stored(x, side) {
    Four order = {0, 1, 2, 3};
    for (int i = 1; i < 4; ++i) std::swap(order[i], order[random.between(0, i)]);
    Index *const outer = std::find(&order[0], &order[3], 2), *const inner = std::find(&order[0], &order[3], 3);
    if (side == 'i' && outer > inner) std::iter_swap(outer, inner);
    const std::string given = letters;
    Four extents = sizes;
    for (int axis = 0; axis < 4; ++axis) {
      letters[axis] = given[order[axis]], sizes[axis] = x.dimension(order[axis]);
      extents[axis] = sizes[axis] + (starts[axis] = random.between(0, 1));
    }
    if (random.between(0, 1) == 0) starts[3] *= 8, extents[3] = (starts[3] + sizes[3] + 7) / 8 * 8;
    whole = Heads(extents).setConstant(kNaN);
    whole.slice(starts, sizes) = x.shuffle(order);
  }

  Index extentOf(char letter) const { return sizes[letters.find(letter)]; }
};

template <class Out, class Run>
Cube<Out> product(const Stored& a, const Stored& b, const Run& run) {
  const std::string text = a.letters + "," + b.letters + "->bij";
  const auto multiply = [&](const auto& x, const auto& y) {
    if constexpr (std::is_same_v<Out, half>) {
      return Half::einsum<3>(text, x.slice(a.starts, a.sizes), y.slice(b.starts, b.sizes));
    } else {
      return Half::einsum<3>(text, x.slice(a.starts, a.sizes).template cast<float>(),
                             y.slice(b.starts, b.sizes).template cast<float>());
    }
  };
  return run(Three{a.extentOf('b'), a.extentOf('i'), b.extentOf('j')}, multiply, a.whole, b.whole);
}

template <class Run>
Eigen::Tensor<float, 4, Eigen::RowMajor> conv2d(const Heads& x, const Heads& w, const Half::Conv2dOptions& options,
                                                const Run& run) {
  Four extents = {x.dimension(0), 0, 0, w.dimension(0)};
  for (int i = 0; i < 2; ++i) {
    const Index span = (w.dimension(1 + i) - 1) * options.dilation[i] + 1;
    extents[1 + i] = (x.dimension(1 + i) + 2 * options.padding[i] - span) / options.stride[i] + 1;
  }
  const auto convolve = [&](const auto& images, const auto& filters) {
    return Half::conv2d(images.template cast<float>(), filters.template cast<float>(), options);
  };
  return run(extents, convolve, x, w);
}

/// Calls `use(name, compute)` for each operation along the middle axis. `compute(x)` returns a Cube, in which a
/// reduction leaves an extent of 1.
template <class Run, class Use>
void forEachLineOperation(const Run& run, const Use& use) {
  const auto mapping = [&](const char* name, auto make) {
    use(name, [&](const Cube<half>& x) { return run(x.dimensions(), make, x); });
  };
  const auto reducing = [&](const char* name, auto make) {
    use(name, [&](const Cube<half>& x) {
      const auto lines = run(Eigen::array<Index, 2>{x.dimension(0), x.dimension(2)}, make, x);
      return Cube<float>(lines.reshape(Three{x.dimension(0), 1, x.dimension(2)}));
    });
  };
  // Floats with all their bits come from a product that is exact.
  const auto ofFloats = [&](const char* name, auto make) {
    use(name, [&](const Cube<half>& x) {
      Cube<float> floats(x.dimensions());
      for (Index i = 0; i < x.size(); ++i) floats.data()[i] = static_cast<float>(x.data()[i]) * 0x1.003p0F;
      return run(x.dimensions(), make, floats);
    });
  };
  mapping("softmax", [](const auto& x) { return Half::softmax(x, 1); });
  mapping("layerNorm", [](const auto& x) { return Half::layerNorm(x, 1); });
  ofFloats("logSoftmax of floats", [](const auto& x) { return Half::logSoftmax(x, 1); });
  ofFloats("rmsNorm of floats", [](const auto& x) { return Half::rmsNorm(x, 1); });
  mapping("cumsum", [](const auto& x) { return x.template cast<float>().cumsum(1); });
  mapping("cumprod", [](const auto& x) { return x.template cast<float>().cumprod(1); });
  reducing("standardDeviation", [](const auto& x) { return Half::standardDeviation(x.template cast<float>(), 1); });
  reducing("logSumExp", [](const auto& x) { return Half::logSumExp(x.template cast<float>(), 1); });
}

}  // namespace test::reproducible

#endif  // HALF_TEST_REPRODUCIBLE_OPERATIONS_H
