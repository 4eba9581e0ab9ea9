// SPDX-License-Identifier: MPL-2.0
// What must hold at compile time, for every compiler and in both passes of a GPU compiler.

#ifndef HALF_TEST_SCALAR_CONSTANTS_H
#define HALF_TEST_SCALAR_CONSTANTS_H

#include <cstdint>
#include <limits>
#include <type_traits>

#include <Half/Scalar>

namespace test::constants {

using Half::half;
using Half::half2;
using Half::Rounding;
using Half::literals::operator""_h;

static_assert(sizeof(half) == 2 && alignof(half) == 2 && std::is_trivial_v<half> && std::is_standard_layout_v<half>);
static_assert(sizeof(half2) == 4 && alignof(half2) == 4 && std::is_trivial_v<half2> &&
              std::is_standard_layout_v<half2>);

static_assert(std::is_convertible_v<half, float> && std::is_convertible_v<half, double>);
static_assert(!std::is_convertible_v<half, int> && !std::is_convertible_v<half, bool>);
static_assert(!std::is_convertible_v<float, half> && !std::is_convertible_v<int, half>);
static_assert(std::is_same_v<decltype(half() + 1), half> && std::is_same_v<decltype(1UL * half()), half>);
static_assert(std::is_same_v<decltype(half() + 1.0F), float> && std::is_same_v<decltype(1.0 / half()), double>);
static_assert(std::is_same_v<decltype(pow(half(), 2.0F)), float> && std::is_same_v<decltype(fmax(half(), 0)), half>);

static_assert(half{}.bits() == 0 && half(true).bits() == 0x3C00 && half(0.1).bits() == 0x2E66);
static_assert(half(63343.99805).bits() == 0x7BBB && half(65519.F).bits() == 0x7BFF && half(65520.F).bits() == 0x7C00);
static_assert(half(std::int64_t{4294967297}).bits() == 0x7C00);
static_assert(Half::convert<half, Rounding::Up>(1e-30).bits() == 1 && Half::convert<int, Rounding::Down>(-0.5_h) == -1);
static_assert(static_cast<float>(half::fromBits(1)) == 0x1p-24F && static_cast<int>(2.75_h) == 2);

static_assert(1.5_h + 2_h == 3.5_h && 1_h - 3_h == -2 && 3_h * 0.5_h == 1.5F && (1_h / 3_h).bits() == 0x3555);
static_assert(isinf(1_h / 0_h) && isnan(0_h / 0_h) && isinf(60000_h * 2_h) && signbit(-1_h * 0_h));
static_assert(half(60000) / 120000 == 0.5_h && (half::fromBits(1) + 2049).bits() == 0x6801);
static_assert(fma(1.001_h, 0.999_h, -1_h).bits() == 0x8010 && addSat(1_h, 1_h) == 1 && floor(-1.5_h) == -2);
static_assert((half2(1, 2) * half2(3.F, 4.F) + 1_h).high() == 9);

// Just above a tie, by less than long double resolves.
static_assert((1.00048828125000000000000000000000001_h).bits() == 0x3C01 && (1.00048828125_h).bits() == 0x3C00);
static_assert((0x1.8p1_h).bits() == 0x4200 && 1'024.0_h == 1024 && 0b101_h == 5 && 010_h == 8 && isinf(1e9_h));

using Limits = std::numeric_limits<const volatile half>;
static_assert(Limits::is_specialized && Limits::is_iec559 && Limits::digits == 11 && Limits::max_digits10 == 5);
static_assert(Limits::epsilon().bits() == 0x1400 && Limits::epsilon() == nextafter(1_h, 2_h) - 1);
static_assert(Limits::max() == 65504 && Limits::lowest() == -65504 && Limits::round_error() == 0.5);
static_assert(Limits::min() == 0x1p-14 && Limits::denorm_min() == 0x1p-24 && isinf(Limits::infinity()));
static_assert(Limits::min_exponent == ilogb(Limits::min()) + 1 && Limits::max_exponent == ilogb(Limits::max()) + 1);
static_assert(isnan(Limits::quiet_NaN()) && (Limits::quiet_NaN().bits() & 0x200) != 0);
static_assert(isnan(Limits::signaling_NaN()) && (Limits::signaling_NaN().bits() & 0x200) == 0);

}  // namespace test::constants

#endif  // HALF_TEST_SCALAR_CONSTANTS_H
