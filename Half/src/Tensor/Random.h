// SPDX-License-Identifier: MPL-2.0
// Eigen's uniform and normal tensor generators, for half.

#ifndef HALF_TENSOR_RANDOM_H
#define HALF_TENSOR_RANDOM_H

#include <cmath>
#include <cstdint>

#include "Traits.h"

namespace Half::HALF_ISA::internal {

/// Each value is a hash of the seed and the index. Eigen's generators step a state, of which every thread gets a copy,
/// so their values depend on the device and repeat among its threads.
template <class Derived>
class CountingGenerator {
 public:
  static constexpr bool PacketAccess = true;

  template <class Index>
  HALF_FUNC half operator()(Index index) const {
    return Derived::fromWord(mix(key_ + static_cast<std::uint64_t>(index) * 0x9E3779B97F4A7C15));
  }

  template <class Packet, class Index>
  HALF_FUNC Packet packetOp(Index index) const {
    constexpr int kSize = Eigen::internal::unpacket_traits<Packet>::size;
    half values[kSize];
    for (int i = 0; i < kSize; ++i) values[i] = (*this)(index + i);
    return Eigen::internal::ploadu<Packet>(values);
  }

 private:
  friend Derived;

  /// As in Eigen, the seed 0 asks for a fresh one.
  HALF_FUNC explicit CountingGenerator(std::uint64_t seed) : key_(mix(Eigen::internal::PCG_XSH_RS_state(seed))) {}

  /// The output function of SplitMix64.
  HALF_FUNC static std::uint64_t mix(std::uint64_t word) {
    word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9;
    word = (word ^ (word >> 27)) * 0x94D049BB133111EB;
    return word ^ (word >> 31);
  }

  std::uint64_t key_;
};

/// 24 of a word's bits, from `shift` up, as a float in [0, 1).
HALF_FUNC float fractionAt(std::uint64_t word, int shift) {
  return static_cast<float>(static_cast<std::int32_t>((word >> shift) & 0xFFFFFF)) * 0x1p-24F;
}

}  // namespace Half::HALF_ISA::internal

namespace Eigen::internal {

template <>
class UniformRandomGenerator<Half::half>
    : public Half::internal::CountingGenerator<UniformRandomGenerator<Half::half>> {
 public:
  HALF_FUNC UniformRandomGenerator(std::uint64_t seed = 0) : CountingGenerator(seed) {}

  /// Rounded toward zero, so that 1 never comes out and each half is as likely as the interval that it starts.
  HALF_LAZY HALF_FUNC static Half::half fromWord(std::uint64_t word) {
    return Half::convert<Half::half, Half::Rounding::TowardZero>(Half::internal::fractionAt(word, 40));
  }
};

template <>
class NormalRandomGenerator<Half::half> : public Half::internal::CountingGenerator<NormalRandomGenerator<Half::half>> {
 public:
  HALF_FUNC NormalRandomGenerator(std::uint64_t seed = 0) : CountingGenerator(seed) {}

  /// The Box-Muller transform.
  HALF_FUNC static Half::half fromWord(std::uint64_t word) {
    const float radius = sqrtf(-2 * logf(1 - Half::internal::fractionAt(word, 40)));
    return Half::half(radius * cosf(6.28318531F * Half::internal::fractionAt(word, 16)));
  }
};

}  // namespace Eigen::internal

#endif  // HALF_TENSOR_RANDOM_H
