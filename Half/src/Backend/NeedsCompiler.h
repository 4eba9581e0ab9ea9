// SPDX-License-Identifier: MPL-2.0
// Refuses a compiler that cannot build Half. After HALF_REFUSED the module headers include nothing more, so that the
// error which names the cause is the only one of ours.

#ifndef HALF_BACKEND_NEEDS_COMPILER_H
#define HALF_BACKEND_NEEDS_COMPILER_H

// The oldest that have __builtin_bit_cast.
#if defined(__clang__) ? __clang_major__ < 9 : __GNUC__ < 11
#define HALF_REFUSED
#error "Half needs g++ 11 or clang 9, or later"
#elif __cplusplus < 201703L
#define HALF_REFUSED
#error "Half needs C++17 or later: build with -std=c++17"
#endif

#endif  // HALF_BACKEND_NEEDS_COMPILER_H
