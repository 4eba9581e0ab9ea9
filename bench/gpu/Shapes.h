// SPDX-License-Identifier: MPL-2.0
// The contractions that the benchmarks run: the built-in large products, and those of a file.
//
// A file has one column-major contraction a line, and comments after '#':
//   1760 16 1760 TN                 m, n, k, and whether A and B are stored transposed
//   abc-bda-dc 384,384,24,384       the indices of the result and the operands, and the extents of a, b, c, ...

#ifndef HALF_BENCH_GPU_SHAPES_H
#define HALF_BENCH_GPU_SHAPES_H

#include "Support.h"

#include <vector>

namespace bench {

inline constexpr int kMaxListedRank = 8;

struct TensorProduct {
  std::string name, result, operands[2];
  std::vector<Index> extents;

  /// 1 for anything but a small letter.
  Index extentOf(char letter) const { return letter >= 'a' ? extents.at(letter - 'a') : 1; }

  Index sizeOf(const std::string& letters) const {
    Index size = 1;
    for (const char letter : letters) size *= extentOf(letter);
    return size;
  }

  Index strideOf(const std::string& letters, char letter) const {
    const std::size_t at = letters.find(letter);
    return at == std::string::npos ? 0 : sizeOf(letters.substr(0, at));
  }

  template <int Rank>
  Shape<Rank> shapeOf(const std::string& letters) const {
    Shape<Rank> shape;
    for (int i = 0; i < Rank; ++i) shape[i] = extentOf(letters[i]);
    return shape;
  }
};

struct ShapeList {
  std::string name;
  std::vector<MatrixProduct> matrices;
  std::vector<TensorProduct> tensors;
};

ShapeList readShapes(const std::string& path);

/// Sides from 3,000 to 8,192, in all four transpositions.
std::vector<MatrixProduct> largeProducts();

/// 255 x 257 x 259, and seeded ones with odd sides from 33 on, of under 3 x 10^9 multiply-adds.
std::vector<MatrixProduct> smallOddProducts();

}  // namespace bench

#endif  // HALF_BENCH_GPU_SHAPES_H
