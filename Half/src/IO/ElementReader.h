// SPDX-License-Identifier: MPL-2.0
// Reads runs of a stored array's elements, converted, and counts those that overflow.

#ifndef HALF_IO_ELEMENT_READER_H
#define HALF_IO_ELEMENT_READER_H

#include "../Cpu/Buffer.h"
#include "Decode.h"
#include "Input.h"
#include "Shape.h"

namespace Half {

/// What a load does about finite values that are too large for the type that was asked for, and so become infinite.
struct LoadOptions {
  /// Whether the load throws `FileError` if there is one.
  bool throwOnOverflow = false;
  /// If not null, each load sets this to their number, also before it throws because of them.
  Eigen::Index* overflows = nullptr;
};

namespace HALF_ISA::internal::io {

/// Where and how a file holds an array. Whoever makes one has checked it against the size of the file.
struct StoredArray {
  const Element* element = nullptr;
  Shape shape;
  Index offset = 0;
  bool rowMajor = true, bigEndian = false;
};

template <class T>
class ElementReader {
 public:
  ElementReader(const Input& input, const StoredArray& array, const LoadOptions& options)
      : input_(input),
        array_(array),
        options_(options),
        converts_(*array.element != elementOf<T>()),
        staging_(converts_ ? kBatch * array.element->size : 0) {}

  /// `first` counts in the order of the file.
  void operator()(Index first, Index count, T* to) {
    const int size = array_.element->size;
    const Index step = converts_ || array_.bigEndian ? kBatch : count;
    for (Index done = 0; done < count; done += step) {
      const Index batch = cpu::lesser(step, count - done);
      char* const bytes = converts_ ? staging_.data() : reinterpret_cast<char*>(to + done);
      input_.read(array_.offset + (first + done) * size, batch * size, bytes);
      if (array_.bigEndian) swapBytes(bytes, batch, size);
      if (converts_) convert(bytes, batch, to + done);
    }
  }

  /// Once every element has been read. `name` is what messages call the array.
  void reportOverflows(const std::string& name) const {
    if (options_.overflows != nullptr) *options_.overflows = overflows_;
    if (!options_.throwOnOverflow || overflows_ == 0) return;
    input_.reject(name + " has " + std::to_string(overflows_) +
                  (overflows_ == 1 ? " finite value that overflows " : " finite values that overflow ") +
                  std::string(elementOf<T>().numpyName));
  }

 private:
  /// In elements: few enough to stay in the second-level cache between reading and converting.
  static constexpr Index kBatch = 1 << 15;

  void convert([[maybe_unused]] const char* bytes, [[maybe_unused]] Index count, [[maybe_unused]] T* to) {
    if constexpr (!std::is_integral_v<T>) {
      convertElements(*array_.element, bytes, count, to);
      if (options_.throwOnOverflow || options_.overflows != nullptr) {
        overflows_ += countOverflows(*array_.element, bytes, count, to);
      }
    }
  }

  const Input& input_;
  const StoredArray& array_;
  LoadOptions options_;
  bool converts_;
  cpu::Buffer<char> staging_;
  Index overflows_ = 0;
};

}  // namespace HALF_ISA::internal::io
}  // namespace Half

#endif  // HALF_IO_ELEMENT_READER_H
