// SPDX-License-Identifier: MPL-2.0
// Fits the constants of the Hopper engine's cost model to measured times.

#ifndef HALF_BENCH_GPU_FIT_COSTS_H
#define HALF_BENCH_GPU_FIT_COSTS_H

#include "Support.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

namespace bench {

namespace hopper = Half::internal::gpu::hopper;

/// A bare product, and the seconds that each of some tilings took.
struct TimedProduct {
  Half::internal::gpu::Problem problem;
  hopper::Capacity capacity;
  std::vector<Half::internal::gpu::Tiling> tilings;
  std::vector<double> seconds;

  std::vector<double> estimates(const hopper::Costs& costs) const {
    std::vector<double> clocks;
    for (const auto& tiling : tilings)
      clocks.push_back(hopper::CostModel{problem, false, true, capacity, costs}.clocks(tiling));
    return clocks;
  }
};

/// The variance of log(estimate / time) among each product's tilings. Products are not compared with each other,
/// because the GPU's clock rate depends on the load.
inline double misfit(const std::vector<TimedProduct>& products, const hopper::Costs& costs) {
  double total = 0;
  for (const TimedProduct& product : products) {
    const std::vector<double> clocks = product.estimates(costs);
    const auto count = static_cast<double>(clocks.size());
    double mean = 0, meanSquare = 0;
    for (std::size_t i = 0; i < clocks.size(); ++i) {
      const double error = std::log(clocks[i] / product.seconds[i]);
      mean += error / count, meanSquare += error * error / count;
    }
    total += meanSquare - mean * mean;
  }
  return total / static_cast<double>(products.size());
}

/// The speed of the model's choice as a share of the fastest tiling's, as a geometric mean.
inline double shareOfBest(const std::vector<TimedProduct>& products, const hopper::Costs& costs) {
  double logSum = 0;
  for (const TimedProduct& product : products) {
    const std::vector<double> clocks = product.estimates(costs);
    const double chosen = product.seconds[std::min_element(clocks.begin(), clocks.end()) - clocks.begin()];
    logSum += std::log(*std::min_element(product.seconds.begin(), product.seconds.end()) / chosen);
  }
  return std::exp(logSum / static_cast<double>(products.size()));
}

/// Changes one constant at a time, in ever smaller steps, from today's values on.
inline void printFittedCosts(const std::vector<TimedProduct>& products) {
#define HALF_COST(name) std::pair(#name, &hopper::Costs::name)
  const std::pair<const char*, double hopper::Costs::*> constants[] = {HALF_COST(blockOverhead),
                                                                       HALF_COST(blockOverheadWithMulticast),
                                                                       HALF_COST(producerLoop),
                                                                       HALF_COST(producerLoopPerHeight),
                                                                       HALF_COST(receivedBytesPerClock),
                                                                       HALF_COST(l2BytesPerClockAndMiB),
                                                                       HALF_COST(firstReadShare),
                                                                       HALF_COST(alignedTo64Bytes),
                                                                       HALF_COST(alignedTo32Bytes),
                                                                       HALF_COST(alignedTo16Bytes),
                                                                       HALF_COST(shareOfMultiplying),
                                                                       HALF_COST(shareOfLoading),
                                                                       HALF_COST(memoryLatency),
                                                                       HALF_COST(shareOfExposedLatency),
                                                                       HALF_COST(tileSetUp),
                                                                       HALF_COST(stagingPerColumn),
                                                                       HALF_COST(finishingSetUp),
                                                                       HALF_COST(finishedElementsPerClock),
                                                                       HALF_COST(lastStore),
                                                                       HALF_COST(lastEpilogue),
                                                                       HALF_COST(lastElementsPerClock),
                                                                       HALF_COST(clusterLaunch),
                                                                       HALF_COST(clusterSum),
                                                                       HALF_COST(clusterSumPerBlock),
                                                                       HALF_COST(clusterSumPerColumn),
                                                                       HALF_COST(secondLaunch),
                                                                       HALF_COST(perSplit),
                                                                       HALF_COST(passesOverEachSplit)};
#undef HALF_COST
  // A step must gain this much, or a constant that the times hardly show would drift.
  constexpr double kLeastGain = 0.999;
  hopper::Costs fitted;
  double least = misfit(products, fitted);
  for (const double step : {1.3, 1.3, 1.15, 1.15, 1.07, 1.07, 1.03, 1.03}) {
    for (const auto& constant : constants) {
      for (const double factor : {step, 1 / step}) {
        hopper::Costs tried = fitted;
        tried.*constant.second *= factor;
        if (const double error = misfit(products, tried); error < kLeastGain * least) least = error, fitted = tried;
      }
    }
  }
  const auto print = [](const char* name, double now, double then) {
    std::printf("%-32s %9.4g %9.4g\n", name, now, then);
  };
  std::printf("%-32s %9s %9s\n", "hopper::Costs", "now", "fitted");
  for (const auto& [name, member] : constants) print(name, hopper::kCosts.*member, fitted.*member);
  print("relative error of the estimates", std::sqrt(misfit(products, hopper::kCosts)), std::sqrt(least));
  print("share of the best tiling's speed", shareOfBest(products, hopper::kCosts), shareOfBest(products, fitted));
}

}  // namespace bench

#endif  // HALF_BENCH_GPU_FIT_COSTS_H
