// SPDX-License-Identifier: MPL-2.0
// The unaligned engine's loader. A stage waits in registers while the one before it is multiplied, and is shifted into
// whole packs on its way to shared memory. What lies beyond the operand's matrix is left for the core to ignore.

#ifndef HALF_GPU_CUDA_UNALIGNED_LOADER_H
#define HALF_GPU_CUDA_UNALIGNED_LOADER_H

#include "../../Gemm/Held.h"
#include "Tiling.h"

namespace Half::HALF_ISA::internal::gpu::unaligned {

using Quartets = decltype(Straddle<half>::quartets);

// Left to itself, nvcc would read through generic addresses, for which ldmatrix then waits, and store word by word.
HALF_KERNEL_FUNC void loadQuartets(Quartets& to, const half* from) {
  asm volatile("ld.global.b64 %0, [%3]; ld.global.b64 %1, [%3 + 8]; ld.global.b64 %2, [%3 + 16];"
               : "=l"(to[0]), "=l"(to[1]), "=l"(to[2])
               : "l"(from)
               : "memory");
}

HALF_KERNEL_FUNC void storePack(half* to, const Pack<half>& values) {
  asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(sharedAddress(to)), "r"(values.words[0]),
               "r"(values.words[1]), "r"(values.words[2]), "r"(values.words[3])
               : "memory");
}

/// A thread's packs of a stage, in both operands: the one at `position` in every `step`-th line from `line` on.
struct Share {
  static constexpr int kPacks = kWarpSide * kWarpSide / kWarpThreads / kPackSize;

  int line, position, step;

  /// How many of them are inside so many lines of this length.
  HALF_KERNEL_FUNC int packsWithin(int lines, int length) const {
    int packs = 0;
    HALF_UNROLL
    for (int u = 0; u < kPacks; ++u) packs += line + u * step < lines ? 1 : 0;
    return position < length ? packs : 0;
  }
};

/// What all threads know of an operand. Its strides are multiples of a quartet, so a thread's packs are all misaligned
/// alike.
struct Walk {
  /// From one of a thread's packs to the next, and from one stage to the next.
  Index packStep, stageStep;
  /// Between these, a thread's first pack and the others after it can be read in quartets.
  std::uintptr_t lowest, highest;

  static Walk of(const Operand& operand, int side) {
    const Index packStep = side / Share::kPacks * operand.pitch;
    const auto begin = reinterpret_cast<std::uintptr_t>(operand.begin),
               end = reinterpret_cast<std::uintptr_t>(operand.end);
    const std::uintptr_t reach = (Share::kPacks - 1) * packStep * sizeof(half) + sizeof(Quartets);
    return {packStep, operand.depthMajor ? side : side * operand.pitch, begin + sizeof(std::uint64_t),
            end - lesser(reach, end)};
  }
};

class Loader {
 public:
  /// For the tile from this row or column on, and from that step of the depth.
  HALF_LAZY HALF_KERNEL_FUNC Loader(const Operand& operand, const Walk& walk, const Share& share, Index batch,
                                    Index first, Index depth)
      : operand_(operand),
        walk_(walk),
        share_(share),
        width_(static_cast<int>(lesser<Index>(operand.width - first, kWidest))) {
    const Index line = (operand.depthMajor ? first : depth) + share.line;
    from_ = operand.matrixOf(batch) + line * operand.pitch + (operand.depthMajor ? depth : first) + share.position;
  }

  /// Starts loading a stage of which `depth` steps exist.
  HALF_LAZY HALF_KERNEL_FUNC void fetch(int depth) {
    const int packs = operand_.depthMajor ? share_.packsWithin(width_, depth) : share_.packsWithin(depth, width_);
    int begin = 0, end = packs;
    if (const auto address = reinterpret_cast<std::uintptr_t>(from_);
        address < walk_.lowest || address > walk_.highest) {
      while (end > 0 && !fits(end - 1)) --end;
      while (begin < end && !fits(begin)) ++begin;
    }
    const int loaded = (1 << end) - (1 << begin);
    missing_ = (1 << packs) - 1 - loaded;
    const half* from = from_ - skipped();
    HALF_UNROLL
    for (int u = 0; u < Share::kPacks; ++u, from += walk_.packStep) {
      if ((loaded >> u & 1) != 0) loadQuartets(parts_[u], from);
    }
  }

  /// Stores that stage, with the thread's packs `step` apart from `to` on, and moves on to the next.
  HALF_LAZY HALF_KERNEL_FUNC void put(half* to, int step) {
    HALF_UNROLL
    for (int u = 0; u < Share::kPacks; ++u) storePack(to + u * step, Straddle<half>{parts_[u], skipped()}.join());
    HALF_NO_UNROLL
    for (int u = 0; missing_ >> u != 0; ++u) {
      const half* const from = packAt(u);
      if ((missing_ >> u & 1) != 0)
        storePack(to + u * step, loadFew(from, static_cast<int>(lesser<Index>(operand_.end - from, kPackSize))));
    }
    from_ += walk_.stageStep;
  }

 private:
  HALF_KERNEL_FUNC int skipped() const { return misalignment(from_) % 8 / 2; }
  HALF_KERNEL_FUNC const half* packAt(int u) const { return from_ + u * walk_.packStep; }
  HALF_LAZY HALF_KERNEL_FUNC bool fits(int u) const {
    return Straddle<half>::fits(packAt(u), operand_.begin, operand_.end);
  }

  const Operand& operand_;
  const Walk& walk_;
  const Share& share_;
  const half* from_;
  int width_;
  /// A bit for each pack that is too near an end of the operand to be read in quartets.
  int missing_ = 0;
  Array<Quartets, Share::kPacks> parts_ = {};
};

}  // namespace Half::HALF_ISA::internal::gpu::unaligned

#endif  // HALF_GPU_CUDA_UNALIGNED_LOADER_H
