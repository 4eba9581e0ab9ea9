// SPDX-License-Identifier: MPL-2.0
// The classifier on one of Eigen's own scalars, DEMO_SCALAR. GpuPeer.cu compiles it for the GPU.

#if !defined(EIGEN_USE_GPU)
#define EIGEN_USE_THREADS
#endif
#include "Classifier.h"

namespace demo {

template <class T, class Device>
std::unique_ptr<Search> peerSearch(const Device& device, const Images& train, Index count) {
  return std::make_unique<Classifier<T, Device>>(device, train, count);
}

#if defined(EIGEN_USE_GPU)
template std::unique_ptr<Search> peerSearch<DEMO_SCALAR>(const Eigen::GpuDevice&, const Images&, Index);
#else
template std::unique_ptr<Search> peerSearch<DEMO_SCALAR>(const Eigen::ThreadPoolDevice&, const Images&, Index);
#endif

}  // namespace demo
