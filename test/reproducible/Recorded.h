// SPDX-License-Identifier: MPL-2.0
// Holds a device to the results that a Hopper GPU gave under `Across::Devices`, which hopper.txt has as digests. Those
// bits are a format: a case may be added, but none may change.

#ifndef HALF_TEST_REPRODUCIBLE_RECORDED_H
#define HALF_TEST_REPRODUCIBLE_RECORDED_H

#include <cstdlib>
#include <fstream>
#include <functional>
#include <map>
#include <string>

#include "Operations.h"

namespace test::reproducible {

/// FNV-1a of the bytes.
template <class Tensor>
std::uint64_t digestOf(const Tensor& tensor) {
  const auto* const bytes = reinterpret_cast<const unsigned char*>(tensor.data());
  std::uint64_t digest = 0xCBF29CE484222325;
  for (std::size_t i = 0; i < tensor.size() * sizeof(*tensor.data()); ++i) digest = (digest ^ bytes[i]) * 0x100000001B3;
  return digest;
}

/// By name. Each makes its inputs from the generator, and returns the digest of its result.
using Cases = std::map<std::string, std::function<std::uint64_t(Generator&)>>;

template <class Run>
void addProducts(Cases& cases, const Run& run) {
  const auto add = [&](const std::string& name, Index rows, Index columns, Index depth, Spread spread) {
    cases["product, " + name] = [=, &run](Generator& random) {
      Heads a(1, rows, 1, depth), b(1, columns, 1, depth);
      spread.fill(random, a), spread.fill(random, b);
      return digestOf(product<float>({a, 'i'}, {b, 'j'}, run));
    };
  };
  add("whole range", 40, 24, 200, kWholeRange);
  add("misaligned", 19, 21, 333, kOrdinary);
  add("subnormals", 24, 16, 96, {0, 2});
  add("sums past 32 bits", 40, 40, 64, {15, 15, true});
  add("one slice", 8, 3, 16384, {12, 15, true});
  add("three slices", 3, 2, 33000, kOrdinary);
  add("infinities and NaNs", 24, 24, 40, {0, 30, false, 5, 150});
  for (const Index depth : {1, 2, 16, 64})
    add("zeros, depth " + std::to_string(depth), 16, 16, depth, {15, 15, false, 2});
  cases["product, all terms -0"] = [&](Generator&) {
    const Heads a = Heads(1, 8, 1, 64).setConstant(kMinusZero), b = Heads(1, 8, 1, 64).setConstant(half(1));
    return digestOf(product<float>({a, 'i'}, {b, 'j'}, run));
  };
  cases["conv2d"] = [&](Generator& random) {
    Heads x(2, 7, 6, 10), w(12, 3, 3, 5);
    kWholeRange.fill(random, x), kOrdinary.fill(random, w);
    return digestOf(conv2d(x, w, {{2, 1}, {1, 1}, {1, 2}, 2}, run));
  };
  cases["convolve"] = [&](Generator& random) {
    Cube<half> x(2, 25, 30);
    Eigen::Tensor<half, 2, Eigen::RowMajor> kernel(20, 17);
    kOrdinary.fill(random, x), kOrdinary.fill(random, kernel);
    const auto convolve = [](const auto& input, const auto& taps) {
      return input.template cast<float>().convolve(taps.template cast<float>(), Eigen::array<Index, 2>{1, 2});
    };
    return digestOf(run(Three{2, 6, 14}, convolve, x, kernel));
  };
}

template <class Run>
void addAttention(Cases& cases, const Run& run) {
  const auto add = [&](const std::string& name, const Four& queries, Index keys, Index valueSize, auto change) {
    cases["attention, " + name] = [=, &run](Generator& random) {
      Generator unused(0);
      attention::Case c(unused, queries, 1, keys, valueSize);
      for (Heads* operand : {&c.q, &c.k, &c.v}) kOrdinary.fill(random, *operand);
      change(random, c);
      return digestOf(attention::evaluated(unused, c, run));
    };
  };
  add("three segments", {1, 2, 3, 24}, 2200, 16, [](Generator&, attention::Case& c) { c.options.causal = true; });
  add("a large head with a window", {1, 1, 5, 136}, 1100, 8,
      [](Generator&, attention::Case& c) { c.options.causal = true, c.options.window = 150, c.options.scale = 0.75F; });
  add("a mask and lengths", {2, 2, 4, 72}, 300, 40, [](Generator& random, attention::Case& c) {
    c.mask = Heads(1, 2, 4, 300), c.lengths = attention::Lengths(2);
    Spread{10, 18}.fill(random, c.mask), c.lengths.setValues({131, 0});
  });
  add("huge scores", {1, 3, 4, 16}, 200, 24, [](Generator& random, attention::Case& c) {
    c.options.scale = -0.125F;
    for (Heads* operand : {&c.q, &c.k, &c.v}) kWholeRange.fill(random, *operand);
  });
  add("infinities and NaNs", {1, 4, 4, 16}, 40, 32, [](Generator& random, attention::Case& c) {
    for (Heads* operand : {&c.q, &c.v}) Spread{0, 15, false, 3, 90}.fill(random, *operand);
  });
}

/// With HALF_RECORD_TO set, writes that file instead.
template <class Run>
void checkRecorded(const Run& run) {
  const Half::Reproducible guard(Half::Across::Devices);
  Cases cases;
  addProducts(cases, run), addAttention(cases, run);
  std::map<std::string, std::uint64_t> seeds, digests;
  const auto evaluate = [&](const std::string& name, const auto& digest) {
    Generator random(seeds[name] = digestOf(name) % 1000000);
    digests[name] = digest(random);
  };
  for (const auto& [name, digest] : cases) evaluate(name, digest);
  forEachLineOperation(run, [&](const std::string& name, const auto& compute) {
    const std::map<std::string, Spread> spreads = {{"near 1", {14, 15}},
                                                   {"ordinary", {8, 18}},
                                                   {"whole range", kWholeRange},
                                                   {"not finite", {0, 16, false, 40, 200}}};
    for (const auto& spread : spreads) {
      evaluate(name + ", " + spread.first, [&](Generator& random) {
        Cube<half> x(2, 150, 5);
        spread.second.fill(random, x);
        return digestOf(compute(x));
      });
    }
  });

  if (const char* const path = std::getenv("HALF_RECORD_TO")) {
    std::ofstream file(path);
    for (const auto& [name, digest] : digests) file << seeds[name] << ' ' << digest << ' ' << name << '\n';
    return void(CHECK(file.flush().good()));
  }
  std::ifstream file(HALF_RECORDED_RESULTS);
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line[0] == '#') continue;
    const std::string name = line.substr(line.find(' ', line.find(' ') + 1) + 1);
    CHECK(line == std::to_string(seeds[name]) + ' ' + std::to_string(digests[name]) + ' ' + name);
    digests.erase(name);
  }
  CHECK(digests.size() == 0);
}

}  // namespace test::reproducible

#endif  // HALF_TEST_REPRODUCIBLE_RECORDED_H
