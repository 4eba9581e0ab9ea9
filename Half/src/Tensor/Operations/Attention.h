// SPDX-License-Identifier: MPL-2.0
// Half::attention.

#ifndef HALF_TENSOR_OPERATIONS_ATTENTION_H
#define HALF_TENSOR_OPERATIONS_ATTENTION_H

#include <optional>

#include "../../Cpu/Attention.h"
#include "../Host/Own.h"
#include "../Host/Strided.h"

#if defined(EIGEN_USE_GPU) && defined(HALF_GPU_KERNELS)
#include "../../Gpu/Attention/Operands.h"
#include "../Gpu/Lines.h"
#endif

namespace Half {

/// The options of `attention`.
struct AttentionOptions {
  /// What the scores are multiplied by; without it, 1 / sqrt(size).
  std::optional<float> scale;
  /// Hides the keys after each query. The queries are the last tokens: query i stands at i + keys - queries.
  bool causal = false;
  /// If positive, a query sees only so many keys, up to its own. Needs `causal`.
  Eigen::Index window = 0;
  /// If set, one length for each sequence, in the device's memory. It replaces the number of keys, is clamped to that,
  /// and is read when the work runs.
  const int* keyLengths = nullptr;
};

namespace HALF_ISA::internal {

template <bool RowMajor, int Operands>
struct Attending : Describes<half, 4> {
  static constexpr bool kStoresThroughStrides = true, kMasked = Operands == 4;
  enum Axis { kSize, kToken, kHead, kSequence };

  AttentionOptions options;

  AttentionShape shapeOf(const Extents* operands) const {
    const Extents &q = operands[0], &k = operands[1], &v = operands[2];
    const Operation attention = {"attention", q, RowMajor};
    const auto require = [&](bool holds, const char* need) {
      if (holds) return;
      attention.reject(need, "; q is ", attention.spell(q), ", k ", attention.spell(k), ", v ", attention.spell(v),
                       kMasked ? ", and the mask " + attention.spell(operands[Operands - 1]) : "");
    };
    require(k[kSequence] == q[kSequence] && v[kSequence] == q[kSequence], "q, k and v must have the same batch");
    require(k[kHead] == v[kHead] && k[kToken] == v[kToken], "k and v must have the same heads and keys");
    require(k[kHead] > 0 ? q[kHead] % k[kHead] == 0 : q[kHead] == 0, "the heads of q must be a multiple of those of k");
    require(q[kSize] == k[kSize], "q and k must have the same size");
    require(q[kSize] >= 1 && q[kSize] <= kLargestHead && v[kSize] <= kLargestHead, "a head's size must be 1 to 256");
    for (const Index extent : {q[kSequence], q[kHead], k[kHead], q[kToken], k[kToken]})
      require(extent < kMostTokens, "every extent must be below 2^30");
    for (int axis = 0; kMasked && axis < kRank; ++axis) {
      const Index extent = operands[Operands - 1][axis];
      require(extent == 1 || extent == (axis == 0 ? k[kToken] : q[axis]),
              "each extent of the mask must be 1, or that of the scores");
    }
    if (options.window < 0) attention.reject("the window is ", options.window, ", but may not be negative");
    if (options.window > 0 && !options.causal) attention.reject("a window needs causal to be set");
    const float scale = options.scale.value_or(static_cast<float>(1 / std::sqrt(static_cast<double>(q[kSize]))));
    if (!isFiniteDouble(scale)) attention.reject("the scale must be finite");
    const auto count = [](Index extent) { return static_cast<int>(extent); };
    return {count(q[kSequence]), count(q[kHead]),
            count(k[kHead]),     count(q[kToken]),
            count(k[kToken]),    count(q[kSize]),
            count(v[kSize]),     scale,
            options.causal,      options.window < k[kToken] ? count(options.window) : 0,
            options.keyLengths};
  }

  Extents extents(const Extents* operands) const {
    const AttentionShape shape = shapeOf(operands);
    return {shape.valueSize, shape.queries, shape.heads, shape.sequences};
  }

  template <class... Inputs>
  void onCpu(const cpu::Workers& workers, half* out, const Inputs&... inputs) const {
    const Extents shapes[] = {inputs.extents()...};
    const AttentionShape shape = shapeOf(shapes);
    const Index row = shape.valueSize, head = row * shape.queries, sequence = head * shape.heads;
    if (shape.keys == 0) return void(std::fill_n(out, sequence * shape.sequences, half(0)));
    const host::StridedOperand<half> operands[] = {{inputs, workers}...};
    const auto rowsOf = [&](int i) {
      return Heads<const half>{operands[i].data(), operands[i].stride(kToken), operands[i].stride(kHead),
                               operands[i].stride(kSequence)};
    };
    AttentionProblem problem = {shape, rowsOf(0), rowsOf(1), rowsOf(2), {}, {out, row, head, sequence}};
    if constexpr (kMasked) problem.mask = {rowsOf(3), operands[3].stride(0)};
    cpu::dispatch([&](auto target) { cpu::attendOn<decltype(target)>(problem, workers); });
  }

#if defined(EIGEN_USE_GPU) && defined(HALF_GPU_KERNELS)
  template <class... X>
  void onGpu(gpu::Evaluation& evaluation, gpu::Destination& destination, const X&... operands) const {
    const Extents shapes[] = {evaluation.extents(operands)...};
    const AttentionShape shape = shapeOf(shapes);
    if (shape.keys == 0) return gpu::fill(evaluation, destination, half(0));
    gpu::View views[] = {gpu::halvesOf(evaluation, operands)...};
    for (gpu::View& view : views) gpu::expectStrides<half, false>(view);
    destination.expectStrides<half, false>();
    gpu::attention::attendViews(evaluation, shape, views, shapes, destination.view());
  }
#endif
};

template <class Q, class... Others>
auto attentionOf(const AttentionOptions& options, const Q& q, const Others&... others) {
  static_assert((kIsHalf<Q> && ... && kIsHalf<Others>), "attention takes tensors of half");
  static_assert(((kRankOf<Q> == 4) && ... && (kRankOf<Others> == 4)), "attention takes tensors of rank 4");
  static_assert(((kIsRowMajor<Q> == kIsRowMajor<Others>) && ...),
                "the operands of attention must have the same layout");
  return OwnOp<Attending<kIsRowMajor<Q>, 1 + sizeof...(Others)>, Q, Others...>({{}, options}, q, others...);
}

}  // namespace HALF_ISA::internal

/// softmax(scale q k^T) v, without storing the scores. In `RowMajor`, q is (batch, heads, queries, size), k is (batch,
/// kvHeads, keys, size), v is (batch, kvHeads, keys, valueSize), and the result (batch, heads, queries, valueSize); in
/// `ColMajor` they are reversed. A query that sees no key gives +0.
template <class Q, class K, class V>
HALF_TAGGED auto attention(const internal::TensorExpression<Q>& q, const internal::TensorExpression<K>& k,
                           const internal::TensorExpression<V>& v, const AttentionOptions& options = {}) {
  return internal::attentionOf(options, internal::derived(q), internal::derived(k), internal::derived(v));
}

/// The same with a mask of (batch, heads, queries, keys) that is added to the scaled scores. An extent of 1 is
/// broadcast.
template <class Q, class K, class V, class Mask>
HALF_TAGGED auto attention(const internal::TensorExpression<Q>& q, const internal::TensorExpression<K>& k,
                           const internal::TensorExpression<V>& v, const internal::TensorExpression<Mask>& mask,
                           const AttentionOptions& options = {}) {
  return internal::attentionOf(options, internal::derived(q), internal::derived(k), internal::derived(v),
                               internal::derived(mask));
}

}  // namespace Half

#endif  // HALF_TENSOR_OPERATIONS_ATTENTION_H
