// SPDX-License-Identifier: MPL-2.0
// For interop.py: loads each file that is named, and saves it again as half and as float, in both layouts.

#include <Half/Npz>

#include <cstdio>

namespace {

/// Calls `work` with the rank as a constant.
template <class Work>
void withRank(std::size_t rank, const Work& work) {
  if (rank == 0) return work(std::integral_constant<int, 0>());
  if (rank == 1) return work(std::integral_constant<int, 1>());
  work(std::integral_constant<int, 3>());
}

template <class T, int Layout>
std::vector<Half::NamedTensor> loadAll(const Half::TensorFile& file) {
  std::vector<Half::NamedTensor> tensors;
  for (const Half::TensorInfo& info : file.list()) {
    withRank(info.shape.size(),
             [&](auto rank) { tensors.emplace_back(info.name, file.load<rank(), T, Layout>(info.name)); });
  }
  return tensors;
}

/// The name of a .npy file starts with its rank.
template <class T, int Layout>
void copy(const std::filesystem::path& from, const std::string& suffix) {
  const std::string to = from.string() + suffix;
  if (from.extension() == ".npy") {
    return withRank(from.filename().string()[0] - '0',
                    [&](auto rank) { Half::saveNpy(to, Half::loadNpy<rank(), T, Layout>(from)); });
  }
  if (from.extension() == ".npz") {
    const auto compression = std::is_same_v<T, float> ? Half::Compression::Deflate : Half::Compression::None;
    return Half::saveNpz(to, loadAll<T, Layout>(Half::NpzFile(from)), compression);
  }
  const Half::SafetensorsFile file(from);
  Half::saveSafetensors(to, loadAll<T, Layout>(file), file.metadata());
}

}  // namespace

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    copy<Half::half, Eigen::ColMajor>(argv[i], ".float16.F");
    copy<Half::half, Eigen::RowMajor>(argv[i], ".float16.C");
    copy<float, Eigen::ColMajor>(argv[i], ".float32.F");
    copy<float, Eigen::RowMajor>(argv[i], ".float32.C");
  }
}
