// SPDX-License-Identifier: MPL-2.0
// Random, LinSpaced and EqualSpaced. Eigen's would hold a count or an index in half, where it rounds or overflows.

#ifndef HALF_CORE_COEFFICIENTS_GENERATORS_H
#define HALF_CORE_COEFFICIENTS_GENERATORS_H

#include <Eigen/Core>

#include "../Traits.h"

namespace Eigen::internal {

/// Eigen's random doubles, so std::srand seeds them. They are rounded down, which gives each half the share of
/// [low, high) that lies between it and the next.
template <>
struct random_impl<Half::half> {
  HALF_LAZY static Half::half run(double low = -1, double high = 1) {
    const Half::half value = Half::convert<Half::half, Half::Rounding::Down>(random_impl<double>::run(low, high));
    // The double can be the upper end itself.
    return value == high ? Half::half(low) : value;
  }
};

template <>
struct linspaced_op_impl<Half::half, false> {
  HALF_FUNC linspaced_op_impl(Half::half low, Half::half high, Index size) : low_(low), high_(high), last_(size - 1) {}

  template <class IndexType>
  HALF_FUNC Half::half operator()(IndexType index) const {
    const auto i = static_cast<Index>(index);
    if (i == last_ || i == 0) return i == last_ ? high_ : low_;
    // With one division at the end, a point that is a half or a tie comes out exactly.
    double weighted = low_ * static_cast<double>(last_ - i) + high_ * static_cast<double>(i);
    auto steps = static_cast<double>(last_);
    Half::internal::hide(weighted, steps);
    return Half::half(weighted / steps);
  }

 private:
  Half::half low_, high_;
  Index last_;
};

template <>
struct equalspaced_op<Half::half> {
  HALF_FUNC equalspaced_op(Half::half start, Half::half step) : start_(start), step_(step) {}

  template <class IndexType>
  HALF_FUNC Half::half operator()(IndexType i) const {
    return Half::half(start_ + step_ * static_cast<double>(i));
  }

 private:
  Half::half start_, step_;
};

}  // namespace Eigen::internal

#endif  // HALF_CORE_COEFFICIENTS_GENERATORS_H
