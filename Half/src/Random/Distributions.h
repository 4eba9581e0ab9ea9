// SPDX-License-Identifier: MPL-2.0
// Random number distributions of half, for the standard library's engines.

#ifndef HALF_RANDOM_DISTRIBUTIONS_H
#define HALF_RANDOM_DISTRIBUTIONS_H

#include <cstdint>
#include <istream>
#include <limits>
#include <ostream>
#include <random>
#include <stdexcept>
#include <string>

#include "../Math/Exact.h"
#include "../Scalar/Half.h"
#include "../Scalar/Limits.h"

namespace Half {
namespace HALF_ISA::internal {

/// The members that the standard asks of every distribution, forwarded to the one on double that holds the state.
template <class Derived, class Wide>
class Distribution {
 public:
  using result_type = half;
  struct param_type : Wide::param_type {
    using distribution_type = Derived;
    using Wide::param_type::param_type;
    param_type(const typename Wide::param_type& wide) : Wide::param_type(wide) {}
  };

  void reset() { wide_.reset(); }
  param_type param() const { return wide_.param(); }
  void param(const param_type& parameters) { wide_.param(parameters); }

  template <class Engine>
  half operator()(Engine& engine) {
    return static_cast<Derived&>(*this)(engine, param());
  }

  friend bool operator==(const Derived& a, const Derived& b) { return a.wide_ == b.wide_; }
  friend bool operator!=(const Derived& a, const Derived& b) { return !(a == b); }
  template <class Char, class Traits>
  friend std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, const Derived& d) {
    return out << d.wide_;
  }
  template <class Char, class Traits>
  friend std::basic_istream<Char, Traits>& operator>>(std::basic_istream<Char, Traits>& in, Derived& d) {
    return in >> d.wide_;
  }

 private:
  friend Derived;
  explicit Distribution(const param_type& parameters) : wide_(parameters) {}

  Wide wide_;
};

}  // namespace HALF_ISA::internal

/// Halves in [a, b). Each is as likely as the gap up to the next one is wide, so b itself never comes out.
class UniformDistribution : public internal::Distribution<UniformDistribution, std::uniform_real_distribution<double>> {
 public:
  HALF_TAGGED UniformDistribution() : UniformDistribution(0) {}
  /// Throws std::invalid_argument if the range holds no finite half.
  HALF_TAGGED explicit UniformDistribution(double low, double high = 1) : Distribution(checked(low, high)) {}
  HALF_TAGGED explicit UniformDistribution(const param_type& range) : UniformDistribution(range.a(), range.b()) {}

  using Distribution::operator();
  template <class Engine>
  HALF_TAGGED half operator()(Engine& engine, const param_type& range) {
    checked(range.a(), range.b());
    return fromUnits(std::uniform_int_distribution<std::int64_t>(units(range.a()), units(range.b()) - 1)(engine));
  }

  HALF_TAGGED double a() const { return wide_.a(); }
  HALF_TAGGED double b() const { return wide_.b(); }
  HALF_TAGGED half(min)() const { return fromUnits(units(a())); }
  HALF_TAGGED half(max)() const { return fromUnits(units(b()) - 1); }

 private:
  /// The first half that is not below `x`, in units of 2^-24. Infinity counts as 2^16.
  HALF_TAGGED static std::int64_t units(double x) {
    const half up = fmax(convert<half, Rounding::Up>(x), std::numeric_limits<half>::lowest());
    return signbit(up) ? -internal::unitsOf(up) : internal::unitsOf(up);
  }
  HALF_TAGGED static half fromUnits(std::int64_t n) {
    return convert<half, Rounding::Down>(static_cast<double>(n) * 0x1p-24);
  }

  HALF_TAGGED static param_type checked(double low, double high) {
    if (isnan(half(low)) || units(low) >= units(high)) {
      throw std::invalid_argument("UniformDistribution: no half lies in [" + std::to_string(low) + ", " +
                                  std::to_string(high) + ")");
    }
    return param_type(low, high);
  }
};

/// A normal value in double, rounded to the nearest half.
class NormalDistribution : public internal::Distribution<NormalDistribution, std::normal_distribution<double>> {
 public:
  HALF_TAGGED NormalDistribution() : NormalDistribution(0) {}
  HALF_TAGGED explicit NormalDistribution(double centre, double deviation = 1)
      : Distribution(param_type(centre, deviation)) {}
  HALF_TAGGED explicit NormalDistribution(const param_type& parameters) : Distribution(parameters) {}

  using Distribution::operator();
  template <class Engine>
  HALF_TAGGED half operator()(Engine& engine, const param_type& parameters) {
    return half(wide_(engine, parameters));
  }

  HALF_TAGGED double mean() const { return wide_.mean(); }
  HALF_TAGGED double stddev() const { return wide_.stddev(); }
  HALF_TAGGED half(min)() const { return -std::numeric_limits<half>::infinity(); }
  HALF_TAGGED half(max)() const { return std::numeric_limits<half>::infinity(); }
};

}  // namespace Half

#endif  // HALF_RANDOM_DISTRIBUTIONS_H
