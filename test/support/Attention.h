// SPDX-License-Identifier: MPL-2.0
// The checks of attention that every device must pass, against double.
//
// `run(extents, make, tensors...)` copies the tensors to its device, evaluates `make` of the copies into a result with
// those extents, and returns that on the host.

#ifndef HALF_TEST_SUPPORT_ATTENTION_H
#define HALF_TEST_SUPPORT_ATTENTION_H

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

#include <Half/Tensor>

#include "support/Cpu.h"

namespace test::attention {

using Four = Eigen::array<Index, 4>;
using Heads = Eigen::Tensor<half, 4, Eigen::RowMajor>;
using Lengths = Eigen::Tensor<int, 1, Eigen::RowMajor>;

inline constexpr double kBound = 5e-4;

struct Case {
  Heads q, k, v, mask;
  Half::AttentionOptions options;
  /// Empty for none, as the mask is.
  Lengths lengths;

  Case(Generator& random, const Four& queries, Index keyHeads, Index keys, Index valueSize)
      : q(queries), k(queries[0], keyHeads, keys, queries[3]), v(queries[0], keyHeads, keys, valueSize) {
    random.fill(q, -2, 2), random.fill(k, -2, 2), random.fill(v);
  }

  Four result() const { return {q.dimension(0), q.dimension(1), q.dimension(2), v.dimension(3)}; }

  Index lengthOf(Index b) const {
    return lengths.size() == 0 ? k.dimension(2) : std::clamp<Index>(lengths(b), 0, k.dimension(2));
  }

  std::vector<double> expectedRow(Index b, Index h, Index i) const {
    const Index size = q.dimension(3), g = h / (q.dimension(1) / k.dimension(1)),
                position = i + lengthOf(b) - q.dimension(2);
    const double scale = options.scale.value_or(1 / std::sqrt(static_cast<float>(size)));
    std::vector<double> scores, row(v.dimension(3));
    for (Index j = 0; j < lengthOf(b); ++j) {
      double score = 0;
      for (Index d = 0; d < size; ++d) score += double{q(b, h, i, d)} * double{k(b, g, j, d)};
      score *= scale;
      if (mask.size() > 0)
        score += mask(b % mask.dimension(0), h % mask.dimension(1), i % mask.dimension(2), j % mask.dimension(3));
      const bool hidden = options.causal && (j > position || (options.window > 0 && j <= position - options.window));
      scores.push_back(hidden ? -HUGE_VAL : score);
    }
    const double top = scores.empty() ? -HUGE_VAL : *std::max_element(scores.begin(), scores.end());
    if (top == -HUGE_VAL) return row;
    double total = 0;
    for (double& score : scores) total += score = std::exp(score - top);
    for (Index j = 0; j < lengthOf(b); ++j) {
      for (Index d = 0; d < v.dimension(3); ++d) row[d] += scores[j] / total * v(b, g, j, d);
    }
    return row;
  }

  /// Compares as many rows as `terms` allow, spread over the result. A row that sees no key must be +0.
  void check(const Heads& actual, double terms = 3e7) const {
    const Index size = v.dimension(3), rows = size == 0 ? 0 : actual.size() / size;
    const auto affordable =
        static_cast<Index>(terms / static_cast<double>(1 + k.dimension(2) * (size + q.dimension(3))));
    const Index step = (rows / std::max<Index>(affordable, 8)) | 1;
    double errors = 0, squares = 0, count = 0;
    int notZero = 0;
    for (Index r = rows - 1; r >= 0; r -= step) {
      const auto row =
          expectedRow(r / q.dimension(2) / q.dimension(1), r / q.dimension(2) % q.dimension(1), r % q.dimension(2));
      const bool blind = std::all_of(row.begin(), row.end(), [](double x) { return x == 0; });
      for (Index d = 0; d < size; ++d) {
        const half x = actual.data()[r * size + d];
        errors += (x - row[d]) * (x - row[d]), squares += row[d] * row[d], count += blind ? 0 : 1;
        notZero += blind && x.bits() != 0;
      }
    }
    CHECK(notZero == 0);
    CHECK(std::none_of(actual.data(), actual.data() + actual.size(), isNaN));
    // The bound is a mean over many outputs; one alone may be off by two roundings.
    CHECK(std::sqrt(errors) <= (count >= 64 ? kBound : 4 * kBound) * std::sqrt(squares));
  }
};

/// A tensor inside a larger one that is NaN elsewhere, and may have its heads and tokens exchanged.
struct Embedded {
  Heads whole;
  Four starts, sizes, order;

  Embedded(Generator& random, const Heads& x, bool aligned)
      : order(random.between(0, 1) == 0 ? Four{0, 1, 2, 3} : Four{0, 2, 1, 3}) {
    const Heads stored = x.shuffle(order);
    Four extents = sizes = stored.dimensions();
    for (int axis = 0; axis < 4; ++axis) extents[axis] += (starts[axis] = random.between(0, 1)) + random.between(0, 1);
    if (aligned) starts[3] *= 8, extents[3] = (starts[3] + sizes[3] + 7) / 8 * 8;
    whole = Heads(extents).setConstant(kNaN);
    if (x.size() > 0) whole.slice(starts, sizes) = stored;
  }

  template <class Tensor>
  auto in(const Tensor& copy) const {
    return copy.slice(starts, sizes).shuffle(order);
  }
};

/// Every operand is a view, and the result is shuffled.
template <class Run>
Heads evaluated(Generator& random, const Case& c, const Run& run) {
  const bool aligned = random.between(0, 3) > 0;
  const Embedded q(random, c.q, aligned), k(random, c.k, aligned), v(random, c.v, aligned);
  const Four order = q.order, result = c.result();
  const Four stored = {result[0], result[order[1]], result[order[2]], result[3]};
  const auto attend = [&](const auto& lengths, const auto& x, const auto& y, const auto& z, const auto&... mask) {
    Half::AttentionOptions options = c.options;
    if (lengths.size() > 0) options.keyLengths = lengths.data();
    return Half::attention(q.in(x), k.in(y), v.in(z), mask..., options).shuffle(order);
  };
  const Heads shuffled = c.mask.size() > 0 ? run(stored, attend, c.lengths, q.whole, k.whole, v.whole, c.mask)
                                           : run(stored, attend, c.lengths, q.whole, k.whole, v.whole);
  return shuffled.shuffle(order);
}

inline void chooseOptions(Generator& random, Case& c) {
  const auto sometimes = [&](Index oneIn) { return random.between(1, oneIn) == 1; };
  const Index batch = c.q.dimension(0), keys = c.k.dimension(2);
  c.options.causal = sometimes(2);
  if (c.options.causal && sometimes(3)) c.options.window = random.size(keys + 2);
  if (sometimes(4)) c.options.scale = sometimes(4) ? 0 : static_cast<float>(random.uniform(-0.3, 0.6));
  if (sometimes(3)) random.fill(c.v, 0.5, 2);
  if (sometimes(3)) {
    const auto extent = [&](Index whole) { return sometimes(3) ? 1 : whole; };
    c.mask = Heads(extent(batch), extent(c.q.dimension(1)), extent(c.q.dimension(2)), extent(keys));
    for (Index i = 0; i < c.mask.size(); ++i)
      c.mask.data()[i] = sometimes(4) ? kMinusInfinity : half(random.uniform(-3, 3));
  }
  if (!sometimes(3)) return;
  c.lengths = Lengths(batch);
  for (Index b = 0; b < batch; ++b) {
    c.lengths(b) = static_cast<int>(random.between(-keys / 8, keys + keys / 8));
    for (Heads* cache : {&c.k, &c.v}) {
      const Four rest = {1, cache->dimension(1), keys - c.lengthOf(b), cache->dimension(3)};
      if (rest[2] > 0) cache->slice(Four{b, 0, c.lengthOf(b), 0}, rest).setConstant(kNaN);
    }
  }
}

template <class Run>
void checkSeededCases(int cases, Index mostQueries, Index mostKeys, const Run& run) {
  Generator random(16);
  for (int turn = 0; turn < cases; ++turn) {
    constexpr Index kSizes[] = {64, 40, 128, 7, 256, 80, 16, 131, 96};
    const Index size = kSizes[turn % 9], keyHeads = random.size(3), group = turn % 11 == 10 ? 67 : random.size(7);
    const Index queries = turn % 4 == 3 ? 1 : random.size(std::max<Index>(mostQueries / group, 1));
    Case c(random, {random.size(3), keyHeads * group, queries, size}, keyHeads, random.size(mostKeys),
           turn % 5 == 4 ? random.size(256) : size);
    chooseOptions(random, c);
    INFO("case ", turn, ": q ", c.q.dimensions(), ", v ", c.v.dimensions(), ", mask ", c.mask.dimensions(), ", causal ",
         c.options.causal, ", window ", c.options.window, ", lengths ", c.lengths.size());
    c.check(evaluated(random, c, run));
  }
}

/// The faults that other libraries have had.
template <class Run>
void checkKnownFaults(Index manyKeys, const Run& run) {
  Generator random(17);
  const auto first = [&](const Case& c) { return evaluated(random, c, run)(0, 0, 0, 0); };
  for (const half large : {half(200), half(65504)}) {
    Case overflowing(random, {1, 1, 1, 128}, 1, 2, 1);
    overflowing.q.setConstant(large), overflowing.k.setConstant(large);
    overflowing.v(0, 0, 0, 0) = half(1), overflowing.v(0, 0, 1, 0) = half(3);
    CHECK(first(overflowing) == 2);
  }

  Case masked(random, {1, 1, 1, 8}, 1, 300, 1);
  masked.mask = Heads(1, 1, 1, 300).setConstant(kMinusInfinity);
  CHECK(first(masked).bits() == 0);
  masked.mask.setConstant(half(-65504)), masked.q.setZero();
  for (Index j = 0; j < 300; ++j) masked.v(0, 0, j, 0) = half(j);
  CHECK(first(masked) == 149.5);
  masked.q(0, 0, 0, 0) = kNaN;
  CHECK(isNaN(first(masked)));

  Case dominated(random, {1, 1, 1, 16}, 1, manyKeys, 64);
  dominated.q.setZero(), dominated.k.setZero(), random.fill(dominated.v, 1, 2);
  dominated.q(0, 0, 0, 0) = half(4), dominated.k(0, 0, 5, 0) = half(18);
  dominated.v.chip(5, 2).setConstant(half(0.001));
  dominated.check(evaluated(random, dominated, run));

  // Scores rise through the size at which a GPU takes them relative to their maximum.
  Case rising(random, {1, 1, 1, 8}, 1, 600, 64);
  rising.q.setZero(), rising.k.setZero(), rising.options.scale = 1.F;
  rising.q(0, 0, 0, 0) = half(1), rising.q(0, 0, 0, 1) = half(0.125);
  for (Index j = 0; j < 600; ++j) rising.k(0, 0, j, 0) = half(702), rising.k(0, 0, j, 1) = half(j / 20 * 4);
  rising.check(evaluated(random, rising, run));

  Case none(random, {2, 2, 3, 8}, 1, 0, 5);
  none.check(evaluated(random, none, run));
}

template <class Run>
void checkColumnMajorAndErrors(const Run& run) {
  Generator random(18);
  Case c(random, {2, 4, 9, 24}, 2, 70, 16);
  c.options.causal = true;
  using Reversed = Eigen::Tensor<half, 4>;
  const auto attend = [&](const auto& q, const auto& k, const auto& v) { return Half::attention(q, k, v, c.options); };
  const auto evaluate = [&] {
    const Reversed result = run(Four{16, 9, 4, 2}, attend, Reversed(c.q.swap_layout()), Reversed(c.k.swap_layout()),
                                Reversed(c.v.swap_layout()));
    return Heads(result.swap_layout());
  };
  c.check(evaluate());
  c.options.causal = false, c.options.window = 3;
  CHECK_THROWS_WITH_AS(evaluate(), "attention: a window needs causal to be set", std::invalid_argument);
  c = Case(random, {2, 4, 9, 257}, 2, 70, 16);
  CHECK_THROWS_WITH_AS(evaluate(), doctest::Contains("size must be 1 to 256"), std::invalid_argument);
  c = Case(random, {2, 4, 9, 24}, 3, 70, 16);
  CHECK_THROWS_WITH_AS(evaluate(), doctest::Contains("must be a multiple"), std::invalid_argument);
}

}  // namespace test::attention

#endif  // HALF_TEST_SUPPORT_ATTENTION_H
