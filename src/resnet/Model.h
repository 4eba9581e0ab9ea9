// SPDX-License-Identifier: MPL-2.0
// ResNet-18's weights on the host, and the two places where it can run.

#ifndef HALF_RESNET_MODEL_H
#define HALF_RESNET_MODEL_H

#include <Half/Tensor>

#include <optional>
#include <string>
#include <vector>

namespace resnet {

using Eigen::Index;
using Half::half;

template <int Rank, class T = half>
using Host = Eigen::Tensor<T, Rank, Eigen::RowMajor>;

/// A convolution, and its batch norm as a scale and a shift of each output.
template <class Filters, class Vector>
struct Layer {
  /// [output, height, width, channel]
  Filters filters;
  Vector scale, shift;
  Index stride;
};

template <class Stored>
struct Block {
  Stored first, second;
  /// What the input goes through before it is added, if the block changes its shape.
  std::optional<Stored> shortcut;
};

/// The classifier is a layer too, with filters of one pixel.
template <class Stored>
struct Weights {
  Stored stem;
  std::vector<Block<Stored>> blocks;
  Stored classifier;
};

using HostLayer = Layer<Host<4>, Host<1, float>>;

struct Job {
  Weights<HostLayer> weights;
  /// [image, height, width, channel]
  Host<4> images;
  int timedPasses;
};

struct Result {
  /// [image, 1, 1, class]
  Host<4, float> logits;
  std::string device;
  double seconds;
};

Result runOnCpu(const Job& job);

/// Nothing if there is no GPU.
std::optional<Result> runOnGpu(const Job& job);

}  // namespace resnet

#endif  // HALF_RESNET_MODEL_H
