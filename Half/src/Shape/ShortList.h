// SPDX-License-Identifier: MPL-2.0
// A list with one entry per axis of a tensor. It never allocates, because a small GPU call is mostly host time.

#ifndef HALF_SHAPE_SHORT_LIST_H
#define HALF_SHAPE_SHORT_LIST_H

#include "../Backend/Macros.h"
#include "Multiples.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace Half::HALF_ISA::internal {

/// Also bounds the axes of extent 2 or more that any tensor can be split into.
inline constexpr int kMaxRank = 64;

template <class T>
class ShortList {
 public:
  // Not defaulted: that would let `ShortList()` clear the unused entries.
  ShortList() {}
  ShortList(std::initializer_list<T> items) {
    for (const T& item : items) push(item);
  }
  ShortList(const ShortList& other) { *this = other; }
  HALF_NOINLINE ShortList& operator=(const ShortList& other) {
    static_assert(std::is_trivially_copyable_v<T>);
    size_ = other.size_;
    if (this != &other) std::memcpy(items_, other.items_, size_ * sizeof(T));
    return *this;
  }

  void push(const T& item) { items_[size_++] = item; }
  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](Index i) { return items_[i]; }
  const T& operator[](Index i) const { return items_[i]; }
  T& back() { return items_[size_ - 1]; }
  T* begin() { return items_; }
  T* end() { return items_ + size_; }
  const T* begin() const { return items_; }
  const T* end() const { return items_ + size_; }
  bool contains(const T& item) const { return std::find(begin(), end(), item) != end(); }

  friend bool operator==(const ShortList& a, const ShortList& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }
  friend bool operator!=(const ShortList& a, const ShortList& b) { return !(a == b); }

 private:
  int size_ = 0;
  T items_[kMaxRank];
};

/// A tensor's extents in storage order, the fastest axis first, whether it is row-major or column-major.
using Extents = ShortList<Index>;

/// Positions in a list of extents.
using AxisList = ShortList<int>;

inline Index productOf(const Extents& extents) {
  Index product = 1;
  for (const Index extent : extents) product *= extent;
  return product;
}

inline Extents denseStrides(const Extents& extents) {
  Extents strides;
  Index stride = 1;
  for (const Index extent : extents) strides.push(std::exchange(stride, stride * extent));
  return strides;
}

/// The axes 0 to count - 1 in rising order of `key(axis)`; equal keys keep their order.
template <class Key>
AxisList axesSortedBy(int count, Key key) {
  AxisList order;
  // An insertion sort, since the lists are tiny and std::sort is slow to compile.
  for (int axis = 0; axis < count; ++axis) {
    order.push(axis);
    for (int at = axis; at > 0 && key(axis) < key(order[at - 1]); --at) std::swap(order[at], order[at - 1]);
  }
  return order;
}

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_SHAPE_SHORT_LIST_H
