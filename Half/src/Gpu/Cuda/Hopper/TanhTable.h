// SPDX-License-Identifier: MPL-2.0
// tanh by look-up in shared memory, for the Hopper engine's epilogue. Computing it takes three times the instructions,
// and they are float arithmetic, which holds up the tensor cores.
//
// A small x is its own tanh and a large one saturates, which leaves 15 KiB of inputs. The table has the difference
// between the bits of x and of its tanh, so that signs, small values and NaNs pass through a subtraction unchanged.

#ifndef HALF_GPU_CUDA_HOPPER_TANH_TABLE_H
#define HALF_GPU_CUDA_HOPPER_TANH_TABLE_H

#include "../../Program.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

class TanhTable : public TakesPairs {
  /// tanh(x) rounds to x up to 0.0284.
  static constexpr Bits kFirst = 0x2700, kLast = math::Tanh::kLimit;
  static constexpr int kPairs = (kLast - kFirst) / 2 + 1;

 public:
  static constexpr int kBytes = static_cast<int>(roundUp(kPairs * sizeof(PairBits), 16));
  /// For an element, against computing it.
  static constexpr int kInstructionsSaved = 7;

  HALF_KERNEL_FUNC explicit TanhTable(char* memory) : memory_(memory) {}

  /// So many threads call this, and then meet those that read the table at a barrier.
  HALF_LAZY HALF_KERNEL_FUNC void fill(int thread, int threads) const {
#pragma unroll 4
    for (int i = thread; i < kPairs; i += threads) {
      const PairBits x = pairOf(kFirst, kFirst + 1) + i * pairOf(2, 2);
      reinterpret_cast<PairBits*>(memory_)[i] = x - tanh(half2::fromBits(x)).bits();
    }
  }

  HALF_KERNEL_FUNC half2 operator()(half2 x) const {
    const PairBits clamped = backend::clampMagnitudePair(x.bits(), pairOf(kLast, kLast));
    const PairBits keys = backend::maxNumberPair(backend::absPair(clamped), pairOf(kFirst, kFirst));
    const std::uint32_t origin = sharedAddress(memory_) - kFirst * kEntryBytes;
    const std::uint32_t low = entryAt(keys, kEntryBytes, origin), high = entryAt(keys, kEntryBytes << 8, origin);
    return half2::fromBits(clamped - low - (high << 16));
  }

 private:
  static constexpr std::uint32_t kEntryBytes = sizeof(Bits);

  /// A dot product of the two keys with the two low bytes of `scales` picks a key, scales it and adds the origin at
  /// once. It is PTX because toolkits declare __dp2a_lo only for the architectures that have it.
  static HALF_KERNEL_FUNC std::uint32_t entryAt(PairBits keys, std::uint32_t scales, std::uint32_t origin) {
    std::uint32_t address;
    asm("dp2a.lo.u32.u32 %0, %1, %2, %3;" : "=r"(address) : "r"(keys), "r"(scales), "r"(origin));
    return *static_cast<const Bits*>(__cvta_shared_to_generic(address));
  }

  char* memory_;
};

/// A product's pack, as the Hopper engine supplies it to an expression that has a tanh.
struct WithTanhTable : Pack<half> {
  TanhTable table;
};

HALF_KERNEL_FUNC TanhTable standIn(const PairedTanh&, const WithTanhTable& given) { return given.table; }

template <class Tree>
inline constexpr int kTanhCount = 0;
template <class Result, class Functor, class... Children>
inline constexpr int kTanhCount<Apply<Result, Functor, Children...>> =
    (int{std::is_same_v<Functor, PairedTanh>} + ... + kTanhCount<Children>);

/// How often an epilogue looks tanh up. A wide tile of floats leaves no room for the table.
template <class Epilogue>
inline constexpr int kLookUps =
    std::is_same_v<typename Epilogue::Product, half> ? kTanhCount<decltype(Epilogue::program.tree)> : 0;

/// For an element, where `canStep`.
template <class Epilogue>
inline constexpr int kSteppingInstructions =
    Epilogue::kInstructions - kLookUps<Epilogue> * TanhTable::kInstructionsSaved;

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_TANH_TABLE_H
