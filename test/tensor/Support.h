// SPDX-License-Identifier: MPL-2.0
// Devices and index arithmetic for the tensor tests.

#ifndef HALF_TEST_TENSOR_SUPPORT_H
#define HALF_TEST_TENSOR_SUPPORT_H

#define EIGEN_USE_THREADS
#include <Half/Tensor>
#include <array>
#include <cstring>

#include "support/Cpu.h"

namespace test {

inline Eigen::ThreadPoolDevice threads(int count) {
  static Eigen::ThreadPool pool(7);
  return {&pool, count};
}

/// The `run` of the checks in ../support.
inline auto onThreads(int count) {
  return [count](const auto& extents, const auto& make, const auto&... tensors) {
    using Traits = Eigen::internal::traits<decltype(make(tensors...))>;
    Eigen::Tensor<typename Traits::Scalar, Traits::NumDimensions, Traits::Layout> result(extents);
    result.device(threads(count)) = make(tensors...);
    return result;
  };
}

/// The indices of the coefficient at `offset` in memory.
template <class Tensor>
std::array<Index, Tensor::NumIndices> indicesAt(const Tensor& tensor, Index offset) {
  constexpr int kRank = Tensor::NumIndices;
  std::array<Index, kRank> indices{};
  for (int place = 0; place < kRank; ++place) {
    const int axis = int{Tensor::Layout} == int{Eigen::RowMajor} ? kRank - 1 - place : place;
    indices[axis] = offset % tensor.dimension(axis);
    offset /= tensor.dimension(axis);
  }
  return indices;
}

template <class Tensor>
bool sameBits(const Tensor& a, const Tensor& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(*a.data())) == 0;
}

/// How many halves are not the nearest to the exact values, give or take a relative `slack`.
template <class Tensor, class Exact>
Index countWrong(const Tensor& actual, const Exact& exact, double slack = 0) {
  REQUIRE(actual.size() == exact.size());
  Index wrong = 0;
  for (Index i = 0; i < actual.size(); ++i) wrong += !roundsFrom(actual.data()[i], exact.data()[i], slack);
  return wrong;
}

template <int Layout>
using LayoutTag = std::integral_constant<int, Layout>;
using ColMajor = LayoutTag<Eigen::ColMajor>;
using RowMajor = LayoutTag<Eigen::RowMajor>;

}  // namespace test

#endif  // HALF_TEST_TENSOR_SUPPORT_H
