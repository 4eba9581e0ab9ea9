// SPDX-License-Identifier: MPL-2.0
// Reductions of each column or row.

#ifndef HALF_CORE_REDUCTIONS_PARTIAL_H
#define HALF_CORE_REDUCTIONS_PARTIAL_H

#include <Eigen/Core>

#include "../Coefficients/Packet.h"
#include "Whole.h"

namespace Half::HALF_ISA::internal::dense {

/// The functor of a PartialReduxExpr that Eigen has none for.
template <class Reducer, class Out>
struct LineReduction {
  using result_type = Out;
};

/// Eigen builds an evaluator for a single coefficient as well as for a whole assignment, so this one computes a single
/// result until it is asked for the next one too, and from then on many at a time.
template <class Partial, class Reducer, int Direction>
class PartialEvaluator : public Eigen::internal::evaluator_base<Partial> {
  using Input = Unwidened<Bare<decltype(std::declval<Partial>().nestedExpression())>>;
  static constexpr bool kVertical = Direction == Eigen::Vertical;
  static constexpr bool kHasPackets = packet::kEnabled && !kUsesLoops<Input>;

 public:
  using XprType = Partial;
  using Scalar = ScalarOf<Partial>;
  using CoeffReturnType = Scalar;
  enum {
    CoeffReadCost = Eigen::HugeCost,
    Flags = (Eigen::internal::traits<Partial>::Flags & Eigen::RowMajorBit) | Eigen::LinearAccessBit |
            (kHasPackets ? Eigen::PacketAccessBit : 0),
    Alignment = 0
  };

  HALF_FUNC explicit PartialEvaluator(const Partial& xpr)
      : input_(unwidened(xpr.nestedExpression())), evaluator_(input_) {}

  HALF_FUNC Scalar coeff(Index row, Index column) const { return coeff(kVertical ? column : row); }

  HALF_FUNC Scalar coeff(Index index) const {
    if constexpr (kUsesLoops<Input>) {
      const Index terms = kVertical ? input_.rows() : input_.cols();
      const auto termAt = [&](Index i) -> half {
        return kVertical ? evaluator_.coeff(i, index) : evaluator_.coeff(index, i);
      };
      const auto oneByOne = [&](auto reducer) {
        auto state = reducer.start();
        for (Index i = 0; i < terms; ++i) reducer.add(state, termAt(i), i);
        return reducer.template finish<Scalar>(state, terms);
      };
      if constexpr (cpu::kIsReplaced<Reducer>) {
        if (reproducible()) return oneByOne(cpu::replacementOf(Reducer()));
      }
#if defined(HALF_QUADS)
      if constexpr (cpu::kHasShortForm<Reducer>) {
        const auto quadAt = [&](Index first, auto lanes) HALF_INLINE_LAMBDA {
          return cpu::gatherQuad<decltype(lanes)::value>([&](int lane) { return termAt(first + lane); });
        };
        if (terms > 0) return cpu::reduceShort<Reducer, Scalar>(terms, quadAt);
      }
#endif
      return oneByOne(Reducer());
    } else {
      if (index < first_ || index >= end_) computeFrom(index);
      return results_[index - first_];
    }
  }

  template <int LoadMode, class Packet>
  HALF_ALWAYS_INLINE Packet packet(Index row, Index column) const {
    return packet<LoadMode, Packet>(kVertical ? column : row);
  }

  template <int LoadMode, class Packet>
  HALF_ALWAYS_INLINE Packet packet(Index index) const {
    constexpr int kSize = Eigen::internal::unpacket_traits<Packet>::size;
    if (index < first_ || index + kSize > end_) {
      const bool follows = index >= first_ && index <= end_;
      compute(index, index + (follows ? cpu::kMaxLanes : cpu::greater(kSize, kFewest)));
    }
    return Eigen::internal::ploadu<Packet>(results_ + (index - first_));
  }

 private:
  static constexpr bool kAlongLines = kVertical != Reader<Input>::kRowMajor;
  /// Across lines, a cache line's worth of results costs no more than one.
  static constexpr Index kFewest = kAlongLines ? 1 : 64;

  void computeFrom(Index index) const {
    const Index group = index == end_ ? cpu::kMaxLanes : kFewest;
    compute(index == end_ ? index : index - index % group, index - index % group + group);
  }

  HALF_NOINLINE void compute(Index first, Index end) const {
    first_ = first;
    // A few more results are not left to a pass of their own.
    const Index size = kVertical ? input_.cols() : input_.rows();
    end_ = size - end < kFewest && size - first <= cpu::kMaxLanes ? size : end;
    const Reader<Input> reader(input_, evaluator_);
    cpu::ReductionShape shape;
    shape.append(kAlongLines ? reader.length : end_ - first_, 1, kAlongLines);
    shape.append(kAlongLines ? end_ - first_ : reader.lines, reader.stride, !kAlongLines);
    const Index start = first_ * (kAlongLines ? reader.stride : 1);
    const auto fill = [&](Index offset, Index count, half* out) { reader(start + offset, count, out); };
    const half* data = reader.source().data;
    cpu::reduce<Reducer>({data != nullptr ? data + start : nullptr, fill}, shape, results_);
  }

  const typename Eigen::internal::ref_selector<Input>::type input_;
  const Evaluator<Input> evaluator_;
  mutable Index first_ = -1, end_ = -1;
  mutable Scalar results_[kUsesLoops<Input> ? 1 : cpu::kMaxLanes];
};

/// What colwise() and rowwise() return for a half expression cast to float.
template <class Xpr, int Direction>
class WidenedVectorwise : public Eigen::VectorwiseOp<Xpr, Direction> {
 protected:
  template <class Reducer, class Out = ScalarOf<Xpr>>
  HALF_FUNC auto reduced() const {
    return Eigen::PartialReduxExpr<Xpr, LineReduction<Reducer, Out>, Direction>(this->_expression());
  }

 public:
  HALF_FUNC explicit WidenedVectorwise(Xpr& xpr) : Eigen::VectorwiseOp<Xpr, Direction>(xpr) {}
  using Eigen::VectorwiseOp<Xpr, Direction>::operator=;

  HALF_FUNC auto sum() const { return reduced<cpu::SumReducer>(); }
  HALF_FUNC auto mean() const { return reduced<cpu::MeanReducer>(); }
};

/// A norm to divide by, which leaves a zero vector as it is.
using DivisorReducer = cpu::SquaresReducer<cpu::Conclusion::Divisor>;

/// What they return for a half expression. These hide the members that Eigen composes from several rounded steps.
template <class Xpr, int Direction>
class Vectorwise : public WidenedVectorwise<Xpr, Direction> {
 public:
  HALF_FUNC explicit Vectorwise(Xpr& xpr) : WidenedVectorwise<Xpr, Direction>(xpr) {}
  using WidenedVectorwise<Xpr, Direction>::operator=;

  HALF_FUNC auto squaredNorm() const { return this->template reduced<cpu::SquaredNormReducer>(); }
  HALF_FUNC auto norm() const { return this->template reduced<cpu::NormReducer>(); }

  HALF_FUNC auto normalized() const {
    const auto divisors = this->template reduced<DivisorReducer, float>();
    const auto wide = this->_expression().template cast<float>();
    return wide.cwiseQuotient(this->extendedToOpposite(divisors)).template cast<half>();
  }

  HALF_FUNC void normalize() { this->m_matrix = normalized(); }
};

}  // namespace Half::HALF_ISA::internal::dense

namespace Eigen::internal {

template <class Xpr, class Reducer, class Out, int Direction>
struct evaluator<PartialReduxExpr<Xpr, Half::internal::dense::LineReduction<Reducer, Out>, Direction>>
    : Half::internal::dense::PartialEvaluator<
          PartialReduxExpr<Xpr, Half::internal::dense::LineReduction<Reducer, Out>, Direction>, Reducer, Direction> {
  using evaluator::PartialEvaluator::PartialEvaluator;
};

#define HALF_PARTIAL_REDUCTION(Member, ...)                                                                       \
  template <class Xpr, int Direction>                                                                             \
  struct evaluator<PartialReduxExpr<Xpr, Member<Half::half, Half::half>, Direction>>                              \
      : Half::internal::dense::PartialEvaluator<PartialReduxExpr<Xpr, Member<Half::half, Half::half>, Direction>, \
                                                Half::internal::cpu::__VA_ARGS__, Direction> {                    \
    using evaluator::PartialEvaluator::PartialEvaluator;                                                          \
  };
HALF_PARTIAL_REDUCTION(member_sum, SumReducer)
HALF_PARTIAL_REDUCTION(member_prod, ProductReducer)
HALF_PARTIAL_REDUCTION(member_stableNorm, NormReducer)
HALF_PARTIAL_REDUCTION(member_blueNorm, NormReducer)
HALF_PARTIAL_REDUCTION(member_hypotNorm, NormReducer)
HALF_PARTIAL_REDUCTION(member_minCoeff, ExtremumReducer<Half::internal::Extreme::Min, Half::internal::NaNs::Propagate>)
HALF_PARTIAL_REDUCTION(member_maxCoeff, ExtremumReducer<Half::internal::Extreme::Max, Half::internal::NaNs::Propagate>)
#undef HALF_PARTIAL_REDUCTION

}  // namespace Eigen::internal

#endif  // HALF_CORE_REDUCTIONS_PARTIAL_H
