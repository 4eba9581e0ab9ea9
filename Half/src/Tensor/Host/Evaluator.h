// SPDX-License-Identifier: MPL-2.0
// The part of Eigen's evaluator protocol that is common to operations which a kernel computes all at once.

#ifndef HALF_TENSOR_HOST_EVALUATOR_H
#define HALF_TENSOR_HOST_EVALUATOR_H

#include <tuple>
#include <utility>

#include "../Shapes.h"
#include "Devices.h"
#include "Operand.h"

namespace Half::internal::host {

/// Evaluates `Op` on `Operands`. `Derived` provides
/// `void compute(Scalar* out) const`, where `out` is dense and overlaps no operand's own memory.
template <class Derived, class Op, class Device, class... Operands>
class KernelEvaluator {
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

  KernelEvaluator(const Op& op, const Device& device, const Operands&... operands)
      : dimensions_(dimensionsOf(op, device)),
        operands_(Eigen::TensorEvaluator<const Operands, Device>(operands, device)...),
        device_(device) {}

  const Dimensions& dimensions() const { return dimensions_; }

  bool evalSubExprsIfNeeded(Scalar* destination) {
    std::apply([](auto&... operands) { (operands.evalSubExprsIfNeeded(nullptr), ...); }, operands_);
    return evaluate(destination);
  }

  template <class Done>
  void evalSubExprsIfNeededAsync(Scalar* destination, Done done) {
    prepareAsync<0>([this, destination, done] {
      device_.getPool()->Schedule([this, destination, done]() mutable { done(evaluate(destination)); });
    });
  }

  void cleanup() {
    std::apply([](auto&... operands) { (operands.cleanup(), ...); }, operands_);
    if (result_ != nullptr) device_.deallocate_temp(std::exchange(result_, nullptr));
  }

  Scalar coeff(Index index) const { return result_[index]; }

  template <int LoadMode>
  PacketReturnType packet(Index index) const {
    return Eigen::internal::ploadu<PacketReturnType>(result_ + index);
  }

  TensorBlock block(TensorBlockDesc& description, TensorBlockScratch& scratch, bool /*root*/ = false) const {
    return TensorBlock::materialize(result_, dimensions_, description, scratch);
  }

  Eigen::internal::TensorBlockResourceRequirements getResourceRequirements() const {
    return Eigen::internal::TensorBlockResourceRequirements::any();
  }

  Eigen::TensorOpCost costPerCoeff(bool vectorized) const { return {sizeof(Scalar), 0, 0, vectorized, PacketSize}; }

  Scalar* data() const { return result_; }

 protected:
  template <int I>
  const auto& operand() const {
    return std::get<I>(operands_);
  }

  cpu::Workers workers() const { return workersOf(device_); }

 private:
  static Dimensions dimensionsOf(const Op& op, const Device& device) {
    [[maybe_unused]] const Extents extents = inOtherOrder(extentsOf(op, device), kIsRowMajor<Op>);
    Dimensions dimensions;
    if constexpr (NumDims > 0) {
      for (int axis = 0; axis < NumDims; ++axis) dimensions[axis] = static_cast<Index>(extents[axis]);
    }
    return dimensions;
  }

  template <int I, class Next>
  void prepareAsync(const Next& next) {
    if constexpr (I == sizeof...(Operands)) {
      next();
    } else {
      std::get<I>(operands_).evalSubExprsIfNeededAsync(nullptr, [this, next](bool) { prepareAsync<I + 1>(next); });
    }
  }

  /// Returns whether the result has yet to be copied to where it belongs.
  bool evaluate(Scalar* destination) {
    const std::size_t bytes = static_cast<std::size_t>(dimensions_.TotalSize()) * sizeof(Scalar);
    if (bytes == 0) return false;
    const auto anyOverlaps = [&](const auto&... operands) { return (overlaps(operands, destination, bytes) || ...); };
    const bool needsScratch = destination == nullptr || std::apply(anyOverlaps, operands_);
    if (needsScratch) destination = result_ = static_cast<Scalar*>(device_.allocate_temp(bytes));
    static_cast<const Derived&>(*this).compute(destination);
    return needsScratch;
  }

  Dimensions dimensions_;
  std::tuple<Eigen::TensorEvaluator<const Operands, Device>...> operands_;
  const Device& device_;
  Scalar* result_ = nullptr;
};

}  // namespace Half::internal::host

#endif  // HALF_TENSOR_HOST_EVALUATOR_H
