// SPDX-License-Identifier: MPL-2.0
// Reductions and scans of arrays well beyond the cache.

#include "Peers.h"

namespace bench {
namespace {

enum class Reduce { Sum, SumOfExpression, Dot, Norm, Maximum, ColumnSums, RowSums };

template <class T>
struct MatrixWork {
  Matrix<T> a, b;
  Vector<T> results;
  Reduce what;

  MatrixWork(Index n, Reduce reduce) : a(n, n), results(reduce >= Reduce::ColumnSums ? n : 1), what(reduce) {
    scatter(a.data(), a.size(), 1);
    if (what != Reduce::Dot && what != Reduce::SumOfExpression) return;
    b.resize(n, n);
    scatter(b.data(), b.size(), 2);
  }

  static auto flat(const Matrix<T>& matrix) { return Eigen::Map<const Vector<T>>(matrix.data(), matrix.size()); }

  void run() {
    if (what == Reduce::Sum) results(0) = a.sum();
    if (what == Reduce::SumOfExpression) results(0) = (a - b).sum();
    if (what == Reduce::Dot) results(0) = flat(a).dot(flat(b));
    if (what == Reduce::Norm) results(0) = a.norm();
    if (what == Reduce::Maximum) results(0) = a.maxCoeff();
    if (what == Reduce::ColumnSums) results = a.colwise().sum();
    if (what == Reduce::RowSums) results = a.rowwise().sum();
  }

  double exactAt(Index line) const {
    const Index count = a.size() / results.size();
    double total = 0;
    for (Index i = 0; i < count; ++i) {
      const double x = wide(what == Reduce::RowSums ? a(line, i) : a(line * count + i)),
                   y = b.size() > 0 ? wide(b(i)) : 0;
      total = what == Reduce::Maximum ? std::fmax(total, x)
                                      : total + (what == Reduce::Dot    ? x * y
                                                 : what == Reduce::Norm ? x * x
                                                                        : x - y);
    }
    return what == Reduce::Norm ? std::sqrt(total) : total;
  }

  double error() const {
    return sampledError(results.data(), results.size(), [&](Index i) { return exactAt(i); });
  }
  double size() const { return static_cast<double>(a.size()) * 1e-9; }
};

enum class Along { Sum, Argmax, Cumsum };

template <class T>
struct TensorWork {
  Eigen::Tensor<T, 2> x, running;
  Eigen::Tensor<T, 1> sums;
  Eigen::Tensor<Index, 1> positions;
  Along what;
  Index n, axis;

  TensorWork(Index side, Along along, Index alongAxis)
      : x(side, side), sums(side), positions(side), what(along), n(side), axis(alongAxis) {
    scatter(x.data(), x.size(), 3);
    if (what == Along::Cumsum) running.resize(n, n);
  }

  void run() {
    if (what == Along::Sum) sums.device(allCores()) = x.sum(Eigen::array<Index, 1>{axis});
    if (what == Along::Argmax) positions.device(allCores()) = x.argmax(axis);
    if (what == Along::Cumsum) running.device(allCores()) = x.cumsum(axis);
  }

  double error() {
    const auto at = [&](const Eigen::Tensor<T, 2>& from, Index line, Index i) {
      return axis == 0 ? from(i, line) : from(line, i);
    };
    for (Index line = 0; line < n && what != Along::Sum; ++line) {
      sums(line) = what == Along::Argmax ? at(x, line, positions(line)) : at(running, line, n - 1);
    }
    return sampledError(sums.data(), n, [&](Index line) {
      double total = 0;
      for (Index i = 0; i < n; ++i)
        total = what == Along::Argmax ? std::fmax(total, wide(at(x, line, i))) : total + wide(at(x, line, i));
      return total;
    });
  }

  double size() const { return static_cast<double>(x.size()) * 1e-9; }
};

const Suite reductions([] {
  constexpr Index kSide = 10000, kSample = 5000;
  const auto matrix = [](const char* name, Reduce what) {
    compare<MatrixWork>("reductions", name, "Gelement/s", 5e-4, kSide, kSample, what);
  };
  matrix("sum", Reduce::Sum);
  matrix("(a - b).sum()", Reduce::SumOfExpression);
  matrix("dot", Reduce::Dot);
  matrix("norm", Reduce::Norm);
  matrix("maxCoeff", Reduce::Maximum);
  matrix("colwise().sum()", Reduce::ColumnSums);
  matrix("rowwise().sum()", Reduce::RowSums);
  for (const Index axis : {0, 1}) {
    const auto tensor = [&](const std::string& name, Along what) {
      compare<TensorWork>("tensor reductions, all threads", name + " along axis " + std::to_string(axis), "Gelement/s",
                          5e-4, kSide, kSample, what, axis);
    };
    tensor("sum", Along::Sum);
    tensor("argmax", Along::Argmax);
    tensor("cumsum", Along::Cumsum);
  }
});

}  // namespace
}  // namespace bench
