// SPDX-License-Identifier: MPL-2.0
// What the GPU tests share: a device, seeded tensors, guarded device memory and comparisons.

#ifndef HALF_TEST_GPU_SUPPORT_H
#define HALF_TEST_GPU_SUPPORT_H

#define EIGEN_USE_GPU
#include <Half/Tensor>

#include <doctest/doctest.h>

#include <cmath>
#include <cstring>
#include <random>
#include <sstream>
#include <vector>

namespace gputest {

using Eigen::ColMajor;
using Eigen::Index;
using Eigen::RowMajor;
using Eigen::Tensor;
using Half::half;

template <int Layout>
using Order = std::integral_constant<int, Layout>;

template <int Rank>
using Shape = Eigen::array<Index, Rank>;

template <int Count>
using Pairs = Eigen::array<Eigen::IndexPair<Index>, Count>;

/// The executor is thousands of times slower than a GPU, so property tests take fewer and smaller cases on it.
#if defined(HALF_GPU_COMPILER)
inline constexpr bool kOnHardware = true;
#else
inline constexpr bool kOnHardware = false;
#endif

inline const Eigen::GpuDevice& gpu() {
  // Never destroyed, because the runtime may be gone by then.
  static const auto* const stream = new Half::GpuStream;
  static const Eigen::GpuDevice device(stream);
  return device;
}

template <class List>
std::string spell(const List& list) {
  std::ostringstream text;
  for (std::size_t i = 0; i < list.size(); ++i) text << (i > 0 ? " x " : "") << list[i];
  return text.str();
}

class Seeded {
 public:
  explicit Seeded(unsigned seed) : engine_(seed) {}

  Index between(Index low, Index high) { return std::uniform_int_distribution<Index>(low, high)(engine_); }

  /// Extents of all magnitudes, often 1 or a multiple of 8, with a product of at most `limit`.
  template <int Rank>
  Shape<Rank> shape(Index limit) {
    Shape<Rank> extents;
    const Shape<Rank> order = permutation<Rank>();
    for (int i = 0; i < Rank; ++i) {
      Index extent = between(1, std::max<Index>(1, limit >> between(0, static_cast<Index>(std::log2(limit)))));
      if (extent >= 8 && between(0, 2) == 0) extent -= extent % 8;
      extents[order[i]] = extent;
      limit /= extent;
    }
    return extents;
  }

  template <int Rank>
  Shape<Rank> permutation() {
    Shape<Rank> axes;
    for (int i = 0; i < Rank; ++i) axes[i] = i;
    for (int i = 1; i < Rank; ++i) std::swap(axes[i], axes[between(0, i)]);
    return axes;
  }

  template <int Rank, int Layout = ColMajor>
  Tensor<half, Rank, Layout> uniform(const Shape<Rank>& extents, float low = -1, float high = 1) {
    std::uniform_real_distribution<float> value(low, high);
    return filled<Rank, Layout>(extents, [&] { return half(value(engine_)); });
  }

  /// Every finite bit pattern is as likely as any other.
  template <int Rank, int Layout = ColMajor>
  Tensor<half, Rank, Layout> anyFinite(const Shape<Rank>& extents) {
    return filled<Rank, Layout>(extents, [&] {
      const auto bits = static_cast<std::uint32_t>(engine_());
      return half::fromBits(static_cast<std::uint16_t>((bits >> 16) % 0x7C00 | (bits & 0x8000)));
    });
  }

 private:
  template <int Rank, int Layout, class Next>
  static Tensor<half, Rank, Layout> filled(const Shape<Rank>& extents, Next next) {
    Tensor<half, Rank, Layout> tensor(extents);
    for (Index i = 0; i < tensor.size(); ++i) tensor.data()[i] = next();
    return tensor;
  }

  std::mt19937 engine_;
};

/// A tensor on the GPU that starts `offset` elements into its allocation and ends with it, so that a sanitizer sees any
/// access past the end. Until it is written it holds NaNs.
template <class T, int Rank, int Layout = ColMajor>
class Placed {
 public:
  using Host = Tensor<T, Rank, Layout>;

  explicit Placed(const Eigen::DSizes<Index, Rank>& extents, Index offset = 0)
      : offset_(offset), memory_(gpu(), extents.TotalSize() + offset), map_(memory_.data() + offset, extents) {
    if (memory_.size() > 0) gpu().memset(memory_.data(), 0xFF, memory_.size() * sizeof(T));
  }

  explicit Placed(const Host& host, Index offset = 0) : Placed(host.dimensions(), offset) {
    if (host.size() > 0) gpu().memcpyHostToDevice(map_.data(), host.data(), host.size() * sizeof(T));
  }

  Eigen::TensorMap<Host>& operator*() { return map_; }
  Eigen::TensorMap<Host>* operator->() { return &map_; }

  /// Also checks that the memory before the tensor is untouched.
  Host download() const {
    std::vector<unsigned char> bytes(memory_.size() * sizeof(T));
    memory_.download(reinterpret_cast<T*>(bytes.data()));
    const auto margin = static_cast<std::ptrdiff_t>(offset_ * sizeof(T));
    CHECK(std::count(bytes.begin(), bytes.begin() + margin, 0xFF) == margin);
    Host host(map_.dimensions());
    if (host.size() > 0) std::memcpy(static_cast<void*>(host.data()), bytes.data() + margin, host.size() * sizeof(T));
    return host;
  }

 private:
  Index offset_;
  Half::DeviceTensor<T, 1> memory_;
  Eigen::TensorMap<Host> map_;
};

template <class T, int Rank, int Layout>
Placed(const Tensor<T, Rank, Layout>&, Index = 0) -> Placed<T, Rank, Layout>;

/// Evaluates an expression on the GPU into a new tensor with the shape of `like`.
template <class Xpr, class Like>
auto onGpu(const Xpr& xpr, const Like& like, Index offset = 0) {
  Placed<std::remove_const_t<typename Xpr::Scalar>, Like::NumIndices, Like::Layout> result(like.dimensions(), offset);
  result->device(gpu()) = xpr;
  return result.download();
}

/// The `run` of the checks in ../support.
struct RunOnGpu {
  template <class Extents, class Make, class... Tensors>
  auto operator()(const Extents& extents, const Make& make, const Tensors&... tensors) const {
    const auto evaluate = [&](auto... placed) {
      using Traits = Eigen::internal::traits<decltype(make(*placed...))>;
      Placed<typename Traits::Scalar, Traits::NumDimensions, Traits::Layout> result(
          Eigen::DSizes<Index, Traits::NumDimensions>{extents});
      result->device(gpu()) = make(*placed...);
      return result.download();
    };
    return evaluate(Placed(tensors)...);
  }
};

/// Each element converted as a cast would.
template <class To, class From, int Rank, int Layout>
Tensor<To, Rank, Layout> converted(const Tensor<From, Rank, Layout>& from) {
  Tensor<To, Rank, Layout> to(from.dimensions());
  for (Index i = 0; i < from.size(); ++i) to.data()[i] = static_cast<To>(from.data()[i]);
  return to;
}

/// Describes the first element that `agree` rejects; empty if there is none.
template <class Actual, class Expected, class Agree>
std::string firstDifference(const Actual& actual, const Expected& expected, Agree agree) {
  if (actual.size() != expected.size()) return "the sizes differ";
  for (Index i = 0; i < actual.size(); ++i) {
    if (agree(actual.data()[i], expected.data()[i])) continue;
    std::ostringstream text;
    text.precision(9);
    text << "element " << i << " of " << actual.size() << " is " << static_cast<double>(actual.data()[i]) << ", not "
         << static_cast<double>(expected.data()[i]);
    return text.str();
  }
  return "";
}

/// The expected values are rounded to the actual ones' type. Any two NaNs agree.
template <class Actual, class Expected>
std::string differenceInBits(const Actual& actual, const Expected& expected) {
  return firstDifference(actual, expected, [](auto a, auto e) {
    const auto x = static_cast<double>(a), y = static_cast<double>(static_cast<decltype(a)>(e));
    return std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y);
  });
}

template <class Actual, class Expected>
std::string differenceBeyondOneUlp(const Actual& actual, const Expected& expected) {
  return firstDifference(actual, expected, [](double a, double e) {
    if (!std::isfinite(a) || !std::isfinite(e))
      return std::isnan(e) ? std::isnan(a) : a == static_cast<double>(half(e));
    return std::abs(a - e) <= std::ldexp(1.0, std::max(e == 0 ? -14 : std::ilogb(e), -14) - 10);
  });
}

}  // namespace gputest

#define CHECK_SAME(...) CHECK_EQ(gputest::differenceInBits(__VA_ARGS__), std::string())
#define CHECK_ONE_ULP(...) CHECK_EQ(gputest::differenceBeyondOneUlp(__VA_ARGS__), std::string())

/// A test that runs in both storage orders, as `Layout::value`.
#define TEST_BOTH_ORDERS(name) \
  TEST_CASE_TEMPLATE(name, Layout, gputest::Order<Eigen::ColMajor>, gputest::Order<Eigen::RowMajor>)

#endif  // HALF_TEST_GPU_SUPPORT_H
