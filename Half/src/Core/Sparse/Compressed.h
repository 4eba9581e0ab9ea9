// SPDX-License-Identifier: MPL-2.0
// Stands in for Eigen's SparseCompressedBase, the only class between a stored sparse matrix and the norm() that would
// overflow. It has the same interface, and derives from our members.

#ifndef HALF_CORE_SPARSE_COMPRESSED_H
#define HALF_CORE_SPARSE_COMPRESSED_H

#include <Eigen/Core>
#include <algorithm>
#include <functional>

#include "Members.h"

namespace Eigen::internal {

template <class Scalar, class Position>
class CompressedStorage;
template <class Derived, class Order, bool IsVector>
struct inner_sort_impl;

}  // namespace Eigen::internal

namespace Half::HALF_ISA::internal::sparse {

/// Where one line's values lie.
struct Extent {
  Index first, end;
};

/// Walks over the stored coefficients of one line: up with ++ if `Step` is 1, and down with -- if it is -1.
template <class Derived, int Step>
class LineIterator {
  using Scalar = ScalarOf<Derived>;
  using Position = typename Eigen::internal::traits<Derived>::StorageIndex;
  static constexpr bool kByRows = kOrderOf<Derived> == Eigen::RowMajor;

 public:
  LineIterator() = default;
  LineIterator(const Eigen::SparseCompressedBase<Derived>& matrix, Index line)
      : LineIterator(matrix.valuePtr(), matrix.innerIndexPtr(), line, matrix.extentOf(line)) {}
  explicit LineIterator(const Eigen::SparseCompressedBase<Derived>& vector) : LineIterator(vector, 0) {}
  explicit LineIterator(const Eigen::internal::CompressedStorage<Scalar, Position>& storage)
      : LineIterator(storage.valuePtr(), storage.indexPtr(), 0, {0, storage.size()}) {}

  /// Another expression would be converted to a temporary, which the iterator would outlive.
  template <class Other>
  LineIterator(const Eigen::SparseMatrixBase<Other>&, Index) = delete;

  LineIterator& operator+=(Index steps) {
    at_ += steps;
    return *this;
  }
  LineIterator& operator-=(Index steps) { return *this += -steps; }
  LineIterator& operator++() { return *this += 1; }
  LineIterator& operator--() { return *this -= 1; }
  LineIterator operator+(Index steps) const { return LineIterator(*this) += steps; }
  LineIterator operator-(Index steps) const { return LineIterator(*this) -= steps; }

  operator bool() const { return Step > 0 ? at_ < stop_ : at_ > stop_; }

  const Scalar& value() const { return values_[at_]; }
  Scalar& valueRef() { return const_cast<Scalar&>(values_[at_]); }
  Position index() const { return places_[at_]; }
  Index outer() const { return line_; }
  Index row() const { return kByRows ? line_ : Index{index()}; }
  Index col() const { return kByRows ? Index{index()} : line_; }

 private:
  LineIterator(const Scalar* values, const Position* places, Index line, Extent extent)
      : values_(values),
        places_(places),
        line_(line),
        at_(Step > 0 ? extent.first : extent.end - 1),
        stop_(Step > 0 ? extent.end : extent.first - 1) {}

  const Scalar* values_ = nullptr;
  const Position* places_ = nullptr;
  Index line_ = 0, at_ = 0, stop_ = 0;
};

// NOLINTBEGIN(bugprone-crtp-constructor-accessibility, bugprone-macro-parentheses): Eigen's classes stand between this
// and Derived, and the macro's arguments are a type and a name.
#define HALF_ARRAY(Element, name)                                \
  const Element* name() const { return this->derived().name(); } \
  Element* name() { return this->derived().name(); }

template <class Derived>
class Compressed : public Members<Derived> {
 public:
  using Base = Members<Derived>;
  EIGEN_GENERIC_PUBLIC_INTERFACE(Eigen::SparseCompressedBase<Derived>)
  using InnerIterator = LineIterator<Derived, 1>;
  using ReverseInnerIterator = LineIterator<Derived, -1>;
  using Base::operator=;

  HALF_ARRAY(Scalar, valuePtr)
  HALF_ARRAY(StorageIndex, innerIndexPtr)
  HALF_ARRAY(StorageIndex, outerIndexPtr)
  HALF_ARRAY(StorageIndex, innerNonZeroPtr)

  bool isCompressed() const { return innerNonZeroPtr() == nullptr; }

  Extent extentOf(Index line) const {
    // A SparseVector has no table of starts.
    if (outerIndexPtr() == nullptr) return {0, this->derived().nonZeros()};
    const Index first = outerIndexPtr()[line];
    return {first, isCompressed() ? Index{outerIndexPtr()[line + 1]} : first + innerNonZeroPtr()[line]};
  }

  Index nonZeros() const {
    const Index lines = this->derived().outerSize();
    if (lines == 0) return 0;
    return isCompressed() ? extentOf(lines - 1).end - extentOf(0).first : Index{innerNonZeros().sum()};
  }

  auto coeffs() { return Eigen::Array<Scalar, Eigen::Dynamic, 1>::Map(valuePtr() + firstCompressed(), nonZeros()); }
  auto coeffs() const {
    return Eigen::Array<Scalar, Eigen::Dynamic, 1>::Map(valuePtr() + firstCompressed(), nonZeros());
  }

  template <class Order = std::less<>>
  void sortInnerIndices(Index first, Index end) {
    Sorter<Order>::run(this->derived(), first, end);
  }
  template <class Order = std::less<>>
  void sortInnerIndices() {
    sortInnerIndices<Order>(0, this->derived().outerSize());
  }
  template <class Order = std::less<>>
  Index innerIndicesAreSorted(Index first, Index end) const {
    return Sorter<Order>::check(this->derived(), first, end);
  }
  template <class Order = std::less<>>
  Index innerIndicesAreSorted() const {
    return innerIndicesAreSorted<Order>(0, this->derived().outerSize());
  }

  /// For Eigen: where a coefficient is stored, or would be.
  template <class Result = Eigen::internal::LowerBoundIndex>
  Result lower_bound(Index row, Index column) const {
    const Extent extent = extentOf(Derived::IsRowMajor ? row : column);
    const Index place = Derived::IsRowMajor ? column : row;
    const StorageIndex* places = innerIndexPtr();
    const Index at = std::lower_bound(places + extent.first, places + extent.end, place) - places;
    return Result(at, at < extent.end && places[at] == place);
  }

 protected:
  using IndexVector = typename Base::IndexVector;

  auto innerNonZeros() { return IndexVector::Map(innerNonZeroPtr(), countedLines()); }
  auto innerNonZeros() const { return IndexVector::Map(innerNonZeroPtr(), countedLines()); }

 private:
  template <class Order>
  using Sorter = Eigen::internal::inner_sort_impl<Derived, Order, Base::IsVectorAtCompileTime != 0>;

  Index countedLines() const { return isCompressed() ? 0 : this->derived().outerSize(); }

  Index firstCompressed() const {
    eigen_assert(isCompressed() && "coeffs() needs a compressed matrix");
    return this->derived().outerSize() == 0 ? 0 : extentOf(0).first;
  }
};

#undef HALF_ARRAY
// NOLINTEND(bugprone-crtp-constructor-accessibility, bugprone-macro-parentheses)

}  // namespace Half::HALF_ISA::internal::sparse

namespace Eigen {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration.
#define HALF_COMPRESSED(parameters, ...)                                                                \
  template <HALF_UNPACK parameters>                                                                     \
  class SparseCompressedBase<Half::internal::First<__VA_ARGS__, Half::internal::IfNarrow<__VA_ARGS__>>> \
      : public Half::internal::sparse::Compressed<__VA_ARGS__> {                                        \
   public:                                                                                              \
    using Half::internal::sparse::Compressed<__VA_ARGS__>::operator=;                                   \
  };
// NOLINTEND(bugprone-macro-parentheses)
HALF_COMPRESSED((class T, int Options, class Position), SparseMatrix<T, Options, Position>)
HALF_COMPRESSED((class T, int Options, class Position), SparseVector<T, Options, Position>)
HALF_COMPRESSED((class X, int Options, class Strides), Map<X, Options, Strides>)
HALF_COMPRESSED((class X, int Options, class Strides), Ref<X, Options, Strides>)
HALF_COMPRESSED((class X, int R, int C), Block<X, R, C, true>)
HALF_COMPRESSED((class X), Transpose<X>)
#undef HALF_COMPRESSED

}  // namespace Eigen

#endif  // HALF_CORE_SPARSE_COMPRESSED_H
