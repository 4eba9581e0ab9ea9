// SPDX-License-Identifier: MPL-2.0
// A GPU compiler must also cope with a global type half, and macros min and max.

#include "Neighbours.cpp"  // NOLINT(bugprone-suspicious-include): the same test for another compiler
