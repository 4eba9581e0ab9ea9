// SPDX-License-Identifier: MPL-2.0
// Matrix products, contractions, and matrices times vectors.

#include "Peers.h"

namespace bench {
namespace {

enum class Form { Plain, TransposedA, TransposedB, Tensor };

template <class T>
struct ProductWork {
  Matrix<T> a, b, c;
  Form form;
  int threads;

  ProductWork(Index n, Form how, int count) : a(n, n), b(n, n), c(n, n), form(how), threads(count) {
    scatter(a.data(), a.size(), 1);
    scatter(b.data(), b.size(), 2);
  }

  static auto tensor(Matrix<T>& m) { return Eigen::TensorMap<Eigen::Tensor<T, 2>>(m.data(), m.rows(), m.cols()); }

  void run() {
    const Eigen::array<Eigen::IndexPair<Index>, 1> pairs{Eigen::IndexPair<Index>(1, 0)};
    Eigen::setNbThreads(threads);
    if (form == Form::Plain) c.noalias() = a * b;
    if (form == Form::TransposedA) c.noalias() = a.transpose() * b;
    if (form == Form::TransposedB) c.noalias() = a * b.transpose();
    if (form == Form::Tensor && threads == 1) tensor(c) = tensor(a).contract(tensor(b), pairs);
    if (form == Form::Tensor && threads > 1) tensor(c).device(allCores()) = tensor(a).contract(tensor(b), pairs);
  }

  double error() const {
    if (form == Form::TransposedA) return productError(a.transpose(), b, c);
    return form == Form::TransposedB ? productError(a, b.transpose(), c) : productError(a, b, c);
  }

  double size() const { return 2e-9 * static_cast<double>(a.size() * a.rows()); }
};

template <class T>
struct VectorWork {
  Matrix<T> a;
  Vector<T> x, y;
  bool transposed;

  VectorWork(Index n, bool isTransposed) : a(n, n), x(n), y(n), transposed(isTransposed) {
    scatter(a.data(), a.size(), 3);
    scatter(x.data(), x.size(), 4);
  }

  void run() {
    Eigen::setNbThreads(1);
    if (transposed) {
      y.noalias() = a.transpose() * x;
    } else {
      y.noalias() = a * x;
    }
  }

  double error() const { return transposed ? productError(a.transpose(), x, y) : productError(a, x, y); }
  double size() const { return 1e-9 * static_cast<double>(a.size()); }
};

const Suite products([] {
  compare<VectorWork>("matrix times vector", "a * x", "Gelement/s", kProductTolerance, 10000, 5000, false);
  compare<VectorWork>("matrix times vector", "a.transpose() * x", "Gelement/s", kProductTolerance, 10000, 5000, true);

  for (const bool parallel : {false, true}) {
    const auto product = [&](const std::string& name, Index n, Form form) {
      compare<ProductWork>(parallel ? "products, all threads" : "products, one thread", name + " " + std::to_string(n),
                           "GFLOP/s", kProductTolerance, n, 256, form, parallel ? allThreads() : 1);
    };
    for (const Index n : {1000, 1024, 2000}) {
      product("a * b", n, Form::Plain);
      product("contract", n, Form::Tensor);
    }
    product("a.transpose() * b", 1024, Form::TransposedA);
    product("a * b.transpose()", 1024, Form::TransposedB);
  }
});

}  // namespace
}  // namespace bench
