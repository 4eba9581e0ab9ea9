// SPDX-License-Identifier: MPL-2.0
// Stands for a copy engine that loads windows, so that the executor tests how convolutions are handed to one.

#ifndef HALF_TEST_EXECUTOR_WINDOWS_H
#define HALF_TEST_EXECUTOR_WINDOWS_H

#include <Half/src/Gpu/Context.h>
#include <Half/src/Gpu/Gemm/Problem.h>

#include <cstring>

namespace Half::HALF_ISA::internal::gpu {

/// Only one of the imitated GPUs has such an engine.
inline bool loadsWindows(const Windows&) { return std::strcmp(fake::properties().gcnArchName, "nvidia") == 0; }

/// The same problem with its windows stored, as a matrix for each tap.
inline Problem withStoredWindows(Context& context, Problem problem) {
  const Windows& windows = *problem.windows;
  const WindowAxis &across = windows.across, &down = windows.down;
  if (!problem.a.aligned || !isAligned(windows.data) || (across.step | down.step | windows.imageStep) % kPackSize != 0)
    stop("a copy engine needs aligned lines");
  const Index matrix = Index{windows.channels} * windows.pixels(), size = matrix * windows.taps();
  half* const stored = context.scratch<half>(size);
  for (Index i = 0; i < size; ++i) {
    const auto tap = static_cast<int>(i / matrix), pixel = static_cast<int>(i % matrix / windows.channels);
    const int x = across.placeOf(pixel % across.count(), tap % across.taps),
              y = down.placeOf(pixel / across.count() % down.count(), tap / across.taps);
    const Index image = pixel / across.count() / down.count();
    stored[i] = across.has(x) && down.has(y)
                    ? windows.data[image * windows.imageStep + y * down.step + x * across.step + i % windows.channels]
                    : half(0);
  }
  const OuterIndex taps = {Divider::by(1), Divider::by(windows.taps()), matrix, true};
  problem.b = {stored, stored, stored + size, windows.pixels(), true, windows.channels, 1, {taps}, false};
  problem.windows = nullptr;
  return problem;
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_TEST_EXECUTOR_WINDOWS_H
