// SPDX-License-Identifier: MPL-2.0
// The seeded inputs on which the oracle, the host and the GPU are compared. Only integers are used to make them.

#ifndef HALF_TEST_SCALAR_INPUTS_H
#define HALF_TEST_SCALAR_INPUTS_H

#include <cstdint>
#include <random>
#include <vector>

namespace test {

/// Three halves, and the bits of a float, a double or an integer.
struct Input {
  std::uint16_t a = 0, b = 0, c = 0;
  std::uint64_t word = 0;
};

enum class Domain { Halves, Pairs, Triples, Floats, Doubles, Integers, HalfAndInteger };

inline std::vector<std::uint16_t> edgeHalves() {
  std::vector<std::uint16_t> edges;
  for (const unsigned magnitude :
       {0x0000, 0x0001, 0x0002, 0x0003, 0x03FF, 0x0400, 0x0401, 0x1000, 0x1400, 0x3400, 0x37FF,
        0x3800, 0x3BFF, 0x3C00, 0x3C01, 0x3E00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600, 0x4E40,
        0x53E0, 0x63FF, 0x6400, 0x67FF, 0x6800, 0x6801, 0x7BFE, 0x7BFF, 0x7C00, 0x7C01, 0x7E00}) {
    edges.push_back(magnitude);
    edges.push_back(magnitude | 0x8000);
  }
  return edges;
}

/// Random floats or doubles around half's range, with the dropped digits at, just above and just below zero and a tie.
inline std::vector<Input> realInputs(int fraction, int exponentBits, std::mt19937_64& random) {
  std::vector<Input> all;
  const std::uint64_t one = 1, sign = one << (fraction + exponentBits), bias = (one << (exponentBits - 1)) - 1;
  const auto add = [&](std::uint64_t word) {
    for (const std::uint64_t near : {word - 1, word, word + 1}) {
      all.push_back({0, 0, 0, near & (sign - 1)});
      all.push_back({0, 0, 0, (near & (sign - 1)) | sign});
    }
  };
  for (std::uint64_t exponent = 0; exponent <= 2 * bias + 1; ++exponent) add(exponent << fraction);
  add(((bias + 16) << fraction) - (one << (fraction - 11)));  // 65520, the tie with infinity
  for (int i = 0; i < 12000; ++i) {
    const std::uint64_t word = (bias - 27 + random() % 45) << fraction | random() >> (64 - fraction);
    const auto cleared = i % 4 == 0 ? 0 : fraction - random() % 13;
    add(word >> cleared << cleared);
  }
  return all;
}

/// An integer of random length and sign.
inline std::uint64_t randomInteger(std::mt19937_64& random, int longest) {
  const auto length = 1 + random() % longest;
  const std::uint64_t magnitude = random() >> (64 - length);
  return random() % 2 ? magnitude : 0 - magnitude;
}

inline std::vector<std::uint64_t> edgeIntegers() {
  std::vector<std::uint64_t> edges;
  for (int bit = 0; bit < 64; ++bit) {
    const std::uint64_t power = std::uint64_t{1} << bit;
    for (const std::uint64_t n : {power - 1, power, power + 1}) edges.insert(edges.end(), {n, 0 - n});
  }
  return edges;
}

inline std::vector<Input> inputs(Domain domain) {
  std::mt19937_64 random(static_cast<int>(domain));
  const auto any = [&] { return static_cast<std::uint16_t>(random()); };
  // Between 1/16 and 16 in size, where operands interact and powers stay in range; some with few digits, for ties.
  const auto moderate = [&](int i) {
    const unsigned bits = 0x2C00 + random() % 0x2000;
    return static_cast<std::uint16_t>((bits & (i % 2 ? 0xFFFF : 0xFFE0)) | (any() & 0x8000));
  };
  const std::vector<std::uint16_t> edges = edgeHalves();
  std::vector<Input> all;
  switch (domain) {
    case Domain::Halves:
      for (unsigned a = 0; a <= 0xFFFF; ++a) all.push_back({static_cast<std::uint16_t>(a)});
      break;
    case Domain::Pairs:
    case Domain::Triples:
      for (const std::uint16_t a : edges) {
        for (const std::uint16_t b : edges) {
          if (domain == Domain::Pairs) all.push_back({a, b});
          for (const std::uint16_t c : {0x0000, 0x8000, 0x0001, 0x8001, 0xBC00, 0x7BFF, 0x7C00, 0xFC00, 0x7E00}) {
            if (domain == Domain::Triples) all.push_back({a, b, c});
          }
        }
        for (int i = 0; i < 100; ++i) all.insert(all.end(), {{a, any(), any()}, {any(), a, any()}});
      }
      for (int i = 0; i < 25000; ++i)
        all.insert(all.end(), {{any(), any(), any()}, {moderate(i), moderate(i / 2), moderate(1)}});
      break;
    case Domain::Floats:
      return realInputs(23, 8, random);
    case Domain::Doubles:
      return realInputs(52, 11, random);
    case Domain::Integers:
      for (std::int64_t n = -66000; n <= 66000; ++n) all.push_back({0, 0, 0, static_cast<std::uint64_t>(n)});
      for (const std::uint64_t n : edgeIntegers()) all.push_back({0, 0, 0, n});
      for (int i = 0; i < 2000; ++i) all.push_back({0, 0, 0, randomInteger(random, 64)});
      break;
    case Domain::HalfAndInteger:
      for (const std::uint16_t a : edges) {
        for (const std::uint64_t n : edgeIntegers()) all.push_back({a, 0, 0, n});
      }
      for (int i = 0; i < 40000; ++i) all.push_back({any(), 0, 0, randomInteger(random, i % 4 ? 18 : 44)});
      for (int i = 0; i < 4000; ++i)
        all.push_back({static_cast<std::uint16_t>(0x3BF8 + i % 16), 0, 0, randomInteger(random, 15)});
      break;
  }
  return all;
}

}  // namespace test

#endif  // HALF_TEST_SCALAR_INPUTS_H
