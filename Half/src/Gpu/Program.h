// SPDX-License-Identifier: MPL-2.0
// The coefficient-wise part of an expression, as kernels evaluate it: a tree of functors over strided tensors.
//
// Every node has a `Scalar`, counts its leaves, and works in two steps. `fetch` starts the loads of N packs, and
// `evaluate` computes one of them, so that all of a thread's loads are in flight before it needs the first.

#ifndef HALF_GPU_PROGRAM_H
#define HALF_GPU_PROGRAM_H

#include "../../Scalar"
#include "Access.h"

#include <type_traits>
#include <utility>

namespace Half::HALF_ISA::internal::gpu {

struct Nothing {};

template <class T>
struct Load {
  using Scalar = T;
  static constexpr int kLeaves = 1;
  static constexpr int kBytes = sizeof(T);

  template <class Leaf, class Where>
  HALF_KERNEL_FUNC auto fetch(const Leaf* leaves, const Where& at) const {
    return leaves->template load<T>(at);
  }

  template <int N, class Given>
  HALF_KERNEL_FUNC Pack<T> evaluate(const Array<Pack<T>, N>& fetched, int u, const Given&) const {
    return fetched[u];
  }
};

/// A node that reads no memory.
template <class T>
struct Unfetched {
  using Scalar = T;
  static constexpr int kLeaves = 0;
  static constexpr int kBytes = 0;

  template <class Leaf, class Where>
  HALF_KERNEL_FUNC Nothing fetch(const Leaf*, const Where&) const {
    return {};
  }
};

template <class T>
struct Constant : Unfetched<T> {
  T value;

  template <class Given>
  HALF_KERNEL_FUNC Pack<T> evaluate(Nothing, int, const Given&) const {
    return splat(value);
  }
};

/// The pack that the kernel itself supplies: a contraction's result, in its epilogue.
template <class T>
struct Supplied : Unfetched<T> {
  HALF_KERNEL_FUNC Pack<T> evaluate(Nothing, int, const Pack<T>& given) const { return given; }
};

template <int At, class T>
struct Slot {
  T value;
};

template <int At, class T>
HALF_KERNEL_FUNC const T& slot(const Slot<At, T>& holder) {
  return holder.value;
}

/// A tuple that is trivially copyable and works in device code.
template <class Numbers, class... T>
struct Slots;
template <int... At, class... T>
struct Slots<std::integer_sequence<int, At...>, T...> : Slot<At, T>... {};

/// A functor derived from this also takes and returns `half2`, with the same bits in each lane.
struct TakesPairs {};

struct PairedTanh : TakesPairs {
  HALF_KERNEL_FUNC half2 operator()(half2 a) const { return tanh(a); }
};

/// A kernel that has a faster way to a functor's bits overloads this for the pack that it supplies.
template <class Functor, class Given>
HALF_KERNEL_FUNC const Functor& standIn(const Functor& functor, const Given&) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): it is a node's member, and may be too large to copy.
  return functor;
}

template <class Result, class Functor, class... Children>
struct Apply {
  using Scalar = Result;
  using Numbers = std::make_integer_sequence<int, sizeof...(Children)>;
  static constexpr int kLeaves = (Children::kLeaves + ...);
  static constexpr int kBytes = (Children::kBytes + ...);

  Functor functor;
  Slots<Numbers, Children...> children;

  template <class Leaf, class Where>
  HALF_KERNEL_FUNC auto fetch(const Leaf* leaves, const Where& at) const {
    return fetchEach(leaves, at, Numbers());
  }

  template <class Fetched, class Given>
  HALF_KERNEL_FUNC Pack<Result> evaluate(const Fetched& fetched, int u, const Given& given) const {
    return evaluateEach(fetched, u, given, Numbers());
  }

 private:
  template <int Child, int... At>
  static constexpr int kLeavesBefore = ((At < Child ? Children::kLeaves : 0) + ...);

  template <class Leaf, class Where, int... At>
  HALF_KERNEL_FUNC auto fetchEach(const Leaf* leaves, const Where& at, std::integer_sequence<int, At...>) const {
    return Slots<Numbers, decltype(slot<At>(children).fetch(leaves, at))...>{
        {slot<At>(children).fetch(leaves + kLeavesBefore<At, At...>, at)}...};
  }

  template <class Fetched, class Given, int... At>
  HALF_KERNEL_FUNC Pack<Result> evaluateEach(const Fetched& fetched, int u, const Given& given,
                                             std::integer_sequence<int, At...>) const {
    if constexpr (std::is_base_of_v<TakesPairs, Functor>) {
      return each<half2>(standIn(functor, given), reinterpreted<Array<half2, kPackSize / 2>>(
                                                      slot<At>(children).evaluate(slot<At>(fetched), u, given))...);
    } else {
      return each<Result>(functor, unpack(slot<At>(children).evaluate(slot<At>(fetched), u, given))...);
    }
  }

  template <class Item, class Function, class... Arguments>
  static HALF_KERNEL_FUNC Pack<Result> each(const Function& function, const Arguments&... arguments) {
    constexpr int kItems = std::is_base_of_v<TakesPairs, Functor> ? kPackSize / 2 : kPackSize;
    Array<Item, kItems> results;
    HALF_UNROLL
    for (int j = 0; j < kItems; ++j) {
      results[j] = function(arguments[j]...);
      // Or the compiler would merge this node with the next.
      if constexpr (std::is_same_v<Item, float> || std::is_same_v<Item, double>) results[j] = opaque(results[j]);
    }
    return reinterpreted<Pack<Result>>(results);
  }
};

template <class Result, class Functor, class... Children>
Apply<Result, Functor, Children...> apply(const Functor& functor, const Children&... children) {
  return {functor, {{children}...}};
}

template <class Tree>
struct Program {
  using Scalar = typename Tree::Scalar;
  /// How many packs a thread fetches at once: enough to cover memory's latency, within about 48 registers.
  static constexpr int kDepth = Tree::kBytes <= 6 ? 4 : Tree::kBytes <= 12 ? 2 : 1;

  Tree tree;
  Access leaves[greater(Tree::kLeaves, 1)];

  /// Whether a kernel whose packs start at multiples of their size may promise `Dense`.
  bool isDense() const {
    return std::all_of(leaves, leaves + Tree::kLeaves, [](const Access& leaf) { return leaf.isDense(); });
  }

  bool hasWholeLines(Index length) const {
    return std::all_of(leaves, leaves + Tree::kLeaves, [&](const Access& leaf) { return leaf.hasWholeLines(length); });
  }

  /// The leaves as `tree.fetch` takes them for the line at `start`. `Whole` promises `hasWholeLines`.
  template <bool Whole>
  HALF_KERNEL_FUNC auto leavesAround([[maybe_unused]] Index start, [[maybe_unused]] Index length) const {
    if constexpr (Whole) {
      Array<LineAccess, greater(Tree::kLeaves, 1)> dense = {};
      HALF_UNROLL
      for (int i = 0; i < Tree::kLeaves; ++i) dense[i] = leaves[i].lineAt(start, length);
      return dense;
    } else {
      return &leaves[0];
    }
  }

  /// Asks for the elements that a later block will read, of the leaves that are contiguous and have them.
  HALF_KERNEL_FUNC void prefetch(Index first, int count) const {
    HALF_UNROLL
    for (int i = 0; i < Tree::kLeaves; ++i) {
      const Access& leaf = leaves[i];
      if (leaf.strides.last == 0 && leaf.strides.stride[0] == 1 && first + count <= leaf.size)
        prefetchBytes(leaf.data + first * leaf.elementBytes, count * leaf.elementBytes);
    }
  }

  template <class Where>
  HALF_KERNEL_FUNC auto fetch(const Where& at) const {
    return tree.fetch(leaves, at);
  }

  template <class Fetched, class Given = Nothing>
  HALF_KERNEL_FUNC Pack<Scalar> evaluate(const Fetched& fetched, int u, const Given& given = {}) const {
    return tree.evaluate(fetched, u, given);
  }
};

/// N whole packs from `origin + first` on, `step` apart. Those at or past `end` are replaced by the one at `origin`.
template <int N, bool Dense, class Position>
HALF_KERNEL_FUNC Places<N, Dense> packsFrom(Index origin, Position first, Position step, Position end) {
  Places<N, Dense> places;
  HALF_UNROLL
  for (int u = 0; u < N; ++u) {
    places.at[u] = origin + (first + u * step < end ? first + u * step : 0);
    places.count[u] = kPackSize;
  }
  return places;
}

/// Calls `use` with `dense` as a constant.
template <class Use>
void withDensity(bool dense, Use use) {
  dense ? use(std::true_type()) : use(std::false_type());
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_PROGRAM_H
