// SPDX-License-Identifier: MPL-2.0
// Takes the place of Gpu.cu in a build without a GPU compiler.

#include "Model.h"

std::optional<resnet::Result> resnet::runOnGpu(const Job& /*job*/) { return std::nullopt; }
