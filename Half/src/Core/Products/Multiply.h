// SPDX-License-Identifier: MPL-2.0
// Computes a product of Eigen expressions that has a dense result.

#ifndef HALF_CORE_PRODUCTS_MULTIPLY_H
#define HALF_CORE_PRODUCTS_MULTIPLY_H

#include <Eigen/Core>

#if defined(EIGEN_GEMM_THREADPOOL)
#include "../../Cpu/PoolWorkers.h"
#endif
#include "../../Cpu/Multiply.h"
#include "../../Cpu/Triangles.h"
#include "../Complex/Product.h"
#include "../Sparse/DenseProduct.h"
#include "Operand.h"

namespace Half::HALF_ISA::internal::dense {

/// The threads that Eigen would use for a product.
inline cpu::Workers workers() {
#if defined(EIGEN_HAS_OPENMP)
  const auto launch = [](void*, int threads, Index tasks, cpu::Task task) {
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (Index i = 0; i < tasks; ++i) task(i, omp_get_thread_num());
  };
  return {omp_in_parallel() != 0 ? 1 : Eigen::nbThreads(), nullptr, launch};
#elif defined(EIGEN_GEMM_THREADPOOL)
  Eigen::ThreadPool* pool = Eigen::getGemmThreadPool();
  return pool != nullptr ? cpu::poolWorkers(pool, Eigen::nbThreads()) : cpu::Workers{};
#else
  return {};
#endif
}

template <class Xpr, class Shape>
inline constexpr bool kHasShape = std::is_same_v<typename Eigen::internal::evaluator_traits<Xpr>::Shape, Shape>;

template <class Xpr>
inline constexpr bool kIsDense = kHasShape<Xpr, Eigen::DenseShape>;

template <class Xpr>
inline constexpr bool kIsTriangle = kHasShape<Xpr, Eigen::TriangularShape> || kHasShape<Xpr, Eigen::SelfAdjointShape>;

HALF_FUNC constexpr cpu::Triangle triangleOf(unsigned mode) {
  using Diagonal = cpu::Triangle::Diagonal;
  return {(mode & Eigen::Lower) != 0,
          (mode & Eigen::UnitDiag) != 0   ? Diagonal::Ones
          : (mode & Eigen::ZeroDiag) != 0 ? Diagonal::Zeros
                                          : Diagonal::Stored,
          (mode & Eigen::SelfAdjoint) != 0};
}

template <class Lhs, class Rhs, class Out>
HALF_FUNC void multiplyDense(const Lhs& lhs, const Rhs& rhs, const cpu::MatrixView<Out>& out, cpu::Update update) {
  constexpr int kRows = Lhs::RowsAtCompileTime, kColumns = Rhs::ColsAtCompileTime;
  constexpr int kDepth =
      Lhs::ColsAtCompileTime != Eigen::Dynamic ? int{Lhs::ColsAtCompileTime} : int{Rhs::RowsAtCompileTime};
  const Operand<Lhs> a(lhs);
  const Operand<Rhs> b(rhs);
  update.factor *= a.factor * b.factor;
  if constexpr (kRows > 0 && kColumns > 0 && kDepth > 0 && Index{kRows} * kColumns * kDepth <= 512) {
    cpu::multiplyFixed<kRows, kColumns, kDepth>(a.view(), b.view(), out, update);
  } else if constexpr (kHasKernels) {
    cpu::multiply(a.view(), b.view(), out, workers(), update);
  } else {
    cpu::multiplyPlainly(a.view(), b.view(), out, update);
  }
}

/// A view times a dense matrix or, if `OnTheRight`, the reverse.
template <bool OnTheRight, class View, class Dense, class Out>
HALF_FUNC void multiplyView(const View& view, const Dense& dense, const cpu::MatrixView<Out>& out, cpu::Update update) {
  using Matrix = Bare<decltype(view.nestedExpression())>;
  // A factor inside the view does not apply to a diagonal of ones.
  constexpr unsigned kMode = unsigned{View::Mode};
  const std::conditional_t<(kMode & Eigen::UnitDiag) != 0, Unscaled<Matrix>, Operand<Matrix>> a(
      view.nestedExpression());
  const Operand<Dense> b(dense);
  update.factor *= a.factor * b.factor;
  const auto facing = [](const auto& matrix) { return OnTheRight ? matrix.transposed() : matrix; };
  if constexpr (!kHasKernels || (kUsesLoops<Matrix> && kUsesLoops<Dense>)) {
    cpu::multiplyTrianglePlainly(facing(a.view()), facing(triangleOf(kMode)), facing(b.view()), facing(out), update);
  } else {
    cpu::multiplyTriangle(facing(a.view()), facing(triangleOf(kMode)), facing(b.view()), facing(out), workers(),
                          update);
  }
}

/// A sparse matrix times a dense one or, if `OnTheRight`, the reverse.
template <bool OnTheRight, class Sparse, class Dense, class Out>
void multiplySparse(const Sparse& matrix, const Dense& dense, const cpu::MatrixView<Out>& out, cpu::Update update) {
  const Operand<Dense> b(dense);
  update.factor *= b.factor;
  sparse::multiplyByDense(matrix, OnTheRight, OnTheRight ? b.view().transposed() : b.view(),
                          OnTheRight ? out.transposed() : out, workers(), update);
}

/// `destination` has the size of the product.
template <class Destination, class Lhs, class Rhs>
HALF_FUNC void multiply(Destination& destination, const Lhs& lhs, const Rhs& rhs, cpu::Update update) {
  if constexpr (kIsComplexHalf<Lhs> || kIsComplexHalf<Rhs>) {
    multiplyComplex(destination, lhs, rhs, update);
  } else if constexpr (!kLiesInMemory<Destination>) {
    typename Destination::PlainObject value;
    value.resize(destination.rows(), destination.cols());
    if (update.accumulate) value = destination;
    multiply(value, lhs, rhs, update);
    destination = value;
  } else if constexpr (sparse::kIsSparse<Lhs>) {
    multiplySparse<false>(lhs, rhs, viewOf(destination), update);
  } else if constexpr (sparse::kIsSparse<Rhs>) {
    multiplySparse<true>(rhs, lhs, viewOf(destination), update);
  } else if constexpr (kIsTriangle<Lhs>) {
    multiplyView<false>(lhs, rhs, viewOf(destination), update);
  } else if constexpr (kIsTriangle<Rhs>) {
    multiplyView<true>(rhs, lhs, viewOf(destination), update);
  } else {
    multiplyDense(lhs, rhs, viewOf(destination), update);
  }
}

/// Writes only the triangle of `destination` that `mode` names.
template <class Destination, class Lhs, class Rhs>
void multiplyIntoTriangle(Destination& destination, unsigned mode, const Lhs& lhs, const Rhs& rhs, cpu::Update update) {
  const Operand<Lhs> a(lhs);
  const Operand<Rhs> b(rhs);
  update.factor *= a.factor * b.factor;
  cpu::multiplyIntoTriangle(a.view(), b.view(), viewOf(destination), triangleOf(mode), workers(), update);
}

}  // namespace Half::HALF_ISA::internal::dense

#endif  // HALF_CORE_PRODUCTS_MULTIPLY_H
