// SPDX-License-Identifier: MPL-2.0
// Presents a dense expression to the kernels: in place if it lies in memory, else through Eigen's packets.

#ifndef HALF_CORE_REDUCTIONS_READER_H
#define HALF_CORE_REDUCTIONS_READER_H

#include <Eigen/Core>

#include "../../Cpu/Source.h"
#include "../Traits.h"

namespace Half::HALF_ISA::internal::dense {

using Eigen::Index;

template <class Xpr>
using Evaluator = Eigen::internal::evaluator<Xpr>;

#if defined(HALF_DEVICE_PASS)
inline constexpr bool kHasKernels = false;
#else
inline constexpr bool kHasKernels = true;
#endif

template <int Size, int Limit>
inline constexpr bool kIsFixedUpTo = Size != Eigen::Dynamic && Size <= Limit;

/// Whether an expression is best served by plain loops over its coefficients, which are all that device code has.
template <class Xpr>
inline constexpr bool kUsesLoops = !kHasKernels || kIsFixedUpTo<Xpr::MaxSizeAtCompileTime, 32>;

template <class Xpr>
inline constexpr bool kLiesInMemory = (Xpr::Flags & Eigen::DirectAccessBit) != 0;

/// The expression as `lines` lines of `length` values, which start `stride` apart in its source.
template <class Xpr>
class Reader {
  static constexpr unsigned kFlags = Evaluator<Xpr>::Flags;

 public:
  static constexpr bool kRowMajor = ((kLiesInMemory<Xpr> ? unsigned{Xpr::Flags} : kFlags) & Eigen::RowMajorBit) != 0;

  Reader(const Xpr& xpr, const Evaluator<Xpr>& evaluator)
      : length(kRowMajor ? xpr.cols() : xpr.rows()),
        lines(kRowMajor ? xpr.rows() : xpr.cols()),
        stride(length),
        evaluator_(evaluator) {
    if constexpr (kLiesInMemory<Xpr>) {
      if (xpr.innerStride() != 1 || xpr.size() == 0) return;
      data_ = xpr.data();
      if (lines > 1) stride = xpr.outerStride();
    }
  }

  /// It refers to this reader.
  cpu::Source source() const { return {data_, *this}; }

  /// Computes `count` values from `offset` on, which may span lines.
  void operator()(Index offset, Index count, half* out) const {
    if constexpr ((kFlags & Eigen::LinearAccessBit) != 0 && kEvaluatorAgrees) {
      evaluate(count, out, offset);
    } else {
      for (Index line = offset / length, at = offset % length; count > 0; ++line, at = 0) {
        const Index size = cpu::lesser(count, length - at);
        evaluate(size, out, at, line);
        out += size;
        count -= size;
      }
    }
  }

  Index length, lines, stride;

 private:
  using Packet = typename Eigen::internal::packet_traits<ScalarOf<Xpr>>::type;
  static constexpr bool kEvaluatorAgrees = kRowMajor == ((kFlags & Eigen::RowMajorBit) != 0);

  /// Takes a linear index, or a place in a line and that line.
  template <class... Line>
  void evaluate(Index count, half* out, Index first, Line... line) const {
    Index i = 0;
    if constexpr ((kFlags & Eigen::PacketAccessBit) != 0 && kEvaluatorAgrees) {
      constexpr int kSize = Eigen::internal::unpacket_traits<Packet>::size;
      for (; i + kSize <= count; i += kSize) {
        Eigen::internal::pstoreu(out + i,
                                 kRowMajor ? evaluator_.template packet<Eigen::Unaligned, Packet>(line..., first + i)
                                           : evaluator_.template packet<Eigen::Unaligned, Packet>(first + i, line...));
      }
    }
    for (; i < count; ++i)
      out[i] = kRowMajor ? evaluator_.coeff(line..., first + i) : evaluator_.coeff(first + i, line...);
  }

  const Evaluator<Xpr>& evaluator_;
  const half* data_ = nullptr;
};

}  // namespace Half::HALF_ISA::internal::dense

#endif  // HALF_CORE_REDUCTIONS_READER_H
