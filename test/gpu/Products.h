// SPDX-License-Identifier: MPL-2.0
// The oracle and the bound for the tests of contractions.

#ifndef HALF_TEST_GPU_PRODUCTS_H
#define HALF_TEST_GPU_PRODUCTS_H

#include "Support.h"

namespace gputest {

/// Whether this is an MI200 that was not asked to keep the subnormal operands of a contraction.
inline bool flushesSubnormals() {
#if defined(HALF_CUDA) || defined(HALF_HIP_KEEP_SUBNORMALS)
  return false;
#else
#if !defined(HALF_HIP)
  if (fake::keepsSubnormals()) return false;
#endif
  return std::strncmp(Half::GpuStream().deviceProperties().gcnArchName, "gfx90a", 6) == 0;
#endif
}

template <class Actual, class Expected>
double relativeError(const Actual& actual, const Expected& expected) {
  double error = 0, norm = 0;
  for (Index i = 0; i < expected.size(); ++i) {
    error += std::pow(static_cast<double>(actual.data()[i]) - expected.data()[i], 2);
    norm += std::pow(expected.data()[i], 2);
  }
  return std::sqrt(error / norm);
}

/// Whole numbers from -3 to 3. Their products add exactly in float, in any order, so every bit of a result is known.
template <int Rank, int Layout = ColMajor>
Tensor<half, Rank, Layout> smallIntegers(Seeded& random, const Shape<Rank>& extents) {
  Tensor<half, Rank, Layout> x(extents);
  for (Index i = 0; i < x.size(); ++i) x.data()[i] = half(random.between(-3, 3));
  return x;
}

/// The einsum of dense tensors by its definition, in double.
template <int Rank, class A, class B>
Tensor<double, Rank, A::Layout> einsumByLoops(const std::string& text, const A& a, const B& b) {
  const std::size_t comma = text.find(','), arrow = text.find("->");
  const std::string names[] = {text.substr(0, comma), text.substr(comma + 1, arrow - comma - 1),
                               text.substr(arrow + 2)};
  Index extent[128] = {}, strides[3][128] = {};
  for (int i = 0; i < A::NumIndices; ++i) extent[int{names[0][i]}] = a.dimension(i);
  for (int i = 0; i < B::NumIndices; ++i) extent[int{names[1][i]}] = b.dimension(i);
  std::string letters;
  for (int t = 0; t < 3; ++t) {
    Index stride = 1;
    for (std::size_t i = 0; i < names[t].size(); ++i) {
      const char letter = names[t][int{A::Layout} == int{ColMajor} ? i : names[t].size() - 1 - i];
      strides[t][int{letter}] = stride;
      stride *= extent[int{letter}];
      if (letters.find(letter) == std::string::npos) letters += letter;
    }
  }
  Eigen::DSizes<Index, Rank> shape;
  if constexpr (Rank > 0) {
    for (int i = 0; i < Rank; ++i) shape[i] = extent[int{names[2][i]}];
  }
  Tensor<double, Rank, A::Layout> c(shape);
  std::fill_n(c.data(), c.size(), 0.0);
  const auto x = converted<double>(a);
  const auto y = converted<double>(b);
  const auto loop = [&](const auto& self, std::size_t left, const double* p, const double* q, double* r) -> void {
    const int letter = static_cast<unsigned char>(letters[left - 1]);
    const Index sp = strides[0][letter], sq = strides[1][letter], sr = strides[2][letter];
    if (left == 1) {
      for (Index i = 0; i < extent[letter]; ++i) r[i * sr] += p[i * sp] * q[i * sq];
    } else {
      for (Index i = 0; i < extent[letter]; ++i) self(self, left - 1, p + i * sp, q + i * sq, r + i * sr);
    }
  };
  if (a.size() > 0 && b.size() > 0) loop(loop, letters.size(), x.data(), y.data(), c.data());
  return c;
}

/// An m x k times a k x n matrix. Bit 0 of `transposes` stores the first transposed, and bit 1 the second.
struct MatrixProduct {
  Index m, n, k;
  int transposes;

  Shape<2> a() const { return (transposes & 1) != 0 ? Shape<2>{k, m} : Shape<2>{m, k}; }
  Shape<2> b() const { return (transposes & 2) != 0 ? Shape<2>{n, k} : Shape<2>{k, n}; }
  Pairs<1> pairs() const { return {Eigen::IndexPair<Index>(1 - (transposes & 1), transposes / 2)}; }
  std::string text() const {
    return std::string((transposes & 1) != 0 ? "km" : "mk") + ((transposes & 2) != 0 ? ",nk" : ",kn") + "->mn";
  }
  std::string name() const { return spell(Shape<3>{m, n, k}) + " as " + text(); }
};

}  // namespace gputest

#endif  // HALF_TEST_GPU_PRODUCTS_H
