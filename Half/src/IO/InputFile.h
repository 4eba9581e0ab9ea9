// SPDX-License-Identifier: MPL-2.0
// A file that is read at any offset, from any thread.

#ifndef HALF_IO_INPUT_FILE_H
#define HALF_IO_INPUT_FILE_H

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "Input.h"

namespace Half::HALF_ISA::internal::io {

inline std::string lastSystemError() { return std::generic_category().message(errno); }

class InputFile final : public Input {
 public:
  explicit InputFile(std::filesystem::path name) : InputFile(std::move(name), -1) {
    // Without O_NONBLOCK, opening a pipe would wait for a writer.
    descriptor_ = ::open(path().c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status = {};
    if (descriptor_ < 0 || ::fstat(descriptor_, &status) != 0) reject("cannot be opened: " + lastSystemError());
    if (!S_ISREG(status.st_mode)) reject("is not a regular file");
    size_ = status.st_size;
  }
  ~InputFile() override {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  Index size() const override { return size_; }
  bool isStream() const override { return false; }

  void read(Index offset, Index count, void* to) const override {
    for (Index done = 0; done < count;) {
      const Index got = ::pread(descriptor_, static_cast<char*>(to) + done, asSize(count - done), offset + done);
      if (got == 0) reject("was truncated while it was being read");
      if (got < 0 && errno != EINTR) reject("cannot be read: " + lastSystemError());
      if (got > 0) done += got;
    }
  }

  /// For a file that is not in the format that was asked for. Cloning a model's repository often leaves these.
  void rejectIfLfsPointer() const {
    constexpr std::string_view kStart = "version https://git-lfs.";
    constexpr auto kLength = static_cast<Index>(kStart.size());
    if (size_ >= kLength && text(0, kLength, "its start") == kStart) {
      reject("is only a Git LFS pointer; `git lfs pull` fetches the file itself");
    }
  }

 private:
  /// Delegating to this makes the destructor run if the public constructor throws.
  InputFile(std::filesystem::path name, int descriptor) : Input(std::move(name)), descriptor_(descriptor) {}

  int descriptor_;
  Index size_ = 0;
};

}  // namespace Half::HALF_ISA::internal::io

#endif  // HALF_IO_INPUT_FILE_H
