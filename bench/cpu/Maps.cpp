// SPDX-License-Identifier: MPL-2.0
// Coefficient-wise expressions on arrays well beyond the cache.

#include "Peers.h"

namespace bench {
namespace {

enum class Map { Axpy, Exp, Tanh, Logistic, Log };

template <class T>
struct MapWork {
  Eigen::Array<T, Dynamic, 1> x, y, results;
  T a{0.75F};
  Map what;

  MapWork(Index n, Map map) : x(n), y(map == Map::Axpy ? n : 0), results(n), what(map) {
    scatter(x.data(), n, 1);
    scatter(y.data(), y.size(), 2);
    // Irregular values in (-4, 4), so that as many lie near a tie as in real data.
    x *= T{3.9F};
    if (what == Map::Log) x = x.abs() + a;
  }

  void run() {
    if (what == Map::Axpy) results = a * x + y;
    if (what == Map::Exp) results = x.exp();
    if (what == Map::Tanh) results = x.tanh();
    if (what == Map::Logistic) results = x.logistic();
    if (what == Map::Log) results = x.log();
  }

  double exactAt(Index i) const {
    const double value = wide(x(i));
    if (what == Map::Axpy) return wide(a) * value + wide(y(i));
    if (what == Map::Logistic) return 1 / (1 + std::exp(-value));
    return what == Map::Exp ? std::exp(value) : what == Map::Tanh ? std::tanh(value) : std::log(value);
  }

  double error() const {
    return sampledError(results.data(), results.size(), [&](Index i) { return exactAt(i); });
  }
  double size() const { return static_cast<double>(x.size()) * 1e-9; }
};

void maps() {
  constexpr Index kSize = Index{1} << 26;
  const auto row = [](const char* name, Map map) {
    compare<MapWork>("maps", name, "Gelement/s", 5e-4, kSize, kSize, map);
  };
  row("a * x + y", Map::Axpy);
  row("exp", Map::Exp);
  row("tanh", Map::Tanh);
  row("logistic", Map::Logistic);
  row("log", Map::Log);
}

const Suite suite(maps);

}  // namespace
}  // namespace bench
