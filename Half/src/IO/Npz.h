// SPDX-License-Identifier: MPL-2.0
// Lists, loads and saves NumPy's .npz archives: zip files with a .npy entry for each array.

#ifndef HALF_IO_NPZ_H
#define HALF_IO_NPZ_H

#include <map>

#include "NpyHeader.h"
#include "TensorFile.h"
#include "ZipWriter.h"

namespace Half {
namespace HALF_ISA::internal::io {

inline constexpr std::string_view kNpyEnding = ".npy";

class NpzArchive final : public Catalogue {
 public:
  static std::shared_ptr<const NpzArchive> at(const std::filesystem::path& path) {
    return reportingMemory(path, "its directory", [&] { return std::make_shared<const NpzArchive>(path); });
  }

  explicit NpzArchive(const std::filesystem::path& path) : zip_(path) {
    zip_t* const handle = zip_.handle.get();
    const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(handle, 0));
    for (zip_uint64_t number = 0; number < count; ++number) {
      const char* const entry = zip_get_name(handle, number, 0);
      if (entry == nullptr) throw FileError(path, std::string("cannot be listed: ") + zip_strerror(handle));
      const std::string_view name = entry;
      // macOS's archiver puts a twin of each file, with its attributes, in that folder.
      if (!endsWith(name, kNpyEnding) || name.rfind("__MACOSX/", 0) == 0) continue;
      if (!numbers_.emplace(name.substr(0, name.size() - kNpyEnding.size()), number).second) {
        throw FileError(path, "has two entries called " + inQuotes(name));
      }
    }
    if (count > 0 && numbers_.empty()) throw FileError(path, "is a zip archive, but has no .npy entry");
  }

  std::vector<TensorInfo> list() const override {
    return reportingMemory(zip_.path, "the list of its arrays", [&] {
      std::vector<TensorInfo> arrays;
      for (const auto& item : numbers_) {
        try {
          arrays.push_back(info(item.first));
        } catch (const FileError&) {
          arrays.push_back({item.first, "", {}});
        }
      }
      return arrays;
    });
  }

  bool contains(const std::string& name) const override { return numbers_.count(name) != 0; }

  TensorInfo info(const std::string& name) const override {
    const StoredArray array = open(name).stored;
    return {name, std::string(array.element->safetensorsName), array.shape};
  }

  OpenArray open(const std::string& name) const override {
    const auto found = numbers_.find(name);
    if (found == numbers_.end()) throw FileError(zip_.path, "has no array " + inQuotes(name));
    return reportingMemory(zip_.path, "the header of " + inQuotes(name), [&] {
      const auto entry = std::make_shared<const ZipEntry>(zip_, found->second, name + std::string(kNpyEnding));
      return OpenArray{entry, readNpyHeader(*entry), "its array"};
    });
  }

 private:
  ZipArchive zip_;
  /// The number of each array's entry.
  std::map<std::string, zip_uint64_t> numbers_;
};

}  // namespace HALF_ISA::internal::io

/// An archive of `numpy.savez` or `numpy.savez_compressed`, open for reading. Threads that load from it take turns. An
/// array that cannot be loaded, such as text or a pickled object, is listed with an empty `dtype` and `shape`; `info`
/// and `load` say why.
class NpzFile : public TensorFile {
 public:
  /// Reads the archive's directory only. Throws `FileError`.
  HALF_TAGGED explicit NpzFile(const std::filesystem::path& path) : TensorFile(internal::io::NpzArchive::at(path)) {}
};

/// How `saveNpz` keeps the arrays.
enum class Compression {
  None,     ///< As `numpy.savez`.
  Deflate,  ///< As `numpy.savez_compressed`.
};

/// Saves arrays, each in its own scalar type and order: `saveNpz(path, {{"weight", w}, {"bias", b}})`. Throws
/// `FileError`, and then leaves any earlier file as it was.
HALF_TAGGED inline void saveNpz(const std::filesystem::path& path, const std::vector<NamedTensor>& tensors,
                                Compression compression = Compression::None) {
  namespace io = internal::io;
  io::ZipWriter archive(path);
  std::set<std::string_view> names;
  for (const NamedTensor& tensor : tensors) {
    const std::string& name = tensor.name();
    if (name.find('\0') != std::string::npos)
      throw FileError(path, "the name " + io::inQuotes(name) + " has a zero byte");
    if (!names.insert(name).second) throw FileError(path, "two tensors are called " + io::inQuotes(name));
    const io::HostArray& array = tensor.array();
    archive.add(name + std::string(io::kNpyEnding), io::npyHeader(array), array.data, array.bytes(),
                compression == Compression::Deflate);
  }
  archive.commit();
}

}  // namespace Half

#endif  // HALF_IO_NPZ_H
