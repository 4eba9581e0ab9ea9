// SPDX-License-Identifier: MPL-2.0
// The lines of a sparse matrix times a panel of `Width` dense columns. Values are widened four at a time.

// A product of two halves is exact in float, so the bits do not depend on whether the compiler fuses it.

/// Into the first lane; the others are zero.
HALF_SIMD static Four widenOne(half x) { return widenFour(FourBits{x.bits(), 0, 0, 0}); }

/// Widens the values from `at` on, and asks for later ones: the hardware's own prefetcher stops at every page.
template <class Position>
HALF_SIMD static Four fourValues(const SparseLines<Position>& a, Index at) {
  prefetch(a.values + at, kSparseAhead);
  prefetch(a.places + at, kSparseAhead);
  return widenFour(load<FourBits>(a.values + at));
}

/// Sums the terms [at, end) of a row with a vector.
template <class Position>
HALF_SIMD static void sumTerms(const SparseLines<Position>& a, Index at, Index end, const half* x, float* sum) {
  Four lanes = {};
  for (; (end - at) % 4 != 0; ++at) lanes += widenOne(a.values[at]) * widenOne(x[a.places[at]]);
  for (; at < end; at += 4) {
    const Position* const p = a.places + at;
    lanes += fourValues(a, at) * widenFour(FourBits{x[p[0]].bits(), x[p[1]].bits(), x[p[2]].bits(), x[p[3]].bits()});
  }
  lanes += Four{lanes[2], lanes[3], lanes[2], lanes[3]};
  *sum = lanes[0] + lanes[1];
}

/// The same with rows of kSparsePanel floats.
template <class Position>
HALF_SIMD static void sumTerms(const SparseLines<Position>& a, Index at, Index end, const float* x, float* sums) {
  float totals[kSparsePanel] = {};
  for (; at < end; ++at) {
    const float value = widenOne(a.values[at])[0];
    const float* const row = x + Index{kSparsePanel} * a.places[at];
    for (int j = 0; j < kSparsePanel; ++j) totals[j] += value * row[j];
  }
  for (int j = 0; j < kSparsePanel; ++j) sums[j] = totals[j];
}

/// Adds the stretches of a long row in double.
template <int Width, class Position, class Dense>
HALF_SIMD_ENTRY static void sumLongRow(const SparseLines<Position>& a, Index line, const Dense* x, float* sums) {
  double totals[Width] = {};
  for (Index at = a.starts[line], end = a.end(line); at < end; at += kStretch) {
    sumTerms(a, at, lesser(at + kStretch, end), x, sums);
    for (int j = 0; j < Width; ++j) totals[j] += static_cast<double>(sums[j]);
  }
  for (int j = 0; j < Width; ++j) sums[j] = static_cast<float>(totals[j]);
}

/// Sets `Width` sums for each of `count` rows.
template <int Width, class Position, class Dense>
HALF_SIMD_ENTRY static void gatherLines(const SparseLines<Position>& a, Index first, Index count, const Dense* x,
                                        float* sums) {
  for (Index line = first; line < first + count; ++line, sums += Width) {
    const Index start = a.starts[line], end = a.end(line);
    if (__builtin_expect(end - start > kStretch, 0)) {
      sumLongRow<Width>(a, line, x, sums);
    } else {
      sumTerms(a, start, end, x, sums);
    }
  }
}

/// Adds `count` columns, each times its `Width` factors, to rows of `Width` sums.
template <int Width, class Position, class Sum>
HALF_SIMD_ENTRY static void scatterLines(const SparseLines<Position>& a, Index first, Index count, const float* x,
                                         Sum* sums) {
  for (Index line = first; line < first + count; ++line, x += Width) {
    float factors[Width];
    for (int j = 0; j < Width; ++j) factors[j] = x[j];
    const Index end = a.end(line);
    Index at = a.starts[line];
    for (; Width == 1 && end - at >= 4; at += 4) {
      const Four terms = fourValues(a, at) * factors[0];
      const Position* const p = a.places + at;
      sums[p[0]] += static_cast<Sum>(terms[0]);
      sums[p[1]] += static_cast<Sum>(terms[1]);
      sums[p[2]] += static_cast<Sum>(terms[2]);
      sums[p[3]] += static_cast<Sum>(terms[3]);
    }
    for (; at < end; ++at) {
      const float value = widenOne(a.values[at])[0];
      Sum* const row = sums + Index{Width} * a.places[at];
      for (int j = 0; j < Width; ++j) row[j] += static_cast<Sum>(value * factors[j]);
    }
  }
}
