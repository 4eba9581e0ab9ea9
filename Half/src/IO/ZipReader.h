// SPDX-License-Identifier: MPL-2.0
// A zip archive and its entries, read through libzip.

#ifndef HALF_IO_ZIP_READER_H
#define HALF_IO_ZIP_READER_H

#include <zip.h>

#include <memory>
#include <mutex>

#include "../Cpu/Buffer.h"
#include "InputFile.h"

namespace Half::HALF_ISA::internal::io {

struct DiscardArchive {
  void operator()(zip_t* archive) const { zip_discard(archive); }
};
using ZipHandle = std::unique_ptr<zip_t, DiscardArchive>;

inline std::string spellZipError(int code) {
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  std::string text = zip_error_strerror(&error);
  zip_error_fini(&error);
  return text;
}

struct ZipArchive {
  explicit ZipArchive(const std::filesystem::path& name) : path(name) {
    const InputFile file(path);
    file.rejectIfLfsPointer();
    bytes = file.size();
    int code = ZIP_ER_NOZIP;
    // libzip would take an empty file for an empty archive.
    if (bytes > 0) handle.reset(zip_open(path.c_str(), ZIP_RDONLY, &code));
    if (handle) return;
    file.reject(code == ZIP_ER_NOZIP ? "is not a .npz file, or is truncated: it does not end as a zip archive does"
                                     : "cannot be opened as a zip archive: " + spellZipError(code));
  }

  std::filesystem::path path;
  Index bytes = 0;
  ZipHandle handle;
  /// libzip lets one thread at a time use an archive.
  mutable std::mutex mutex;
};

/// Gives exactly the bytes that the entry declares, and checks their checksum as it reads the last. It holds the
/// archive's lock while it lives.
class ZipEntry final : public Input {
 public:
  ZipEntry(const ZipArchive& archive, zip_uint64_t number, const std::string& name)
      : Input(archive.path.string() + ", entry " + inQuotes(name)),
        lock_(archive.mutex),
        archive_(archive.handle.get()),
        number_(number) {
    zip_stat_t status;
    if (zip_stat_index(archive_, number, 0, &status) != 0) rejectUnreadable(zip_strerror(archive_));
    const bool stored = status.comp_method == ZIP_CM_STORE;
    if (!stored && status.comp_method != ZIP_CM_DEFLATE) {
      reject("is compressed by method " + std::to_string(status.comp_method) + ", not stored or deflated as by NumPy");
    }
    // So that a few bytes cannot ask for all the memory there is.
    if (status.comp_size > asSize(archive.bytes) || status.size > status.comp_size * (stored ? 1 : kBestDeflation)) {
      reject("declares " + std::to_string(status.size) + " bytes, more than the archive can hold");
    }
    size_ = static_cast<Index>(status.size);
  }

  Index size() const override { return size_; }
  bool isStream() const override { return true; }

  void read(Index offset, Index count, void* to) const override {
    if (!stream_ || offset < position_) rewind();
    const cpu::Buffer<char> passed(cpu::lesser(kPiece, offset - position_));
    while (position_ < offset) readPiece(offset - position_, passed.data());
    while (position_ < offset + count)
      readPiece(offset + count - position_, static_cast<char*>(to) + (position_ - offset));
    char extra = 0;
    if (position_ == size_ && take(1, &extra) != 0) {
      reject("expands past the " + std::to_string(size_) + " bytes that it declares");
    }
  }

 private:
  /// Deflate spends at least two bits on a match, of at most 258 bytes.
  static constexpr zip_uint64_t kBestDeflation = 1032;
  /// In bytes: few enough to be still in the cache for their checksum.
  static constexpr Index kPiece = 1 << 18;

  struct Close {
    void operator()(zip_file_t* stream) const { zip_fclose(stream); }
  };

  [[noreturn]] void rejectUnreadable(const std::string& cause) const { reject("cannot be read: " + cause); }

  void rewind() const {
    stream_.reset(zip_fopen_index(archive_, number_, 0));
    if (!stream_) rejectUnreadable(zip_strerror(archive_));
    position_ = 0;
  }

  Index take(Index most, char* to) const {
    const Index got = zip_fread(stream_.get(), to, asSize(most));
    if (got < 0) rejectUnreadable(zip_file_strerror(stream_.get()));
    return got;
  }

  void readPiece(Index most, char* to) const {
    const Index got = take(cpu::lesser(most, kPiece), to);
    if (got == 0) {
      reject("is truncated: it has " + std::to_string(position_) + " of " + std::to_string(size_) + " bytes");
    }
    position_ += got;
  }

  std::lock_guard<std::mutex> lock_;
  zip_t* archive_;
  zip_uint64_t number_;
  Index size_ = 0;
  mutable std::unique_ptr<zip_file_t, Close> stream_;
  mutable Index position_ = 0;
};

}  // namespace Half::HALF_ISA::internal::io

#endif  // HALF_IO_ZIP_READER_H
