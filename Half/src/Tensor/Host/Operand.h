// SPDX-License-Identifier: MPL-2.0
// An operand of a tensor operation on the CPU, read in place or computed through Eigen's packets.

#ifndef HALF_TENSOR_HOST_OPERAND_H
#define HALF_TENSOR_HOST_OPERAND_H

#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "../../Cpu/Buffer.h"
#include "../../Cpu/Source.h"
#include "../../Shape/ShortList.h"
#include "../Traits.h"

namespace Half::internal::host {

/// A tensor's extents in the order of its indices, and the strides that it has when it is dense.
struct DenseShape {
  ShortList<Index> extents, strides;
  bool rowMajor;
  Index size = 1;

  DenseShape(const ShortList<Index>& sizes, bool isRowMajor) : extents(sizes), strides(sizes), rowMajor(isRowMajor) {
    for (int i = 0; i < rank(); ++i) {
      strides[axisAt(i)] = size;
      size *= extents[axisAt(i)];
    }
  }

  int rank() const { return extents.size(); }

  /// The axis that is `place`-th fastest in memory.
  int axisAt(int place) const { return rowMajor ? rank() - 1 - place : place; }

  /// Records in `taken` an axis that the user named, which must exist and be new.
  void claim(const char* operation, Index axis, ShortList<Index>& taken) const {
    if (axis < 0 || axis >= rank() || taken.contains(axis)) {
      throw std::invalid_argument(
          std::string(operation) + ": axis " + std::to_string(axis) +
          (taken.contains(axis) ? " is named twice" : " is not one of a tensor of rank " + std::to_string(rank())));
    }
    taken.push(axis);
  }
};

/// The entries of any of Eigen's lists of axes or extents.
template <class List>
ShortList<Index> listOf([[maybe_unused]] const List& list) {
  constexpr int kCount = Eigen::internal::array_size<List>::value;
  static_assert(kCount <= kMaxRank, "too many axes");
  ShortList<Index> entries;
  if constexpr (kCount > 0) {
    for (int i = 0; i < kCount; ++i) entries.push(list[i]);
  }
  return entries;
}

template <class Evaluator>
DenseShape shapeOf(const Evaluator& evaluator) {
  return {listOf(evaluator.dimensions()), int{Evaluator::Layout} == int{Eigen::RowMajor}};
}

/// Where the operand's coefficients lie densely in memory, or null.
template <class Evaluator>
const half* dataOf(const Evaluator& evaluator) {
  return evaluator.data();
}

template <class Evaluator>
void evaluateRange(const Evaluator& shared, Index first, Index count, half* out) {
  // A copy for each call, as in Eigen's executors: random generators keep their state in the evaluator.
  const Evaluator evaluator = shared;
  Index i = 0;
  if constexpr (Evaluator::PacketAccess) {
    constexpr int kSize = Eigen::internal::unpacket_traits<typename Evaluator::PacketReturnType>::size;
    for (; i + kSize <= count; i += kSize) {
      Eigen::internal::pstoreu(out + i, evaluator.template packet<Eigen::Unaligned>(first + i));
    }
  }
  for (; i < count; ++i) out[i] = evaluator.coeff(first + i);
}

/// Calls `use` with the operand as a cpu::Source.
template <class Evaluator, class Use>
void withSource(const Evaluator& evaluator, const Use& use) {
  const auto fill = [&](Index first, Index count, half* out) { evaluateRange(evaluator, first, count, out); };
  use(cpu::Source{dataOf(evaluator), fill});
}

/// The whole operand in memory: its own if it has any, else a buffer that lives as long as this does.
class StoredOperand {
 public:
  template <class Evaluator>
  StoredOperand(const Evaluator& evaluator, const cpu::Workers& workers)
      : data_(dataOf(evaluator)), size_(shapeOf(evaluator).size), buffer_(data_ == nullptr ? size_ : 0) {
    if (data_ != nullptr) return;
    constexpr Index kPiece = 1 << 15;
    data_ = buffer_.data();
    workers.run(cpu::ceilDivide(size_, kPiece), [&](Index piece, int /*thread*/) {
      const Index first = piece * kPiece;
      evaluateRange(evaluator, first, cpu::lesser(kPiece, size_ - first), buffer_.data() + first);
    });
  }

  const half* data() const { return data_; }

 private:
  const half* data_;
  Index size_;
  cpu::Buffer<half> buffer_;
};

/// Whether the operand is read from memory that includes some of these bytes.
template <class Evaluator>
bool overlaps(const Evaluator& evaluator, const void* start, std::size_t bytes) {
  const auto first = reinterpret_cast<std::uintptr_t>(dataOf(evaluator));
  const auto other = reinterpret_cast<std::uintptr_t>(start);
  return first != 0 && first < other + bytes && other < first + shapeOf(evaluator).size * sizeof(half);
}

}  // namespace Half::internal::host

#endif  // HALF_TENSOR_HOST_OPERAND_H
