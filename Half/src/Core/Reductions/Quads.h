// SPDX-License-Identifier: MPL-2.0
// Presents a short expression to the inline sums, four coefficients at a time.

#ifndef HALF_CORE_REDUCTIONS_QUADS_H
#define HALF_CORE_REDUCTIONS_QUADS_H

#include <Eigen/Core>

#include "../../Cpu/Reduce/Short.h"
#include "Reader.h"

namespace Half::HALF_ISA::internal::dense {

template <class Xpr>
constexpr bool isGapless() {
  if constexpr (kLiesInMemory<Xpr>) {
    constexpr int kOuterStride = Xpr::OuterStrideAtCompileTime;
    return Xpr::InnerStrideAtCompileTime == 1 &&
           (Xpr::IsVectorAtCompileTime || std::is_same_v<Xpr, typename Xpr::PlainObject> ||
            (kOuterStride != Eigen::Dynamic && kOuterStride == int{Xpr::InnerSizeAtCompileTime}));
  } else {
    return false;
  }
}

/// Whether the coefficients are known to follow each other in memory.
template <class Xpr>
inline constexpr bool kIsGapless = isGapless<Xpr>();

/// Whether it pays to compile an inline sum for this expression, for when it turns out to be short.
template <class Xpr>
inline constexpr bool kMayBeShort = kUsesLoops<Xpr> || (kIsGapless<Xpr> && Xpr::SizeAtCompileTime == Eigen::Dynamic);

#if defined(HALF_QUADS)

/// `quads(first, lanes)`, as Short.h takes it, in the expression's storage order.
template <class Xpr, bool IsGapless = kIsGapless<Xpr>>
class Quads {
 public:
  HALF_ALWAYS_INLINE explicit Quads(const Xpr& xpr) : data_(xpr.data()) {}

  template <int Count>
  HALF_ALWAYS_INLINE cpu::Quad operator()(Index first, cpu::LaneCount<Count>) const {
    return cpu::loadQuad<Count>(data_ + first);
  }

 private:
  const half* data_;
};

template <class Xpr>
class Quads<Xpr, false> {
 public:
  HALF_ALWAYS_INLINE explicit Quads(const Xpr& xpr)
      : evaluator_(xpr), length_(Xpr::IsRowMajor ? xpr.cols() : xpr.rows()) {}

  template <int Count>
  HALF_ALWAYS_INLINE cpu::Quad operator()(Index first, cpu::LaneCount<Count>) const {
    return cpu::gatherQuad<Count>([&](int lane) HALF_INLINE_LAMBDA -> half {
      const Index line = Xpr::IsVectorAtCompileTime ? 0 : (first + lane) / length_, at = first + lane - line * length_;
      return Xpr::IsRowMajor ? evaluator_.coeff(line, at) : evaluator_.coeff(at, line);
    });
  }

 private:
  Evaluator<Xpr> evaluator_;
  Index length_;
};

/// The operations that geometry reduces most, as in `(a - b).norm()`. All of them keep unused lanes at +0.
template <class Functor>
inline constexpr bool kWorksOnQuads =
    kIsOneOf<Functor, Eigen::internal::scalar_sum_op<half, half>, Eigen::internal::scalar_difference_op<half, half>,
             Eigen::internal::scalar_product_op<half, half>>;

template <class Functor, class A, class B>
class BinaryQuads {
 public:
  HALF_ALWAYS_INLINE explicit BinaryQuads(const Eigen::CwiseBinaryOp<Functor, const A, const B>& xpr)
      : a_(xpr.lhs()), b_(xpr.rhs()) {}

  template <class Lanes>
  HALF_ALWAYS_INLINE cpu::Quad operator()(Index first, Lanes lanes) const {
    cpu::Quad x = a_(first, lanes), y = b_(first, lanes);
    hide(x, y);
    constexpr bool kAdds = std::is_same_v<Functor, Eigen::internal::scalar_sum_op<half, half>>;
    constexpr bool kMultiplies = std::is_same_v<Functor, Eigen::internal::scalar_product_op<half, half>>;
    return cpu::widenQuad(cpu::narrowQuad(kAdds ? x + y : kMultiplies ? x * y : x - y));
  }

 private:
  Quads<A> a_;
  Quads<B> b_;
};

template <class Xpr>
HALF_ALWAYS_INLINE auto quadsOf(const Xpr& xpr) {
  return Quads<Xpr>(xpr);
}

template <
    class Functor, class A, class B,
    std::enable_if_t<
        kWorksOnQuads<Functor> && kIsGapless<A> && kIsGapless<B>&& int{A::IsRowMajor} == int{B::IsRowMajor}, int> = 0>
HALF_ALWAYS_INLINE auto quadsOf(const Eigen::CwiseBinaryOp<Functor, const A, const B>& xpr) {
  return BinaryQuads<Functor, A, B>(xpr);
}

#endif

}  // namespace Half::HALF_ISA::internal::dense

#endif  // HALF_CORE_REDUCTIONS_QUADS_H
