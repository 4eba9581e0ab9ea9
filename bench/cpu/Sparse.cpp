// SPDX-License-Identifier: MPL-2.0
// A sparse matrix that exceeds the cache, times a vector.

#include "Peers.h"

#include <Eigen/SparseCore>
#include <algorithm>
#include <cstdint>
#include <vector>

namespace bench {
namespace {

struct Pattern {
  const char* name;
  Index size, perLine;
  /// How far from the diagonal the entries lie, at most.
  Index reach;
};

template <class T, int Order>
struct SparseWork {
  Eigen::SparseMatrix<T, Order> a;
  Vector<T> x, y;

  explicit SparseWork(const Pattern& pattern) : a(pattern.size, pattern.size), x(pattern.size), y(pattern.size) {
    a.reserve(pattern.size * pattern.perLine);
    std::uint64_t state = 1;
    for (Index line = 0; line < pattern.size; ++line) {
      a.startVec(line);
      // One entry in each of `perLine` equal parts of the band keeps them sorted and apart.
      const Index first = (std::max)(Index{0}, line - pattern.reach);
      const Index part = ((std::min)(pattern.size, line + pattern.reach) - first) / pattern.perLine;
      for (Index i = 0; i < pattern.perLine; ++i) {
        state = state * 6364136223846793005 + 1;
        a.insertBackByOuterInner(line, first + i * part + static_cast<Index>(state >> 33) % part);
      }
    }
    a.finalize();
    scatter(a.valuePtr(), a.nonZeros(), 1);
    scatter(x.data(), x.size(), 2);
  }

  void run() {
    Eigen::setNbThreads(1);
    y.noalias() = a * x;
  }

  double error() const {
    std::vector<double> exact(y.size());
    for (Index line = 0; line < a.outerSize(); ++line) {
      for (typename Eigen::SparseMatrix<T, Order>::InnerIterator it(a, line); it; ++it)
        exact[it.row()] += wide(it.value()) * wide(x(it.col()));
    }
    return sampledError(y.data(), y.size(), [&](Index at) { return exact[at]; });
  }
};

template <int Order>
void measureSparse(const Pattern& pattern) {
  const std::string name = std::string(pattern.name) + (Order == Eigen::RowMajor ? ", by rows" : ", by columns");
  if (!wanted("sparse", name)) return;
  SparseWork<Half::half, Order> ours(pattern);
  SparseWork<float, Order> peer(pattern);
  measure({"sparse",
           name,
           2e-9 * static_cast<double>(ours.a.nonZeros()),
           "GFLOP/s",
           5e-4,
           {{"Half", [&] { ours.run(); }, [&] { return ours.error(); }},
            {"float", [&] { peer.run(); }, [&] { return peer.error(); }}}});
}

const Suite kSparse([] {
  for (const Pattern& pattern :
       {Pattern{"4M lines of 5, banded", 4000000, 5, 2000}, Pattern{"1M lines of 27, banded", 1000000, 27, 10000},
        Pattern{"1M lines of 20, scattered", 1000000, 20, 1000000},
        Pattern{"100K lines of 200, scattered", 100000, 200, 100000}}) {
    measureSparse<Eigen::RowMajor>(pattern);
    measureSparse<Eigen::ColMajor>(pattern);
  }
});

}  // namespace
}  // namespace bench
