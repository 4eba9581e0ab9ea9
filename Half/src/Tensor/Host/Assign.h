// SPDX-License-Identifier: MPL-2.0
// Checks the shapes in an assignment that involves half, before Eigen evaluates it on the CPU.

#ifndef HALF_TENSOR_HOST_ASSIGN_H
#define HALF_TENSOR_HOST_ASSIGN_H

#include <stdexcept>
#include <string>
#include <tuple>

#include "../Children.h"
#include "Devices.h"
#include "Operand.h"

namespace Half::internal::host {

[[noreturn]] inline void throwMismatch(const char* first, const ShortList<Index>& a, const char* second,
                                       const ShortList<Index>& b) {
  const auto spell = [](const ShortList<Index>& extents) {
    std::string text = "[";
    for (const Index extent : extents) text += (text.size() > 1 ? ", " : "") + std::to_string(extent);
    return text + "]";
  };
  throw std::invalid_argument(first + spell(a) + second + spell(b));
}

template <class Xpr, class Device>
ShortList<Index> extentsOf(const Xpr& xpr, const Device& device) {
  return listOf(Eigen::TensorEvaluator<const Xpr, Device>(xpr, device).dimensions());
}

template <class Xpr>
inline constexpr bool kIsCoefficientWise = false;
template <class... Parts>
inline constexpr bool kIsCoefficientWise<Eigen::TensorCwiseBinaryOp<Parts...>> = true;
template <class... Parts>
inline constexpr bool kIsCoefficientWise<Eigen::TensorCwiseTernaryOp<Parts...>> = true;
template <class... Parts>
inline constexpr bool kIsCoefficientWise<Eigen::TensorSelectOp<Parts...>> = true;

template <class Xpr>
inline constexpr bool kIsReshape = false;
template <class... Parts>
inline constexpr bool kIsReshape<Eigen::TensorReshapingOp<Parts...>> = true;

/// Works from the leaves up, because Eigen's evaluators only assert that their operands agree.
template <class Xpr, class Device>
void checkShapes(const Xpr& xpr, const Device& device) {
  std::apply([&](const auto&... children) { (checkShapes(children, device), ...); }, childrenOf(xpr));
  if constexpr (kIsCoefficientWise<Xpr>) {
    std::apply(
        [&](const auto&... children) {
          const ShortList<Index> shapes[] = {extentsOf(children, device)...};
          for (const ShortList<Index>& shape : shapes) {
            if (shape != shapes[0]) throwMismatch("coefficient-wise operands differ: ", shapes[0], " and ", shape);
          }
        },
        childrenOf(xpr));
  } else if constexpr (kIsReshape<Xpr>) {
    const ShortList<Index> from = extentsOf(xpr.expression(), device), to = listOf(xpr.dimensions());
    if (productOf(from) != productOf(to)) throwMismatch("reshape: cannot turn ", from, " into ", to);
  }
}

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

template <class Destination, class Source, class Device>
class AssignEvaluator
    : public Eigen::TensorEvaluator<const Eigen::TensorAssignOp<Destination, const Checked<Source>>, Device> {
  using Unchecked = Eigen::TensorAssignOp<Destination, const Source>;
  using Op = Eigen::TensorAssignOp<Destination, const Checked<Source>>;
  using Base = Eigen::TensorEvaluator<const Op, Device>;

 public:
  AssignEvaluator(const Unchecked& op, const Device& device) : Base(check(op, device), device) {
    const Eigen::TensorEvaluator<Destination, Device> destination(op.lhsExpression(), device);
    if constexpr (kRank > 0) {
      for (int axis = 0; axis < kRank; ++axis) extents_[axis] = destination.dimensions()[axis];
    }
  }

  bool evalSubExprsIfNeeded(typename Base::EvaluatorPointerType data) {
    checkDestination();
    return Base::evalSubExprsIfNeeded(data);
  }

  template <class Done>
  void evalSubExprsIfNeededAsync(typename Base::EvaluatorPointerType data, Done done) {
    checkDestination();
    Base::evalSubExprsIfNeededAsync(data, done);
  }

 private:
  static constexpr int kRank = Eigen::internal::traits<Destination>::NumDimensions;

  static Op check(const Unchecked& op, const Device& device) {
    checkShapes(op.lhsExpression(), device);
    checkShapes(op.rhsExpression(), device);
    return Op(op.lhsExpression(), Checked<Source>{op.rhsExpression()});
  }

  /// Not in the constructor: a Tensor builds an evaluator to learn the shape that it must take.
  void checkDestination() const {
    const ShortList<Index> source = listOf(this->dimensions()), destination = listOf(extents_);
    if (source != destination) throwMismatch("cannot assign a tensor of shape ", source, " to one of ", destination);
  }

  Eigen::DSizes<Index, kRank> extents_;
};

}  // namespace Half::internal::host

namespace Eigen {

template <class Source>
struct internal::traits<Half::internal::host::Checked<Source>> : internal::traits<Source> {};

template <class Source, class Device>
struct TensorEvaluator<const Half::internal::host::Checked<Source>, Device> : TensorEvaluator<const Source, Device> {
  TensorEvaluator(const Source& source, const Device& device) : TensorEvaluator<const Source, Device>(source, device) {}
};

#define HALF_SPECIALISE(Device)                                                                         \
  template <class Destination, class Source>                                                            \
  struct TensorEvaluator<                                                                               \
      const TensorAssignOp<Destination, const Source>,                                                  \
      Half::internal::First<Device, std::enable_if_t<Half::internal::host::NeedsCheck<Source>::value>>> \
      : Half::internal::host::AssignEvaluator<Destination, Source, Device> {                            \
    using Half::internal::host::AssignEvaluator<Destination, Source, Device>::AssignEvaluator;          \
  };
HALF_FOR_HOST_DEVICES(HALF_SPECIALISE)
#undef HALF_SPECIALISE

}  // namespace Eigen

#endif  // HALF_TENSOR_HOST_ASSIGN_H
