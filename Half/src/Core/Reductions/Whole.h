// SPDX-License-Identifier: MPL-2.0
// Reductions of a whole matrix or array to one value.

#ifndef HALF_CORE_REDUCTIONS_WHOLE_H
#define HALF_CORE_REDUCTIONS_WHOLE_H

#include <Eigen/Core>
#include <cmath>

#include "../../Cpu/Reduce.h"
#include "../../Cpu/Reduce/Extrema.h"
#include "../../Cpu/Reduce/Products.h"
#include "../../Cpu/Reduce/Sums.h"
#include "Quads.h"
#include "Reader.h"

namespace Half::HALF_ISA::internal::dense {

template <class Reducer, class Xpr>
HALF_FUNC typename Reducer::State accumulate(const Xpr& xpr, const Evaluator<Xpr>& evaluator) {
  auto state = Reducer::start();
  if constexpr (kUsesLoops<Xpr>) {
    for (Index j = 0; j < xpr.cols(); ++j) {
      for (Index i = 0; i < xpr.rows(); ++i) Reducer::add(state, evaluator.coeff(i, j), 0);
    }
  } else {
    const Reader<Xpr> reader(xpr, evaluator);
    const bool joined = reader.stride == reader.length;
    for (Index line = 0; line < (joined ? 1 : reader.lines); ++line) {
      cpu::reduceRun<Reducer>(state, reader.source(), line * reader.stride, joined ? xpr.size() : reader.length, 0);
    }
  }
  return state;
}

template <class Reducer, class Xpr>
HALF_FUNC typename Reducer::State accumulate(const Xpr& xpr) {
  return accumulate<Reducer>(xpr, Evaluator<Xpr>(xpr));
}

/// The same to its end, with the reducer that a `Reproducible` may put in this one's place.
template <class Out, class Reducer, class Xpr>
HALF_FUNC Out conclude(const Reducer& reducer, const Xpr& xpr, const Evaluator<Xpr>& evaluator) {
  if constexpr (cpu::kIsReplaced<Reducer>) {
    if (reproducible()) return conclude<Out>(cpu::replacementOf(reducer), xpr, evaluator);
  }
  return reducer.template finish<Out>(accumulate<Reducer>(xpr, evaluator), xpr.size());
}

template <class Out, class Reducer, class Xpr>
HALF_FUNC Out conclude(const Reducer& reducer, const Xpr& xpr) {
  return conclude<Out>(reducer, xpr, Evaluator<Xpr>(xpr));
}

/// Reduces a half expression to a half, or one cast to float to a float.
template <class Reducer, class Xpr>
HALF_HOST_DEVICE HALF_ALWAYS_INLINE ScalarOf<Xpr> reduce(const Xpr& xpr) {
#if defined(HALF_QUADS)
  if constexpr (constexpr int kSize = Xpr::SizeAtCompileTime;
                std::is_same_v<Reducer, cpu::SumReducer> && kIsGapless<Xpr> && (kSize == 3 || kSize == 4)) {
    return cpu::sumOfPairs<kSize>(xpr.data());
  } else if constexpr (cpu::kHasShortForm<Reducer> && kMayBeShort<Unwidened<Xpr>>) {
    if (xpr.size() > 0 && xpr.size() <= cpu::kShortSum && !(cpu::kIsReplaced<Reducer> && reproducible())) {
      return cpu::reduceShort<Reducer, ScalarOf<Xpr>>(xpr.size(), quadsOf(unwidened(xpr)));
    }
  }
#endif
  return conclude<ScalarOf<Xpr>>(Reducer(), unwidened(xpr));
}

template <class Xpr>
HALF_FUNC double wideSquaredNorm(const Xpr& xpr) {
  if constexpr (kHasGuards<Xpr>) {
    using Exact = decltype(cpu::replacementOf(cpu::SquaredNormReducer()));
    if (reproducible()) return accumulate<Exact>(xpr).squares.total().value().value;
  }
  return accumulate<cpu::SquaredNormReducer>(xpr).total;
}

/// The index-th coefficient of a row or column, also one that is a vector only at run time.
template <class Xpr>
HALF_FUNC half vectorAt(const Xpr& xpr, const Evaluator<Xpr>& evaluator, Index index) {
  return xpr.cols() == 1 ? evaluator.coeff(index, 0) : evaluator.coeff(0, index);
}

template <class A, class B>
HALF_FUNC double wideDot(const A& a, const B& b) {
  eigen_assert(a.size() == b.size() && "dot needs vectors of one size");
  const Evaluator<A> left(a);
  const Evaluator<B> right(b);
  if constexpr (kHasGuards<A>) {
    if (reproducible()) {
      auto exact = ExactProducts<half>::empty();
      for (Index i = 0; i < a.size(); ++i) exact.add(vectorAt(a, left, i), vectorAt(b, right, i));
      return exact.total().value().value;
    }
  }
  cpu::ProductSum sum{};
  if constexpr (kUsesLoops<A> || kUsesLoops<B>) {
    for (Index i = 0; i < a.size(); ++i) sum.add(vectorAt(a, left, i), vectorAt(b, right, i));
  } else {
    const Reader<A> readA(a, left);
    const Reader<B> readB(b, right);
    if (const half *x = readA.source().data, *y = readB.source().data; x != nullptr && y != nullptr) {
      sum.addRun(x, y, a.size());
      return sum.total;
    }
    alignas(cpu::kCacheLineBytes) half chunkA[cpu::kChunk], chunkB[cpu::kChunk];
    for (Index first = 0; first < a.size(); first += cpu::kChunk) {
      const Index count = cpu::lesser(cpu::kChunk, a.size() - first);
      sum.addRun(readA.source().read(first, count, chunkA), readB.source().read(first, count, chunkB), count);
    }
  }
  return sum.total;
}

template <class A, class B>
HALF_HOST_DEVICE HALF_ALWAYS_INLINE half dot(const A& a, const B& b) {
#if defined(HALF_QUADS)
  if constexpr (kUsesLoops<A> || kUsesLoops<B> || (kMayBeShort<A> && kMayBeShort<B>)) {
    if ((kUsesLoops<A> || kUsesLoops<B> || a.size() <= cpu::kShortSum) && !reproducible()) {
      eigen_assert(a.size() == b.size() && "dot needs vectors of one size");
      const auto left = quadsOf(a);
      const auto right = quadsOf(b);
      const auto products = [&](Index first, auto lanes)
                                HALF_INLINE_LAMBDA { return left(first, lanes) * right(first, lanes); };
      return cpu::sumOfProducts(kUsesLoops<A> ? a.size() : b.size(), products);
    }
  }
#endif
  return half(wideDot(a, b));
}

/// The p-norm for any p, scaled by the largest magnitude so that no power leaves double's range.
template <class Xpr>
HALF_FUNC half powerNorm(const Xpr& xpr, double p) {
  if (acrossDevices()) refuseGuard("lpNorm for a p other than 1, 2 and infinity depends on the C library's pow");
  const auto& values = xpr.eval();
  const half largest = reduce<cpu::ExtremumReducer<Extreme::Max, NaNs::Propagate>>(values.cwiseAbs());
  if (xpr.size() == 0 || largest.bits() == 0) return half::fromBits(0);
  if (largest.bits() >= 0x7C00) return largest;
  const double scale = largest;
  double sum = 0;
  for (Index i = 0; i < values.size(); ++i)
    sum += std::pow(std::fabs(static_cast<double>(values.data()[i])) / scale, p);
  return half(scale * std::pow(sum, 1 / p));
}

/// The reducer that stands in for one of Eigen's functors.
template <class Functor>
struct ReducerFor;
template <class T>
struct ReducerFor<Eigen::internal::scalar_sum_op<T, T>> {
  using Type = cpu::SumReducer;
};
template <>
struct ReducerFor<Eigen::internal::scalar_product_op<half, half>> {
  using Type = cpu::ProductReducer;
};
template <int Option>
struct ReducerFor<Eigen::internal::scalar_min_op<half, half, Option>> {
  using Type = cpu::ExtremumReducer<Extreme::Min, Option == Eigen::PropagateNumbers ? NaNs::Ignore : NaNs::Propagate>;
};
template <int Option>
struct ReducerFor<Eigen::internal::scalar_max_op<half, half, Option>> {
  using Type = cpu::ExtremumReducer<Extreme::Max, Option == Eigen::PropagateNumbers ? NaNs::Ignore : NaNs::Propagate>;
};

/// Sends DenseBase::redux(), and with it sum(), prod(), trace(), minCoeff() and maxCoeff(), down a traversal of ours.
inline constexpr int kWideTraversal = -16;

template <class ReduxEvaluator>
struct WideRedux {
  using PacketType = typename Eigen::internal::packet_traits<typename ReduxEvaluator::Scalar>::type;
  enum { Traversal = kWideTraversal, Unrolling = Eigen::NoUnrolling };
};

/// Eigen 3.4 forms a dot product as the sum of this expression, and uses it for nothing else.
template <class Xpr>
inline constexpr bool kIsDotTerms = false;
template <class A, class B>
inline constexpr bool kIsDotTerms<Eigen::CwiseBinaryOp<Eigen::internal::scalar_conj_product_op<half, half>, A, B>> =
    true;

}  // namespace Half::HALF_ISA::internal::dense

namespace Eigen::internal {

template <class Evaluator>
struct redux_traits<scalar_sum_op<Half::half, Half::half>, Evaluator> : Half::internal::dense::WideRedux<Evaluator> {};
template <class Evaluator>
struct redux_traits<scalar_product_op<Half::half, Half::half>, Evaluator>
    : Half::internal::dense::WideRedux<Evaluator> {};
template <int Option, class Evaluator>
struct redux_traits<scalar_min_op<Half::half, Half::half, Option>, Evaluator>
    : Half::internal::dense::WideRedux<Evaluator> {};
template <int Option, class Evaluator>
struct redux_traits<scalar_max_op<Half::half, Half::half, Option>, Evaluator>
    : Half::internal::dense::WideRedux<Evaluator> {};
template <class Xpr>
struct redux_traits<scalar_sum_op<float, float>, redux_evaluator<CwiseUnaryOp<Half::internal::WidenOp, Xpr>>>
    : Half::internal::dense::WideRedux<redux_evaluator<CwiseUnaryOp<Half::internal::WidenOp, Xpr>>> {};

template <class Functor, class Evaluator>
struct redux_impl<Functor, Evaluator, Half::internal::dense::kWideTraversal, NoUnrolling> {
  template <class Xpr>
  HALF_FUNC static typename Xpr::Scalar run([[maybe_unused]] const Evaluator& evaluator, const Functor&,
                                            const Xpr& xpr) {
    namespace dense = Half::internal::dense;
    using Reducer = typename dense::ReducerFor<Functor>::Type;
    if constexpr (dense::kIsDotTerms<Xpr>) {
      return dense::dot(xpr.lhs(), xpr.rhs());
    } else if constexpr (Half::internal::kIsWidened<Xpr>) {
      return dense::reduce<Reducer>(xpr);
    } else {
      return dense::conclude<Half::half>(Reducer(), xpr, evaluator);
    }
  }
};

#define HALF_INNER_PRODUCT inner_product_evaluator<scalar_inner_product_op<Half::half, Half::half, Conjugates>, A, B>

template <bool Conjugates, class A, class B>
struct HALF_INNER_PRODUCT {
  using Scalar = Half::half;
  static constexpr bool Vectorize = false;

  template <class Functor>
  HALF_FUNC inner_product_evaluator(const A& lhs, const B& rhs, Functor) : a(lhs), b(rhs) {
    inner_product_assert<A, B>::run(a, b);
  }

  const A& a;
  const B& b;
};

template <bool Conjugates, class A, class B>
struct inner_product_impl<HALF_INNER_PRODUCT, false> {
  HALF_FUNC static Half::half run(const HALF_INNER_PRODUCT& operands) {
    return Half::internal::dense::dot(operands.a, operands.b);
  }
};

#undef HALF_INNER_PRODUCT

}  // namespace Eigen::internal

#endif  // HALF_CORE_REDUCTIONS_WHOLE_H
