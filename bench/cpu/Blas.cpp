// SPDX-License-Identifier: MPL-2.0
// Skinny and square products beside OpenBLAS's sgemm, which is what a user of float who wants speed links.

#include <cblas.h>

#include "Peers.h"

namespace bench {
namespace {

struct Shape {
  int rows, columns, depth;
  bool transposed;
  int threads;
};

template <class T>
struct BlasWork {
  Shape shape;
  Matrix<T> a, b, c;

  explicit BlasWork(Shape s)
      : shape(s),
        a(s.transposed ? s.depth : s.rows, s.transposed ? s.rows : s.depth),
        b(s.depth, s.columns),
        c(s.rows, s.columns) {
    scatter(a.data(), a.size(), 1);
    scatter(b.data(), b.size(), 2);
  }

  void run() {
    if constexpr (std::is_same_v<T, float>) {
      openblas_set_num_threads(shape.threads);
      cblas_sgemm(CblasColMajor, shape.transposed ? CblasTrans : CblasNoTrans, CblasNoTrans, shape.rows, shape.columns,
                  shape.depth, 1, a.data(), static_cast<int>(a.rows()), b.data(), shape.depth, 0, c.data(), shape.rows);
    } else {
      Eigen::setNbThreads(shape.threads);
      if (shape.transposed) c.noalias() = a.transpose() * b;
      if (!shape.transposed) c.noalias() = a * b;
    }
  }

  double error() const { return shape.transposed ? productError(a.transpose(), b, c) : productError(a, b, c); }
  double size() const { return 2e-9 * static_cast<double>(c.size()) * shape.depth; }
};

void compareWithBlas(const std::string& group, Shape shape) {
  const std::string name = std::to_string(shape.rows) + " x " + std::to_string(shape.depth) +
                           (shape.transposed ? " by rows" : "") + ", " + std::to_string(shape.columns) + " columns";
  if (!wanted(group, name)) return;
  describe("OpenBLAS", openblas_get_config());
  if (shape.threads > 1 && openblas_get_parallel() != OPENBLAS_OPENMP)
    describe("Warning", "this OpenBLAS does not use OpenMP, so each side's idle threads slow the other's");
  const Contender ours = contender<BlasWork<Half::half>>("Half", shape);
  measure(
      {group, name, ours.work, "GFLOP/s", kProductTolerance, {ours, contender<BlasWork<float>>("OpenBLAS", shape)}});
}

const Suite blas([] {
  for (const bool transposed : {false, true}) {
    for (const int columns : {2, 4, 8, 16, 32, 64}) {
      compareWithBlas("skinny", {4096, columns, 4096, transposed, 1});
      compareWithBlas("skinny", {11000, columns, 3000, transposed, 1});
    }
  }
  // Sides of 65 and 75 fill the vectors and the tiles worst.
  constexpr int kSides[] = {64, 65, 75, 100, 128, 180, 256, 360, 500, 720, 1024, 1450, 2048};
  for (const int side : kSides) compareWithBlas("square, one thread", {side, side, side, false, 1});
  for (const int side : kSides) compareWithBlas("square, all threads", {side, side, side, false, allThreads()});
});

}  // namespace
}  // namespace bench
