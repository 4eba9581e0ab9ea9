// SPDX-License-Identifier: MPL-2.0
// Contractions beside cuBLAS: large and odd matrix products, a fused layer, and the shapes of the files given.

#include "Shapes.h"

namespace bench {
namespace {

void measureProduct(const std::string& group, const MatrixProduct& p) {
  if (!wanted(group, p.name())) return;
  auto a = randomHalves(p.m * p.k), b = randomHalves(p.k * p.n);
  Half::DeviceTensor<half, 1> c(gpu(), p.m * p.n);
  const auto error = productError(p, a.data(), b.data(), c.data());
  measure({group,
           p.name(),
           p.teraflops(),
           "TFLOP/s",
           kProductBound,
           {{"Half", [&] { runEigen(p, a.data(), b.data(), c.data()); }, error},
            {"cuBLAS", [&] { p.runCublas(a.data(), b.data(), c.data()); }, error}}},
          deviceClock);
}

void measureLayer(Index m, Index n) {
  const MatrixProduct p = {m, n, 1024, false, false};
  if (!wanted("fused", p.name())) return;
  // Scaled so that tanh is not saturated.
  auto as = randomHalves(m * p.k, -0.3F, 0.3F), bs = randomHalves(p.k * n, -0.3F, 0.3F), biases = randomHalves(n),
       gates = randomHalves(m * n);
  Half::DeviceTensor<half, 2> c(gpu(), m, n);
  const half *const a = as.data(), *const b = bs.data(), *const bias = biases.data(), *const gate = gates.data();
  const auto layer = [&] {
    const Eigen::array<Eigen::IndexPair<Index>, 1> pairs = {Eigen::IndexPair<Index>(1, 0)};
    const auto product = shaped<2>(as, {m, p.k}).contract(shaped<2>(bs, {p.k, n}), pairs);
    c.device(gpu()) = (product + shaped<2>(biases, {1, n}).broadcast(Shape<2>{m, 1})).tanh() * shaped<2>(gates, {m, n});
  };
  const auto error = sampledError(
      c.data(), m * n, p.k, [=] __device__(Index at, Index i) { return p.term(a, b, at, i); },
      [=] __device__(Index at, const Totals& t) { return ::tanh(t.sum + bias[at / m]) * gate[at]; });
  // Four nodes round.
  measure({"fused",
           p.name(),
           p.teraflops(),
           "TFLOP/s",
           2 * kProductBound,
           {{"Half", layer, error},
            {"bare cuBLAS", [&] { p.runCublas(a, b, c.data()); }, productError(p, a, b, c.data())}}},
          deviceClock);
}

void measureFloatOutput(const MatrixProduct& p) {
  if (!wanted("float out", p.name())) return;
  auto a = randomHalves(p.m * p.k), b = randomHalves(p.k * p.n);
  Half::DeviceTensor<float, 2> wide(gpu(), p.m, p.n);
  Half::DeviceTensor<half, 1> c(gpu(), p.m * p.n);
  const auto run = [&] {
    wide.device(gpu()) =
        Half::einsum<2>("ik,kj->ij", shaped<2>(a, {p.m, p.k}).cast<float>(), shaped<2>(b, {p.k, p.n}).cast<float>());
  };
  measure({"float out",
           p.name(),
           p.teraflops(),
           "TFLOP/s",
           kProductBound,
           {{"Half", run, productError(p, a.data(), b.data(), wide.data())},
            {"cuBLAS to half", [&] { p.runCublas(a.data(), b.data(), c.data()); },
             productError(p, a.data(), b.data(), c.data())}}},
          deviceClock);
}

/// The least time that a contraction can take: its operations at cuBLAS's peak, or its bytes at a copy's bandwidth.
class Floor {
 public:
  Floor() : a_(randomHalves(kSide * kSide)), b_(randomHalves(kSide * kSide)), c_(gpu(), kSide * kSide) {
    product_ = {"floor", [this] { kPeak.runCublas(a_.data(), b_.data(), c_.data()); },
                productError(kPeak, a_.data(), b_.data(), c_.data())};
    copy_.name = "floor";
    teraflopsPerByte_ = kPeak.teraflops() / deviceClock(product_.run, 5) / (kCopyBytes / deviceClock(copy_.run, 5));
  }

  /// The peer that binds, with its own work expressed in the contraction's.
  Contender of(double teraflops, double bytes) const {
    const bool arithmetic = teraflops > bytes * teraflopsPerByte_;
    Contender peer = arithmetic ? product_ : copy_;
    peer.work = arithmetic ? kPeak.teraflops() : teraflops * kCopyBytes / bytes;
    return peer;
  }

 private:
  static constexpr Index kSide = 8192;
  static constexpr MatrixProduct kPeak = {kSide, kSide, kSide, true, false};
  static constexpr double kCopyBytes = 1 << 30;
  Half::DeviceTensor<half, 1> a_, b_, c_;
  Contender product_, copy_ = copyOf(kCopyBytes, 0);
  double teraflopsPerByte_;
};

/// Offsets in both operands as a function of a number whose digits are some of the indices.
struct Digits {
  int count = 0;
  Index total = 1, extent[2 * kMaxListedRank], stride[2][2 * kMaxListedRank];

  void add(const TensorProduct& p, char letter) {
    for (int i = 0; i < 2; ++i) stride[i][count] = p.strideOf(p.operands[i], letter);
    total *= extent[count++] = p.extentOf(letter);
  }

  __device__ Index offset(int operand, Index number) const {
    Index sum = 0;
    for (int i = 0; i < count; number /= extent[i++]) sum += number % extent[i] * stride[operand][i];
    return sum;
  }
};

void measureTensorProduct(const std::string& group, const TensorProduct& p, const Floor& floor) {
  Digits kept, summed;
  for (const char letter : p.result) kept.add(p, letter);
  for (const char letter : p.operands[0]) {
    if (p.result.find(letter) == std::string::npos) summed.add(p, letter);
  }
  auto a = randomHalves(p.sizeOf(p.operands[0])), b = randomHalves(p.sizeOf(p.operands[1]));
  Half::DeviceTensor<half, 1> c(gpu(), kept.total);

  // Ranks are fixed when compiling, so capital letters of extent 1 fill them up.
  constexpr int kRank = kMaxListedRank;
  const auto filled = [](const std::string& letters, std::size_t rank) {
    return (letters + "ABCDEFGHIJKLMNOP").substr(0, rank);
  };
  const std::string left = filled(p.operands[0], 2 * kRank), right = filled(p.operands[1], kRank),
                    result = filled(p.result, kRank);
  const auto product =
      Half::einsum<kRank>(left + "," + right + "->" + result, shaped<2 * kRank>(a, p.shapeOf<2 * kRank>(left)),
                          shaped<kRank>(b, p.shapeOf<kRank>(right)));
  auto out = shaped<kRank>(c, p.shapeOf<kRank>(result));
  const auto term = [=, x = a.data(), y = b.data()] __device__(Index at, Index i) {
    return double{x[kept.offset(0, at) + summed.offset(0, i)]} * double{y[kept.offset(1, at) + summed.offset(1, i)]};
  };
  const double teraflops = 2e-12 * kept.total * summed.total;
  measure(
      {group,
       p.name,
       teraflops,
       "TFLOP/s",
       kProductBound,
       {{"Half", [&] { out.device(gpu()) = product; }, sampledError(c.data(), c.size(), summed.total, term, TakeSum())},
        floor.of(teraflops, 2.0 * (a.size() + b.size() + c.size()))}},
      deviceClock);
}

const Suite contractions([] {
  for (const MatrixProduct& p : largeProducts()) measureProduct("aligned", p);
  for (const MatrixProduct& p : largeProducts())
    measureProduct("odd", {p.m - 1, p.n + 1, p.k + 3, p.transposeA, p.transposeB});
  for (const MatrixProduct& p : std::vector<MatrixProduct>{{8191, 1, 8193, false, false},
                                                           {8191, 1, 8193, true, false},
                                                           {1, 8191, 8193, false, false},
                                                           {5001, 3, 7001, false, false},
                                                           {64, 64, 500000, true, false},
                                                           {256, 256, 256, false, false}}) {
    measureProduct("thin", p);
  }
  for (const MatrixProduct& p : smallOddProducts()) measureProduct("small odd", p);
  for (const Shape<2>& s : std::vector<Shape<2>>{{8192, 4096}, {4096, 4096}, {6000, 3000}, {5120, 7168}})
    measureLayer(s[0], s[1]);
  measureFloatOutput({4096, 4096, 4096, false, false});

  for (const std::string& path : shapeFiles()) {
    const ShapeList list = readShapes(path);
    for (const MatrixProduct& p : list.matrices) measureProduct(list.name, p);
    if (list.tensors.empty()) continue;
    const Floor floor;
    for (const TensorProduct& p : list.tensors) {
      if (wanted(list.name, p.name)) measureTensorProduct(list.name, p, floor);
    }
  }
});

}  // namespace
}  // namespace bench
