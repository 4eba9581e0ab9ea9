// SPDX-License-Identifier: MPL-2.0
// Writes the expected result of every operation in Operations.h, from MPFR and from the host's exact double
// arithmetic, one file for each. The tests read those, so they run on targets and with flags that have no MPFR.

#include <climits>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <functional>
#include <iostream>
#include <limits>
#include <string>
#include <utility>

#include "Inputs.h"
#include "Real.h"

namespace {

using test::Domain;
using test::Input;
using test::Real;
using Word = std::uint64_t;

std::string folder;

void table(const std::string& name, Domain domain, const std::function<Word(const Input&)>& expected) {
  std::ofstream file(folder + "/" + name, std::ios::binary);
  file.exceptions(std::ios::failbit | std::ios::badbit);
  for (const Input& input : test::inputs(domain)) {
    const Word word = expected(input);
    file.write(reinterpret_cast<const char*>(&word), sizeof word);
  }
}

template <class To, class From>
To reinterpret(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

double value(Word bits) { return Real::ofHalf(bits).toDouble(); }
Word nearest(long double x) { return Real(x).toHalf(); }
long double integer(const Input& in) { return static_cast<std::int64_t>(in.word); }

Word join(int width, std::initializer_list<Word> fields) {
  Word word = 0;
  for (const Word field : fields) word = word << width | field;
  return word;
}

template <class Function>
Word rounded(Function function, const Real& x, const Real& y) {
  return Real::of(function, x, y).toHalf();
}
Word fused(const Input& in) {
  return Real::of(mpfr_fma, Real::ofHalf(in.a), Real::ofHalf(in.b), Real::ofHalf(in.c)).toHalf();
}
Word saturated(Word bits) { return value(bits) > 0 ? nearest(std::min(value(bits), 1.0)) : 0; }

/// For operations whose result double holds exactly.
void exactUnary(const std::string& name, double (*function)(double)) {
  table(name, Domain::Halves, [=](const Input& in) { return nearest(function(value(in.a))); });
}
void exactBinary(const std::string& name, const std::function<double(double, double)>& function) {
  table(name, Domain::Pairs, [&](const Input& in) { return nearest(function(value(in.a), value(in.b))); });
}

void mathTables() {
  using Unary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
  const Unary logGamma = [](mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t mode) {
    int sign = 0;
    return mpfr_lgamma(out, &sign, x, mode);
  };
  const Unary reciprocal = [](mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t mode) { return mpfr_ui_div(out, 1, x, mode); };
  // Not mpfr_rec_sqrt, which departs from IEEE 754 at -0.
  const Unary rsqrt = [](mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t mode) {
    return mpfr_ui_div(out, 1, Real::of(mpfr_sqrt, x), mode);
  };
  const Unary sigmoid = [](mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t mode) {
    return mpfr_ui_div(out, 1, Real::of(mpfr_add_ui, Real::of(mpfr_exp, Real::of(mpfr_neg, x)), 1), mode);
  };
  const Unary overSix = [](mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t mode) { return mpfr_div_ui(out, x, 6, mode); };
  const std::pair<const char*, Unary> unary[] = {
      {"exp", mpfr_exp},          {"exp2", mpfr_exp2},        {"exp10", mpfr_exp10},      {"expm1", mpfr_expm1},
      {"log", mpfr_log},          {"log2", mpfr_log2},        {"log10", mpfr_log10},      {"log1p", mpfr_log1p},
      {"sqrt", mpfr_sqrt},        {"rsqrt", rsqrt},           {"cbrt", mpfr_cbrt},        {"reciprocal", reciprocal},
      {"sin", mpfr_sin},          {"cos", mpfr_cos},          {"tan", mpfr_tan},          {"asin", mpfr_asin},
      {"acos", mpfr_acos},        {"atan", mpfr_atan},        {"sinh", mpfr_sinh},        {"cosh", mpfr_cosh},
      {"tanh", mpfr_tanh},        {"asinh", mpfr_asinh},      {"acosh", mpfr_acosh},      {"atanh", mpfr_atanh},
      {"erf", mpfr_erf},          {"erfc", mpfr_erfc},        {"lgamma", logGamma},       {"tgamma", mpfr_gamma},
      {"sigmoid", sigmoid},       {"overSix", overSix},       {"floor", mpfr_rint_floor}, {"ceil", mpfr_rint_ceil},
      {"trunc", mpfr_rint_trunc}, {"round", mpfr_rint_round}, {"rint", mpfr_rint},        {"nearbyint", mpfr_rint},
      {"negate", mpfr_neg},       {"abs", mpfr_abs}};
  for (const auto& entry : unary) {
    table(entry.first, Domain::Halves,
          [&](const Input& in) { return Real::of(entry.second, Real::ofHalf(in.a)).toHalf(); });
  }

  using Binary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
  const std::pair<const char*, Binary> binary[] = {
      {"add", mpfr_add},          {"subtract", mpfr_sub}, {"multiply", mpfr_mul},
      {"divide", mpfr_div},       {"pow", mpfr_pow},      {"atan2", mpfr_atan2},
      {"hypot", mpfr_hypot},      {"fmod", mpfr_fmod},    {"remainder", mpfr_remainder},
      {"fdim", mpfr_dim},         {"fmin", mpfr_min},     {"fmax", mpfr_max},
      {"copysign", mpfr_copysign}};
  for (const auto& entry : binary) {
    table(entry.first, Domain::Pairs,
          [&](const Input& in) { return rounded(entry.second, Real::ofHalf(in.a), Real::ofHalf(in.b)); });
  }
}

void arithmeticTables() {
  exactUnary("increment", [](double x) { return x + 1; });
  exactUnary("decrement", [](double x) { return x - 1; });
  exactUnary("selfSubtract", [](double x) { return x - +x; });
  exactUnary("timesZero", [](double x) { return x * 0; });
  exactUnary("plusZero", [](double x) { return x + 0; });
  exactUnary("logb", [](double x) { return std::logb(x); });
  exactBinary("addSat", [](double x, double y) { return value(saturated(nearest(x + y))); });
  exactBinary("subSat", [](double x, double y) { return value(saturated(nearest(x - y))); });
  exactBinary("mulSat", [](double x, double y) { return value(saturated(nearest(x * y))); });
  exactBinary("fminimum", [](double x, double y) {
    return std::isunordered(x, y) ? NAN : Real::of(mpfr_min, Real(x), Real(y)).toDouble();
  });
  exactBinary("fmaximum", [](double x, double y) {
    return std::isunordered(x, y) ? NAN : Real::of(mpfr_max, Real(x), Real(y)).toDouble();
  });
  table("nextafter", Domain::Pairs, [](const Input& in) {
    const double x = value(in.a), y = value(in.b);
    return Real(std::nextafter(x, y)).toHalf(x < y ? MPFR_RNDU : MPFR_RNDD);
  });
  table("unfused", Domain::Triples,
        [](const Input& in) { return nearest(value(nearest(value(in.a) * value(in.b))) + value(in.c)); });
  exactBinary("midpoint", [](double x, double y) { return (x + y) / 2; });
  table("lerp", Domain::Triples, [](const Input& in) -> Word {
    const double a = value(in.a), b = value(in.b), t = value(in.c);
    // The ends are kept with the sign of their zero, as std::lerp keeps them.
    if (std::isfinite(a + b + t) && (t == 0 || a == b || t == 1)) return t == 1 && a != b ? in.b : in.a;
    return Real::of(mpfr_fma, Real(t), Real(b - a), Real(a)).toHalf();
  });
  table("fma", Domain::Triples, fused);
  table("fmaSat", Domain::Triples, [](const Input& in) { return saturated(fused(in)); });
  table("fmaRelu", Domain::Triples, [](const Input& in) { return value(fused(in)) <= 0 ? 0 : fused(in); });
  table("constantEvaluation", Domain::Triples, [](const Input& in) {
    const Real x = Real::ofHalf(in.a), y = Real::ofHalf(in.b);
    return join(16, {rounded(mpfr_sub, x, y), rounded(mpfr_mul, x, y), rounded(mpfr_div, x, y), fused(in)});
  });
}

Word relations(long double x, long double y) { return join(1, {x == y, x != y, (x < y), x <= y, (x > y), x >= y}); }

void comparisonTables() {
  constexpr int kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8;
  const std::pair<const char*, int> sets[] = {{"Equal", kEqual},
                                              {"LessOrGreater", kLess | kGreater},
                                              {"Less", kLess},
                                              {"LessEqual", kLess | kEqual},
                                              {"Greater", kGreater},
                                              {"GreaterEqual", kGreater | kEqual},
                                              {"Ordered", ~kUnordered},
                                              {"Unordered", kUnordered},
                                              {"EqualOrUnordered", kEqual | kUnordered},
                                              {"NotEqual", ~kEqual},
                                              {"LessOrUnordered", kLess | kUnordered},
                                              {"LessEqualOrUnordered", ~kGreater},
                                              {"GreaterOrUnordered", kGreater | kUnordered},
                                              {"GreaterEqualOrUnordered", ~kLess}};
  for (const auto& set : sets) {
    exactBinary(set.first, [&](double x, double y) {
      return ((x < y ? kLess : x == y ? kEqual : x > y ? kGreater : kUnordered) & set.second) != 0;
    });
  }
  table("compare", Domain::Pairs, [](const Input& in) { return relations(value(in.a), value(in.b)); });
  table("compareInteger", Domain::HalfAndInteger, [](const Input& in) { return relations(value(in.a), integer(in)); });
  table("integerCompare", Domain::HalfAndInteger, [](const Input& in) { return relations(integer(in), value(in.a)); });
  table("compareUnsigned", Domain::HalfAndInteger, [](const Input& in) { return relations(value(in.a), in.word); });
}

void mixedTables() {
  table("withInteger", Domain::HalfAndInteger, [](const Input& in) {
    const Real x = Real::ofHalf(in.a), n(integer(in));
    return join(16,
                {rounded(mpfr_add, x, n), rounded(mpfr_sub, x, n), rounded(mpfr_mul, x, n), rounded(mpfr_div, x, n)});
  });
  table("integerWith", Domain::HalfAndInteger, [](const Input& in) {
    const Real x = Real::ofHalf(in.a), n(integer(in));
    return join(16,
                {rounded(mpfr_add, n, x), rounded(mpfr_sub, n, x), rounded(mpfr_mul, n, x), rounded(mpfr_div, n, x)});
  });
  table("withUnsigned", Domain::HalfAndInteger, [](const Input& in) {
    const Real x = Real::ofHalf(in.a), n(in.word);
    return join(16,
                {rounded(mpfr_add, x, n), rounded(mpfr_sub, n, x), rounded(mpfr_mul, x, n), rounded(mpfr_div, x, n)});
  });
  table("integerPowers", Domain::HalfAndInteger, [](const Input& in) {
    const Real x = Real::ofHalf(in.a), n(integer(in));
    return join(16, {rounded(mpfr_pow, x, n), rounded(mpfr_min, x, n), rounded(mpfr_max, n, x)});
  });
}

void digitTables() {
  const auto isNormal = [](double x) { return std::isfinite(x) && std::fabs(x) >= 0x1p-14; };
  table("classify", Domain::Halves, [&](const Input& in) {
    const double x = value(in.a);
    return join(1, {std::isnan(x), std::isinf(x), std::isfinite(x), isNormal(x), in.a >= 0x8000, x == 0, x != 0});
  });
  table("fpclassify", Domain::Halves, [&](const Input& in) {
    const double x = value(in.a);
    return std::isnormal(x) && !isNormal(x) ? FP_SUBNORMAL : std::fpclassify(x);
  });
  // The C libraries of different targets disagree about the results for 0 and NaN, so the test recodes those.
  table("ilogb", Domain::Halves, [](const Input& in) {
    const double x = value(in.a);
    return x == 0 || std::isnan(x) ? INT_MIN : std::ilogb(x);
  });
  table("ldexp", Domain::HalfAndInteger, [](const Input& in) {
    const auto n = static_cast<std::int64_t>(in.word);
    return join(16, {nearest(std::ldexp(value(in.a), static_cast<int>(n))),
                     nearest(std::ldexp(value(in.a), static_cast<int>(n % 45)))});
  });
  table("split", Domain::Halves, [](const Input& in) {
    double whole = 0;
    int exponent = 0;
    const double x = value(in.a), fraction = std::modf(x, &whole), significand = std::frexp(x, &exponent);
    return join(16,
                {nearest(whole), nearest(fraction), nearest(significand), nearest(std::isfinite(x) ? exponent : 0)});
  });
}

Word roundFourWays(long double wide) {
  const Real x(wide);
  return join(16, {x.toHalf(MPFR_RNDN), x.toHalf(MPFR_RNDZ), x.toHalf(MPFR_RNDD), x.toHalf(MPFR_RNDU)});
}

template <class T>
void integerTables(const std::string& name) {
  table("from" + name, Domain::Integers, [](const Input& in) { return roundFourWays(static_cast<T>(in.word)); });
  table("to" + name, Domain::Halves, [](const Input& in) {
    using Limits = std::numeric_limits<T>;
    const double x = value(in.a);
    Word word = 0;
    for (const long double whole : {std::rint(x), std::trunc(x), std::floor(x), std::ceil(x)}) {
      const T n = std::isnan(x) ? T{0} : static_cast<T>(std::clamp<long double>(whole, Limits::min(), Limits::max()));
      word = word * 1000003 + static_cast<Word>(+n);
    }
    return word;
  });
}

void conversionTables() {
  constexpr Word kTwoNans = 0x7E007E00;
  table("fromFloat", Domain::Floats,
        [](const Input& in) { return roundFourWays(reinterpret<float>(static_cast<std::uint32_t>(in.word))); });
  table("fromDouble", Domain::Doubles, [](const Input& in) { return roundFourWays(reinterpret<double>(in.word)); });
  table("toFloat", Domain::Halves, [](const Input& in) {
    return std::isnan(value(in.a)) ? kTwoNans : reinterpret<std::uint32_t>(static_cast<float>(value(in.a)));
  });
  table("toDouble", Domain::Halves,
        [](const Input& in) { return std::isnan(value(in.a)) ? kTwoNans : reinterpret<Word>(value(in.a)); });
  integerTables<std::int8_t>("Int8");
  integerTables<std::uint8_t>("Uint8");
  integerTables<std::int16_t>("Int16");
  integerTables<std::uint16_t>("Uint16");
  integerTables<std::int32_t>("Int32");
  integerTables<std::uint32_t>("Uint32");
  integerTables<std::int64_t>("Int64");
  integerTables<std::uint64_t>("Uint64");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: " << argv[0] << " FOLDER\n";
    return 2;
  }
  folder = argv[1];
  mathTables();
  arithmeticTables();
  comparisonTables();
  mixedTables();
  digitTables();
  conversionTables();
}
