// SPDX-License-Identifier: MPL-2.0
// PowerSum on vectors: each lane sums e^x down one column.

struct Terms {
  Floats whole, fraction;
};

HALF_LAZY HALF_SIMD static Terms termsOf(const half* from) {
  const Words bits = (Words)widen(from);
  const Words isInfinite = (Words)((bits << 1) == (PowerSum::kInfinityBits << 1));
  const Floats x = (Floats)(bits - (isInfinite & (PowerSum::kInfinityBits - PowerSum::kFarBits)));
  const Floats shifted = multiplyAdd(x, splat(PowerSum::kLog2EHigh + PowerSum::kLog2ELow), splat(PowerSum::kRounder));
  const Floats whole = pinned(shifted - PowerSum::kRounder);
  return {whole, multiplyAdd(x, splat(PowerSum::kLog2ELow), multiplyAdd(x, splat(PowerSum::kLog2EHigh), -whole))};
}

HALF_SIMD static Floats scaleOf(Floats n) {
  const Floats field = pinned(larger(n, splat(-PowerSum::kFloatBias)) + (PowerSum::kRounder + PowerSum::kFloatBias));
  return (Floats)((Words)field << PowerSum::kFloatFractionBits);
}

/// Takes whole vectors of columns, and returns how far it got.
HALF_LAZY HALF_SIMD_ENTRY static Index addPowers(const Rows& rows, float* tops, double* sums) {
  Index column = 0;
  for (; column + kLanes <= rows.width; column += kLanes) {
    const Floats before = read(tops + column);
    Floats top = before;
    for (Index row = 0; row < rows.count; ++row) top = larger(termsOf(rows.at(row, column)).whole, top);
    DoublePair total;
    toDoubles(scaleOf(before - top), total);
    total.low *= load<Doubles>(sums + column);
    total.high *= load<Doubles>(sums + column + kLanes / 2);
    for (Index row = 0; row < rows.count; ++row) {
      prefetch(rows.at(row, column), rows.ahead);
      const Terms terms = termsOf(rows.at(row, column));
      addAsDoubles(exponential(terms.fraction * static_cast<float>(PowerSum::kLn2)) * scaleOf(terms.whole - top), total);
    }
    store(top, tops + column);
    storePair(total, sums + column);
  }
  return column;
}
