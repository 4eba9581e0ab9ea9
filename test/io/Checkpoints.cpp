// SPDX-License-Identifier: MPL-2.0
// Checkpoints as they are published: in shards, in narrow types, and too large for the memory that there is.

#include "Readers.h"
#include "Support.h"
#include "support/Scratch.h"

#include <sys/resource.h>

#include <cmath>
#include <numeric>

namespace {

namespace fs = std::filesystem;
using namespace files;
using doctest::Contains;
using Eigen::Index;
using support::Scratch;

std::string shardWith(const std::string& name) {
  return safetensors(R"({"__metadata__":{")" + name + R"(":"x"},)" + entry(name, "F16", "[2,3]", "[0,12]") + "}", kSix);
}

std::string indexOf(const std::string& members) {
  return R"({"metadata": {"total_size": 24, "more": [{}, 1.5]}, "weight_map": {)" + members + "}}";
}

TEST_CASE_FIXTURE(Scratch, "an index, or its folder, finds each tensor's shard, also through links") {
  fs::create_directories(folder / "snapshot" / "sub");
  write("blob", shardWith("a"));
  write("index blob", indexOf(R"("b": "./sub/2.safetensors", "a": "1.safetensors")"));
  write("snapshot/sub/2.safetensors", shardWith("b"));
  write("snapshot/consolidated.safetensors", shardWith("c"));
  write("snapshot/._model.safetensors.index.json", "attributes");
  fs::create_symlink("../blob", folder / "snapshot/1.safetensors");
  fs::create_symlink("../index blob", folder / "snapshot/my.safetensors.index.json");
  for (const char* path : {"snapshot", "snapshot/", "snapshot/my.safetensors.index.json"}) {
    const Half::SafetensorsFile file(folder / path);
    REQUIRE(file.list().size() == 2);
    CHECK((file.list()[0].name == "a" && file.contains("b") && !file.contains("c")));
    CHECK((isOneToSix(file.load<2>("a")) && isOneToSix(file.load<2>("b"))));
    CHECK(file.metadata() == Half::SafetensorsMetadata{{"a", "x"}, {"b", "x"}});
  }
  CHECK(Half::SafetensorsFile(write("not an index.json", shardWith("d"))).contains("d"));
}

TEST_CASE_FIXTURE(Scratch, "a folder is opened only if it is clear what it holds") {
  const auto open = [&] { return Half::SafetensorsFile(folder).list().size(); };
  CHECK(errorOf(open) == Contains("is a folder with no *.safetensors"));
  write("1.safetensors", shardWith("a"));
  write("2.safetensors", shardWith("b"));
  CHECK(open() == 2);
  write("3.safetensors", shardWith("a"));
  CHECK(errorOf(open) == Contains("tensor 'a' is in both '1.safetensors' and '3.safetensors'"));
  write("x.safetensors.index.json", indexOf(""));
  write("y.safetensors.index.json", indexOf(""));
  CHECK(errorOf(open) == Contains("has several indices"));
  write("model.safetensors.index.json", indexOf(R"("a": "3.safetensors", "b": "2.safetensors")"));
  CHECK(open() == 2);
  write("model.safetensors", shardWith("c"));
  CHECK(open() == 1);
}

TEST_CASE_FIXTURE(Scratch, "a bad index is named, with the cause") {
  fs::create_directory(folder / "m");
  const std::string outside = write("other.safetensors", shardWith("a")).string();
  write("m/1", shardWith("a"));
  for (const auto& test : std::vector<std::pair<std::string, std::string>>{
           {indexOf(R"("a": "2")"), "m/2: cannot be opened: No such file"},
           {indexOf(R"("a": "../other.safetensors")"), "the shard '../other.safetensors' of tensor 'a' is outside"},
           {indexOf(R"("a": "x/../../other.safetensors")"), "is outside the index's folder"},
           {indexOf(R"("a": ")" + outside + '"'), "is outside the index's folder"},
           {indexOf(R"("a": "1\u0000x")"), "is not the name of a file"},
           {indexOf(R"("a": ["1"])"), "is not the name of a file"},
           {indexOf(R"("a": "")"), "is not the name of a file"},
           {indexOf(R"("a": ".")"), "is not a regular file"},
           {indexOf(R"("a": "i.json")"), "is not a safetensors file"},
           {indexOf(R"("b": "1")"), "i.json: its shard '1' has no tensor 'b'"},
           {indexOf(R"("a": "1", "a": "1")"), "i.json: has the key 'a' twice"},
           {R"({"weight_map": []})", "i.json: its 'weight_map' is not a JSON object"},
           {R"({"hidden_size": 64})", "i.json: is not the index of a checkpoint"},
           {R"({"weight_map": {)", "i.json: is not valid JSON"},
           {"", "i.json: is not valid JSON"}}) {
    CHECK(errorOf([&] { Half::SafetensorsFile(write("m/i.json", test.first)).list(); }) ==
          Contains(test.second.c_str()));
  }
  fs::resize_file(write("m/i.json", indexOf("")), 100'000'001);
  CHECK(errorOf([&] { Half::SafetensorsFile(folder / "m/i.json").list(); }) == Contains("the limit for an index"));
}

TEST_CASE_FIXTURE(Scratch, "a damaged index loads or throws FileError, and nothing else") {
  write("1", shardWith("a"));
  std::mt19937 random(19);
  int loaded = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    loaded += readEveryWay(write("i.json", damaged(indexOf(R"("a": "1")"), random))) > 0 ? 1 : 0;
  }
  CHECK((loaded > 20 && loaded < 500));
}

TEST_CASE_FIXTURE(Scratch, "every 8-bit float has the value that its fields say") {
  std::string bytes(256, '\0');
  std::iota(bytes.begin(), bytes.end(), '\0');
  for (const int fractionBits : {2, 3}) {
    const std::string header = "{" + entry("t", fractionBits == 2 ? "F8_E5M2" : "F8_E4M3", "[256]", "[0,256]") + "}";
    const auto loaded = Half::SafetensorsFile(write("a", safetensors(header, bytes))).load<1>("t", {true, nullptr});
    const int one = 1 << fractionBits, bias = fractionBits == 2 ? 15 : 7;
    for (int byte = 0; byte < 256; ++byte) {
      const int exponent = byte % 128 / one, fraction = byte % one;
      double size = std::ldexp(exponent == 0 ? 2 * fraction : one + fraction, exponent - bias - fractionBits);
      if (fractionBits == 2 && exponent == 31) size = fraction == 0 ? HUGE_VAL : std::nan("");
      if (fractionBits == 3 && byte % 128 == 127) size = std::nan("");
      const double value = loaded(byte);
      CHECK((std::isnan(size) ? std::isnan(value) : std::fabs(value) == size && std::signbit(value) == (byte >= 128)));
    }
  }
}

TEST_CASE_FIXTURE(Scratch, "finite values that overflow are counted, or refused") {
  // 70144, infinity, NaN, 65280, the largest below half's range, and -65536.
  const std::string brain = bytesOf<std::uint16_t>({0x4789, 0x7F80, 0x7FC0, 0x477F, 0xC780});
  const Half::SafetensorsFile file(write("a", safetensors("{" + entry("t", "BF16", "[5]", "[0,10]") + "}", brain)));
  Index overflows = -1;
  CHECK(file.load<1>("t", {false, &overflows})(0).bits() == 0x7C00);
  CHECK(overflows == 2);
  CHECK(file.load<1, float>("t", {true, &overflows})(0) == 70144);
  CHECK(overflows == 0);
  CHECK(errorOf([&] { file.load<1>("t", {true, &overflows}); }) ==
        Contains("a: tensor 't' has 2 finite values that overflow float16"));
  CHECK(overflows == 2);

  std::vector<double> wide(300 * 401, 65519.99);
  for (std::size_t i = 0; i < wide.size(); i += 1000) wide[i] = 65520, wide[i + 1] = -1e300, wide[i + 2] = HUGE_VAL;
  write("a.npy", npy(dictionary("<f8", "(300, 401)"), bytesOf(wide)));
  Half::loadNpy<2>(folder / "a.npy", {false, &overflows});
  CHECK(overflows == 2 * 121);
  Half::loadNpy<2, float>(folder / "a.npy", {false, &overflows});
  CHECK(overflows == 121);
  write("a.npy", npy(dictionary("<u2", "(1, 2)"), bytesOf<std::uint16_t>({65519, 65520})));
  Half::loadNpy<2>(folder / "a.npy", {false, &overflows});
  CHECK(overflows == 1);
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

TEST_CASE_FIXTURE(Scratch, "a long header is refused at its first wrong value") {
  const auto errorFor = [&](const std::string& header) {
    return errorOf([&] { Half::SafetensorsFile(write("a", safetensors(header, ""))).list(); });
  };
  // None of these is closed, which a reader that went on to the end would report instead.
  CHECK(errorFor(R"({"w":[)" + repeated("{},", 400'000)) == Contains("tensor 'w' has no string 'dtype'"));
  CHECK(errorFor(R"({"w":{"shape":[)" + repeated("1,", 400'000)) == Contains("has more than 64 numbers in 'shape'"));
  CHECK(errorFor(R"({"__metadata__":{"a":[)" + repeated("{},", 400'000)) == Contains("'a' is not a string"));
  CHECK(errorFor(R"({"w":{"other":[)" + repeated("{},", 400'000) + "{}]}}") == Contains("has no string 'dtype'"));
}

// AddressSanitizer ends the program when an allocation fails.
#if !defined(HALF_TEST_SANITIZED)
TEST_CASE_FIXTURE(Scratch, "running out of memory is a FileError") {
  const std::string header = npy(dictionary("<f2", "(65536, 32768)"), "");
  fs::resize_file(write("a.npy", header), header.size() + (std::size_t{1} << 32));
  rlimit usual = {};
  REQUIRE(getrlimit(RLIMIT_AS, &usual) == 0);
  const rlimit small = {rlim_t{1} << 31, usual.rlim_max};
  REQUIRE(setrlimit(RLIMIT_AS, &small) == 0);
  const doctest::String error = errorOf([&] { Half::loadNpy<2>(folder / "a.npy"); });
  setrlimit(RLIMIT_AS, &usual);
  CHECK(error == Contains("a.npy: there is not enough memory for its array of shape (65536, 32768)"));
}
#endif

TEST_CASE("boxes, which serve GPUs and archives, move each element once and keep to their buffers") {
  using Half::internal::Extents;
  std::mt19937 random(3);
  const auto upTo = [&](unsigned most) { return static_cast<Index>(1 + random() % most); };
  for (int trial = 0; trial < 300; ++trial) {
    const Extents extents = {upTo(20), upTo(3), upTo(9), upTo(30)};
    const Index size = productOf(extents), shortestWrite = trial % 2 == 0 ? 1 : upTo(40);
    const Index volume = shortestWrite * upTo(200);
    std::vector<int> result(static_cast<std::size_t>(size), -1);
    Index read = 0, wrong = 0;
    const auto produce = [&](Index first, Index count, int* to) {
      wrong += count > volume || (shortestWrite == 1 && first != read) ? 1 : 0;
      std::iota(to, to + count, static_cast<int>(first));
      read += count;
    };
    const auto keep = [&](Index first, Index count, const int* from) {
      std::copy_n(from, count, result.data() + first);
    };
    Half::internal::io::reorderInBoxes<int>(extents, volume, shortestWrite, produce, keep);
    for (Index n = 0; n < size; ++n) {
      Index mirrored = 0;
      for (Index axis = 0, rest = n; axis < 4; rest /= extents[axis++]) {
        mirrored = mirrored * extents[axis] + rest % extents[axis];
      }
      wrong += result[static_cast<std::size_t>(mirrored)] != n ? 1 : 0;
    }
    CHECK((wrong == 0 && read == size));
  }
}

}  // namespace
