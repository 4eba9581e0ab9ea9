// SPDX-License-Identifier: MPL-2.0
// Takes the place of Gpu.cu in a build without a GPU compiler.

#include "Job.h"

bool llama::runOnGpu(const Job& /*job*/) { return false; }
