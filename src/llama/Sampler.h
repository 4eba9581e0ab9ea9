// SPDX-License-Identifier: MPL-2.0
// Chooses a sequence's next token from its logits.

#ifndef HALF_LLAMA_SAMPLER_H
#define HALF_LLAMA_SAMPLER_H

#include "Job.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>

namespace llama {

struct Sampling {
  /// At 0 the likeliest token is taken.
  double temperature;
  /// How many of the likeliest tokens take part.
  Index candidates;
  std::uint64_t seed;
};

class Sampler {
 public:
  /// Each sequence has random numbers of its own, so that it does not depend on those after it.
  Sampler(const Sampling& sampling, std::uint64_t sequence) : sampling_(sampling) {
    std::seed_seq words = {sampling.seed, sampling.seed >> 32, sequence};
    random_.seed(words);
  }

  /// The logits are finite.
  int choose(const Eigen::TensorMap<const Host<1, float>>& logits) {
    const Host<1, Index> best = Half::argTopK(logits, sampling_.temperature == 0 ? 1 : sampling_.candidates, 0);
    if (best.size() == 1) return static_cast<int>(best(0));
    std::vector<double> totals;
    totals.reserve(best.size());
    double total = 0;
    for (Index i = 0; i < best.size(); ++i)
      totals.push_back(total += std::exp((double{logits(best(i))} - logits(best(0))) / sampling_.temperature));
    // The standard fixes the generator's numbers, but not what a distribution makes of them.
    const double point = std::ldexp(static_cast<double>(random_()), -64) * total;
    return static_cast<int>(best(std::lower_bound(totals.begin(), totals.end(), point) - totals.begin()));
  }

 private:
  Sampling sampling_;
  std::mt19937_64 random_;
};

}  // namespace llama

#endif  // HALF_LLAMA_SAMPLER_H
