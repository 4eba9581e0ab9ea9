// SPDX-License-Identifier: MPL-2.0
// What happens to a tile of results, whatever engine made it: the engine leaves it in shared memory, and threads take
// it from there in packs, through the rest of the expression, to the destination.

#ifndef HALF_GPU_GEMM_EPILOGUE_H
#define HALF_GPU_GEMM_EPILOGUE_H

#include "../Context.h"
#include "../Program.h"
#include "Problem.h"
#include "Stepping.h"

namespace Half::internal::gpu {

/// A tile in shared memory is column-major. The 16-byte pieces of each column are permuted, so that neither the
/// engines, which write a few rows of many columns, nor the epilogue meet bank conflicts.
namespace staging {

HALF_FUNC constexpr int bytes(int columns, int elementBytes) { return columns * kTileRows * elementBytes; }

HALF_KERNEL_FUNC int halfOffset(int row, int column) {
  return column * (kTileRows * 2) + ((row / 8) ^ (column & 7)) * 16 + row % 8 * 2;
}

HALF_KERNEL_FUNC int floatOffset(int row, int column) {
  return column * (kTileRows * 4) + ((row / 4) ^ (column & 6)) * 16 + row % 4 * 4;
}

HALF_KERNEL_FUNC Pack<half> halves(const char* tile, int row, int column) {
  return *reinterpret_cast<const Pack<half>*>(tile + halfOffset(row, column));
}

HALF_KERNEL_FUNC Lanes<float> floats(const char* tile, int row, int column) {
  return unpack(loadAligned(reinterpret_cast<const float*>(tile + floatOffset(row, column))));
}

}  // namespace staging

HALF_KERNEL_FUNC void accumulate(Lanes<float>& sums, const Lanes<float>& terms) {
  HALF_UNROLL
  for (int j = 0; j < kPackSize; ++j) sums[j] = opaque(sums[j] + terms[j]);
}

template <class T>
HALF_KERNEL_FUNC Pack<T> rounded(const Lanes<float>& sums) {
  if constexpr (std::is_same_v<T, half>) {
    Pack<half> halves;
    HALF_UNROLL
    for (int j = 0; j < kPackSize; j += 2) halves.words[j / 2] = half2(sums[j], sums[j + 1]).bits();
    return halves;
  } else {
    return pack(sums);
  }
}

/// A hook changes a run of one column in place, before the expression sees it. This one leaves it alone.
struct NoHook {
  template <class T>
  HALF_KERNEL_FUNC void operator()(T*, Index /*row*/, Index /*column*/, int /*count*/) const {}
};

/// `Product` is the contraction's own type, half or float, and `Tree` has one `Supplied<Product>` leaf. Its other
/// leaves and the destination are indexed as (row, column, batch).
template <class ProductType, class Tree, class Hook>
struct Epilogue {
  using Product = ProductType;
  /// Whether the product is stored as it is, which leaves little to do for each pack.
  static constexpr bool kBare = std::is_same_v<Tree, Supplied<Product>> && std::is_same_v<Hook, NoHook>;
  static constexpr int kDepth = Program<Tree>::kDepth;

  Program<Tree> program;
  Access destination;
  Hook hook;
  Index rows, columns;
  /// If set, tiles go here as they are, with columns padded to whole packs, and `finish` waits for their sum.
  float* partials;
  Index splitStride;
  Stepping<Tree::kLeaves> stepping;

  /// Takes N packs at `row` of the columns from `column` on, `step` apart, of which only the first `count` exist.
  /// Columns are counted across the batches, and `read()` gives the product's packs.
  template <int N, class Read>
  HALF_KERNEL_FUNC void finish(Index row, Index column, int step, int count, Read read) const {
    const auto lanes = static_cast<int>(lesser<Index>(rows - row, kPackSize));
    Places<N, false> places;
    HALF_UNROLL
    for (int u = 0; u < N; ++u) {
      places.at[u] = row + rows * column + (u < count ? rows * step * u : 0);
      places.count[u] = u < count ? lanes : 0;
    }
    const auto fetched = program.fetch(places);
    destination.store(places, evaluate(fetched, read(), row, column, step, count, lanes));
  }

  /// One thread's part of a tile: a pack of rows, in every `step`-th column from `first` on.
  struct Share {
    int row, first, step, width;
    /// The tile's first column, counted across the batches.
    Index origin;

    /// The next N columns, of which `count` are before `end`; the others repeat the first.
    template <int N>
    HALF_KERNEL_FUNC Array<int, N> columnsFrom(int column, int end, int& count) const {
      Array<int, N> staged;
      count = 0;
      HALF_UNROLL
      for (int u = 0; u < N; ++u) {
        staged[u] = column + u * step < end ? column + u * step : column;
        count += column + u * step < end ? 1 : 0;
      }
      return staged;
    }
  };

  HALF_KERNEL_FUNC Share shareOf(const Schedule::Work& work, int tileColumns, int thread, int threads) const {
    const auto height = static_cast<int>(lesser<Index>(rows - work.row, kTileRows));
    // A low tile has fewer packs of rows, and so more threads across.
    const int rowBits = height > 64 ? 4 : height > 32 ? 3 : 2, row = (thread & ((1 << rowBits) - 1)) * kPackSize;
    const int width = row < height ? static_cast<int>(lesser<Index>(columns - work.column, tileColumns)) : 0;
    return {row, thread >> rowBits, threads >> rowBits, width, work.batch * columns + work.column};
  }

  /// Finishes a share of a staged tile, which has `floats(row, column)` for one pack and `products<T>(row, columns)`
  /// for several.
  template <int N = kDepth, class Tile>
  HALF_KERNEL_FUNC void drain(const Tile& tile, const Schedule::Work& work, const Share& share) const {
    if (partials != nullptr) {
      float* const to = partials + work.split * splitStride + work.row + share.row;
      for (int column = share.first; column < share.width; column += share.step) {
        *reinterpret_cast<Pack<float>*>(to + (share.origin + column) * roundUp(rows, kPackSize)) =
            pack(tile.floats(share.row, column));
      }
      return;
    }
    HALF_NO_UNROLL
    for (int column = share.first, count = 0; column < share.width; column += N * share.step) {
      const Array<int, N> staged = share.template columnsFrom<N>(column, share.width, count);
      finish<N>(work.row + share.row, share.origin + column, share.step, count,
                [&] { return tile.template products<Product>(share.row, staged); });
    }
  }

  HALF_KERNEL_FUNC bool canStep() const { return stepping.possible && partials == nullptr; }

  /// The same, several times cheaper, where `canStep`.
  template <int N = kDepth, class Tile>
  HALF_KERNEL_FUNC void drainInSteps(const Tile& tile, const Schedule::Work& work, const Share& share) const {
    const Index row = work.row + share.row;
    HALF_NO_UNROLL
    for (int column = share.first; column < share.width;) {
      Index run = share.origin + column;
      const Index at = row + rows * run, left = stepping.run.divisor - stepping.run.takeDigit(run);
      const auto end = static_cast<int>(lesser<Index>(column + left, share.width));
      Cursor cursors[Tree::kLeaves + 1];
      HALF_UNROLL
      for (int i = 0; i <= Tree::kLeaves; ++i)
        cursors[i] = stepping.cursor(i, i < Tree::kLeaves ? program.leaves[i] : destination, at, share.step);
      HALF_NO_UNROLL
      for (Steps<N> steps = {}; column < end; column += steps.count * share.step) {
        const Array<int, N> staged = share.template columnsFrom<N>(column, end, steps.count);
        const auto fetched = program.tree.fetch(cursors, steps);
        cursors[Tree::kLeaves].store(steps, evaluate(fetched, tile.template products<Product>(share.row, staged), row,
                                                     share.origin + column, share.step, steps.count, kPackSize));
        HALF_UNROLL
        for (Cursor& cursor : cursors) cursor.pointer += N * cursor.stepBytes;
      }
    }
  }

  /// Applies the hook, which alone needs to know where the packs are, and then the expression.
  template <int N, class Fetched>
  HALF_KERNEL_FUNC Array<Pack<typename Tree::Scalar>, N> evaluate(const Fetched& fetched,
                                                                  Array<Pack<Product>, N> products,
                                                                  [[maybe_unused]] Index row,
                                                                  [[maybe_unused]] Index column,
                                                                  [[maybe_unused]] int step, [[maybe_unused]] int count,
                                                                  [[maybe_unused]] int lanes) const {
    Array<Pack<typename Tree::Scalar>, N> results;
    HALF_UNROLL
    for (int u = 0; u < N; ++u) {
      if constexpr (!std::is_same_v<Hook, NoHook>) {
        Lanes<Product> values = unpack(products[u]);
        if (u < count) hook(values.items, row, column + u * step, lanes);
        products[u] = pack(values);
      }
      results[u] = program.evaluate(fetched, u, products[u]);
    }
    return results;
  }
};

/// A tile that is staged as floats.
struct FloatTile {
  const char* data;

  HALF_KERNEL_FUNC Lanes<float> floats(int row, int column) const { return staging::floats(data, row, column); }

  template <class T, int N>
  HALF_KERNEL_FUNC Array<Pack<T>, N> products(int row, const Array<int, N>& columns) const {
    Array<Pack<T>, N> packs;
    HALF_UNROLL
    for (int u = 0; u < N; ++u) packs[u] = rounded<T>(floats(row, columns[u]));
    return packs;
  }
};

template <class Product, class Tree, class Hook>
Epilogue<Product, Tree, Hook> epilogueOf(const Problem& problem, const Tree& tree, const View* leaves,
                                         const View& destination, const Hook& hook) {
  return {programOf(tree, leaves),
          destination.access(),
          hook,
          problem.a.width,
          problem.b.width,
          nullptr,
          0,
          Stepping<Tree::kLeaves>::of(leaves, destination, problem.a.width)};
}

/// Adds the partial results in the order of their splits and finishes them. With no splits the product is zero.
template <class Epilogue>
struct FinishKernel {
  static constexpr int kMaxThreads = kBlockThreads;

  Epilogue epilogue;
  Divider packsPerColumn;
  Index packs, splits;

  HALF_KERNEL_FUNC void operator()() const {
    const Index number = globalThread();
    if (number >= packs) return;
    Index column = number;
    const Index row = packsPerColumn.takeDigit(column) * kPackSize;
    using Product = typename Epilogue::Product;
    epilogue.template finish<1>(row, column, 0, 1, [&] {
      Lanes<float> sums = {};
      for (Index split = 0; split < splits; ++split) {
        accumulate(sums, unpack(loadAligned(epilogue.partials + split * epilogue.splitStride + number * kPackSize)));
      }
      return Array<Pack<Product>, 1>{{rounded<Product>(sums)}};
    });
  }
};

/// Runs `multiply(epilogue)`, which queues an engine, with whatever that many splits need around it.
template <class Epilogue, class Multiply>
void withSplits(Context& context, Epilogue epilogue, Index batches, Index splits, Multiply multiply) {
  if (splits == 1) return multiply(epilogue);
  const Index packsPerColumn = divideUp(epilogue.rows, kPackSize), packs = packsPerColumn * epilogue.columns * batches;
  epilogue.splitStride = packs * kPackSize;
  epilogue.partials = context.scratch<float>(splits * epilogue.splitStride);
  multiply(epilogue);
  launch(FinishKernel<Epilogue>{epilogue, Divider::by(packsPerColumn), packs, splits}, gridOf(packs), context.stream());
}

}  // namespace Half::internal::gpu

#endif  // HALF_GPU_GEMM_EPILOGUE_H
