// SPDX-License-Identifier: MPL-2.0
// Assignments that only move or cast values, and that Eigen would do one coefficient at a time.

#ifndef HALF_TENSOR_HOST_COPIES_H
#define HALF_TENSOR_HOST_COPIES_H

#include "../../Cpu/Permute.h"
#include "Devices.h"
#include "Operand.h"

namespace Half::HALF_ISA::internal::host {

/// `run(destination, source, device)` does the assignment into dense memory and returns true, or leaves it to Eigen.
template <class Source, class = void>
struct DirectCopy : std::false_type {};

template <class Integer, class Input>
struct DirectCopy<Eigen::TensorConversionOp<Integer, const Input>,
                  std::enable_if_t<cpu::kIsPlainInteger<Integer> && kIsHalf<Input>>> : std::true_type {
  template <class Device>
  static bool run(Integer* to, const Eigen::TensorConversionOp<Integer, const Input>& source, const Device& device) {
    constexpr Index kPiece = 1 << 17;
    Eigen::TensorEvaluator<const Input, Device> input(source.expression(), device);
    input.evalSubExprsIfNeeded(nullptr);
    const Index size = productOf(extentsIn(input));
    withSource(input, [&](const cpu::Source& values) {
      workersOf(device).run(divideUp(size, kPiece), [&](Index piece, int /*thread*/) {
        cpu::convertSource(values, piece * kPiece, cpu::lesser(kPiece, size - piece * kPiece), to + piece * kPiece);
      });
    });
    input.cleanup();
    return true;
  }
};

template <class Order, class Input>
struct DirectCopy<Eigen::TensorShufflingOp<Order, Input>, std::enable_if_t<kIsHalf<Input> && (kRankOf<Input> > 1)>>
    : std::true_type {
  template <class Device>
  static bool run(half* to, const Eigen::TensorShufflingOp<Order, Input>& source, const Device& device) {
    constexpr int kRank = kRankOf<Input>;
    const Eigen::TensorEvaluator<const Input, Device> input(source.expression(), device);
    const Extents extents = extentsIn(input);
    // Only stored tensors have their data before they are evaluated.
    if (!int{decltype(input)::RawAccess} || dataOf(input) == nullptr ||
        overlaps(input, to, productOf(extents) * sizeof(half)))
      return false;

    AxisGroup axes;
    for (Index axis = 0, stride = 1; axis < kRank; stride *= extents[axis++])
      axes.push_back({extents[axis], stride, 0, 0});
    const auto inStorageOrder = [](Index axis) { return kIsRowMajor<Input> ? kRank - 1 - axis : axis; };
    for (Index axis = 0, stride = 1; axis < kRank; ++axis) {
      ContractionAxis& moved = axes[inStorageOrder(source.shufflePermutation()[inStorageOrder(axis)])];
      moved.c = std::exchange(stride, stride * moved.extent);
    }
    return cpu::permute(dataOf(input), std::move(axes), to, workersOf(device));
  }
};

}  // namespace Half::HALF_ISA::internal::host

#if defined(HALF_PACKETS)
namespace Eigen::internal {

/// Eigen comes here for a cast that it cannot vectorise.
template <class Source, int LoadMode>
struct PacketConv<Source, HalfPacket, LoadMode, false, false> {
  template <class Evaluator>
  HALF_ALWAYS_INLINE static HalfPacket run(const Evaluator& input, Index index) {
    if constexpr (Half::internal::cpu::kIsPlainInteger<typename unpacket_traits<Source>::type>) {
      return half_packet::fromIntegers([&](int lane) { return input.coeff(index + lane); });
    } else {
      return half_packet::generate([&](int lane) {
        return scalar_cast_op<typename unpacket_traits<Source>::type, Half::half>()(input.coeff(index + lane));
      });
    }
  }
};

}  // namespace Eigen::internal
#endif

#endif  // HALF_TENSOR_HOST_COPIES_H
