// SPDX-License-Identifier: MPL-2.0
// The distributions.

#include <doctest/doctest.h>

#include <cmath>
#include <map>
#include <random>
#include <sstream>
#include <stdexcept>

#include <Half/Random>

namespace {

using Half::half;
using Half::NormalDistribution;
using Half::UniformDistribution;

TEST_CASE("ten million uniform values stay in [0, 1) and fill it evenly") {
  constexpr int kCount = 10'000'000;
  std::mt19937_64 engine(1);
  UniformDistribution uniform;
  int outside = 0, belowQuarter = 0, largest = 0;
  for (int i = 0; i < kCount; ++i) {
    const unsigned bits = uniform(engine).bits();
    outside += bits >= 0x3C00;
    belowQuarter += bits < 0x3400;
    largest += bits == 0x3BFF;
  }
  CHECK(outside == 0);
  // Within five standard deviations.
  CHECK(std::abs(belowQuarter - kCount / 4) < 6850);
  CHECK(std::abs(largest - kCount / 2048) < 350);
}

TEST_CASE("a half is as likely as the gap above it is wide") {
  std::minstd_rand engine(2);
  UniformDistribution uniform(-2050.5, -2046);
  std::map<int, int> counts;
  for (int i = 0; i < 40000; ++i) ++counts[static_cast<int>(uniform(engine))];
  CHECK(counts.size() == 3);
  CHECK(std::abs(counts[-2050] - 20000) < 500);
  CHECK(std::abs(counts[-2047] - 10000) < 450);
  CHECK(uniform.min() == -2050);
  CHECK(uniform.max() == -2047);
  CHECK(UniformDistribution(-1e9, 1e9).min() == -65504);
  CHECK(UniformDistribution(-1e9, 1e9).max() == 65504);
}

TEST_CASE("a range without a half is refused") {
  CHECK_THROWS_AS(UniformDistribution(1, 1), std::invalid_argument);
  CHECK_THROWS_AS(UniformDistribution(2, 1), std::invalid_argument);
  CHECK_THROWS_AS(UniformDistribution(2048.5, 2049.5), std::invalid_argument);
  CHECK_THROWS_AS(UniformDistribution(half::fromBits(0x7E00), 1), std::invalid_argument);
}

TEST_CASE("normal values have the given mean and deviation") {
  constexpr int kCount = 200000;
  std::mt19937 engine(3);
  NormalDistribution normal(3, 2);
  double sum = 0, squares = 0;
  for (int i = 0; i < kCount; ++i) {
    const double offset = normal(engine) - 3.0;
    sum += offset;
    squares += offset * offset;
  }
  CHECK(std::fabs(sum / kCount) < 0.023);
  CHECK(std::fabs(squares / kCount - 4) < 0.064);
}

TEST_CASE_TEMPLATE("a distribution can be saved, compared and given parameters", D, UniformDistribution,
                   NormalDistribution) {
  std::mt19937 engine(4), twin(4);
  D original(2, 5), restored;
  CHECK(original != restored);
  CHECK(restored(engine, original.param()) == D(original.param())(twin));
  std::stringstream stream;
  stream << original;
  stream >> restored;
  CHECK(original == restored);
}

}  // namespace
