// SPDX-License-Identifier: MPL-2.0
// Compares many results at once, and describes the first few that differ.

#ifndef HALF_TEST_SCALAR_MISMATCHES_H
#define HALF_TEST_SCALAR_MISMATCHES_H

#include <cstddef>
#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

#include "Inputs.h"

namespace test {

/// Empty if `actual(i) == expected(i)` for every input.
template <class Actual, class Expected>
std::string mismatches(const std::string& name, const std::vector<Input>& all, Actual actual, Expected expected) {
  std::ostringstream text;
  std::size_t count = 0;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::uint64_t got = actual(i), wanted = expected(i);
    if (got == wanted || ++count > 6) continue;
    text << std::hex << "\n  a=" << all[i].a << " b=" << all[i].b << " c=" << all[i].c << " word=" << all[i].word
         << ": got " << got << ", expected " << wanted;
  }
  return count == 0 ? "" : name + " is wrong for " + std::to_string(count) + " inputs:" + text.str();
}

}  // namespace test

#endif  // HALF_TEST_SCALAR_MISMATCHES_H
