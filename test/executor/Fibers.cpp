// SPDX-License-Identifier: MPL-2.0
// Runs a block's threads as fibers that give way at barriers and shuffles. Odd blocks run their threads backwards, so
// that a missing barrier shows as a wrong result.

#include "Device.h"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <mutex>
#include <vector>

// swapcontext makes a system call at each switch, which would slow the tests fiftyfold.
extern "C" void halfSwitchStack(void** save, void* next);
asm(".pushsection .text\n"
    "halfSwitchStack:\n"
    "push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"
    "mov %rsp, (%rdi); mov %rsi, %rsp\n"
    "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret\n"
    ".popsection");

// Null unless the program has AddressSanitizer.
#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber

namespace Half::HALF_ISA::internal::gpu {
namespace {

struct Stack {
  void* top = nullptr;
  const void* bottom = nullptr;
  std::size_t bytes = 0;
};

struct Barrier {
  int arrived = 0;
  unsigned generation = 0;
};

struct Fiber {
  std::unique_ptr<void*[]> memory;
  Stack stack;
  bool done = true;
  /// The barrier that it waits at, and the generation that must pass.
  const Barrier* barrier = nullptr;
  unsigned generation = 0;
  /// Two, because a lane may reach the next shuffle before the others have read this one.
  std::uint32_t words[2] = {};
};

struct Block {
  const std::function<void()>* body = nullptr;
  std::int64_t index = 0;
  int threads = 0, running = 0;
  char* shared = nullptr;
  Stack scheduler;
  Barrier all, warps[32];
  Fiber fibers[1024];
  void* operands[1024] = {};
} block;

void finishSwitch(void* fakeStack, Stack* from) {
  if (__sanitizer_finish_switch_fiber == nullptr) return;
  __sanitizer_finish_switch_fiber(fakeStack, from != nullptr ? &from->bottom : nullptr,
                                  from != nullptr ? &from->bytes : nullptr);
}

void switchStack(Stack& from, const Stack& to) {
  void* fakeStack = nullptr;
  if (__sanitizer_start_switch_fiber != nullptr) __sanitizer_start_switch_fiber(&fakeStack, to.bottom, to.bytes);
  halfSwitchStack(&from.top, to.top);
  finishSwitch(fakeStack, nullptr);
}

/// A fiber never ends; it serves the same thread of every block.
[[noreturn]] void serve() {
  finishSwitch(nullptr, &block.scheduler);
  for (Fiber& self = block.fibers[block.running];;) {
    (*block.body)();
    self.done = true;
    switchStack(self.stack, block.scheduler);
  }
}

void create(Fiber& fiber) {
  constexpr std::size_t kWords = 1 << 14, kSavedRegisters = 6;
  fiber.memory = std::make_unique<void*[]>(kWords);
  // As if serve() had been called: its own return address would be the last word.
  fiber.memory[kWords - 2] = reinterpret_cast<void*>(&serve);
  fiber.stack = {static_cast<void*>(&fiber.memory[kWords - 2 - kSavedRegisters]),
                 static_cast<void*>(fiber.memory.get()), kWords * sizeof(void*)};
}

void await(Barrier& barrier, int members) {
  Fiber& self = block.fibers[block.running];
  self.barrier = &barrier;
  self.generation = barrier.generation;
  if (++barrier.arrived == members) barrier = {0, barrier.generation + 1};
  switchStack(self.stack, block.scheduler);
}

void runBlock() {
  for (int thread = 0; thread < block.threads; ++thread) {
    if (!block.fibers[thread].memory) create(block.fibers[thread]);
    block.fibers[thread].done = false;
  }
  for (int left = block.threads; left > 0;) {
    bool progress = false;
    for (int turn = 0; turn < block.threads; ++turn) {
      block.running = block.index % 2 == 0 ? turn : block.threads - 1 - turn;
      Fiber& fiber = block.fibers[block.running];
      if (fiber.done || (fiber.barrier != nullptr && fiber.barrier->generation == fiber.generation)) continue;
      fiber.barrier = nullptr;
      switchStack(block.scheduler, fiber.stack);
      left -= fiber.done ? 1 : 0;
      progress = true;
    }
    if (!progress) stop("some threads wait at a barrier or shuffle that others never reach");
  }
}

}  // namespace

void stop(const char* cause) {
  std::fprintf(stderr, "executor: %s\n", cause);
  std::abort();
}

int warpWidth() { return fake::properties().warpSize; }
int threadIndex() { return block.running; }
int blockThreads() { return block.threads; }
std::int64_t blockIndex() { return block.index; }
void syncBlock() { await(block.all, block.threads); }
char* launchSharedMemory() { return block.shared; }

std::uint32_t wordOfLane(std::uint32_t word, int lane) {
  if (lane < 0 || lane >= warpWidth()) stop("a shuffle names a lane outside the warp");
  const int warp = block.running / warpWidth();
  const unsigned parity = block.warps[warp].generation % 2;
  block.fibers[block.running].words[parity] = word;
  await(block.warps[warp], warpWidth());
  return block.fibers[warp * warpWidth() + lane].words[parity];
}

bool anyLane(bool flag) {
  acrossWarp(&flag, [](void* const* flags) {
    const bool any = std::any_of(flags, flags + warpWidth(), [](void* one) { return *static_cast<bool*>(one); });
    std::for_each(flags, flags + warpWidth(), [&](void* one) { *static_cast<bool*>(one) = any; });
  });
  return flag;
}

void acrossWarp(void* operands, void (*instruction)(void* const*)) {
  const int warp = block.running / warpWidth();
  block.operands[block.running] = operands;
  if (block.warps[warp].arrived == warpWidth() - 1) instruction(block.operands + warp * warpWidth());
  await(block.warps[warp], warpWidth());
}

void runGrid(const Grid& grid, int maxThreads, const std::function<void()>& thread) {
  if (grid.blocks < 1 || grid.threads > maxThreads || grid.threads % warpWidth() != 0 ||
      grid.sharedBytes > sharedBytesPerBlock(fake::properties())) {
    stop("the launch has a shape that a GPU would refuse");
  }
  static std::mutex mutex;
  const std::lock_guard<std::mutex> lock(mutex);
  block.body = &thread;
  block.threads = grid.threads;
  for (block.index = 0; block.index < grid.blocks; ++block.index) {
    std::vector<char> shared(grid.sharedBytes, '\xFF');
    block.shared = shared.data();
    runBlock();
  }
}

}  // namespace Half::HALF_ISA::internal::gpu
