// SPDX-License-Identifier: MPL-2.0
// to_chars and from_chars, in the manner of the standard's.

#ifndef HALF_TEXT_CHAR_CONV_H
#define HALF_TEXT_CHAR_CONV_H

#include <charconv>
#include <system_error>

#include "../Scalar/Half.h"
#include "Parse.h"
#include "Shortest.h"

namespace Half {

/// The fewest characters that read back as `a`, and among those the nearest value.
HALF_TAGGED inline std::to_chars_result to_chars(char* first, char* last, half a) {
  return std::to_chars(first, last, internal::shortestPlainDecimal(a));
}

HALF_TAGGED inline std::to_chars_result to_chars(char* first, char* last, half a, std::chars_format format) {
  if (format == std::chars_format::hex) return std::to_chars(first, last, static_cast<double>(a), format);
  const bool scientific = format == std::chars_format::scientific;
  return std::to_chars(first, last, scientific ? internal::shortestDecimal(a) : internal::shortestPlainDecimal(a),
                       format);
}

HALF_TAGGED inline std::to_chars_result to_chars(char* first, char* last, half a, std::chars_format format,
                                                 int precision) {
  return std::to_chars(first, last, static_cast<double>(a), format, precision);
}

/// Rounds once. Overflow, and underflow to zero, give `result_out_of_range` and leave `a` alone.
HALF_TAGGED constexpr std::from_chars_result from_chars(const char* first, const char* last, half& a,
                                                        std::chars_format format = std::chars_format::general) {
  const internal::Syntax syntax{format == std::chars_format::hex, format != std::chars_format::fixed,
                                format == std::chars_format::scientific};
  const internal::Parsed parsed = internal::parse(first, last, syntax);
  if (parsed.end == first) return {first, std::errc::invalid_argument};
  if (parsed.outOfRange) return {parsed.end, std::errc::result_out_of_range};
  a = half::fromBits(parsed.bits);
  return {parsed.end, std::errc{}};
}

}  // namespace Half

#endif  // HALF_TEXT_CHAR_CONV_H
