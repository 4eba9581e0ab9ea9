// SPDX-License-Identifier: MPL-2.0
// <Half/IO> on files that are made by hand, right or wrong. interop.py has the real writers and readers.

#include "Readers.h"
#include "Support.h"
#include "support/Scratch.h"

#include <doctest/doctest.h>

#include <numeric>
#include <random>

namespace {

namespace fs = std::filesystem;
using namespace files;
using doctest::Contains;
using Eigen::Index;
using Eigen::RowMajor;
using Half::half;
using support::Scratch;

TEST_CASE_FIXTURE(Scratch, "a .npy header may be spelled as any writer spells it") {
  for (const std::string& header :
       std::vector<std::string>{dictionary("<f2", "(2, 3)"), dictionary("=f2", "(2L, 3L)"), dictionary("f2", "(2,3,)"),
                                dictionary("float16", "( 2 , 3 )") + std::string(60000, ' '),
                                R"({"shape":(2,3),"fortran_order":False,"descr":"<f2"})",
                                " {u'descr' :\tu'|f2',\r\n u'fortran_order': False, u'shape': (2, 3)}  \r\n"}) {
    for (const char version : {'\1', '\2', '\3'}) {
      CAPTURE(header.substr(0, 80));
      CHECK(isOneToSix(Half::loadNpy<2>(write("a.npy", npy(header, kSix, version)))));
    }
  }
  CHECK(isOneToSix(Half::loadNpy<2, RowMajor>(folder / "a.npy")));
  CHECK(isOneToSix(Half::loadNpy<2, RowMajor, float>(folder / "a.npy")));
}

TEST_CASE_FIXTURE(Scratch, "wide values are rounded once") {
  const auto one = [&](const char* type, auto value) {
    return write("a.npy", npy(dictionary(type, "()"), bytesOf<decltype(value)>({value})));
  };
  // Each lies just beside a tie of the result, on which a stop at the next wider type would put it.
  CHECK(Half::loadNpy<0>(one("<f8", 63343.99805))().bits() == 0x7BBB);
  CHECK(Half::loadNpy<0>(one("<f8", 0x1.00000001p-25))().bits() == 1);
  CHECK(Half::loadNpy<0, float>(one("<i8", std::int64_t{0x4000004000000001}))() == 0x1.000002p62F);
  CHECK(Half::loadNpy<0, float>(one("<u8", std::uint64_t{0x8000008000000001}))() == 0x1.000002p63F);
  CHECK(Half::loadNpy<0>(one("<i8", std::int64_t{-65519}))().bits() == 0xFBFF);
  CHECK(Half::loadNpy<0>(one("<u8", std::uint64_t{1} << 32))().bits() == 0x7C00);
  CHECK(Half::loadNpy<0>(one("|b1", std::uint8_t{255}))() == 1);
  CHECK(Half::loadNpy<0>(one("<f2", std::uint16_t{0xFD55}))().bits() == 0xFD55);
  CHECK(Half::loadNpy<0, std::int64_t>(one("<i8", std::int64_t{0x4000004000000001}))() == 0x4000004000000001);
  CHECK(errorOf([&] { Half::loadNpy<0, std::int64_t>(one("<f4", 1.5F)); }) == Contains("holds float32, but int64"));
}

TEST_CASE_FIXTURE(Scratch, "a bad .npy file is named, with the cause") {
  const std::string good = npy(dictionary("<f2", "(2, 3)"), kSix);
  const auto shaped = [](const std::string& shape) { return npy(dictionary("<f2", shape), kSix); };
  std::string manyAxes;
  for (int axis = 0; axis < 65; ++axis) manyAxes += "1,";
  for (const auto& test : std::vector<std::pair<std::string, std::string>>{
           {"1,2,3\n4,5,6\n", "is not a .npy file"},
           {"PK\3\4 and so on", "is a zip archive"},
           {npy("{}", "", 4), "has version 4.0"},
           {std::string("\x93NUMPY\2\0\xFF\xFF\xFF\xFF", 12), "claims a header of 4294967295 bytes"},
           {good + good, "has " + std::to_string(good.size()) + " bytes after its float16 data of shape (2, 3)"},
           {shaped("(6,)"), "its array has the shape (6,), of rank 1, but rank 2 was asked for"},
           {shaped("(1000000000, 1000000000)"),
            "is truncated: its float16 data of shape (1000000000, 1000000000) has 12"},
           {shaped("(4294967296, 4294967296)"), "its float16 data of shape (4294967296, 4294967296) has an impossible"},
           {shaped("(0, 9223372036854775807)"), "its float16 data of shape (0, 9223372036854775807) has an impossible"},
           {shaped("(-2, -3)"), "its shape has the impossible extent '-2'"},
           {shaped("(18446744073709551618, 3)"), "its shape has the impossible extent '18446744073709551618'"},
           {shaped("(" + manyAxes + ")"), "its shape has more than 64 axes"},
           {shaped("(2.0, 3)"), "its header is malformed: expected ')' at '.0, 3)"},
           {shaped("(2, 3), 'shape': (3, 2)"), "its header has the key 'shape' twice"},
           {shaped("(2, 3), 'strides': (1, 2)"), "its header has the unknown key 'strides'"},
           {npy("{'descr': '<f2', 'shape': (2, 3)}", kSix), "its header lacks the key 'fortran_order'"},
           {npy(dictionary("<f2", "(2, 3)", "1"), kSix), "its header is malformed: expected True or False"},
           {npy(dictionary("<f2", "(2, 3)") + "x", kSix), "its header is malformed: expected only spaces"},
           {npy("{'descr': [('x', '<f2')]}", kSix), "holds records"},
           {npy(dictionary("<c8", "(1, 1)"), "12345678"), "holds the type '<c8'"},
           {npy(dictionary("|O", "(1, 1)"), "12345678"), "holds the type '|O'"}}) {
    CHECK(errorOf([&] { Half::loadNpy<2>(write("a.npy", test.first)); }) ==
          Contains(("a.npy: " + test.second).c_str()));
  }
  for (std::size_t size = 0; size < good.size(); ++size) {
    CHECK(errorOf([&] { Half::loadNpy<2>(write("a.npy", good.substr(0, size))); }) == Contains("a.npy: is truncated"));
  }
  CHECK(errorOf([&] { Half::loadNpy<2>(folder / "b.npy"); }) == Contains("b.npy: cannot be opened: No such file"));
  CHECK(errorOf([&] { Half::loadNpy<2>(folder); }) == Contains("is not a regular file"));
}

const std::string kMixedHeader = "{" + entry("w", "F16", "[2,3]", "[2,14]") +
                                 R"(, "__metadata__": {"a": "\u00e9", "shape": ""}, )" +
                                 entry("none", "F32", "[0,7]", "[2,2]") + "," + entry("one", "I8", "[]", "[1,2]") +
                                 "," + entry("tiny", "F8_E8M0", "[1,1]", "[0,1]") + "}   ";

TEST_CASE_FIXTURE(Scratch, "a safetensors file is listed, and loaded by name") {
  const Half::SafetensorsFile file(write("a", safetensors(kMixedHeader, "x\xFD" + kSix)));
  const auto tensors = file.list();
  REQUIRE(tensors.size() == 4);
  CHECK((tensors[3].name == "w" && tensors[3].dtype == "F16" && tensors[3].shape == std::vector<Index>{2, 3}));
  CHECK(file.metadata() == Half::SafetensorsMetadata{{"a", "\xC3\xA9"}, {"shape", ""}});
  CHECK((file.contains("tiny") && !file.contains("__metadata__")));
  CHECK(isOneToSix(file.load<2>("w")));
  CHECK(isOneToSix(file.load<2, RowMajor>("w")));
  CHECK(file.load<0>("one")() == -3);
  CHECK(file.load<2>("none").dimension(1) == 7);
  CHECK(errorOf([&] { file.load<2>("tiny"); }) == Contains("a: tensor 'tiny' holds the type 'F8_E8M0'"));
  CHECK(errorOf([&] { file.load<2>("v"); }) == Contains("a: has no tensor 'v'"));
  CHECK(errorOf([&] { file.load<0>("w"); }) == Contains("a: tensor 'w' has the shape (2, 3), of rank 2, but rank 0"));
  fs::resize_file(folder / "a", 20);
  CHECK(errorOf([&] { file.load<2>("w"); }) == Contains("a: was truncated while it was being read"));
  CHECK(Half::SafetensorsFile(write("b", safetensors(R"({"__metadata__":null})", ""))).list().empty());
}

TEST_CASE_FIXTURE(Scratch, "a bad safetensors file is named, with the cause") {
  const auto with = [](const std::string& members) { return safetensors("{" + members + "}", kSix); };
  const auto w = [](const char* shape, const char* offsets) { return entry("w", "F16", shape, offsets); };
  const std::string whole = w("[6]", "[0,12]"), twice = whole + "," + whole;
  for (const auto& test : std::vector<std::pair<std::string, std::string>>{
           {"<!DOCTYPE html>", "is not a safetensors file"},
           {"version https://git-lfs.github.com/spec/v1\n", "is only a Git LFS pointer"},
           {safetensors("[]", ""), "its header is not a JSON object"},
           {safetensors("null", ""), "its header is not a JSON object"},
           {safetensors("", ""), "its header is not valid JSON"},
           {safetensors(std::string("{}\0x", 4), ""), "its header is not valid JSON"},
           {with(entry("\xFF", "F16", "[6]", "[0,12]")), "its header is not valid JSON"},
           {with(R"("w":{"x":)" + std::string(100000, '[')), "its header is nested too deeply"},
           {with(twice), "its header has the key 'w' twice"},
           {with(w(R"([6],"shape":[2,3])", "[0,12]")), "its header has the key 'shape' twice"},
           {with(whole + R"(,"__metadata__":{"n":1})"), "its metadata 'n' is not a string"},
           {with(whole + R"(,"__metadata__":[])"), "its metadata is not a JSON object"},
           {with(R"("w":3)"), "tensor 'w' has no string 'dtype'"},
           {with(R"("w":[])"), "tensor 'w' has no string 'dtype'"},
           {with(w("6", "[0,12]")), "tensor 'w' has no list 'shape'"},
           {with(w("[-2,-3]", "[0,12]")), "tensor 'w' has the impossible size '-2'"},
           {with(w("[6.5]", "[0,12]")), "tensor 'w' has the impossible size '6.5'"},
           {with(w("[6]", "[0,18446744073709551615]")), "tensor 'w' has the impossible size '18446744073709551615'"},
           {with(w("[4294967296,4294967296]", "[0,0]")), "tensor 'w' has the impossible shape"},
           {with(w("[6]", "[12,0]")), "tensor 'w' has the offsets (12, 0)"},
           {with(w("[6]", "[12]")), "tensor 'w' has the offsets (12,)"},
           {with(w("[5]", "[0,12]")), "tensor 'w' has 12 bytes, but F16 of shape (5,) takes 10"},
           {with(w("[5]", "[2,12]")), "has a gap of 2 bytes before tensor 'w'"},
           {with(w("[5]", "[0,10]")), "has 2 bytes after its last tensor"},
           {with(whole + "," + entry("v", "U8", "[2]", "[10,12]")), "tensor 'v' overlaps"},
           {with(w("[500000000000]", "[0,1000000000000]")),
            "is truncated: tensor 'w' has 12 of 1000000000000 bytes"}}) {
    CHECK(errorOf([&] { Half::SafetensorsFile(write("a", test.first)).list(); }) ==
          Contains(("a: " + test.second).c_str()));
  }
  for (std::size_t size = 0; size < with(whole).size(); ++size) {
    CHECK(errorOf([&] { Half::SafetensorsFile(write("a", with(whole).substr(0, size))).list(); }) ==
          Contains("a: is truncated"));
  }
}

TEST_CASE_FIXTURE(Scratch, "damaged headers load or throw FileError, and nothing else") {
  std::mt19937 random(8);
  int loaded = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    const bool isNpy = trial % 2 == 0;
    const std::string header = damaged(isNpy ? dictionary("<f2", "(2, 3)") : kMixedHeader, random);
    loaded += readEveryWay(write("a", isNpy ? npy(header, kSix) : safetensors(header, "xy" + kSix))) > 0 ? 1 : 0;
  }
  // So some of the damage is mild enough to get past the parsers.
  CHECK(loaded > 40);
  CHECK(loaded < 2000);
}

TEST_CASE_FIXTURE(Scratch, "the other order is right for shapes that cross every edge of a tile") {
  using Shape = Eigen::array<Index, 4>;
  for (const Shape& shape : {Shape{267, 1, 1, 4099}, Shape{220001, 5, 1, 1}, Shape{1, 3, 1, 350003},
                             Shape{3, 60011, 2, 3}, Shape{7, 41, 5, 1031}, Shape{301, 3, 19, 61}, Shape{2, 2, 2, 2}}) {
    const Index size = shape[0] * shape[1] * shape[2] * shape[3];
    std::vector<std::uint16_t> words(size);
    std::generate(words.begin(), words.end(), std::mt19937(size));
    const std::string text = "(" + std::to_string(shape[0]) + "," + std::to_string(shape[1]) + "," +
                             std::to_string(shape[2]) + "," + std::to_string(shape[3]) + ")";
    const auto halves = Half::loadNpy<4>(write("a.npy", npy(dictionary("<f2", text), bytesOf(words))));
    const auto floats = Half::loadNpy<4, float>(write("a.npy", npy(dictionary(">u2", text), bytesOf(words))));
    Index wrong = 0;
    for (Index n = 0; n < size; ++n) {
      const Shape at = {n / shape[3] / shape[2] / shape[1], n / shape[3] / shape[2] % shape[1], n / shape[3] % shape[2],
                        n % shape[3]};
      const int swapped = words[n] % 256 * 256 + words[n] / 256;
      wrong += halves(at).bits() != words[n] || floats(at) != static_cast<float>(swapped) ? 1 : 0;
    }
    CHECK(wrong == 0);
    Half::saveSafetensors(folder / "b", {{"t", halves}});
    const std::string saved = read("b");
    CHECK((saved.substr(saved.size() - 2 * size) == bytesOf(words)));
  }
}

TEST_CASE_FIXTURE(Scratch, "any matrix, array, tensor, map or expression is saved") {
  const auto check = [&](auto&& values) {
    Half::saveNpy(folder / "a.npy", values);
    CHECK(isOneToSix(Half::loadNpy<2>(folder / "a.npy")));
    Half::saveSafetensors(folder / "a", {{"t", std::forward<decltype(values)>(values)}});
    CHECK(isOneToSix(Half::SafetensorsFile(folder / "a").load<2>("t")));
  };
  using Matrix = Eigen::Matrix<half, Eigen::Dynamic, Eigen::Dynamic>;
  const Eigen::Matrix<int, 2, 3, RowMajor> integers{{1, 2, 3}, {4, 5, 6}};
  const Matrix matrix = integers.cast<half>(), flipped = matrix.transpose();
  Matrix larger = Matrix::Zero(4, 5);
  larger.block(1, 1, 2, 3) = matrix;
  check(integers);
  check(matrix);
  check(flipped.transpose());
  check(larger.block(1, 1, 2, 3));
  check(Eigen::Map<const Matrix>(matrix.data(), 2, 3));
  check(integers.array().cast<double>() * 1.0);
  check(integers.cast<float>().cast<Eigen::bfloat16>());

  const Eigen::TensorMap<const Eigen::Tensor<half, 2>> map(matrix.data(), 2, 3);
  const Eigen::TensorFixedSize<half, Eigen::Sizes<2, 3>> fixed = map;
  const Eigen::TensorMap<const Eigen::Tensor<half, 2>> flippedMap(flipped.data(), 3, 2);
  check(map);
  check(fixed);
  check(Eigen::Tensor<half, 2>(map));
  check(map.cast<float>());
  check(flippedMap.swap_layout());

  Half::saveNpy(folder / "a.npy", matrix.row(1).head(3));
  const auto row = Half::loadNpy<1>(folder / "a.npy");
  CHECK((row.size() == 3 && row(0) == 4 && row(2) == 6));
  Half::saveNpy(folder / "a.npy", Matrix(0, 4));
  CHECK(Half::loadNpy<2>(folder / "a.npy").dimension(1) == 4);

  std::vector<Half::NamedTensor> kept;
  kept.emplace_back("matrix", Matrix(matrix));
  kept.emplace_back("tensor", Eigen::Tensor<half, 2>(map));
  Half::saveSafetensors(folder / "a", kept);
  for (const char* name : {"matrix", "tensor"}) CHECK(isOneToSix(Half::SafetensorsFile(folder / "a").load<2>(name)));
}

TEST_CASE_FIXTURE(Scratch, "a save that fails leaves the good file, and nothing else") {
  const Eigen::VectorXf values = Eigen::VectorXf::Ones(5000);
  const fs::path path = write("a", "good");
  const auto save = [&](const std::vector<Half::NamedTensor>& tensors) {
    return errorOf([&] { Half::saveSafetensors(path, tensors); });
  };
  CHECK(save({{"v", values}, {"v", values}}) == Contains("a: two tensors are called 'v'"));
  CHECK(save({{"__metadata__", values}}) == Contains("a: no tensor may be called '__metadata__'"));
  CHECK(save({{"\xFF", values}}) == Contains("a: names and metadata must be UTF-8"));

  const Contains full("a: cannot be written: File too large");
  CHECK(onFullDisk([&] { return errorOf([&] { Half::saveNpy(path, values); }); }) == full);
  CHECK(onFullDisk([&] { return save({{"v", values}}); }) == full);

  CHECK(errorOf([&] { Half::saveNpy(folder / "no" / "a", values); }) == Contains("a: cannot be written: No such file"));
  CHECK(errorOf([&] { Half::saveNpy(folder, values); }) == Contains("is not a regular file"));
  CHECK(read("a") == "good");
  CHECK(std::distance(fs::directory_iterator(folder), fs::directory_iterator()) == 1);
}

TEST_CASE_FIXTURE(Scratch, "saving keeps a link and the file's permissions") {
  const fs::perms permissions = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  fs::permissions(write("a", "old"), permissions);
  fs::create_symlink("a", folder / "link");
  Half::saveNpy(folder / "link", Eigen::VectorXf(Eigen::VectorXf::Ones(3)));
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(fs::status(folder / "a").permissions() == permissions);
  CHECK(Half::loadNpy<1>(folder / "a").size() == 3);
}

TEST_CASE_FIXTURE(Scratch, "root's save leaves a file with its owner" * doctest::skip(geteuid() != 0)) {
  if (chown(write("a", "old").c_str(), 1234, 567) != 0) {
    MESSAGE("skipped: this container has no other users");
    return;
  }
  Half::saveNpy(folder / "a", Eigen::VectorXf(Eigen::VectorXf::Ones(3)));
  struct stat status = {};
  REQUIRE(stat((folder / "a").c_str(), &status) == 0);
  CHECK((status.st_uid == 1234 && status.st_gid == 567 && status.st_size > 3));
}

}  // namespace
