// SPDX-License-Identifier: MPL-2.0
// Work that is too small to hide an overhead: fixed sizes, short lines, and arrays that fit the cache.

#include <vector>

#include "Peers.h"

namespace bench {
namespace {

enum class Small { Sum, Dot, Norm, Distance, TimesVector, Product };

template <int N, Small What>
struct Fixed {
  template <class T>
  struct Work {
    using Left = Eigen::Matrix<T, N, (What >= Small::TimesVector ? N : 1)>;
    using Right = Eigen::Matrix<T, N, (What == Small::Product ? N : 1)>;
    using Result = std::conditional_t<(What >= Small::TimesVector), Right, Eigen::Matrix<T, 1, 1>>;
    std::vector<Left> a;
    std::vector<Right> b;
    std::vector<Result> results;

    explicit Work(Index count) : a(count), b(count), results(count) {
      scatter(a[0].data(), count * Left::SizeAtCompileTime, 1);
      scatter(b[0].data(), count * Right::SizeAtCompileTime, 2);
    }

    template <class X, class Y, class Out>
    static void compute(const X& x, const Y& y, Out& out) {
      if constexpr (What == Small::Sum) out(0) = x.sum();
      if constexpr (What == Small::Dot) out(0) = x.dot(y);
      if constexpr (What == Small::Norm) out(0) = x.norm();
      if constexpr (What == Small::Distance) out(0) = (x - y).norm();
      if constexpr (What >= Small::TimesVector) out = x * y;
    }

    void run() {
      const Left* const x = a.data();
      const Right* const y = b.data();
      Result* const out = results.data();
      for (std::size_t i = 0, count = a.size(); i < count; ++i) compute(x[i], y[i], out[i]);
    }

    double error() const {
      constexpr int kEach = Result::SizeAtCompileTime;
      return sampledError(results[0].data(), static_cast<Index>(a.size()) * kEach, [&](Index i) {
        Eigen::Matrix<double, Result::RowsAtCompileTime, Result::ColsAtCompileTime> exact;
        compute(a[i / kEach].unaryExpr(&wide<T>).eval(), b[i / kEach].unaryExpr(&wide<T>).eval(), exact);
        return exact(i % kEach);
      });
    }

    double size() const { return static_cast<double>(a.size()) * 1e-9; }
  };

  static void measure(const std::string& name) {
    constexpr Index kValues = Index{1} << 24;
    compareWithFloat<Work>("fixed sizes", name + " " + std::to_string(N), "Gitem/s", 5e-4,
                           kValues / (What >= Small::TimesVector ? N * N : N));
  }
};

template <int N>
void fixedSize() {
  Fixed<N, Small::Sum>::measure("sum");
  Fixed<N, Small::Dot>::measure("dot");
  Fixed<N, Small::Norm>::measure("norm");
  Fixed<N, Small::Distance>::measure("(a - b).norm()");
  Fixed<N, Small::TimesVector>::measure("matrix * vector");
  Fixed<N, Small::Product>::measure("matrix * matrix");
}

enum class Line { Sum, Dot, Norm, Maximum };

template <class T>
struct LineWork {
  Matrix<T> a, b;
  Vector<T> results;
  Line what;
  bool columns;

  LineWork(Index lines, Index length, Line line, bool ofColumns)
      : a(ofColumns ? length : lines, ofColumns ? lines : length),
        b(a.rows(), a.cols()),
        results(lines),
        what(line),
        columns(ofColumns) {
    scatter(a.data(), a.size(), 1);
    scatter(b.data(), b.size(), 2);
  }

  template <class Lines>
  void reduce(const Lines& linesOf) {
    if (what == Line::Sum) results = linesOf(a).sum();
    if (what == Line::Dot) results = linesOf(a.cwiseProduct(b)).sum();
    if (what == Line::Norm) results = linesOf(a).norm();
    if (what == Line::Maximum) results = linesOf(a).maxCoeff();
  }

  void run() {
    columns ? reduce([](const auto& x) { return x.colwise(); }) : reduce([](const auto& x) { return x.rowwise(); });
  }

  double error() const {
    return sampledError(results.data(), results.size(), [&](Index line) {
      double total = what == Line::Maximum ? -1 : 0;
      for (Index i = 0; i < a.size() / results.size(); ++i) {
        const double x = wide(columns ? a(i, line) : a(line, i)), y = wide(columns ? b(i, line) : b(line, i));
        total = what == Line::Maximum ? std::fmax(total, x)
                                      : total + x * (what == Line::Sum   ? 1
                                                     : what == Line::Dot ? y
                                                                         : x);
      }
      return what == Line::Norm ? std::sqrt(total) : total;
    });
  }

  double size() const { return static_cast<double>(a.size()) * 1e-9; }
};

template <class T>
struct CachedWork {
  Vector<T> a, b;
  T result{};
  Line what;

  CachedWork(Index count, Line line) : a(count), b(count), what(line) {
    scatter(a.data(), count, 1);
    scatter(b.data(), count, 2);
  }

  void run() { result = what == Line::Sum ? a.sum() : what == Line::Dot ? a.dot(b) : a.norm(); }

  double error() const {
    const Eigen::VectorXd x = a.unaryExpr(&wide<T>), y = b.unaryExpr(&wide<T>);
    return std::fabs(wide(result) / (what == Line::Sum ? x.sum() : what == Line::Dot ? x.dot(y) : x.norm()) - 1);
  }

  double size() const { return static_cast<double>(a.size()) * 1e-9; }
};

const Suite shortWork([] {
  fixedSize<2>();
  fixedSize<3>();
  fixedSize<4>();
  constexpr Index kLineValues = Index{1} << 22, kCachedValues = 50000;
  for (const auto& [name, what] :
       {std::pair("sum", Line::Sum), {"dot", Line::Dot}, {"norm", Line::Norm}, {"maxCoeff", Line::Maximum}}) {
    for (const bool columns : {true, false}) {
      for (const Index length : {3, 8, 20, 50, 100}) {
        compareWithFloat<LineWork>(columns ? "short columns" : "short rows", name + (" " + std::to_string(length)),
                                   "Gelement/s", 6e-4, kLineValues / length, length, what, columns);
      }
    }
    if (what != Line::Maximum)
      compareWithFloat<CachedWork>("second-level cache", name, "Gelement/s", 5e-4, kCachedValues, what);
  }
});

}  // namespace
}  // namespace bench
