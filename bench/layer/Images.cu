// SPDX-License-Identifier: MPL-2.0
// Convolutions and pooling as C functions, for layer.py.

#include "Tensors.h"

namespace bench {

extern "C" {

/// With a `bias`, the `residual` and a ReLU follow.
void conv2d(half* out, half* x, half* w, half* bias, half* residual, Index images, Index side, Index channels,
            Index outputs, Index size, Index stride, Index groups) {
  const Index reduced = (side - 1) / stride + 1, pixels = images * reduced * reduced;
  const auto input = tensor(x, images, side, side, channels),
             filters = tensor(w, outputs, size, size, channels / groups);
  const auto sums = Half::conv2d(input, filters, {{stride, stride}, {size / 2, size / 2}, {1, 1}, groups})
                        .reshape(Eigen::array<Index, 2>{pixels, outputs});
  if (bias == nullptr) {
    tensor(out, pixels, outputs).device(gpu()) = sums;
  } else {
    tensor(out, pixels, outputs).device(gpu()) =
        (sums + forEachRow(bias, pixels, outputs) + tensor(residual, pixels, outputs)).cwiseMax(half(0));
  }
}

void pool(half* out, half* x, Index images, Index side, Index channels, Index size, Index stride, Index mean) {
  const Index padding = (size - 1) / 2, reduced = (side + 2 * padding - size) / stride + 1;
  const half filler = mean != 0 ? half(0) : -std::numeric_limits<half>::infinity();
  const auto input = tensor(x, images, side, side, channels);
  const auto patches =
      input.extract_image_patches(size, size, stride, stride, 1, 1, 1, 1, padding, padding, padding, padding, filler);
  const Eigen::array<Index, 2> taps = {2, 3};
  auto result = tensor(out, images, reduced * reduced, channels);
  if (mean != 0) {
    result.device(gpu()) = patches.mean(taps);
  } else {
    result.device(gpu()) = patches.maximum(taps);
  }
}
}

}  // namespace bench
