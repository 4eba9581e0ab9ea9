// SPDX-License-Identifier: MPL-2.0
// What a guard costs on the CPU: the same work with and without.

#include "cpu/Peers.h"

#include "Guards.h"

namespace bench {
namespace {

using Half::half;

template <int Order>
void measureProduct(const std::string& group, Index side, Index columns) {
  Matrix<half, Order> a(side, side);
  Matrix<half> b(side, columns), c(side, columns);
  scatter(a.data(), a.size(), 1), scatter(b.data(), b.size(), 2);
  const std::string name =
      std::to_string(side) + (Order == Eigen::RowMajor ? " by rows x " : " x ") + std::to_string(columns);
  measureGuards({group, name, 2e-9 * static_cast<double>(a.size() * columns), "GFLOP/s", kProductTolerance, {}},
                {"", [&] { c.noalias() = a * b; }, [&] { return productError(a, b, c); }});
}

void measureSoftmax() {
  constexpr Index kLength = 4096, kLines = 256;
  constexpr double kBound = 5e-4;
  Eigen::Tensor<half, 2> x(kLength, kLines), y(x.dimensions());
  scatter(x.data(), x.size(), 3);
  const auto exactAt = [&](Index at) {
    double total = 0;
    for (Index i = 0; i < kLength; ++i) total += std::exp(wide(x(i, at / kLength)));
    return std::exp(wide(x.data()[at])) / total;
  };
  measureGuards({"rows", "softmax", 1e-9 * kLength * kLines, "G/s", kBound, {}},
                {"", [&] { y = Half::softmax(x, 0); }, [&] { return sampledError(y.data(), y.size(), exactAt); }});
}

const Suite guards([] {
  measureProduct<Eigen::ColMajor>("large", 1024, 1024);
  measureProduct<Eigen::RowMajor>("large", 1500, 1500);
  measureProduct<Eigen::ColMajor>("columns", 4096, 1);
  measureProduct<Eigen::RowMajor>("columns", 4096, 1);
  measureSoftmax();
});

}  // namespace
}  // namespace bench
