// SPDX-License-Identifier: MPL-2.0
// Built by each of the other compilers, under the name TEST_CALLEE, for Abi.cpp to call.

#include <Half/Scalar>

Half::half TEST_CALLEE(Half::half a, float f, Half::half2 pair, Half::half b) {
  return a * Half::half(f) + pair.high() - b;
}
