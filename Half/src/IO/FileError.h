// SPDX-License-Identifier: MPL-2.0
// The exception for a file that cannot be read or written.

#ifndef HALF_IO_FILE_ERROR_H
#define HALF_IO_FILE_ERROR_H

#include "../Backend/InstructionSet.h"

#include <filesystem>
#include <new>
#include <stdexcept>
#include <string>
#include <string_view>

namespace Half {

/// A file is missing, damaged or not what was asked for, or cannot be written. `what()` is its name and the cause.
class FileError : public std::runtime_error {
 public:
  FileError(const std::filesystem::path& path, const std::string& cause)
      : std::runtime_error(path.string() + ": " + cause) {}
};

namespace HALF_ISA::internal::io {

/// Text from a file, made fit for a message: in quotes, short, and without control characters.
inline std::string inQuotes(std::string_view text) {
  constexpr std::size_t kLongest = 200;
  std::string result = "'";
  for (const char c : text.substr(0, kLongest)) result += static_cast<unsigned char>(c) < ' ' ? '?' : c;
  return result + (text.size() > kLongest ? "...'" : "'");
}

/// What `work` returns. A file decides how much memory is needed, so running out is reported as the file's error.
template <class Work>
auto reportingMemory(const std::filesystem::path& path, const std::string& what, const Work& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw FileError(path, "there is not enough memory for " + what);
  }
}

}  // namespace HALF_ISA::internal::io
}  // namespace Half

#endif  // HALF_IO_FILE_ERROR_H
