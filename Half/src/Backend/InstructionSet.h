// SPDX-License-Identifier: MPL-2.0
// Gives Half's functions a name for each instruction set that they are compiled for.
//
// The linker keeps one copy of an inline function. If that were the one from an object built with -march=haswell, an
// object built for any x86-64 would run AVX. So `Half::internal` is an alias of a namespace named for the instruction
// set, and every function outside it has that name as its ABI tag. The public types keep one name, so that such objects
// can pass them to each other. A static variable in `Half::internal` exists once for each instruction set.

#ifndef HALF_BACKEND_INSTRUCTION_SET_H
#define HALF_BACKEND_INSTRUCTION_SET_H

// HALF_BIT(macro) is 1 if the macro is defined as 1, and otherwise 0: only then does pasting make a comma.
#define HALF_COMMA_IF_1 ,
#define HALF_SECOND(first, second, ...) second
// NOLINTNEXTLINE(bugprone-macro-parentheses): the comma must split the arguments.
#define HALF_BIT_AFTER(maybeComma) HALF_SECOND(maybeComma 1, 0, 0)
#define HALF_BIT_OF(value) HALF_BIT_AFTER(HALF_COMMA_IF_##value)
#define HALF_BIT(macro) HALF_BIT_OF(macro)

#define HALF_JOIN_EXPANDED(a, b, c, d, e, f) a##b##c##d##e##f
#define HALF_JOIN(...) HALF_JOIN_EXPANDED(__VA_ARGS__)
#define HALF_BITS(a, b, c, d, e, f) \
  HALF_JOIN(HALF_BIT(a), HALF_BIT(b), HALF_BIT(c), HALF_BIT(d), HALF_BIT(e), HALF_BIT(f))

// A digit for each extension that a compiler may use unasked.
#if defined(__aarch64__)
#define HALF_EXTENSIONS(prefix)                                                                               \
  HALF_JOIN(prefix,                                                                                           \
            HALF_BITS(__ARM_FEATURE_ATOMICS, __ARM_FEATURE_FP16_SCALAR_ARITHMETIC, __ARM_FEATURE_DOTPROD,     \
                      __ARM_FEATURE_COMPLEX, __ARM_FEATURE_SVE, __ARM_FEATURE_SVE2),                          \
            HALF_BITS(__ARM_FEATURE_SHA3, __ARM_FEATURE_FRINT, __ARM_FEATURE_MATMUL_INT8, __ARM_FEATURE_MOPS, \
                      __ARM_FEATURE_CSSC, __ARM_FEATURE_SME),                                                 \
            , , )
#else
#define HALF_EXTENSIONS(prefix)                                                                           \
  HALF_JOIN(                                                                                              \
      prefix, HALF_BITS(__SSE3__, __SSSE3__, __SSE4_1__, __SSE4_2__, __POPCNT__, __AVX__),                \
      HALF_BITS(__F16C__, __FMA__, __AVX2__, __BMI__, __BMI2__, __LZCNT__),                               \
      HALF_BITS(__MOVBE__, __FMA4__, __GFNI__, __AVXVNNI__, __APX_F__, __AVX512F__),                      \
      HALF_BITS(__AVX512VL__, __AVX512BW__, __AVX512DQ__, __AVX512CD__, __AVX512VBMI__, __AVX512VBMI2__), \
      HALF_BITS(__AVX512VNNI__, __AVX512VPOPCNTDQ__, __AVX512BITALG__, __AVX512BF16__, __AVX512FP16__, __AVX10_2__))
#endif

// The name is expanded a thousand times, so the commonest sets have one that takes no work: none, and those up
// to MOVBE.
#if HALF_EXTENSIONS(0b) == 0
#define HALF_ISA isaBaseline
#elif HALF_EXTENSIONS(0b) == 0b111111111111100000000000000000
#define HALF_ISA isaHaswell
#else
#define HALF_ISA HALF_EXTENSIONS(isa)
#endif

// An inline namespace would not do: clang does not reopen `internal` through one.
namespace Half {
namespace HALF_ISA::internal {}
namespace internal = HALF_ISA::internal;
}  // namespace Half

#define HALF_QUOTE_EXPANDED(name) #name
#define HALF_QUOTE(name) HALF_QUOTE_EXPANDED(name)

/// For a function outside `Half::internal`. HALF_FUNC includes it.
#define HALF_TAGGED __attribute__((abi_tag(HALF_QUOTE(HALF_ISA))))

// nvcc takes the tag on a template's member and the same tag on its instance for two, and warns.
#if defined(__NVCC__)
#pragma nv_diag_suppress 2648
#endif

#endif  // HALF_BACKEND_INSTRUCTION_SET_H
