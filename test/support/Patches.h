// SPDX-License-Identifier: MPL-2.0
// The checks of conv2d and of Eigen's patches that every device must pass. `run` is as in Attention.h.

#ifndef HALF_TEST_SUPPORT_PATCHES_H
#define HALF_TEST_SUPPORT_PATCHES_H

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <Half/Tensor>

#include "support/Cpu.h"

namespace test::patches {

using Two = Eigen::array<Index, 2>;
using Four = Eigen::array<Index, 4>;
using Images = Eigen::Tensor<half, 4, Eigen::RowMajor>;
using Exact = Eigen::Tensor<double, 4, Eigen::RowMajor>;

template <int Rank, int Layout>
Eigen::Tensor<double, Rank, Layout> exactly(const Eigen::Tensor<half, Rank, Layout>& x) {
  Eigen::Tensor<double, Rank, Layout> wide(x.dimensions());
  std::transform(x.data(), x.data() + x.size(), wide.data(), valueOf);
  return wide;
}

/// How many elements are not the expected ones, rounded to their type.
template <class Actual, class Expected>
Index countChanged(const Actual& actual, const Expected& expected) {
  REQUIRE(actual.size() == expected.size());
  Index changed = 0;
  for (Index i = 0; i < actual.size(); ++i)
    changed += actual.data()[i] != static_cast<typename Actual::Scalar>(expected.data()[i]);
  return changed;
}

struct Convolution {
  Images x, w;
  Half::Conv2dOptions options;

  Four result() const {
    const auto along = [&](int i) {
      const Index span = options.dilation[i] * (w.dimension(i + 1) - 1) + 1;
      return (x.dimension(i + 1) + 2 * options.padding[i] - span) / options.stride[i] + 1;
    };
    return {x.dimension(0), along(0), along(1), w.dimension(0)};
  }

  double expectedAt(Index image, Index row, Index column, Index output) const {
    const Index channels = w.dimension(3), first = output / (w.dimension(0) / options.groups) * channels;
    double sum = 0;
    for (Index tap = 0; tap < w.dimension(1) * w.dimension(2); ++tap) {
      const Index i = tap / w.dimension(2), j = tap % w.dimension(2);
      const Index down = row * options.stride[0] + i * options.dilation[0] - options.padding[0],
                  across = column * options.stride[1] + j * options.dilation[1] - options.padding[1];
      if (down < 0 || down >= x.dimension(1) || across < 0 || across >= x.dimension(2)) continue;
      for (Index c = 0; c < channels; ++c) sum += double{x(image, down, across, first + c)} * w(output, i, j, c);
    }
    return sum;
  }

  Exact expected() const {
    Exact y(result());
    const Index outputs = y.dimension(3), width = y.dimension(2), height = y.dimension(1);
    for (Index i = 0; i < y.size(); ++i) {
      const Index pixel = i / outputs;
      y.data()[i] = expectedAt(pixel / width / height, pixel / width % height, pixel % width, i % outputs);
    }
    return y;
  }

  template <class Run>
  Images evaluated(const Run& run) const {
    return run(result(), [&](const auto& a, const auto& b) { return Half::conv2d(a, b, options); }, x, w);
  }
};

/// Small integers, whose sums are exact in any order. The turns go through dense, grouped and depthwise filters.
inline Convolution seededConvolution(Generator& random, int turn, Index longest, Index widest) {
  Convolution c;
  const bool depthwise = turn % 4 == 3;
  const Index unit = turn % 3 == 0 ? 1 : 8;
  const auto some = [&] { return depthwise ? 1 : unit * random.size(widest / unit); };
  c.options.groups = depthwise ? random.between(widest / 4, widest) : turn % 4 == 2 ? random.between(2, 3) : 1;
  Four x = {random.between(1, 3), 0, 0, 0}, w = {some() * c.options.groups, 0, 0, some()};
  x[3] = w[3] * c.options.groups;
  for (int i = 0; i < 2; ++i) {
    c.options.stride[i] = random.size(3), c.options.padding[i] = turn % 5 == 0 ? 0 : random.between(0, 3);
    c.options.dilation[i] = turn % 7 < 2 ? random.between(1, 3) : 1;
    w[i + 1] = random.between(1, 4);
    const Index least = c.options.dilation[i] * (w[i + 1] - 1) + 1 - 2 * c.options.padding[i];
    x[i + 1] = std::max(least, random.between(1, longest));
  }
  c.x = Images(x), c.w = Images(w);
  random.fillIntegers(c.x), random.fillIntegers(c.w);
  return c;
}

template <class Run>
void checkSeededConvolutions(int cases, Index longest, Index widest, const Run& run) {
  Generator random(22);
  for (int turn = 0; turn < cases; ++turn) {
    const Convolution c = seededConvolution(random, turn, longest, widest);
    INFO("turn ", turn, ": ", c.x.dimensions(), " with ", c.w.dimensions());
    Exact expected = c.expected();
    CHECK(countChanged(c.evaluated(run), expected) == 0);

    const Four extents = c.result(), pixels = {extents[0], extents[1], extents[2], 1};
    Images bias(1, 1, 1, extents[3]), residual(extents);
    random.fillIntegers(bias), random.fillIntegers(residual);
    const auto layer = [&](const auto& x, const auto& w, const auto& b, const auto& r) {
      const auto wide = Half::conv2d(x.template cast<float>(), w.template cast<float>(), c.options);
      return (wide + (b.broadcast(pixels) + r).template cast<float>()).cwiseMax(0.0F);
    };
    for (Index i = 0; i < expected.size(); ++i)
      expected.data()[i] = std::max(expected.data()[i] + bias.data()[i % extents[3]] + residual.data()[i], 0.0);
    CHECK(countChanged(run(extents, layer, c.x, c.w, bias, residual), expected) == 0);
  }
}

template <class Run>
void checkProductBound(Index channels, const Run& run) {
  Generator random(23);
  Convolution c = {Images(2, 8, 8, channels), Images(32, 3, 3, channels), {}};
  c.options.padding = {1, 1};
  random.fill(c.x), random.fill(c.w);
  const Exact expected = c.expected();
  const Eigen::Tensor<double, 0, Eigen::RowMajor> error =
      ((exactly(c.evaluated(run)) - expected).square().sum() / expected.square().sum()).sqrt();
  CHECK(error() < 2.5e-4);
}

template <class Run>
void checkEmptyAndBadConvolutions(const Run& run) {
  Half::Conv2dOptions padded;
  padded.padding = {2, 1};
  for (const Four& x : {Four{0, 3, 3, 2}, Four{2, 3, 3, 0}, Four{2, 0, 3, 2}}) {
    Convolution c = {Images(x), Images(3, 2, 2, x[3]), padded};
    c.w.setConstant(half(1));
    CHECK(countChanged(c.evaluated(run), c.expected()) == 0);
  }
  const auto refuses = [](const Four& w, const Half::Conv2dOptions& options, const char* cause) {
    CHECK_THROWS_WITH_AS(Half::conv2d(Images(1, 5, 6, 4), Images(w), options), doctest::Contains(cause),
                         std::invalid_argument);
  };
  refuses({2, 3, 3, 3}, {}, "w must have the channels of one group of x; x is [1, 5, 6, 4], w [2, 3, 3, 3]");
  refuses({2, 6, 3, 4}, {}, "a window of 6 does not fit the extent 5");
  refuses({2, 0, 3, 4}, {}, "is 0, but must be 1");
  refuses({2, 3, 3, 4}, {{1, 0}}, "is 0, but must be 1");
  refuses({2, 3, 3, 4}, {{1, 1}, {0, -1}}, "may not be negative");
  refuses({2, 3, 3, 4}, {{1, 1}, {Index{1} << 40, 0}}, "below 2^30");
  refuses({2, 3, 3, 4}, {{1, 1}, {Index{1} << 29, Index{1} << 29}}, "over 2^60 elements");
  refuses({2, 3, 3, 4}, {{1, 1}, {0, 0}, {1, 3}}, "a window of 7 does not fit the extent 6");
  for (const Index groups : {0, 3, 4}) refuses({2, 3, 3, 1}, {{1, 1}, {0, 0}, {1, 1}, groups}, "must divide");
}

template <class Run>
void checkColumnMajor(const Run& run) {
  Generator random(24);
  for (int turn = 1; turn < 4; ++turn) {
    const Convolution c = seededConvolution(random, turn, 7, 16);
    const Eigen::Tensor<half, 4> x = c.x.swap_layout(), w = c.w.swap_layout();
    const Four e = c.result();
    const auto convolve = [&](const auto& a, const auto& b) { return Half::conv2d(a, b, c.options); };
    CHECK(countChanged(run(Four{e[3], e[2], e[1], e[0]}, convolve, x, w), c.expected()) == 0);
  }
}

/// `extract` of halves, alone, pooled and contracted, against Eigen's own patches of doubles.
template <int Rank, class Extract, class Run>
void checkExtraction(Generator& random, const Eigen::Tensor<half, Rank>& x, const Extract& extract, const Run& run) {
  const Eigen::Tensor<double, Rank + 1> expected = extract(exactly(x));
  INFO(x.dimensions(), " gives ", expected.dimensions());
  CHECK(countChanged(run(expected.dimensions(), extract, x), expected) == 0);

  const Eigen::Tensor<double, Rank - 1> pooled = expected.maximum(Two{1, 2});
  const auto pool = [&](const auto& a) { return extract(a).maximum(Two{1, 2}); };
  CHECK(countChanged(run(pooled.dimensions(), pool, x), pooled) == 0);

  // The second reshape cuts across the patches' axes.
  const Index columns = expected.dimension(Rank - 1) * expected.dimension(Rank), depth = expected.size() / columns;
  for (const Two& matrix : {Two{depth, columns}, Two{columns, depth}}) {
    Eigen::Tensor<half, 2> w(random.size(20), matrix[0]);
    random.fillIntegers(w);
    const auto convolve = [&](const auto& a, const auto& b) {
      return b.contract(extract(a).reshape(matrix), Eigen::array<Eigen::IndexPair<Index>, 1>{{{1, 0}}});
    };
    const Eigen::Tensor<double, 2> product = convolve(exactly(x), exactly(w));
    CHECK(countChanged(run(product.dimensions(), convolve, x, w), product) == 0);
  }
}

template <class Run>
void checkEigensPatches(int cases, const Run& run) {
  Generator random(25);
  for (int turn = 0; turn < cases; ++turn) {
    Index taps[3], strides[3], gaps[3], inflations[3], margins[6];
    for (int i = 0; i < 3; ++i) {
      taps[i] = random.between(1, 3), strides[i] = random.between(1, 4);
      gaps[i] = random.between(1, 2), inflations[i] = random.between(1, 2);
    }
    for (Index& margin : margins) margin = random.between(-1, 2);
    const bool given = turn % 3 == 0;
    const Eigen::PaddingType type = turn % 3 == 1 ? Eigen::PADDING_SAME : Eigen::PADDING_VALID;
    const Index padding = random.between(-2, 2), channels = turn % 2 == 0 ? 8 : random.between(1, 3);

    Eigen::Tensor<half, 4> images(channels, random.between(7, 10), random.between(7, 10), 2);
    random.fillIntegers(images);
    const auto ofImages = [&](const auto& x) {
      const auto value = static_cast<typename std::decay_t<decltype(x)>::Scalar>(padding);
      return given ? x.extract_image_patches(taps[0], taps[1], strides[0], strides[1], gaps[0], gaps[1], inflations[0],
                                             inflations[1], margins[0], margins[1], margins[2], margins[3], value)
                   : x.extract_image_patches(taps[0], taps[1], strides[0], strides[1], gaps[0], gaps[1], type, value);
    };
    checkExtraction(random, images, ofImages, run);

    Eigen::Tensor<half, 5> volumes(channels, 5, random.between(5, 8), 5, 2);
    random.fillIntegers(volumes);
    const auto ofVolumes = [&](const auto& x) {
      const auto value = static_cast<typename std::decay_t<decltype(x)>::Scalar>(padding);
      return given
                 ? x.extract_volume_patches(taps[0], taps[1], taps[2], strides[0], strides[1], strides[2],
                                            inflations[0], 1, inflations[2], margins[0], margins[1], margins[2],
                                            margins[3], margins[4], margins[5], value)
                 : x.extract_volume_patches(taps[0], taps[1], taps[2], strides[0], strides[1], strides[2], type, value);
    };
    checkExtraction(random, volumes, ofVolumes, run);
  }
}

}  // namespace test::patches

#endif  // HALF_TEST_SUPPORT_PATCHES_H
