// SPDX-License-Identifier: MPL-2.0
// Recognises a batch of small products in a contraction, and plans their groups.

#ifndef HALF_GPU_GEMM_SMALL_BATCH_H
#define HALF_GPU_GEMM_SMALL_BATCH_H

#include "../../../Shape/Indices.h"
#include "../Costs.h"
#include "../ResultOrder.h"
#include "Kernel.h"

#include <optional>

namespace Half::HALF_ISA::internal::gpu::small {

/// Beyond these the tiled engines win, against a core on matrix instructions and against the plain one.
inline constexpr Index kLongestSide = 127, kLongestPlainSide = 32;

/// With fewer matrices, what the tiled engines waste on each is less than a launch.
inline constexpr Index kLeastBatches = 8;

/// A group stays within this unless it is one product, so that several blocks share a multiprocessor.
inline constexpr int kGroupBytes = 44 << 10;

/// If what the threads load at once makes a smaller group than this, they load twice.
inline constexpr int kLeastGroupBytes = 28 << 10;

/// The indices of a contraction as those of a batch. Side 0 has the rows, and side 1 the columns.
struct Sides {
  /// Which operand has each side.
  int operand[2];
  Index width[2], depth, batches;
  /// The orders that make each side's operand (side, depth, batch), and the result (row, column, batch).
  AxisList operandOrder[2], resultOrder;

  HALF_LAZY HALF_NOINLINE static std::optional<Sides> of(const ContractionIndices& shape) {
    // In the order of their axes: the free indices of each operand, the summed ones and the batch's.
    enum Role { kOfA, kOfB, kSummed, kBatch, kRoles };
    AxisList members[kRoles];
    Index extents[kRoles] = {1, 1, 1, 1};
    int first = -1;
    for (const bool summed : {false, true}) {
      for (const int i : shape.sortedBy(summed ? &TensorIndex::inA : &TensorIndex::inResult)) {
        const TensorIndex& index = shape.indices[i];
        if (index.extent == 1 || index.summed() != summed) continue;
        if (index.lone() || index.extent == 0) return {};
        const Role role = summed ? kSummed : index.inB < 0 ? kOfA : index.inA < 0 ? kOfB : kBatch;
        members[role].push(i), extents[role] *= index.extent;
        if (first < 0 && role <= kOfB) first = role;
      }
    }
    first = greater(first, 0);
    Sides sides = {{first, 1 - first}, {extents[first], extents[1 - first]}, extents[kSummed], extents[kBatch], {}, {}};
    for (int side = 0; side < 2; ++side) {
      for (const int role : {sides.operand[side], int{kSummed}, int{kBatch}}) {
        for (const int i : members[role])
          sides.operandOrder[side].push(sides.operand[side] == 0 ? shape.indices[i].inA : shape.indices[i].inB);
      }
    }
    for (const int role : {first, 1 - first, int{kBatch}}) {
      for (const int i : members[role]) sides.resultOrder.push(shape.indices[i].inResult);
    }
    return sides;
  }
};

class Batch {
 public:
  Batch(const Context& context, const Sides& sides, const MatrixUnit& unit, int productBytes)
      : sides_(sides),
        unit_(unit),
        productBytes_(productBytes),
        multiprocessors_(context.multiprocessors()),
        sharedBytes_(static_cast<Index>(sharedBytesPerBlock(context.device().properties))) {}

  /// Whether this engine beats the tiled ones, whose `throughput` that is.
  HALF_NOINLINE bool suits(const Throughput& throughput) const {
    // From these sides on a persistent engine streams whole packs as fast.
    constexpr Index kLeastStreamedSide = 48;
    const Index rows = sides_.width[0], columns = sides_.width[1], depth = sides_.depth;
    const Index longest = greater(greater(rows, columns), depth);
    if (sides_.batches < kLeastBatches || longest > (unit_.rows > 0 ? kLongestSide : kLongestPlainSide)) return false;
    const bool wholePacks = (rows | columns | depth) % kPackSize == 0;
    if (throughput.persistent && wholePacks && lesser(lesser(rows, columns), depth) >= kLeastStreamedSide) return false;
    const Index padded = Held::pitchOf(longest) * (2 * longest + MatrixUnit::kOvershoot) * Index{sizeof(half)};
    return padded + (rows * columns + 2 * kPackSize) * productBytes_ <= sharedBytes_;
  }

  /// Takes the arguments of `contract`, and leaves them as the kernel needs them.
  HALF_LAZY HALF_NOINLINE Plan prepare(Context& context, const ContractionIndices& shape, View (&operands)[2],
                                       Views leaves, Destination& destination) const {
    if (operands[0].overlaps(destination.view()) || operands[1].overlaps(destination.view())) destination.redirect();
    orderResult(context, shape.result, sides_.resultOrder, leaves, destination);
    Plan plan = {};
    plan.batches = sides_.batches;
    plan.onMatrixCore = prefersMatrixCore();
    Group& group = plan.group;
    group.rows = static_cast<int>(sides_.width[0]), group.columns = static_cast<int>(sides_.width[1]);
    group.depth = static_cast<int>(sides_.depth);
    group.tilesDown = Divider::by(divideUp(group.rows, plan.onMatrixCore ? unit_.rows : PlainCore::kRows));
    group.tilesAcross = Divider::by(divideUp(group.columns, plan.onMatrixCore ? unit_.columns : PlainCore::kColumns));
    for (int side = 0; side < 2; ++side) {
      View& operand = operands[sides_.operand[side]];
      const Extents& extents = sides_.operand[side] == 0 ? shape.a : shape.b;
      applyView(context, {&operand, 1}, extents, reordering(extents, sides_.operandOrder[side]));
      describe(context, operand, sides_.width[side], plan.onMatrixCore, plan.loaders[side],
               side == 0 ? group.a : group.b);
    }
    fillBlock(plan);
    return plan;
  }

 private:
  bool prefersMatrixCore() const {
    // A thread's instructions to load a pack of a line, beyond those for a pack of joined matrices.
    constexpr Index kPerLinePack = 30, kThreadsPerJob = 32;
    if (unit_.rows == 0) return false;
    const Index rows = sides_.width[0], columns = sides_.width[1], depth = sides_.depth;
    const Index plain = divideUp(rows, PlainCore::kRows) * divideUp(columns, PlainCore::kColumns) *
                        (PlainCore::kPerJob + PlainCore::kPerStep * depth);
    const Index tiled = divideUp(rows, unit_.rows) * divideUp(columns, unit_.columns) * kThreadsPerJob *
                        (unit_.perJob + unit_.perStep * divideUp(depth, unit_.depth));
    return tiled + (rows + columns) * divideUp(depth, kPackSize) * kPerLinePack < plain;
  }

  /// Fills in how an operand lies in global and in shared memory. It is copied first if its matrices have no contiguous
  /// side, or lie so far apart that an int could not count a group's elements.
  HALF_LAZY void describe(Context& context, View& operand, Index width, bool inLines, Loader& loader,
                          Held& held) const {
    // A group has at most one line for each pack in shared memory.
    const Index depth = sides_.depth,
                farthest = Loader::kFarthest / (kGroupBytes / Index{sizeof(Pack<half>)} + kLongestSide);
    Extents strides = stridesOf(context, operand, {width, depth, sides_.batches});
    const auto isNear = [&](Index stride) { return stride >= 0 && stride < farthest; };
    if ((strides[0] != 1 && strides[1] != 1 && width * depth > 1) ||
        !std::all_of(strides.begin(), strides.end(), isNear)) {
      materialise(context, operand);
      strides = stridesOf(context, operand, {width, depth, sides_.batches});
    }
    const bool depthMajor = strides[1] == 1;
    const auto length = static_cast<int>(depthMajor ? depth : width),
               lines = static_cast<int>(depthMajor ? width : depth);
    loader.data = reinterpret_cast<const half*>(operand.data());
    loader.span = reinterpret_cast<const half*>(operand.end()) - loader.data;
    loader.matrixStep = static_cast<int>(strides[2]), loader.lineStep = static_cast<int>(strides[depthMajor ? 0 : 1]);
    loader.linePacks = Divider::by(divideUp(length, kPackSize)), loader.lines = Divider::by(lines);
    loader.joined = !inLines && (lines == 1 || loader.lineStep == length) && loader.matrixStep == lines * length;
    loader.pitch = loader.joined ? length : Held::pitchOf(length);
    held = Held::of(0, lines, loader.pitch, depthMajor);
  }

  /// Chooses as many matrices as the threads load at once and shared memory holds, and gives everything its place.
  void fillBlock(Plan& plan) const {
    // Threads are dealt to the operands in whole warps of any width.
    constexpr int kThreadsDealt = 64, kLoadedElements = Loader::kAtOnce * kPackSize;
    Group& group = plan.group;
    Loader &a = plan.loaders[0], &b = plan.loaders[1];
    const auto loadedOf = [](const Loader& loader) {
      return loader.joined ? loader.matrixStep : loader.lines.divisor * loader.linePacks.divisor * kPackSize;
    };
    const Index share = (kBlockThreads * loadedOf(a) / (loadedOf(a) + loadedOf(b)) + kThreadsDealt / 2) / kThreadsDealt;
    a.threads = b.firstThread =
        std::clamp(static_cast<int>(share) * kThreadsDealt, kThreadsDealt, kBlockThreads - kThreadsDealt);
    b.threads = kBlockThreads - a.threads;

    const int resultBytes = group.rows * group.columns * productBytes_;
    const Index bytes = (group.a.matrixStep + group.b.matrixStep) * Index{sizeof(half)} + resultBytes;
    Index matrices = lesser(a.threads * kLoadedElements / loadedOf(a), b.threads * kLoadedElements / loadedOf(b));
    if (matrices * bytes < kLeastGroupBytes)
      matrices = lesser(2 * a.threads * kLoadedElements / loadedOf(a), 2 * b.threads * kLoadedElements / loadedOf(b));
    matrices = lesser(matrices, lesser(kGroupBytes / bytes, divideUp(plan.batches, multiprocessors_)));
    // Whole packs of matrices keep every group as aligned as the first.
    if (matrices > kPackSize && !plan.onMatrixCore) matrices -= matrices % kPackSize;
    matrices = greater<Index>(matrices, 1);
    plan.matricesPerBlock = static_cast<int>(matrices);
    for (Loader& loader : plan.loaders) {
      const Index steps = loader.joined ? matrices * loader.matrixStep : loader.matrixStep | loader.lineStep;
      loader.aligned = isAligned(loader.data) && steps % kPackSize == 0;
    }

    b.start = group.b.start = static_cast<int>(roundUp(matrices * group.a.matrixStep, kPackSize));
    const Index overshoot = plan.onMatrixCore ? MatrixUnit::kOvershoot * greater(a.pitch, b.pitch) : 0;
    const Index elements = b.start + roundUp(matrices * group.b.matrixStep, kPackSize) + overshoot;
    plan.resultOffset = static_cast<int>(elements * sizeof(half));
    plan.sharedBytes = plan.resultOffset + plan.matricesPerBlock * resultBytes + 2 * kPackSize * productBytes_;
  }

  const Sides& sides_;
  MatrixUnit unit_;
  int productBytes_, multiprocessors_;
  Index sharedBytes_;
};

/// Assigns `tree` as `contract` does, or returns false and does nothing.
template <class MatrixCore, class Product, class Tree>
bool multiply(Context& context, const ContractionIndices& shape, View (&operands)[2], const Tree& tree, View* leaves,
              Destination& destination, const Throughput& throughput) {
  const std::optional<Sides> sides = Sides::of(shape);
  if (!sides) return false;
  const Batch batch(context, *sides, MatrixCore::unitOf(context.device().properties), sizeof(Product));
  if (!batch.suits(throughput)) return false;
  const Plan plan = batch.prepare(context, shape, operands, {leaves, Tree::kLeaves}, destination);
  launch(Kernel<MatrixCore, Product, Tree>{plan, programOf(tree, leaves), destination.view().access()},
         {divideUp(plan.batches, plan.matricesPerBlock), kBlockThreads, static_cast<std::size_t>(plan.sharedBytes)},
         context.stream());
  return true;
}

}  // namespace Half::HALF_ISA::internal::gpu::small

#endif  // HALF_GPU_GEMM_SMALL_BATCH_H
