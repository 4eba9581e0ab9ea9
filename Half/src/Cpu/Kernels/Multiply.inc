// SPDX-License-Identifier: MPL-2.0
// The inner loops of matrix products. A product of two halves is exact in float, so fusing it changes no bit.

static constexpr Index kTileRows = kTileVectors * kLanes;

/// Whether narrowing is one instruction, and so worth repeating for each sum of a tile.
static constexpr bool kRoundsTiles = kTileRows > 8;

/// Sums the tile of `c` that starts at `row` and `column`. Its vectors of `a` lie `apart`.
template <class Vector, int Vectors, int... At>
HALF_SIMD static HALF_ALWAYS_INLINE void multiplyTile(const float* a, Index apart, const MatrixView<const float>& panel,
                                                      const PanelSums& c, Index row, Index column,
                                                      std::integer_sequence<int, At...>) {
  Vector sums[] = {(static_cast<void>(At), Vector{})...};
  const Index stride = c.columnStride, step = panel.rowStride, across = panel.columnStride;
  float* const old = c.data + column * stride + row;
  if (c.accumulate) (__builtin_prefetch(old + At / Vectors * stride + At % Vectors * kLanes, 1), ...);
  const float* b = panel.data + column * across;
  for (const float* const end = a + panel.rows * kTileRows; a != end; a += kTileRows, b += step) {
    ((sums[At] = multiplyAdd(load<Vector>(a + At % Vectors * apart), b[At / Vectors * across] - Vector{}, sums[At])),
     ...);
  }
  if (c.accumulate) ((sums[At] += load<Vector>(old + At / Vectors * stride + At % Vectors * kLanes)), ...);
  if constexpr (Vectors > 1 && kRoundsTiles) {
    if (c.rounded != nullptr && row + Vectors * kLanes <= c.rows) {
      half* const rounded = c.rounded + row;
      const Index* const offsets = c.roundedOffsets + column;
      return (narrow(sums[At], rounded + offsets[At / Vectors] + At % Vectors * kLanes), ...);
    }
  }
  (store(sums[At], old + At / Vectors * stride + At % Vectors * kLanes), ...);
}

/// Sums `Vectors` vectors of rows, from the `first`. Only a tile of two may reach into the next panel of `a`.
template <int Vectors, class Vector = Floats>
HALF_SIMD static void multiplyRows(const float* a, const MatrixView<const float>& b, const PanelSums& c, Index first) {
  const Index row = first * kLanes, inPanel = row % kTileRows, panelSize = kTileRows * b.rows;
  const bool straddles = Vectors == 2 && kTileVectors > 2 && inPanel + kLanes == kTileRows;
  const Index apart = straddles ? panelSize - inPanel : kLanes;
  a += row / kTileRows * panelSize + inPanel;
  // A large tile that lacks some columns is taken two at a time.
  constexpr int kPair = 2;
  if constexpr (Vectors * kLanes >= 2 * kWidestVector) {
    if (b.columns <= kTileColumns - kPair) {
      for (Index column = 0; column < b.columns; column += kPair)
        multiplyTile<Vector, Vectors>(a, apart, b, c, row, column, Unrolled<Vectors * kPair>{});
      return;
    }
  }
  multiplyTile<Vector, Vectors>(a, apart, b, c, row, 0, Unrolled<Vectors * kTileColumns>{});
}

/// Computes the columns of `c` that `b` has, with room for kTileColumns and for whole vectors. `a` holds panels of
/// kTileRows rows, the depth varying slowest.
HALF_LAZY HALF_SIMD_ENTRY static void multiplyPanels(const float* a, const MatrixView<const float>& b, const PanelSums& c) {
  // So few last rows take half a vector, which is quicker on processors that split the widest.
  constexpr Index kShortEnd = kLanes == kWidestVector ? kLanes / 2 : 0;
  // One vector alone loads more than it multiplies, so this many are taken as three and two.
  constexpr Index kAwkward = kTileVectors == 4 ? 5 : 0;
  const Index vectors = (c.rows - kShortEnd + kLanes - 1) / kLanes;
  Index done = 0, rounded = 0;
  const auto advance = [&](Index count) {
    done += count;
    if (kRoundsTiles && done * kLanes <= c.rows) rounded = done * kLanes;
  };
  while (vectors - done >= kTileVectors && vectors - done != kAwkward)
    multiplyRows<kTileVectors>(a, b, c, done), advance(kTileVectors);
  if constexpr (kTileVectors == 4) {
    if (vectors - done >= 3) multiplyRows<3>(a, b, c, done), advance(3);
    if (vectors - done == 2) multiplyRows<2>(a, b, c, done), advance(2);
  }
  if (done < vectors) multiplyRows<1>(a, b, c, done);
  if constexpr (kShortEnd > 0) {
    if (vectors * kLanes < c.rows) multiplyRows<1, HalfFloats>(a, b, c, vectors);
  }
  for (Index j = 0; c.rounded != nullptr && rounded < c.rows && j < b.columns; ++j)
    updateRun(c.data + j * c.columnStride + rounded, c.rows - rounded, {}, c.rounded + c.roundedOffsets[j] + rounded);
}

template <int... J>
HALF_SIMD static void multiplyDenseColumns(const float* a, Index rows, const MatrixView<const float>& b, Index first,
                                           float* sums, std::integer_sequence<int, J...>) {
  // From the bottom up, since a last vector spills into the next column, whose own values must be written after it.
  for (Index i = (rows - 1) / kLanes * kLanes; i >= 0; i -= kLanes) {
    Floats totals[] = {(static_cast<void>(J), Floats{})...};
    const float* factors = b.data + first * b.columnStride;
    for (Index k = 0; k < b.rows; ++k, factors += b.rowStride) {
      const Floats column = load<Floats>(a + k * rows + i);
      ((totals[J] = multiplyAdd(column, splat(factors[J * b.columnStride]), totals[J])), ...);
    }
    (store(totals[J], sums + (first + J) * rows + i), ...);
  }
}

/// sums = a * b, where a and the sums have dense columns of `rows` and room for a vector beyond their ends.
HALF_LAZY HALF_SIMD_ENTRY static void multiplyDense(const float* a, Index rows, const MatrixView<const float>& b, float* sums) {
  Index j = 0;
  for (; j + 8 <= b.columns; j += 8) multiplyDenseColumns(a, rows, b, j, sums, Unrolled<8>{});
  for (; j + 3 <= b.columns; j += 3) multiplyDenseColumns(a, rows, b, j, sums, Unrolled<3>{});
  for (; j < b.columns; ++j) multiplyDenseColumns(a, rows, b, j, sums, Unrolled<1>{});
}

/// sums[r] = the dot product of `x` with the run at a + offsets[r], for kDotRows runs. As many more offsets follow.
HALF_LAZY HALF_SIMD_ENTRY static void dotRows(const half* a, const Index* offsets, const float* x, Index count, float* sums) {
  const half *a0 = a + offsets[0], *a1 = a + offsets[1], *a2 = a + offsets[2], *a3 = a + offsets[3];
  Floats s0{}, s1{}, s2{}, s3{};
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    // Each step fetches from one of the next runs, in turn.
    prefetchVectors<kDotRows>(a + offsets[kDotRows + i / kLanes % kDotRows], i - i % (kDotRows * kLanes));
    const Floats factor = load<Floats>(x + i);
    s0 = multiplyAdd(widen(a0 + i), factor, s0);
    s1 = multiplyAdd(widen(a1 + i), factor, s1);
    s2 = multiplyAdd(widen(a2 + i), factor, s2);
    s3 = multiplyAdd(widen(a3 + i), factor, s3);
  }
  sums[0] = sumOfLanes(s0);
  sums[1] = sumOfLanes(s1);
  sums[2] = sumOfLanes(s2);
  sums[3] = sumOfLanes(s3);
  for (; i < count; ++i) {
    for (int r = 0; r < kDotRows; ++r) sums[r] += static_cast<float>(a[offsets[r] + i]) * x[i];
  }
}

template <int... At>
HALF_SIMD static void addColumnsAt(const half* a, const Index* offsets, const float* x, Index columns, const float* old,
                                   float* sums, std::integer_sequence<int, At...>) {
  Floats totals[] = {load<Floats>(old + At * kLanes)...};
  for (Index j = 0; j < columns; ++j) {
    const Floats factor = splat(x[j]);
    prefetchVectors<sizeof...(At)>(a + offsets[j], kNearAhead);
    ((totals[At] = multiplyAdd(widen(a + offsets[j] + At * kLanes), factor, totals[At])), ...);
  }
  (store(totals[At], sums + At * kLanes), ...);
}

/// Adds x[j] times the run at a + offsets[j] to `sums`, for each column j in turn.
HALF_LAZY HALF_SIMD_ENTRY static void addColumns(const half* a, const Index* offsets, const float* x, Index columns, Index rows,
                                       float* sums) {
  if (rows < kLanes) {
    for (Index j = 0; j < columns; ++j) {
      for (Index i = 0; i < rows; ++i) sums[i] = opaque(sums[i] + static_cast<float>(a[offsets[j] + i]) * x[j]);
    }
    return;
  }
  // The last vector may overlap the one before, so it starts from the sums as they are now.
  float last[kLanes];
  store(load<Floats>(sums + rows - kLanes), last);
  Index i = 0;
  for (; i + 4 * kLanes <= rows; i += 4 * kLanes) {
    addColumnsAt(a + i, offsets, x, columns, sums + i, sums + i, Unrolled<4>{});
  }
  for (; i < rows; i += kLanes) {
    const Index at = lesser(i, rows - kLanes);
    addColumnsAt(a + at, offsets, x, columns, at == i ? sums + i : last, sums + at, Unrolled<1>{});
  }
}

/// out[i] = the sum over j of a[offsets[j] + i] * factors(i, j). The factors' columns are dense, and at least a vector.
template <class Out>
HALF_SIMD_ENTRY static void multiplyLanes(const half* a, const Index* offsets, const MatrixView<const float>& factors,
                                          Out* out) {
  for (Index next = 0; next < factors.rows; next += kLanes) {
    const Index i = lesser(next, factors.rows - kLanes);
    const float* factor = factors.data + i;
    Floats sums{};
    for (Index j = 0; j < factors.columns; ++j, factor += factors.columnStride)
      sums = multiplyAdd(widen(a + offsets[j] + i), load<Floats>(factor), sums);
    write(sums, out + i);
  }
}

/// With four vectors of the large operand, as many columns as leave a register for each of their factors. The
/// narrowest target is not worth compiling a second tile for.
static constexpr int kStreamColumns = kBytes * kTileVectors > 32 ? kTileVectors* kTileColumns / 4 : 2;

/// One step of depth. The factors are held and the vectors pass, so that the two need only a register more than the
/// sums.
template <int Columns, int... At>
HALF_SIMD static HALF_ALWAYS_INLINE void addStep(const half* a, Index apart, const Floats* factors, Floats* totals,
                                                 std::integer_sequence<int, At...>) {
  Floats x{};
  ((x = At % Columns == 0 ? widen(a + At / Columns * apart) : x,
    totals[At] = multiplyAdd(x, factors[At % Columns], totals[At])),
   ...);
}

/// The tile's vectors are consecutive rows.
template <int... J, int... At>
HALF_SIMD static void streamColumns(std::false_type /*dots*/, const StreamedTile& tile, const float* b, Index bStride,
                                    float* sums, Index sumStride, std::integer_sequence<int, J...>,
                                    std::integer_sequence<int, At...> all) {
  constexpr int kColumns = sizeof...(J);
  Floats totals[] = {load<Floats>(sums + At % kColumns * sumStride + At / kColumns * kLanes)...};
  const half* a = tile.data;
  for (const float* const end = b + tile.steps; b != end; a += tile.stride, ++b) {
    prefetchVectors<4>(a, tile.ahead);
    const Floats factors[] = {splat(b[J * bStride])...};
    addStep<kColumns>(a, kLanes, factors, totals, all);
  }
  (store(totals[At], sums + At % kColumns * sumStride + At / kColumns * kLanes), ...);
}

/// The tile's vectors lie along the depth, in four rows. A step is kWidestVector deep on every target, which a narrower
/// one takes in several passes, so that all add the same terms in the same order.
template <int... J, int... At>
HALF_SIMD static void streamColumns(std::true_type /*dots*/, const StreamedTile& tile, const float* b, Index bStride,
                                    float* sums, Index sumStride, std::integer_sequence<int, J...>,
                                    std::integer_sequence<int, At...> all) {
  constexpr int kColumns = sizeof...(J);
  Four folded[] = {(static_cast<void>(At), Four{})...};
  for (Index lane = 0; lane < kWidestVector; lane += kLanes) {
    Floats totals[] = {(static_cast<void>(At), Floats{})...};
    for (Index step = 0; step < tile.steps; ++step) {
      const Index at = step * kWidestVector + lane;
      // Each step fetches four steps of one of the next rows, in turn.
      const Index ahead = tile.ahead + (step & 3) * (tile.stride - kWidestVector);
      prefetch(tile.data + at, ahead), prefetch(tile.data + at, ahead + 2 * kWidestVector);
      const Floats factors[] = {load<Floats>(b + J * bStride + at)...};
      addStep<kColumns>(tile.data + at, tile.stride, factors, totals, all);
    }
    ((folded[At] = foldToFour(totals[At], folded[At])), ...);
  }
  (addSumsOfLanes(folded[J], folded[kColumns + J], folded[2 * kColumns + J], folded[3 * kColumns + J],
                  sums + J * sumStride),
   ...);
}

/// Adds the tile times `columns` columns of `b` to those of `sums`. Both have room for one column more.
template <bool Dots>
HALF_SIMD_ENTRY static void streamTile(const StreamedTile& tile, const float* b, Index bStride, Index columns,
                                       float* sums, Index sumStride) {
  Index j = 0;
  for (; kStreamColumns > 2 && j + kStreamColumns <= columns + 1 && j + 2 < columns; j += kStreamColumns) {
    streamColumns(std::bool_constant<Dots>(), tile, b + j * bStride, bStride, sums + j * sumStride, sumStride,
                  Unrolled<kStreamColumns>{}, Unrolled<4 * kStreamColumns>{});
  }
  for (; j < columns; j += 2) {
    streamColumns(std::bool_constant<Dots>(), tile, b + j * bStride, bStride, sums + j * sumStride, sumStride,
                  Unrolled<2>{}, Unrolled<8>{});
  }
}
