// SPDX-License-Identifier: MPL-2.0
// softmax and layerNorm in place on a column of vectors, whose lanes are separate lines or one joined line.

/// For x <= 0, to about a float's precision; 0 where the result would be subnormal, and NaN for a NaN.
HALF_LAZY HALF_SIMD static Floats exponential(Floats x) {
  constexpr float kRounder = strict::kFloatRounder, kLog2E = static_cast<float>(strict::kLog2E);
  const Floats shifted = pinned(multiplyAdd(x, splat(kLog2E), splat(kRounder))), n = pinned(shifted - kRounder);
  // ln 2 in two parts, the first so short that its product with n is exact.
  const Floats r = multiplyAdd(n, splat(-0x1.7F7D1Cp-20F), multiplyAdd(n, splat(-0x1.62E4p-1F), x));
  // Taylor's series; |r| is at most ln(2) / 2.
  Floats series = multiplyAdd(r, splat(1.0F / 5040), splat(1.0F / 720));
  series = multiplyAdd(r, multiplyAdd(r, series, splat(1.0F / 120)), splat(1.0F / 24));
  series = multiplyAdd(r, multiplyAdd(r, series, splat(1.0F / 6)), splat(0.5F));
  series = multiplyAdd(r, multiplyAdd(r, series, splat(1)), splat(1));
  const Floats result = series * (Floats)(((Words)shifted + strict::kFloatBias) << strict::kFloatFractionBits);
  // From -87 down to -infinity, told by the bits so that no compiler flag can confuse it with a NaN.
  constexpr std::uint32_t kMinus87 = 0xC2AE0000, kMinusInfinity = strict::kFloatSign | strict::kFloatExponent;
  return choose((Words)x - kMinus87 <= kMinusInfinity - kMinus87, Floats{}, result);
}

HALF_SIMD static void addAsDoubles(Floats x, DoublePair& total) {
  DoublePair wide;
  toDoubles(x, wide);
  total.low += wide.low;
  total.high += wide.high;
}

/// Each lane's total, or for a joined line the total of all lanes, in lanes[0].
HALF_SIMD static void totalsOf(const DoublePair& pair, bool joined, double* lanes) {
  storePair(pair, lanes);
  for (int lane = 1; joined && lane < kLanes; ++lane) lanes[0] += lanes[lane];
}

/// Gives each lane the value of its line.
HALF_SIMD static Floats lanesOf(const float* values, const VectorColumn& column) {
  return column.joined ? splat(values[0]) : load<Floats>(values);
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
  constexpr int kTermsInFloats = 16;
  for (float* x = column.data; x != end;) {
    Floats someRest{}, someTies{};
    for (int step = 0; step < kTermsInFloats && x != end; ++step, x += stride) {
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
  const Floats scale = lanesOf(scales, column);
  for (float* x = column.data; x != end; x += stride) store(logarithm ? read(x) - scale : read(x) * scale, x);
}

/// The moments are taken about a line's first value, so that floats do not cancel, and copies of it pad a joined line.
/// Unless it is `centred`, the mean and the padding are 0, which makes it rmsNorm.
HALF_LAZY HALF_SIMD_ENTRY static void layerNorm(const VectorColumn& column, Index length, double epsilon, bool centred) {
  float* const end = column.data + column.rows * column.stride;
  const Index stride = column.stride, lines = column.joined ? 1 : kLanes;
  const Floats origins = !centred ? Floats{} : column.joined ? splat(column.data[0]) : read(column.data);
  DoublePair origin, wide, sum{}, square{};
  toDoubles(origins, origin);
  for (const float* x = column.data; x != end; x += stride) {
    toDoubles(read(x), wide);
    const Doubles low = pinned(wide.low - origin.low), high = pinned(wide.high - origin.high);
    sum = {sum.low + low, sum.high + high};
    square = {multiplyAdd(low, low, square.low), multiplyAdd(high, high, square.high)};
  }

  double sums[kLanes], squares[kLanes];
  float means[kLanes] = {}, meanRests[kLanes] = {}, scales[kLanes] = {};
  totalsOf(sum, column.joined, sums);
  totalsOf(square, column.joined, squares);
  const auto count = static_cast<double>(length);
  for (int i = 0; i < lines; ++i) {
    using Line = Standardisation<float>;
    const Line raw = centred ? Line::of({sums[i], squares[i], 0}, count, 1 / count, origins[i]) : Line{0, 0, squares[i] / count};
    const Line line = raw.completed(epsilon);
    means[i] = line.mean, meanRests[i] = line.meanRest, scales[i] = static_cast<float>(line.scale);
  }
  const Floats mean = lanesOf(means, column), meanRest = lanesOf(meanRests, column), scale = lanesOf(scales, column);
  for (float* x = column.data; x != end; x += stride) store(pinned(pinned(read(x) - mean) - meanRest) * scale, x);
}
