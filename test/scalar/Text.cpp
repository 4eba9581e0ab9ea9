// SPDX-License-Identifier: MPL-2.0
// Printing and parsing.

#include <doctest/doctest.h>

#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <iomanip>
#include <locale>
#include <sstream>
#include <string>

#include <Half/Format>

namespace {

using Half::half;
using std::chars_format;

template <class... Options>
std::string print(half a, Options... options) {
  char text[64];
  return {text, to_chars(text, text + sizeof text, a, options...).ptr};
}

constexpr int kInvalid = -1, kOutOfRange = -2;

/// The bits, or the error. `rest` characters must be left over.
int read(const std::string& text, chars_format format = chars_format::general, int rest = 0) {
  half a = half::fromBits(0x1234);
  const std::from_chars_result result = from_chars(text.data(), text.data() + text.size(), a, format);
  if (result.ec != std::errc{} && a.bits() != 0x1234) FAIL("an error changed the value: ", text);
  if (result.ec == std::errc::invalid_argument && result.ptr == text.data()) return kInvalid;
  if (text.data() + text.size() - result.ptr != rest) FAIL("stopped in the wrong place: ", text);
  return result.ec == std::errc{} ? a.bits() : kOutOfRange;
}

std::string byPrintf(const char* format, int digits, double x) {
  char text[96];
  std::snprintf(text, sizeof text, format, digits, x);
  return text;
}

/// By search: of the decimals with the fewest digits that round to `a`, the nearest.
double shortestBySearch(half a) {
  for (int digits = 0;; ++digits) {
    const std::string nearest = byPrintf("%.*e", digits, a);
    const double centre = std::stod(nearest),
                 step = std::stod("1" + nearest.substr(nearest.find('e'))) / std::pow(10, digits);
    for (const double candidate : {centre, centre + step, centre - step}) {
      if (half(candidate) == a) return std::stod(byPrintf("%.*e", digits, candidate));
    }
  }
}

TEST_CASE("to_chars gives the fewest characters, then the nearest value") {
  CHECK(print(half::fromBits(0x744A)) == "17568");
  CHECK(print(half::fromBits(0x744A), chars_format::scientific) == "1.757e+04");
  CHECK(print(half(0.1)) == "0.1");
  CHECK(print(half::fromBits(1)) == "6e-08");
  CHECK(print(half::fromBits(1), chars_format::fixed) == "0.00000006");
  CHECK(print(half::fromBits(0x8000)) == "-0");
  CHECK(print(half::fromBits(0xFC00)) == "-inf");
  CHECK(print(half::fromBits(0x7E00)) == "nan");
  CHECK(print(half(0.1), chars_format::fixed, 8) == "0.09997559");
  CHECK(print(half(0.1), chars_format::hex) == "1.998p-4");
  char tooShort[2];
  CHECK(to_chars(tooShort, tooShort + 2, half(100)).ec == std::errc::value_too_large);
  int wrong = 0;
  for (unsigned bits = 1; bits < 0x7C00; ++bits) {
    wrong += std::stod(print(half::fromBits(bits), chars_format::scientific)) != shortestBySearch(half::fromBits(bits));
  }
  CHECK(wrong == 0);
}

TEST_CASE("every half survives a round trip through text") {
  int wrong = 0;
  std::stringstream stream;
  for (int bits = 0; bits <= 0xFFFF; ++bits) {
    const half a = half::fromBits(bits);
    if (isnan(a)) continue;
    wrong += read(print(a)) != bits;
    for (const auto format :
         {chars_format::fixed, chars_format::scientific, chars_format::general, chars_format::hex}) {
      wrong += read(print(a, format), format) != bits;
    }
    half back{};
    stream << a << ' ';
    wrong += !(stream >> back) || back.bits() != bits;
  }
  CHECK(wrong == 0);
}

TEST_CASE("decimal text is rounded once, however far away the deciding digit is") {
  int wrong = 0;
  for (int bits = 1; bits < 0x7BFF; ++bits) {
    const double tie = (static_cast<double>(half::fromBits(bits)) + half::fromBits(bits + 1)) / 2;
    std::string text = byPrintf("%.*f", 60, tie);
    wrong += read(text) != bits + bits % 2;
    wrong += read(text + "1") != bits + 1;
    const std::size_t last = text.find_last_not_of("0.");
    --text[last];
    for (std::size_t i = last + 1; i < text.size(); ++i) text[i] = text[i] == '.' ? '.' : '9';
    wrong += read(text) != bits;
  }
  CHECK(wrong == 0);
  CHECK(read("0." + std::string(5000, '0') + "15e5001") == 0x3E00);
  CHECK(read("15" + std::string(5000, '0') + "e-5001") == 0x3E00);
  CHECK(read("1.002000000000000000000001p0", chars_format::hex) == 0x3C01);
}

TEST_CASE("from_chars follows the standard's grammar and errors") {
  for (const char* text : {"", "-", ".", "+1", " 1", "e5", "in", "-.e1"}) CHECK(read(text) == kInvalid);
  for (const char* text :
       {"65520", "1e99999999999999999999999", "2.98023223876953125e-8", "-1e-999999999999999999999"}) {
    CHECK(read(text) == kOutOfRange);
  }
  CHECK(read("65519.999") == 0x7BFF);
  CHECK(read("0e999999") == 0);
  CHECK(read("1.") == 0x3C00);
  CHECK(read("-.5E+0") == 0xB800);
  CHECK(read("1e+", chars_format::general, 2) == 0x3C00);
  CHECK(read("1e2", chars_format::fixed, 2) == 0x3C00);
  CHECK(read("1", chars_format::scientific) == kInvalid);
  CHECK(read("0x1", chars_format::hex, 2) == 0);
  CHECK(read("-Infinity") == 0xFC00);
  CHECK(read("infinit", chars_format::general, 4) == 0x7C00);
  CHECK(read("NaN(a_1)") == 0x7E00);
  CHECK(read("nan(", chars_format::general, 1) == 0x7E00);
}

TEST_CASE("<< is shortest by default, and otherwise obeys the stream") {
  std::ostringstream out;
  out << half::fromBits(0x744A) << ' ' << std::setw(5) << half(0.1) << ' ' << Half::half2(1, 0.3) << ' '
      << std::setprecision(9) << half(0.1) << ' ' << std::fixed << std::setprecision(2) << half(3);
  CHECK(out.str() == "17568   0.1 (1, 0.3) 0.0999755859 3.00");
}

TEST_CASE(">> reads overflow as infinity and underflow as zero") {
  std::istringstream in(" 1e9 -1e-9 +2.5 0x1.8p1 -inf nan 7,");
  for (const int expected : {0x7C00, 0x8000, 0x4100, 0x4200, 0xFC00, 0x7E00, 0x4700}) {
    half a{};
    CHECK((in >> a).good());
    CHECK(a.bits() == expected);
  }
  CHECK(in.get() == ',');
  for (const char* text : {"x", "-", "1e", "na", "+-1"}) {
    half a(1);
    std::istringstream bad(text);
    CHECK((bad >> a).fail());
    CHECK(a == 0);
  }
}

TEST_CASE("streams use their locale and their character type") {
  struct German : std::numpunct<wchar_t> {
    wchar_t do_decimal_point() const override { return L','; }
    wchar_t do_thousands_sep() const override { return L'.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  std::wstringstream stream;
  stream.imbue(std::locale(stream.getloc(), new German));
  stream << half(2048) << ' ' << half(1.5);
  CHECK((stream.str() == L"2.048 1,5"));
  half first{}, second{};
  CHECK((stream >> first >> second).rdstate() == std::ios_base::eofbit);
  CHECK(first == 2048);
  CHECK(second == 1.5);
}

}  // namespace
