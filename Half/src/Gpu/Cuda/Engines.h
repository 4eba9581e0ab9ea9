// SPDX-License-Identifier: MPL-2.0
// The engines of NVIDIA GPUs, and the choice between them.

#ifndef HALF_GPU_CUDA_ENGINES_H
#define HALF_GPU_CUDA_ENGINES_H

#include "../Attention/ModelCore.h"
#include "AttentionCore.h"
#include "Hopper/AttentionLaunch.h"
#include "Hopper/Launch.h"
#include "MmaCore.h"
#include "SmallCore.h"
#include "Streaming.h"
#include "Unaligned/Launch.h"

namespace Half::HALF_ISA::internal::gpu {

/// Multiply-adds a clock that the blocked engine reaches on one multiprocessor.
inline double blockedThroughput(const Context& context) {
  constexpr double kFromHopper = 1024, kFromTuring = 512;
  const int architecture = architectureOf(context.device().properties);
  return architecture >= kHopper ? kFromHopper : architecture >= kTuring ? kFromTuring : blocked::kPlainThroughput;
}

/// Unlike the Hopper engine, it waits for memory in each tile, and in each block of depth until a second launch shares
/// them.
inline constexpr Overhead kBlockedOverheadOnHopper = {blocked::kTileColumns, 6000, 0, 800, 80, 6000};

template <class Epilogue>
Throughput throughputOf(const Context& context) {
  const double rate = blockedThroughput(context), misaligned = rate / kMisalignedLoadFactor;
  if (!hopper::available<Epilogue>(context.device())) return {rate, misaligned};
  return {
      hopper::kThroughput,     misaligned, true, hopper::loadsWindows, reproducible() ? nullptr : unaligned::clocksOf<>,
      kBlockedOverheadOnHopper};
}

/// Whether a kernel's mma.sync has the arithmetic of wgmma. It has on Hopper, unless the kernel was built for a GPU
/// before Ampere, and so takes shorter steps.
template <class Kernel>
bool multipliesAsHopper(const Device& device) {
  return architectureOf(device.properties) == kHopper && Image::of<Kernel>().architecture >= kAmpere;
}

template <class Epilogue>
void multiply(Context& context, const Problem& problem, const Epilogue& epilogue) {
  if (!reproducible() && streaming::suits(context, problem)) return streaming::multiply(context, problem, epilogue);
  if (hopper::available<Epilogue>(context.device())) {
    if (hopper::accepts(problem))
      return hopper::multiply(context, problem, epilogue, hopper::searchFor<Epilogue>(context, problem).best());
    if (const auto estimate = reproducible() ? std::nullopt : unaligned::estimateFor<Epilogue>(context, problem))
      return unaligned::multiply(context, problem, epilogue, estimate->tiling);
  }
  if constexpr (kHasGuards<Epilogue>) {
    if (acrossDevices() && !multipliesAsHopper<blocked::Kernel<blocked::CudaCore, Epilogue>>(context.device()))
      return blocked::multiplyAsHopper(context, problem, epilogue);
  }
  blocked::multiply<blocked::CudaCore>(context, problem, epilogue, blockedThroughput(context));
}

template <bool Masked, bool Ordered>
void attend(Context& context, const AttentionProblem& problem) {
  if (hopper::attend<Masked, Ordered>(context, problem)) return;
  if constexpr (Ordered) {
    using Kernel = attention::BlockedKernel<attention::CudaCore, attention::kNarrowPanels, Masked, Ordered>;
    if (acrossDevices() && !multipliesAsHopper<Kernel>(context.device()))
      return attention::attendInBlocks<attention::ModelCore<kWarpThreads>, Masked, Ordered>(context, problem, 1);
  }
  constexpr int kAsynchronousStages = 4;
  attention::attendInBlocks<attention::CudaCore, Masked, Ordered>(
      context, problem, architectureOf(context.device().properties) >= kAmpere ? kAsynchronousStages : 1);
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_CUDA_ENGINES_H
