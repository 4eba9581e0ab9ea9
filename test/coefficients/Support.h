// SPDX-License-Identifier: MPL-2.0
// Operands that cover every half, and a comparison with the scalar, which test/scalar checks against MPFR.

#ifndef HALF_TEST_COEFFICIENTS_SUPPORT_H
#define HALF_TEST_COEFFICIENTS_SUPPORT_H

#include <doctest/doctest.h>

#include <Half/Core>
#include <cstdint>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include "../scalar/Inputs.h"

namespace test {

using Eigen::Index;
using Half::half;
using Array = Eigen::Array<half, Eigen::Dynamic, 1>;

/// `first` holds every half, against random partners; then come the scalar's sample of pairs, with all edge values.
struct Operands {
  Array first, second;

  Operands() {
    std::vector<Input> all = inputs(Domain::Halves);
    std::mt19937 random(1);
    for (Input& input : all) input.b = static_cast<std::uint16_t>(random());
    for (const Input& input : inputs(Domain::Pairs)) all.push_back(input);
    // An odd count leaves a tail after the last packet.
    all.resize(all.size() | 1);
    first.resize(static_cast<Index>(all.size()));
    second.resize(first.size());
    for (Index i = 0; i < first.size(); ++i) {
      first(i) = half::fromBits(all[i].a);
      second(i) = half::fromBits(all[i].b);
    }
  }
};

inline const Operands& operands() {
  static const Operands shared;
  return shared;
}

inline unsigned canonical(half a) { return isnan(a) ? 0x7E00 : a.bits(); }
inline unsigned canonical(bool holds) { return holds; }
inline unsigned canonical(int n) { return n; }
inline unsigned canonical(float x) { return isnan(half(x)) ? 0 : Half::internal::bitCast<unsigned>(x); }

/// Describes the first of `count` results that is not `expected` of its operands, or is empty.
template <class T>
HALF_NOINLINE std::string firstMismatch(const T* results, Index count, T (*expected)(half, half)) {
  for (Index i = 0; i < count; ++i) {
    const half a = operands().first(i), b = operands().second(i);
    if (canonical(results[i]) == canonical(expected(a, b))) continue;
    char text[80];
    std::snprintf(text, sizeof text, "for %04X and %04X: %X, not %X", a.bits(), b.bits(), canonical(results[i]),
                  canonical(expected(a, b)));
    return text;
  }
  return "";
}

}  // namespace test

/// Checks an expression of the arrays or tensors x and y against one of their coefficients a and b. `evaluate` is the
/// test file's way to turn an expression into storage.
#define CHECK_MAP(expression, ...)                                                                    \
  do {                                                                                                \
    const auto results = evaluate(expression);                                                        \
    const auto scalar = []([[maybe_unused]] half a, [[maybe_unused]] half b) { return __VA_ARGS__; }; \
    CHECK_MESSAGE(firstMismatch(results.data(), results.size(), +scalar) == "", #expression);         \
  } while (false)
#define CHECK_METHOD(name) CHECK_MAP(x.name(), name(a))

#endif  // HALF_TEST_COEFFICIENTS_SUPPORT_H
