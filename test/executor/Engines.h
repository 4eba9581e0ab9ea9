// SPDX-License-Identifier: MPL-2.0
// The executor's contractions: the blocked engine, on the core of the GPU that is imitated. The epilogue's type is
// hidden from the kernel, so that each core is compiled once and not once for every expression.

#ifndef HALF_TEST_EXECUTOR_ENGINES_H
#define HALF_TEST_EXECUTOR_ENGINES_H

#include <Half/src/Gpu/Gemm/ModelCore.h>
#include <Half/src/Gpu/Gemm/Small/Group.h>
#include <Half/src/Shape/Attention.h>

#include <functional>

#include "Windows.h"

namespace Half::HALF_ISA::internal::gpu {

struct AnyEpilogue {
  struct Share {
    int tileColumns, thread, threads, begin, end;

    Share between(int first, int last) const { return {tileColumns, thread, threads, first, last}; }
  };

  std::function<void(const FloatTile&, const Schedule::Work&, const Share&)> drain;

  static Share shareOf(const Schedule::Work&, int tileColumns, int thread, int threads) {
    return {tileColumns, thread, threads, 0, tileColumns};
  }
};

struct Engine {
  double throughput;
  void (blocked::Launch::*queue)(const Context&, const Problem&, const AnyEpilogue&) const;

  static Engine of(const Context& context);
};

using SmallCore = small::NoMatrixCore;

template <class Epilogue>
Throughput throughputOf(const Context& context) {
  const double rate = Engine::of(context).throughput;
  return {rate, rate / kMisalignedLoadFactor, false, loadsWindows};
}

template <class Epilogue>
void multiply(Context& context, const Problem& problem, const Epilogue& epilogue) {
  if constexpr (kHasGuards<Epilogue>) {
    if (acrossDevices()) return blocked::multiplyAsHopper(context, problem, epilogue);
  }
  if (problem.windows != nullptr) return multiply(context, withStoredWindows(context, problem), epilogue);
  const Engine engine = Engine::of(context);
  const auto plan = blocked::Launch::of(context, problem, engine.throughput);
  withSplits(context, epilogue, problem.batches, plan.schedule.tiling.splits, [&](const Epilogue& routed) {
    const auto drain = [&](const FloatTile& tile, const Schedule::Work& work, const AnyEpilogue::Share& share) {
      routed.drain(
          tile, work,
          routed.shareOf(work, share.tileColumns, share.thread, share.threads).between(share.begin, share.end));
    };
    (plan.*engine.queue)(context, problem, AnyEpilogue{drain});
  });
}

/// Defined for all values of its parameters.
template <bool Masked, bool Ordered>
void attend(Context& context, const AttentionProblem& problem);

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_TEST_EXECUTOR_ENGINES_H
