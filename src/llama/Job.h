// SPDX-License-Identifier: MPL-2.0
// What the program asks of a device, and the two places where it can run.

#ifndef HALF_LLAMA_JOB_H
#define HALF_LLAMA_JOB_H

#include "Config.h"

#include <Half/IO>

#include <functional>

namespace llama {

using Half::half;
using Tokens = std::vector<int>;

/// Row-major, so that the axes are PyTorch's.
template <int Rank, class T>
using Host = Eigen::Tensor<T, Rank, Eigen::RowMajor>;

struct Job {
  std::filesystem::path folder;
  Config config;
  std::vector<Tokens> prompts;
  /// How many tokens follow each prompt.
  Index count;
  /// Is given each step's logits, as [sequence, vocabulary], and returns each sequence's next token.
  std::function<Tokens(const Host<2, float>&)> choose;
};

void runOnCpu(const Job& job);

/// Returns false if there is no GPU.
bool runOnGpu(const Job& job);

}  // namespace llama

#endif  // HALF_LLAMA_JOB_H
