// SPDX-License-Identifier: MPL-2.0
// softmax, logSoftmax, layerNorm and rmsNorm along one axis of a dense array of halves or floats.

#ifndef HALF_CPU_NORMALISE_H
#define HALF_CPU_NORMALISE_H

#include <cstdint>

#include "../Accumulate/FromTallies.h"
#include "../Shape/Layout.h"
#include "Buffer.h"
#include "Convert.h"
#include "Workers.h"

namespace Half::HALF_ISA::internal::cpu {

/// What is done to a column of vectors, and what pads a line without changing it.
struct SoftmaxStep {
  bool logarithm;

  static float padding(float /*first*/) { return bitCast<float>(keepNonFinite(std::uint32_t{0xFF800000})); }
  HALF_LAZY void operator()(const VectorColumn& column, Index /*length*/) const {
    dispatch([&](auto target) { target.softmax(column, logarithm); });
  }
};

struct LayerNormStep {
  double epsilon;
  bool centred;

  float padding(float first) const { return centred ? first : 0; }
  HALF_LAZY void operator()(const VectorColumn& column, Index length) const {
    dispatch([&](auto target) { target.layerNorm(column, length, epsilon, centred); });
  }
};

/// Each task widens some lines into a buffer of floats, transforms them there, and rounds them to `out`.
template <class Step, class T>
void normalise(const T* in, const Lines& lines, const Step& step, T* out, const Workers& available) {
  const Index inner = lines.inner, length = lines.length, size = lines.count() * length;
  if (size == 0) return;
  const Index lanes = TileShape::active().lanes;
  const bool joined = inner == 1;
  // Neighbouring lines are taken a cache line or two at a time, fewer if they are so long that the buffer gets large.
  constexpr Index kLongLine = 8192, kElementsOfTask = 8192;
  const Index width =
      joined ? lanes : lesser(roundUp(inner, lanes), length > kLongLine ? kWidestVector : 2 * kCacheLineHalves);
  const Index rows = joined ? divideUp(length, lanes) : length;
  const Index across = divideUp(inner, width), tiles = across * lines.outer;
  const Index tilesPerTask = divideUp(kElementsOfTask, rows * width), tasks = divideUp(tiles, tilesPerTask);
  const Workers workers = available.limitedTo(static_cast<double>(size), kElementsOfTask);
  const Index perThread = roundUp(rows * width, kWidestVector);
  const Buffer<float> scratch(lesser(workers.count, tasks) * perThread);

  workers.run(tasks, [&](Index task, int thread) {
    float* values = scratch.data() + thread * perThread;
    for (Index tile = task * tilesPerTask; tile < lesser(tiles, (task + 1) * tilesPerTask); ++tile) {
      if (joined) {
        convertRun(in + tile * length, length, values);
        for (Index i = length; i < rows * lanes; ++i) values[i] = step.padding(values[0]);
        step({values, rows, lanes, true}, length);
        convertRun(values, length, out + tile * length);
        continue;
      }
      const Index column = tile % across * width, count = lesser(width, inner - column);
      const Index start = tile / across * inner * length + column, padded = roundUp(count, lanes);
      for (Index row = 0; row < rows; ++row) {
        convertRun(in + start + row * inner, count, values + row * width);
        for (Index i = count; i < padded; ++i) values[row * width + i] = 0;
      }
      for (Index i = 0; i < count; i += lanes) step({values + i, rows, width, false}, length);
      for (Index row = 0; row < rows; ++row) convertRun(values + row * width, count, out + start + row * inner);
    }
  });
}

/// The same for a row operation of FromTallies.h. A task takes some lines side by side.
template <class Operation, class T>
void normaliseByTallies(const T* in, const Lines& lines, const Operation& operation, T* out, const Workers& available) {
  constexpr Index kWidth = 32, kElementsPerTask = 1 << 12;
  const Index inner = lines.inner, length = lines.length, size = lines.count() * length;
  if (size == 0) return;
  const Index across = divideUp(inner, kWidth), tiles = across * lines.outer;
  const Index tilesPerTask = divideUp(kElementsPerTask, length * lesser(inner, kWidth));
  const Workers workers = available.limitedTo(static_cast<double>(size), kElementsPerTask);
  workers.run(divideUp(tiles, tilesPerTask), [&](Index task, int /*thread*/) {
    for (Index tile = task * tilesPerTask; tile < lesser(tiles, (task + 1) * tilesPerTask); ++tile) {
      const Index column = tile % across * kWidth, width = lesser(kWidth, inner - column);
      const Index start = tile / across * inner * length + column, end = start + length * inner;
      typename Operation::Tally tallies[kWidth];
      typename Operation::Line statistics[kWidth];
      for (Index i = 0; i < width; ++i) tallies[i] = Operation::Tally::empty();
      for (Index row = start; row < end; row += inner) {
        for (Index i = 0; i < width; ++i) tallies[i].add(in[row + i]);
      }
      for (Index i = 0; i < width; ++i) statistics[i] = operation.complete(Operation::lineOf(tallies[i], length));
      for (Index row = start; row < end; row += inner) {
        for (Index i = 0; i < width; ++i) out[row + i] = Operation::apply(in[row + i], statistics[i]);
      }
    }
  });
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_NORMALISE_H
