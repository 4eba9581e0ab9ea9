// SPDX-License-Identifier: MPL-2.0
// Hopper's barriers, clusters and tensor copies, one wrapper for each instruction. <cuda/ptx> has most of them, but
// including it would add seconds to the compilation of every file.

#ifndef HALF_GPU_CUDA_HOPPER_INSTRUCTIONS_H
#define HALF_GPU_CUDA_HOPPER_INSTRUCTIONS_H

#include "../Device.h"

#include <cuda.h>

namespace Half::internal::gpu::hopper {

HALF_KERNEL_FUNC int clusterRank() {
  int rank;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  return rank;
}

HALF_KERNEL_FUNC int clusterIndex() {
  int index;
  asm("mov.u32 %0, %%clusterid.x;" : "=r"(index));
  return index;
}

HALF_KERNEL_FUNC int clusterCount() {
  int count;
  asm("mov.u32 %0, %%nclusterid.x;" : "=r"(count));
  return count;
}

/// What is computed from this cannot be moved out of a loop, where it would hold a register beside the accumulators.
HALF_KERNEL_FUNC int threadIndexAnew() {
  int index;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  return index;
}

HALF_KERNEL_FUNC void syncCluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

/// The same without ordering memory, which would take a microsecond.
HALF_KERNEL_FUNC void meetCluster() {
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}

/// Waits at a named barrier for that many threads. Unlike an mbarrier it is not polled, so waiting takes no issue
/// slots.
HALF_KERNEL_FUNC void meet(int name, int threads) {
  asm volatile("barrier.sync %0, %1;" ::"r"(name), "r"(threads) : "memory");
}

/// True in one lane of the warp. ptxas knows that, and issues the copy engine's instructions without a loop over lanes.
HALF_KERNEL_FUNC bool elected() {
  int chosen;
  asm volatile("{.reg .pred p; elect.sync _|p, 0xFFFFFFFF; selp.b32 %0, 1, 0, p;}" : "=r"(chosen));
  return chosen != 0;
}

HALF_KERNEL_FUNC void prefetchToL2(const void* pointer) { asm volatile("prefetch.global.L2 [%0];" ::"l"(pointer)); }

/// The same place in the shared memory of another block of the cluster.
HALF_KERNEL_FUNC const char* sharedOf(int rank, const char* pointer) {
  asm("mapa.u64 %0, %0, %1;" : "+l"(pointer) : "r"(rank));
  return pointer;
}

/// A kernel may start before the one ahead of it in the stream ends. This waits for that, and lets the next do alike.
HALF_KERNEL_FUNC void awaitEarlierKernels() {
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
}

/// An mbarrier, by its address in shared memory.
struct Barrier {
  static constexpr int kBytes = 8;
  std::uint32_t address;

  HALF_KERNEL_FUNC void initialise(int arrivals) const {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address), "r"(arrivals) : "memory");
  }

  /// Makes this thread's `initialise` calls visible to the cluster and to the copy engine.
  static HALF_KERNEL_FUNC void publish() {
    asm volatile("fence.mbarrier_init.release.cluster; fence.proxy.async.shared::cta;" ::: "memory");
  }

  /// Arrives, and holds the phase open until copies have delivered this many bytes.
  HALF_KERNEL_FUNC void arriveExpecting(int bytes) const {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(bytes) : "memory");
  }

  /// Where `wanted`, arrives at this barrier's twin in another block. It orders no memory accesses across the cluster.
  HALF_KERNEL_FUNC void arriveAt(int rank, bool wanted) const {
    asm volatile(
        "{.reg .pred p; .reg .b32 r; setp.ne.b32 p, %2, 0; mapa.shared::cluster.u32 r, %0, %1;\n"
        "@p mbarrier.arrive.shared::cluster.b64 _, [r];}" ::"r"(address),
        "r"(rank), "r"(int{wanted})
        : "memory");
  }

  /// Waits until the phase with this parity is over. On a new barrier, phase 1 is.
  HALF_KERNEL_FUNC void wait(int parity) const {
    asm volatile(
        "{.reg .pred done;\n"
        "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
        "@!done bra again;}" ::"r"(address),
        "r"(parity)
        : "memory");
  }
};

/// Orders this thread's writes to shared memory before what the copy engine does there later.
HALF_KERNEL_FUNC void yieldToCopyEngine() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

HALF_KERNEL_FUNC void prefetch(const CUtensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

#define HALF_TENSOR_COPY(rank, multicast, tail)                                                               \
  asm volatile("cp.async.bulk.tensor." rank ".shared::cluster.global.mbarrier::complete_tx::bytes" multicast  \
               " [%0], [%1, " tail ";" ::"r"(to),                                                             \
               "l"(&map), "r"(barrier.address), "h"(receivers), "r"(x), "r"(y), "r"(outer[0]), "r"(outer[1]), \
               "r"(outer[2])                                                                                  \
               : "memory")

/// Starts copying one box to shared memory, at the same place in all blocks of a cluster of `sharers`.
HALF_KERNEL_FUNC void copyBox(std::uint32_t to, const CUtensorMap& map, bool hasOuter, int x, int y,
                              const int (&outer)[3], Barrier barrier, int sharers) {
  const auto receivers = static_cast<std::uint16_t>((1 << sharers) - 1);
  if (!hasOuter && sharers == 1) HALF_TENSOR_COPY("2d", "", "{%4, %5}], [%2]");
  if (!hasOuter && sharers > 1) HALF_TENSOR_COPY("2d", ".multicast::cluster", "{%4, %5}], [%2], %3");
  if (hasOuter && sharers == 1) HALF_TENSOR_COPY("5d", "", "{%4, %5, %6, %7, %8}], [%2]");
  if (hasOuter && sharers > 1) HALF_TENSOR_COPY("5d", ".multicast::cluster", "{%4, %5, %6, %7, %8}], [%2], %3");
}

#undef HALF_TENSOR_COPY

/// Starts copying one box from shared memory; what it has outside the tensor is dropped. The whole warp calls this: at
/// a branch on `elected`, ptxas would give up knowing that the loop around it is uniform.
HALF_KERNEL_FUNC void storeBox(const CUtensorMap& map, int x, int y, const int (&outer)[3], std::uint32_t from) {
  asm volatile(
      "{.reg .pred p; elect.sync _|p, 0xFFFFFFFF;\n"
      "@p cp.async.bulk.tensor.5d.global.shared::cta.bulk_group [%0, {%1, %2, %3, %4, %5}], [%6];}" ::"l"(&map),
      "r"(x), "r"(y), "r"(outer[0]), "r"(outer[1]), "r"(outer[2]), "r"(from)
      : "memory");
}

/// Starts copying from shared memory. Both addresses and the size are multiples of 16.
HALF_KERNEL_FUNC void storeBytes(void* to, std::uint32_t from, int bytes) {
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(to), "r"(from), "r"(bytes)
               : "memory");
}

HALF_KERNEL_FUNC void commitStores() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }

/// Waits until this thread's stores have left shared memory, but for those of so many commits.
template <int Pending>
HALF_KERNEL_FUNC void awaitStores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

/// Stores four 8 x 8 matrices of halves, each transposed. A lane gives the address of one stored row.
HALF_KERNEL_FUNC void storeTransposed(std::uint32_t to, const std::uint32_t (&matrices)[4]) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(matrices[0]),
               "r"(matrices[1]), "r"(matrices[2]), "r"(matrices[3])
               : "memory");
}

}  // namespace Half::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_INSTRUCTIONS_H
