// SPDX-License-Identifier: MPL-2.0
// The engine for a large matrix of contiguous rows times one vector, as in a language model's step. Its blocks are
// small, so they can start beside the kernels ahead of them in the stream, and keep memory busy while they wait for
// those.

#ifndef HALF_GPU_CUDA_STREAMING_H
#define HALF_GPU_CUDA_STREAMING_H

#include "../Gemm/Epilogue.h"
#include "../Teams.h"

namespace Half::HALF_ISA::internal::gpu::streaming {

/// Has the L2 cache drop these bytes first, which leaves in it the vectors and the code of the kernels around this one.
HALF_KERNEL_FUNC Pack<half> loadOnce(const half* from) {
  return reinterpreted<Pack<half>>(__ldcs(reinterpret_cast<const uint4*>(from)));
}

/// A block takes one pack of the result.
template <class Epilogue>
struct Kernel {
  using State = Lanes<float>;
  static constexpr int kMaxThreads = kBlockThreads, kBlocksAtOnce = 4;
  /// How much of each row the blocks that run at once ask for ahead: as much as memory delivers during a small kernel.
  static constexpr int kEarlyBytes = 2048;

  const half *matrix, *vector;
  Index pitch;
  int depth, firstWave;
  Epilogue epilogue;

  static HALF_KERNEL_FUNC void merge(State& sums, const State& others) { accumulate(sums, others); }

  /// A row past the end is the last one.
  HALF_KERNEL_FUNC const half* rowAt(int i) const {
    return matrix + lesser(blockIndex() * kPackSize + i, epilogue.rows - 1) * pitch;
  }

  /// The cache stays coherent, so this does no harm if an earlier kernel is still writing the matrix.
  HALF_KERNEL_FUNC void whileWaiting() const {
    if (blockIndex() < firstWave && threadIndex() < kPackSize) prefetchBytes<true>(rowAt(threadIndex()), kEarlyBytes);
  }

  HALF_KERNEL_FUNC void operator()() const {
    State sums = {};
    HALF_NO_UNROLL
    for (int k = threadIndex() * kPackSize; k < depth; k += kBlockThreads * kPackSize) {
      Array<Pack<half>, kPackSize> rows;
      HALF_UNROLL
      for (int i = 0; i < kPackSize; ++i) rows[i] = loadOnce(rowAt(i) + k);
      const Lanes<half> factors = unpack(loadAligned(vector + k));
      HALF_UNROLL
      for (int i = 0; i < kPackSize; ++i) {
        HALF_UNROLL
        for (int j = 0; j < kPackSize; ++j) sums[i] = ::fmaf(unpack(rows[i])[j], factors[j], sums[i]);
      }
    }
    sums = mergeTeam<Kernel>(sums, kBlockThreads);
    if (threadIndex() != 0) return;
    using Product = typename Epilogue::Product;
    epilogue.finish(blockIndex() * kPackSize, 0, Array<Spot, 1>(), 1,
                    [&] { return Array<Pack<Product>, 1>{{rounded<Product>(sums)}}; });
  }
};

/// Each thread must have a load to make, and each multiprocessor several blocks.
inline bool suits(const Context& context, const Problem& problem) {
  constexpr Index kLeastDepth = Index{kBlockThreads} * kPackSize, kLeastBlocksEach = 2;
  constexpr Index kMostDepth = Index{kBlockThreads} * kMaxBlocksPerSum * kBlockDepth;
  const Operand &matrix = problem.a, &vector = problem.b;
  return architectureOf(context.device().properties) >= kHopper && problem.windows == nullptr && vector.width == 1 &&
         problem.terms * problem.batches == 1 && matrix.aligned && matrix.depthMajor && vector.aligned &&
         vector.depthMajor && problem.depth % kPackSize == 0 && problem.depth >= kLeastDepth &&
         problem.depth <= kMostDepth && matrix.width >= kLeastBlocksEach * kPackSize * context.multiprocessors();
}

template <class Epilogue>
void multiply(Context& context, const Problem& problem, const Epilogue& epilogue) {
  const int firstWave = Kernel<Epilogue>::kBlocksAtOnce * context.multiprocessors();
  launch(Kernel<Epilogue>{problem.a.data, problem.b.data, problem.a.pitch, static_cast<int>(problem.depth), firstWave,
                          epilogue},
         {divideUp(problem.a.width, kPackSize), kBlockThreads}, context.stream());
}

}  // namespace Half::HALF_ISA::internal::gpu::streaming

#endif  // HALF_GPU_CUDA_STREAMING_H
