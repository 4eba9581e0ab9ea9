// SPDX-License-Identifier: MPL-2.0
// The part of Eigen's evaluator protocol that reads a finished result from a buffer.

#ifndef HALF_TENSOR_HOST_BUFFER_EVALUATOR_H
#define HALF_TENSOR_HOST_BUFFER_EVALUATOR_H

#include "../Traits.h"

namespace Half::HALF_ISA::internal::host {

template <class Op, class Device>
class BufferEvaluator {
 public:
  using XprType = Op;
  using Index = typename Eigen::internal::traits<Op>::Index;
  using Scalar = ScalarOf<Op>;
  using CoeffReturnType = Scalar;
  using PacketReturnType = typename Eigen::PacketType<Scalar, Device>::type;
  using Storage = Eigen::StorageMemory<Scalar, Device>;
  using EvaluatorPointerType = Scalar*;

  static constexpr int NumDims = Eigen::internal::traits<Op>::NumDimensions;
  static constexpr int PacketSize = Eigen::PacketType<Scalar, Device>::size;
  static constexpr int Layout = Eigen::internal::traits<Op>::Layout;
  using Dimensions = Eigen::DSizes<Index, NumDims>;

  enum {
    // A device's own allocator promises no alignment.
    IsAligned = false,
    PacketAccess = PacketSize > 1,
    BlockAccess = NumDims > 0,
    PreferBlockAccess = false,
    CoordAccess = false,
    RawAccess = true
  };

  using TensorBlockDesc = Eigen::internal::TensorBlockDescriptor<NumDims, Index>;
  using TensorBlockScratch = Eigen::internal::TensorBlockScratchAllocator<Device>;
  using TensorBlock = Eigen::internal::TensorMaterializedBlock<Scalar, NumDims, Layout, Index>;

  HALF_FUNC const Dimensions& dimensions() const { return dimensions_; }

  HALF_FUNC Scalar coeff(Index index) const { return result_[index]; }

  template <int LoadMode>
  HALF_FUNC PacketReturnType packet(Index index) const {
    return Eigen::internal::ploadu<PacketReturnType>(result_ + index);
  }

  HALF_FUNC TensorBlock block(TensorBlockDesc& description, TensorBlockScratch& scratch, bool /*root*/ = false) const {
    return TensorBlock::materialize(result_, dimensions_, description, scratch);
  }

  HALF_FUNC Eigen::internal::TensorBlockResourceRequirements getResourceRequirements() const {
    return Eigen::internal::TensorBlockResourceRequirements::any();
  }

  HALF_FUNC Eigen::TensorOpCost costPerCoeff(bool vectorized) const {
    return {sizeof(Scalar), 0, 0, vectorized, PacketSize};
  }

  HALF_FUNC Scalar* data() const { return result_; }

 protected:
  Dimensions dimensions_;
  Scalar* result_ = nullptr;
};

#if defined(HALF_DEVICE_PASS)
/// Eigen's tensor code is marked for the device even where only the host runs it, and nvcc warns of every host function
/// that it calls. So the device pass sees this in place of our CPU evaluators; a kernel that does reach one stops.
template <class Op, class Device>
struct HostOnlyEvaluator : BufferEvaluator<Op, Device> {
  HALF_FUNC HostOnlyEvaluator(const Op&, const Device&) {
#if defined(HALF_CUDA)
    __trap();
#else
    __builtin_trap();
#endif
  }

  HALF_FUNC bool evalSubExprsIfNeeded(ScalarOf<Op>*) { return false; }
  template <class Done>
  void evalSubExprsIfNeededAsync(ScalarOf<Op>*, Done) {}
  HALF_FUNC void cleanup() {}
};
#endif

}  // namespace Half::HALF_ISA::internal::host

#endif  // HALF_TENSOR_HOST_BUFFER_EVALUATOR_H
