// SPDX-License-Identifier: MPL-2.0
// softmax and layerNorm in place on a column of vectors, whose lanes are separate lines or one joined line.

/// For x <= 0, to about a float's precision; 0 where the result would be subnormal, and NaN for a NaN.
HALF_LAZY HALF_SIMD static Floats exponential(Floats x) {
  // Adding this rounds to an integer and leaves it in the low bits.
  constexpr float kRounder = 0x1.8p23F;
  const Floats shifted = pinned(multiplyAdd(x, splat(1.44269504F), splat(kRounder))), n = pinned(shifted - kRounder);
  // ln 2 in two parts, the first so short that its product with n is exact.
  const Floats r = multiplyAdd(n, splat(-0x1.7F7D1Cp-20F), multiplyAdd(n, splat(-0x1.62E4p-1F), x));
  // Taylor's series; |r| is at most ln(2) / 2.
  Floats series = multiplyAdd(r, splat(1.0F / 5040), splat(1.0F / 720));
  series = multiplyAdd(r, multiplyAdd(r, series, splat(1.0F / 120)), splat(1.0F / 24));
  series = multiplyAdd(r, multiplyAdd(r, series, splat(1.0F / 6)), splat(0.5F));
  series = multiplyAdd(r, multiplyAdd(r, series, splat(1)), splat(1));
  const Floats result = series * (Floats)(((Words)shifted + 127) << 23);
  // From -87 down to -infinity, told by the bits so that no compiler flag can confuse it with a NaN.
  return choose((Words)x - 0xC2AE0000 <= 0xFF800000 - 0xC2AE0000, Floats{}, result);
}

HALF_SIMD static void addAsDoubles(Floats x, DoublePair& total) {
  DoublePair wide;
  toDoubles(x, wide);
  total.low += wide.low;
  total.high += wide.high;
}

/// Each lane's total, or for a joined line the total of all lanes, in lanes[0].
HALF_SIMD static void totalsOf(const DoublePair& pair, bool joined, double* lanes) {
  store(pair.low, lanes);
  store(pair.high, lanes + kLanes / 2);
  for (int lane = 1; joined && lane < kLanes; ++lane) lanes[0] += lanes[lane];
}

/// A joined line is padded with -infinity.
HALF_LAZY HALF_SIMD_ENTRY static void softmax(const VectorColumn& column, bool logarithm) {
  float* const end = column.data + column.rows * column.stride;
  const Index stride = column.stride, lines = column.joined ? 1 : kLanes;
  Floats top = read(column.data);
  for (const float* x = column.data; x != end; x += stride) top = larger(read(x), top);
  if (column.joined) {
    float highest = top[0];
    for (int lane = 1; lane < kLanes; ++lane) highest = top[lane] > highest ? top[lane] : highest;
    top = splat(highest);
  }

  // The maxima are counted apart: the logarithm needs the rest, which a sum near 1 would round away.
  DoublePair rest{}, ties{};
  for (float* x = column.data; x != end;) {
    Floats someRest{}, someTies{};
    for (int step = 0; step < 16 && x != end; ++step, x += stride) {
      const Floats below = pinned(read(x) - top), power = exponential(below);
      const Ints tie = ((Words)below << 1) == 0;
      someRest += (Floats)((Ints)power & ~tie);
      someTies += (Floats)((Ints)power & tie);
      store(logarithm ? below : power, x);
    }
    addAsDoubles(someRest, rest);
    addAsDoubles(someTies, ties);
  }

  double rests[kLanes], counts[kLanes];
  float scales[kLanes] = {};
  totalsOf(rest, column.joined, rests);
  totalsOf(ties, column.joined, counts);
  for (int line = 0; line < lines; ++line) {
    const double excess = rests[line] + opaque(counts[line] - 1);
    scales[line] = static_cast<float>(logarithm ? std::log1p(excess) : 1 / (1 + excess));
  }
  const Floats scale = column.joined ? splat(scales[0]) : read(scales);
  for (float* x = column.data; x != end; x += stride) store(logarithm ? read(x) - scale : read(x) * scale, x);
}

/// A joined line is padded with copies of its first value. The mean is a double, because in float too little would be
/// left of a value that lies close to it. Unless it is `centred`, the mean and the padding are 0, which makes it rmsNorm.
HALF_SIMD_ENTRY static void layerNorm(const VectorColumn& column, Index length, double epsilon, bool centred) {
  float* const end = column.data + column.rows * column.stride;
  const Index stride = column.stride;
  const double padding = column.joined && centred ? static_cast<double>(column.rows * kLanes - length) : 0, first = column.data[0];
  const auto count = static_cast<double>(length);
  double means[kLanes], scales[kLanes];

  DoublePair total{};
  for (const float* x = column.data; centred && x != end; x += stride) addAsDoubles(read(x), total);
  totalsOf(total, column.joined, means);
  if (padding > 0) means[0] -= padding * first;
  for (int lane = 0; lane < kLanes; ++lane)
    means[lane] = column.joined && lane > 0 ? means[0] : means[lane] / opaque(count);
  const DoublePair mean{load<Doubles>(means), load<Doubles>(means + kLanes / 2)};

  DoublePair squares{}, wide;
  for (const float* x = column.data; x != end; x += stride) {
    toDoubles(read(x), wide);
    squares.low += (wide.low - mean.low) * (wide.low - mean.low);
    squares.high += (wide.high - mean.high) * (wide.high - mean.high);
  }
  totalsOf(squares, column.joined, scales);
  if (padding > 0) scales[0] -= padding * (first - means[0]) * (first - means[0]);
  for (int lane = 0; lane < kLanes; ++lane) {
    scales[lane] = column.joined && lane > 0 ? scales[0] : 1 / std::sqrt(scales[lane] / count + epsilon);
  }

  const DoublePair scale{load<Doubles>(scales), load<Doubles>(scales + kLanes / 2)};
  for (float* x = column.data; x != end; x += stride) {
    toDoubles(read(x), wide);
    const DoublePair result{(wide.low - mean.low) * scale.low, (wide.high - mean.high) * scale.high};
    WideDoubles both;
    __builtin_memcpy(&both, &result, sizeof both);
    store(__builtin_convertvector(both, Floats), x);
  }
}
