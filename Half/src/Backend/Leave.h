// SPDX-License-Identifier: MPL-2.0
// Gives the program back the macros and warnings that Enter.h took.

#pragma GCC diagnostic pop

#pragma pop_macro("fpclassify")
#pragma pop_macro("signbit")
#pragma pop_macro("isnormal")
#pragma pop_macro("isfinite")
#pragma pop_macro("isinf")
#pragma pop_macro("isnan")
#pragma pop_macro("max")
#pragma pop_macro("min")
