// SPDX-License-Identifier: MPL-2.0
// What happens to a tile of results, whatever engine made it: the engine leaves it in shared memory, and threads take
// it from there in packs, through the rest of the expression, to the destination.

#ifndef HALF_GPU_GEMM_EPILOGUE_H
#define HALF_GPU_GEMM_EPILOGUE_H

#include "../Context.h"
#include "../Program.h"
#include "Costs.h"
#include "Stepping.h"

namespace Half::HALF_ISA::internal::gpu {

/// A tile in shared memory is column-major. The 16-byte pieces of each column are permuted, so that neither the
/// engines, which write a few rows of many columns, nor the epilogue meet bank conflicts.
namespace staging {

HALF_FUNC constexpr int bytes(int columns, int elementBytes) { return columns * kTileRows * elementBytes; }

/// Halves lie in boxes of 64 rows by this many columns, as a copy engine takes them.
inline constexpr int kBoxColumns = 32, kBoxBytes = kBoxColumns * 128;

HALF_KERNEL_FUNC int halfOffset(int row, int column) {
  return (column + (column & -kBoxColumns)) * 128 + (row >> 6) * kBoxBytes + ((row >> 3 ^ column) & 7) * 16;
}

HALF_KERNEL_FUNC int floatOffset(int row, int column) {
  return column * (kTileRows * 4) + ((row / 4) ^ (column & 6)) * 16 + row % 4 * 4;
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

/// Where a pack starts in its tile.
struct Spot {
  int row, column;
};

/// A hook changes a run of one column in place, before the expression sees it. This one leaves it alone.
struct NoHook {
  template <class T>
  HALF_KERNEL_FUNC void operator()(T*, Index /*row*/, Index /*column*/, int /*count*/) const {}
};

/// `Product` is the contraction's own type, half or float, and `Tree` has one `Supplied<Product>` leaf. Its other
/// leaves and the destination are indexed as (row, column, batch). `Instructions` is a guess at what the tree takes for
/// an element.
template <class ProductType, class Tree, class Hook, int Instructions = 0>
struct Epilogue {
  using Product = ProductType;
  using Result = typename Tree::Scalar;
  /// Whether the product is stored as it is, which leaves little to do for each pack.
  static constexpr bool kBare = std::is_same_v<Tree, Supplied<Product>> && std::is_same_v<Hook, NoHook>;
  static constexpr int kDepth = Program<Tree>::kDepth, kLeaves = Tree::kLeaves, kBytes = Tree::kBytes;
  static constexpr int kInstructions = Instructions;

  Program<Tree> program;
  Access destination;
  Hook hook;
  Index rows, columns;
  /// If set, tiles go here as they are, with columns padded to whole packs, and `finish` waits for their sum.
  float* partials;
  Index splitStride;
  Stepping<Tree::kLeaves> stepping;

  /// Takes the packs at these spots of a tile, all in one row, of which only the first `count` exist. The tile's first
  /// column is counted across the batches, and `read()` gives the product's packs.
  template <int N, class Read>
  HALF_KERNEL_FUNC void finish(Index row, Index column, const Array<Spot, N>& spots, int count, Read read) const {
    const auto lanes = static_cast<int>(lesser<Index>(rows - row - spots[0].row, kPackSize));
    Places<N, false> places;
    HALF_UNROLL
    for (int u = 0; u < N; ++u) {
      places.at[u] = row + spots[0].row + rows * (column + spots[u].column);
      places.count[u] = u < count ? lanes : 0;
    }
    const auto fetched = program.fetch(places);
    destination.store(places, evaluate(fetched, read(), row, column, spots, count, lanes,
                                       [](const Pack<Product>& product) { return product; }));
  }

  /// One thread's part of a tile: a pack of rows, in every `step`-th column from `first` on.
  struct Share {
    int row, first, step, width;
    /// The tile's first column, counted across the batches.
    Index origin;
    /// How far down the thread has a second pack, or 0.
    int down;

    HALF_KERNEL_FUNC Share between(int begin, int end) const {
      return {row, begin + first, step, lesser(width, end), origin, down};
    }
  };

  /// With `twoDown`, a thread has one pack in the upper half of a column and one in the lower.
  HALF_KERNEL_FUNC Share shareOf(const Schedule::Work& work, int tileColumns, int thread, int threads,
                                 bool twoDown = false, int tileRows = kTileRows) const {
    const auto height = static_cast<int>(lesser<Index>(rows - work.row, tileRows));
    // A low tile has fewer packs of rows, and so more threads across.
    const int rowBits = (height > 64 ? 4 : height > 32 ? 3 : 2) - (twoDown ? 1 : 0);
    const int row = (thread & ((1 << rowBits) - 1)) * kPackSize, down = kPackSize << rowBits;
    const int width = row < height ? static_cast<int>(lesser<Index>(columns - work.column, tileColumns)) : 0;
    return {row,
            thread >> rowBits,
            threads >> rowBits,
            width,
            work.batch * columns + work.column,
            row + down < height ? down : 0};
  }

  /// Finishes a share of a staged tile, which has `floats(row, column)` for one pack and `products<T>(spots)` for
  /// several.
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
    for (int column = share.first; column < share.width; column += N * share.step) {
      Array<Spot, N> spots;
      int count = 0;
      HALF_UNROLL
      for (int u = 0; u < N; ++u) {
        const bool exists = column + u * share.step < share.width;
        spots[u] = {share.row, exists ? column + u * share.step : column};
        count += exists ? 1 : 0;
      }
      finish(work.row, share.origin, spots, count, [&] { return tile.template products<Product>(spots); });
    }
  }

  /// The leaves, and after them the destination.
  HALF_KERNEL_FUNC const Access& accessOf(int i) const { return i < Tree::kLeaves ? program.leaves[i] : destination; }

  HALF_FUNC bool canStep() const { return stepping.possible && partials == nullptr; }

  /// Where `canStep`, points the leaves' cursors, and after them the destination's, at one of a share's columns.
  /// Returns the column before which their steps hold.
  HALF_KERNEL_FUNC int aim(Cursor* cursors, const Schedule::Work& work, const Share& share, int column) const {
    const Index row = work.row + share.row;
    Index run = share.origin + column;
    if (stepping.matrices) {
      HALF_UNROLL
      for (int i = 0; i <= kLeaves; ++i)
        cursors[i] = stepping.cursorInMatrix(i, accessOf(i), row, run, share.step, share.down);
      return share.width;
    }
    HALF_UNROLL
    for (int i = 0; i <= kLeaves; ++i)
      cursors[i] = stepping.cursor(i, accessOf(i), row + rows * run, share.step, share.down);
    return static_cast<int>(lesser<Index>(column + stepping.run.divisor - stepping.run.takeDigit(run), share.width));
  }

  /// Applies the hook, which alone needs to know where the packs are, and then the expression, which is given
  /// `supply(product)`.
  template <int N, class Fetched, class Supply>
  HALF_KERNEL_FUNC Array<Pack<Result>, N> evaluate(const Fetched& fetched, Array<Pack<Product>, N> products,
                                                   [[maybe_unused]] Index row, [[maybe_unused]] Index column,
                                                   [[maybe_unused]] const Array<Spot, N>& spots,
                                                   [[maybe_unused]] int count, [[maybe_unused]] int lanes,
                                                   Supply supply) const {
    Array<Pack<Result>, N> results;
    HALF_UNROLL
    for (int u = 0; u < N; ++u) {
      if constexpr (!std::is_same_v<Hook, NoHook>) {
        Lanes<Product> values = unpack(products[u]);
        if (u < count) hook(values.items, row + spots[u].row, column + spots[u].column, lanes);
        products[u] = pack(values);
      }
      results[u] = program.evaluate(fetched, u, supply(products[u]));
    }
    return results;
  }
};

/// A tile that is staged as floats.
struct FloatTile {
  const char* data;

  HALF_KERNEL_FUNC Lanes<float> floats(int row, int column) const { return staging::floats(data, row, column); }

  template <class T, int N>
  HALF_KERNEL_FUNC Array<Pack<T>, N> products(const Array<Spot, N>& spots) const {
    Array<Pack<T>, N> packs;
    HALF_UNROLL
    for (int u = 0; u < N; ++u) packs[u] = rounded<T>(floats(spots[u].row, spots[u].column));
    return packs;
  }
};

template <class Product, int Instructions = 0, class Tree, class Hook>
Epilogue<Product, Tree, Hook, Instructions> epilogueOf(const Problem& problem, const Tree& tree, const View* leaves,
                                                       const View& destination, const Hook& hook) {
  return {programOf(tree, leaves),
          destination.access(),
          hook,
          problem.a.width,
          problem.b.width,
          nullptr,
          0,
          Stepping<Tree::kLeaves>::of(leaves, destination, problem.a.width, problem.b.width)};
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
    epilogue.finish(row, column, Array<Spot, 1>(), 1, [&] {
      Lanes<float> sums = {};
      // Several loads at once, because few threads may have many splits each.
      constexpr int kAtOnce = 8;
      HALF_NO_UNROLL
      for (Index split = 0; split < splits; split += kAtOnce) {
        const float* const first = epilogue.partials + number * kPackSize;
        Array<Pack<float>, kAtOnce> parts;
        HALF_UNROLL
        for (int u = 0; u < kAtOnce; ++u)
          parts[u] = split + u < splits ? loadAligned(first + (split + u) * epilogue.splitStride) : Pack<float>();
        HALF_UNROLL
        for (int u = 0; u < kAtOnce; ++u) accumulate(sums, unpack(parts[u]));
      }
      return Array<Pack<Product>, 1>{{rounded<Product>(sums)}};
    });
  }
};

/// Has the engines leave so many partial results, in scratch memory.
template <class Epilogue>
HALF_NOINLINE Epilogue routedToPartials(Context& context, Epilogue epilogue, Index batches, Index splits) {
  epilogue.splitStride = roundUp(epilogue.rows, kPackSize) * epilogue.columns * batches;
  epilogue.partials = context.scratch<float>(splits * epilogue.splitStride);
  return epilogue;
}

template <class Epilogue>
HALF_NOINLINE void finishPartials(const Context& context, const Epilogue& routed, Index splits) {
  const Index packs = routed.splitStride / kPackSize;
  launch(FinishKernel<Epilogue>{routed, Divider::by(divideUp(routed.rows, kPackSize)), packs, splits}, gridOf(packs),
         context.stream());
}

/// Runs `multiply(epilogue)`, which queues an engine that leaves partial results, and then finishes their sum.
template <class Epilogue, class Multiply>
void throughPartials(Context& context, const Epilogue& epilogue, Index batches, Index splits, Multiply multiply) {
  const Epilogue routed = routedToPartials(context, epilogue, batches, splits);
  multiply(routed);
  finishPartials(context, routed, splits);
}

/// The same, except that an engine with a single split finishes its own tiles.
template <class Epilogue, class Multiply>
void withSplits(Context& context, const Epilogue& epilogue, Index batches, Index splits, Multiply multiply) {
  const Epilogue routed = splits == 1 ? epilogue : routedToPartials(context, epilogue, batches, splits);
  multiply(routed);
  if (splits != 1) finishPartials(context, routed, splits);
}

}  // namespace Half::HALF_ISA::internal::gpu

#endif  // HALF_GPU_GEMM_EPILOGUE_H
