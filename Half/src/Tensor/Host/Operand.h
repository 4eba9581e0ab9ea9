// SPDX-License-Identifier: MPL-2.0
// An operand of a tensor operation on the CPU, read in place or computed through Eigen's packets.

#ifndef HALF_TENSOR_HOST_OPERAND_H
#define HALF_TENSOR_HOST_OPERAND_H

#include <cstdint>
#include <type_traits>
#include <vector>

#include "../../Cpu/Buffer.h"
#include "../../Cpu/Source.h"
#include "../Axes.h"
#include "../Children.h"

namespace Half::HALF_ISA::internal::host {

template <class Evaluator>
using ScalarIn = std::remove_const_t<typename Evaluator::Scalar>;

/// In storage order.
template <class Evaluator>
Extents extentsIn(const Evaluator& evaluator) {
  return inOtherOrder(entriesOf(evaluator.dimensions()), int{Evaluator::Layout} == int{Eigen::RowMajor});
}

/// An operand as it was written, and Eigen's evaluator of it.
template <class Xpr, class Evaluator>
struct Input {
  const Xpr& xpr;
  const Evaluator& evaluator;

  Extents extents() const { return extentsIn(evaluator); }
};

template <class Xpr, class Evaluator>
Input<Xpr, Evaluator> inputOf(const Xpr& xpr, const Evaluator& evaluator) {
  return {xpr, evaluator};
}

/// Where the operand's coefficients lie densely in memory, or null.
template <class Evaluator>
const ScalarIn<Evaluator>* dataOf(const Evaluator& evaluator) {
  return evaluator.data();
}

template <class Evaluator>
void evaluateRange(const Evaluator& shared, Index first, Index count, ScalarIn<Evaluator>* out) {
  // A copy for each call, as in Eigen's executors: users' generators keep their state in the evaluator.
  const Evaluator evaluator = shared;  // NOLINT(performance-unnecessary-copy-initialization)
  Index i = 0;
  if constexpr (Evaluator::PacketAccess) {
    constexpr int kSize = Eigen::PacketType<ScalarIn<Evaluator>, Eigen::DefaultDevice>::size;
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
template <class T>
class StoredOperand {
 public:
  template <class Evaluator>
  StoredOperand(const Evaluator& evaluator, const cpu::Workers& workers)
      : data_(dataOf(evaluator)), size_(productOf(extentsIn(evaluator))), buffer_(data_ == nullptr ? size_ : 0) {
    if (data_ != nullptr) return;
    constexpr Index kPiece = 1 << 15;
    data_ = buffer_.data();
    workers.run(divideUp(size_, kPiece), [&](Index piece, int /*thread*/) {
      const Index first = piece * kPiece;
      evaluateRange(evaluator, first, cpu::lesser(kPiece, size_ - first), buffer_.data() + first);
    });
  }

  const T* data() const { return data_; }

 private:
  const T* data_;
  Index size_;
  cpu::Buffer<T> buffer_;
};

/// The memory of every tensor in an expression, however deep it lies under views and maps.
class Footprint {
 public:
  template <class Xpr>
  explicit Footprint(const Xpr& xpr) {
    add(xpr);
  }

  HALF_LAZY bool overlaps(const void* start, std::size_t bytes) const {
    const auto first = reinterpret_cast<std::uintptr_t>(start);
    const auto meets = [&](const Span& span) { return span.begin < first + bytes && first < span.end; };
    return std::any_of(spans_.begin(), spans_.end(), meets);
  }

 private:
  struct Span {
    std::uintptr_t begin, end;
  };

  template <class Xpr>
  void add(const Xpr& xpr) {
    if constexpr (kIsKind<Xpr, Kind::Stored>) {
      const auto begin = reinterpret_cast<std::uintptr_t>(xpr.data());
      spans_.push_back({begin, begin + xpr.size() * sizeof(ScalarOf<Xpr>)});
    } else {
      std::apply([&](const auto&... children) { (this->add(children), ...); }, childrenOf(xpr));
    }
  }

  std::vector<Span> spans_;
};

/// Whether the operand is read from memory that includes some of these bytes. That covers a TensorRef too.
template <class Evaluator>
bool overlaps(const Evaluator& evaluator, const void* start, std::size_t bytes) {
  const auto first = reinterpret_cast<std::uintptr_t>(dataOf(evaluator));
  const auto other = reinterpret_cast<std::uintptr_t>(start);
  return first != 0 && first < other + bytes &&
         other < first + productOf(extentsIn(evaluator)) * sizeof(ScalarIn<Evaluator>);
}

}  // namespace Half::HALF_ISA::internal::host

#endif  // HALF_TENSOR_HOST_OPERAND_H
