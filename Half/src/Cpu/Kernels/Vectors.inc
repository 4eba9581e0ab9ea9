// SPDX-License-Identifier: MPL-2.0
// The vector types of a target that has set kBytes, and the operations that need no special instruction.

static constexpr Index kLanes = kBytes / 4;

// NOLINTBEGIN(modernize-use-using): nvcc drops the attribute from an alias declaration.
typedef float Floats __attribute__((vector_size(kBytes)));
typedef float HalfFloats __attribute__((vector_size(kBytes / 2)));
typedef std::int32_t Ints __attribute__((vector_size(kBytes)));
typedef std::uint32_t Words __attribute__((vector_size(kBytes)));
typedef std::int16_t Shorts __attribute__((vector_size(kBytes)));
typedef double Doubles __attribute__((vector_size(kBytes)));
typedef std::uint64_t Longs __attribute__((vector_size(kBytes)));
typedef std::uint16_t NarrowBits __attribute__((vector_size(kBytes / 2)));
typedef double WideDoubles __attribute__((vector_size(kBytes * 2)));
// NOLINTEND(modernize-use-using)

/// With memcpy, GCC would move floats as integers, and keep each sum of a tile in a second register or on the stack.
template <class Vector>
struct __attribute__((packed, may_alias)) Unaligned {
  Vector value;
};

template <class Vector>
HALF_SIMD static Vector load(const void* from) {
  return static_cast<const Unaligned<Vector>*>(from)->value;
}

template <class Vector>
HALF_SIMD static void store(Vector x, void* to) {
  static_cast<Unaligned<Vector>*>(to)->value = x;
}

// Before 12.4, nvcc takes `?:` on vectors, and a comparison of vectors of floats, only in a template.
template <class Mask, class Vector>
HALF_SIMD static Vector choose(Mask mask, Vector a, Vector b) {
  return mask ? a : b;
}

template <class Vector>
HALF_SIMD static Vector larger(Vector a, Vector b) {
  return a > b ? a : b;
}

template <class Vector>
HALF_SIMD static Vector smaller(Vector a, Vector b) {
  return a < b ? a : b;
}

/// Subtracting zero is the identity even for -0, so the compiler leaves only the broadcast.
HALF_SIMD static Floats splat(float x) { return x - Floats{}; }

/// Keeps the operations that made `x` from being fused or reordered with those that use it.
template <class Vector>
HALF_SIMD static Vector pinned(Vector x) {
  asm("" : HALF_FLOAT_REGISTER(x));
  return x;
}

/// Prefetches what lies `distance` after each of `Vectors` vectors of halves.
template <int Vectors>
HALF_SIMD static void prefetchVectors(const half* data, Index distance) {
  for (Index i = 0; i < Vectors * kLanes; i += kCacheLineHalves) prefetch(data + i, distance);
}

/// As many doubles as Floats has lanes.
struct DoublePair {
  Doubles low, high;
};

HALF_SIMD static DoublePair loadPair(const double* from) {
  return {load<Doubles>(from), load<Doubles>(from + kLanes / 2)};
}

HALF_SIMD static void storePair(const DoublePair& pair, double* to) {
  store(pair.low, to);
  store(pair.high, to + kLanes / 2);
}

HALF_SIMD static void toDoubles(Floats x, DoublePair& pair) {
  const WideDoubles wide = __builtin_convertvector(x, WideDoubles);
  __builtin_memcpy(&pair, &wide, sizeof pair);
}

typedef float Four __attribute__((vector_size(16)));             // NOLINT(modernize-use-using)
typedef std::uint16_t FourBits __attribute__((vector_size(8)));  // NOLINT(modernize-use-using)

/// Adds the lanes to `sum`, four at a time and in order.
HALF_SIMD static Four foldToFour(Floats x, Four sum) {
  Four parts[kBytes / 16];
  __builtin_memcpy(parts, &x, sizeof x);
  for (const Four part : parts) sum = pinned(sum + part);
  return sum;
}

HALF_SIMD static float sumOfLanes(Floats x) {
  const Four sum = foldToFour(x, -Four{});
  return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

typedef double Two __attribute__((vector_size(16)));  // NOLINT(modernize-use-using)

/// The sum of each vector's lanes.
HALF_SIMD static Two sumsOfLanes(Doubles a, Doubles b) {
  Two ofA[kBytes / 16], ofB[kBytes / 16];
  __builtin_memcpy(ofA, &a, sizeof a);
  __builtin_memcpy(ofB, &b, sizeof b);
  Two x = ofA[0], y = ofB[0];
  for (int i = 1; i < kBytes / 16; ++i) x += ofA[i], y += ofB[i];
  return Two{x[0], y[0]} + Two{x[1], y[1]};
}

/// Adds the sum of each vector's lanes to one of four floats.
HALF_SIMD static void addSumsOfLanes(Four a, Four b, Four c, Four d, float* sums) {
  const Four ab = Four{a[0], b[0], a[1], b[1]} + Four{a[2], b[2], a[3], b[3]};
  const Four cd = Four{c[0], d[0], c[1], d[1]} + Four{c[2], d[2], c[3], d[3]};
  store(load<Four>(sums) + (Four{ab[0], ab[1], cd[0], cd[1]} + Four{ab[2], ab[3], cd[2], cd[3]}), sums);
}
