// SPDX-License-Identifier: MPL-2.0
// The type's behaviour that no table covers, and the faults that users of other libraries reported.

#include <doctest/doctest.h>

#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <unordered_set>

#include <Half/Scalar>

#include "Constants.h"

namespace {

using Half::half;
using Half::half2;
using Half::Rounding;
using Half::internal::bitCast;
using Limits = std::numeric_limits<half>;
using Half::literals::operator""_h;

/// A half that the compiler cannot see through.
half unknown(std::uint16_t bits) {
  const volatile std::uint16_t stored = bits;
  return half::fromBits(stored);
}

template <class T, class = void>
constexpr bool kTakenByStdExp = false;
template <class T>
constexpr bool kTakenByStdExp<T, std::void_t<decltype(std::exp(T()))>> = true;
template <class T, class = void>
constexpr bool kMixesWithZero = false;
template <class T>
constexpr bool kMixesWithZero<T, std::void_t<decltype(true ? T() : 0)>> = true;
static_assert(kTakenByStdExp<float> && !kTakenByStdExp<half> && kMixesWithZero<float> && !kMixesWithZero<half>);
static_assert(half(1.5L).bits() == 0x3E00 && isinf(half(LDBL_MAX)) && half(-LDBL_MIN).bits() == 0x8000);

TEST_CASE("conversions round once, and keep NaN and overflow apart") {
  const volatile double nearTie = 63343.99805, lowPayload = bitCast<double>(std::uint64_t{0x7FF0000000000001});
  const volatile float belowOverflow = 65519, overflow = 65520;
  const volatile std::int64_t wide = 4294967297;
  CHECK(half(nearTie).bits() == 0x7BBB);
  CHECK(half(belowOverflow).bits() == 0x7BFF);
  CHECK(half(overflow).bits() == 0x7C00);
  CHECK(isnan(half(lowPayload)));
  CHECK(half(wide).bits() == 0x7C00);
  CHECK(static_cast<int>(unknown(0x7E00)) == 0);
  CHECK(static_cast<int>(unknown(0x7C00)) == INT_MAX);
}

TEST_CASE("results are not rounded twice through float") {
  CHECK(exp(unknown(0x1F79)).bits() == 0x3C07);
  CHECK((unknown(0x0001) + 2049).bits() == 0x6801);
  CHECK((unknown(0x06BB) * 11891).bits() == 0x3CE3);
  CHECK((unknown(0x3A11) / 8783).bits() == 0x05A9);
}

TEST_CASE("a long double is rounded once, in every direction") {
  int wrong = 0;
  for (unsigned magnitude = 0; magnitude < 0x7BFF; ++magnitude) {
    const unsigned inner = magnitude | (magnitude % 3 == 0 ? 0x8000 : 0), outer = inner + 1;
    const long double near = half::fromBits(inner), far = half::fromBits(outer), tie = (near + far) / 2;
    wrong += half(std::nextafter(tie, near)).bits() != inner;
    wrong += half(std::nextafter(tie, far)).bits() != outer;
    wrong += half(tie).bits() != (inner % 2 == 0 ? inner : outer);
    wrong += Half::convert<half, Rounding::TowardZero>(std::nextafter(far, near)).bits() != inner;
    const long double justOutside = std::nextafter(near, far);
    wrong += Half::convert<half, Rounding::Up>(justOutside).bits() != (far > 0 ? outer : inner);
    wrong += Half::convert<half, Rounding::Down>(justOutside).bits() != (far > 0 ? inner : outer);
  }
  CHECK(wrong == 0);
  const volatile long double huge = LDBL_MAX;
  CHECK(half(huge).bits() == 0x7C00);
  CHECK(Half::convert<half, Rounding::Down>(huge).bits() == 0x7BFF);
  CHECK(isnan(half(static_cast<long double>(unknown(0x7E00)))));
}

TEST_CASE("every kind of integer converts") {
  enum { kThree = 3 };
  CHECK(half(kThree) * kThree == 9);
  CHECK(half('A') == 65);
  CHECK(half(__int128_t{1} << 100).bits() == 0x7C00);
  CHECK(unknown(0x3C00) / (__uint128_t{1} << 64) == 0);
  CHECK(static_cast<__int128_t>(unknown(0xFBFF)) == -65504);
  CHECK(unknown(0x4000) + true == 3);
  CHECK(unknown(0x6800) < std::ptrdiff_t{2049});
  CHECK(lround(2.5_h) == 3);
  CHECK(llrint(2.5_h) == 2);
}

TEST_CASE("compound assignment takes halves, integers and wider types on either side") {
  half h = 1_h;
  CHECK(h++ == 1);
  CHECK((h += 2) == 4);
  CHECK((h *= 0.5F) == 2);
  CHECK((h -= 0.25) == 1.75);
  CHECK((h /= 0.5L) == 3.5L);
  CHECK(h-- == 3.5F);
  float f = 4096;
  CHECK((f += h) == 4098.5F);
  CHECK(min(h, 1_h) == 1);
  CHECK(max(h, 1_h) == 2.5);
  CHECK(pow(h, 2.0) == 6.25);
}

TEST_CASE("volatile halves can be read and written") {
  volatile half h = 1_h;
  volatile half2 pair = half2(1, 2);
  h = h + h;
  pair = pair * h;
  CHECK(half(h) == 2);
  CHECK(half2(pair) == half2(2, 4));
}

TEST_CASE("sign operations keep the payload of a NaN") {
  const half nan = unknown(0x7C15);
  CHECK((-nan).bits() == 0xFC15);
  CHECK(abs(-nan).bits() == 0x7C15);
  CHECK(copysign(nan, -1_h).bits() == 0xFC15);
  CHECK(abs(-half2(nan)).bits() == 0x7C157C15);
}

TEST_CASE("both zeros are equal and hash alike") {
  CHECK(unknown(0x0000) == unknown(0x8000));
  CHECK(std::hash<half>()(unknown(0x0000)) == std::hash<half>()(unknown(0x8000)));
  CHECK(std::unordered_set<half>{0_h, -0_h, 1_h, -1_h}.size() == 3);
}

TEST_CASE("the C names are the same functions") {
  CHECK(fabsh(-2_h) == 2);
  CHECK(exph(1_h).bits() == 0x4170);
  CHECK(logh(2_h).bits() == 0x398C);
  CHECK(sqrth(9_h) == 3);
  CHECK(powh(2_h, 5_h) == 32);
  CHECK(floorh(2.5_h) == 2);
  CHECK(ceilh(2.5_h) == 3);
}

TEST_CASE("half2 keeps its lanes in memory order") {
  struct Floats {
    float x, y;
  };
  const half2 pair(1.0F, 2.0F);
  CHECK(pair.bits() == 0x40003C00);
  CHECK(reinterpret_cast<const half*>(&pair)[1] == 2);
  CHECK(pair.swapped() == half2(2, 1));
  CHECK(half2(pair.high()) == half2(2_h, 2_h));
  CHECK(Half::convert<Floats>(pair).y == 2);
  CHECK(half2(63343.99805, 0).low().bits() == 0x7BBB);
  CHECK(complexFma(pair, half2(3, 4), half2(10, 20)) == half2(5, 30));
}

TEST_CASE("half2 compares by lane, as a mask and as a whole") {
  using Half::Relation;
  const half2 pair(1, 3), two(2_h), withNan(1_h, Limits::quiet_NaN());
  CHECK(Half::compareMask<Relation::Less>(pair, two) == 0x0000FFFF);
  CHECK(Half::compareAll<Relation::LessOrUnordered>(withNan, two));
  CHECK(!Half::compareAll<Relation::Less>(withNan, two));
  CHECK(isnan(withNan) == half2(0, 1));
  CHECK(pair != half2(1, 4));
  CHECK(pair <= half2(1, 4));
  CHECK(!(pair < half2(1, 4)));
  CHECK(half2(2, 4) > pair);
}

template <class Result>
Result appliedToFour(Result (*function)(half)) {
  return function(half(4));
}

TEST_CASE("math functions are no templates, so their types can be deduced") {
  const auto root = Half::sqrth;
  CHECK(root(half(9)) == 3);
  CHECK(appliedToFour(Half::log2) == 2);
}

#if defined(HALF_HAS_FLOAT16)
TEST_CASE("_Float16 is exchanged bit for bit, and viewed in place") {
  __extension__ using Native = _Float16;
  Native natives[] = {Half::convert<Native>(unknown(0x7C15)), Half::convert<Native>(1.5_h)};
  CHECK(half(natives[0]).bits() == 0x7C15);
  Half::view<half>(natives)[1] *= 2;
  CHECK(static_cast<float>(natives[1]) == 3);
}
#endif

}  // namespace
