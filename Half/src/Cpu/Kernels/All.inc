// SPDX-License-Identifier: MPL-2.0
// The kernels, written once. A target includes this in its struct after defining the operations of Baseline.h.

// A function template cannot take its instruction set from a template argument, hence the textual inclusion.

#include "Convert.inc"
#include "Reduce.inc"
#include "Multiply.inc"
#include "Normalise.inc"
#include "Powers.inc"
#include "Sparse.inc"
#include "Attention.inc"
#include "TensorCore.inc"
