// SPDX-License-Identifier: MPL-2.0
// Convolutions of ResNet-50, and a depthwise one, beside the rate of Half's own large product.

#include "Peers.h"

namespace bench {
namespace {

using Half::half;
using Images = Eigen::Tensor<half, 4, Eigen::RowMajor>;

struct Filters {
  Index side, channels, outputs, size, stride, groups;
};

void measureConvolution(const Filters& f, int threads) {
  constexpr Index kImages = 8;
  const std::string group = f.groups == 1 ? "convolution" : "depthwise";
  const std::string name = std::to_string(f.side) + "^2 x " + std::to_string(f.channels) + " to " +
                           std::to_string(f.outputs) + ", " + std::to_string(f.size) + "^2 / " +
                           std::to_string(f.stride) + ", " + std::to_string(threads) + " threads";
  if (!wanted(group, name)) return;
  const Eigen::ThreadPoolDevice device(allCores().getPool(), threads);
  const Index padding = f.size / 2, side = (f.side - 1) / f.stride + 1, channels = f.channels / f.groups;
  Images x(kImages, f.side, f.side, f.channels), w(f.outputs, f.size, f.size, channels),
      y(kImages, side, side, f.outputs);
  scatter(x.data(), x.size(), 1), scatter(w.data(), w.size(), 2);
  const Half::Conv2dOptions options = {{f.stride, f.stride}, {padding, padding}, {1, 1}, f.groups};
  const auto exactAt = [&](Index at) {
    const Index output = at % f.outputs, pixel = at / f.outputs, first = output / (f.outputs / f.groups) * channels;
    double sum = 0;
    for (Index tap = 0; tap < f.size * f.size; ++tap) {
      const Index row = pixel / side % side * f.stride + tap / f.size - padding,
                  column = pixel % side * f.stride + tap % f.size - padding;
      if (std::min(row, column) < 0 || std::max(row, column) >= f.side) continue;
      for (Index c = 0; c < channels; ++c)
        sum += wide(x(pixel / side / side, row, column, first + c)) * wide(w(output, tap / f.size, tap % f.size, c));
    }
    return sum;
  };
  measure({group,
           name,
           2e-9 * static_cast<double>(y.size() * f.size * f.size * channels),
           "GFLOP/s",
           kProductTolerance,
           {{"Half", [&] { y.device(device) = Half::conv2d(x, w, options); },
             [&] { return sampledError(y.data(), y.size(), exactAt); }},
            contender<LargeProduct>("a product", device)}});
}

const Suite convolutions([] {
  for (const int threads : {1, allThreads()}) {
    measureConvolution({224, 3, 64, 7, 2, 1}, threads);
    for (Index side = 56, width = 64; side >= 7; side /= 2, width *= 2) {
      measureConvolution({side, width, width, 3, 1, 1}, threads);
      measureConvolution({side, width, 4 * width, 1, 1, 1}, threads);
      measureConvolution({side, 4 * width, width, 1, 1, 1}, threads);
      if (side < 56) measureConvolution({2 * side, width, width, 3, 2, 1}, threads);
    }
    measureConvolution({56, 144, 144, 3, 1, 144}, threads);
  }
});

}  // namespace
}  // namespace bench
