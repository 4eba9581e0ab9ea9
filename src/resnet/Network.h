// SPDX-License-Identifier: MPL-2.0
// The forward pass of ResNet-18, written once for the CPU and the GPU.
//
// Activations are half, with the channels last. Within a statement the work is in float, and is rounded once.

#ifndef HALF_RESNET_NETWORK_H
#define HALF_RESNET_NETWORK_H

#include "Model.h"

#include <chrono>
#include <limits>

namespace resnet {

/// `Machine` is one of those in ../common.
template <class Machine>
class Network {
  template <int Rank, class T = half>
  using Tensor = typename Machine::template Tensor<Rank, T>;
  using Held = Layer<Tensor<4>, Tensor<1, float>>;
  using Shape = Eigen::array<Index, 4>;

 public:
  Network(Machine& machine, const Weights<HostLayer>& weights)
      : machine_(machine), weights_{hold(weights.stem), {}, hold(weights.classifier)} {
    for (const Block<HostLayer>& block : weights.blocks) {
      weights_.blocks.push_back({hold(block.first), hold(block.second),
                                 block.shortcut ? std::optional(hold(*block.shortcut)) : std::nullopt});
    }
  }

  /// The logits, as [image, 1, 1, class].
  Tensor<4, float> forward(const Tensor<4>& images) {
    Tensor<4> x = pool(apply(weights_.stem, images, kRelu));
    for (const Block<Held>& block : weights_.blocks) {
      const Tensor<4> hidden = apply(block.first, x, kRelu);
      if (block.shortcut) x = apply(*block.shortcut, x, kLinear);
      x.device(machine_.device) = activate(convolve(block.second, hidden) + x.template cast<float>(), kRelu);
    }
    const Index count = x.dimension(0), channels = x.dimension(3);
    auto means = machine_.make(count, Index{1}, Index{1}, channels);
    means.reshape(Eigen::array<Index, 2>{count, channels}).device(machine_.device) =
        x.mean(Eigen::array<Index, 2>{1, 2});
    auto logits = make<float>(shapeAfter(weights_.classifier, means));
    logits.device(machine_.device) = convolve(weights_.classifier, means);
    return logits;
  }

 private:
  /// An activation is the least value that passes.
  static constexpr float kRelu = 0, kLinear = -std::numeric_limits<float>::infinity();

  /// Filters are square, of an odd size, and padded so that only their stride shrinks an image.
  static Shape shapeAfter(const Tensor<4>& x, Index stride, Index channels) {
    return {x.dimension(0), (x.dimension(1) - 1) / stride + 1, (x.dimension(2) - 1) / stride + 1, channels};
  }
  static Shape shapeAfter(const Held& layer, const Tensor<4>& x) {
    return shapeAfter(x, layer.stride, layer.filters.dimension(0));
  }

  /// An expression. On a GPU it is one product on tensor cores, together with whatever is applied to it.
  static auto convolve(const Held& layer, const Tensor<4>& x) {
    const Index padding = layer.filters.dimension(1) / 2;
    const Half::Conv2dOptions options = {{layer.stride, layer.stride}, {padding, padding}};
    const Shape shape = shapeAfter(layer, x);
    const auto forEachPixel = [&](const Tensor<1, float>& vector) {
      return vector.reshape(Shape{1, 1, 1, shape[3]}).broadcast(Shape{shape[0], shape[1], shape[2], 1});
    };
    return Half::conv2d(x.template cast<float>(), layer.filters.template cast<float>(), options) *
               forEachPixel(layer.scale) +
           forEachPixel(layer.shift);
  }

  template <class Sums>
  static auto activate(const Sums& sums, float least) {
    return sums.template cwiseMax<Eigen::PropagateNaN>(least).template cast<half>();
  }

  Tensor<4> apply(const Held& layer, const Tensor<4>& x, float least) {
    auto y = make<half>(shapeAfter(layer, x));
    y.device(machine_.device) = activate(convolve(layer, x), least);
    return y;
  }

  /// The largest of each 3 x 3 pixels, two apart. After a ReLU, zeros can pad them.
  Tensor<4> pool(const Tensor<4>& x) {
    constexpr Index kSize = 3, kStride = 2, kPadding = 1;
    const Shape shape = shapeAfter(x, kStride, x.dimension(3));
    auto y = make<half>(shape);
    const auto patches = x.extract_image_patches(kSize, kSize, kStride, kStride, 1, 1, 1, 1, kPadding, kPadding,
                                                 kPadding, kPadding, half(0));
    y.device(machine_.device) = patches.maximum(Eigen::array<Index, 2>{2, 3}).reshape(shape);
    return y;
  }

  template <class T>
  Tensor<4, T> make(const Shape& shape) {
    return machine_.template make<T>(shape[0], shape[1], shape[2], shape[3]);
  }

  Held hold(const HostLayer& layer) {
    return {machine_.hold(layer.filters), machine_.hold(layer.scale), machine_.hold(layer.shift), layer.stride};
  }

  Machine& machine_;
  Weights<Held> weights_;
};

/// One pass for the result, and then those that are timed.
template <class Machine>
Result run(Machine& machine, const Job& job) {
  Network<Machine> network(machine, job.weights);
  const auto images = machine.hold(job.images);
  Result result = {machine.fetch(network.forward(images)), machine.name(), 0};
  const auto start = std::chrono::steady_clock::now();
  for (int pass = 0; pass < job.timedPasses; ++pass) network.forward(images);
  machine.wait();
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

}  // namespace resnet

#endif  // HALF_RESNET_NETWORK_H
