// SPDX-License-Identifier: MPL-2.0
// A file that appears whole or not at all.

#ifndef HALF_IO_OUTPUT_FILE_H
#define HALF_IO_OUTPUT_FILE_H

#include <cstdio>
#include <random>

#include "InputFile.h"

namespace Half::HALF_ISA::internal::io {

/// Writes a temporary file beside the destination. `commit` renames it; without that, it is removed.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path) : path_(std::move(path)), target_(path_) {
    followLinks();
    struct stat old = {};
    const bool exists = ::stat(target_.c_str(), &old) == 0;
    // A rename would replace a device or a read-only file as readily as any other.
    if (exists && !S_ISREG(old.st_mode)) throw FileError(path_, "is not a regular file");
    check(exists ? ::access(target_.c_str(), W_OK) == 0 : errno == ENOENT);

    std::random_device entropy;
    temporary_ = target_.parent_path() / (".half-" + std::to_string(entropy()) + std::to_string(entropy()) + ".tmp");
    descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
    check(descriptor_ >= 0);
    if (exists) inherit(old);
  }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() {
    if (descriptor_ >= 0) ::close(descriptor_);
    if (!temporary_.empty()) ::unlink(temporary_.c_str());
  }

  void write(const void* from, Index count) {
    for (Index done = 0; done < count;) {
      const Index put = ::write(descriptor_, static_cast<const char*>(from) + done, asSize(count - done));
      check(put > 0 || errno == EINTR);
      if (put > 0) done += put;
    }
  }

  void write(const std::string& text) { write(text.data(), static_cast<Index>(text.size())); }

  /// As `lseek`.
  Index seek(Index offset, int whence) {
    const Index position = ::lseek(descriptor_, offset, whence);
    check(position >= 0);
    return position;
  }

  void commit() {
    // Otherwise a power cut could leave the new name on a file whose contents never reached the disk.
    check(::fsync(descriptor_) == 0);
    check(::close(std::exchange(descriptor_, -1)) == 0);
    check(std::rename(temporary_.c_str(), target_.c_str()) == 0);
    temporary_.clear();
  }

 private:
  void check(bool succeeded) const {
    if (!succeeded) throw FileError(path_, "cannot be written: " + lastSystemError());
  }

  /// Only root may give a file away, though its group may still be ours to set, and some file systems have neither
  /// owners nor permissions. None of that is a reason to fail.
  void inherit(const struct stat& old) const {
    constexpr auto kSameUser = static_cast<uid_t>(-1);
    for (const uid_t user : {old.st_uid, kSameUser}) {
      if (::fchown(descriptor_, user, old.st_gid) == 0) break;
    }
    static_cast<void>(::fchmod(descriptor_, old.st_mode & 0777));
  }

  /// So that a symbolic link stays one, even if its target does not exist yet. `stat` reports a loop.
  void followLinks() {
    constexpr int kLongestChain = 40;
    std::error_code notALink;
    for (int link = 0; link < kLongestChain; ++link) {
      const std::filesystem::path next = std::filesystem::read_symlink(target_, notALink);
      if (notALink) return;
      target_ = target_.parent_path() / next;
    }
  }

  std::filesystem::path path_, target_, temporary_;
  int descriptor_ = -1;
};

}  // namespace Half::HALF_ISA::internal::io

#endif  // HALF_IO_OUTPUT_FILE_H
