// SPDX-License-Identifier: MPL-2.0
// Reductions along a run of halves and down the columns of rows. Each takes whole vectors and returns how far it got.

static constexpr Index kKeyLanes = 2 * kLanes;

/// Adding kCoarse rounds a half to eighths and leaves their number in the low bits of the float. What that rounding
/// dropped, plus kFine, lies in [0.5, 1), where the last bit is 2^-24. Both bit patterns are summed as integers.
static constexpr float kCoarse = 0x1.8p20F, kFine = 0.75F;

struct SplitSum {
  Words coarse, fine, seen;
};

HALF_SIMD static void addSplit(Floats x, SplitSum& sum) {
  const Floats coarse = pinned(x + kCoarse);
  // Written as a product so that it runs on the multiplier, which is otherwise idle.
  const Floats fine = multiplyAdd(pinned(coarse - (kCoarse + kFine)), splat(-1), x);
  sum.coarse += (Words)coarse;
  sum.fine += (Words)fine;
  sum.seen |= (Words)fine;
}

HALF_SIMD_ENTRY static Index addExactly(const half* data, Index count, ExactSum& total) {
  // A lane gains less than 2^21 in each step.
  constexpr Index kStepsPerFlush = 1024;
  const Index whole = count - count % kLanes;
  for (Index first = 0; first < whole; first += kStepsPerFlush * kLanes) {
    const Index last = lesser(whole, first + kStepsPerFlush * kLanes);
    SplitSum sum{};
    Index i = first;
    for (; i + 4 * kLanes <= last; i += 4 * kLanes) {
      prefetchVectors<4>(data + i, kFarAhead);
      addSplit(widen(data + i), sum);
      addSplit(widen(data + i + kLanes), sum);
      addSplit(widen(data + i + 2 * kLanes), sum);
      addSplit(widen(data + i + 3 * kLanes), sum);
    }
    for (; i < last; i += kLanes) addSplit(widen(data + i), sum);

    const auto steps = static_cast<std::uint32_t>((last - first) / kLanes);
    const Ints coarse = (Ints)(sum.coarse - steps * bitCast<std::uint32_t>(kCoarse));
    const Ints fine = (Ints)(sum.fine - steps * bitCast<std::uint32_t>(kFine));
    const Words seenInLanes = sum.seen;
    std::int64_t units = 0;
    std::uint32_t seen = 0;
    for (int lane = 0; lane < kLanes; ++lane) {
      units += std::int64_t{coarse[lane]} * (1 << 21) + fine[lane];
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

HALF_SIMD_ENTRY static Index addProducts(const half* a, const half* b, Index count, double& total) {
  // Few enough terms in each float that its error stays far below half's.
  constexpr Index kTermsPerFlush = 256 * kLanes;
  const Index whole = count - count % kLanes;
  for (Index first = 0; first < whole; first += kTermsPerFlush) {
    const Index last = lesser(whole, first + kTermsPerFlush);
    Floats s0{}, s1{}, s2{}, s3{};
    Index i = first;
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

template <Fold How>
HALF_SIMD static Doubles foldedLanes(Doubles total, Doubles x) {
  return How == Fold::Sum ? total + x : How == Fold::SumOfSquares ? total + x * x : total * x;
}

template <Fold How>
HALF_SIMD_ENTRY static Index foldRows(const half* data, Index stride, Index rows, Index width, double* totals) {
  Index column = 0;
  for (; column + kLanes <= width; column += kLanes) {
    auto low = load<Doubles>(totals + column), high = load<Doubles>(totals + column + kLanes / 2);
    for (Index row = 0; row < rows; ++row) {
      DoublePair x;
      toDoubles(widen(data + row * stride + column), x);
      low = foldedLanes<How>(low, x.low);
      high = foldedLanes<How>(high, x.high);
    }
    store(low, totals + column);
    store(high, totals + column + kLanes / 2);
  }
  return column;
}

/// totals[r] = the fold of the r-th of `runs` runs that follow each other, for those whose last vector is in bounds.
template <Fold How>
HALF_SIMD_ENTRY static Index foldRuns(const half* data, Index length, Index runs, double* totals) {
  static_assert(How != Fold::Product, "runs are padded with zeros");
  const Index padded = roundUp(length, kLanes);
  Ints lanes;
  for (int lane = 0; lane < kLanes; ++lane) lanes[lane] = lane;
  const Ints inLast = lanes < static_cast<std::int32_t>(length + kLanes - padded);
  Index run = 0;
  for (; run * length + padded <= runs * length; ++run, data += length) {
    Doubles low{}, high{};
    for (Index i = 0; i < padded; i += kLanes) {
      DoublePair x;
      toDoubles((Floats)((Ints)widen(data + i) & (i + kLanes < padded ? ~Ints{} : inLast)), x);
      low = foldedLanes<How>(low, x.low);
      high = foldedLanes<How>(high, x.high);
    }
    low += high;
    double total = low[0];
    for (int lane = 1; lane < kLanes / 2; ++lane) total += low[lane];
    totals[run] = total;
  }
  return run;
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

HALF_SIMD_ENTRY static Index raiseKeys(const half* data, Index stride, Index rows, Index width, KeyRule rule,
                                       std::int16_t* keys) {
  Index column = 0;
  for (; column + kKeyLanes <= width; column += kKeyLanes) {
    auto best = load<Shorts>(keys + column);
    for (Index row = 0; row < rows; ++row) best = larger(best, readKeys(data + row * stride + column, rule));
    store(best, keys + column);
  }
  return column;
}

/// Also records in `steps` the row, counted from `firstStep`, that first held each key; the two zeros are one key.
HALF_SIMD_ENTRY static Index raiseKeysAndSteps(const half* data, Index stride, Index rows, Index width, KeyRule rule,
                                               Index firstStep, std::int16_t* keys, std::int16_t* steps) {
  Index column = 0;
  for (; column + kKeyLanes <= width; column += kKeyLanes) {
    auto best = load<Shorts>(keys + column), where = load<Shorts>(steps + column);
    for (Index row = 0; row < rows; ++row) {
      const Shorts ordered = readKeys(data + row * stride + column, rule);
      const Shorts key = choose(ordered == splatKey(-1), Shorts{}, ordered);
      where = choose(key > best, splatKey(static_cast<int>(firstStep + row)), where);
      best = larger(best, key);
    }
    store(best, keys + column);
    store(where, steps + column);
  }
  return column;
}
