// SPDX-License-Identifier: MPL-2.0
// Reads the text of an einsum, in NumPy's notation for two operands.

#ifndef HALF_SHAPE_EINSUM_TEXT_H
#define HALF_SHAPE_EINSUM_TEXT_H

#include "Indices.h"

#include <stdexcept>
#include <string>
#include <string_view>

namespace Half::HALF_ISA::internal {

/// Trivially copyable, as the node of an Eigen expression has to be under a GPU compiler.
class EinsumText {
 public:
  HALF_LAZY EinsumText(std::string_view text, int rankA, int rankB, int rankResult) {
    const auto reject = [&](const std::string& cause) { throw error(text, cause); };
    std::string compact;
    for (const char c : text) {
      if (c != ' ' && c != '\t') compact += c;
    }
    if (compact.find("...") != std::string::npos) reject("an ellipsis is not supported; name every index");
    const std::size_t arrow = compact.find("->");
    const std::string inputs = compact.substr(0, arrow);
    const auto commas = std::count(inputs.begin(), inputs.end(), ',');
    if (commas != 1) reject("two operands are needed, but the text has " + std::to_string(commas + 1));
    const std::string a = inputs.substr(0, inputs.find(',')), b = inputs.substr(a.size() + 1);
    const std::string result = arrow == std::string::npos ? impliedResult(a + b) : compact.substr(arrow + 2);

    const std::string parts[] = {a, b, result};
    const int ranks[] = {rankA, rankB, rankResult};
    for (int part = 0; part < 3; ++part) {
      const std::string& letters = parts[part];
      for (const char& c : letters) {
        if (!isLetter(c))
          reject(std::string(kPartNames[part]) + " has " + describe(c) + ", but indices are a-z and A-Z");
        if (letters.find(c) != letters.rfind(c))
          reject("index " + std::string(1, c) + " appears twice in " + kPartNames[part]);
      }
      if (static_cast<int>(letters.size()) != ranks[part]) {
        reject(std::string(kPartNames[part]) + " has rank " + std::to_string(ranks[part]) + ", but the text gives it " +
               std::to_string(letters.size()) + (letters.size() == 1 ? " index" : " indices"));
      }
      letters.copy(letters_[part], letters.size());
    }
    for (const char c : result) {
      if (inputs.find(c) == std::string::npos)
        reject("index " + std::string(1, c) + " of the result is in neither operand");
    }
  }

  /// Throws if an index has two extents.
  ContractionIndices indices(const Extents& a, const Extents& b, bool rowMajor) const {
    ContractionIndices found = {{}, a, b, {}};
    for (std::size_t i = 0; i < letters(2).size(); ++i) found.result.push(0);
    const auto axisIn = [&](int part, char letter) {
      const std::size_t at = letters(part).find(letter);
      return at == std::string::npos
                 ? -1
                 : storageAxis(static_cast<Index>(at), static_cast<int>(letters(part).size()), rowMajor);
    };
    for (int part = 0; part < 2; ++part) {
      for (const char letter : letters(part)) {
        const int inA = axisIn(0, letter), inB = axisIn(1, letter), inResult = axisIn(2, letter);
        if (part == 1 && inA >= 0) continue;
        if (inA >= 0 && inB >= 0 && a[inA] != b[inB]) {
          throw error(std::string(letters_[0]) + "," + letters_[1] + "->" + letters_[2],
                      "index " + std::string(1, letter) + " is " + std::to_string(a[inA]) +
                          " in the first operand and " + std::to_string(b[inB]) + " in the second");
        }
        found.indices.push({inA >= 0 ? a[inA] : b[inB], inA, inB, inResult});
        if (inResult >= 0) found.result[inResult] = found.indices.back().extent;
      }
    }
    return found;
  }

 private:
  static constexpr int kAlphabet = 52;
  static constexpr const char* kPartNames[] = {"the first operand", "the second operand", "the result"};

  static std::invalid_argument error(std::string_view text, const std::string& cause) {
    return std::invalid_argument("einsum \"" + std::string(text) + "\": " + cause);
  }

  static bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

  static std::string describe(char c) {
    return c > ' ' && c <= '~' ? "'" + std::string(1, c) + "'"
                               : "the byte " + std::to_string(static_cast<unsigned char>(c));
  }

  /// Without an arrow the result has the indices that appear once, in ASCII order.
  HALF_LAZY static std::string impliedResult(const std::string& all) {
    std::string once;
    for (char c = 'A'; c <= 'z'; ++c) {
      if (std::count(all.begin(), all.end(), c) == 1) once += c;
    }
    return once;
  }

  std::string_view letters(int part) const { return letters_[part]; }

  char letters_[3][kAlphabet + 1] = {};
};

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_SHAPE_EINSUM_TEXT_H
