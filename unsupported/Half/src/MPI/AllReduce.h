// SPDX-License-Identifier: MPL-2.0
// The exact sum of arrays of halves over all ranks.

#ifndef HALF_MPI_ALL_REDUCE_H
#define HALF_MPI_ALL_REDUCE_H

#include <algorithm>
#include <cstdint>
#include <vector>

#include "../../../../Half/src/Cpu/Reduce.h"
#include "../../../../Half/src/Cpu/Reduce/Sums.h"
#include "../../../../Half/src/Shape/ShortList.h"
#include "Datatype.h"

namespace Half {
namespace HALF_ISA::internal::mpi {

/// No partial sum travels, since an exact one would be four times the size of a half. Each rank is sent every term of
/// its share of the elements, sums them, and sends the rounded results to all.
class AllReduce {
 public:
  AllReduce(std::int64_t count, MPI_Comm communicator, int arrays)
      : type_(mpiDatatype()), communicator_(communicator), count_(count) {
    int joinsTwoGroups = 0;
    if (communicator != MPI_COMM_NULL) check(MPI_Comm_test_inter(communicator, &joinsTwoGroups), kAction);
    if (communicator == MPI_COMM_NULL || joinsTwoGroups != 0) reject("the communicator must be an intracommunicator");
    check(MPI_Comm_rank(communicator, &rank_), kAction);
    check(MPI_Comm_size(communicator, &ranks_), kAction);

    // Every rank sees every call, so all of them throw rather than some waiting for ever.
    const Call ours = {count, arrays};
    calls_.resize(ranks_);
    check(MPI_Allgather(&ours, 2, MPI_INT64_T, calls_.data(), 2, MPI_INT64_T, communicator), kAction);
    for (int rank = 0; rank < ranks_; ++rank) {
      const Call& call = calls_[rank];
      if (call.count < 0 || call.arrays < 0) reject("rank " + std::to_string(rank) + " gave a negative number");
      if (call.count != calls_[0].count) {
        reject("the count is " + std::to_string(calls_[0].count) + " on rank 0 and " + std::to_string(call.count) +
               " on rank " + std::to_string(rank));
      }
      terms_ += call.arrays;
      mostArrays_ = cpu::greater(mostArrays_, call.arrays);
    }
  }

  void run(half* data) const {
    constexpr Index kScratch = Index{1} << 20;
    const Index share = cpu::lesser(divideUp(count_, ranks_), cpu::greater(1, kScratch / cpu::greater(terms_, ranks_)));
    const cpu::Buffer<half> scratch(share * cpu::greater(terms_, 1));
    std::vector<int> starts(ranks_), sizes(ranks_);
    for (Index first = 0; first < count_; first += share * ranks_) {
      for (int rank = 0; rank < ranks_; ++rank) {
        starts[rank] = static_cast<int>(cpu::lesser(rank * share, count_ - first));
        sizes[rank] = static_cast<int>(cpu::lesser(share, count_ - first - starts[rank]));
      }
      collectTerms(data + first, starts, sizes, scratch.data());
      sumTerms(scratch.data(), sizes[rank_], data + first + starts[rank_]);
      check(MPI_Allgatherv(MPI_IN_PLACE, 0, type_, data + first, sizes.data(), starts.data(), type_, communicator_),
            kAction);
    }
  }

 private:
  struct Call {
    std::int64_t count, arrays;
  };
  static constexpr const char* kAction = "allReduceSum";

  [[noreturn]] static void reject(const std::string& cause) { throw std::invalid_argument(kAction + (": " + cause)); }

  /// Receives this rank's share of every array, one after another.
  void collectTerms(const half* data, const std::vector<int>& starts, const std::vector<int>& sizes, half* to) const {
    const std::vector<int> nothing(ranks_);
    std::vector<int> places(ranks_), lengths(ranks_);
    int filled = 0;
    for (Index array = 0; array < mostArrays_; ++array) {
      for (int rank = 0; rank < ranks_; ++rank) {
        places[rank] = filled;
        lengths[rank] = array < calls_[rank].arrays ? sizes[rank_] : 0;
        filled += lengths[rank];
      }
      const bool sends = array < calls_[rank_].arrays;
      check(MPI_Alltoallv(data + (sends ? array * count_ : 0), (sends ? sizes : nothing).data(), starts.data(), type_,
                          to, lengths.data(), places.data(), type_, communicator_),
            kAction);
    }
  }

  void sumTerms(const half* terms, Index size, half* sums) const {
    cpu::ReductionShape shape;
    shape.append(size, 1, false);
    shape.append(terms_, size, true);
    cpu::reduce<cpu::SumReducer>(cpu::Source{terms, {}}, shape, sums);
    // Which NaN a sum gives depends on the order of its terms, and on the CPU.
    for (Index i = 0; i < size; ++i) sums[i] = isNan(sums[i].bits()) ? half::fromBits(kQuietNan) : sums[i];
  }

  MPI_Datatype type_;
  MPI_Comm communicator_;
  int rank_ = 0, ranks_ = 0;
  Index count_, terms_ = 0, mostArrays_ = 0;
  std::vector<Call> calls_;
};

}  // namespace HALF_ISA::internal::mpi

/// Replaces each of `count` halves in host memory by its sum over all ranks: exact, then rounded once, like Eigen's
/// `sum()` of the same terms. Every rank calls it, with the same count, or all throw std::invalid_argument.
///
/// A rank may hold any number of `arrays` of `count` terms, one after another. The sum of them all replaces the first,
/// for which there must be room even if `arrays` is 0. Its bits do not depend on how the ranks share the arrays.
inline void allReduceSum(half* data, std::int64_t count, MPI_Comm communicator, int arrays = 1) {
  internal::mpi::AllReduce(count, communicator, arrays).run(data);
}

}  // namespace Half

#endif  // HALF_MPI_ALL_REDUCE_H
