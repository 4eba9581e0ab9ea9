// SPDX-License-Identifier: MPL-2.0
// Compiler warnings for the calls in which Eigen computes in half and has no hook. Calling one of these gives its own.

#ifndef HALF_CORE_WARNINGS_H
#define HALF_CORE_WARNINGS_H

#include "../Backend/Macros.h"

// Compilers drop the warnings of a system header, which an installed Half is. A line marker without flags ends that
// status, and the pragma keeps -Wpedantic from objecting to the marker.
#pragma GCC system_header
// clang-format off
# 14 __FILE__
// clang-format on

namespace Half::HALF_ISA::internal {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define HALF_WARNING(name, text)                   \
  template <class>                                 \
  [[deprecated(text)]] HALF_FUNC void name##_() {} \
  template <class Culprit>                         \
  HALF_FUNC void name() {                          \
    name##_<Culprit>();                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

HALF_WARNING(warnOfMean,
             "Half: through a reference to one of Eigen's bases, a mean is rounded to half before it is divided, and "
             "overflows; write x.derived().mean() or x.derived().colwise().mean()")
HALF_WARNING(warnOfNorm,
             "Half: through a reference to one of Eigen's bases, a norm is the root of a square in half, and overflows "
             "from 256 on; write x.derived().norm(), and likewise for squaredNorm(), normalize() and colwise()")
HALF_WARNING(warnOfSolver,
             "Half: this iterative solver computes in half, and can report success for a wrong answer; give it a "
             "SparseMatrix or a Matrix, or write the operator for float")

#undef HALF_WARNING

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_CORE_WARNINGS_H
