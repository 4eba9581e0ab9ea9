// SPDX-License-Identifier: MPL-2.0
// Everything that Eigen does to halves one coefficient at a time.

#ifndef HALF_CORE_COEFFICIENTS_ALL_H
#define HALF_CORE_COEFFICIENTS_ALL_H

#include "Packets.h"
#include "Casts.h"
#include "IntegerCasts.h"
#include "Numext.h"
#include "Functors.h"
#include "SpecialFunctions.h"
#include "Generators.h"
#include "IntegerScalars.h"

#endif  // HALF_CORE_COEFFICIENTS_ALL_H
