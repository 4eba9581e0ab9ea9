// SPDX-License-Identifier: MPL-2.0
// Reading and writing on streams.

#ifndef HALF_TEXT_STREAM_H
#define HALF_TEXT_STREAM_H

#include <istream>
#include <ostream>
#include <string>
#include <string_view>

#include "../Scalar/Half.h"
#include "../Scalar/Half2.h"
#include "Parse.h"
#include "Shortest.h"

namespace Half {
namespace HALF_ISA::internal {

/// Takes the characters of one number from a stream, and spells them as `parse` expects.
template <class Char, class Traits>
class NumberScanner {
 public:
  explicit NumberScanner(std::basic_istream<Char, Traits>& in) : in_(in) {}

  /// False unless everything taken is a number.
  bool scan(Bits& bits) {
    if (!take("-")) skip(in_.widen('+'));
    Syntax syntax;
    if (take("i")) {
      takeWord("nfinity");
    } else if (take("n")) {
      takeWord("an");
    } else {
      syntax.hexadecimal = take("0") && (skip(in_.widen('x')) || skip(in_.widen('X')));
      takeFiniteNumber(syntax.hexadecimal);
    }
    const char* const last = text_.data() + text_.size();
    const Parsed parsed = parse(text_.data(), last, syntax);
    bits = parsed.bits;
    return !text_.empty() && parsed.end == last;
  }

  bool atEnd() const { return atEnd_; }

 private:
  static constexpr std::string_view kDecimal = "0123456789";

  void takeFiniteNumber(bool hexadecimal) {
    const auto& punctuation = std::use_facet<std::numpunct<Char>>(in_.getloc());
    const bool grouped = !punctuation.grouping().empty();
    const std::string_view digits = hexadecimal ? "0123456789abcdef" : kDecimal;
    while (take(digits)) {
      if (grouped) skip(punctuation.thousands_sep());
    }
    if (skip(punctuation.decimal_point())) text_ += '.';
    takeAll(digits);
    if (take(hexadecimal ? "p" : "e")) {
      take("+-");
      takeAll(kDecimal);
    }
  }

  bool peek(Char& c) {
    const auto next = in_.rdbuf()->sgetc();
    atEnd_ = Traits::eq_int_type(next, Traits::eof());
    c = Traits::to_char_type(next);
    return !atEnd_;
  }

  bool skip(Char wanted) {
    Char c;
    if (!peek(c) || !Traits::eq(c, wanted)) return false;
    in_.rdbuf()->sbumpc();
    return true;
  }

  /// Takes the next character if it is one of `wanted`, in either case.
  bool take(std::string_view wanted) {
    Char c;
    if (!peek(c)) return false;
    const char plain = lowerCase(in_.narrow(c, '\0'));
    if (wanted.find(plain) == std::string_view::npos) return false;
    text_ += plain;
    return skip(c);
  }

  void takeAll(std::string_view wanted) {
    while (take(wanted)) {
    }
  }

  void takeWord(std::string_view word) {
    while (!word.empty() && take(word.substr(0, 1))) word.remove_prefix(1);
  }

  std::basic_istream<Char, Traits>& in_;
  std::string text_;
  bool atEnd_ = false;
};

}  // namespace HALF_ISA::internal

/// With the stream's default notation and precision, the fewest digits that read back as `a`. Otherwise the exact
/// value, formatted as a double would be.
template <class Char, class Traits>
HALF_TAGGED std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, half a) {
  const bool plain = out.precision() == 6 && !(out.flags() & (std::ios_base::floatfield | std::ios_base::showpoint));
  return out << (plain ? internal::shortestPlainDecimal(a) : static_cast<double>(a));
}

/// Writes "(low, high)"; a width applies to each lane.
template <class Char, class Traits>
HALF_TAGGED std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, half2 a) {
  const std::streamsize width = out.width(0);
  (out << '(').width(width);
  (out << a.low() << ", ").width(width);
  return out << a.high() << ')';
}

/// Reads decimal or hexadecimal text, "inf" or "nan", and rounds once. Overflow gives infinity and underflow zero,
/// and neither is a failure. Text that is not a number sets failbit and stores 0, as for float.
template <class Char, class Traits>
HALF_TAGGED std::basic_istream<Char, Traits>& operator>>(std::basic_istream<Char, Traits>& in, half& a) {
  const typename std::basic_istream<Char, Traits>::sentry ready(in);
  if (!ready) return in;
  internal::NumberScanner<Char, Traits> scanner(in);
  internal::Bits bits = 0;
  const bool valid = scanner.scan(bits);
  a = half::fromBits(valid ? bits : 0);
  in.setstate((valid ? std::ios_base::goodbit : std::ios_base::failbit) |
              (scanner.atEnd() ? std::ios_base::eofbit : std::ios_base::goodbit));
  return in;
}

}  // namespace Half

#endif  // HALF_TEXT_STREAM_H
