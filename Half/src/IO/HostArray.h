// SPDX-License-Identifier: MPL-2.0
// Any matrix, array, tensor or expression as contiguous elements that a file can be written from.

#ifndef HALF_IO_HOST_ARRAY_H
#define HALF_IO_HOST_ARRAY_H

#include <memory>

#include "../../Tensor"
#include "Element.h"
#include "OutputFile.h"
#include "Reorder.h"
#include "Shape.h"

namespace Half::HALF_ISA::internal::io {

struct HostArray {
  const Element* element;
  Shape shape;
  bool rowMajor;
  const void* data;
  /// Null where the elements are the caller's.
  std::shared_ptr<const void> owner;

  Index bytes() const { return productOf(storageExtents(shape, rowMajor)) * element->size; }
};

template <class X>
using HasData = decltype(std::declval<const X&>().data());
template <class X>
using HasDownload = decltype(std::declval<const X&>().download());
template <template <class> class Trait, class X, class = void>
inline constexpr bool kSatisfies = false;
template <template <class> class Trait, class X>
inline constexpr bool kSatisfies<Trait, X, std::void_t<Trait<X>>> = true;

/// Tensor, TensorFixedSize and TensorMap. A TensorRef has data() too, but may stand for an expression.
template <class X>
inline constexpr bool kIsStoredTensor = kSatisfies<HasData, X>;
template <class Plain>
inline constexpr bool kIsStoredTensor<Eigen::TensorRef<Plain>> = false;

template <class X>
inline constexpr bool kIsTensorMap = false;
template <class Plain, int Options, template <class> class Pointer>
inline constexpr bool kIsTensorMap<Eigen::TensorMap<Plain, Options, Pointer>> = true;

/// Refers to a matrix or tensor whose elements are contiguous.
template <class X>
HostArray referTo(const X& x) {
  const Element* element = &elementOf<std::remove_const_t<typename X::Scalar>>();
  if constexpr (!kIsMatrix<X>) {
    const Extents dimensions = entriesOf(x.dimensions());
    return {element, Shape(dimensions.begin(), dimensions.end()), kIsRowMajor<X>, x.data(), nullptr};
  } else {
    return {element, X::IsVectorAtCompileTime ? Shape{x.size()} : Shape{x.rows(), x.cols()}, X::IsRowMajor != 0,
            x.data(), nullptr};
  }
}

template <class Plain, class X>
HostArray evaluated(X&& x) {
  const auto owner = std::make_shared<const Plain>(std::forward<X>(x));
  HostArray array = referTo(*owner);
  array.owner = owner;
  return array;
}

/// Refers to contiguous elements that outlive the argument. Otherwise it takes them over, or evaluates them.
template <class Argument>
HostArray hostArray(Argument&& x) {
  using X = std::decay_t<Argument>;
  constexpr bool kNamed = std::is_lvalue_reference_v<Argument>;
  if constexpr (kIsMatrix<X>) {
    using Plain = typename X::PlainObject;
    if constexpr ((X::Flags & Eigen::DirectAccessBit) != 0 &&
                  (kNamed || std::is_same_v<X, Eigen::Map<Plain>> || std::is_same_v<X, Eigen::Map<const Plain>>)) {
      if (x.innerStride() == 1 && (x.outerSize() == 1 || x.outerStride() == x.innerSize())) return referTo(x);
    }
    return evaluated<Plain>(std::forward<Argument>(x));
  } else if constexpr (kSatisfies<HasDownload, X>) {
    return hostArray(x.download());
  } else if constexpr (kIsStoredTensor<X> && (kNamed || kIsTensorMap<X>)) {
    return referTo(x);
  } else {
    constexpr int kLayout = kIsRowMajor<X> ? Eigen::RowMajor : Eigen::ColMajor;
    return evaluated<Eigen::Tensor<ScalarOf<X>, kRankOf<X>, kLayout>>(std::forward<Argument>(x));
  }
}

/// Takes a copy of the array if it is column-major.
inline void writeRowMajor(OutputFile& file, const HostArray& array) {
  const Extents extents = storageExtents(array.shape, array.rowMajor);
  if (array.rowMajor || !orderMatters(extents)) return file.write(array.data, array.bytes());
  const auto writeAs = [&](auto word) {
    using Word = decltype(word);
    if (array.element->size != sizeof word) return;
    const auto fetch = [&](Index first, Index count, Word* to) {
      std::memcpy(to, static_cast<const Word*>(array.data) + first, asSize(count) * sizeof word);
    };
    const cpu::Buffer<Word> copy(productOf(extents));
    reorder(extents, fetch, copy.data());
    file.write(copy.data(), array.bytes());
  };
  writeAs(std::uint8_t{}), writeAs(std::uint16_t{}), writeAs(std::uint32_t{}), writeAs(std::uint64_t{});
}

}  // namespace Half::HALF_ISA::internal::io

#endif  // HALF_IO_HOST_ARRAY_H
