// SPDX-License-Identifier: MPL-2.0
// tensorCore::addStep on vectors. Each lane is a row of the product.

typedef std::uint8_t Bytes __attribute__((vector_size(kBytes)));  // NOLINT(modernize-use-using)

/// A factor's exponent is a byte: 0 for a factor of 0, and otherwise its field as a float less this. So a sum of two fits
/// a byte, and gives at most kLeastField if one is 0.
static constexpr int kByteOffset = 16, kLargestFactorField = strict::kFloatBias + kByteOffset;
static constexpr int kBytesInWord = 4, kExponentWords = tensorCore::kStep / kBytesInWord;

static constexpr int kNotFiniteField = strict::kFloatExponent >> strict::kFloatFractionBits;

/// `Value` and `Word` are vectors for the rows, and scalars for a column.
template <class Value, class Word>
struct StepFactors {
  Value values[tensorCore::kStep];
  Word exponents[kExponentWords];
  /// The largest exponent field.
  Word highest;
};
using RowFactors = StepFactors<Floats, Words>;
using ColumnFactors = StepFactors<float, std::uint32_t>;

template <class Word>
HALF_SIMD static Word exponentField(Word bits) {
  return bits << 1 >> (strict::kFloatFractionBits + 1);
}

template <class Value, class Word>
HALF_SIMD static HALF_ALWAYS_INLINE void setFactor(StepFactors<Value, Word>& factors, int k, Value value) {
  const Word field = exponentField(load<Word>(&value));
  const Word bounded = smaller(larger(field, Word{} + tensorCore::kLeastFactorField), Word{} + kLargestFactorField);
  Word& word = factors.exponents[k / kBytesInWord];
  word = (k % kBytesInWord == 0 ? Word{} : word << 8) | choose(field == 0, field, bounded - kByteOffset);
  factors.highest = k == 0 ? field : larger(factors.highest, field);
  factors.values[k] = value;
}

/// `from` has the values of `count` steps of depth, `stride` apart.
template <class Value, class Word, int... K>
HALF_SIMD static void readStep(const float* from, Index stride, Index count, StepFactors<Value, Word>& factors,
                               std::integer_sequence<int, K...>) {
  (setFactor(factors, K, K < count ? load<Value>(from + K * stride) : Value{}), ...);
}

/// The exponent field of the unit that a step's values are cut to.
HALF_LAZY HALF_SIMD static HALF_ALWAYS_INLINE Ints unitField(Floats sum, const RowFactors& a, const ColumnFactors& b) {
  static_assert(kExponentWords == 4);
  Bytes top = larger(larger((Bytes)(a.exponents[0] + b.exponents[0]), (Bytes)(a.exponents[1] + b.exponents[1])),
                     larger((Bytes)(a.exponents[2] + b.exponents[2]), (Bytes)(a.exponents[3] + b.exponents[3])));
  top = larger(top, (Bytes)((Words)top << 16));
  top = larger(top, (Bytes)((Words)top << 8));
  const Ints ofProducts = (Ints)((Words)top >> 24) - (strict::kFloatBias - 2 * kByteOffset);
  return larger(larger(ofProducts, (Ints)exponentField((Words)sum)), Ints{} + int{tensorCore::kLeastField}) -
         tensorCore::kKeptBits;
}

HALF_SIMD static Words inUnits(Floats x, Floats units) { return (Words) __builtin_convertvector(pinned(x) * units, Ints); }

/// The float that is left of a + b, which may take 33 bits, when it is cut toward zero.
HALF_LAZY HALF_SIMD static Floats truncatedSum(Words a, Words b) {
  const Words wrapped = a + b, sign = ((a & b) | ((a | b) & wrapped)) & strict::kFloatSign;
  const Words magnitude = choose(sign == 0, wrapped, -wrapped);
  // The first bit that a float lacks is cleared, so that rounding to nearest rounds down.
  const Words cut = magnitude & ~(magnitude >> (strict::kFloatFractionBits + 1));
  constexpr int kLowBits = 8;
  const Floats rounded = multiplyAdd(__builtin_convertvector((Ints)(cut >> kLowBits), Floats), splat(1 << kLowBits),
                                     __builtin_convertvector((Ints)(cut % (1U << kLowBits)), Floats));
  return (Floats)((Words)rounded | sign);
}

/// An ordinary sum tells where an infinity or a NaN takes the place of `finite`.
HALF_LAZY HALF_SIMD_ENTRY static void settleNotFinite(const float* before, const RowFactors& a, const ColumnFactors& b, Floats& finite) {
  Floats plain = load<Floats>(before);
  for (int k = 0; k < tensorCore::kStep; ++k) plain = multiplyAdd(a.values[k], splat(b.values[k]), plain);
  const Words bits = pinned((Words)plain);
  const Words special = choose((bits << 1) > (strict::kFloatExponent << 1), Words{} + tensorCore::kNaN, bits);
  finite = choose(exponentField(bits) != kNotFiniteField, finite, (Floats)special);
}

/// Takes a step in several columns side by side, since each part of one waits for the part before.
template <int... J>
HALF_SIMD static void addTensorSteps(const RowFactors& a, const ColumnFactors* b, float* sums, Index stride,
                                     std::integer_sequence<int, J...>) {
  constexpr int kShift = strict::kFloatFractionBits, kInverse = 2 * strict::kFloatBias;
  const Floats units[] = {(Floats)((kInverse - unitField(load<Floats>(sums + J * stride), a, b[J])) << kShift)...};
  Words terms[] = {(static_cast<void>(J), Words{})...};
  for (int k = 0; k < tensorCore::kStep; ++k) ((terms[J] += inUnits(a.values[k] * b[J].values[k], units[J])), ...);
  Floats next[] = {truncatedSum(terms[J], inUnits(load<Floats>(sums + J * stride), units[J])) *
                   (Floats)((kInverse << kShift) - (Ints)units[J])...};

  Words highest = a.highest;
  ((highest = larger(highest, larger(exponentField(load<Words>(sums + J * stride)), Words{} + b[J].highest))), ...);
  if (sumOfLanes(choose(highest == kNotFiniteField, splat(1), Floats{})) > 0)
    (settleNotFinite(sums + J * stride, a, b[J], next[J]), ...);
  (store(next[J], sums + J * stride), ...);
}

/// As `multiplyPanels`, for floats that are halves. With `c.accumulate`, the steps go on from the sums that are there.
HALF_LAZY HALF_SIMD_ENTRY static void multiplyPanelsAsHopper(const float* a, const MatrixView<const float>& b, const PanelSums& c) {
  constexpr Unrolled<tensorCore::kStep> kTerms;
  for (Index j = 0; !c.accumulate && j < b.columns; ++j) {
    for (Index row = 0; row < c.rows; row += kLanes) store(Floats{}, c.data + j * c.columnStride + row);
  }
  for (Index first = 0; first < b.rows; first += tensorCore::kStep) {
    ColumnFactors columns[kTileColumns];
    for (Index j = 0; j < b.columns; ++j) readStep(&b(first, j), b.rowStride, b.rows - first, columns[j], kTerms);
    for (Index row = 0; row < c.rows; row += kLanes) {
      RowFactors rows;
      const float* const from = a + (row / kTileRows * b.rows + first) * kTileRows + row % kTileRows;
      readStep(from, kTileRows, b.rows - first, rows, kTerms);
      if (b.columns == kTileColumns) {
        addTensorSteps(rows, columns, c.data + row, c.columnStride, Unrolled<kTileColumns>());
      } else {
        for (Index j = 0; j < b.columns; ++j)
          addTensorSteps(rows, columns + j, c.data + j * c.columnStride + row, 0, Unrolled<1>());
      }
    }
  }
  for (Index j = 0; c.rounded != nullptr && j < b.columns; ++j)
    updateRun(c.data + j * c.columnStride, c.rows, {}, c.rounded + c.roundedOffsets[j]);
}
