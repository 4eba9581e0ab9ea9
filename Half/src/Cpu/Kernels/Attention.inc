// SPDX-License-Identifier: MPL-2.0
// Attention's running softmax. Each lane is a query, so nothing is added across lanes.

/// Turns a panel's scores into weights, and brings its earlier sums to the new maxima. `totals` are the sums of the
/// weights.
HALF_LAZY HALF_SIMD_ENTRY static void weighScores(const ScorePanel& panel, float* maxima, float* totals) {
  const Floats minusInfinity = (Floats)(Words{} + keepNonFinite(std::uint32_t{0xFF800000}));
  for (Index row = 0; row < panel.rows; row += kLanes) {
    float* const scores = panel.scores + row;
    const Ints begin = load<Ints>(panel.begins + row) - panel.firstKey, end = load<Ints>(panel.ends + row) - panel.firstKey;
    const Floats before = load<Floats>(maxima + row);
    Floats maximum = before;
    for (int key = 0; key < panel.keys; ++key) {
      Floats score = load<Floats>(scores + key * kTileRows) * panel.scale;
      if (panel.mask != nullptr) score = pinned(score) + load<Floats>(panel.mask + row + key * kTileRows);
      score = choose((begin <= key) & (end > key), score, minusInfinity);
      store(score, scores + key * kTileRows);
      maximum = larger(score, maximum);
    }
    Floats total = {};
    for (int key = 0; key < panel.keys; ++key) {
      const Floats weight = exponential(pinned(load<Floats>(scores + key * kTileRows) - maximum));
      store(weight, scores + key * kTileRows);
      total += weight;
    }
    const Floats factor = exponential(pinned(before - maximum));
    store(maximum, maxima + row);
    store(multiplyAdd(load<Floats>(totals + row), factor, total), totals + row);
    float* sums = panel.sums + row;
    for (int i = 0; i < panel.valueSize; ++i, sums += kTileRows) store(load<Floats>(sums) * factor, sums);
  }
}
