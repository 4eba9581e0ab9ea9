// SPDX-License-Identifier: MPL-2.0
// Reads an array of a file into a tensor on the host or on a GPU, for any format.

#ifndef HALF_IO_LOAD_H
#define HALF_IO_LOAD_H

#include <sys/mman.h>

#include <memory>

#include "../../Tensor"
#include "Boxes.h"
#include "ElementReader.h"

namespace Half::HALF_ISA::internal::io {

/// An array that is about to be loaded.
struct OpenArray {
  std::shared_ptr<const Input> input;
  StoredArray stored;
  /// What messages call it.
  std::string name;

  Extents extents() const { return storageExtents(stored.shape, stored.rowMajor); }
  bool isInOtherOrder(int layout) const {
    return ((layout & Eigen::RowMajor) != 0) != stored.rowMajor && orderMatters(extents());
  }
};

/// The size of each of the two buffers that boxes pass through.
inline constexpr Index kBoxBytes = Index{32} << 20;

/// Page faults are most of the time that it takes to read a cached file into fresh memory.
inline void askForHugePages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_HUGEPAGE)
  constexpr std::size_t kHugePage = std::size_t{1} << 21;
  const std::size_t before = (0 - reinterpret_cast<std::uintptr_t>(memory)) % kHugePage;
  if (bytes < before + kHugePage) return;
  ::madvise(static_cast<char*>(memory) + before, (bytes - before) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

/// Throws unless the array can become a tensor of this rank and scalar.
template <int Rank, class T>
Eigen::array<Eigen::Index, Rank> checkedDimensions(const OpenArray& array) {
  static_assert(std::is_same_v<T, half> || (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>),
                "a file is loaded as half, float, double, or the integer type that it holds");
  static_assert(Rank <= kMaxRank, "the rank is too high");
  const Shape& shape = array.stored.shape;
  if (shape.size() != std::size_t{Rank}) {
    array.input->reject(array.name + " has the shape " + spellShape(shape) + ", of rank " +
                        std::to_string(shape.size()) + ", but rank " + std::to_string(Rank) + " was asked for");
  }
  if (std::is_integral_v<T> && *array.stored.element != elementOf<T>()) {
    array.input->reject(array.name + " holds " + std::string(array.stored.element->numpyName) + ", but " +
                        std::string(elementOf<T>().numpyName) + " was asked for; only half, float and double convert");
  }
  Eigen::array<Eigen::Index, Rank> dimensions = {};
  if constexpr (Rank > 0) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) dimensions[axis] = shape[axis];
  }
  return dimensions;
}

template <class T>
void readToHost(const OpenArray& array, int layout, const LoadOptions& options, T* to) {
  const Extents extents = array.extents();
  askForHugePages(to, asSize(productOf(extents)) * sizeof(T));
  ElementReader<T> read(*array.input, array.stored, options);
  if (!array.isInOtherOrder(layout)) {
    read(0, productOf(extents), to);
  } else if (!array.input->isStream()) {
    reorder(extents, read, to);
  } else {
    const auto write = [&](Index first, Index count, const T* from) { std::copy_n(from, count, to + first); };
    reorderInBoxes<T>(extents, kBoxBytes / sizeof(T), 1, read, write);
  }
  read.reportOverflows(array.name);
}

template <int Rank, class T, int Layout>
Eigen::Tensor<T, Rank, Layout> load(const OpenArray& array, const LoadOptions& options) {
  [[maybe_unused]] const auto dimensions = checkedDimensions<Rank, T>(array);
  return reportingMemory(array.input->path(), array.name + " of shape " + spellShape(array.stored.shape), [&] {
    Eigen::Tensor<T, Rank, Layout> tensor;
    if constexpr (Rank > 0) tensor.resize(dimensions);
    readToHost(array, Layout, options, tensor.data());
    return tensor;
  });
}

/// For a destination that takes runs through `write(first, count, from)`, at a few microseconds each.
template <class T, class Write>
void readInRuns(const OpenArray& array, int layout, const LoadOptions& options, const Write& write) {
  // In elements. Longer writes make shorter reads, with gaps between them that a stream has to pass over.
  constexpr Index kShortestWrite = 8192, kShortestWriteFromStream = 256;
  constexpr Index kVolume = kBoxBytes / sizeof(T);
  const Extents extents = array.extents();
  ElementReader<T> read(*array.input, array.stored, options);
  if (array.isInOtherOrder(layout)) {
    const Index shortestWrite = array.input->isStream() ? kShortestWriteFromStream : kShortestWrite;
    reorderInBoxes<T>(extents, kVolume, shortestWrite, read, write);
  } else if (productOf(extents) > 0) {
    reorderInBoxes<T>({productOf(extents)}, kVolume, 1, read, write);
  }
  read.reportOverflows(array.name);
}

#if defined(EIGEN_USE_GPU)
template <int Rank, class T, int Layout>
DeviceTensor<T, Rank, Layout> load(const OpenArray& array, const Eigen::GpuDevice& device, const LoadOptions& options) {
  DeviceTensor<T, Rank, Layout> tensor(device, checkedDimensions<Rank, T>(array));
  // As in DeviceTensor::upload, ordinary memory may be reused as soon as its copy is queued.
  const auto write = [&](Index first, Index count, const T* from) {
    gpu::copyBytes(tensor.data() + first, from, asSize(count) * sizeof(T), device.stream(), "copying to the GPU");
  };
  reportingMemory(array.input->path(), "the buffers of " + array.name,
                  [&] { readInRuns<T>(array, Layout, options, write); });
  return tensor;
}
#endif

}  // namespace Half::HALF_ISA::internal::io

#endif  // HALF_IO_LOAD_H
