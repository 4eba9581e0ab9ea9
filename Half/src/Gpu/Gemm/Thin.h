// SPDX-License-Identifier: MPL-2.0
// The engine for a matrix times a few vectors, which memory bounds. It takes any alignment, and leaves partial
// sums, so that it is compiled once for all epilogues.

#ifndef HALF_GPU_GEMM_THIN_H
#define HALF_GPU_GEMM_THIN_H

#include "Epilogue.h"

namespace Half::HALF_ISA::internal::gpu::thin {

/// A thread takes squares of the matrix, a pack on each side. So many threads lie along its contiguous side, and
/// across.
inline constexpr int kAlong = 32, kAcross = kBlockThreads / kAlong;

/// An operand as this engine walks it.
struct Side {
  Operand operand;
  /// Its stride in the partial sums, and how far they must be filled.
  Index outputStride, paddedWidth;

  /// A line beyond the width is the last one.
  HALF_KERNEL_FUNC Index offsetOf(Index line, Index depth) const {
    line = lesser(line, operand.width - 1);
    return operand.depthMajor ? line * operand.pitch + depth : line + depth * operand.pitch;
  }

  /// Eight lines by eight steps of depth, as packs along the contiguous side. Only `steps` of those exist, and the
  /// others are zero.
  HALF_LAZY HALF_KERNEL_FUNC Array<Pack<half>, kPackSize> square(const half* data, Index line, Index depth,
                                                                 int steps) const {
    const auto start = [&](int i) {
      return data + (operand.depthMajor ? offsetOf(line + i, depth) : offsetOf(line, depth + i));
    };
    const auto fits = [&](int i) { return Straddle<half>::fits(start(i), operand.begin, operand.end); };
    Array<Pack<half>, kPackSize> packs = {};
    if (steps == kPackSize && fits(0) && fits(kPackSize - 1)) {
      Array<Straddle<half>, kPackSize> parts;
      HALF_UNROLL
      for (int i = 0; i < kPackSize; ++i) parts[i] = Straddle<half>::load(start(i));
      HALF_UNROLL
      for (int i = 0; i < kPackSize; ++i) packs[i] = parts[i].join();
      return packs;
    }
    const auto lines = static_cast<int>(lesser<Index>(operand.width - line, kPackSize));
    HALF_NO_UNROLL
    for (int i = 0; i < kPackSize; ++i) {
      const int count = operand.depthMajor ? steps : i < steps ? lines : 0;
      packs.rotateIn(count > 0 ? masked(loadFew(start(i), count), {0, count}, half()) : Pack<half>());
    }
    return packs;
  }
};

struct Plan {
  Side matrix, vectors;
  Divider tiles, splits;
  Index depth, sliceDepth, batchStride;
};

template <int Vectors>
struct Kernel : Plan {
  static constexpr int kMaxThreads = kBlockThreads;

  Index splitStride;
  float* partials;

  HALF_KERNEL_FUNC void operator()() const {
    HALF_SHARED float shared[Vectors][kPackSize][kBlockThreads + 1];
    const bool depthMajor = matrix.operand.depthMajor;
    const int lineThreads = depthMajor ? kAcross : kAlong, depthThreads = depthMajor ? kAlong : kAcross;
    const int along = threadIndex() % kAlong, across = threadIndex() / kAlong;
    const int own = depthMajor ? across : along, place = depthMajor ? along : across,
              tileLines = kPackSize * lineThreads;
    Index batch = blockIndex();
    const Index firstLine = tiles.takeDigit(batch) * tileLines, split = splits.takeDigit(batch);

    const Index line = firstLine + Index{own} * kPackSize;
    const Index end = line < matrix.operand.width ? lesser(depth, (split + 1) * sliceDepth) : 0;
    const half *const x = matrix.operand.matrixOf(batch), *const y = vectors.operand.matrixOf(batch);
    float sums[Vectors][kPackSize] = {};
    HALF_NO_UNROLL
    for (Index k = split * sliceDepth + Index{place} * kPackSize; k < end; k += Index{depthThreads} * kPackSize) {
      const auto steps = static_cast<int>(lesser<Index>(end - k, kPackSize));
      Array<Lanes<half>, Vectors> factors;
      HALF_UNROLL
      for (int i = 0; i < Vectors * kPackSize; ++i)
        factors[i / kPackSize][i % kPackSize] =
            y[vectors.offsetOf(i / kPackSize, k + lesser(i % kPackSize, steps - 1))];
      const auto square = matrix.square(x, line, k, steps);
      depthMajor ? add<true>(sums, square, factors, steps) : add<false>(sums, square, factors, steps);
    }
    HALF_UNROLL
    for (int i = 0; i < Vectors * kPackSize; ++i)
      shared[i / kPackSize][i % kPackSize][place * lineThreads + own] = sums[i / kPackSize][i % kPackSize];
    syncBlock();

    for (int output = threadIndex(); output < tileLines * vectors.paddedWidth; output += kBlockThreads) {
      const int vector = output / tileLines, row = output % tileLines;
      if (firstLine + row >= matrix.paddedWidth) continue;
      float sum = 0;
      for (int i = 0; i < depthThreads && vector < vectors.operand.width; ++i)
        sum = opaque(sum + shared[vector][row % kPackSize][i * lineThreads + row / kPackSize]);
      partials[split * splitStride + batch * batchStride + (firstLine + row) * matrix.outputStride +
               vector * vectors.outputStride] = sum;
    }
  }

  template <bool DepthMajor>
  static HALF_KERNEL_FUNC void add(float (&sums)[Vectors][kPackSize], const Array<Pack<half>, kPackSize>& square,
                                   const Array<Lanes<half>, Vectors>& factors, int steps) {
    HALF_UNROLL
    for (int k = 0; k < kPackSize; ++k) {
      HALF_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        const float factor = k < steps ? float{factors[v][k]} : 0.0F;
        HALF_UNROLL
        for (int i = 0; i < kPackSize; ++i)
          sums[v][i] = std::fma(float{unpack(square[DepthMajor ? i : k])[DepthMajor ? k : i]}, factor, sums[v][i]);
      }
    }
  }
};

/// Whether this beats engines of that `throughput`: they could not stream the matrix, and it is worth a second launch.
inline bool suits(const Problem& problem, const Throughput& throughput) {
  constexpr Index kLeastElements = Index{1} << 16;
  const Index narrow = lesser(problem.a.width, problem.b.width), wide = greater(problem.a.width, problem.b.width);
  const bool streams =
      problem.a.aligned && problem.b.aligned && throughput.aligned / kTileRows * sizeof(half) >= kMemoryBytesPerClock;
  return narrow <= kMostVectors && !streams && problem.terms == 1 && problem.depth >= kBlockDepth &&
         wide * problem.depth * problem.batches >= kLeastElements;
}

HALF_NOINLINE inline Plan planFor(const Context& context, const Problem& problem) {
  const Index paddedRows = roundUp(problem.a.width, kPackSize);
  Side matrix = {problem.a, 1, paddedRows}, vectors = {problem.b, paddedRows, problem.b.width};
  if (problem.a.width < problem.b.width) std::swap(matrix, vectors);
  const bool depthMajor = matrix.operand.depthMajor;
  const Index tiles = divideUp(matrix.paddedWidth, Index{kPackSize} * (depthMajor ? kAcross : kAlong));
  const Index turn = Index{kPackSize} * (depthMajor ? kAlong : kAcross);
  // Enough blocks for an even finish, but not so many splits that adding them takes long.
  constexpr Index kBlocksPerMultiprocessor = 8, kMostSplits = 256;
  const Index wanted =
      lesser(divideUp(kBlocksPerMultiprocessor * context.multiprocessors(), tiles * problem.batches), kMostSplits);
  const Index sliceDepth =
      lesser(roundUp(divideUp(problem.depth, wanted), turn), turn / kPackSize * kMaxBlocksPerSum * kBlockDepth);
  return {matrix,        vectors,    Divider::by(tiles),          Divider::by(divideUp(problem.depth, sliceDepth)),
          problem.depth, sliceDepth, paddedRows * problem.b.width};
}

template <class Epilogue>
void multiply(Context& context, const Problem& problem, const Epilogue& epilogue) {
  const Plan plan = planFor(context, problem);
  const Grid grid = {plan.tiles.divisor * plan.splits.divisor * problem.batches, kBlockThreads};
  throughPartials(context, epilogue, problem.batches, plan.splits.divisor, [&](const Epilogue& routed) {
    plan.vectors.operand.width == 1
        ? launch(Kernel<1>{plan, routed.splitStride, routed.partials}, grid, context.stream())
        : launch(Kernel<kMostVectors>{plan, routed.splitStride, routed.partials}, grid, context.stream());
  });
}

}  // namespace Half::HALF_ISA::internal::gpu::thin

#endif  // HALF_GPU_GEMM_THIN_H
