// SPDX-License-Identifier: MPL-2.0
// What the GPU benchmarks share: the device, a timer, random tensors, a copy and cuBLAS as peers, and a check in
// double.

#ifndef HALF_BENCH_GPU_SUPPORT_H
#define HALF_BENCH_GPU_SUPPORT_H

#define EIGEN_USE_GPU
#include <Half/Tensor>

#include "Harness.h"

#include <cmath>
#include <string>

namespace bench {

using Eigen::Index;
using Half::half;

template <int Rank>
using Shape = Eigen::array<Index, Rank>;

const Eigen::GpuDevice& gpu();

/// Times with events on the stream.
double deviceClock(const std::function<void()>& run, int repeats);

/// Uniform values in [low, high), different at each call. Never zeros, on which a GPU runs faster.
Half::DeviceTensor<half, 1> randomHalves(Index size, float low = -1, float high = 1);

/// A device-to-device copy that reads and writes `bytes` in all, as a contender that does `work`.
Contender copyOf(double bytes, double work);

/// A column-major m x k matrix times a k x n one, either of them stored transposed.
struct MatrixProduct {
  Index m, n, k;
  bool transposeA, transposeB;

  double teraflops() const { return 2e-12 * static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k); }
  std::string name() const;

  /// Half in and out, accumulated in float. The matrices of a batch follow each other.
  void runCublas(const half* a, const half* b, half* c, Index batches = 1) const;

  __device__ double term(const half* a, const half* b, Index at, Index i) const {
    const Index row = at % m, column = at / m;
    return double{a[transposeA ? i + row * k : row + i * m]} * double{b[transposeB ? column + i * n : i + column * k]};
  }
};

template <class Extents>
std::string spell(const Extents& extents) {
  std::string text;
  for (std::size_t i = 0; i < extents.size(); ++i) text += (i == 0 ? "" : "x") + std::to_string(extents[i]);
  return text;
}

template <int Rank, class T>
Eigen::TensorMap<Eigen::Tensor<T, Rank>> shaped(Half::DeviceTensor<T, 1>& memory, const Shape<Rank>& extents) {
  return {memory.data(), extents};
}

struct Totals {
  double sum, squares, maximum;
};

template <class T, class Term, class Finish>
__global__ void compareSamples(const T* result, Index size, Index terms, Term term, Finish finish, double* squares) {
  __shared__ Totals parts[1024];
  const Index at = size == gridDim.x ? blockIdx.x : blockIdx.x == 0 ? size - 1 : blockIdx.x * 0x9E3779B97F4A7C15 % size;
  Totals own = {0, 0, -INFINITY};
  for (Index i = threadIdx.x; i < terms; i += blockDim.x) {
    const double value = term(at, i);
    own = {own.sum + value, own.squares + value * value, fmax(own.maximum, value)};
  }
  parts[threadIdx.x] = own;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (unsigned i = 1; i < blockDim.x; ++i) {
    own = {own.sum + parts[i].sum, own.squares + parts[i].squares, fmax(own.maximum, parts[i].maximum)};
  }
  const double expected = finish(at, own), error = static_cast<double>(static_cast<float>(result[at])) - expected;
  atomicAdd(squares, error * error);
  atomicAdd(squares + 1, expected * expected);
}

/// A check of `result`: its relative error in the Frobenius norm over a sample of its elements. Element `at` should be
/// `finish(at, totals)`, given the totals of `term(at, i)` over all i below `terms`. Afterwards the result is
/// overwritten with NaNs, so that the next contender cannot pass on this one's work.
template <class T, class Term, class Finish>
std::function<double()> sampledError(T* result, Index size, Index terms, Term term, Finish finish) {
  return [=] {
    Half::DeviceTensor<double, 1> squares(gpu(), 2);
    gpu().memset(squares.data(), 0, 2 * sizeof(double));
    const auto samples = static_cast<unsigned>(std::min<Index>(size, terms > 1000000 ? 64 : 16384));
    const unsigned threads = terms > 100000 ? 1024 : 64;
    const cudaStream_t stream = gpu().stream();
    compareSamples<<<samples, threads, 0, stream>>>(result, size, terms, term, finish, squares.data());
    gpu().memset(result, 0xFF, size * sizeof(T));
    const auto host = squares.download();
    return std::sqrt(host(0) / host(1));
  };
}

struct TakeSum {
  __device__ double operator()(Index, const Totals& totals) const { return totals.sum; }
};

/// The same where element `at` should be `value(at)`.
template <class T, class Value>
std::function<double()> sampledError(T* result, Index size, Value value) {
  return sampledError(
      result, size, 1, [=] __device__(Index at, Index) { return static_cast<double>(value(at)); }, TakeSum());
}

template <class T>
std::function<double()> productError(const MatrixProduct& product, const half* a, const half* b, T* c) {
  return sampledError(
      c, product.m * product.n, product.k, [=] __device__(Index at, Index i) { return product.term(a, b, at, i); },
      TakeSum());
}

/// `c.device(gpu) = a.contract(b, pairs)` for any scalar.
template <class T>
void runEigen(const MatrixProduct& p, const T* a, const T* b, T* c) {
  const Eigen::TensorMap<const Eigen::Tensor<T, 2>> left(a, p.transposeA ? p.k : p.m, p.transposeA ? p.m : p.k);
  const Eigen::TensorMap<const Eigen::Tensor<T, 2>> right(b, p.transposeB ? p.n : p.k, p.transposeB ? p.k : p.n);
  const Eigen::array<Eigen::IndexPair<Index>, 1> pairs = {
      Eigen::IndexPair<Index>(p.transposeA ? 0 : 1, p.transposeB ? 1 : 0)};
  Eigen::TensorMap<Eigen::Tensor<T, 2>>(c, p.m, p.n).device(gpu()) = left.contract(right, pairs);
}

inline constexpr double kProductBound = 2.5e-4;

}  // namespace bench

#endif  // HALF_BENCH_GPU_SUPPORT_H
