// SPDX-License-Identifier: MPL-2.0
// Finds the parts of an expression that are named more than once.

#ifndef HALF_TENSOR_GPU_REPEATS_H
#define HALF_TENSOR_GPU_REPEATS_H

#include "../Shapes.h"

#include <cstring>

namespace Half::HALF_ISA::internal::gpu {

template <class T>
bool haveSameBytes([[maybe_unused]] const T& x, [[maybe_unused]] const T& y) {
  if constexpr (std::is_empty_v<T>) {
    return true;
  } else {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): padding can only make equal values seem to differ.
    return std::is_trivially_copyable_v<T> && std::memcmp(&x, &y, sizeof(T)) == 0;
  }
}

template <class Xpr>
constexpr bool isConstant() {
  if constexpr (kIsKind<Xpr, Kind::Nullary>) {
    return kIsNode<Eigen::internal::scalar_constant_op, Bare<decltype(std::declval<const Xpr&>().functor())>>;
  } else {
    return false;
  }
}

/// Whether two nodes are known to do the same to operands that are the same.
template <class Xpr, class Device>
bool doTheSame([[maybe_unused]] const Xpr& x, [[maybe_unused]] const Xpr& y, [[maybe_unused]] const Device& device) {
  if constexpr (kIsKind<Xpr, Kind::Stored>) {
    return x.data() == y.data() && extentsOf(x, device) == extentsOf(y, device);
  } else if constexpr (kIsKind<Xpr, Kind::Reshape>) {
    return extentsOf(x, device) == extentsOf(y, device);
  } else if constexpr (kIsKind<Xpr, Kind::Shuffle, Kind::Cut>) {
    const Extents extents = extentsOf(x.expression(), device);
    return cutsOf(x, extents) == cutsOf(y, extents) && extentsOf(x, device) == extentsOf(y, device);
  } else if constexpr (kIsKind<Xpr, Kind::Patches>) {
    const Extents extents = extentsOf(x.expression(), device);
    const ShortList<PatchAxis> a = patchesOf(x, extents).axes, b = patchesOf(y, extents).axes;
    return std::equal(a.begin(), a.end(), b.begin(), haveSameBytes<PatchAxis>) &&
           haveSameBytes(x.padding_value(), y.padding_value());
  } else if constexpr (kIsKind<Xpr, Kind::Contraction>) {
    const Extents a = extentsOf(x.lhsExpression(), device), b = extentsOf(x.rhsExpression(), device);
    if constexpr (!kIsEinsum<Xpr>) {
      if (!haveSameBytes(x.outputKernel(), y.outputKernel())) return false;
    }
    return indicesOf(x, a, b).indices == indicesOf(y, a, b).indices;
  } else if constexpr (kIsKind<Xpr, Kind::Own>) {
    return haveSameBytes(x.description(), y.description());
  } else if constexpr (kIsNode<Eigen::TensorConversionOp, Xpr> || kIsNode<Eigen::TensorSelectOp, Xpr>) {
    return true;
  } else if constexpr (kIsKind<Xpr, Kind::Map>) {
    return haveSameBytes(x.functor(), y.functor());
  } else if constexpr (isConstant<Xpr>()) {
    return haveSameBytes(x.functor()(), y.functor()());
  } else {
    return false;
  }
}

/// Whether two expressions are known to have the same values, given that their operands before `Child` do.
template <std::size_t Child = 0, class Xpr, class Device>
bool areSame(const Xpr& x, const Xpr& y, const Device& device) {
  if constexpr (Child < std::tuple_size_v<decltype(childrenOf(x))>) {
    return areSame(std::get<Child>(childrenOf(x)), std::get<Child>(childrenOf(y)), device) &&
           areSame<Child + 1>(x, y, device);
  } else {
    return doTheSame(x, y, device);
  }
}

/// How many nodes of an expression have the type `Node`. A constant takes only its shape from its operand.
template <class Node, class Xpr, class Children = decltype(childrenOf(std::declval<const Xpr&>()))>
inline constexpr int kNodesOfType = 0;
template <class Node, class Xpr, class... Children>
inline constexpr int kNodesOfType<Node, Xpr, std::tuple<Children...>> =
    kIsKind<Xpr, Kind::Nullary> ? 0 : (int{std::is_same_v<Node, Xpr>} + ... + kNodesOfType<Node, Bare<Children>>);

/// How often `xpr` names what `node` stands for.
template <class Node, class Xpr, class Device>
int mentionsOf(const Node& node, const Xpr& xpr, const Device& device) {
  if constexpr (std::is_same_v<Node, Xpr>) {
    return areSame(node, xpr, device) ? 1 : 0;
  } else if constexpr (kNodesOfType<Node, Xpr> == 0) {
    return 0;
  } else {
    return std::apply([&](const auto&... children) { return (0 + ... + mentionsOf(node, children, device)); },
                      childrenOf(xpr));
  }
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_TENSOR_GPU_REPEATS_H
