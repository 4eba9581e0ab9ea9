// SPDX-License-Identifier: MPL-2.0
// Where AMD's matrix instructions keep each element of D[i][j] += A[i][k] * B[k][j], by the rules of AMD's Matrix
// Instruction Calculator (github.com/ROCm/amd_matrix_instruction_calculator, matrix_calculator.py).
//
// These go from an element to its register. The kernels go the other way, and share no code with them.

#ifndef HALF_TEST_EXECUTOR_LAYOUTS_H
#define HALF_TEST_EXECUTOR_LAYOUTS_H

namespace executor {

/// `item` counts a lane's halves or floats, from the low end of its first register.
struct Slot {
  int lane, item;
};

/// An instruction on one block of 16 x 16.
struct Layout {
  int lanes, depth;
  /// A[i][k] is at input(i, k), and B[k][j] at input(j, k).
  Slot (*input)(int, int);
  Slot (*output)(int i, int j);
  /// How many times the inputs must be there, each 16 lanes after the last.
  int copies;
};

/// A lane's registers are filled along k before the next 16 lanes are begun.
template <int Depth>
Slot mfmaInput(int i, int k) {
  constexpr int kPerLane = Depth / (64 / 16);
  return {k / kPerLane * 16 + i, k % kPerLane};
}

/// Four rows lie in four registers, and then the next 16 lanes are begun.
inline Slot mfmaOutput(int i, int j) { return {i / 4 * 16 + j, i % 4}; }

inline Slot wmmaInput(int i, int k) { return {i, k}; }
inline Slot wmmaOutput(int i, int j) { return {16 * i % 32 + j, 16 * i / 32}; }

/// On gfx12 the two halves of a wave take turns along k, every two registers.
inline Slot wmma12Input(int i, int k) { return {k / 4 % 2 * 16 + i, k / 8 * 4 + k % 4}; }
inline Slot wmma12Output(int i, int j) { return {i / 8 * 16 + j, i % 8}; }

inline constexpr Layout kMfmaOfHalves = {64, 16, mfmaInput<16>, mfmaOutput, 1};
inline constexpr Layout kMfmaOfFloats = {64, 4, mfmaInput<4>, mfmaOutput, 1};
inline constexpr Layout kWmma = {32, 16, wmmaInput, wmmaOutput, 2};
inline constexpr Layout kWmma12 = {32, 16, wmma12Input, wmma12Output, 1};

}  // namespace executor

#endif  // HALF_TEST_EXECUTOR_LAYOUTS_H
