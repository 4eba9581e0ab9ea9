// SPDX-License-Identifier: MPL-2.0
// The classifier on all of the CPU's cores.

#define EIGEN_USE_THREADS
#include "Classifier.h"

#include <thread>

namespace demo {
namespace {

class CpuBackend final : public Backend {
 public:
  std::string name() const override { return "CPU, " + std::to_string(pool_.NumThreads()) + " threads"; }
  Index batchSize() const override { return 500; }

  std::unique_ptr<Search> search(Scalar scalar, const Images& train, Index count) const override {
    return makeSearch(device_, scalar, train, count);
  }

 private:
  Eigen::ThreadPool pool_{std::max(1, static_cast<int>(std::thread::hardware_concurrency()))};
  Eigen::ThreadPoolDevice device_{&pool_, pool_.NumThreads()};
};

}  // namespace

std::unique_ptr<Backend> cpuBackend() { return std::make_unique<CpuBackend>(); }

}  // namespace demo
