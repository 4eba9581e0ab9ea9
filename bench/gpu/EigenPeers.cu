// SPDX-License-Identifier: MPL-2.0
// The same Eigen expressions on Half::half, Eigen::half and float, at sizes that the slowest of them can finish.

#include "Support.h"

namespace bench {
namespace {

template <class T>
using Vector = Eigen::TensorMap<Eigen::Tensor<T, 1>>;

/// Two inputs and an output in one scalar type.
template <class T>
struct Tensors {
  Half::DeviceTensor<float, 1> memory;
  Index size;

  Tensors(const Half::DeviceTensor<half, 1>& first, const Half::DeviceTensor<half, 1>& second)
      : memory(gpu(), 3 * first.size()), size(first.size()) {
    using Source = std::conditional_t<sizeof(T) == 2, half, float>;
    Vector<Source>(reinterpret_cast<Source*>(x().data()), size).device(gpu()) = first.cast<Source>();
    Vector<Source>(reinterpret_cast<Source*>(y().data()), size).device(gpu()) = second.cast<Source>();
  }

  Vector<T> part(int number) { return {reinterpret_cast<T*>(memory.data() + number * size), size}; }
  Vector<T> x() { return part(0); }
  Vector<T> y() { return part(1); }
  Vector<T> out() { return part(2); }
};

/// `run(tensors)` does the work, and `error(x, y, result)` makes its check.
template <class Run, class Error>
void compare(const std::string& name, Index size, double work, const char* unit, double tolerance, Run run,
             Error error) {
  if (!wanted("eigen", name)) return;
  const auto x = randomHalves(size), y = randomHalves(size);
  Tensors<half> ours(x, y);
  Tensors<Eigen::half> theirs(x, y);
  Tensors<float> wide(x, y);
  const auto contender = [&](const char* label, auto& tensors) {
    return Contender{label, [&] { run(tensors); }, error(x.data(), y.data(), tensors.out().data())};
  };
  measure({"eigen",
           name,
           work,
           unit,
           tolerance,
           {contender("Half", ours), contender("Eigen::half", theirs), contender("float", wide)}},
          deviceClock);
}

template <class T>
std::function<double()> tanhError(const half* x, T* out, Index size) {
  return sampledError(out, size, [=] __device__(Index i) { return ::tanh(double{x[i]}); });
}

template <class T>
std::function<double()> sumError(const half* x, T* out, Index length, Index lines) {
  return sampledError(
      out, lines, length, [=] __device__(Index at, Index i) { return double{x[at * length + i]}; }, TakeSum());
}

const Suite peers([] {
  constexpr Index kSide = 4096, kSize = Index{1} << 26;
  static constexpr MatrixProduct kProduct = {kSide, kSide, kSide, false, false};
  compare(
      "contract " + kProduct.name(), kSide * kSide, kProduct.teraflops(), "TFLOP/s", kProductBound,
      [](auto& t) { runEigen(kProduct, t.x().data(), t.y().data(), t.out().data()); },
      [](const half* x, const half* y, auto* out) { return productError(kProduct, x, y, out); });
  compare(
      "tanh, 2^26", kSize, kSize * 1e-9, "Gelem/s", 5e-4, [](auto& t) { t.out().device(gpu()) = t.x().tanh(); },
      [](const half* x, const half*, auto* out) { return tanhError(x, out, kSize); });
  compare(
      "sum inner, 4096x16384", kSize, kSize * 1e-9, "Gelem/s", 5e-4,
      [](auto& t) {
        decltype(t.out())(t.out().data(), kSize / kSide).device(gpu()) =
            t.x().reshape(Shape<2>{kSide, kSize / kSide}).sum(Shape<1>{0});
      },
      [](const half* x, const half*, auto* out) { return sumError(x, out, kSide, kSize / kSide); });
});

}  // namespace
}  // namespace bench
