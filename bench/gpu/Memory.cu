// SPDX-License-Identifier: MPL-2.0
// Work that memory bounds, as a share of a copy's bandwidth. Bytes are counted once for each input and output.

#include "Support.h"

namespace bench {
namespace {

constexpr double kTolerance = 5e-4;

class Memory {
 public:
  /// For a tensor of `inner` x `outer`.
  Memory(const std::string& label, Index inner, Index outer)
      : label_(label),
        inner_(inner),
        outer_(outer),
        size_(inner * outer),
        xs_(randomHalves(size_, -3, 3)),
        ys_(randomHalves(size_)),
        outs_(gpu(), 2 * size_),
        copy_(copyOf(4.0 * size_, 4e-9 * size_)) {}

  void maps() {
    const half *const px = xs_.data(), *const py = ys_.data();
    const half a(1.5);
    add(
        "a * x + y", 3, [&] { out().device(gpu()) = a * x() + y(); },
        each([=] __device__(Index i) { return 1.5 * px[i] + py[i]; }));
    add(
        "tanh", 2, [&] { out().device(gpu()) = x().tanh(); },
        each([=] __device__(Index i) { return ::tanh(double{px[i]}); }));
    add(
        "exp", 2, [&] { out().device(gpu()) = x().exp(); },
        each([=] __device__(Index i) { return ::exp(double{px[i]}); }));
    add(
        "sigmoid", 2, [&] { out().device(gpu()) = x().sigmoid(); },
        each([=] __device__(Index i) { return 1 / (1 + ::exp(-double{px[i]})); }));
    add(
        "select", 3, [&] { out().device(gpu()) = (x() > y()).select(x(), y() * a); },
        each([=] __device__(Index i) { return px[i] > py[i] ? double{px[i]} : 1.5 * py[i]; }));
    const Index n = inner_;
    add(
        "bias along inner", 2,
        [&] { out().device(gpu()) = x() + shaped<2>(ys_, {inner_, 1}).broadcast(Shape<2>{1, outer_}); },
        each([=] __device__(Index i) { return double{px[i]} + py[i % n]; }));
    add(
        "bias along outer", 2,
        [&] { out().device(gpu()) = x() + shaped<2>(ys_, {1, outer_}).broadcast(Shape<2>{inner_, 1}); },
        each([=] __device__(Index i) { return double{px[i]} + py[i / n]; }));
  }

  void wholeReductions() {
    const half *const px = xs_.data(), *const py = ys_.data();
    auto* const wide = reinterpret_cast<float*>(outs_.data());
    // Scaled so that the sums fit in half.
    xs_.device(gpu()) = xs_ * half(0.25);
    add(
        "sum", 1, [&] { shaped<0>(outs_, {}).device(gpu()) = x().sum(); },
        sampledError(outs_.data(), 1, size_, [=] __device__(Index, Index i) { return double{px[i]}; }, TakeSum()));
    add(
        "sum of x * y", 2, [&] { shaped<0>(outs_, {}).device(gpu()) = (x() * y()).sum(); },
        sampledError(
            outs_.data(), 1, size_, [=] __device__(Index, Index i) { return double{px[i] * py[i]}; }, TakeSum()));
    add(
        "sum in float", 1,
        [&] { Eigen::TensorMap<Eigen::Tensor<float, 0>>(wide).device(gpu()) = x().cast<float>().sum(); },
        sampledError(wide, 1, size_, [=] __device__(Index, Index i) { return double{px[i]}; }, TakeSum()));
    auto* const flag = reinterpret_cast<bool*>(outs_.data());
    add(
        "isfinite().all()", 1,
        [&] { Eigen::TensorMap<Eigen::Tensor<bool, 0>>(flag).device(gpu()) = x().isfinite().all(); },
        sampledError(flag, 1, [] __device__(Index) { return 1; }));
  }

  void reductions(Index axis) {
    const half* const px = xs_.data();
    const Index lines = axis == 0 ? outer_ : inner_, along = axis == 0 ? 1 : inner_, across = axis == 0 ? inner_ : 1;
    const auto term = [=] __device__(Index at, Index i) { return double{px[at * across + i * along]}; };
    const std::string where = axis == 0 ? " inner" : " outer";
    const double passes = 1 + static_cast<double>(lines) / size_;
    add(
        "sum" + where, passes, [&] { shaped<1>(outs_, {lines}).device(gpu()) = x().sum(Shape<1>{axis}); },
        sampledError(outs_.data(), lines, size_ / lines, term, TakeSum()));
    add(
        "maximum" + where, passes, [&] { shaped<1>(outs_, {lines}).device(gpu()) = x().maximum(Shape<1>{axis}); },
        sampledError(outs_.data(), lines, size_ / lines, term,
                     [] __device__(Index, const Totals& t) { return t.maximum; }));
    const Index length = size_ / lines;
    add(
        "variance" + where, passes, [&] { shaped<1>(outs_, {lines}).device(gpu()) = Half::variance(x(), axis); },
        sampledError(outs_.data(), lines, length, term,
                     [=] __device__(Index, const Totals& t) { return (t.squares - t.sum * t.sum / length) / length; }));
    add(
        "logSumExp" + where, passes, [&] { shaped<1>(outs_, {lines}).device(gpu()) = Half::logSumExp(x(), axis); },
        sampledError(
            outs_.data(), lines, length,
            [=] __device__(Index at, Index i) { return ::exp(double{px[at * across + i * along]}); },
            [] __device__(Index, const Totals& t) { return ::log(t.sum); }));
  }

  void transpose() {
    const half* const px = xs_.data();
    const Index n = inner_, m = outer_;
    add(
        "transpose", 2, [&] { shaped<2>(outs_, {m, n}).device(gpu()) = x().shuffle(Shape<2>{1, 0}); },
        each([=] __device__(Index i) { return px[i / m + i % m * n]; }));
  }

  void shuffle(const Shape<4>& extents, const Shape<4>& order) {
    const half* const px = xs_.data();
    const Shape<4> strides = {1, extents[0], extents[0] * extents[1], extents[0] * extents[1] * extents[2]};
    Shape<4> to, from;
    for (int i = 0; i < 4; ++i) to[i] = extents[order[i]], from[i] = strides[order[i]];
    add(
        "shuffle " + spell(order), 2,
        [&] { shaped<4>(outs_, to).device(gpu()) = shaped<4>(xs_, extents).shuffle(order); },
        each([=] __device__(Index i) {
          Index offset = 0;
          for (int axis = 0; axis < 4; i /= to[axis++]) offset += i % to[axis] * from[axis];
          return px[offset];
        }));
  }

  void lines(Index axis) {
    const half* const px = xs_.data();
    const Index length = axis == 0 ? inner_ : outer_, step = axis == 0 ? 1 : inner_;
    const auto term = [=] __device__(Index at, Index i) { return double{px[at + (i - at / step % length) * step]}; };
    const auto power = [=] __device__(Index at, Index i) {
      return ::exp(double{px[at + (i - at / step % length) * step]});
    };
    const auto earlier = [=] __device__(Index at, Index i) {
      return i <= at / step % length ? double{px[at - i * step]} : 0.0;
    };
    const std::string where = axis == 0 ? " inner" : " outer";
    add(
        "cumsum" + where, 2, [&] { out().device(gpu()) = x().cumsum(axis); },
        sampledError(outs_.data(), size_, length, earlier, TakeSum()));
    if (length > 1000000) return;
    add(
        "softmax" + where, 2, [&] { out().device(gpu()) = Half::softmax(x(), axis); },
        sampledError(outs_.data(), size_, length, power,
                     [=] __device__(Index at, const Totals& t) { return ::exp(double{px[at]}) / t.sum; }));
    add(
        "layerNorm" + where, 2, [&] { out().device(gpu()) = Half::layerNorm(x(), axis, 1e-5F); },
        sampledError(outs_.data(), size_, length, term, [=] __device__(Index at, const Totals& t) {
          const double mean = t.sum / length;
          return (px[at] - mean) / ::sqrt(t.squares / length - mean * mean + 1e-5);
        }));
  }

 private:
  using Map = Eigen::TensorMap<Eigen::Tensor<half, 2>>;
  Map x() { return shaped<2>(xs_, {inner_, outer_}); }
  Map y() { return shaped<2>(ys_, {inner_, outer_}); }
  Map out() { return shaped<2>(outs_, {inner_, outer_}); }

  template <class Value>
  std::function<double()> each(Value value) {
    return sampledError(outs_.data(), size_, value);
  }

  /// `passes` is how many times the tensor's bytes have to move.
  void add(const std::string& work, double passes, const std::function<void()>& run,
           const std::function<double()>& error) {
    measure({"memory", work + ", " + label_, passes * 2e-9 * size_, "GB/s", kTolerance, {{"Half", run, error}, copy_}},
            deviceClock);
  }

  std::string label_;
  Index inner_, outer_, size_;
  Half::DeviceTensor<half, 1> xs_, ys_, outs_;
  Contender copy_;
};

Memory matrix(Index inner, Index outer) { return {spell(Shape<2>{inner, outer}), inner, outer}; }

const Suite memory([] {
  for (const Shape<2>& shape : std::vector<Shape<2>>{{16384, 16384}, {15001, 17003}}) {
    Memory work = matrix(shape[0], shape[1]);
    work.maps();
    work.transpose();
    work.reductions(0);
    work.reductions(1);
    work.wholeReductions();
  }
  matrix(12000, 21000).transpose();
  for (const Shape<2>& shape : std::vector<Shape<2>>{
           {4096, 65536}, {3, 80000001}, {16, 1 << 24}, {100, 2500001}, {1001, 250001}, {50000001, 5}}) {
    Memory work = matrix(shape[0], shape[1]);
    work.reductions(0);
    work.reductions(1);
  }
  for (const Index length : {5, 8, 11, 24, 33, 50, 64, 77}) matrix(length, (Index{1} << 28) / length).reductions(0);
  for (const Shape<2>& shape :
       std::vector<Shape<2>>{{4096, 65536}, {4099, 60001}, {5000, 50000}, {512, 500000}, {100, 2500001}}) {
    matrix(shape[0], shape[1]).lines(0);
  }
  matrix(65536, 4096).lines(1);
  matrix(1 << 28, 1).lines(0);
  for (const Shape<4>& extents :
       std::vector<Shape<4>>{{128, 128, 128, 128}, {120, 100, 150, 140}, {127, 113, 131, 139}}) {
    Memory work(spell(extents), extents[0] * extents[1], extents[2] * extents[3]);
    for (const Shape<4>& order : std::vector<Shape<4>>{{3, 2, 1, 0}, {0, 2, 1, 3}, {2, 0, 3, 1}, {1, 0, 2, 3}})
      work.shuffle(extents, order);
  }
});

__global__ void doNothing() {}

/// A call on 1,000 elements beside the launch of an empty kernel. The ratio is the inverse of its cost in launches.
void smallCalls() {
  auto x = randomHalves(1000), y = randomHalves(1000);
  Half::DeviceTensor<half, 1> out(gpu(), 1000);
  const half *const px = x.data(), *const py = y.data();
  const Contender launch = {"empty kernel", [] { doNothing<<<1, 32, 0, gpu().stream()>>>(); }, [] { return 0.0; }};
  const auto add = [&](const char* name, const std::function<void()>& run, const std::function<double()>& error) {
    measure({"small", name, 1e-6, "Mcalls/s", kTolerance, {{"Half", run, error}, launch}}, deviceClock);
  };
  const auto term = [=] __device__(Index, Index i) { return double{px[i]}; };
  add(
      "a * x + y", [&] { out.device(gpu()) = half(2) * x + y; },
      sampledError(out.data(), 1000, [=] __device__(Index i) { return 2.0 * px[i] + py[i]; }));
  add("sum", [&] { shaped<0>(out, {}).device(gpu()) = x.sum(); }, sampledError(out.data(), 1, 1000, term, TakeSum()));
  add(
      "transpose", [&] { shaped<2>(out, {25, 40}).device(gpu()) = shaped<2>(x, {40, 25}).shuffle(Shape<2>{1, 0}); },
      sampledError(out.data(), 1000, [=] __device__(Index i) { return px[i / 25 + i % 25 * 40]; }));
  add(
      "cumsum", [&] { out.device(gpu()) = x.cumsum(0); },
      sampledError(
          out.data(), 1000, 1000, [=] __device__(Index at, Index i) { return i <= at ? double{px[i]} : 0.0; },
          TakeSum()));
  add(
      "layerNorm", [&] { out.device(gpu()) = Half::layerNorm(x, 0, 0); },
      sampledError(out.data(), 1000, 1000, term, [=] __device__(Index at, const Totals& t) {
        return (px[at] - t.sum / 1000) / ::sqrt(t.squares / 1000 - t.sum * t.sum / 1e6);
      }));
}

const Suite small(smallCalls);

}  // namespace
}  // namespace bench
