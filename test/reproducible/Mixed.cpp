// SPDX-License-Identifier: MPL-2.0
// Compiled with and without HALF_REPRODUCIBLE into one program, whose guard must refuse. With only MAKES_GUARD, it must
// not compile.

#include <Half/src/Shape/Reproducible.h>

#if defined(MAKES_GUARD)
#include <cstdio>
#include <stdexcept>

int main() {
  try {
    const Half::Reproducible guard(Half::Across::Batches);
  } catch (const std::logic_error& error) {
    std::puts(error.what());
  }
}
#endif
