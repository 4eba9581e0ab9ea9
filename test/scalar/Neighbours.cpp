// SPDX-License-Identifier: MPL-2.0
// Our headers in a program that has taken the names half, min and max for itself.

#include <doctest/doctest.h>

#include <cmath>

struct half {
  int unrelated;
};
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))

#include <Half/Format>
#include <Half/Random>
#include <Half/Scalar>

TEST_CASE("a global type half and macros min and max are left alone") {
  CHECK(max(half{2}.unrelated, min(3, 4)) == 3);
  CHECK((std::numeric_limits<Half::half>::max)() == 65504);
}
