// SPDX-License-Identifier: MPL-2.0
// The formatter, through the library that TEST_FORMAT names: fmt::format or std::format.

#include <doctest/doctest.h>

#include <string>

#include <Half/Format>

using Half::half;

TEST_CASE("the formatter is shortest unless given a precision or a type") {
  const half tenth(0.1);
  CHECK(TEST_FORMAT("{} {}", tenth, half::fromBits(0x744A)) == "0.1 17568");
  CHECK(TEST_FORMAT("{:.>+6}|{:e<5}", tenth, tenth) == "..+0.1|0.1ee");
  CHECK(TEST_FORMAT("{:.8f} {:.{}} {:e}", tenth, tenth, 5, tenth) == "0.09997559 0.099976 9.997559e-02");
  CHECK(TEST_FORMAT("{}", half::fromBits(0xFC00)) == "-inf");
}
