// SPDX-License-Identifier: MPL-2.0
// Halves that lie in memory or are computed on demand, a chunk at a time.

#ifndef HALF_CPU_SOURCE_H
#define HALF_CPU_SOURCE_H

#include "Convert.h"
#include "Workers.h"

namespace Half::HALF_ISA::internal::cpu {

/// How many values of an expression are computed at once: the buffer stays in the first-level cache.
inline constexpr Index kChunk = 2048;

/// Either `data`, or a function that writes `count` values, starting at an offset, into a buffer.
struct Source {
  using Fill = Callback<Index, Index, half*>;

  const half* data = nullptr;
  Fill fill;

  HALF_LAZY const half* read(Index offset, Index count, half* buffer) const {
    if (data != nullptr) return data + offset;
    fill(offset, count, buffer);
    return buffer;
  }
};

/// Converts `count` values of a source, from `offset` on.
template <class To>
void convertSource(const Source& source, Index offset, Index count, To* to) {
  alignas(kCacheLineBytes) half buffer[kChunk];
  for (Index done = 0; done < count; done += kChunk) {
    const Index size = lesser(kChunk, count - done);
    convertRun(source.read(offset + done, size, buffer), size, to + done);
  }
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_SOURCE_H
