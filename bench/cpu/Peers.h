// SPDX-License-Identifier: MPL-2.0
// Measures one piece of Eigen code on Half::half, float and Eigen::half.

#ifndef HALF_BENCH_CPU_PEERS_H
#define HALF_BENCH_CPU_PEERS_H

#define EIGEN_USE_THREADS
#include <Half/Tensor>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <thread>

#include "Harness.h"

namespace bench {

using Eigen::Dynamic;
using Eigen::Index;

template <class T, int Order = Eigen::ColMajor>
using Matrix = Eigen::Matrix<T, Dynamic, Dynamic, Order>;
template <class T>
using Vector = Eigen::Matrix<T, Dynamic, 1>;

/// The same scattered multiples of 2^-10 in [-1, 1), which every scalar holds exactly.
template <class T>
void scatter(T* values, Index count, std::uint64_t seed) {
  for (Index i = 0; i < count; ++i) {
    seed = seed * 6364136223846793005 + 1442695040888963407;
    values[i] = static_cast<T>(static_cast<float>(seed >> 53) * 0x1p-10F - 1);
  }
}

template <class T>
double wide(T value) {
  return static_cast<float>(value);
}

/// The relative error in the Frobenius norm over some results, spread evenly among `count`.
template <class T, class Exact>
double sampledError(const T* results, Index count, const Exact& exactAt) {
  double error = 0, size = 0;
  for (Index i = 0; i < count; i += count / 1009 + 1) {
    const double exact = exactAt(i);
    error += (wide(results[i]) - exact) * (wide(results[i]) - exact);
    size += exact * exact;
  }
  return std::sqrt(error / size);
}

/// Looser than the product bound, which is for more outputs than are sampled here.
inline constexpr double kProductTolerance = 2.8e-4;

template <class A, class B, class C>
double productError(const A& a, const B& b, const C& c) {
  return sampledError(c.data(), c.size(), [&](Index at) {
    double sum = 0;
    for (Index k = 0; k < a.cols(); ++k) sum += wide(a(at % c.rows(), k)) * wide(b(k, at / c.rows()));
    return sum;
  });
}

inline int allThreads() { return static_cast<int>(std::thread::hardware_concurrency()); }

inline const Eigen::ThreadPoolDevice& allCores() {
  static Eigen::ThreadPool pool(allThreads());
  static const Eigen::ThreadPoolDevice device(&pool, allThreads());
  return device;
}

template <class Work, class... Arguments>
Contender contender(const std::string& name, Arguments... arguments) {
  const auto work = std::make_shared<Work>(arguments...);
  return {name, [work] { work->run(); }, [work] { return work->error(); }, work->size()};
}

/// The rate that other kernels are held to.
class LargeProduct {
 public:
  explicit LargeProduct(const Eigen::ThreadPoolDevice& device) : device_(device) { scatter(a_.data(), a_.size(), 4); }

  void run() {
    const Eigen::TensorMap<Eigen::Tensor<Half::half, 2>> a(a_.data(), kSide, kSide);
    Eigen::TensorMap<Eigen::Tensor<Half::half, 2>>(c_.data(), kSide, kSide).device(device_) =
        a.contract(a, Eigen::array<Eigen::IndexPair<Index>, 1>{{{1, 0}}});
  }
  double error() const { return productError(a_, a_, c_); }
  static double size() { return 2e-9 * kSide * kSide * kSide; }

 private:
  static constexpr Index kSide = 1024;

  Eigen::ThreadPoolDevice device_;
  Matrix<Half::half> a_{kSide, kSide}, c_{kSide, kSide};
};

/// `Work<T>(size, arguments...)` has run(), error(), and size() in billions of `unit`'s things. Eigen::half, which can
/// be 200 times slower, runs at `sampleSize`.
template <template <class> class Work, class... Arguments>
void compare(const std::string& group, const std::string& name, const std::string& unit, double tolerance, Index size,
             Index sampleSize, Arguments... arguments) {
  if (!wanted(group, name)) return;
  const Contender ours = contender<Work<Half::half>>("Half", size, arguments...);
  measure({group,
           name,
           ours.work,
           unit,
           tolerance,
           {ours, contender<Work<float>>("float", size, arguments...),
            contender<Work<Eigen::half>>("Eigen::half", sampleSize, arguments...)}});
}

/// The same without Eigen::half.
template <template <class> class Work, class... Arguments>
void compareWithFloat(const std::string& group, const std::string& name, const std::string& unit, double tolerance,
                      Arguments... arguments) {
  if (!wanted(group, name)) return;
  const Contender ours = contender<Work<Half::half>>("Half", arguments...);
  measure({group, name, ours.work, unit, tolerance, {ours, contender<Work<float>>("float", arguments...)}});
}

}  // namespace bench

#endif  // HALF_BENCH_CPU_PEERS_H
