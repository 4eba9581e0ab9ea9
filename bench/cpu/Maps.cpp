// SPDX-License-Identifier: MPL-2.0
// Coefficient-wise expressions on arrays well beyond the cache, and on values from the whole range in it; casts and
// transposes.

#include "Peers.h"

namespace bench {
namespace {

enum class Map { Axpy, Exp, Tanh, Logistic, Log };

template <class T>
struct MapWork {
  Eigen::Array<T, Dynamic, 1> x, y, results;
  T a{0.75F};
  Map what;

  MapWork(Index n, Map map, bool wholeRange = false) : x(n), y(map == Map::Axpy ? n : 0), results(n), what(map) {
    scatter(x.data(), n, 1);
    scatter(y.data(), y.size(), 2);
    // Irregular values in (-4, 4), so that as many lie near a tie as in real data.
    x *= T{3.9F};
    if (what == Map::Log) x = x.abs() + a;
    // Any bits whose result is finite, and so a table's every line.
    for (Index i = 0; wholeRange && i < n; ++i) {
      constexpr std::uint64_t kLargestForExp = 0x4980, kLargest = 0x7BFF, kGolden = 0x9E3779B97F4A7C15;
      const std::uint64_t hash = static_cast<std::uint64_t>(i) * kGolden >> 20;
      const bool negative = what != Map::Log && hash % 2 == 0;
      const auto bits =
          static_cast<std::uint16_t>(1 + hash / 2 % (what == Map::Exp && !negative ? kLargestForExp : kLargest));
      x(i) = static_cast<T>((negative ? -1.0F : 1.0F) * Half::half::fromBits(bits));
    }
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

enum class Copy { FromBytes, FromBytesInTensor, FromInts, FromLongs, ToBytes, ToBytesInTensor, Shuffle };

template <class T>
struct CopyWork {
  Matrix<std::uint8_t> bytes;
  Matrix<std::int32_t> ints;
  Matrix<std::int64_t> longs;
  Matrix<T> values, results;
  Copy what;

  CopyWork(Index side, Copy copy) : bytes(side, side), results(side, side), what(copy) {
    for (Index i = 0; i < bytes.size(); ++i) bytes(i) = static_cast<std::uint8_t>(i % 251);
    ints = bytes.cast<std::int32_t>();
    longs = bytes.cast<std::int64_t>();
    values = longs.cast<float>().cast<T>();
    if (what == Copy::ToBytes || what == Copy::ToBytesInTensor) bytes.setZero();
  }

  template <class Scalar>
  static auto tensor(Matrix<Scalar>& m) {
    return Eigen::TensorMap<Eigen::Tensor<Scalar, 2>>(m.data(), m.rows(), m.cols());
  }

  void run() {
    if (what == Copy::FromBytes) results = bytes.cast<T>();
    if (what == Copy::FromBytesInTensor) tensor(results) = tensor(bytes).template cast<T>();
    if (what == Copy::FromInts) results = ints.cast<T>();
    if (what == Copy::FromLongs) results = longs.cast<T>();
    if (what == Copy::ToBytes) bytes = values.template cast<std::uint8_t>();
    if (what == Copy::ToBytesInTensor) tensor(bytes) = tensor(values).template cast<std::uint8_t>();
    if (what == Copy::Shuffle) tensor(results) = tensor(values).shuffle(Eigen::array<Index, 2>{1, 0});
  }

  double error() {
    if (what == Copy::ToBytes || what == Copy::ToBytesInTensor) results = bytes.cast<float>().cast<T>();
    const Index side = longs.rows();
    return sampledError(results.data(), results.size(),
                        [&](Index i) { return wide(what == Copy::Shuffle ? longs(i / side, i % side) : longs(i)); });
  }
  double size() const { return static_cast<double>(bytes.size()) * 1e-9; }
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

  for (const auto& [name, map] :
       {std::pair("exp", Map::Exp), {"tanh", Map::Tanh}, {"logistic", Map::Logistic}, {"log", Map::Log}}) {
    constexpr Index kCached = 50000;
    compareWithFloat<MapWork>("cached", name, "Gelement/s", 5e-4, kCached, map);
    compareWithFloat<MapWork>("whole range, cached", name, "Gelement/s", 5e-4, kCached, map, true);
  }
  const auto copy = [](const char* name, Copy what) {
    constexpr Index kSide = 3000;
    compareWithFloat<CopyWork>("copies", name, "Gelement/s", 0, kSide, what);
  };
  copy("from uint8", Copy::FromBytes);
  copy("from uint8, tensor", Copy::FromBytesInTensor);
  copy("from int32", Copy::FromInts);
  copy("from int64", Copy::FromLongs);
  copy("to uint8", Copy::ToBytes);
  copy("to uint8, tensor", Copy::ToBytesInTensor);
  copy("shuffle", Copy::Shuffle);
}

const Suite suite(maps);

}  // namespace
}  // namespace bench
