// SPDX-License-Identifier: MPL-2.0
// Prepares the operands of an operation that a kernel computes all at once, and finds a place for its result.

#ifndef HALF_TENSOR_HOST_EVALUATOR_H
#define HALF_TENSOR_HOST_EVALUATOR_H

#include <tuple>
#include <utility>

#include "../../Shape/Reproducible.h"
#include "../Shapes.h"
#include "BufferEvaluator.h"
#include "Devices.h"
#include "Operand.h"

namespace Half::HALF_ISA::internal::host {

/// Evaluates `Op` on `Operands`. `Derived` provides
/// `void compute(Scalar* out) const`, where `out` is dense and overlaps no memory that an operand reads.
template <class Derived, class Op, class Device, class... Operands>
class KernelEvaluator : public BufferEvaluator<Op, Device> {
 public:
  using typename BufferEvaluator<Op, Device>::Scalar;
  using typename BufferEvaluator<Op, Device>::Dimensions;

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
    if (this->result_ != nullptr) device_.deallocate_temp(std::exchange(this->result_, nullptr));
  }

 protected:
  template <int At>
  const auto& operand() const {
    return std::get<At>(operands_);
  }

  cpu::Workers workers() const { return workersOf(device_); }

 private:
  friend Derived;

  KernelEvaluator(const Op& op, const Device& device, const Operands&... operands)
      : operands_(Eigen::TensorEvaluator<const Operands, Device>(operands, device)...),
        footprint_(op),
        device_(device) {
    this->dimensions_ = dimensionsOf(op, device);
  }

  static Dimensions dimensionsOf(const Op& op, const Device& device) {
    [[maybe_unused]] const Extents extents = inOtherOrder(extentsOf(op, device), kIsRowMajor<Op>);
    Dimensions dimensions;
    if constexpr (kRankOf<Op> > 0) {
      for (int axis = 0; axis < kRankOf<Op>; ++axis) dimensions[axis] = static_cast<typename Op::Index>(extents[axis]);
    }
    return dimensions;
  }

  template <int At, class Next>
  void prepareAsync(const Next& next) {
    if constexpr (At == sizeof...(Operands)) {
      next();
    } else {
      std::get<At>(operands_).evalSubExprsIfNeededAsync(nullptr, [this, next](bool) { prepareAsync<At + 1>(next); });
    }
  }

  /// Returns whether the result has yet to be copied to where it belongs.
  bool evaluate(Scalar* destination) {
    const std::size_t bytes = static_cast<std::size_t>(this->dimensions_.TotalSize()) * sizeof(Scalar);
    if (bytes == 0) return false;
    const auto anyOverlaps = [&](const auto&... operands) { return (overlaps(operands, destination, bytes) || ...); };
    const bool needsScratch =
        destination == nullptr || footprint_.overlaps(destination, bytes) || std::apply(anyOverlaps, operands_);
    if (needsScratch) destination = this->result_ = static_cast<Scalar*>(device_.allocate_temp(bytes));
    // An asynchronous assignment comes here on one of the pool's threads.
    const GuardScope scope(guard_);
    static_cast<const Derived&>(*this).compute(destination);
    return needsScratch;
  }

  std::tuple<Eigen::TensorEvaluator<const Operands, Device>...> operands_;
  Footprint footprint_;
  const Device& device_;
  Guard guard_ = guardInForce();
};

}  // namespace Half::HALF_ISA::internal::host

#endif  // HALF_TENSOR_HOST_EVALUATOR_H
