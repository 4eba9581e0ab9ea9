// SPDX-License-Identifier: MPL-2.0
// Reads the axes, offsets and index pairs that users give to Eigen's operations, checks them, and puts them in storage
// order. Whatever is wrong throws std::invalid_argument.

#ifndef HALF_TENSOR_AXES_H
#define HALF_TENSOR_AXES_H

#include "../Shape/Layout.h"
#include "../Shape/Message.h"
#include "Kinds.h"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace Half::HALF_ISA::internal {

/// The entries of any of Eigen's lists of axes or extents.
template <class List>
ShortList<Index> entriesOf([[maybe_unused]] const List& list) {
  constexpr int kCount = Eigen::internal::array_size<List>::value;
  static_assert(kCount <= kMaxRank, "too many axes");
  ShortList<Index> entries;
  if constexpr (kCount > 0) {
    for (int i = 0; i < kCount; ++i) entries.push(static_cast<Index>(list[i]));
  }
  return entries;
}

/// Turns a list with an entry for each axis from the user's order to storage order, or back.
HALF_LAZY HALF_NOINLINE inline Extents inOtherOrder(Extents list, bool rowMajor) {
  if (rowMajor) std::reverse(list.begin(), list.end());
  return list;
}

/// The extents of an operand, and the name of the operation for messages. The checks stay out of line, because every
/// node of every expression would compile them again.
struct Operation {
  const char* name;
  const Extents& extents;
  bool rowMajor;

  int rank() const { return extents.size(); }

  HALF_LAZY HALF_NOINLINE std::string spell(const Extents& shape) const {
    std::string text;
    for (const Index extent : inOtherOrder(shape, rowMajor)) text += messageOf({text.empty() ? "" : ", ", extent});
    return messageOf({"[", text, "]"});
  }

  template <class... Pieces>
  [[noreturn]] void reject(const Pieces&... cause) const {
    throw std::invalid_argument(messageOf({name, ": ", cause...}));
  }

  HALF_NOINLINE int axis(Index named) const {
    if (named < 0 || named >= rank()) {
      reject("axis ", named, " is not one of a tensor of rank ", rank());
    }
    return storageAxis(named, rank(), rowMajor);
  }

  HALF_LAZY HALF_NOINLINE void match(const Extents& other) const {
    if (other != extents) reject(spell(extents), " and ", spell(other));
  }

  HALF_LAZY HALF_NOINLINE void receive(const Extents& from) const {
    if (from != extents) reject("cannot assign a tensor of shape ", spell(from), " to one of ", spell(extents));
  }

  HALF_LAZY HALF_NOINLINE Extents reshaped(const ShortList<Index>& entries) const {
    const Extents result = inOtherOrder(entries, rowMajor);
    bool fits = productOf(result) == productOf(extents);
    for (const Index extent : result) fits &= extent >= 0;
    if (!fits) reject("cannot turn ", spell(extents), " into ", spell(result));
    return result;
  }

  Lines lines(Index named) const { return Lines::along(extents, axis(named)); }

  HALF_NOINLINE AxisList axes(const ShortList<Index>& named) const {
    AxisList list;
    for (const Index one : named) {
      if (list.contains(axis(one))) reject("axis ", one, " is named twice");
      list.push(axis(one));
    }
    return list;
  }

  /// A list that has an entry for each axis, none below `least`.
  HALF_LAZY HALF_NOINLINE Extents perAxis(const ShortList<Index>& entries, Index least) const {
    if (entries.size() != rank()) {
      reject(entries.size(), " entries were given for a tensor of rank ", rank());
    }
    for (const Index entry : entries) {
      if (entry < least) reject(entry, " was given where at least ", least, " is needed");
    }
    return inOtherOrder(entries, rowMajor);
  }

  HALF_LAZY HALF_NOINLINE Cuts whole() const {
    return reordering(extents, axesSortedBy(rank(), [](int) { return 0; }));
  }

  HALF_LAZY HALF_NOINLINE Cuts slice(const Extents& starts, const Extents& sizes) const {
    Cuts cuts;
    for (int i = 0; i < rank(); ++i) {
      if (sizes[i] > extents[i] - starts[i]) {
        reject(spell(sizes), " from ", spell(starts), " on does not fit in ", spell(extents));
      }
      cuts.push({i, starts[i], sizes[i], 1, 1});
    }
    return cuts;
  }
};

/// What a node of the kind Shuffle or Cut takes from an operand of the given extents.
template <class Xpr>
Cuts cutsOf(const Xpr& xpr, const Extents& extents) {
  constexpr Index kAny = std::numeric_limits<Index>::lowest();
  const auto operation = [&](const char* name) { return Operation{name, extents, kIsRowMajor<Xpr>}; };
  Cuts cuts = operation("").whole();
  if constexpr (kIsNode<Eigen::TensorShufflingOp, Xpr>) {
    const Operation shuffle = operation("shuffle");
    cuts = reordering(extents, shuffle.axes(shuffle.perAxis(entriesOf(xpr.shufflePermutation()), 0)));
  } else if constexpr (kIsNode<Eigen::TensorBroadcastingOp, Xpr>) {
    const Extents factors = operation("broadcast").perAxis(entriesOf(xpr.broadcast()), 0);
    for (Cut& cut : cuts) cut.repeat = factors[cut.axis];
  } else if constexpr (kIsNode<Eigen::TensorSlicingOp, Xpr>) {
    const Operation slice = operation("slice");
    cuts = slice.slice(slice.perAxis(entriesOf(xpr.startIndices()), 0), slice.perAxis(entriesOf(xpr.sizes()), 0));
  } else if constexpr (kIsNode<Eigen::TensorStridingOp, Xpr>) {
    const Extents steps = operation("stride").perAxis(entriesOf(xpr.strides()), 1);
    for (Cut& cut : cuts) cut = {cut.axis, 0, (cut.count + steps[cut.axis] - 1) / steps[cut.axis], steps[cut.axis], 1};
  } else if constexpr (kIsNode<Eigen::TensorReverseOp, Xpr>) {
    const Extents flags = operation("reverse").perAxis(entriesOf(xpr.reverse()), kAny);
    for (Cut& cut : cuts) cut = flags[cut.axis] != 0 ? Cut{cut.axis, cut.count - 1, cut.count, -1, 1} : cut;
  } else if constexpr (kIsNode<Eigen::TensorStridingSlicingOp, Xpr>) {
    const Operation slice = operation("stridedSlice");
    const Extents starts = slice.perAxis(entriesOf(xpr.startIndices()), kAny);
    const Extents stops = slice.perAxis(entriesOf(xpr.stopIndices()), kAny);
    const Extents steps = slice.perAxis(entriesOf(xpr.strides()), kAny);
    for (Cut& cut : cuts) {
      const Index step = steps[cut.axis], low = step > 0 ? 0 : -1;
      if (step == 0) slice.reject("a stride is 0");
      // Eigen moves the ends into the tensor instead of refusing them.
      const Index start = std::clamp(starts[cut.axis], low, cut.count + low);
      const Index distance = (std::clamp(stops[cut.axis], low, cut.count + low) - start) * (step > 0 ? 1 : -1);
      cut = {cut.axis, start, distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0, step, 1};
    }
  } else {
    const Operation chip = operation("chip");
    Cut& cut = cuts[chip.axis(xpr.dim())];
    if (xpr.offset() < 0 || xpr.offset() >= cut.count) {
      chip.reject("offset ", xpr.offset(), " is outside axis ", xpr.dim(), " of ", chip.spell(extents));
    }
    cut = {cut.axis, xpr.offset(), 1, 1, 1};
  }
  return cuts;
}

/// The axes that a node of the kind Reduction, ArgReduction or Trace removes.
template <class Xpr>
AxisList reducedAxesOf(const Xpr& xpr, const Extents& extents) {
  if constexpr (kIsKind<Xpr, Kind::ArgReduction>) {
    return Operation{"argmin or argmax", extents, kIsRowMajor<Xpr>}.axes(entriesOf(xpr.reduce_dims()));
  } else {
    const Operation operation = {kIsKind<Xpr, Kind::Trace> ? "trace" : "reduction", extents, kIsRowMajor<Xpr>};
    const AxisList axes = operation.axes(entriesOf(xpr.dims()));
    for (const int axis : axes) {
      if (kIsKind<Xpr, Kind::Trace> && extents[axis] != extents[axes[0]]) {
        operation.reject("the traced axes of ", operation.spell(extents), " differ");
      }
    }
    return axes;
  }
}

/// The lines that a node of the kind Scan works along.
template <class Xpr>
Lines linesOf(const Xpr& xpr, const Extents& extents) {
  return Operation{"scan", extents, kIsRowMajor<Xpr>}.lines(xpr.axis());
}

/// The result has the first operand's free axes, then the second's.
inline ContractionIndices pairedIndices(const Extents& a, const Extents& b, const ShortList<Index>& namedInA,
                                        const ShortList<Index>& namedInB, bool rowMajor) {
  const Operation first = {"contract", a, rowMajor}, second = {"contract", b, rowMajor};
  const AxisList inA = first.axes(namedInA), inB = second.axes(namedInB);
  ContractionIndices found = {{}, a, b, {}};
  for (int i = 0; i < inA.size(); ++i) {
    if (a[inA[i]] != b[inB[i]]) {
      first.reject("axis ", namedInA[i], " of the first operand is ", a[inA[i]], " and axis ", namedInB[i],
                   " of the second is ", b[inB[i]]);
    }
    found.indices.push({a[inA[i]], inA[i], inB[i], -1});
  }
  for (const bool fromA : {!rowMajor, rowMajor}) {
    const Extents& extents = fromA ? a : b;
    for (int axis = 0; axis < extents.size(); ++axis) {
      if ((fromA ? inA : inB).contains(axis)) continue;
      found.indices.push({extents[axis], fromA ? axis : -1, fromA ? -1 : axis, found.result.size()});
      found.result.push(extents[axis]);
    }
  }
  return found;
}

template <class Pairs, class Lhs, class Rhs, class Kernel>
ContractionIndices indicesOf(const Eigen::TensorContractionOp<Pairs, Lhs, Rhs, Kernel>& xpr, const Extents& a,
                             const Extents& b) {
  constexpr int kPairs = Eigen::internal::array_size<Pairs>::value;
  static_assert(kRankOf<Lhs> + kRankOf<Rhs> - kPairs <= kMaxRank, "too many axes");
  ShortList<Index> inA, inB;
  if constexpr (kPairs > 0) {
    for (int i = 0; i < kPairs; ++i) inA.push(xpr.indices()[i].first), inB.push(xpr.indices()[i].second);
  }
  return pairedIndices(a, b, inA, inB, kIsRowMajor<Lhs>);
}

template <int Rank, class Lhs, class Rhs>
ContractionIndices indicesOf(const EinsumOp<Rank, Lhs, Rhs>& xpr, const Extents& a, const Extents& b) {
  return xpr.text().indices(a, b, kIsRowMajor<Lhs>);
}

/// The input's axis for each of the kernel's.
template <class Xpr>
AxisList convolvedAxesOf(const Xpr& xpr, const Extents& input, const Extents& kernel) {
  const Operation convolve = {"convolve", input, kIsRowMajor<Xpr>};
  const AxisList axes = convolve.axes(inOtherOrder(entriesOf(xpr.indices()), convolve.rowMajor));
  bool fits = axes.size() == kernel.size();
  for (int i = 0; fits && i < axes.size(); ++i) fits = kernel[i] >= 1 && kernel[i] <= input[axes[i]];
  if (!fits)
    convolve.reject("a kernel of ", convolve.spell(kernel), " does not fit the named axes of ", convolve.spell(input));
  return axes;
}

/// How many elements a node of the kind Padding puts before each axis, or after it.
template <class Xpr>
Extents paddingOf(const Xpr& xpr, const Extents& extents, bool before) {
  ShortList<Index> entries;
  for (int i = 0; i < kRankOf<Xpr>; ++i) entries.push(before ? xpr.padding()[i].first : xpr.padding()[i].second);
  return Operation{"pad", extents, kIsRowMajor<Xpr>}.perAxis(entries, 0);
}

}  // namespace Half::HALF_ISA::internal

#endif  // HALF_TENSOR_AXES_H
