// SPDX-License-Identifier: MPL-2.0
// Forced in before a program: C's headers with their macros I and B0, and the function-like macros of other programs.

#ifndef HALF_TEST_NEIGHBOURS_MACROS_H
#define HALF_TEST_NEIGHBOURS_MACROS_H

#include <complex.h>
#include <termios.h>

// The standard library is not ready for these macros either, so a program has its headers first.
#include <algorithm>
#include <chrono>
#include <functional>
#include <random>
#include <thread>
#include <vector>

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define isnan(x) ((x) != (x))

#endif  // HALF_TEST_NEIGHBOURS_MACROS_H
