// SPDX-License-Identifier: MPL-2.0
// Prints Half/src/Math/Nudges.h; Half/src/Math/Nudged.h explains what it is for. From the repository's root:
//   c++ -std=c++17 -O2 -I. scripts/generate/nudges.cpp -o build/nudges
//   build/nudges | clang-format --assume-filename=a.h > build/Nudges.h && mv build/Nudges.h Half/src/Math/

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <Half/Scalar>

#include "../../test/scalar/HardwareModel.h"

namespace {

using Half::half;
namespace math = Half::internal::math;

constexpr int kMostHashes = 3;
constexpr int kAttempts = 5'000'000;

/// An input for which only one direction rounds right.
struct Constraint {
  std::uint32_t key;
  bool up;
};

/// Nothing if for some input neither direction is enough.
template <class F>
std::optional<std::vector<Constraint>> constraints(long double (*truth)(long double), float size) {
  std::vector<Constraint> found;
  for (unsigned bits = 0; bits <= 0xFFFF; ++bits) {
    const half x = half::fromBits(bits);
    if (isnan(x)) continue;
    const half expected(truth(x));
    const float one = math::Nudged<F>::template estimate<test::LowHardware>(x);
    const float other = math::Nudged<F>::template estimate<test::HighHardware>(x);
    const auto works = [&](float factor) { return half(one * factor) == expected && half(other * factor) == expected; };
    const bool up = works(1 + size), down = works(1 - size);
    if (!up && !down) return std::nullopt;
    if (up != down) found.push_back({math::wordOf<float>(x), up});
  }
  return found;
}

using Words = std::array<std::uint32_t, kMostHashes>;

/// Tables whose hashed bits XOR to every constraint's direction, by Gaussian elimination over GF(2).
std::optional<Words> solve(const std::vector<Constraint>& all, const Words& multipliers, int hashes) {
  using Row = __uint128_t;
  constexpr int kUnknowns = 32 * kMostHashes;
  const auto lowestBit = [](Row row) {
    const auto low = static_cast<std::uint64_t>(row);
    return low ? __builtin_ctzll(low) : 64 + __builtin_ctzll(static_cast<std::uint64_t>(row >> 64));
  };
  std::array<Row, kUnknowns + 1> pivots{};
  for (const Constraint& constraint : all) {
    Row row = Row{constraint.up} << kUnknowns;
    for (int i = 0; i < hashes; ++i) {
      row |= Row{1} << (32 * i + __builtin_clz(math::hashedBit(constraint.key, multipliers[i], ~0U)));
    }
    while (row && pivots[lowestBit(row)]) row ^= pivots[lowestBit(row)];
    if (row) pivots[lowestBit(row)] = row;
    if (pivots[kUnknowns]) return std::nullopt;
  }
  Words tables{};
  for (int i = kUnknowns - 1; i >= 0; --i) {
    std::uint32_t bit = pivots[i] >> kUnknowns;
    for (int j = i + 1; j < kUnknowns; ++j)
      bit ^= static_cast<std::uint32_t>(pivots[i] >> j) & tables[j / 32] >> j % 32;
    tables[i / 32] |= (bit & 1) << i % 32;
  }
  return tables;
}

template <class F>
void print(const char* name, long double (*truth)(long double)) {
  int units = 1;
  std::optional<std::vector<Constraint>> all;
  while (!(all = constraints<F>(truth, units * 0x1p-23F))) {
    if (++units > 64) throw std::runtime_error("the estimate is too poor to be nudged");
  }
  std::mt19937 random(1);
  for (int hashes = 1; hashes <= kMostHashes; ++hashes) {
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      Words multipliers;
      for (std::uint32_t& multiplier : multipliers) multiplier = random();
      const std::optional<Words> tables = solve(*all, multipliers, hashes);
      if (!tables) continue;
      std::printf("// The direction matters for %zu inputs.\nstruct %sNudge {\n", all->size(), name);
      std::printf("static constexpr float kSize = %d * 0x1p-23F;\n", units);
      std::printf("HALF_MATH static std::uint32_t upward(std::uint32_t key) {\nreturn ");
      for (int i = 0; i < hashes; ++i) {
        std::printf("%shashedBit(key, 0x%08X, 0x%08X)", i ? " ^ " : "", multipliers[i], (*tables)[i]);
      }
      std::printf(";\n}\n};\n\n");
      return;
    }
  }
  throw std::runtime_error("no hash fits the " + std::to_string(all->size()) + " hard inputs of " + name);
}

/// Tries coefficients a few units from the fit in Coefficients.h, until every input rounds right.
void printTanh() {
  constexpr double kP[4] = {1, 0x1.020158p-3, 0x1.4f7192p-9, 0x1.717b10p-18};
  constexpr double kQ[4] = {1, 0x1.d655f6p-2, 0x1.6ddc5cp-6, 0x1.6f8c2ap-13};
  // Dividing out the cubic terms saves an instruction.
  constexpr double kConstant = kP[3] / kQ[3];
  std::vector<std::pair<half, half>> cases;
  for (unsigned bits = 0; bits <= math::Tanh::kLimit; ++bits) {
    cases.emplace_back(half::fromBits(bits), half(std::tanh(static_cast<long double>(half::fromBits(bits)))));
  }
  std::mt19937 random(1);
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    math::TanhCoefficients c;
    const auto moved = [&](double x) {
      return Half::internal::bitCast<float>(math::wordOf(static_cast<float>(x)) + std::uint32_t(random() % 7) - 3);
    };
    c.constant = moved(kConstant);
    for (int i = 0; i < 3; ++i) {
      c.numerator[i] = moved((kP[i] - kConstant * kQ[i]) / kQ[3]);
      c.denominator[i] = moved(kQ[i] / kQ[3]);
    }
    const auto wrong = std::find_if(cases.begin(), cases.end(), [&](const auto& one) {
      return half(math::tanhEstimate<test::LowHardware>(one.first, c)) != one.second ||
             half(math::tanhEstimate<test::HighHardware>(one.first, c)) != one.second;
    });
    if (wrong == cases.end()) {
      const float *const p = c.numerator, *const q = c.denominator;
      std::printf("/// tanh(x) / x as a constant plus a quadratic over a monic cubic in x^2, lowest power first.\n");
      std::printf("struct TanhCoefficients {\nfloat constant = %aF;\n", c.constant);
      std::printf("float numerator[3] = {%aF, %aF, %aF};\n", p[0], p[1], p[2]);
      std::printf("float denominator[3] = {%aF, %aF, %aF};\n};\n\n", q[0], q[1], q[2]);
      return;
    }
    // A hard input is tried first from now on.
    std::rotate(cases.begin(), wrong, wrong + 1);
  }
  throw std::runtime_error("no coefficients round every input of tanh right");
}

}  // namespace

int main() {
  std::printf(
      "// SPDX-License-Identifier: MPL-2.0\n"
      "// The constants of Nudged.h. Written by scripts/generate/nudges.cpp; do not edit.\n\n"
      "#ifndef HALF_MATH_NUDGES_H\n#define HALF_MATH_NUDGES_H\n\n"
      "#include <cstdint>\n\n#include \"Lanes.h\"\n\nnamespace Half::HALF_ISA::internal::math {\n\n");
  print<math::Exp>("Exp", [](long double x) { return std::exp(x); });
  printTanh();
  print<math::Sigmoid>("Sigmoid", [](long double x) { return 1 / (1 + std::exp(-x)); });
  std::printf("}  // namespace Half::HALF_ISA::internal::math\n\n#endif  // HALF_MATH_NUDGES_H\n");
}
