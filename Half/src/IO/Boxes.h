// SPDX-License-Identifier: MPL-2.0
// Moves an array a box at a time, for a source or a destination that is slow at short runs: an archive, or a GPU.

#ifndef HALF_IO_BOXES_H
#define HALF_IO_BOXES_H

#include "Reorder.h"

namespace Half::HALF_ISA::internal::io {

/// A range along each axis of an array. As in `Extents`, the fastest axis comes first.
struct Box {
  Extents whole, start, size;

  /// The same elements, when the array is stored in the other order.
  Box mirrored() const {
    Box box = *this;
    for (Extents* list : {&box.whole, &box.start, &box.size}) std::reverse(list->begin(), list->end());
    return box;
  }

  /// Calls `use(index in the array, count, index in the box)` for each run of consecutive elements, in order.
  template <class Use>
  void forEachRun(const Use& use) const {
    Extents strides, digits;
    Index at = 0, run = 1;
    int firstOuter = 0;
    for (int axis = 0; axis < whole.size(); ++axis) {
      strides.push(axis == 0 ? 1 : strides.back() * whole[axis - 1]);
      digits.push(0);
      at += start[axis] * strides[axis];
      if (firstOuter == axis && run == strides[axis]) run *= size[firstOuter++];
    }
    for (Index done = 0, total = productOf(size); done < total; done += run) {
      use(at, run, done);
      for (int axis = firstOuter; axis < whole.size(); ++axis) {
        at += strides[axis];
        if (++digits[axis] < size[axis]) break;
        digits[axis] = 0;
        at -= size[axis] * strides[axis];
      }
    }
  }
};

/// The size of a box of at most `volume` elements whose runs in the other order reach `shortestWrite`, which is no
/// more than that, and whose runs in this order are then as long as they can be.
inline Extents planBox(const Extents& whole, Index volume, Index shortestWrite) {
  Extents size = whole;
  Index used = 1;
  for (int axis = whole.size() - 1; axis >= 0; --axis) {
    size[axis] = cpu::lesser(whole[axis], shortestWrite / used);
    used *= size[axis];
  }
  for (int axis = 0; axis < whole.size(); ++axis) {
    used /= size[axis];
    size[axis] = cpu::lesser(whole[axis], volume / used);
    used *= size[axis];
  }
  return size;
}

/// Copies an array into the other order, through two buffers of at most `volume` elements. `extents` are the source's.
/// `read(first, count, to)` and `write(first, count, from)` each move a run, and count in their own side's order.
template <class T, class Read, class Write>
void reorderInBoxes(const Extents& extents, Index volume, Index shortestWrite, Read& read, const Write& write) {
  const Extents step = planBox(extents, volume, shortestWrite);
  const cpu::Buffer<T> before(productOf(step)), after(productOf(step));
  const auto fetch = [&](Index first, Index count, T* to) { std::copy_n(before.data() + first, count, to); };
  Box box = {extents, step, step};
  std::fill(box.start.begin(), box.start.end(), 0);
  for (bool more = true; more;) {
    for (int axis = 0; axis < extents.size(); ++axis) {
      box.size[axis] = cpu::lesser(step[axis], extents[axis] - box.start[axis]);
    }
    box.forEachRun([&](Index first, Index count, Index at) { read(first, count, before.data() + at); });
    const bool differs = orderMatters(box.size);
    if (differs) reorder(box.size, fetch, after.data());
    const T* const result = differs ? after.data() : before.data();
    box.mirrored().forEachRun([&](Index first, Index count, Index at) { write(first, count, result + at); });

    more = false;
    for (int axis = 0; axis < extents.size() && !more; ++axis) {
      more = (box.start[axis] += step[axis]) < extents[axis];
      if (!more) box.start[axis] = 0;
    }
  }
}

}  // namespace Half::HALF_ISA::internal::io

#endif  // HALF_IO_BOXES_H
