// SPDX-License-Identifier: MPL-2.0
// An operand that a CPU kernel reads through strides, so that a slice, chip or shuffle of a tensor is not copied.

#ifndef HALF_TENSOR_HOST_STRIDED_H
#define HALF_TENSOR_HOST_STRIDED_H

#include <optional>

#include "../Shapes.h"
#include "Operand.h"

namespace Half::HALF_ISA::internal::host {

/// Where an expression that is not empty lies; null unless it is only a view of a tensor.
template <class Xpr>
const ScalarOf<Xpr>* findView([[maybe_unused]] const Xpr& xpr, [[maybe_unused]] Layout& layout) {
  if constexpr (kIsKind<Xpr, Kind::Stored>) {
    layout = Layout::dense(xpr.size());
    return xpr.data();
  } else if constexpr (kIsKind<Xpr, Kind::Reshape>) {
    return findView(xpr.expression(), layout);
  } else if constexpr (kIsKind<Xpr, Kind::Shuffle, Kind::Cut>) {
    const auto* const data = findView(xpr.expression(), layout);
    if (data == nullptr) return data;
    const Extents extents = extentsOf(xpr.expression(), Eigen::DefaultDevice());
    return applyView(layout, extents, cutsOf(xpr, extents)) ? data : nullptr;
  } else {
    return nullptr;
  }
}

/// Its first axis is contiguous.
template <class T>
class StridedOperand {
 public:
  template <class Xpr, class Evaluator>
  StridedOperand(const Input<Xpr, Evaluator>& input, const cpu::Workers& workers) {
    const Extents extents = input.extents();
    Layout layout;
    data_ = findView(input.xpr, layout);
    if (data_ != nullptr && findStrides(layout, extents, strides_) && (strides_[0] == 1 || extents[0] == 1)) {
      data_ += layout.offset;
    } else {
      data_ = copy_.emplace(input.evaluator, workers).data();
      findStrides(Layout::dense(productOf(extents)), extents, strides_);
    }
  }

  const T* data() const { return data_; }
  Index stride(int axis) const { return strides_[axis]; }

 private:
  const T* data_;
  Extents strides_;
  std::optional<StoredOperand<T>> copy_;
};

}  // namespace Half::HALF_ISA::internal::host

#endif  // HALF_TENSOR_HOST_STRIDED_H
