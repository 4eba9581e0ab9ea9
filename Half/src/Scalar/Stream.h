// SPDX-License-Identifier: MPL-2.0
// Reading and writing half on streams.

#ifndef HALF_SCALAR_STREAM_H
#define HALF_SCALAR_STREAM_H

#include <ostream>

#include "Half.h"

namespace Half {

template <class Char, class Traits>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, half a) {
  return out << static_cast<float>(a);
}

}  // namespace Half

#endif  // HALF_SCALAR_STREAM_H
