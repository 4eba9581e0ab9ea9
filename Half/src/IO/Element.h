// SPDX-License-Identifier: MPL-2.0
// The types of element that files hold, their names in each format.

#ifndef HALF_IO_ELEMENT_H
#define HALF_IO_ELEMENT_H

#include <Eigen/Core>
#include <algorithm>
#include <string_view>
#include <type_traits>

#include "../../Scalar"

namespace Half::HALF_ISA::internal::io {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "<Half/IO> needs a little-endian machine");

struct Element {
  /// NumPy's letter. ml_dtypes and JAX save bfloat16 as two bytes of void. They save E4M3 as one, but also several
  /// other types, so it has no letter here.
  char kind;
  int size;
  std::string_view numpyName, safetensorsName;

  /// Not by address: objects built for different instruction sets each have their own kElements.
  bool operator==(const Element& other) const { return kind == other.kind && size == other.size; }
  bool operator!=(const Element& other) const { return !(*this == other); }
};

inline constexpr Element kElements[] = {{'f', 2, "float16", "F16"},
                                        {'f', 4, "float32", "F32"},
                                        {'f', 8, "float64", "F64"},
                                        {'V', 2, "bfloat16", "BF16"},
                                        {'i', 1, "int8", "I8"},
                                        {'i', 2, "int16", "I16"},
                                        {'i', 4, "int32", "I32"},
                                        {'i', 8, "int64", "I64"},
                                        {'u', 1, "uint8", "U8"},
                                        {'u', 2, "uint16", "U16"},
                                        {'u', 4, "uint32", "U32"},
                                        {'u', 8, "uint64", "U64"},
                                        {'b', 1, "bool", "BOOL"},
                                        {'f', 1, "float8_e5m2", "F8_E5M2"},
                                        {'\0', 1, "float8_e4m3fn", "F8_E4M3"}};

/// The entry of kElements that passes the test, or null.
template <class Test>
const Element* findElement(Test test) {
  const Element* found = std::find_if(std::begin(kElements), std::end(kElements), test);
  return found == std::end(kElements) ? nullptr : found;
}

template <class T>
const Element& elementOf() {
  constexpr bool kFloating = std::is_same_v<T, half> || kIsForeignHalf<T> || std::is_floating_point_v<T>;
  constexpr bool kBrain = std::is_same_v<T, Eigen::bfloat16>;
  static_assert((kFloating || kBrain || std::is_integral_v<T>) && sizeof(T) <= 8,
                "files hold half, bfloat16, float, double, bool or integers of up to 64 bits");
  constexpr char kInteger = std::is_same_v<T, bool> ? 'b' : std::is_signed_v<T> ? 'i' : 'u';
  constexpr char kKind = kFloating ? 'f' : kBrain ? 'V' : kInteger;
  return *findElement([](const Element& element) { return element.kind == kKind && element.size == sizeof(T); });
}

}  // namespace Half::HALF_ISA::internal::io

#endif  // HALF_IO_ELEMENT_H
