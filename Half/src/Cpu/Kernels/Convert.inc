// SPDX-License-Identifier: MPL-2.0
// Conversion of arrays.

HALF_SIMD static Floats read(const half* from) { return widen(from); }
HALF_SIMD static Floats read(const float* from) { return load<Floats>(from); }

/// Cuts doubles to float's precision with the last bit set if any was lost, so that rounding to half is still right.
HALF_SIMD static Floats read(const double* from) {
  constexpr std::uint64_t kLost = (std::uint64_t{1} << 29) - 1;
  Longs parts[2] = {load<Longs>(from), load<Longs>(from + kLanes / 2)};
  parts[0] = (parts[0] | ((parts[0] & kLost) + kLost)) & ~kLost;
  parts[1] = (parts[1] | ((parts[1] & kLost) + kLost)) & ~kLost;
  WideDoubles wide;
  __builtin_memcpy(&wide, parts, sizeof wide);
  return __builtin_convertvector(wide, Floats);
}

HALF_SIMD static void write(Floats x, half* to) { narrow(x, to); }
HALF_SIMD static void write(Floats x, float* to) { store(x, to); }
HALF_SIMD static void write(Floats x, double* to) {
  DoublePair pair;
  toDoubles(x, pair);
  store(pair.low, to);
  store(pair.high, to + kLanes / 2);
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

template <class Out>
HALF_SIMD_ENTRY static void updateRun(const float* sums, Index count, Update update, Out* out) {
  const Floats factor = splat(update.factor);
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    const Floats scaled = pinned(factor * read(sums + i));
    write(update.accumulate ? read(out + i) + scaled : scaled, out + i);
  }
  for (; i < count; ++i) update.apply(sums[i], out[i]);
}
