// SPDX-License-Identifier: MPL-2.0
// An operand of a contraction on the CPU. Of patches, only the input is evaluated, and padded if they need that.

#ifndef HALF_TENSOR_HOST_FACTOR_H
#define HALF_TENSOR_HOST_FACTOR_H

#include <optional>

#include "../Patches.h"
#include "Operand.h"

namespace Half::HALF_ISA::internal::host {

/// What is evaluated for an operand of a contraction: its halves, or those that its patches are taken from.
template <class Xpr>
const auto& factorOf(const Xpr& xpr) {
  if constexpr (kIsPatches<Xpr>) {
    return beneathReshapes(unwidened(xpr)).expression();
  } else {
    return unwidened(xpr);
  }
}

template <class Xpr>
using FactorOf = Bare<decltype(factorOf(std::declval<const Xpr&>()))>;

/// How patches are taken from an operand's factor.
struct Framing {
  Patches patches;
  half padding;
  /// Where `patches.images` begin, if they are only some.
  Index firstImage = 0;
};

struct NoFraming {};

template <class Xpr>
using FramingOf = std::conditional_t<kIsPatches<Xpr>, Framing, NoFraming>;

template <class Xpr>
FramingOf<Xpr> framingOf([[maybe_unused]] const Xpr& xpr, [[maybe_unused]] const Extents& factor) {
  if constexpr (kIsPatches<Xpr>) {
    const auto& node = beneathReshapes(unwidened(xpr));
    return Framing{patchesOf(node, factor), node.padding_value()};
  } else {
    return NoFraming();
  }
}

inline constexpr Index kCopiesPerTask = 1 << 15;

/// Fills a run that is not empty by doubling, since a loop of halves is not vectorised at -O2.
HALF_LAZY inline void fillRun(half* run, Index count, half value) {
  *run = value;
  for (Index done = 1; done < count; done *= 2) std::copy_n(run, cpu::lesser(done, count - done), run + done);
}

/// Calls `visit(index, offset, count)` for runs of adjacent elements that make up a layout.
HALF_LAZY inline void forEachRun(const Layout& layout, const cpu::Workers& workers,
                                 cpu::Callback<Index, Index, Index> visit) {
  const Index run = layout.unitMode() == 0 ? layout.modes[0].extent : 1, size = layout.size();
  const Index each = roundUp(kCopiesPerTask, run);
  workers.run(divideUp(size, each), [&](Index task, int /*thread*/) {
    for (Index index = task * each; index < cpu::lesser(size, (task + 1) * each); index += run) {
      Index offset = layout.offset, rest = index;
      for (const Mode& mode : layout.modes) offset += rest % mode.extent * mode.stride, rest /= mode.extent;
      visit(index, offset, run);
    }
  });
}

/// An operand that is not empty, in memory.
class LaidOut {
 public:
  template <class Evaluator>
  LaidOut(const Evaluator& factor, NoFraming, const cpu::Workers& workers)
      : layout_(Layout::dense(productOf(extentsIn(factor)))) {
    data_ = stored_.emplace(factor, workers).data();
  }

  template <class Evaluator>
  LaidOut(const Evaluator& factor, const Framing& framing, const cpu::Workers& workers)
      : layout_(framing.patches.layout()) {
    if (framing.patches.fillsFrame()) {
      data_ = stored_.emplace(factor, workers).data();
      return;
    }
    const Index size = productOf(framing.patches.frame());
    half* const frame = frame_.emplace(size).data();
    data_ = frame;
    workers.run(divideUp(size, kCopiesPerTask), [&](Index task, int /*thread*/) {
      fillRun(frame + task * kCopiesPerTask, cpu::lesser(kCopiesPerTask, size - task * kCopiesPerTask),
              framing.padding);
    });
    if (productOf(extentsIn(factor)) == 0) return;
    const half* const input = dataOf(factor);
    const Layout inside = framing.patches.inputLayout();
    const Index first = inside.size() / framing.patches.images * framing.firstImage;
    forEachRun(inside, workers, [&](Index index, Index offset, Index count) {
      if (input == nullptr) return evaluateRange(factor, first + index, count, frame + offset);
      std::copy_n(input + first + index, count, frame + offset);
    });
  }

  const half* data() const { return data_ + layout_.offset; }
  const Layout& layout() const { return layout_; }

  HALF_LAZY void makeDense(const cpu::Workers& workers) {
    if (layout_.isDense()) return;
    half* const dense = dense_.emplace(layout_.size()).data();
    forEachRun(layout_, workers,
               [&](Index index, Index offset, Index count) { std::copy_n(data_ + offset, count, dense + index); });
    data_ = dense, layout_ = Layout::dense(layout_.size());
  }

 private:
  std::optional<StoredOperand<half>> stored_;
  std::optional<cpu::Buffer<half>> frame_, dense_;
  const half* data_ = nullptr;
  Layout layout_;
};

}  // namespace Half::HALF_ISA::internal::host

#endif  // HALF_TENSOR_HOST_FACTOR_H
