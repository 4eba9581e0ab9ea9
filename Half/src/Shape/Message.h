// SPDX-License-Identifier: MPL-2.0
// Joins the pieces of an error's message.

#ifndef HALF_SHAPE_MESSAGE_H
#define HALF_SHAPE_MESSAGE_H

#include "../Backend/Macros.h"

#include <cstdint>
#include <initializer_list>
#include <string>

namespace Half::HALF_ISA::internal {

/// A number, or a text that must outlive it.
struct Piece {
  const char* text = nullptr;
  std::int64_t number = 0;

  Piece(const char* words) : text(words) {}
  Piece(const std::string& words) : text(words.c_str()) {}
  template <class Integer, class = decltype(Integer() % 1)>
  Piece(Integer value) : number(static_cast<std::int64_t>(value)) {}
};

/// A chain of std::string's `+` would be compiled at each check, and take longer than the code that it guards.
HALF_NOINLINE inline std::string messageOf(std::initializer_list<Piece> pieces) {
  std::string message;
  for (const Piece& piece : pieces) {
    if (piece.text != nullptr) {
      message += piece.text;
    } else {
      message += std::to_string(piece.number);
    }
  }
  return message;
}

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_SHAPE_MESSAGE_H
