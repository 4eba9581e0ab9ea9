// SPDX-License-Identifier: MPL-2.0
// Prints Half/src/Math/Nudges.h; Half/src/Math/Nudged.h explains what it is for. From the repository's root:
//   c++ -std=c++17 -O2 -I. scripts/generate/nudges.cpp -o build/nudges
//   build/nudges | clang-format --assume-filename=a.h > build/Nudges.h && mv build/Nudges.h Half/src/Math/

#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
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
  const unsigned last = F::kSymmetry == math::Symmetry::Odd ? F::kLimit : 0xFFFF;
  for (unsigned bits = 0; bits <= last; ++bits) {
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

}  // namespace

int main() {
  std::printf(
      "// SPDX-License-Identifier: MPL-2.0\n"
      "// The sizes and directions for Nudged.h. Written by scripts/generate/nudges.cpp; do not edit.\n\n"
      "#ifndef HALF_MATH_NUDGES_H\n#define HALF_MATH_NUDGES_H\n\n"
      "#include <cstdint>\n\n#include \"Lanes.h\"\n\nnamespace Half::internal::math {\n\n");
  print<math::Exp>("Exp", [](long double x) { return std::exp(x); });
  print<math::Tanh>("Tanh", [](long double x) { return std::tanh(x); });
  print<math::Sigmoid>("Sigmoid", [](long double x) { return 1 / (1 + std::exp(-x)); });
  std::printf("}  // namespace Half::internal::math\n\n#endif  // HALF_MATH_NUDGES_H\n");
}
