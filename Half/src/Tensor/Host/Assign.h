// SPDX-License-Identifier: MPL-2.0
// Checks the shapes in an assignment that involves half, before Eigen evaluates it on the CPU.

#ifndef HALF_TENSOR_HOST_ASSIGN_H
#define HALF_TENSOR_HOST_ASSIGN_H

#include <type_traits>

#include "../Children.h"
#include "../Shapes.h"
#include "Copies.h"
#include "Devices.h"

namespace Half::HALF_ISA::internal::host {

/// Stands for a source that has been checked, which lets our evaluator of assignments build on Eigen's.
template <class Source>
struct Checked {
  using Nested = typename Source::Nested;
  using Scalar = typename Source::Scalar;

  const Source& source;
  operator const Source&() const { return source; }
};

template <class Source>
struct NeedsCheck : InvolvesHalf<Source> {};
template <class Source>
struct NeedsCheck<Checked<Source>> : std::false_type {};

template <class Unchecked, class Destination, class Source, class Device>
class AssignEvaluator
    : public Eigen::TensorEvaluator<const Eigen::TensorAssignOp<Destination, const Checked<Source>>, Device> {
  using Op = Eigen::TensorAssignOp<Destination, const Checked<Source>>;
  using Base = Eigen::TensorEvaluator<const Op, Device>;

 public:
  AssignEvaluator(const Unchecked& op, const Device& device)
      : Base(checked(op, device), device),
        destination_(op.lhsExpression()),
        source_(op.rhsExpression()),
        device_(device) {}

  // The destination is checked only now: a Tensor also builds an evaluator to learn the shape that it must take.
  bool evalSubExprsIfNeeded(typename Base::EvaluatorPointerType data) {
    checkAssignment(destination_, source_, device_);
    if constexpr (DirectCopy<Source>::value) {
      if (Base::data() != nullptr && DirectCopy<Source>::run(Base::data(), source_, device_)) return false;
    }
    return Base::evalSubExprsIfNeeded(data);
  }

  template <class Done>
  void evalSubExprsIfNeededAsync(typename Base::EvaluatorPointerType data, Done done) {
    checkAssignment(destination_, source_, device_);
    Base::evalSubExprsIfNeededAsync(data, done);
  }

 private:
  static Op checked(const Unchecked& op, const Device& device) {
    extentsOf(op.lhsExpression(), device);
    extentsOf(op.rhsExpression(), device);
    return Op(op.lhsExpression(), Checked<Source>{op.rhsExpression()});
  }

  const Destination& destination_;
  const Source& source_;
  const Device& device_;
};

}  // namespace Half::HALF_ISA::internal::host

namespace Eigen {

template <class Source>
struct internal::traits<Half::internal::host::Checked<Source>> : internal::traits<Source> {};

template <class Source, class Device>
struct TensorEvaluator<const Half::internal::host::Checked<Source>, Device> : TensorEvaluator<const Source, Device> {
  HALF_TAGGED TensorEvaluator(const Source& source, const Device& device)
      : TensorEvaluator<const Source, Device>(source, device) {}
};

}  // namespace Eigen

// Device code cannot throw, and keeps Eigen's evaluator for the tensors of fixed size that it may assign.
#if !defined(HALF_DEVICE_PASS)
HALF_HOST_EVALUATOR((class Destination, class Source), (Eigen::TensorAssignOp<Destination, const Source>),
                    (std::enable_if_t<Half::internal::host::NeedsCheck<Source>::value>), AssignEvaluator, Destination,
                    Source)
#endif

#endif  // HALF_TENSOR_HOST_ASSIGN_H
