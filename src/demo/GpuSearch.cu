// SPDX-License-Identifier: MPL-2.0
// The classifier on the GPU.

#define EIGEN_USE_GPU
#include "Classifier.h"

#include <cstdio>

namespace demo {
namespace {

class GpuBackend final : public Backend {
 public:
  std::string name() const override { return std::string("GPU, ") + stream_.deviceProperties().name; }
  Index batchSize() const override { return 2000; }

  std::unique_ptr<Search> search(Scalar scalar, const Images& train, Index count) const override {
    return makeSearch(device_, scalar, train, count);
  }

 private:
  Half::GpuStream stream_;
  Eigen::GpuDevice device_{&stream_};
};

}  // namespace

std::unique_ptr<Backend> gpuBackend() {
  try {
    return std::make_unique<GpuBackend>();
  } catch (const Half::DeviceError& error) {
    std::printf("no GPU: %s\n", error.what());
    return nullptr;
  }
}

}  // namespace demo
