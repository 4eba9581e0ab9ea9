// SPDX-License-Identifier: MPL-2.0
// Reads a number from text and rounds it once, however many digits it has.

#ifndef HALF_TEXT_PARSE_H
#define HALF_TEXT_PARSE_H

#include <cstdint>

#include "../Backend/Encoding.h"
#include "../Backend/SoftConversions.h"

namespace Half::HALF_ISA::internal {

struct Syntax {
  bool hexadecimal = false;
  bool allowsExponent = true;
  bool needsExponent = false;
};

struct Parsed {
  /// The start of the text if it holds no number.
  const char* end;
  Bits bits = 0;
  /// A finite number became infinity, or one that is not zero became zero.
  bool outOfRange = false;
};

/// A number cut off after 26 fractional digits of base 2 or 10. Every half and every tie is a multiple of 2^-25, so
/// those digits and whether anything followed them decide the rounding.
class FixedPoint {
 public:
  HALF_FUNC constexpr explicit FixedPoint(int base) : base_(base) {}

  /// Sets the digit of weight base^place.
  HALF_FUNC constexpr void set(std::int64_t place, int digit) {
    if (digit == 0) return;
    if (place >= kWholeDigits) {
      huge_ = true;
    } else if (place < -kFractionDigits) {
      sticky_ = true;
    } else {
      digits_[place + kFractionDigits] = digit;
    }
  }

  HALF_FUNC constexpr Parsed round(const char* end) const {
    // Long multiplication of the fraction by 2^26: the carry out is its value in units of 2^-26.
    std::uint64_t units = 0, whole = 0;
    bool inexact = sticky_;
    for (int i = 0; i < kFractionDigits; ++i) {
      units += static_cast<std::uint64_t>(digits_[i]) << kFractionDigits;
      inexact = inexact || units % base_ != 0;
      units /= base_;
    }
    for (int i = kWholeDigits - 1; i >= 0; --i) whole = whole * base_ + digits_[kFractionDigits + i];
    if (huge_ || whole > 0xFFFF) return {end, kInfinity, true};
    units = (whole << kFractionDigits) | units | (inexact ? 1 : 0);
    const Bits bits = soft::narrow<Rounding::Nearest>(static_cast<double>(units) * 0x1p-26);
    return {end, bits, bits == kInfinity || (bits == 0 && units != 0)};
  }

 private:
  static constexpr int kFractionDigits = 26;
  static constexpr int kWholeDigits = 16;

  int base_;
  int digits_[kFractionDigits + kWholeDigits] = {};
  bool huge_ = false;
  bool sticky_ = false;
};

HALF_FUNC constexpr char lowerCase(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

/// -1 if `c` is not a digit.
HALF_FUNC constexpr int digitValue(char c, bool hexadecimal) {
  if (c >= '0' && c <= '9') return c - '0';
  return hexadecimal && lowerCase(c) >= 'a' && lowerCase(c) <= 'f' ? lowerCase(c) - 'a' + 10 : -1;
}

HALF_FUNC constexpr const char* skipDigits(const char* at, const char* last, bool hexadecimal) {
  while (at != last && digitValue(*at, hexadecimal) >= 0) ++at;
  return at;
}

/// Moves `at` past `word` if the text starts with it, in either case.
HALF_FUNC constexpr bool skipWord(const char*& at, const char* last, const char* word) {
  const char* next = at;
  for (; *word; ++word, ++next) {
    if (next == last || lowerCase(*next) != *word) return false;
  }
  at = next;
  return true;
}

/// Moves `at` past an exponent if a complete one is there.
HALF_FUNC constexpr bool readExponent(const char*& at, const char* last, bool hexadecimal, std::int64_t& exponent) {
  const char* next = at;
  if (!skipWord(next, last, hexadecimal ? "p" : "e")) return false;
  const bool negative = skipWord(next, last, "-");
  if (!negative) skipWord(next, last, "+");
  const char* const end = skipDigits(next, last, false);
  if (end == next) return false;
  // No text has so many digits that it could bring a larger exponent back into range.
  constexpr std::int64_t kLargest = std::int64_t{1} << 56;
  for (; next != end && exponent < kLargest; ++next) exponent = exponent * 10 + (*next - '0');
  if (negative) exponent = -exponent;
  at = end;
  return true;
}

/// Skips the "(letters_and_digits)" that may follow "nan".
HALF_FUNC constexpr const char* skipNanTag(const char* at, const char* last) {
  const char* next = at;
  if (!skipWord(next, last, "(")) return at;
  const auto isLetter = [](char c) { return (lowerCase(c) >= 'a' && lowerCase(c) <= 'z') || c == '_'; };
  while (next != last && (isLetter(*next) || digitValue(*next, false) >= 0)) ++next;
  return skipWord(next, last, ")") ? next : at;
}

HALF_FUNC constexpr Parsed parseMagnitude(const char* first, const char* last, Syntax syntax) {
  const char* at = first;
  if (skipWord(at, last, "infinity") || skipWord(at, last, "inf")) return {at, kInfinity};
  if (skipWord(at, last, "nan")) return {skipNanTag(at, last), kQuietNan};

  const bool hex = syntax.hexadecimal;
  const char* const point = skipDigits(first, last, hex);
  at = point;
  const bool hasPoint = skipWord(at, last, ".");
  const char* const digitsEnd = at = skipDigits(at, last, hex);
  if (digitsEnd - first == (hasPoint ? 1 : 0)) return {first};
  std::int64_t exponent = 0;
  const bool hasExponent = syntax.allowsExponent && readExponent(at, last, hex, exponent);
  if (syntax.needsExponent && !hasExponent) return {first};

  FixedPoint number(hex ? 2 : 10);
  std::int64_t place = point - first;
  for (const char* next = first; next != digitsEnd; ++next) {
    if (next == point) continue;
    const int digit = digitValue(*next, hex);
    --place;
    if (!hex) number.set(place + exponent, digit);
    for (int bit = 0; hex && bit < 4; ++bit) number.set(4 * place + bit + exponent, (digit >> bit) & 1);
  }
  return number.round(at);
}

/// The grammar of std::from_chars: no space, no plus sign and no "0x".
HALF_FUNC constexpr Parsed parse(const char* first, const char* last, Syntax syntax) {
  const char* start = first;
  const bool negative = skipWord(start, last, "-");
  Parsed parsed = parseMagnitude(start, last, syntax);
  if (parsed.end == start) return {first};
  if (negative) parsed.bits |= kSignBit;
  return parsed;
}

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_TEXT_PARSE_H
