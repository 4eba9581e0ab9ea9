// SPDX-License-Identifier: MPL-2.0
// Guards on a GPU, or on the executor.

#if defined(__CUDACC__) || defined(__HIP__)
#define EIGEN_USE_THREADS
#endif
#include "gpu/Support.h"

#include "Batches.h"
#include "Recorded.h"

#if defined(EIGEN_USE_THREADS)
#include <thread>
#endif

namespace test::reproducible {
namespace {

using gputest::kOnHardware;
const gputest::RunOnGpu onGpu;

template <class Check>
void underEachGuard(const Check& check) {
  for (const Half::Across across : {Half::Across::Batches, Half::Across::Devices}) {
    INFO("guard ", static_cast<int>(across));
    const Half::Reproducible guard(across);
    check();
  }
}

TEST_CASE("the results are those that were recorded on Hopper") { checkRecorded(onGpu); }

TEST_CASE("a part of a product has the bits that it has in the whole") {
  underEachGuard([] {
    kOnHardware ? checkProductParts(60, 700, 5000, onGpu) : checkProductParts(16, 40, 600, onGpu);
    if (kOnHardware) checkProductParts(16, 150, 70000, onGpu);
  });
}

TEST_CASE("so has a part of a convolution") {
  underEachGuard([] { checkConvolutionParts(kOnHardware ? 24 : 4, kOnHardware ? 60 : 2, onGpu); });
}

TEST_CASE("so has a line") {
  const Half::Reproducible guard(Half::Across::Batches);
  checkLineParts(kOnHardware ? 24 : 3, kOnHardware ? 100000 : 300, onGpu);
}

TEST_CASE("a token has the same bits in a long attention, in a chunk and alone") {
  underEachGuard(
      [] { kOnHardware ? checkAttentionParts(24, 6000, 6000, onGpu) : checkAttentionParts(6, 9, 1400, onGpu); });
}

TEST_CASE("attention keeps its bound under a guard") {
  underEachGuard([] {
    attention::checkSeededCases(kOnHardware ? 60 : 9, kOnHardware ? 1200 : 20, kOnHardware ? 3000 : 200, onGpu);
    if (kOnHardware) attention::checkKnownFaults(131072, onGpu);
  });
}

TEST_CASE("a block that goes through several segments gives the bits of one block for each") {
  // So many sequences fill the GPU without a split. They share their operands, and so must agree with one alone.
  const Index sequences = kOnHardware ? 600 : 2 * gputest::gpu().getNumGpuMultiProcessors();
  underEachGuard([&] {
    Generator random(185);
    const attention::Case one(random, {1, 1, 1, 8}, 1, 2100, 8);
    attention::Case many = one;
    const Four repeats = {sequences, 1, 1, 1};
    many.q = one.q.broadcast(repeats), many.k = one.k.broadcast(repeats), many.v = one.v.broadcast(repeats);
    const Heads expected = attention::evaluated(random, one, onGpu).broadcast(repeats);
    CHECK(differingBits(attention::evaluated(random, many, onGpu), expected) == 0);
  });
}

#if defined(EIGEN_USE_THREADS)
struct OnCpu {
  template <class Extents, class Make, class... Tensors>
  auto operator()(const Extents& extents, const Make& make, const Tensors&... tensors) const {
    using Traits = Eigen::internal::traits<decltype(make(tensors...))>;
    Eigen::Tensor<typename Traits::Scalar, Traits::NumDimensions, Traits::Layout> result(extents);
    result.device(device()) = make(tensors...);
    return result;
  }

  static const Eigen::ThreadPoolDevice& device() {
    static Eigen::ThreadPool pool(static_cast<int>(std::thread::hardware_concurrency()));
    static const Eigen::ThreadPoolDevice threads(&pool, pool.NumThreads());
    return threads;
  }
};

TEST_CASE("over 10^8 floats of products are the CPU's") {
  const Half::Reproducible guard(Half::Across::Devices);
  Generator random(186);
  const Spread spreads[] = {kWholeRange, kOrdinary, {0, 4}, {14, 15, true}, {0, 30, false, 2}, {0, 30, false, 9, 3000},
                            {25, 30}};
  Index outputs = 0;
  for (int turn = 0; outputs <= 120000000; ++turn) {
    const bool deep = turn % 8 == 7;
    const Index side = deep ? 200 : 3000, rows = random.between(side / 2, side),
                columns = random.between(side / 2, side);
    const Index depth = random.size(deep ? 70000 : 1500) * (turn % 2 == 0 ? 2 : 1);
    INFO("turn ", turn, ": ", rows, " x ", columns, " x ", depth);
    Heads a(1, rows, 1, depth), b(1, columns, 1, depth);
    spreads[turn % 7].fill(random, a), spreads[turn % 3 == 0 ? 0 : turn % 7].fill(random, b);
    const Stored left(a, 'i'), right(b, 'j');
    CHECK(differingBits(product<float>(left, right, onGpu), product<float>(left, right, OnCpu())) == 0);
    outputs += rows * columns;
  }
}

TEST_CASE("so are attention, convolutions and line operations") {
  const Half::Reproducible guard(Half::Across::Devices);
  Generator random(187);
  for (int turn = 0; turn < 45; ++turn) {
    constexpr Index kSizes[] = {64, 40, 128, 7, 256, 80, 16, 131, 96};
    const Index size = kSizes[turn % 9], heads = turn % 2 == 0 ? 2 : 24,
                queries = turn % 4 == 3 ? 1 : random.size(1500);
    const Index keys = random.size(5000), valueSize = turn % 5 == 4 ? random.size(256) : size;
    attention::Case c(random, {2, heads, queries, size}, 2, keys, valueSize);
    if (turn % 3 == 0) Spread{0, 18}.fill(random, c.q), kWholeRange.fill(random, c.v);
    attention::chooseOptions(random, c);
    INFO("attention ", turn, ": q ", c.q.dimensions(), ", v ", c.v.dimensions());
    CHECK(differingBits(attention::evaluated(random, c, onGpu), attention::evaluated(random, c, OnCpu())) == 0);
  }
  for (const Index channels : {3, 24, 64, 256}) {
    Heads x(4, 30, 33, channels), w(48, 3, 3, channels);
    kWholeRange.fill(random, x), kOrdinary.fill(random, w);
    const Half::Conv2dOptions options = {{1, 2}, {1, 1}, {1, 1}, 1};
    CHECK(differingBits(conv2d(x, w, options, onGpu), conv2d(x, w, options, OnCpu())) == 0);
  }
  const auto digestsOn = [](const auto& run) {
    std::map<std::string, std::uint64_t> digests;
    forEachLineOperation(run, [&](const std::string& name, const auto& compute) {
      Generator values(188);
      for (const Three& extents : {Three{300, 4099, 1}, Three{1, 1000003, 1}, Three{2, 9000, 70}, Three{9000, 5, 3}}) {
        for (const Spread& spread : {kWholeRange, Spread{14, 15}}) {
          Cube<half> x(extents);
          spread.fill(values, x);
          digests[name] += digestOf(compute(x));
        }
      }
    });
    return digests;
  };
  auto expected = digestsOn(OnCpu());
  for (const auto& actual : digestsOn(onGpu)) CHECK_MESSAGE(actual.second == expected[actual.first], actual.first);
}
#endif

}  // namespace
}  // namespace test::reproducible
