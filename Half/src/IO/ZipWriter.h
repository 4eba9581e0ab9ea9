// SPDX-License-Identifier: MPL-2.0
// A zip archive, written by libzip into an OutputFile, so that it appears whole or not at all.

#ifndef HALF_IO_ZIP_WRITER_H
#define HALF_IO_ZIP_WRITER_H

#include <exception>
#include <list>

#include "OutputFile.h"
#include "ZipReader.h"

namespace Half::HALF_ISA::internal::io {

class ZipWriter {
 public:
  explicit ZipWriter(const std::filesystem::path& path) : path_(path), file_(path) {
    zip_source_t* const source = zip_source_function_create(serve, this, nullptr);
    if (source != nullptr) archive_.reset(zip_open_from_source(source, ZIP_CREATE | ZIP_TRUNCATE, nullptr));
    if (archive_) return;
    zip_source_free(source);
    throw FileError(path_, "cannot be written: libzip could not start an archive");
  }

  /// An entry of `header` and then `count` bytes at `data`, which must stay until `commit`.
  void add(const std::string& name, std::string header, const void* data, Index count, bool deflated) {
    // zlib's default, which NumPy uses. libzip's is the slowest.
    constexpr zip_uint32_t kDeflateLevel = 6;
    constexpr std::size_t kLongestName = 0xFFFF;
    if (name.size() > kLongestName)
      throw FileError(path_, "the name " + inQuotes(name) + " is too long for an archive");
    std::string& kept = headers_.emplace_back(std::move(header));
    const zip_buffer_fragment_t parts[] = {{reinterpret_cast<zip_uint8_t*>(kept.data()), kept.size()},
                                           {static_cast<zip_uint8_t*>(const_cast<void*>(data)), asSize(count)}};
    zip_source_t* const source = zip_source_buffer_fragment(archive_.get(), parts, count > 0 ? 2 : 1, 0);
    check(source != nullptr);
    const zip_int64_t number = zip_file_add(archive_.get(), name.c_str(), source, ZIP_FL_ENC_UTF_8);
    if (number < 0) {
      zip_source_free(source);
      throw FileError(path_, "cannot have an entry " + inQuotes(name) +
                                 ", whose name must be UTF-8: " + zip_strerror(archive_.get()));
    }
    check(zip_set_file_compression(archive_.get(), static_cast<zip_uint64_t>(number),
                                   deflated ? ZIP_CM_DEFLATE : ZIP_CM_STORE, deflated ? kDeflateLevel : 0) == 0);
  }

  void commit() {
    if (headers_.empty()) {
      // libzip writes nothing for an archive without entries. That is a closing record, with all its fields zero.
      constexpr std::size_t kFieldBytes = 18;
      file_.write("PK\5\6" + std::string(kFieldBytes, '\0'));
    } else {
      check(zip_close(archive_.get()) == 0);
      [[maybe_unused]] const zip_t* const freedByClosing = archive_.release();
    }
    file_.commit();
  }

 private:
  void check(bool succeeded) const {
    if (failure_) std::rethrow_exception(failure_);
    if (!succeeded) throw FileError(path_, std::string("cannot be written: ") + zip_strerror(archive_.get()));
  }

  /// An exception must not pass through libzip, so it waits for `check`.
  static zip_int64_t serve(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    auto& writer = *static_cast<ZipWriter*>(self);
    try {
      return writer.obey(command, data, length);
    } catch (...) {
      writer.failure_ = std::current_exception();
      return -1;
    }
  }

  /// To libzip this is a file that is empty so far, so there is nothing to do for most commands.
  zip_int64_t obey(zip_source_cmd_t command, void* data, zip_uint64_t length) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_WRITE:
        file_.write(data, static_cast<Index>(length));
        return static_cast<zip_int64_t>(length);
      case ZIP_SOURCE_SEEK_WRITE: {
        const auto& to = *static_cast<const zip_source_args_seek_t*>(data);
        file_.seek(to.offset, to.whence);
        return 0;
      }
      case ZIP_SOURCE_TELL_WRITE:
        return file_.seek(0, SEEK_CUR);
      case ZIP_SOURCE_ERROR: {
        const zip_error_t error = {ZIP_ER_WRITE, 0, nullptr};
        return zip_error_to_data(&error, data, length);
      }
      default:
        return 0;
    }
  }

  std::filesystem::path path_;
  OutputFile file_;
  std::exception_ptr failure_;
  std::list<std::string> headers_;
  /// Last, because discarding it still calls `serve`.
  ZipHandle archive_;
};

}  // namespace Half::HALF_ISA::internal::io

#endif  // HALF_IO_ZIP_WRITER_H
