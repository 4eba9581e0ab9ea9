// SPDX-License-Identifier: MPL-2.0
// Hopper's asynchronous matrix product, which four warps issue together on operands in shared memory.

#ifndef HALF_GPU_CUDA_HOPPER_WGMMA_H
#define HALF_GPU_CUDA_HOPPER_WGMMA_H

#include "../Device.h"

namespace Half::HALF_ISA::internal::gpu::hopper {

/// Describes an operand in shared memory: lines of 128 bytes, swizzled in groups of eight, with `panelBytes` from one
/// panel of 64 rows to the next. This is the low word, to which adding n moves it on by 16 n bytes.
HALF_KERNEL_FUNC std::uint32_t descriptorOf(std::uint32_t address, std::uint32_t panelBytes) {
  return (address & 0x3FFFF) / 16 | panelBytes / 16 << 16;
}

/// Goes before single steps, and the next after them.
HALF_KERNEL_FUNC void beginProducts() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
HALF_KERNEL_FUNC void commitProducts() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

template <int Pending>
HALF_KERNEL_FUNC void awaitProducts() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

/// Keeps the compiler from moving a use of the accumulators across this point, since it does not know that wgmma goes
/// on writing them.
template <int Count>
HALF_KERNEL_FUNC void pin(float* sums) {
  HALF_UNROLL
  for (int i = 0; i < Count; ++i) asm volatile("" : "+f"(sums[i])::"memory");
}

/// Gives the accumulators values that do not matter, with no instruction. Left unset, ptxas would keep their registers
/// from the kernel's start.
template <int Count>
HALF_KERNEL_FUNC void forget(float (&sums)[Count]) {
  HALF_UNROLL
  for (float& sum : sums) asm volatile("{.reg .f32 unset; mov.f32 %0, unset;}" : "=f"(sum));
}

template <int N>
struct Width {};

/// An operand in shared memory.
struct Staged {
  std::uint32_t descriptor;
  int depthMajor;
};

// Inline assembly has no lists of variable length, so each width names its registers.
// clang-format off
#define HALF_SUMS_8(use, i) use(d[i]), use(d[(i) + 1]), use(d[(i) + 2]), use(d[(i) + 3]), \
                            use(d[(i) + 4]), use(d[(i) + 5]), use(d[(i) + 6]), use(d[(i) + 7])
#define HALF_NAMES_32 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15"
#define HALF_NAMES_64 HALF_NAMES_32 ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define HALF_NAMES_80 HALF_NAMES_64 ",%32,%33,%34,%35,%36,%37,%38,%39"
#define HALF_NAMES_96 HALF_NAMES_80 ",%40,%41,%42,%43,%44,%45,%46,%47"
#define HALF_NAMES_128 HALF_NAMES_96 ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define HALF_NAMES_160 HALF_NAMES_128 ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79"
#define HALF_NAMES_192 HALF_NAMES_160 ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95"
#define HALF_NAMES_224 HALF_NAMES_192 ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111"
#define HALF_NAMES_256 HALF_NAMES_224 ",%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#define HALF_SUMS_FOR_32(use) HALF_SUMS_8(use, 0), HALF_SUMS_8(use, 8)
#define HALF_SUMS_FOR_64(use) HALF_SUMS_FOR_32(use), HALF_SUMS_8(use, 16), HALF_SUMS_8(use, 24)
#define HALF_SUMS_FOR_80(use) HALF_SUMS_FOR_64(use), HALF_SUMS_8(use, 32)
#define HALF_SUMS_FOR_96(use) HALF_SUMS_FOR_80(use), HALF_SUMS_8(use, 40)
#define HALF_SUMS_FOR_128(use) HALF_SUMS_FOR_96(use), HALF_SUMS_8(use, 48), HALF_SUMS_8(use, 56)
#define HALF_SUMS_FOR_160(use) HALF_SUMS_FOR_128(use), HALF_SUMS_8(use, 64), HALF_SUMS_8(use, 72)
#define HALF_SUMS_FOR_192(use) HALF_SUMS_FOR_160(use), HALF_SUMS_8(use, 80), HALF_SUMS_8(use, 88)
#define HALF_SUMS_FOR_224(use) HALF_SUMS_FOR_192(use), HALF_SUMS_8(use, 96), HALF_SUMS_8(use, 104)
#define HALF_SUMS_FOR_256(use) HALF_SUMS_FOR_224(use), HALF_SUMS_8(use, 112), HALF_SUMS_8(use, 120)

// A descriptor's high word gives the 1,024 bytes of a group, and the swizzle. A step of 16 in depth is 32 bytes along a
// line, or 16 lines if the operand is transposed.
#define HALF_WGMMA_STEP(N, step, adds, a, b, ta, tb)                                       \
  "add.s32 low, %" #a ", " #step " * (2 + 126 * " #ta "); mov.b64 x, {low, 0x40000040};\n" \
  "add.s32 low, %" #b ", " #step " * (2 + 126 * " #tb "); mov.b64 y, {low, 0x40000040};\n" \
  "wgmma.mma_async.sync.aligned.m64n" #N "k16.f32.f16.f16 {" HALF_NAMES_##N "}, x, y, " #adds ", 1, 1, " #ta ", " #tb ";\n"
#define HALF_WGMMA_BLOCK(N, a, b, ta, tb)                                          \
  "TRANSPOSED_" #ta #tb ": wgmma.fence.sync.aligned;\n"                            \
  HALF_WGMMA_STEP(N, 0, adds, a, b, ta, tb) HALF_WGMMA_STEP(N, 1, 1, a, b, ta, tb) \
  HALF_WGMMA_STEP(N, 2, 1, a, b, ta, tb) HALF_WGMMA_STEP(N, 3, 1, a, b, ta, tb)    \
  "wgmma.commit_group.sync.aligned; bra.uni DONE;\n"
// The layouts are part of the instruction. One statement has the four steps of all four, because the compiler's time
// grows with the operands of all statements.
#define HALF_WGMMA(N, a, b, aMajor, bMajor, earlier)                                                              \
  HALF_KERNEL_FUNC void wgmma(Width<N>, float* d, Staged x, Staged y, int earlierBlocks) {                        \
    asm volatile("{.reg .b32 low; .reg .b64 x, y; .reg .pred adds, ta, tb; setp.ne.b32 adds, %" #earlier ", 0;\n" \
                 "setp.eq.b32 ta, %" #aMajor ", 0; setp.eq.b32 tb, %" #bMajor ", 0; @ta bra.uni TRANSPOSED_1;\n"  \
                 "@tb bra.uni TRANSPOSED_01;\n" HALF_WGMMA_BLOCK(N, a, b, 0, 0) HALF_WGMMA_BLOCK(N, a, b, 0, 1)   \
                 "TRANSPOSED_1:\n"                                                                                \
                 "@tb bra.uni TRANSPOSED_11;\n" HALF_WGMMA_BLOCK(N, a, b, 1, 0) HALF_WGMMA_BLOCK(N, a, b, 1, 1)   \
                 "DONE: }"                                                                                        \
                 : HALF_SUMS_FOR_##N("+f")                                                                        \
                 : "r"(x.descriptor), "r"(y.descriptor), "r"(x.depthMajor), "r"(y.depthMajor), "r"(earlierBlocks) \
                 : "memory");                                                                                     \
  }

/// Starts d += x * y, or with no earlier blocks d = x * y, for 64 rows, N columns and a depth of 64. The numbers are
/// those of the inputs.
HALF_WGMMA(32, 16, 17, 18, 19, 20)
HALF_WGMMA(64, 32, 33, 34, 35, 36)
HALF_WGMMA(96, 48, 49, 50, 51, 52)
HALF_WGMMA(128, 64, 65, 66, 67, 68)
HALF_WGMMA(160, 80, 81, 82, 83, 84)
HALF_WGMMA(192, 96, 97, 98, 99, 100)
HALF_WGMMA(224, 112, 113, 114, 115, 116)
HALF_WGMMA(256, 128, 129, 130, 131, 132)

#define HALF_WGMMA_SHARED(N, a, b, adding)                                                                      \
  template <bool Adds>                                                                                         \
  HALF_KERNEL_FUNC void wgmmaStep(Width<N>, float* d, std::uint32_t x, std::uint32_t y) {                      \
    asm volatile("{.reg .b64 x, y; mov.b64 x, {%" #a ", 0x40000040}; mov.b64 y, {%" #b ", 0x40000040};\n"      \
                 "wgmma.mma_async.sync.aligned.m64n" #N "k16.f32.f16.f16 {" HALF_NAMES_##N "}, x, y, %" #adding\
                 ", 1, 1, 0, 0;}" : HALF_SUMS_FOR_##N("+f") : "r"(x), "r"(y), "n"(Adds ? 1 : 0) : "memory");   \
  }

/// One step of 16 in depth, on two depth-major operands.
HALF_WGMMA_SHARED(64, 32, 33, 34)
HALF_WGMMA_SHARED(80, 40, 41, 42)
HALF_WGMMA_SHARED(128, 64, 65, 66)

#define HALF_WGMMA_REGISTERS(N, a, b)                                                                            \
  template <class Word>                                                                                          \
  HALF_KERNEL_FUNC void wgmmaStep(Width<N>, float* d, const Word* x, std::uint32_t y) {                          \
    asm volatile("{.reg .b64 y; mov.b64 y, {" b ", 0x40000040};\n"                                               \
                 "wgmma.mma_async.sync.aligned.m64n" #N "k16.f32.f16.f16 {" HALF_NAMES_##N "}, {" a "}, y, "     \
                 "1, 1, 1, 1;}" : HALF_SUMS_FOR_##N("+f") : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y)   \
                 : "memory");                                                                                    \
  }

/// The same with x in registers, laid out as 16 columns of d are, and a y whose lines are its steps of depth.
HALF_WGMMA_REGISTERS(64, "%32, %33, %34, %35", "%36")
HALF_WGMMA_REGISTERS(96, "%48, %49, %50, %51", "%52")
HALF_WGMMA_REGISTERS(128, "%64, %65, %66, %67", "%68")
HALF_WGMMA_REGISTERS(256, "%128, %129, %130, %131", "%132")
// clang-format on

#undef HALF_WGMMA
#undef HALF_WGMMA_BLOCK
#undef HALF_WGMMA_REGISTERS
#undef HALF_WGMMA_SHARED
#undef HALF_WGMMA_STEP

}  // namespace Half::HALF_ISA::internal::gpu::hopper

#endif  // HALF_GPU_CUDA_HOPPER_WGMMA_H
