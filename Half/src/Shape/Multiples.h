// SPDX-License-Identifier: MPL-2.0
// Counts that are rounded up to whole blocks.

#ifndef HALF_SHAPE_MULTIPLES_H
#define HALF_SHAPE_MULTIPLES_H

#include "../Backend/Macros.h"

#include <cstddef>

namespace Half::HALF_ISA::internal {

using Index = std::ptrdiff_t;

HALF_FUNC constexpr Index divideUp(Index n, Index d) { return (n + d - 1) / d; }
HALF_FUNC constexpr Index roundUp(Index n, Index d) { return divideUp(n, d) * d; }

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_SHAPE_MULTIPLES_H
