// SPDX-License-Identifier: MPL-2.0
// The largest elements of each line, in order.

#ifndef HALF_CPU_TOP_H
#define HALF_CPU_TOP_H

#include <algorithm>
#include <functional>

#include "../Shape/Layout.h"
#include "../Shape/Selection.h"
#include "Buffer.h"
#include "Workers.h"

namespace Half::HALF_ISA::internal::cpu {

/// Writes `count` values of each line, or with an `Out` of Index their positions.
template <class T, class Out>
void selectTop(const T* in, const Lines& lines, Index count, Out* out, const Workers& available) {
  constexpr Index kElementsPerTask = 1 << 15, kLeastSpare = 64;
  const Index each = divideUp(kElementsPerTask, lines.length), tasks = divideUp(lines.count(), each);
  const Index room = count + greater(count, kLeastSpare);
  const Buffer<Ranking> scratch(lesser(available.count, tasks) * room);
  available.run(tasks, [&](Index task, int thread) {
    Ranking* const best = scratch.data() + thread * room;
    for (Index line = task * each; line < lesser(lines.count(), (task + 1) * each); ++line) {
      const Index column = line % lines.inner, slab = line / lines.inner;
      const T* const from = in + slab * lines.length * lines.inner + column;
      Index held = 0;
      Ranking floor = 0;
      [[maybe_unused]] float least = 0;
      for (Index position = 0; position < lines.length; ++position) {
        if constexpr (std::is_same_v<T, float>) {
          // Most elements lose this comparison, which is quicker than ranking them.
          const Index last = floor > kLongestRankedLine ? lines.length - 1 : 0;
          while (position < last && from[position * lines.inner] < least) ++position;
        }
        const Ranking rank = rankOf(from[position * lines.inner], position);
        if (rank < floor) continue;
        best[held++] = rank;
        if (held < room) continue;
        std::nth_element(best, best + count - 1, best + held, std::greater<>());
        held = count, floor = best[count - 1];
        least = static_cast<float>(rankedIn<T>(from, lines.inner, floor));
      }
      std::sort(best, best + held, std::greater<>());
      for (Index i = 0; i < count; ++i)
        out[(slab * count + i) * lines.inner + column] = rankedIn<Out>(from, lines.inner, best[i]);
    }
  });
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_TOP_H
