// SPDX-License-Identifier: MPL-2.0
// What the classes that put members of ours between an expression and Eigen's base for it share.

#ifndef HALF_CORE_LAYER_H
#define HALF_CORE_LAYER_H

#include "Traits.h"

namespace Half::HALF_ISA::internal::dense {

/// One of Eigen's expressions that names its base directly, with our members on top.
template <class Wrapper>
class Wrapped;

}  // namespace Half::HALF_ISA::internal::dense

/// A layer must pass construction and assignment through. `Derived` is the expression, and `Root` Eigen's class.
#define HALF_PASS_THROUGH(Layer, Below)                 \
 public:                                                \
  using Below::operator=;                               \
  HALF_FUNC Derived& operator=(const Layer& other) {    \
    Below::operator=(static_cast<const Below&>(other)); \
    return this->derived();                             \
  }                                                     \
                                                        \
 protected:                                             \
  Layer() = default;                                    \
  Layer(const Layer&) = default;                        \
  ~Layer() = default;                                   \
  HALF_FUNC explicit Layer(const Root& root) : Below(root) {}

#endif  // HALF_CORE_LAYER_H
