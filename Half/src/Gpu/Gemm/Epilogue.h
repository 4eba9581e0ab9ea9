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
    const Array<Pack<Product>, N> products = read();
    Array<Pack<typename Tree::Scalar>, N> results;
    HALF_UNROLL
    for (int u = 0; u < N; ++u) {
      Pack<Product> product = products[u];
      if constexpr (!std::is_same_v<Hook, NoHook>) {
        Lanes<Product> values = unpack(product);
        if (u < count) hook(values.items, row, column + u * step, lanes);
        product = pack(values);
      }
      results[u] = program.evaluate(fetched, u, product);
    }
    destination.store(places, results);
  }

  /// Takes a share of `tileColumns` staged columns, as one of `threads`. `tile` has `floats(row, column)` for one
  /// pack, and `products<T>(row, columns)` for several.
  template <int N = kDepth, class Tile>
  HALF_KERNEL_FUNC void drain(const Tile& tile, const Schedule::Work& work, int tileColumns, int thread,
                              int threads) const {
    const auto height = static_cast<int>(lesser<Index>(rows - work.row, kTileRows));
    const auto width = static_cast<int>(lesser<Index>(columns - work.column, tileColumns));
    // Each thread keeps to one pack of rows. A low tile has fewer of those, and so more threads across.
    const int rowBits = height > 64 ? 4 : height > 32 ? 3 : 2;
    const int row = (thread & ((1 << rowBits) - 1)) * kPackSize, step = threads >> rowBits;
    if (row >= height) return;
    const Index firstColumn = work.batch * columns + work.column;

    if (partials != nullptr) {
      float* const to = partials + work.split * splitStride + work.row + row;
      for (int column = thread >> rowBits; column < width; column += step) {
        *reinterpret_cast<Pack<float>*>(to + (firstColumn + column) * roundUp(rows, kPackSize)) =
            pack(tile.floats(row, column));
      }
      return;
    }
    HALF_NO_UNROLL
    for (int column = thread >> rowBits; column < width; column += N * step) {
      Array<int, N> staged;
      int count = 0;
      HALF_UNROLL
      for (int u = 0; u < N; ++u) {
        staged[u] = column + u * step < width ? column + u * step : column;
        count += column + u * step < width ? 1 : 0;
      }
      finish<N>(work.row + row, firstColumn + column, step, count,
                [&] { return tile.template products<Product>(row, staged); });
    }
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
