// SPDX-License-Identifier: MPL-2.0
// Passes halves by value to and from an object of another compiler.

#include <doctest/doctest.h>

#include <Half/Scalar>

Half::half TEST_CALLEE(Half::half a, float f, Half::half2 pair, Half::half b);

TEST_CASE("compilers agree on the calling convention") {
  CHECK(TEST_CALLEE(Half::half(3), 5, Half::half2(100, 7), Half::half(0.5)).bits() == 0x4D60);
}
