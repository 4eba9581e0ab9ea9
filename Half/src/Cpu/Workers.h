// SPDX-License-Identifier: MPL-2.0
// The threads that a kernel may use, whoever owns them.

#ifndef HALF_CPU_WORKERS_H
#define HALF_CPU_WORKERS_H

#include "Kernels/Common.h"

namespace Half::HALF_ISA::internal::cpu {

/// A reference to a callable, which must outlive it. It keeps the long kernels from being compiled once per caller.
template <class... Arguments>
class Callback {
 public:
  Callback() = default;

  template <class Callable>
  Callback(const Callable& callable)
      : callable_(&callable),
        call_([](const void* self, Arguments... arguments) { (*static_cast<const Callable*>(self))(arguments...); }) {}

  void operator()(Arguments... arguments) const { call_(callable_, arguments...); }

 private:
  const void* callable_ = nullptr;
  void (*call_)(const void*, Arguments...) = nullptr;
};

/// Does one piece of work. Its arguments are the number of the piece and of the thread.
using Task = Callback<Index, int>;

/// The default is the calling thread alone.
struct Workers {
  int count = 1;
  void* owner = nullptr;
  void (*launch)(void* owner, int threads, Index tasks, Task task) = nullptr;

  /// As many of these threads as can each be given `grain` of the work.
  Workers limitedTo(double work, double grain) const {
    return {work < count * grain ? static_cast<int>(greater(1, static_cast<Index>(work / grain))) : count, owner,
            launch};
  }

  /// Returns when all tasks are done. They must not throw.
  HALF_LAZY void run(Index tasks, Task task) const {
    if (count > 1 && tasks > 1) return launch(owner, static_cast<int>(lesser(count, tasks)), tasks, task);
    for (Index i = 0; i < tasks; ++i) task(i, 0);
  }
};

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_WORKERS_H
