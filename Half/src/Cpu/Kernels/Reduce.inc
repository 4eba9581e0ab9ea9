// SPDX-License-Identifier: MPL-2.0
// Reductions along a run of halves and down the columns of rows. Each takes whole vectors and returns how far it got.

static constexpr Index kKeyLanes = 2 * kLanes;

/// The bit patterns of `splitSum`, summed over so many groups.
struct SplitSum {
  Words coarse, fine, seen;
  std::uint32_t groups;
};

/// Three of the four additions are written as products, so that they run on the multiplier, which is otherwise idle.
HALF_LAZY HALF_SIMD static void addSplit(Floats x, Floats& coarse, Floats& fine) {
  const Floats before = coarse;
  coarse = pinned(coarse + x);
  const Floats dropped = multiplyAdd(multiplyAdd(coarse, splat(-1), before), splat(1), x);
  fine = multiplyAdd(fine, splat(1), dropped);
}

template <int... At>
HALF_SIMD static void addGroup(const half* data, SplitSum& sum, std::integer_sequence<int, At...>) {
  Floats coarse = pinned(splat(splitSum::kCoarse)), fine = pinned(splat(splitSum::kFine));
  (addSplit(widen(data + At * kLanes), coarse, fine), ...);
  sum.coarse += (Words)coarse;
  sum.fine += (Words)fine;
  sum.seen |= (Words)fine;
  ++sum.groups;
}

HALF_LAZY HALF_SIMD_ENTRY static Index addExactly(const half* data, Index count, ExactSum& total) {
  // A lane gains less than 2^21 in each step.
  constexpr Index kStepsPerFlush = 1024;
  const Index whole = count - count % kLanes;
  for (Index first = 0; first < whole; first += kStepsPerFlush * kLanes) {
    const Index last = lesser(whole, first + kStepsPerFlush * kLanes);
    SplitSum sum{};
    Index i = first;
    for (; i + splitSum::kTerms * kLanes <= last; i += splitSum::kTerms * kLanes) {
      prefetchVectors<splitSum::kTerms>(data + i, kFarAhead);
      addGroup(data + i, sum, Unrolled<splitSum::kTerms>{});
    }
    for (; i < last; i += kLanes) addGroup(data + i, sum, Unrolled<1>{});

    const Ints coarse = (Ints)(sum.coarse - sum.groups * bitCast<std::uint32_t>(splitSum::kCoarse));
    const Ints fine = (Ints)(sum.fine - sum.groups * bitCast<std::uint32_t>(splitSum::kFine));
    const Words seenInLanes = sum.seen;
    std::int64_t units = 0;
    std::uint32_t seen = 0;
    for (int lane = 0; lane < kLanes; ++lane) {
      units += std::int64_t{coarse[lane]} * (1 << splitSum::kCoarseShift) + fine[lane];
      seen |= seenInLanes[lane];
    }
    // An infinity or NaN makes `fine` a NaN, whose exponent has its top bit set.
    if ((seen & 0x40000000) == 0) {
      total.addUnits(units);
    } else if (total.nonFinite != ExactSum::kNaN) {
      addOneByOne(data + first, last - first, total);
    }
  }
  return whole;
}

HALF_LAZY HALF_SIMD_ENTRY static Index addProducts(const half* a, const half* b, Index count, double& total) {
  // Few enough terms in each float that its error stays far below half's.
  constexpr Index kTermsPerFlush = 256 * kLanes;
  const Index whole = count - count % kLanes;
  for (Index first = 0; first < whole; first += kTermsPerFlush) {
    const Index last = lesser(whole, first + kTermsPerFlush);
    Floats s0{}, s1{}, s2{}, s3{};
    Index i = first;
    for (; a == b && i + 4 * kLanes <= last; i += 4 * kLanes) {
      prefetchVectors<4>(a + i, kFarAhead);
      const Floats x0 = widen(a + i), x1 = widen(a + i + kLanes), x2 = widen(a + i + 2 * kLanes),
                   x3 = widen(a + i + 3 * kLanes);
      s0 = multiplyAdd(x0, x0, s0), s1 = multiplyAdd(x1, x1, s1), s2 = multiplyAdd(x2, x2, s2),
      s3 = multiplyAdd(x3, x3, s3);
    }
    for (; i + 4 * kLanes <= last; i += 4 * kLanes) {
      prefetchVectors<4>(a + i, kFarAhead);
      prefetchVectors<4>(b + i, kFarAhead);
      s0 = multiplyAdd(widen(a + i), widen(b + i), s0);
      s1 = multiplyAdd(widen(a + i + kLanes), widen(b + i + kLanes), s1);
      s2 = multiplyAdd(widen(a + i + 2 * kLanes), widen(b + i + 2 * kLanes), s2);
      s3 = multiplyAdd(widen(a + i + 3 * kLanes), widen(b + i + 3 * kLanes), s3);
    }
    for (; i < last; i += kLanes) s0 = multiplyAdd(widen(a + i), widen(b + i), s0);
    total += sumOfLanes((s0 + s1) + (s2 + s3));
  }
  return whole;
}

/// A sum runs on the multiplier, since conversions keep the adder busy.
template <Fold How>
HALF_SIMD static Doubles foldLanes(Doubles totals, Doubles x) {
  return How == Fold::Product ? totals * x : multiplyAdd(x, How == Fold::Sum ? 1 - Doubles{} : x, totals);
}

template <Fold How>
HALF_SIMD static void foldDown(const Rows& rows, Index column, DoublePair& totals) {
  const half* data = rows.data + column;
  for (Index left = rows.count; left > 0; --left, data += rows.stride) {
    prefetch(data, rows.ahead);
    DoublePair x;
    widen(data, x);
    totals = {foldLanes<How>(totals.low, x.low), foldLanes<How>(totals.high, x.high)};
  }
}

template <Fold How>
HALF_SIMD static void foldVectorOfRows(const Rows& rows, Index column, DoublePair lanes, double* totals) {
  foldDown<How>(rows, column, lanes);
  storePair(lanes, totals + column);
}

/// Columns that are left over get a vector that ends with the rows. Where it overlaps, it starts from the same totals.
template <Fold How>
HALF_SIMD_ENTRY static Index foldRows(const Rows& given, double* totals) {
  // A copy stays in registers while the totals are stored.
  const Rows rows = given;
  if (rows.width < kLanes) return 0;
  const Index last = rows.width - kLanes;
  const DoublePair lastTotals = loadPair(totals + last);
  for (Index column = 0; column <= last; column += kLanes)
    foldVectorOfRows<How>(rows, column, loadPair(totals + column), totals);
  if (last % kLanes != 0) foldVectorOfRows<How>(rows, last, lastTotals, totals);
  return rows.width;
}

template <Conclusion What>
HALF_SIMD static Doubles concludeLanes(Doubles totals, double count) {
  if constexpr (What == Conclusion::Mean) {
    Doubles counts = count - Doubles{};
    // Or -ffast-math would multiply by one reciprocal.
    asm("" : HALF_FLOAT_REGISTER(totals), HALF_FLOAT_REGISTER(counts));
    return totals / counts;
  }
  if constexpr (What == Conclusion::Divisor) totals = choose(totals == Doubles{}, 1 - Doubles{}, totals);
  return What == Conclusion::Total ? totals : squareRoots(totals);
}

/// Rounds the norms of a vector of columns from floats, and says whether their error leaves no doubt. It nearly never
/// does, since squares cannot cancel; a double's root is slow.
template <class Singles>
HALF_SIMD static bool estimateNorms(Rows rows, Index column, half* out) {
  // Each addition costs the root up to 2^-25 of its value. The root and the two bounds are rounded too.
  constexpr Index kOtherRoundings = 8;
  const float tolerance = static_cast<float>(rows.count + kOtherRoundings) * 0x1p-25F;
  Singles squares{};
  const half* data = rows.data + column;
  for (Index left = rows.count; left > 0; --left, data += rows.stride) {
    prefetch(data, kRowAhead);
    const Singles x = widen(data);
    squares = multiplyAdd(x, x, squares);
  }
  const Singles roots = squareRoots(squares);
  half upper[kLanes];
  narrow(roots * (1 - tolerance), out);
  narrow(roots * (1 + tolerance), upper);
  return __builtin_memcmp(out, upper, sizeof upper) == 0;
}

/// Rounds the folds of the rows' columns or, if there are no rows, the `totals`.
template <Fold How, Conclusion What, class Out>
HALF_SIMD_ENTRY static Index concludeRows(const double* totals, Rows rows, double count, Out* out) {
  if (rows.width < kLanes) return 0;
  for (Index next = 0; next < rows.width; next += kLanes) {
    const Index column = lesser(next, rows.width - kLanes);
    if constexpr (What == Conclusion::Root && std::is_same_v<Out, half> && kLanes > 4) {
      if (rows.count > 0 && estimateNorms<Floats>(rows, column, out + column)) continue;
    }
    DoublePair lanes = {};
    if (rows.count == 0) {
      lanes = loadPair(totals + column);
    } else {
      foldDown<How>(rows, column, lanes);
    }
    write(toFloats<Out>(concludeLanes<What>(lanes.low, count), concludeLanes<What>(lanes.high, count)), out + column);
  }
  return rows.width;
}

template <Fold How>
HALF_SIMD static Doubles foldVector(Doubles totals, const half* data) {
  DoublePair x;
  widen(data, x);
  return foldLanes<How>(foldLanes<How>(totals, x.low), x.high);
}

/// The same for the vector that ends a run, of which only the lanes in `isNew` count.
template <Fold How, bool HasLow>
HALF_SIMD static Doubles foldEnd(Doubles totals, const half* end, Longs isNew) {
  DoublePair x;
  widen(end - kLanes, x);
  if constexpr (HasLow) return foldLanes<How>(foldLanes<How>(totals, (Doubles)((Longs)x.low & isNew)), x.high);
  return foldLanes<How>(totals, (Doubles)((Longs)x.high & isNew));
}

/// totals[r] = the fold of the r-th of `runs` runs that follow each other, and are at least a vector long.
template <Fold How>
HALF_SIMD_ENTRY static void foldRuns(const half* data, Index length, Index runs, double* totals) {
  static_assert(How != Fold::Product, "runs are padded with zeros");
  // The last vector ends with the run, and so overlaps the one before.
  const Index repeated = roundUp(length, kLanes) - length;
  Longs isNew;
  for (int lane = 0; lane < kLanes / 2; ++lane) isNew[lane] = lane >= repeated % (kLanes / 2) ? ~std::uint64_t{0} : 0;
  // Four at a time, so that none waits for its own sums. The last may be repeated.
  for (Index run = 0; run < runs; run += 4) {
    const Index second = lesser(run + 1, runs - 1), third = lesser(run + 2, runs - 1),
                fourth = lesser(run + 3, runs - 1);
    const half *a = data + run * length, *b = data + second * length, *c = data + third * length,
               *d = data + fourth * length;
    Doubles w{}, x{}, y{}, z{};
    Index i = 0;
    for (; i + kLanes < length; i += kLanes) {
      prefetchVectors<4>(a + 4 * i, kFarAhead);
      w = foldVector<How>(w, a + i), x = foldVector<How>(x, b + i);
      y = foldVector<How>(y, c + i), z = foldVector<How>(z, d + i);
    }
    prefetchVectors<4>(a + 4 * i, kFarAhead);
    if (repeated < kLanes / 2) {
      w = foldEnd<How, true>(w, a + length, isNew), x = foldEnd<How, true>(x, b + length, isNew);
      y = foldEnd<How, true>(y, c + length, isNew), z = foldEnd<How, true>(z, d + length, isNew);
    } else {
      w = foldEnd<How, false>(w, a + length, isNew), x = foldEnd<How, false>(x, b + length, isNew);
      y = foldEnd<How, false>(y, c + length, isNew), z = foldEnd<How, false>(z, d + length, isNew);
    }
    const Two upper = sumsOfLanes(w, x), lower = sumsOfLanes(y, z);
    totals[run] = upper[0], totals[second] = upper[1], totals[third] = lower[0], totals[fourth] = lower[1];
  }
}

HALF_SIMD static Shorts splatKey(int key) { return Shorts{} + static_cast<std::int16_t>(key); }

HALF_SIMD static Shorts readKeys(const half* from, KeyRule rule) {
  const Shorts bits = load<Shorts>(from) ^ splatKey(rule.signFlip), size = bits & splatKey(0x7FFF);
  return choose(size > splatKey(0x7C00), splatKey(rule.nanKey), size ^ (bits >> 15));
}

HALF_SIMD_ENTRY static Index raiseKey(const half* data, Index count, KeyRule rule, std::int16_t& key) {
  Shorts best = splatKey(key);
  Index i = 0;
  for (; i + kKeyLanes <= count; i += kKeyLanes) {
    prefetch(data + i, kFarAhead);
    best = larger(best, readKeys(data + i, rule));
  }
  if (i > 0 && i < count) best = larger(best, readKeys(data + count - kKeyLanes, rule)), i = count;
  std::int16_t lanes[kKeyLanes], top = key;
  store(best, lanes);
  for (const std::int16_t lane : lanes) top = lane > top ? lane : top;
  key = top;
  return i;
}

/// Skips the vectors in which no key reaches `key`.
HALF_SIMD_ENTRY static Index skipBelow(const half* data, Index count, KeyRule rule, std::int16_t key) {
  Index i = 0;
  for (; i + kKeyLanes <= count; i += kKeyLanes) {
    const auto reached = (Longs)(readKeys(data + i, rule) >= splatKey(key));
    std::uint64_t any = 0;
    for (int lane = 0; lane < kBytes / 8; ++lane) any |= reached[lane];
    if (any != 0) break;
  }
  return i;
}

/// The last vector may overlap the one before, since a value that comes twice changes nothing.
HALF_SIMD_ENTRY static Index raiseKeys(const Rows& given, KeyRule rule, std::int16_t* keys) {
  const Rows rows = given;
  if (rows.width < kKeyLanes) return 0;
  for (Index next = 0; next < rows.width; next += kKeyLanes) {
    const Index column = lesser(next, rows.width - kKeyLanes);
    auto best = load<Shorts>(keys + column);
    for (Index row = 0; row < rows.count; ++row) {
      prefetch(rows.at(row, column), rows.ahead);
      best = larger(best, readKeys(rows.at(row, column), rule));
    }
    store(best, keys + column);
  }
  return rows.width;
}

/// Also records in `steps` the row, counted from `firstStep`, that first held each key; the two zeros are one key.
HALF_SIMD_ENTRY static Index raiseKeysAndSteps(const Rows& given, KeyRule rule, Index firstStep, std::int16_t* keys,
                                               std::int16_t* steps) {
  const Rows rows = given;
  if (rows.width < kKeyLanes) return 0;
  for (Index next = 0; next < rows.width; next += kKeyLanes) {
    const Index column = lesser(next, rows.width - kKeyLanes);
    auto best = load<Shorts>(keys + column), where = load<Shorts>(steps + column);
    for (Index row = 0; row < rows.count; ++row) {
      prefetch(rows.at(row, column), rows.ahead);
      const Shorts ordered = readKeys(rows.at(row, column), rule);
      const Shorts key = choose(ordered == splatKey(-1), Shorts{}, ordered);
      where = choose(key > best, splatKey(static_cast<int>(firstStep + row)), where);
      best = larger(best, key);
    }
    store(best, keys + column);
    store(where, steps + column);
  }
  return rows.width;
}
