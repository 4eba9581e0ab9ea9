// SPDX-License-Identifier: MPL-2.0
// Hopper's barriers, clusters and tensor copies, one wrapper for each instruction. <cuda/ptx> has most of them, but
// including it would add seconds to the compilation of every file.

#ifndef HALF_GPU_CUDA_HOPPER_INSTRUCTIONS_H
#define HALF_GPU_CUDA_HOPPER_INSTRUCTIONS_H

#include "../Device.h"

#include <cuda.h>

namespace Half::HALF_ISA::internal::gpu::hopper {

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

/// Waits for all threads of the cluster, without ordering memory.
HALF_KERNEL_FUNC void meetCluster() {
  asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}

/// Also lets them read what each wrote to its shared memory. Ordering all memory takes most of a microsecond longer.
HALF_KERNEL_FUNC void syncCluster() {
#if CUDART_VERSION >= 12080
  asm volatile("fence.release.sync_restrict::shared::cta.cluster;" ::: "memory");
  meetCluster();
#else
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
#endif
}

/// Waits at a named barrier for that many threads. Unlike an mbarrier it is not polled, so waiting takes no issue
/// slots.
HALF_KERNEL_FUNC void meet(int name, int threads) {
  asm volatile("barrier.sync %0, %1;" ::"r"(name), "r"(threads) : "memory");
}

/// Counts at such a barrier without waiting.
HALF_KERNEL_FUNC void pass(int name, int threads) {
  asm volatile("barrier.arrive %0, %1;" ::"r"(name), "r"(threads) : "memory");
}

/// A warpgroup gives registers back, or waits to get more.
template <int Registers>
HALF_KERNEL_FUNC void shrinkRegisters() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Registers));
}

template <int Registers>
HALF_KERNEL_FUNC void growRegisters() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Registers));
}

/// Reads at this address in the shared memory of another block of the cluster.
HALF_KERNEL_FUNC float4 loadFromPeer(int rank, std::uint32_t address) {
  float4 v;
  asm volatile("{.reg .b32 r; mapa.shared::cluster.u32 r, %4, %5; ld.shared::cluster.v4.f32 {%0, %1, %2, %3}, [r];}"
               : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w)
               : "r"(address), "r"(rank)
               : "memory");
  return v;
}

/// Has the L2 cache drop a stream first, which leaves the rest in place. `evict_normal` is not the default: with it,
/// three times as much crosses between the cache's two halves.
HALF_KERNEL_FUNC std::uint64_t cachePolicy(bool streamed) {
  std::uint64_t first, unchanged;
  asm("createpolicy.fractional.L2::evict_first.b64 %0; createpolicy.fractional.L2::evict_unchanged.b64 %1;"
      : "=l"(first), "=l"(unchanged));
  return streamed ? first : unchanged;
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

  /// Makes this thread's `initialise` calls visible to the cluster and to TMA.
  static HALF_KERNEL_FUNC void publish() {
    asm volatile("fence.mbarrier_init.release.cluster; fence.proxy.async.shared::cta;" ::: "memory");
  }

  /// Arrives once for the warp, and holds the phase open until copies have delivered this many bytes.
  HALF_KERNEL_FUNC void arriveExpecting(int bytes) const {
    asm volatile(
        "{.reg .pred p; elect.sync _|p, 0xFFFFFFFF; @p mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;}" ::"r"(
            address),
        "r"(bytes)
        : "memory");
  }

  /// Arrives once for the warp.
  HALF_KERNEL_FUNC void arrive() const {
    asm volatile(
        "{.reg .pred p; elect.sync _|p, 0xFFFFFFFF; @p mbarrier.arrive.shared::cta.b64 _, [%0];}" ::"r"(address)
        : "memory");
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

/// Orders this thread's writes to shared memory before what TMA does there later.
HALF_KERNEL_FUNC void yieldToTma() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

HALF_KERNEL_FUNC void prefetch(const CUtensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

/// Where in a tensor a box starts.
struct Corner {
  int x, y, outer[3];

  HALF_KERNEL_FUNC Corner moved(int dx, int dy) const { return {x + dx, y + dy, {outer[0], outer[1], outer[2]}}; }
};

#define HALF_TENSOR_COPY(rank, multicast, tail)                                                                  \
  asm volatile(                                                                                                  \
      "{.reg .pred p; elect.sync _|p, 0xFFFFFFFF;\n"                                                             \
      "@p cp.async.bulk.tensor." rank ".shared::cluster.global.mbarrier::complete_tx::bytes" multicast           \
      ".L2::cache_hint [%0], [%1, " tail ", %9;}" ::"r"(to),                                                     \
      "l"(&map), "r"(barrier.address), "h"(receivers), "r"(at.x), "r"(at.y), "r"(at.outer[0]), "r"(at.outer[1]), \
      "r"(at.outer[2]), "l"(policy)                                                                              \
      : "memory")

/// Starts copying one box to shared memory: with `Multicast`, to the same place in each block that has a bit in
/// `receivers`. The whole warp calls this and the next, and ptxas issues the instruction once, with no branch.
template <bool HasOuter, bool Multicast>
HALF_KERNEL_FUNC void copyBox(std::uint32_t to, const CUtensorMap& map, const Corner& at, Barrier barrier,
                              std::uint64_t policy, std::uint16_t receivers = 0) {
  if constexpr (!HasOuter && !Multicast) HALF_TENSOR_COPY("2d", "", "{%4, %5}], [%2]");
  if constexpr (!HasOuter && Multicast) HALF_TENSOR_COPY("2d", ".multicast::cluster", "{%4, %5}], [%2], %3");
  if constexpr (HasOuter && !Multicast) HALF_TENSOR_COPY("5d", "", "{%4, %5, %6, %7, %8}], [%2]");
  if constexpr (HasOuter && Multicast) HALF_TENSOR_COPY("5d", ".multicast::cluster", "{%4, %5, %6, %7, %8}], [%2], %3");
}

#undef HALF_TENSOR_COPY

/// Where a copy in im2col mode starts: a channel, the corner of the first window, and how far the tap is from that.
struct Tap {
  int channel, x, y, image, right, below;
};

#define HALF_TAP_COPY(multicast, tail)                                                                       \
  asm volatile(                                                                                              \
      "{.reg .pred p; elect.sync _|p, 0xFFFFFFFF;\n"                                                         \
      "@p cp.async.bulk.tensor.4d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes" multicast      \
      " [%0], [%1, {%4, %5, %6, %7}], [%2], {%8, %9}" tail ";}" ::"r"(to),                                   \
      "l"(&map), "r"(barrier.address), "h"(receivers), "r"(at.channel), "r"(at.x), "r"(at.y), "r"(at.image), \
      "h"(static_cast<std::uint16_t>(at.right)), "h"(static_cast<std::uint16_t>(at.below))                   \
      : "memory")

/// As `copyBox`, with a line for each window from that one on.
template <bool Multicast>
HALF_KERNEL_FUNC void copyTaps(std::uint32_t to, const CUtensorMap& map, const Tap& at, Barrier barrier,
                               std::uint16_t receivers = 0) {
  if constexpr (!Multicast) HALF_TAP_COPY("", "");
  if constexpr (Multicast) HALF_TAP_COPY(".multicast::cluster", ", %3");
}

#undef HALF_TAP_COPY

/// Starts copying one box from shared memory; what it has outside the tensor is dropped.
HALF_KERNEL_FUNC void storeBox(const CUtensorMap& map, const Corner& at, std::uint32_t from) {
  asm volatile(
      "{.reg .pred p; elect.sync _|p, 0xFFFFFFFF;\n"
      "@p cp.async.bulk.tensor.5d.global.shared::cta.bulk_group [%0, {%1, %2, %3, %4, %5}], [%6];}" ::"l"(&map),
      "r"(at.x), "r"(at.y), "r"(at.outer[0]), "r"(at.outer[1]), "r"(at.outer[2]), "r"(from)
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

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_INSTRUCTIONS_H
