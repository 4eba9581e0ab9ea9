// SPDX-License-Identifier: MPL-2.0
// Measures some work under each guard, beside the same work without.

#ifndef HALF_BENCH_REPRODUCIBLE_GUARDS_H
#define HALF_BENCH_REPRODUCIBLE_GUARDS_H

#include <Half/Core>

#include "Harness.h"

namespace bench {

inline constexpr std::pair<Half::Across, const char*> kGuards[] = {{Half::Across::Batches, ", batches"},
                                                                   {Half::Across::Devices, ", devices"}};

inline bool wantedUnderGuards(const std::string& group, const std::string& name) {
  return wanted(group + kGuards[0].second, name) || wanted(group + kGuards[1].second, name);
}

/// `benchmark` has no contenders yet.
inline void measureGuards(const Case& benchmark, const Contender& work, const Timer& timer = wallClock) {
  for (const auto& level : kGuards) {
    const auto guarded = [&] {
      const Half::Reproducible guard(level.first);
      work.run();
    };
    Case row = benchmark;
    row.group += level.second;
    row.contenders = {{"guarded", guarded, work.error}, {"unguarded", work.run, work.error}};
    measure(row, timer);
  }
}

}  // namespace bench

#endif  // HALF_BENCH_REPRODUCIBLE_GUARDS_H
