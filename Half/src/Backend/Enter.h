// SPDX-License-Identifier: MPL-2.0
// A module header includes this before its parts and Leave.h after them. It has no guard, since modules nest.

// Programs, and C's headers, make macros of these. They would break our code and the standard headers that we include.
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("isnan")
#pragma push_macro("isinf")
#pragma push_macro("isfinite")
#pragma push_macro("isnormal")
#pragma push_macro("signbit")
#pragma push_macro("fpclassify")
#undef min
#undef max
#undef isnan
#undef isinf
#undef isfinite
#undef isnormal
#undef signbit
#undef fpclassify

// Our arithmetic on bits and within tiles narrows on purpose, and indices are signed as Eigen's are.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
