// SPDX-License-Identifier: MPL-2.0
// The blocked engine's core on AMD GPUs, for any of the units. All of them take 256 threads, which is at least a wave
// for each SIMD of a compute unit, so a launch is right whichever architecture's code the runtime picks.

#ifndef HALF_GPU_HIP_CORE_H
#define HALF_GPU_HIP_CORE_H

#include "../Gemm/Blocked.h"
#include "Units.h"

namespace Half::HALF_ISA::internal::gpu::amd {

/// Reads `Depth` steps of one row in each of `Count` tiles, from an operand's stage.
///
/// No instruction transposes shared memory as it reads. So where a line runs along the rows, the tiles are interleaved:
/// the halves of one wide read then belong to one lane, and are sorted in its registers.
template <int Count, int Depth>
struct FragmentReader {
  using Fragments = Array<Words<Depth / 2>, Count>;

  bool depthMajor;
  int firstRow;

  /// Where row `row` of a tile lies in the operand.
  HALF_KERNEL_FUNC int place(int tile, int row) const {
    return firstRow + (depthMajor ? tile * 16 + row : row * Count + tile);
  }

  HALF_KERNEL_FUNC Fragments read(const char* stage, int row, int step) const {
    return depthMajor ? alongDepth(stage, firstRow + row, step) : alongRows(stage, firstRow + row * Count, step);
  }

  template <int Halves>
  struct alignas(2 * Halves) Run {
    std::uint32_t words[Halves / 2];

    static HALF_KERNEL_FUNC Run at(const char* stage, int line, int position) {
      return *reinterpret_cast<const Run*>(stage + blocked::packOffset(line, position >> 3) + (position & 7) * 2);
    }
  };

  static HALF_KERNEL_FUNC Fragments alongDepth(const char* stage, int row, int step) {
    constexpr int kRun = lesser(Depth, kPackSize);
    Fragments fragments;
    HALF_UNROLL
    for (int tile = 0; tile < Count; ++tile) {
      HALF_UNROLL
      for (int k = 0; k < Depth; k += kRun) {
        const auto run = Run<kRun>::at(stage + tile * 16 * blocked::kLineBytes, row, step + k);
        HALF_UNROLL
        for (int i = 0; i < kRun / 2; ++i) fragments[tile][k / 2 + i] = run.words[i];
      }
    }
    return fragments;
  }

  static HALF_KERNEL_FUNC Fragments alongRows(const char* stage, int row, int step) {
    Fragments fragments;
    HALF_UNROLL
    for (int k = 0; k < Depth; k += 2) {
      const int line = (row & blocked::kPanelLines) + step + k, position = row & (blocked::kPanelLines - 1);
      const auto even = Run<Count>::at(stage, line, position), odd = Run<Count>::at(stage, line + 1, position);
      HALF_UNROLL
      for (int i = 0; i < Count / 2; ++i) {
        fragments[2 * i][k / 2] = pairOf(lowOf(even.words[i]), lowOf(odd.words[i]));
        fragments[2 * i + 1][k / 2] = pairOf(highOf(even.words[i]), highOf(odd.words[i]));
      }
    }
    return fragments;
  }
};

template <Unit Which>
class Core : public blocked::CopyThroughRegisters {
  using T = Tiles<Which>;

 public:
  static constexpr int kThreads = 256, kStagedColumns = blocked::kTileColumns;
  /// Two stages fill the 64 KiB of shared memory, so no second block is there to hide the loads. From gfx11 on
  /// one is, since compute units pair up with twice that memory, and WMMA's operands leave no registers to wait in.
  static constexpr bool kLoadsAhead = Which != Unit::Wmma && Which != Unit::Wmma12, kHasSteadyLoop = false,
                        kIsLastResort = false;

  HALF_KERNEL_FUNC Core(bool aDepthMajor, bool bDepthMajor, int rows, int columns)
      : a_{aDepthMajor, team() % kTeamsDown * 16 * T::kDown},
        b_{bDepthMajor, team() / kTeamsDown * 16 * T::kAcross},
        idle_(kLanesAreTied ? a_.firstRow >= rows || b_.firstRow >= columns
                            : a_.place(0, T::rowOfA(lane())) >= rows || b_.place(0, lane() % 16) >= columns) {}

  HALF_KERNEL_FUNC void prepare(const char*, const char*) {}
  HALF_KERNEL_FUNC void complete() {}

  HALF_KERNEL_FUNC void multiply(const char* a, const char* b) {
    if (idle_) return;
    HALF_NO_UNROLL
    for (int step = 0; step < kBlockDepth; step += T::kStep) {
      // Or the compiler would keep every address of both layouts in a register of its own.
      const int self = (opaqueWord(lane() + step) - step) & (T::kLanes - 1);
      const auto left = a_.read(a, T::rowOfA(self), step + T::depthOf(self));
      const auto right = b_.read(b, self % 16, step + T::depthOf(self));
      HALF_UNROLL
      for (int part = 0; part < T::kParts; ++part) {
        HALF_UNROLL
        for (int tile = 0; tile < kTiles; ++tile) {
          T::multiply(sums_[tile], left[tile % T::kDown], right[tile / T::kDown], part);
        }
      }
    }
  }

  HALF_KERNEL_FUNC void stage(char* staged, int /*first*/) const {
    HALF_UNROLL
    for (int tile = 0; tile < kTiles; ++tile) {
      const int column = b_.place(tile / T::kDown, lane() % 16);
      HALF_UNROLL
      for (int i = 0; i < 16 * 16 / T::kLanes; ++i) {
        const int row = a_.place(tile % T::kDown, T::rowOfSum(lane(), i));
        *reinterpret_cast<float*>(staged + staging::floatOffset(row, column)) = sums_[tile][i];
      }
    }
  }

 private:
  static constexpr int kTiles = T::kDown * T::kAcross, kTeamsDown = kTileRows / (16 * T::kDown);
  static_assert(kThreads / T::kLanes * kTiles * 16 * 16 == kTileRows * blocked::kTileColumns);
  /// A matrix instruction needs every lane of its wave.
  static constexpr bool kLanesAreTied = T::kLanes < kThreads;

  static HALF_KERNEL_FUNC int team() { return kLanesAreTied ? uniform(threadIndex() / T::kLanes) : 0; }
  static HALF_KERNEL_FUNC int lane() { return threadIndex() % T::kLanes; }

  FragmentReader<T::kDown, T::kDepth> a_;
  FragmentReader<T::kAcross, T::kDepth> b_;
  bool idle_;
  typename T::Sums sums_[kTiles] = {};
};

}  // namespace Half::HALF_ISA::internal::gpu::amd

#endif  // HALF_GPU_HIP_CORE_H
