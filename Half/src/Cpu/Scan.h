// SPDX-License-Identifier: MPL-2.0
// Running sums and products along one axis of a dense array.

#ifndef HALF_CPU_SCAN_H
#define HALF_CPU_SCAN_H

#include <cstdint>

#include "../Accumulate/Tallies.h"
#include "../Accumulate/WideProduct.h"
#include "../Shape/Layout.h"
#include "Convert.h"
#include "Source.h"
#include "Workers.h"

namespace Half::HALF_ISA::internal::cpu {

/// Exact until the sum passes 2^29, far beyond half's range.
struct RunningSum {
  using Input = float;
  double total = 0;

  void add(float value) { total += value; }
  double value() const { return total; }
};

struct RunningProduct {
  using Input = float;
  WideProduct total = WideProduct::one();

  void add(float value) { total.multiplyPartial(value); }

  HALF_LAZY double value() const {
    if (total.special != 0) return total.product<float>();
    // An exponent beyond these limits overflows or vanishes in float and half alike.
    constexpr Index kLimit = 200;
    const Index exponent = greater(-kLimit, lesser(kLimit, total.exponent));
    return total.significand *
           bitCast<double>(static_cast<std::uint64_t>(exponent + strict::kDoubleBias) << strict::kDoubleFractionBits);
  }
};

/// These two take their places under a `Reproducible`.
template <class Out>
struct RunningExactSum {
  using Input = half;
  ExactSum total = {};

  void add(half value) { total.add(value); }
  Out value() const { return total.sum<Out>(); }
};

template <class Out>
struct RunningTalliedProduct {
  using Input = half;
  ProductTally total = ProductTally::empty();

  void add(half value) { total.add(value); }
  Out value() const { return total.product<Out>(); }
};

template <class Running, class Out>
void scan(const Source& source, const Lines& lines, bool exclusive, Out* out, const Workers& available = {}) {
  constexpr Index kBatch = 1024;
  const Index slice = lines.inner * lines.length;
  if (slice == 0) return;
  // A task takes some columns of one long or wide slice, or several small slices.
  const Index across = divideUp(lines.inner, kBatch), slicesPerTask = greater(1, kBatch / slice);
  const Workers workers = available.limitedTo(static_cast<double>(slice * lines.outer), 0x1p14);

  workers.run(across * divideUp(lines.outer, slicesPerTask), [&](Index task, int /*thread*/) {
    const Index column = task % across * kBatch, width = lesser(kBatch, lines.inner - column);
    const Index firstSlice = task / across * slicesPerTask;
    const Index rows = lesser(slicesPerTask, lines.outer - firstSlice) * lines.length;
    const Index rowsPerBatch = across == 1 ? kBatch / width : 1;
    Running running[kBatch];
    half buffer[kBatch];
    typename Running::Input values[kBatch];
    decltype(Running().value()) results[kBatch];
    const auto step = [&](Running& state, Index i) {
      if (exclusive) results[i] = state.value();
      state.add(values[i]);
      if (!exclusive) results[i] = state.value();
    };

    for (Index row = 0, along = 0; row < rows; row += rowsPerBatch) {
      const Index count = lesser(rowsPerBatch, rows - row) * width;
      const Index offset = firstSlice * slice + row * lines.inner + column;
      convertRun(source.read(offset, count, buffer), count, values);
      for (Index i = 0; i < count;) {
        if (along == lines.length) {
          along = 0;
          for (Index lane = 0; lane < width; ++lane) running[lane] = {};
        }
        if (width == 1) {
          // A copy, so that the chain of additions stays in a register.
          Running state = running[0];
          for (; i < count && along < lines.length; ++along) step(state, i++);
          running[0] = state;
        } else {
          for (Index lane = 0; lane < width; ++lane) step(running[lane], i++);
          ++along;
        }
      }
      convertRun(results, count, out + offset);
    }
  });
}

}  // namespace Half::HALF_ISA::internal::cpu

#endif  // HALF_CPU_SCAN_H
