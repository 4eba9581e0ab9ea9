// SPDX-License-Identifier: MPL-2.0
// Takes the place of GpuSearch.cu in a build without a GPU compiler.

#include "Search.h"

namespace demo {

std::unique_ptr<Backend> gpuBackend() { return nullptr; }

}  // namespace demo
