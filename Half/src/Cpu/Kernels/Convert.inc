// SPDX-License-Identifier: MPL-2.0
// Conversion of arrays.

HALF_SIMD static Floats read(const half* from) { return widen(from); }
HALF_SIMD static Floats read(const float* from) { return load<Floats>(from); }

/// On the way to half, it keeps enough of what float loses that rounding again is still right.
template <class Out>
HALF_SIMD static Floats toFloats(Doubles low, Doubles high) {
  Longs parts[2] = {(Longs)low, (Longs)high};
  if constexpr (std::is_same_v<Out, half>) {
    parts[0] = (parts[0] | ((parts[0] & kLostInFloat) + kLostInFloat)) & ~kLostInFloat;
    parts[1] = (parts[1] | ((parts[1] & kLostInFloat) + kLostInFloat)) & ~kLostInFloat;
  }
  WideDoubles wide;
  __builtin_memcpy(&wide, parts, sizeof wide);
  return __builtin_convertvector(wide, Floats);
}

HALF_LAZY HALF_SIMD static Floats read(const double* from) {
  return toFloats<half>(load<Doubles>(from), load<Doubles>(from + kLanes / 2));
}

HALF_SIMD static void write(Floats x, half* to) { narrow(x, to); }
HALF_SIMD static void write(Floats x, float* to) { store(x, to); }
HALF_SIMD static void write(Floats x, double* to) {
  DoublePair pair;
  toDoubles(x, pair);
  storePair(pair, to);
}

/// From half to float or double, or the reverse.
template <class From, class To>
HALF_SIMD_ENTRY static void convert(const From* from, Index count, To* to) {
  Index i = 0;
  for (; i + 2 * kLanes <= count; i += 2 * kLanes) {
    const Floats first = read(from + i), second = read(from + i + kLanes);
    write(first, to + i);
    write(second, to + i + kLanes);
  }
  if (i == count) return;
  if (count < kLanes) {
    for (; i < count; ++i) to[i] = static_cast<To>(from[i]);
    return;
  }
  if (i + kLanes < count) write(read(from + i), to + i);
  write(read(from + count - kLanes), to + count - kLanes);
}

// Compilers vectorise the loops of fixed length in the next two, for any width of integer, also at -O2.

/// Float holds every integer that does not overflow half, so nothing is rounded twice.
template <class Integer>
HALF_SIMD_ENTRY static void convertIntegers(const Integer* from, Index batches, half* to) {
  for (; batches > 0; --batches, from += kIntegerBatch, to += kIntegerBatch) {
    std::int32_t whole[kIntegerBatch];
    for (Index i = 0; i < kIntegerBatch; ++i) whole[i] = asInt32(from[i]);
    for (Index i = 0; i < kIntegerBatch; i += kLanes)
      narrow(__builtin_convertvector(load<Ints>(whole + i), Floats), to + i);
  }
}

/// As the scalar's cast: it truncates and saturates, and NaN gives 0.
template <class Integer>
HALF_SIMD_ENTRY static void convertIntegers(const half* from, Index batches, Integer* to) {
  using Limits = std::numeric_limits<Integer>;
  constexpr std::int32_t kInfinite = INT32_MAX, kFloatInfinity = 0x7F800000;
  constexpr std::int32_t kHighest = sizeof(Integer) < 4 ? (Limits::max)() : kInfinite,
                         kLowest = Limits::is_signed ? ~kHighest : 0;
  for (; batches > 0; --batches, from += kIntegerBatch, to += kIntegerBatch) {
    std::int32_t whole[kIntegerBatch];
    for (Index i = 0; i < kIntegerBatch; i += kLanes) {
      const Ints bits = (Ints)widen(from + i), size = bits & INT32_MAX;
      const Ints finite = __builtin_convertvector((Floats)choose(size < kFloatInfinity, bits, Ints{}), Ints);
      const Ints n = larger(choose(size == kFloatInfinity, (bits >> 31) ^ kInfinite, finite), Ints{} + kLowest);
      store(smaller(n, Ints{} + kHighest), whole + i);
    }
    for (Index i = 0; i < kIntegerBatch; ++i) {
      const std::int32_t n = whole[i];
      to[i] = sizeof(Integer) < 4 ? static_cast<Integer>(n)
              : n == kInfinite    ? (Limits::max)()
              : n == ~kInfinite   ? (Limits::min)()
                                  : static_cast<Integer>(n);
    }
  }
}

/// Widens the `length` halves at each of `runs` offsets to floats that start `stride` apart, and pads those with zeros
/// to whole vectors. kRunsAhead more offsets follow.
HALF_SIMD_ENTRY static void widenRuns(const half* from, const Index* offsets, Index runs, Index length, float* to,
                                      Index stride) {
  const Index whole = length - length % kLanes;
  for (Index run = 0; run < runs; ++run, to += stride) {
    const half* const source = from + offsets[run];
    const Index ahead = offsets[run + kRunsAhead];
    Index i = 0;
    for (; i + 2 * kLanes <= whole; i += 2 * kLanes) {
      prefetch(from, ahead + i);
      const Floats first = widen(source + i), second = widen(source + i + kLanes);
      store(first, to + i), store(second, to + i + kLanes);
    }
    prefetch(from, ahead + length - 1);
    if (i < whole) store(widen(source + i), to + i);
    if (whole == length) continue;
    store(Floats{}, to + whole);
    if (whole > 0) store(widen(source + length - kLanes), to + length - kLanes);
    for (; whole == 0 && i < length; ++i) to[i] = source[i];
  }
}

template <class Out>
HALF_SIMD_ENTRY static void updateRun(const float* sums, Index count, Update update, Out* out) {
  const Floats factor = splat(update.factor);
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    const Floats scaled = pinned(factor * read(sums + i));
    write(update.accumulate ? read(out + i) + scaled : scaled, out + i);
  }
  if (i > 0 && i < count && !update.accumulate)
    return write(factor * read(sums + count - kLanes), out + count - kLanes);
  for (; i < count; ++i) update.apply(sums[i], out[i]);
}
