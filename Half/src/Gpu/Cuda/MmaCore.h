// SPDX-License-Identifier: MPL-2.0
// The blocked engine's core on NVIDIA's tensor cores: mma.sync from sm_75, fed by cp.async from sm_80.

#ifndef HALF_GPU_CUDA_MMA_CORE_H
#define HALF_GPU_CUDA_MMA_CORE_H

#include "../Gemm/PlainCore.h"

namespace Half::HALF_ISA::internal::gpu {

/// A fragment is 16 lines by 16 steps of depth.
inline constexpr int kFragmentSide = 16;

/// Writes accumulators in the layout that mma.sync and wgmma share. The warp has 16 rows from `row` on, and for each 8
/// columns a thread has two adjacent ones in two rows 8 apart.
template <int Count>
HALF_KERNEL_FUNC void stageFloats(char* tile, const float* sums, int row, int column) {
  const int lane = threadIndex() % kWarpThreads;
  HALF_UNROLL
  for (int lower = 0; lower < 2; ++lower) {
    char* const to = tile + staging::floatOffset(row + lane / 4 + 8 * lower, column + lane % 4 * 2);
    HALF_UNROLL
    for (int i = 0; i < Count / 2; ++i) {
      *reinterpret_cast<float*>(to + staging::bytes(i / 2 * 8 + i % 2, sizeof(float))) =
          sums[i / 2 * 4 + lower * 2 + i % 2];
    }
  }
}

namespace blocked {

struct CopyAsynchronously {
  static HALF_KERNEL_FUNC void copy(char* to, const half* from) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(sharedAddress(to)), "l"(from) : "memory");
  }
  static HALF_KERNEL_FUNC void commit() { asm volatile("cp.async.commit_group;" ::: "memory"); }
  static HALF_KERNEL_FUNC void wait(int pending) {
    if (pending == 0) {
      asm volatile("cp.async.wait_group 0;" ::: "memory");
    } else if (pending == 1) {
      asm volatile("cp.async.wait_group 1;" ::: "memory");
    } else {
      asm volatile("cp.async.wait_group 2;" ::: "memory");
    }
  }
};

#define HALF_LDMATRIX(option)                                                               \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" option ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])                         \
               : "r"(from)                                                                  \
               : "memory")

/// Reads four 8 x 8 matrices of halves from shared memory. A lane gives the address of one stored row.
template <bool Transposed>
HALF_KERNEL_FUNC void loadMatrices(std::uint32_t (&to)[4], std::uint32_t from) {
  if constexpr (Transposed) HALF_LDMATRIX(".trans");
  if constexpr (!Transposed) HALF_LDMATRIX("");
}

#undef HALF_LDMATRIX

/// Reads up to 64 rows of one operand's stage, 16 rows by 16 steps of depth at a time.
class FragmentReader {
 public:
  /// A fragment is four 8 x 8 matrices. A's go down the rows first, and B's along the depth.
  HALF_KERNEL_FUNC FragmentReader(bool depthMajor, int firstRow, bool rowsFirst) {
    const int lane = threadIndex() % kWarpThreads, fast = lane / 8 % 2, slow = lane / 16;
    const bool linesFirst = rowsFirst == depthMajor;
    offset_ = packOffset(firstRow + (linesFirst ? fast : slow) * 8 + lane % 8, linesFirst ? slow : fast);
  }

  template <int Count>
  HALF_KERNEL_FUNC void read(std::uint32_t (&fragments)[Count][4], const char* stage, int step, bool depthMajor) const {
    const auto address = [&](int lines, int packs) {
      return sharedAddress(stage) + (offset_ ^ (packs * 2 * kPackBytes)) + lines * kFragmentSide * kLineBytes;
    };
    if (depthMajor) {
      HALF_UNROLL
      for (int i = 0; i < Count; ++i) loadMatrices<false>(fragments[i], address(i, step));
    } else {
      HALF_UNROLL
      for (int i = 0; i < Count; ++i) loadMatrices<true>(fragments[i], address(step, i));
    }
  }

 private:
  int offset_;
};

/// d += a * b for 16 rows, 8 columns and a depth of 16.
HALF_KERNEL_FUNC void mma(float* d, const std::uint32_t* a, const std::uint32_t* b) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, "
      "%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
  HALF_UNROLL
  for (int k = 0; k < 2; ++k) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(a[2 * k]), "r"(a[2 * k + 1]), "r"(b[k]));
  }
#endif
}

/// Beside the Hopper engine this one gets only misaligned operands, which never run steadily.
#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
inline constexpr bool kGetsAlignedOperands = false;
#else
inline constexpr bool kGetsAlignedOperands = true;
#endif

/// Four warps, each with 64 x 64 of the tile.
template <class Copy>
class MmaCore : public Copy {
 public:
  static constexpr int kThreads = 128, kStagedColumns = kTileColumns;
  static constexpr bool kLoadsAhead = false, kIsLastResort = !kGetsAlignedOperands,
                        kHasSteadyLoop = kGetsAlignedOperands && std::is_same_v<Copy, CopyAsynchronously>;

  /// Which operands are depth-major, and whether this warp's part of the tile is outside the result.
  struct Layouts {
    bool a, b, idle;
  };

  template <bool A, bool B>
  struct FixedLayouts {
    HALF_KERNEL_FUNC operator Layouts() const { return {A, B, false}; }
  };

  HALF_KERNEL_FUNC MmaCore(bool aDepthMajor, bool bDepthMajor, int rows, int columns)
      : a_(aDepthMajor, firstRow(), true),
        b_(bDepthMajor, firstColumn(), false),
        layouts_{aDepthMajor, bDepthMajor, firstRow() >= rows || firstColumn() >= columns} {}

  template <class Use>
  HALF_KERNEL_FUNC void withLayouts(Use use) const {
    if (layouts_.a) {
      layouts_.b ? use(FixedLayouts<true, true>()) : use(FixedLayouts<true, false>());
    } else {
      layouts_.b ? use(FixedLayouts<false, true>()) : use(FixedLayouts<false, false>());
    }
  }

  HALF_KERNEL_FUNC void prepare(const char* a, const char* b, Layouts layouts) { read(a, b, 0, layouts); }

  /// The fragments of each step are read while the step before it is multiplied.
  HALF_KERNEL_FUNC void multiply(const char* a, const char* b, Layouts layouts) {
    if (layouts.idle) return;
    HALF_UNROLL
    for (int step = 0; step < kSteps - 1; ++step) {
      read(a, b, step + 1, layouts);
      multiplyStep(step);
    }
  }

  HALF_KERNEL_FUNC void complete(Layouts layouts) {
    if (!layouts.idle) multiplyStep(kSteps - 1);
  }

  HALF_KERNEL_FUNC void prepare(const char* a, const char* b) { prepare(a, b, layouts_); }
  HALF_KERNEL_FUNC void multiply(const char* a, const char* b) { multiply(a, b, layouts_); }
  HALF_KERNEL_FUNC void complete() { complete(layouts_); }

  HALF_KERNEL_FUNC void stage(char* tile, int /*first*/) const {
    HALF_UNROLL
    for (int i = 0; i < kDown; ++i) stageFloats<kSums>(tile, sums_[i], firstRow() + kFragmentSide * i, firstColumn());
  }

 private:
  /// Each warp has a square of the tile: so many fragments of rows, each with so many sums in a thread.
  static constexpr int kWarpSide = 64, kDown = kWarpSide / kFragmentSide,
                       kSums = kFragmentSide * kWarpSide / kWarpThreads;
  static constexpr int kSteps = kBlockDepth / kFragmentSide;

  static HALF_KERNEL_FUNC int firstRow() { return threadIndex() / kWarpThreads % 2 * kWarpSide; }
  static HALF_KERNEL_FUNC int firstColumn() { return threadIndex() / (2 * kWarpThreads) * kWarpSide; }

  HALF_KERNEL_FUNC void read(const char* a, const char* b, int step, Layouts layouts) {
    a_.read(left_[step % 2], a, step, layouts.a);
    b_.read(right_[step % 2], b, step, layouts.b);
  }

  HALF_KERNEL_FUNC void multiplyStep(int step) {
    HALF_UNROLL
    for (int j = 0; j < 2 * kDown; ++j) {
      HALF_UNROLL
      for (int i = 0; i < kDown; ++i) mma(&sums_[i][4 * j], left_[step % 2][i], &right_[step % 2][j / 2][j % 2 * 2]);
    }
  }

  FragmentReader a_, b_;
  Layouts layouts_;
  std::uint32_t left_[2][kDown][4], right_[2][kDown][4];
  float sums_[kDown][kSums] = {};
};

#if __CUDA_ARCH__ >= 800
using BestCore = MmaCore<CopyAsynchronously>;
#elif __CUDA_ARCH__ >= 750
using BestCore = MmaCore<CopyThroughRegisters>;
#else
using BestCore = PlainCore;
#endif

/// A kernel's name must be the same in the host's pass and in every architecture's.
struct CudaCore : BestCore {
  using BestCore::BestCore;
};

}  // namespace blocked

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_CUDA_MMA_CORE_H
