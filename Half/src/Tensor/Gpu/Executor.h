// SPDX-License-Identifier: MPL-2.0
// Takes over from Eigen on GpuDevice: every assignment with a half in it, and, for the sake of Eigen's own evaluators
// above them, every node that has a kernel of ours.

#ifndef HALF_TENSOR_GPU_EXECUTOR_H
#define HALF_TENSOR_GPU_EXECUTOR_H

#include "Evaluate.h"

namespace Half::HALF_ISA::internal::gpu {

/// Our own nodes count as well, whatever their scalar, because Eigen could not evaluate them.
template <class Xpr, class Children = ChildrenOf<Xpr>>
inline constexpr bool kIsOurs = false;
template <class Xpr, class... Children>
inline constexpr bool kIsOurs<Xpr, std::tuple<Children...>> =
    kIsHalf<Xpr> || kIsKind<Xpr, Kind::Own> || (kIsOurs<Bare<Children>> || ...);

template <class Lhs, class Rhs>
using DeviceIfOurs = First<Eigen::GpuDevice, std::enable_if_t<kIsOurs<Bare<Lhs>> || kIsOurs<Bare<Rhs>>>>;

template <class Xpr>
using IfKernel = std::enable_if_t<kIsOurs<Xpr> && hasKernel<Xpr>()>;

/// Eigen's evaluator protocol for a node that is computed whole, to scratch, before its first element is asked for.
template <class Xpr>
class WholeEvaluator {
 public:
  using XprType = Xpr;
  using Index = typename Eigen::internal::traits<Xpr>::Index;
  using Scalar = ScalarOf<Xpr>;
  using CoeffReturnType = Scalar;
  using PacketReturnType = typename Eigen::PacketType<Scalar, Eigen::GpuDevice>::type;
  using Storage = Eigen::StorageMemory<Scalar, Eigen::GpuDevice>;
  using EvaluatorPointerType = Scalar*;
  using Dimensions = Eigen::DSizes<Index, kRankOf<Xpr>>;
  using TensorBlock = Eigen::internal::TensorBlockNotImplemented;

  static constexpr int NumDims = kRankOf<Xpr>;
  static constexpr int Layout = Eigen::internal::traits<Xpr>::Layout;
  enum {
    IsAligned = true,
    PacketAccess = false,
    BlockAccess = false,
    PreferBlockAccess = false,
    CoordAccess = false,
    RawAccess = true
  };

  WholeEvaluator(const Xpr& xpr, const Eigen::GpuDevice& device) : xpr_(xpr), device_(&device) {
    if constexpr (NumDims > 0) {
      const Extents extents = inOtherOrder(extentsOf(xpr, device), kIsRowMajor<Xpr>);
      for (int axis = 0; axis < NumDims; ++axis) dimensions_[axis] = static_cast<Index>(extents[axis]);
    }
  }

  HALF_FUNC const Dimensions& dimensions() const { return dimensions_; }

  bool evalSubExprsIfNeeded(Scalar*) {
    const Index size = dimensions_.TotalSize();
    if (size == 0) return false;
    Evaluation evaluation(*device_);
    result_ = static_cast<Scalar*>(evaluation.device().allocate(size * sizeof(Scalar), device_->stream()));
    evaluate(evaluation, xpr_, denseView(result_, size));
    return true;
  }

  void cleanup() {
    if (result_ != nullptr) Device::of(device_->stream()).release(std::exchange(result_, nullptr), device_->stream());
  }

  HALF_FUNC Scalar coeff(Index index) const { return result_[index]; }
  HALF_FUNC Scalar* data() const { return result_; }
  HALF_FUNC Eigen::TensorOpCost costPerCoeff(bool) const { return {sizeof(Scalar), 0, 0}; }

 private:
  Xpr xpr_;
  const Eigen::GpuDevice* device_;
  Dimensions dimensions_;
  Scalar* result_ = nullptr;
};

}  // namespace Half::HALF_ISA::internal::gpu

namespace Eigen {
namespace internal {

// These two spare the compiler Eigen's evaluators for an assignment that will not use them.
template <class Lhs, class Rhs>
struct IsVectorizable<Half::internal::gpu::DeviceIfOurs<Lhs, Rhs>, const TensorAssignOp<Lhs, Rhs>> : std::false_type {};

template <class Lhs, class Rhs>
struct IsTileable<Half::internal::gpu::DeviceIfOurs<Lhs, Rhs>, const TensorAssignOp<Lhs, Rhs>>
    : std::integral_constant<TiledEvaluation, TiledEvaluation::Off> {};

template <class Lhs, class Rhs, bool Vectorizable, TiledEvaluation Tiling>
class TensorExecutor<const TensorAssignOp<Lhs, Rhs>, Half::internal::gpu::DeviceIfOurs<Lhs, Rhs>, Vectorizable,
                     Tiling> {
 public:
  HALF_TAGGED static void run(const TensorAssignOp<Lhs, Rhs>& assignment, const GpuDevice& device) {
    Half::internal::gpu::runAssignment(assignment.lhsExpression(), assignment.rhsExpression(), device);
  }
};

}  // namespace internal

#define HALF_EVALUATE_WHOLE(...)                                                                       \
  struct TensorEvaluator<const __VA_ARGS__,                                                            \
                         Half::internal::First<GpuDevice, Half::internal::gpu::IfKernel<__VA_ARGS__>>> \
      : Half::internal::gpu::WholeEvaluator<__VA_ARGS__> {                                             \
    using Half::internal::gpu::WholeEvaluator<__VA_ARGS__>::WholeEvaluator;                            \
  }
template <class Reducer, class Axes, class X>
HALF_EVALUATE_WHOLE(TensorReductionOp<Reducer, Axes, X>);
template <class Reducer, class Axes, class X>
HALF_EVALUATE_WHOLE(HALF_ARG_REDUCTION_OP<Reducer, Axes, X>);
template <class Reducer, class X>
HALF_EVALUATE_WHOLE(TensorScanOp<Reducer, X>);
template <class Axes, class X>
HALF_EVALUATE_WHOLE(TensorTraceOp<Axes, X>);
template <class X>
HALF_EVALUATE_WHOLE(TensorForcedEvalOp<X>);
template <class Pairs, class Lhs, class Rhs, class Kernel>
HALF_EVALUATE_WHOLE(TensorContractionOp<const Pairs, const Lhs, const Rhs, Kernel>);
template <class Axes, class Input, class Kernel>
HALF_EVALUATE_WHOLE(TensorConvolutionOp<const Axes, const Input, const Kernel>);
template <class Description, class... Operands>
HALF_EVALUATE_WHOLE(Half::internal::OwnOp<Description, Operands...>);
template <int Rank, class Lhs, class Rhs>
HALF_EVALUATE_WHOLE(Half::internal::EinsumOp<Rank, Lhs, Rhs>);
#undef HALF_EVALUATE_WHOLE

}  // namespace Eigen

#endif  // HALF_TENSOR_GPU_EXECUTOR_H
