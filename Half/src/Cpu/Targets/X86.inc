// SPDX-License-Identifier: MPL-2.0
// The operations of a target, for AVX2 and AVX-512 alike: the operands' types choose the registers.

// They are assembly because <immintrin.h> alone takes as long to compile as most of <Eigen/Core>.

HALF_SIMD static Floats widen(const half* from) {
  Floats x;
#if defined(__clang__)
  // Given the choice, it would copy the operand to the stack.
  asm("vcvtph2ps {%1, %0|%0, %1}" : "=v"(x) : "v"(load<NarrowBits>(from)));
#else
  // From memory, it needs no shuffle across lanes.
  asm("vcvtph2ps {%1, %0|%0, %1}" : "=v"(x) : "vm"(load<NarrowBits>(from)));
#endif
  return x;
}

HALF_SIMD static Four widenFour(FourBits bits) {
  Four x;
  // As a double, since clang gives no register to a vector of 8 bytes.
  asm("vcvtph2ps {%1, %0|%0, %1}" : "=v"(x) : "v"(load<double>(&bits)));
  return x;
}

HALF_SIMD static Doubles widenToDoubles(const half* from) {
  const auto bits = load<std::conditional_t<kLanes == kWidestVector, Four, double>>(from);
  HalfFloats x;
  Doubles wide;
#if defined(__clang__)
  asm("vcvtph2ps {%1, %0|%0, %1}" : "=v"(x) : "v"(bits));
#else
  asm("vcvtph2ps {%1, %0|%0, %1}" : "=v"(x) : "vm"(bits));
#endif
  asm("vcvtps2pd {%1, %0|%0, %1}" : "=v"(wide) : "v"(x));
  return wide;
}

/// Two conversions from memory take less time than one that is then split.
HALF_SIMD static void widen(const half* from, DoublePair& pair) {
  pair = {widenToDoubles(from), widenToDoubles(from + kLanes / 2)};
}

HALF_SIMD static void narrow(Floats x, half* to) {
  NarrowBits bits;
  asm("vcvtps2ph {$0, %1, %0|%0, %1, 0}" : "=v"(bits) : "v"(x));
  store(bits, to);
}

template <class Singles>
HALF_SIMD static Singles multiplyAdd(Singles a, Singles b, Singles sum) {
  asm("vfmadd231ps {%2, %1, %0|%0, %1, %2}" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
}

HALF_SIMD static Doubles multiplyAdd(Doubles a, Doubles b, Doubles sum) {
  asm("vfmadd231pd {%2, %1, %0|%0, %1, %2}" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
}

HALF_SIMD static Floats squareRoots(Floats x) {
  asm("vsqrtps %0, %0" : "+v"(x));
  return x;
}

HALF_SIMD static Doubles squareRoots(Doubles x) {
  asm("vsqrtpd %0, %0" : "+v"(x));
  return x;
}
