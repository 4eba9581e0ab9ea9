// SPDX-License-Identifier: MPL-2.0
// The checks of rmsNorm, take and topK that every device must pass. `run` is as in Attention.h.

#ifndef HALF_TEST_SUPPORT_ROWS_H
#define HALF_TEST_SUPPORT_ROWS_H

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <vector>

#include <Half/Tensor>

#include "support/Statistics.h"

namespace test::rows {

using Cube = Eigen::Tensor<half, 3>;
using Three = Eigen::array<Index, 3>;

/// Lines along the middle axis: contiguous or strided, and often of whole packs.
inline Three seededShape(Generator& random, int turn, Index longest) {
  Index length = random.size(turn % 3 == 0 ? 200 : longest);
  if (turn % 4 < 2) length = (length + 7) / 8 * 8;
  const Index inner = turn % 2 == 0 ? 1 : random.size(24);
  return {inner, length, random.size(std::max<Index>(1, 2 * longest / (inner * length)))};
}

template <class Visit>
void forEachLine(const Three& extents, Visit visit) {
  for (Index line = 0; line < extents[0] * extents[2]; ++line) visit(line % extents[0], line / extents[0]);
}

struct RmsNorm {
  template <class X>
  auto operator()(const X& x) const {
    return Half::rmsNorm(x, 1);
  }
};

template <class Run>
void checkRmsNormOf(Generator& random, const Three& extents, bool wholeRange, const Run& run) {
  const Three repeats = {extents[0], 1, extents[2]};
  INFO(extents[0], " x ", extents[1], " x ", extents[2]);
  Cube x(extents), gain(1, extents[1], 1), residual(extents);
  wholeRange ? random.fillBits(x) : random.fill(x, -3, 3);
  random.fill(gain), random.fill(residual);
  const Cube normal = run(extents, RmsNorm(), x);
  const auto fused = run(
      extents,
      [&](const auto& a, const auto& g, const auto& r) {
        return (RmsNorm()(a) * g.broadcast(repeats) + r).template cast<float>();
      },
      x, gain, residual);
  int wrong = 0, changed = 0;
  forEachLine(extents, [&](Index i, Index o) {
    double squares = 0;
    for (Index j = 0; j < extents[1]; ++j) squares += double{x(i, j, o)} * x(i, j, o);
    for (Index j = 0; j < extents[1]; ++j) {
      wrong += !statistics::isClose(normal(i, j, o),
                                    x(i, j, o) / std::sqrt(squares / static_cast<double>(extents[1]) + 1e-5));
      changed += fused(i, j, o) != normal(i, j, o) * gain(0, j, 0) + residual(i, j, o);
    }
  });
  CHECK(wrong == 0);
  CHECK(changed == 0);
}

template <class Run>
void checkRmsNorm(int cases, Index longest, const Run& run) {
  Generator random(19);
  for (int turn = 0; turn < cases; ++turn)
    checkRmsNormOf(random, seededShape(random, turn, longest), turn % 5 == 0, run);
  CHECK(run(Three{1, 4096, 1}, RmsNorm(), Cube(Cube(1, 4096, 1).setConstant(half(300))))(0, 4095, 0) == 1);
}

template <class Run>
void checkTake(int cases, Index longest, const Run& run) {
  Generator random(20);
  for (int turn = 0; turn < cases; ++turn) {
    const Index inner = random.size(40) * (turn % 2 == 0 ? 8 : 1), length = turn == 1 ? 0 : random.size(50);
    Cube table(inner, length, random.size(3));
    Eigen::Tensor<int, 1> indices(turn == 2 ? 0 : random.size(longest / inner + 1));
    random.fillBits(table);
    for (Index j = 0; j < indices.size(); ++j) indices(j) = static_cast<int>(random.between(-1, length));
    const Three extents = {inner, indices.size(), table.dimension(2)};
    INFO(extents[0], " x ", extents[1], " x ", extents[2]);
    const auto taken = run(extents, [](const auto& t, const auto& at) { return Half::take(t, at, 1); }, table, indices);
    const auto widened = run(
        extents,
        [](const auto& t, const auto& at) {
          return Half::take(t.template cast<float>(), at.template cast<std::uint64_t>(), 1);
        },
        table, indices);
    int wrong = 0;
    forEachLine(extents, [&](Index i, Index o) {
      for (Index j = 0; j < indices.size(); ++j) {
        if (indices(j) < 0 || indices(j) >= length) {
          wrong += !isNaN(taken(i, j, o)) || !isWideNaN(widened(i, j, o));
        } else {
          wrong += taken(i, j, o).bits() != table(i, indices(j), o).bits() || widened(i, j, o) != taken(i, j, o);
        }
      }
    });
    CHECK(wrong == 0);
  }
}

template <class Run>
void checkTop(const Cube& x, Index k, const Run& run) {
  const Three extents = {x.dimension(0), k, x.dimension(2)};
  INFO(x.dimensions(), ", k ", k);
  const auto values = run(extents, [&](const auto& a) { return Half::topK(a, k, 1); }, x);
  const auto places = run(extents, [&](const auto& a) { return Half::argTopK(a.template cast<float>(), k, 1); }, x);
  int wrong = 0;
  forEachLine(extents, [&](Index i, Index o) {
    std::vector<Index> order(x.dimension(1));
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) {
      return isNaN(x(i, b, o)) ? !isNaN(x(i, a, o)) : double{x(i, a, o)} > double{x(i, b, o)};
    });
    for (Index j = 0; j < k; ++j)
      wrong += places(i, j, o) != order[j] || values(i, j, o).bits() != x(i, order[j], o).bits();
  });
  CHECK(wrong == 0);
}

template <class Run>
void checkTopK(int cases, Index longest, const Run& run) {
  Generator random(21);
  for (int turn = 0; turn < cases; ++turn) {
    Cube x(seededShape(random, turn, longest));
    const half special[] = {kNaN, kMinusZero, half(0), kInfinity, kMinusInfinity};
    turn % 3 == 1 ? random.fillIntegers(x) : random.fillBits(x);
    for (Index i = 0; i < x.size() / 8; ++i) x.data()[random.between(0, x.size() - 1)] = special[random.between(0, 4)];
    checkTop(x, random.size(std::min<Index>(x.dimension(1), 300)), run);
  }
  Cube rising(1, 4500, 1);
  for (Index j = 0; j < rising.size(); ++j) rising(0, j, 0) = half(j);
  for (const Index k : {0, 3, 4500}) checkTop(rising, k, run);
  CHECK_THROWS_WITH_AS(checkTop(rising, 4501, run), "topK: k is 4501, but must be 0 to the axis's extent, 4500",
                       std::invalid_argument);
}

}  // namespace test::rows

#endif  // HALF_TEST_SUPPORT_ROWS_H
