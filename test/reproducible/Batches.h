// SPDX-License-Identifier: MPL-2.0
// The checks that every device must pass under either guard: a part of the work, stored in another way, has the bits
// that it has in the whole.

#ifndef HALF_TEST_REPRODUCIBLE_BATCHES_H
#define HALF_TEST_REPRODUCIBLE_BATCHES_H

#include "Operations.h"

namespace test::reproducible {

/// Some adjacent values of an axis, often a single one.
inline std::pair<Index, Index> partOf(Generator& random, Index extent) {
  const Index count = random.between(0, 2) == 0 ? 1 : random.size(extent);
  return {random.between(0, extent - count), count};
}

template <class Run>
void checkProductParts(int cases, Index widest, Index deepest, const Run& run) {
  Generator random(181);
  for (int turn = 0; turn < cases; ++turn) {
    const Index batches = random.size(3), rows = random.size(widest), columns = random.size(widest);
    const Index outer = turn % 2 == 0 ? 1 : random.between(2, 5);
    Index inner = random.size(deepest / outer);
    if (turn % 4 < 2) inner = (inner + 63) / 64 * 64;
    INFO(batches, " of ", rows, " x ", columns, " x ", outer, " x ", inner);
    Heads a(batches, rows, outer, inner), b(batches, columns, outer, inner);
    kOrdinary.fill(random, a), kOrdinary.fill(random, b);
    const Cube<float> whole = product<float>({a, 'i'}, {b, 'j'}, run);
    for (int part = 0; part < 3; ++part) {
      const auto entries = partOf(random, batches), down = partOf(random, rows), across = partOf(random, columns);
      const auto store = [&](const Heads& x, std::pair<Index, Index> side, char letter) {
        const Heads some =
            x.slice(Four{entries.first, side.first, 0, 0}, Four{entries.second, side.second, outer, inner});
        return Stored(random, some, letter);
      };
      const Stored left = store(a, down, 'i'), right = store(b, across, 'j');
      INFO(left.letters, " ", right.letters, ", a part of ", down.second, " x ", across.second);
      const Cube<float> expected = whole.slice(Three{entries.first, down.first, across.first},
                                               Three{entries.second, down.second, across.second});
      CHECK(differingBits(product<float>(left, right, run), expected) == 0);
      if (part == 0) CHECK(differingBits(product<half>(left, right, run), Cube<half>(expected.cast<half>())) == 0);
    }
  }
}

template <class Run>
void checkConvolutionParts(int cases, Index side, const Run& run) {
  Generator random(182);
  for (int turn = 0; turn < cases; ++turn) {
    constexpr Index kChannels[] = {3, 64, 20, 1};
    const Index channels = kChannels[turn % 4], groups = channels == 1 ? 24 : 1, size = random.between(1, 3);
    const Half::Conv2dOptions options = {{random.between(1, 2), 1}, {size / 2, 1}, {1, random.between(1, 2)}, groups};
    Heads x(3, 5 + random.size(side), 5 + random.size(side), channels * groups);
    Heads w(groups > 1 ? groups : random.size(40), size, 3, channels);
    INFO(x.dimensions(), " by ", w.dimensions());
    kOrdinary.fill(random, x), kOrdinary.fill(random, w);
    const auto whole = conv2d(x, w, options, run);

    // The last image, and the last output with the channels that it sees.
    Half::Conv2dOptions single = options;
    single.groups = 1;
    const Heads image =
        x.slice(Four{2, 0, 0, (groups - 1) * channels}, Four{1, x.dimension(1), x.dimension(2), channels});
    const Heads filter = w.slice(Four{w.dimension(0) - 1, 0, 0, 0}, Four{1, size, 3, channels});
    const auto part = conv2d(image, filter, single, run);
    const decltype(whole) expected = whole.slice(Four{2, 0, 0, w.dimension(0) - 1}, part.dimensions());
    CHECK(differingBits(part, expected) == 0);
  }
}

/// A line has the same bits among strided ones, among contiguous ones, and alone.
template <class Run>
void checkLineParts(int cases, Index longest, const Run& run) {
  forEachLineOperation(run, [&](const std::string& name, const auto& compute) {
    Generator random(183);
    for (int turn = 0; turn < cases; ++turn) {
      const Index length = random.size(turn % 3 == 2 ? 40 : longest), lines = 1 + random.size(20);
      INFO(name, ": ", lines, " lines of ", length);
      Cube<half> x(1, length, lines);
      (turn % 2 == 0 ? Spread{14, 15} : kWholeRange).fill(random, x);
      using Result = decltype(compute(x));
      const Three exchanged = {2, 1, 0};
      const Result contiguous = compute(x.shuffle(exchanged)), strided = compute(x).shuffle(exchanged);
      CHECK(differingBits(contiguous, strided) == 0);
      const Result alone = compute(x.slice(Three{0, 0, 1}, Three{1, length, 1}));
      CHECK(differingBits(alone, Result(strided.slice(Three{1, 0, 0}, alone.dimensions()))) == 0);
    }
  });
}

/// Some queries of one sequence and one head of keys, with the keys so far and perhaps finite ones after them.
inline attention::Case chunkOf(Generator& random, const attention::Case& whole, const Four& start,
                               const Four& extents) {
  const Index group = whole.q.dimension(1) / whole.k.dimension(1), tokens = whole.k.dimension(2);
  const Index length = tokens - whole.q.dimension(2) + start[2] + extents[2];
  const Index keys = random.between(0, 1) == 0 ? length : random.between(length, tokens);
  attention::Case chunk = whole;
  chunk.q = whole.q.slice(start, Four{1, extents[1], extents[2], whole.q.dimension(3)});
  chunk.k = whole.k.slice(Four{start[0], start[1] / group, 0, 0}, Four{1, 1, keys, whole.k.dimension(3)});
  chunk.v = whole.v.slice(Four{start[0], start[1] / group, 0, 0}, Four{1, 1, keys, whole.v.dimension(3)});
  if (keys > length) chunk.lengths = attention::Lengths(1).setConstant(static_cast<int>(length));
  if (extents[2] == 1 && whole.options.window == 0 && random.between(0, 1) == 0) {
    // A mask hides them instead.
    chunk.options.causal = false, chunk.lengths = {}, chunk.mask = Heads(1, 1, 1, keys);
    for (Index j = 0; j < keys; ++j) chunk.mask(0, 0, 0, j) = j < length ? half(0) : kMinusInfinity;
  }
  return chunk;
}

template <class Run>
void checkAttentionParts(int cases, Index mostQueries, Index mostKeys, const Run& run) {
  Generator random(184);
  for (int turn = 0; turn < cases; ++turn) {
    constexpr Index kSizes[] = {24, 136, 64, 128, 96, 256};
    const Index size = kSizes[turn % 6], keys = random.between(mostKeys / 2, mostKeys);
    const Index queries = random.between(1, std::min(mostQueries, keys)), keyHeads = random.size(2),
                group = random.size(5);
    attention::Case c(random, {random.size(2), keyHeads * group, queries, size}, keyHeads, keys, size);
    c.options.causal = true;
    if (turn % 4 == 3) c.options.window = random.size(keys);
    if (turn % 5 == 2) c.options.scale = turn % 2 == 0 ? 40.F : -0.5F;
    INFO("q ", c.q.dimensions(), ", keys ", keys, ", window ", c.options.window);
    const Heads whole = attention::evaluated(random, c, run);
    for (int part = 0; part < 4; ++part) {
      const auto heads = partOf(random, group), tokens = partOf(random, queries);
      const Four start = {c.q.dimension(0) - 1, (keyHeads - 1) * group + heads.first, tokens.first, 0};
      const Four extents = {1, heads.second, tokens.second, size};
      INFO(tokens.second, " queries from ", tokens.first);
      const Heads chunk = attention::evaluated(random, chunkOf(random, c, start, extents), run);
      CHECK(differingBits(chunk, Heads(whole.slice(start, extents))) == 0);
    }
  }
}

}  // namespace test::reproducible

#endif  // HALF_TEST_REPRODUCIBLE_BATCHES_H
