// SPDX-License-Identifier: MPL-2.0
// tensorCore::addStep on vectors. Each lane is a row of the product.

typedef std::uint8_t Bytes __attribute__((vector_size(kBytes)));  // NOLINT(modernize-use-using)

/// A factor's exponent is a byte: 0 for a factor of 0, and otherwise its field as a float less this. So a sum of two fits
/// a byte, and gives at most kLeastField if one is 0.
static constexpr int kByteOffset = 16, kLargestFactorField = strict::kFloatBias + kByteOffset;
static constexpr int kBytesInWord = 4, kExponentWords = tensorCore::kStep / kBytesInWord;

/// `Value` and `Word` are vectors for the rows, and scalars for a column.
template <class Value, class Word>
struct StepFactors {
  Value values[tensorCore::kStep];
  Word exponents[kExponentWords];
};

HALF_SIMD static Ints exponentFields(Floats x) { return (Ints)((Words)x << 1 >> (strict::kFloatFractionBits + 1)); }

/// `from` has the values of `count` steps of depth, `stride` apart.
template <class Value, class Word>
HALF_SIMD static void readStep(const float* from, Index stride, Index count, StepFactors<Value, Word>& factors) {
  for (int k = 0; k < tensorCore::kStep; ++k) {
    factors.values[k] = k < count ? load<Value>(from + k * stride) : Value{};
    const Word field = load<Word>(&factors.values[k]) << 1 >> (strict::kFloatFractionBits + 1);
    const Word bounded = smaller(larger(field, Word{} + int{tensorCore::kLeastFactorField}), Word{} + kLargestFactorField);
    Word& word = factors.exponents[k / kBytesInWord];
    word = (k % kBytesInWord == 0 ? Word{} : word << 8) | choose(field == 0, field, bounded - kByteOffset);
  }
}

/// The float that is left of a + b, which may take 33 bits, when it is cut toward zero.
HALF_SIMD static Floats truncatedSum(Words a, Words b) {
  const Words wrapped = a + b, sign = ((a & b) | ((a | b) & wrapped)) & strict::kFloatSign;
  const Words magnitude = choose(sign == 0, wrapped, -wrapped);
  // The first bit that a float lacks is cleared, so that rounding to nearest rounds down.
  const Words cut = magnitude & ~(magnitude >> (strict::kFloatFractionBits + 1));
  constexpr int kLowBits = 8;
  const Floats rounded = multiplyAdd(__builtin_convertvector((Ints)(cut >> kLowBits), Floats), splat(1 << kLowBits),
                                     __builtin_convertvector((Ints)(cut % (1U << kLowBits)), Floats));
  return (Floats)((Words)rounded | sign);
}

template <int... K>
HALF_SIMD static HALF_ALWAYS_INLINE Floats addTensorStep(Floats sum, const StepFactors<Floats, Words>& a,
                                                         const StepFactors<float, std::uint32_t>& b,
                                                         std::integer_sequence<int, K...>) {
  constexpr int kShift = strict::kFloatFractionBits, kNotFinite = strict::kFloatExponent >> kShift;
  Bytes top = {};
  for (int i = 0; i < kExponentWords; ++i) top = larger(top, (Bytes)(a.exponents[i] + b.exponents[i]));
  top = larger(top, (Bytes)((Words)top << 16));
  top = larger(top, (Bytes)((Words)top << 8));
  const Ints ofProducts = (Ints)((Words)top >> 24) - (strict::kFloatBias - 2 * kByteOffset);
  const Ints field =
      larger(larger(ofProducts, exponentFields(sum)), Ints{} + int{tensorCore::kLeastField}) - tensorCore::kKeptBits;
  const Floats unit = (Floats)(field << kShift), units = (Floats)((2 * strict::kFloatBias - field) << kShift);

  // Ordinary sums tell where an infinity or a NaN comes out. There are two, so that fewer additions wait.
  Floats plain[2] = {sum, Floats{}}, product;
  Words terms = {};
  ((product = pinned(a.values[K] * b.values[K]), plain[K % 2] += product,
    terms += (Words) __builtin_convertvector(product * units, Ints)),
   ...);
  const Floats finite = truncatedSum(terms, (Words) __builtin_convertvector(sum * units, Ints)) * unit;
  const Words special = pinned((Words)(plain[0] + plain[1]));
  return choose(exponentFields((Floats)special) != kNotFinite, finite,
                (Floats)choose((special << 1) > (strict::kFloatExponent << 1), Words{} + tensorCore::kNaN, special));
}

/// As `multiplyPanels`, for floats that are halves. With `c.accumulate`, the steps go on from the sums that are there.
HALF_SIMD_ENTRY static void multiplyPanelsAsHopper(const float* a, const MatrixView<const float>& b, const PanelSums& c) {
  for (Index first = 0; first < b.rows; first += tensorCore::kStep) {
    StepFactors<float, std::uint32_t> columns[kTileColumns];
    for (Index j = 0; j < b.columns; ++j) readStep(&b(first, j), b.rowStride, b.rows - first, columns[j]);
    for (Index row = 0; row < c.rows; row += kLanes) {
      StepFactors<Floats, Words> rows;
      readStep(a + (row / kTileRows * b.rows + first) * kTileRows + row % kTileRows, kTileRows, b.rows - first, rows);
      for (Index j = 0; j < b.columns; ++j) {
        float* const sums = c.data + j * c.columnStride + row;
        const Floats before = first > 0 || c.accumulate ? load<Floats>(sums) : Floats{};
        store(addTensorStep(before, rows, columns[j], Unrolled<tensorCore::kStep>()), sums);
      }
    }
  }
  for (Index j = 0; c.rounded != nullptr && j < b.columns; ++j)
    updateRun(c.data + j * c.columnStride, c.rows, {}, c.rounded + c.roundedOffsets[j]);
}
