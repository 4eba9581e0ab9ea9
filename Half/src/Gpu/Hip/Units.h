// SPDX-License-Identifier: MPL-2.0
// How each of AMD's instructions multiplies a tile of 16 x 16, and which lane holds what. doc/backends.md gives the
// sources of the layouts.
//
//   kLanes               the threads that share a tile. Lane l has column l % 16 of B and of the result.
//   kDown, kAcross       the tiles that they keep at once
//   kDepth, kStep        the steps of depth that a lane holds, and that all of them hold together
//   rowOfA(lane)         the lane's row of A
//   depthOf(lane)        its first step of depth, which is the same in A and B
//   rowOfSum(lane, i)    the row of its i-th sum
//   multiply(..., part)  one of the kParts instructions that use up those steps

#ifndef HALF_GPU_HIP_UNITS_H
#define HALF_GPU_HIP_UNITS_H

#include "../../../Scalar"
#include "Architecture.h"
#include "Instructions.h"

namespace Half::HALF_ISA::internal::gpu::amd {

template <Unit>
struct Tiles;

template <int N>
HALF_KERNEL_FUNC float widened(const Words<N>& words, int i) {
  return half::fromBits(i % 2 == 0 ? lowOf(words[i / 2]) : highOf(words[i / 2]));
}

/// Without matrix cores, each thread of the block has one element of every tile.
struct VectorLayout {
  static constexpr int kLanes = 256, kDown = 8, kAcross = 8, kDepth = 4, kStep = 4;
  using Sums = Array<float, 1>;

  static HALF_KERNEL_FUNC int rowOfA(int lane) { return lane / 16; }
  static HALF_KERNEL_FUNC int depthOf(int) { return 0; }
  static HALF_KERNEL_FUNC int rowOfSum(int lane, int) { return lane / 16; }
};

template <>
struct Tiles<Unit::Fma> : VectorLayout {
  static constexpr int kParts = 4;
  static HALF_KERNEL_FUNC void multiply(Sums& sums, const Words<2>& a, const Words<2>& b, int part) {
    sums[0] = __builtin_fmaf(widened(a, part), widened(b, part), sums[0]);
  }
};

template <>
struct Tiles<Unit::Dot> : VectorLayout {
  static constexpr int kParts = 2;
  static HALF_KERNEL_FUNC void multiply(Sums& sums, const Words<2>& a, const Words<2>& b, int part) {
    dot(sums[0], a[part], b[part]);
  }
};

/// Each 16 lanes give the instruction a quarter of its depth. Which steps those are does not matter while A and B
/// agree, so a lane reads eight adjacent ones at once and hands them over in parts.
struct MfmaLayout {
  static constexpr int kLanes = 64, kDown = 4, kAcross = 4, kDepth = 8, kStep = 32;
  using Sums = Floats4;

  static HALF_KERNEL_FUNC int rowOfA(int lane) { return lane % 16; }
  static HALF_KERNEL_FUNC int depthOf(int lane) { return lane / 16 * kDepth; }
  static HALF_KERNEL_FUNC int rowOfSum(int lane, int i) { return lane / 16 * 4 + i; }
};

template <>
struct Tiles<Unit::Mfma> : MfmaLayout {
  static constexpr int kParts = 2;
  static HALF_KERNEL_FUNC void multiply(Sums& sums, const Words<4>& a, const Words<4>& b, int part) {
    mfma(sums, Words<2>{{a[2 * part], a[2 * part + 1]}}, Words<2>{{b[2 * part], b[2 * part + 1]}});
  }
};

template <>
struct Tiles<Unit::FloatMfma> : MfmaLayout {
  static constexpr int kParts = 8;
  static HALF_KERNEL_FUNC void multiply(Sums& sums, const Words<4>& a, const Words<4>& b, int part) {
    mfma(sums, widened(a, part), widened(b, part));
  }
};

/// The upper 16 lanes must repeat the operands of the lower, and get the odd rows of the result.
template <>
struct Tiles<Unit::Wmma> {
  static constexpr int kLanes = 32, kDown = 4, kAcross = 2, kDepth = 16, kStep = 16, kParts = 1;
  using Sums = Floats8;

  static HALF_KERNEL_FUNC int rowOfA(int lane) { return lane % 16; }
  static HALF_KERNEL_FUNC int depthOf(int) { return 0; }
  static HALF_KERNEL_FUNC int rowOfSum(int lane, int i) { return 2 * i + lane / 16; }

  static HALF_KERNEL_FUNC void multiply(Sums& sums, const Words<8>& a, const Words<8>& b, int) { wmma(sums, a, b); }
};

/// On gfx12 each 16 lanes give half of the depth, in any order that A and B agree on, and get eight adjacent rows.
template <>
struct Tiles<Unit::Wmma12> {
  static constexpr int kLanes = 32, kDown = 4, kAcross = 2, kDepth = 8, kStep = 16, kParts = 1;
  using Sums = Floats8;

  static HALF_KERNEL_FUNC int rowOfA(int lane) { return lane % 16; }
  static HALF_KERNEL_FUNC int depthOf(int lane) { return lane / 16 * kDepth; }
  static HALF_KERNEL_FUNC int rowOfSum(int lane, int i) { return lane / 16 * 8 + i; }

  static HALF_KERNEL_FUNC void multiply(Sums& sums, const Words<4>& a, const Words<4>& b, int) { wmma(sums, a, b); }
};

/// For the planner: the multiply-adds a clock that a compute unit can issue, halved for the loads. Not measured.
inline double multiplyAddsPerClock(Unit unit) {
  constexpr double kPlain = 32, kPairs = 64, kMatrices = 256;
  return unit == Unit::Fma ? kPlain : unit == Unit::Dot || unit == Unit::FloatMfma ? kPairs : kMatrices;
}

}  // namespace Half::HALF_ISA::internal::gpu::amd

#endif  // HALF_GPU_HIP_UNITS_H
