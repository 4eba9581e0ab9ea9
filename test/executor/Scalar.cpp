// SPDX-License-Identifier: MPL-2.0
// Runs AMD's scalar back end on __fp16, which clang has on a CPU too, with models of the two instructions that its
// quotient needs. The oracle is the compiler's own rounding of a double.

#include <Half/src/Backend/Macros.h>
#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

namespace {

int reciprocalError = 0;

/// v_rcp_f32, which is within one unit in the last place.
float reciprocal(float x) {
  const float nearest = 1 / x;
  return std::isnormal(nearest) ? __builtin_bit_cast(float, __builtin_bit_cast(int, nearest) + reciprocalError)
                                : nearest;
}

/// v_div_fixup_f16
_Float16 fixUp(float quotient, float denominator, float numerator) {
  const auto special = [](float x) { return x == 0 || !std::isfinite(x); };
  const float rough = numerator / denominator;
  return static_cast<_Float16>(special(numerator) || special(denominator) ? rough : std::copysign(quotient, rough));
}

}  // namespace

// x86 has no register class for these.
namespace Half::HALF_ISA::internal {
inline _Float16 opaque(_Float16 x) { return x; }
inline void hide(_Float16&, _Float16&) {}
}  // namespace Half::HALF_ISA::internal

#define __builtin_amdgcn_rcpf reciprocal
#define __builtin_amdgcn_div_fixuph fixUp
#define HALF_HIP_FP16
#include <Half/src/Backend/Hip.h>

namespace Half::HALF_ISA::internal {
namespace {

double valueOf(Bits a) { return bitCast<_Float16>(a); }

bool isRounded(Bits actual, double exact) {
  return std::isnan(exact) ? isNan(actual) : actual == bitCast<Bits>(static_cast<_Float16>(exact));
}

/// Every subnormal, every significand, the special values, and others of any size.
std::vector<Bits> operands() {
  std::vector<Bits> all = {0x8000, 0x8001, 0x0400, 0x7BFF, 0xFBFF, 0x7C00, 0xFC00, 0x7E00, 0x7C01};
  std::mt19937 random(7);
  for (Bits fraction = 0; fraction < 0x400; ++fraction) {
    all.insert(all.end(), {fraction, static_cast<Bits>(kOne | fraction), static_cast<Bits>(random())});
  }
  return all;
}

template <class Right>
int countWrong(Right right) {
  const std::vector<Bits> all = operands();
  int wrong = 0;
  for (const Bits a : all) {
    for (const Bits b : all) wrong += right(a, b, valueOf(a), valueOf(b)) ? 0 : 1;
  }
  return wrong;
}

TEST_CASE("a quotient is rounded correctly, whichever way the reciprocal errs") {
  for (reciprocalError = -1; reciprocalError <= 1; ++reciprocalError) {
    CHECK(countWrong([](Bits a, Bits b, double x, double y) { return isRounded(backend::divide(a, b), x / y); }) == 0);
  }
}

TEST_CASE("sums, differences and products are rounded correctly, alone and in pairs") {
#define CHECK_OPERATION(name, op)                                                            \
  CHECK(countWrong([](Bits a, Bits b, double x, double y) {                                  \
          const PairBits both = backend::name##Pair(pairOf(a, b), pairOf(b, a));             \
          return isRounded(backend::name(a, b), x op y) && isRounded(lowOf(both), x op y) && \
                 isRounded(highOf(both), y op x);                                            \
        }) == 0)
  CHECK_OPERATION(add, +);
  CHECK_OPERATION(subtract, -);
  CHECK_OPERATION(multiply, *);
#undef CHECK_OPERATION
}

}  // namespace
}  // namespace Half::HALF_ISA::internal
