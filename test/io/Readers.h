// SPDX-License-Identifier: MPL-2.0
// What the fuzzers do with a file.

#ifndef HALF_TEST_IO_READERS_H
#define HALF_TEST_IO_READERS_H

#include <Half/Npz>

namespace files {

/// Reads the file in every format, and returns how many arrays loaded. Any failure but a FileError escapes.
inline int readEveryWay(const std::filesystem::path& path) {
  int loaded = 0;
  const auto attempt = [&](const auto& load) {
    try {
      load();
      ++loaded;
    } catch (const Half::FileError&) {  // NOLINT(bugprone-empty-catch): the right answer to most of these files
    }
  };
  attempt([&] { Half::loadNpy<0>(path); });
  attempt([&] { Half::loadNpy<2>(path); });
  attempt([&] { Half::loadNpy<3, float, Eigen::RowMajor>(path); });
  const auto loadAll = [&](const Half::TensorFile& file) {
    for (const Half::TensorInfo& tensor : file.list()) {
      attempt([&] { file.load<0>(tensor.name); });
      attempt([&] { file.load<2>(tensor.name); });
    }
  };
  attempt([&] { loadAll(Half::SafetensorsFile(path)); });
  attempt([&] { loadAll(Half::NpzFile(path)); });
  return loaded;
}

}  // namespace files

#endif  // HALF_TEST_IO_READERS_H
