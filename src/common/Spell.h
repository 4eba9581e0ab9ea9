// SPDX-License-Identifier: MPL-2.0
// A shape, as the programs' messages write it.

#ifndef HALF_COMMON_SPELL_H
#define HALF_COMMON_SPELL_H

#include <cstddef>
#include <string>
#include <vector>

namespace common {

inline std::string spell(const std::vector<std::ptrdiff_t>& extents) {
  std::string text;
  for (const std::ptrdiff_t extent : extents) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "[" + text + "]";
}

}  // namespace common

#endif  // HALF_COMMON_SPELL_H
