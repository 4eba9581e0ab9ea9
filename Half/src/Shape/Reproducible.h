// SPDX-License-Identifier: MPL-2.0
// The guard that fixes the order of every sum, and what the kernels ask of it. See doc/reproducible.md.

#ifndef HALF_SHAPE_REPRODUCIBLE_H
#define HALF_SHAPE_REPRODUCIBLE_H

#include "../Backend/Macros.h"

#if defined(HALF_REPRODUCIBLE)
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#endif

namespace Half {

/// What may change under a `Reproducible` without changing a bit.
enum class Across {
  /// The other extents, the place in the batch, alignment, strides and threads.
  Batches,
  /// Those, and the CPU or GPU.
  Devices
};

/// @cond
/// Not in `internal`, whose variables exist once for each instruction set.
struct __attribute__((visibility("default"))) ReproducibleState {
  enum class Guard { None, Batches, Devices };
  /// Of this thread's guards.
  static inline thread_local Guard strongest = Guard::None;
  static inline bool someFileIgnoresGuards = false;
};
/// @endcond

namespace HALF_ISA::internal {

using Guard = ReproducibleState::Guard;

#if defined(HALF_REPRODUCIBLE) && !defined(HALF_DEVICE_PASS)
inline Guard guardInForce() { return ReproducibleState::strongest; }

/// Throws std::logic_error, or without exceptions aborts.
[[noreturn]] HALF_NOINLINE inline void refuseGuard(const char* why) {
  const std::string message = std::string("Half::Reproducible: ") + why;
#if defined(__cpp_exceptions)
  throw std::logic_error(message);
#else
  std::fprintf(stderr, "%s\n", message.c_str());
  std::abort();
#endif
}
#else
HALF_FUNC constexpr Guard guardInForce() { return Guard::None; }
/// Its type differs, so that a program that lacks the macro in some files still links the one that throws.
HALF_FUNC void refuseGuard(const void* /*why*/) {}
#endif

/// Whether the code for guards is compiled. It has a parameter so that a template can discard that code.
template <class = void>
inline constexpr bool kHasGuards =
#if defined(HALF_REPRODUCIBLE)
    true;
#else
    false;
inline const bool kToldGuards = ReproducibleState::someFileIgnoresGuards = true;
#endif

HALF_FUNC bool reproducible() { return guardInForce() != Guard::None; }
HALF_FUNC bool acrossDevices() { return guardInForce() == Guard::Devices; }

inline constexpr const char* kComplexHasNoOrder =
    "sums of complex halves, as in a product or an FFT, have no fixed order";
inline constexpr const char* kSparseHasNoOrder = "products and norms of sparse matrices have no fixed order of terms";

/// For an operation whose order of terms cannot be fixed.
HALF_FUNC void refuseIfReproducible(const char* why) {
  if (reproducible()) refuseGuard(why);
}

/// Makes a guard, or none, this thread's for a while.
class GuardScope {
 public:
  explicit GuardScope(Guard guard) : before_(guardInForce()) { set(guard); }
  GuardScope(const GuardScope&) = delete;
  GuardScope& operator=(const GuardScope&) = delete;
  ~GuardScope() { set(before_); }

 private:
  static void set([[maybe_unused]] Guard guard) {
    if constexpr (kHasGuards<>) ReproducibleState::strongest = guard;
  }

  Guard before_;
};

}  // namespace HALF_ISA::internal

/// While it lives, the bits of the work that this thread starts do not depend on what `Across` names. Guards nest, and
/// the strongest holds. Every file of the program must define `HALF_REPRODUCIBLE`.
class [[nodiscard]] Reproducible {
 public:
  /// Throws std::logic_error if some file that includes Half lacks the macro.
  template <class Unused = void>
  HALF_TAGGED explicit Reproducible(Across across) : before_(ReproducibleState::strongest) {
    static_assert(internal::kHasGuards<Unused>,
                  "Half::Reproducible needs HALF_REPRODUCIBLE: add -DHALF_REPRODUCIBLE for the whole program");
    if (ReproducibleState::someFileIgnoresGuards)
      internal::refuseGuard(
          "a file of this program includes Half without HALF_REPRODUCIBLE; define it for all of them");
    const auto guard = across == Across::Devices ? internal::Guard::Devices : internal::Guard::Batches;
    if (guard > before_) ReproducibleState::strongest = guard;
  }
  Reproducible(const Reproducible&) = delete;
  Reproducible& operator=(const Reproducible&) = delete;
  HALF_TAGGED ~Reproducible() { ReproducibleState::strongest = before_; }

 private:
  internal::Guard before_;
};

}  // namespace Half

#endif  // HALF_SHAPE_REPRODUCIBLE_H
