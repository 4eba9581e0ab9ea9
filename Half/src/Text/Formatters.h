// SPDX-License-Identifier: MPL-2.0
// Formatters for std::format and for fmt, whichever of them the compiler can find.

#ifndef HALF_TEXT_FORMATTERS_H
#define HALF_TEXT_FORMATTERS_H

#include <string_view>

#if __cplusplus >= 202002L && __has_include(<format>)
#include <format>
#define HALF_STD_FORMAT
#endif
#if __has_include(<fmt/format.h>)
#include <fmt/format.h>
#endif

#include "../Scalar/Half.h"
#include "Shortest.h"

namespace Half::HALF_ISA::internal {

/// Takes every specification that `DoubleFormatter` does. Without a precision or a type it prints the fewest digits
/// that read back as the same half.
template <class DoubleFormatter>
class Formatter {
 public:
  template <class Context>
  constexpr auto parse(Context& context) {
    auto at = context.begin();
    const auto end = formatter_.parse(context);
    // A fill character can be anything, but is followed by an alignment.
    for (; at != end; ++at) {
      const bool isFill = at + 1 != end && isOneOf(at[1], "<>^");
      const bool isPrecision = *at == '.', isType = at + 1 == end && isOneOf(*at, "aAeEfFgG");
      if (!isFill && (isPrecision || isType)) shortest_ = false;
    }
    return end;
  }

  template <class Context>
  auto format(half a, Context& context) const {
    return formatter_.format(shortest_ ? shortestPlainDecimal(a) : static_cast<double>(a), context);
  }

 private:
  template <class Char>
  static constexpr bool isOneOf(Char c, std::string_view set) {
    return c == static_cast<char>(c) && set.find(static_cast<char>(c)) != std::string_view::npos;
  }

  DoubleFormatter formatter_;
  bool shortest_ = true;
};

}  // namespace Half::HALF_ISA::internal

#if defined(HALF_STD_FORMAT)
template <class Char>
struct std::formatter<Half::half, Char> : Half::internal::Formatter<std::formatter<double, Char>> {};
#undef HALF_STD_FORMAT
#endif

#if defined(FMT_VERSION)
template <class Char>
struct fmt::formatter<Half::half, Char> : Half::internal::Formatter<fmt::formatter<double, Char>> {};
#endif

#endif  // HALF_TEXT_FORMATTERS_H
