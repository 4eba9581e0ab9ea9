// SPDX-License-Identifier: MPL-2.0
// The engine for batches of small products, which memory bounds. A thread block loads a group of them, multiplies them
// in shared memory, and takes their results through the rest of the expression as one run of packs. Several blocks on a
// multiprocessor overlap those steps.

#ifndef HALF_GPU_GEMM_SMALL_KERNEL_H
#define HALF_GPU_GEMM_SMALL_KERNEL_H

#include "../../Program.h"
#include "Loader.h"

namespace Half::HALF_ISA::internal::gpu::small {

/// All of the kernel that does not depend on the expression.
struct Plan {
  Group group;
  Loader loaders[2];
  Index batches;
  int matricesPerBlock;
  bool onMatrixCore;
  /// In shared memory, where the results follow the operands.
  int resultOffset, sharedBytes;
};

/// `Tree` has one `Supplied<Product>` leaf. Its other leaves and the destination are indexed as (row, column, batch).
template <class MatrixCore, class Product, class Tree>
struct Kernel {
  static constexpr int kMaxThreads = kBlockThreads, kBlocksAtOnce = Tree::kBytes <= 4 ? 4 : 0;
  static constexpr int kDepth = lesser(Program<Tree>::kDepth, 2);

  Plan plan;
  Program<Tree> program;
  Access destination;

  HALF_KERNEL_FUNC void operator()() const {
    const Index firstMatrix = blockIndex() * plan.matricesPerBlock;
    const auto matrices = static_cast<int>(lesser<Index>(plan.batches - firstMatrix, plan.matricesPerBlock));
    auto* const held = reinterpret_cast<half*>(launchSharedMemory());
    plan.loaders[threadIndex() < plan.loaders[1].firstThread ? 0 : 1].load(held, firstMatrix, matrices);
    syncBlock();

    // The results start as far into a pack as they do in a dense destination.
    const int size = plan.group.rows * plan.group.columns;
    const auto skipped = static_cast<int>(firstMatrix * size & (kPackSize - 1));
    auto* const staged = reinterpret_cast<Product*>(launchSharedMemory() + plan.resultOffset);
    if (!MatrixCore::kExists || !plan.onMatrixCore) {
      PlainCore::multiply(plan.group, matrices, held, staged + skipped);
    } else if constexpr (MatrixCore::kExists) {
      MatrixCore::multiply(plan.group, matrices, held, staged + skipped);
    }
    syncBlock();
    finish(staged, firstMatrix * size - skipped, skipped, skipped + matrices * size);
  }

  /// Takes the staged elements from `begin` up to `end`, whose indices count from `origin`.
  template <class T>
  HALF_KERNEL_FUNC void finish(const T* staged, Index origin, int begin, int end) const {
    HALF_NO_UNROLL
    for (int first = threadIndex() * kPackSize; first < end; first += kDepth * kBlockThreads * kPackSize) {
      Places<kDepth, false> places;
      Array<Pack<T>, kDepth> products;
      HALF_UNROLL
      for (int u = 0; u < kDepth; ++u) {
        const int wanted = first + u * kBlockThreads * kPackSize, at = wanted < end ? wanted : first;
        const int start = greater(at, begin), count = lesser(at + kPackSize, end) - start;
        places.at[u] = origin + start;
        places.count[u] = wanted < end ? count : 0;
        products[u] = u == 0 && start > at ? loadFew(staged + start, count) : loadAligned(staged + at);
      }
      const auto fetched = program.fetch(places);
      Array<Pack<typename Tree::Scalar>, kDepth> results;
      HALF_UNROLL
      for (int u = 0; u < kDepth; ++u) results[u] = program.evaluate(fetched, u, products[u]);
      destination.store(places, results);
    }
  }
};

}  // namespace Half::HALF_ISA::internal::gpu::small

#endif  // HALF_GPU_GEMM_SMALL_KERNEL_H
