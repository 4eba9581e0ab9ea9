// SPDX-License-Identifier: MPL-2.0
// Where a tensor's elements lie in memory, and what slicing, shuffling and broadcasting do to that.

#ifndef HALF_SHAPE_LAYOUT_H
#define HALF_SHAPE_LAYOUT_H

#include "ShortList.h"

#include <cstdlib>
#include <limits>

namespace Half::HALF_ISA::internal {

struct Mode {
  Index extent, stride;

  friend bool operator==(const Mode& a, const Mode& b) { return a.extent == b.extent && a.stride == b.stride; }
};

/// Maps the linear index of a tensor that is not empty to an offset. The index is read as digits, the fastest first,
/// one for each mode. Modes need not match the tensor's axes, so reshaping leaves a layout as it is.
struct Layout {
  Index offset = 0;
  ShortList<Mode> modes;

  static Layout dense(Index size) {
    Layout layout;
    layout.append({size, 1});
    return layout;
  }

  /// Keeps the modes as few as possible, so that equal maps have equal modes.
  HALF_NOINLINE void append(const Mode& mode) {
    if (mode.extent == 1) return;
    if (!modes.empty() && modes.back().extent * modes.back().stride == mode.stride) {
      modes.back().extent *= mode.extent;
    } else {
      modes.push(mode);
    }
  }

  Extents extents() const {
    Extents result;
    for (const Mode& mode : modes) result.push(mode.extent);
    return result;
  }

  Index size() const {
    Index product = 1;
    for (const Mode& mode : modes) product *= mode.extent;
    return product;
  }

  HALF_NOINLINE Index lowest() const {
    Index result = offset;
    for (const Mode& mode : modes) result += std::min<Index>(0, (mode.extent - 1) * mode.stride);
    return result;
  }

  HALF_NOINLINE Index highest() const {
    Index result = offset;
    for (const Mode& mode : modes) result += std::max<Index>(0, (mode.extent - 1) * mode.stride);
    return result;
  }

  bool isDense() const { return modes.empty() || (modes.size() == 1 && modes[0].stride == 1); }

  /// The mode that runs through adjacent elements, or -1.
  int unitMode() const {
    for (int i = 0; i < modes.size(); ++i) {
      if (modes[i].stride == 1) return i;
    }
    return -1;
  }

  /// Whether consecutive indices lie far apart although another order of the modes would be contiguous.
  bool isTransposed() const { return unitMode() > 0 && std::abs(modes[0].stride) > 1; }

  /// The modes in the order in which memory holds them; those that only repeat elements come last.
  HALF_LAZY HALF_NOINLINE AxisList memoryOrder() const {
    return axesSortedBy(modes.size(), [&](int i) {
      return modes[i].stride == 0 ? (std::numeric_limits<Index>::max)() : std::abs(modes[i].stride);
    });
  }
};

/// A layout's modes, divided among the axes of a shape.
struct AxisModes {
  ShortList<Mode> modes;
  /// Axis i owns the modes from first[i] up to first[i + 1].
  int first[kMaxRank + 1];

  /// Fails where an axis would end inside a mode whose extent it does not divide.
  HALF_NOINLINE bool split(const Layout& layout, const Extents& extents) {
    const Mode* next = layout.modes.begin();
    Mode rest = {1, 0};
    for (int axis = 0; axis < extents.size(); ++axis) {
      first[axis] = modes.size();
      for (Index needed = extents[axis]; needed > 1;) {
        if (rest.extent == 1) rest = *next++;
        const Index taken = std::min<Index>(needed, rest.extent);
        if (std::max<Index>(needed, rest.extent) % taken != 0) return false;
        modes.push({taken, rest.stride});
        rest = {rest.extent / taken, rest.stride * taken};
        needed /= taken;
      }
    }
    first[extents.size()] = modes.size();
    return true;
  }

  int count(int axis) const { return first[axis + 1] - first[axis]; }

  /// The stride between the first two elements of an axis; 0 if it has only one.
  Index stride(int axis) const { return count(axis) == 0 ? 0 : modes[first[axis]].stride; }
};

/// Gives each axis its stride, which is 0 for an extent of 1. Fails if an axis has several, as no dense layout's does.
HALF_NOINLINE inline bool findStrides(const Layout& layout, const Extents& extents, Extents& strides) {
  AxisModes modes;
  if (!modes.split(layout, extents)) return false;
  strides = {};
  for (int axis = 0; axis < extents.size(); ++axis) {
    if (modes.count(axis) > 1) return false;
    strides.push(modes.stride(axis));
  }
  return true;
}

/// One axis of a view: `count` elements of the input's `axis`, from `start` and `step` apart, `repeat` times over.
struct Cut {
  int axis;
  Index start, count, step, repeat;

  friend bool operator==(const Cut& x, const Cut& y) {
    return x.axis == y.axis && x.start == y.start && x.count == y.count && x.step == y.step && x.repeat == y.repeat;
  }
};

/// Every axis of a view, each of the input's exactly once.
using Cuts = ShortList<Cut>;

/// The view that takes whole axes in the given order.
HALF_NOINLINE inline Cuts reordering(const Extents& extents, const AxisList& order) {
  Cuts cuts;
  for (const int axis : order) cuts.push({axis, 0, extents[axis], 1, 1});
  return cuts;
}

/// The view that undoes a reordering whose result has these extents.
HALF_LAZY inline Cuts undoing(const Cuts& cuts, const Extents& extents) {
  return reordering(extents, axesSortedBy(cuts.size(), [&](int i) { return cuts[i].axis; }));
}

/// Applies a view to a tensor of the given extents. Where no layout can express the result, which never happens to a
/// dense one, it returns false and changes nothing.
HALF_NOINLINE inline bool applyView(Layout& layout, const Extents& extents, const Cuts& cuts) {
  AxisModes input;
  if (!input.split(layout, extents)) return false;
  Layout output;
  output.offset = layout.offset;
  for (const Cut& cut : cuts) {
    const bool whole = cut.count == extents[cut.axis];
    if (!whole && cut.count > 1 && input.count(cut.axis) > 1) return false;
    Index start = cut.start;
    for (int i = input.first[cut.axis]; i < input.first[cut.axis + 1]; ++i) {
      const Mode& mode = input.modes[i];
      output.offset += start % mode.extent * mode.stride;
      start /= mode.extent;
      output.append({whole ? mode.extent : cut.count, mode.stride * cut.step});
    }
    output.append({cut.repeat, 0});
  }
  layout = output;
  return true;
}

/// A dense tensor seen as lines along one axis: element r of line (i, o) has the index i + inner * (r + length * o).
struct Lines {
  Index inner, length, outer;

  static Lines along(const Extents& extents, int axis) {
    Lines lines = {1, extents[axis], 1};
    for (int i = 0; i < axis; ++i) lines.inner *= extents[i];
    for (int i = axis + 1; i < extents.size(); ++i) lines.outer *= extents[i];
    return lines;
  }

  constexpr Index count() const { return inner * outer; }
};

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_SHAPE_LAYOUT_H
