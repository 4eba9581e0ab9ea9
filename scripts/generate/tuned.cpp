// SPDX-License-Identifier: MPL-2.0
// Writes Half/src/Math/TunedCoefficients.h; Tuned.h says what for. It starts from the approximations of Coefficients.h.
//
//   g++ -std=c++17 -O2 -mfma -I. scripts/generate/tuned.cpp -o tuned && ./tuned > Half/src/Math/TunedCoefficients.h

#include <Half/Scalar>
#include <Half/src/Math/Tuned.h>

#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>

namespace {

namespace math = Half::internal::math;
using Half::half;
using Coefficients = std::vector<float>;

struct Exactly {
  static float fma(float a, float b, float c) { return std::fma(a, b, c); }
  static float divide(float a, float b) { return a / b; }
  static float clamp(float x, float limit) { return std::clamp(x, -limit, limit); }
  static float pick(const float* values, std::uint32_t index) { return values[index % math::kOctaveSteps]; }
};

template <class F>
bool isRight(half x, const Coefficients& c) {
  return half(math::Tuned<F>::template estimate<Exactly>(static_cast<float>(x), c.data())).bits() ==
         math::evaluate<F>(x.bits());
}

/// An input that comes out wrong moves to the front, so that most candidates fail at once.
template <class F>
bool isAlwaysRight(std::vector<half>& inputs, const Coefficients& c) {
  const auto wrong = std::find_if(inputs.begin(), inputs.end(), [&](half x) { return !isRight<F>(x, c); });
  if (wrong == inputs.end()) return true;
  std::rotate(inputs.begin(), wrong, wrong + 1);
  return false;
}

/// Each coefficient, with the most units in its last place by which it may move.
using Start = std::vector<std::pair<float, unsigned>>;

/// Appends the powers that ReducedExponent takes.
Start withPowers(Start start) {
  for (std::uint32_t step = 0; step < math::kOctaveSteps; ++step) {
    const auto power = static_cast<float>(std::exp2(static_cast<double>(step) / math::kOctaveSteps));
    const std::uint32_t bits = Half::internal::bitCast<std::uint32_t>(power) - (step << math::kStepShift);
    start.emplace_back(Half::internal::bitCast<float>(bits), step == 0 ? 0 : 1);
  }
  return start;
}

template <class F>
void tune(const char* name, const Start& start) {
  constexpr unsigned kInfinity = 0x7C00;
  std::vector<half> inputs;
  for (unsigned bits = 0; bits <= 0xFFFF; ++bits) {
    const bool inDomain = std::is_same_v<F, math::Log> ? bits > 0 && bits < kInfinity : (bits & 0x7FFF) <= kInfinity;
    if (inDomain) inputs.push_back(half::fromBits(static_cast<std::uint16_t>(bits)));
  }
  std::mt19937 random(1);
  Coefficients c;
  do {
    c.clear();
    for (const auto& [value, reach] : start) {
      const auto step = static_cast<std::uint32_t>(random() % (2 * reach + 1)) - reach;
      c.push_back(Half::internal::bitCast<float>(Half::internal::bitCast<std::uint32_t>(value) + step));
    }
  } while (!isAlwaysRight<F>(inputs, c));
  std::printf("template <>\nstruct TunedCoefficients<%s> {\n  static constexpr float kValues[] = {\n     ", name);
  constexpr std::size_t kPerLine = 6;
  for (std::size_t i = 0; i < c.size(); ++i) std::printf(i > 0 && i % kPerLine == 0 ? "\n      %aF," : " %aF,", c[i]);
  std::printf("\n  };\n};\n");
}

}  // namespace

int main() {
  std::printf(
      "// SPDX-License-Identifier: MPL-2.0\n"
      "// The coefficients of Tuned.h. Written by scripts/generate/tuned.cpp; do not edit.\n\n"
      "#ifndef HALF_MATH_TUNED_COEFFICIENTS_H\n#define HALF_MATH_TUNED_COEFFICIENTS_H\n\n"
      "#include \"Tuned.h\"\n\nnamespace Half::HALF_ISA::internal::math {\n\n"
      "template <class F>\nstruct TunedCoefficients;\n\n// clang-format off\n");
  // Taylor's series, with the second term raised to stand in for the fourth.
  constexpr float kSecond = 0.500065F, kThird = 0.16668F;
  tune<math::Exp>("Exp", withPowers({{-0x1.8p-25F, 8388608}, {1.0F, 8}, {kSecond, 512}, {kThird, 32768}}));
  tune<math::Sigmoid>("Sigmoid", withPowers({{1.0F, 1}, {-1.0F, 8}, {kSecond, 512}, {-kThird, 32768}}));
  constexpr float kLeading = 0x1.6f8c2ap-13F;
  tune<math::Tanh>("Tanh", {{1 / kLeading, 1},
                            {0x1.020158p-3F / kLeading, 4},
                            {0x1.4f7192p-9F / kLeading, 16},
                            {0x1.717b10p-18F / kLeading, 128},
                            {1 / kLeading, 1},
                            {0x1.d655f6p-2F / kLeading, 4},
                            {0x1.6ddc5cp-6F / kLeading, 8}});
  tune<math::Log>(
      "Log", {{math::kLn2, 1}, {2.0F, 8}, {0x1.55557ap-1F, 2048}, {0x1.995e26p-2F, 131072}, {0x1.31f45ap-2F, 2097152}});
  std::printf(
      "// clang-format on\n\n}  // namespace Half::HALF_ISA::internal::math\n\n#endif  // "
      "HALF_MATH_TUNED_COEFFICIENTS_H\n");
}
