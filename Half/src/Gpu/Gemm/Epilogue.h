// SPDX-License-Identifier: MPL-2.0
// What happens to a tile of results, whatever engine made it: the engine leaves it in shared memory, and threads take
// it from there in packs, through the rest of the expression, to the destination.

#ifndef HALF_GPU_GEMM_EPILOGUE_H
#define HALF_GPU_GEMM_EPILOGUE_H

#include "../Context.h"
#include "../Program.h"
#include "Problem.h"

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
  return unpack(*reinterpret_cast<const Pack<float>*>(tile + floatOffset(row, column)));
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
  static constexpr int kDepth = Program<Tree>::kDepth;

  Program<Tree> program;
  Access destination;
  Hook hook;
  Index rows, columns;
  /// If set, tiles go here as they are, with columns padded to whole packs, and `finish` waits for their sum.
  float* partials;
  Index splitStride;

  /// A pack of results. Columns are counted across the batches.
  struct Spot {
    Index row, column;
    int count;
  };

  HALF_KERNEL_FUNC Spot spotAt(Index row, Index column) const {
    return {row, column, static_cast<int>(lesser<Index>(rows - row, kPackSize))};
  }

  /// `read(u)` gives the product's pack at spot u. A spot with no lanes is skipped, but must be inside the result.
  template <int N, class Read>
  HALF_KERNEL_FUNC void finish(const Array<Spot, N>& spots, Read read) const {
    Array<Index, N> at;
    HALF_UNROLL
    for (int u = 0; u < N; ++u) at[u] = spots[u].row + rows * spots[u].column;
    const auto fetched = program.fetch(at);
    HALF_UNROLL
    for (int u = 0; u < N; ++u) {
      if (spots[u].count == 0) break;
      Pack<Product> product = read(u);
      if constexpr (!std::is_same_v<Hook, NoHook>) {
        Lanes<Product> lanes = unpack(product);
        hook(lanes.items, spots[u].row, spots[u].column, spots[u].count);
        product = pack(lanes);
      }
      destination.store(at[u], program.evaluate(fetched, u, product), spots[u].count);
    }
  }

  /// Takes a share of a staged tile, as one of `threads`. `tile` reads its packs: `floats(row, column)` and
  /// `template product<T>(row, column)`.
  template <class Tile>
  HALF_KERNEL_FUNC void drain(const Tile& tile, const Schedule::Work& work, int tileColumns, int thread,
                              int threads) const {
    const auto height = static_cast<int>(lesser<Index>(rows - work.row, kTileRows));
    const auto width = static_cast<int>(lesser<Index>(columns - work.column, tileColumns));
    // Each thread keeps to one pack of rows. A low tile has fewer of those, and so more threads across.
    const int rowBits = height > 64 ? 4 : height > 32 ? 3 : 2;
    const int row = (thread & ((1 << rowBits) - 1)) * kPackSize, step = threads >> rowBits;
    if (row >= height) return;
    const Spot corner = spotAt(work.row + row, work.batch * columns + work.column);

    if (partials != nullptr) {
      float* const to = partials + work.split * splitStride + corner.row;
      for (int column = thread >> rowBits; column < width; column += step) {
        *reinterpret_cast<Pack<float>*>(to + (corner.column + column) * roundUp(rows, kPackSize)) =
            pack(tile.floats(row, column));
      }
      return;
    }
    HALF_NO_UNROLL
    for (int column = thread >> rowBits; column < width; column += kDepth * step) {
      Array<Spot, kDepth> spots;
      HALF_UNROLL
      for (int u = 0; u < kDepth; ++u) {
        const bool inside = column + u * step < width;
        spots[u] = {corner.row, corner.column + column + (inside ? u * step : 0), inside ? corner.count : 0};
      }
      finish(spots, [&](int u) { return tile.template product<Product>(row, column + u * step); });
    }
  }
};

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
    epilogue.finish(Array<typename Epilogue::Spot, 1>{{epilogue.spotAt(row, column)}}, [&](int) {
      Lanes<float> sums = {};
      for (Index split = 0; split < splits; ++split) {
        accumulate(sums, unpack(loadAligned(epilogue.partials + split * epilogue.splitStride + number * kPackSize)));
      }
      return rounded<typename Epilogue::Product>(sums);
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
