// SPDX-License-Identifier: MPL-2.0
// Shapes as files give them.

#ifndef HALF_IO_SHAPE_H
#define HALF_IO_SHAPE_H

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "../Shape/ShortList.h"

namespace Half::HALF_ISA::internal::io {

/// In the order of the indices, whatever the order of storage. No extent is negative.
using Shape = std::vector<Index>;

/// As Python writes a tuple.
inline std::string spellShape(const Shape& shape) {
  std::string text;
  for (const Index extent : shape) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

/// Nothing if the size overflows. So does that of an empty array whose other extents would, as in NumPy.
inline std::optional<Index> byteCount(const Shape& shape, Index elementSize) {
  Index bytes = elementSize;
  bool empty = false;
  for (const Index extent : shape) {
    empty |= extent == 0;
    if (extent == 0) continue;
    if (bytes > std::numeric_limits<Index>::max() / extent) return std::nullopt;
    bytes *= extent;
  }
  return empty ? 0 : bytes;
}

inline Extents storageExtents(const Shape& shape, bool rowMajor) {
  Extents extents;
  for (std::size_t i = 0; i < shape.size(); ++i) extents.push(shape[rowMajor ? shape.size() - 1 - i : i]);
  return extents;
}

}  // namespace Half::HALF_ISA::internal::io

#endif  // HALF_IO_SHAPE_H
