// SPDX-License-Identifier: MPL-2.0
// <Half/Npz> on its own archives, whole and damaged. interop.py exchanges archives with NumPy.

#include <Half/Npz>

#include "Support.h"
#include "support/Scratch.h"

namespace {

namespace fs = std::filesystem;
using namespace files;
using doctest::Contains;
using Half::Compression;
using support::Scratch;

const Eigen::Matrix<float, 2, 3> kColumns{{1, 2, 3}, {4, 5, 6}};

/// An archive of any entries at all.
void zip(const fs::path& path, const std::vector<std::pair<std::string, std::string>>& entries) {
  Half::internal::io::ZipWriter writer(path);
  for (const auto& [name, bytes] : entries) writer.add(name, bytes, nullptr, 0, true);
  writer.commit();
}

/// Changes the size that an archive's only entry declares, in its own header and in the directory.
std::string declaring(std::string archive, std::size_t size) {
  constexpr std::size_t kInHeader = 22, kInDirectory = 24;
  const std::string field = bytesOf<std::uint32_t>({static_cast<std::uint32_t>(size)});
  archive.replace(archive.rfind("PK\1\2") + kInDirectory, field.size(), field);
  return archive.replace(kInHeader, field.size(), field);
}

TEST_CASE_FIXTURE(Scratch, "an archive is saved, listed, and loaded by name") {
  const Eigen::Matrix<float, 2, 3, Eigen::RowMajor> rows = kColumns;
  for (const Compression compression : {Compression::None, Compression::Deflate}) {
    Half::saveNpz(folder / "a.npz", {{"rows", rows}, {"columns", kColumns}, {"none", Eigen::MatrixXf(0, 7)}},
                  compression);
    const Half::NpzFile file(folder / "a.npz");
    const auto arrays = file.list();
    REQUIRE(arrays.size() == 3);
    CHECK((arrays[0].name == "columns" && arrays[0].dtype == "F32" &&
           arrays[0].shape == std::vector<Eigen::Index>{2, 3}));
    CHECK((file.contains("rows") && !file.contains("row")));
    CHECK((isOneToSix(file.load<2>("rows")) && isOneToSix(file.load<2>("columns"))));
    CHECK(file.load<2>("none").dimension(1) == 7);
    CHECK(errorOf([&] { file.load<2>("row"); }) == Contains("a.npz: has no array 'row'"));
    CHECK(errorOf([&] { file.load<0>("rows"); }) ==
          Contains("a.npz, entry 'rows.npy': its array has the shape (2, 3)"));
  }
}

TEST_CASE_FIXTURE(Scratch, "entries that are not arrays of numbers do not spoil the others") {
  const std::string good = npy(dictionary("<f2", "(2, 3)"), kSix);
  zip(folder / "a.npz", {{"a.npy", good},
                         {"names.npy", npy(dictionary("<U1", "(1,)"), "abcd")},
                         {"README", "text"},
                         {"__MACOSX/._a.npy", "x"}});
  const Half::NpzFile file(folder / "a.npz");
  REQUIRE(file.list().size() == 2);
  CHECK((file.list()[1].name == "names" && file.list()[1].dtype.empty()));
  CHECK(errorOf([&] { file.info("names"); }) == Contains("holds the type '<U1'"));
  CHECK(isOneToSix(file.load<2>("a")));
}

TEST_CASE_FIXTURE(Scratch, "a bad archive is named, with the cause") {
  const auto errorFor = [&](const std::string& bytes) {
    return errorOf([&] { Half::NpzFile(write("b.npz", bytes)).load<2>("a"); });
  };
  const auto holding = [&](const std::string& name, const std::string& bytes) {
    zip(folder / "a.npz", {{name, bytes}});
    return read("a.npz");
  };
  const std::string array = npy(dictionary("<f2", "(2, 3)"), kSix), good = holding("a.npy", array);
  CHECK(errorFor(good) == "no error");
  CHECK(errorFor(array) == Contains("b.npz: is not a .npz file"));
  CHECK(errorFor(holding("data.pkl", "x")) == Contains("has no .npy entry"));
  CHECK(errorFor(declaring(holding("a.npy", array + std::string(1 << 20, '\0')), array.size())) ==
        Contains("expands past the"));
  CHECK(errorFor(declaring(holding("a.npy", array.substr(0, array.size() - 2)), array.size())) ==
        Contains("entry 'a.npy'"));
  CHECK(errorFor(declaring(good, 4'000'000'000)) == Contains("declares 4000000000 bytes, more than the archive can"));
  for (std::size_t size = 0; size < good.size(); ++size) CHECK(errorFor(good.substr(0, size)) == Contains("b.npz: "));

  Half::saveNpz(folder / "a.npz", {{"a", kColumns}});
  std::string flipped = read("a.npz");
  flipped[flipped.find(bytesOf<float>({5}))] = 1;
  CHECK(errorFor(flipped) == Contains("CRC error"));
}

TEST_CASE_FIXTURE(Scratch, "a damaged archive gives the right values or throws FileError") {
  std::mt19937 random(19);
  int loaded = 0;
  for (const Compression compression : {Compression::None, Compression::Deflate}) {
    Half::saveNpz(folder / "a.npz", {{"a", kColumns}}, compression);
    const std::string good = read("a.npz");
    for (int trial = 0; trial < 500; ++trial) {
      std::string bytes = good;
      bytes[random() % bytes.size()] = static_cast<char>(random());
      const auto load = [&] { CHECK(isOneToSix(Half::NpzFile(write("b.npz", bytes)).load<2>("a"))); };
      loaded += errorOf(load) == "no error" ? 1 : 0;
    }
  }
  // Dates, attributes and the fields that an archive has twice do not matter.
  CHECK((loaded > 50 && loaded < 700));
}

TEST_CASE_FIXTURE(Scratch, "an archive that cannot be saved leaves the good file, and nothing else") {
  const Eigen::VectorXf values = Eigen::VectorXf::Ones(5000);
  const auto save = [&](const std::vector<Half::NamedTensor>& tensors) {
    return errorOf([&] { Half::saveNpz(folder / "a", tensors); });
  };
  write("a", "good");
  CHECK(save({{"v", values}, {"v", values}}) == Contains("a: two tensors are called 'v'"));
  CHECK(save({{"\xFF", values}}) == Contains("must be UTF-8"));
  CHECK(save({{std::string("a\0b", 3), values}}) == Contains("has a zero byte"));
  CHECK(save({{std::string(70000, 'a'), values}}) == Contains("is too long"));
  CHECK(onFullDisk([&] { return save({{"v", values}}); }) == Contains("a: cannot be written: File too large"));
  CHECK(read("a") == "good");
  CHECK(std::distance(fs::directory_iterator(folder), fs::directory_iterator()) == 1);
}

}  // namespace
