// SPDX-License-Identifier: MPL-2.0
// einsum, softmax, logSoftmax and layerNorm on the CPU.

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

#include "Support.h"

namespace test {
namespace {

using Eigen::Tensor;

/// `text` gives three letters from a to e to each operand and to the result.
template <int Layout>
void checkEinsum(Generator& random, const std::string& text, const std::array<Index, 5>& extents) {
  using Three = Eigen::array<Index, 3>;
  const auto pick = [&](int at, const std::array<Index, 5>& values) {
    return Three{values[text[at] - 'a'], values[text[at + 1] - 'a'], values[text[at + 2] - 'a']};
  };
  Tensor<half, 3, Layout> a(pick(0, extents)), b(pick(4, extents)), c(pick(9, extents));
  random.fillIntegers(a, 20);
  random.fillIntegers(b, 20);
  Tensor<double, 3, Layout> exact(c.dimensions());
  exact.setZero();
  std::array<Index, 5> at{}, limits = extents;
  for (int i = 0; i < 5; ++i) limits[i] = text.find(static_cast<char>('a' + i)) == std::string::npos ? 1 : limits[i];
  for (int carry = 0; carry < 5;) {
    exact(pick(9, at)) += valueOf(a(pick(0, at))) * valueOf(b(pick(4, at)));
    for (carry = 0; carry < 5 && ++at[carry] == limits[carry]; ++carry) at[carry] = 0;
  }
  CAPTURE(text);
  forEachTarget([&] {
    c.device(threads(7)) = Half::einsum<3>(text, a, b);
    CHECK(countWrong(c, exact) == 0);
  });
}

TEST_CASE_TEMPLATE("einsum equals the integer sum", Layout, ColMajor, RowMajor) {
  Generator random(1);
  // The last two sum an index that only one operand has.
  for (const char* text : {"abc,acd->abd", "bca,dca->dab", "abc,abc->abc", "abc,abd->dba", "abe,cde->cab"}) {
    checkEinsum<Layout::value>(random, text, {300, 2, 3, 4, 2});
    checkEinsum<Layout::value>(random, text, {3, 19, 33, 9, 4});
    checkEinsum<Layout::value>(random, text, {40, 1, 300, 1, 3});
  }
}

TEST_CASE("einsum implies its result, widens, and is an expression") {
  Tensor<half, 2> a(2, 3), b(3, 4);
  a.setConstant(half(300));
  b.setConstant(half(200));
  const Tensor<float, 2> wide = Half::einsum<2>("kj, ji", a.cast<float>(), b.cast<float>()) + 1.0F;
  CHECK((wide.dimension(0) == 4 && wide.dimension(1) == 2));
  CHECK(wide(3, 1) == 180001);
}

TEST_CASE("einsum sums a lone index first, past the largest half") {
  // Term by term, this would be 10^13 multiply-adds.
  constexpr Eigen::Index kRows = 200, kLength = 16384;
  Tensor<half, 2> a(kRows, kLength), b(kRows, kLength);
  a.setConstant(half(1024));
  b.setZero();
  b.chip(7, 1).setConstant(half(0x1p-12));
  const Tensor<half, 2> c = Half::einsum<2>("ij,kl->ik", a, b);
  CHECK(std::count(c.data(), c.data() + c.size(), half(4096)) == kRows * kRows);
}

TEST_CASE("a bad einsum text says what is wrong") {
  Tensor<half, 2> a(2, 3), c;
  a.setZero();
  const auto says = [&](const char* text, const char* part) {
    try {
      c = Half::einsum<2>(text, a, a);
    } catch (const std::invalid_argument& error) {
      return std::string(error.what()).find(part) != std::string::npos && c.size() == 0;
    }
    return false;
  };
  CHECK(says("...j,jk->...k", "ellipsis"));
  CHECK(says("ii,ij->ij", "index i appears twice in the first operand"));
  CHECK(says("ij,kj->kk", "index k appears twice in the result"));
  CHECK(says("ijk,jk->ik", "the first operand has rank 2, but the text gives it 3 indices"));
  CHECK(says("ij,kj->i", "the result has rank 2"));
  CHECK(says("ij->ji", "two operands are needed"));
  CHECK(says("i1,jk->ik", "'1'"));
  CHECK(says("ij,kj->iz", "index z of the result is in neither operand"));
  CHECK(says("ij,jk->ik", "einsum \"ij,jk->ik\": index j is 3 in the first operand and 2 in the second"));
}

/// The largest distance from the exact values, in units in the last place of half.
double worstError(const half* actual, const std::vector<double>& exact) {
  double worst = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    if (actual[i].bits() == nearestBits(exact[i])) continue;
    const double unit = std::ldexp(1, std::max(std::ilogb(exact[i]), -14) - 10);
    worst = isNaN(actual[i]) ? 1e9 : std::max(worst, std::fabs(valueOf(actual[i]) - exact[i]) / unit);
  }
  return worst;
}

TEST_CASE("softmax, logSoftmax and layerNorm are within 1 ulp along any axis") {
  Generator random(2);
  const double ranges[][2] = {{-1, 1}, {-12, 12}, {1000, 1004}, {-1e-4, 1e-4}, {-6e4, 6e4}};
  for (int trial = 0; trial < 25; ++trial) {
    const bool isLong = trial % 12 == 0;
    const Index inner = trial % 2 == 0 ? 1 : random.size(150), length = isLong ? 70001 : random.size(130);
    Tensor<half, 3> x(inner, length, isLong ? 1 : random.size(5)), y(x.dimensions());
    random.fill(x, ranges[trial % 5][0], ranges[trial % 5][1]);

    std::vector<double> soft(x.size()), logSoft(x.size()), layer(x.size());
    for (Index line = 0; line < x.size() / length; ++line) {
      const auto at = [&](Index i) { return line % inner + inner * (i + length * (line / inner)); };
      Index top = 0;
      double mean = 0, variance = 0, rest = 0;
      for (Index i = 0; i < length; ++i) mean += x(at(i)), top = x(at(i)) > x(at(top)) ? i : top;
      mean /= static_cast<double>(length);
      const double highest = x(at(top));
      for (Index i = 0; i < length; ++i) {
        variance += (x(at(i)) - mean) * (x(at(i)) - mean) / static_cast<double>(length);
        rest += i == top ? 0 : std::exp(x(at(i)) - highest);
      }
      for (Index i = 0; i < length; ++i) {
        logSoft[at(i)] = x(at(i)) - highest - std::log1p(rest);
        soft[at(i)] = std::exp(logSoft[at(i)]);
        layer[at(i)] = (x(at(i)) - mean) / std::sqrt(variance + 1e-7F);
      }
    }

    CAPTURE(trial);
    forEachTarget([&] {
      y.device(threads(7)) = Half::softmax(x, 1);
      CHECK(worstError(y.data(), soft) < 1);
      y = Half::softmax(x.cast<float>(), 1).cast<half>();
      CHECK(worstError(y.data(), soft) < 1);
      y = x;
      y = Half::logSoftmax(y, 1);
      CHECK(worstError(y.data(), logSoft) < 1);
      y.device(threads(2)) = Half::layerNorm(x, 1, 1e-7F);
      CHECK(worstError(y.data(), layer) < 1);
    });
  }
}

TEST_CASE("layerNorm takes floats that are large, or close to each other") {
  // Each line alternates between two values, and so becomes -1 and 1.
  const float pairs[][2] = {{1e30F, 3e30F}, {16777214, 16777215}, {-1e-20F, 0}};
  for (const auto& pair : pairs) {
    for (const Index inner : {1, 19}) {
      Tensor<float, 2> x(inner, 1002);
      for (Index i = 0; i < x.size(); ++i) x(i) = pair[i / inner % 2];
      forEachTarget([&] {
        const Tensor<float, 2> y = Half::layerNorm(x, 1, 0);
        int wrong = 0;
        for (Index i = 0; i < y.size(); ++i) wrong += !(std::abs(y(i) - (i / inner % 2 == 0 ? -1.0 : 1.0)) < 0x1p-20);
        CHECK(wrong == 0);
      });
    }
  }
}

TEST_CASE_TEMPLATE("softmax honours masks, and gives NaN where it has no value", Layout, ColMajor, RowMajor) {
  Tensor<half, 2, Layout::value> x(4, 21);
  x.setConstant(kMinusInfinity);
  x(0, 3) = x(0, 20) = x(1, 3) = x(2, 3) = half(5);
  x(1, 20) = kNaN;
  x(2, 0) = kInfinity;
  forEachTarget([&] {
    const Tensor<half, 2, Layout::value> soft = Half::softmax(x, 1), logSoft = Half::logSoftmax(x, 1);
    CHECK(soft(0, 3) == 0.5);
    CHECK(soft(0, 4).bits() == 0);
    CHECK(logSoft(0, 4) == kMinusInfinity);
    for (int row = 1; row < 4; ++row) CHECK((isNaN(soft(row, 3)) && isNaN(soft(row, 4)) && isNaN(logSoft(row, 3))));
  });
  CHECK_THROWS_AS(x = Half::softmax(x, 2), std::invalid_argument);
}

}  // namespace
}  // namespace test
