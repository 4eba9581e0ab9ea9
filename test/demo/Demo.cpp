// SPDX-License-Identifier: MPL-2.0
// Runs the demo as a user would, on small IDX files that are right or wrong in known ways.

#include <doctest/doctest.h>
#include <zlib.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace {

namespace fs = std::filesystem;

std::string idx(const std::vector<unsigned>& extents, const std::string& data) {
  std::string file = {0, 0, 8, static_cast<char>(extents.size())};
  for (const unsigned extent : extents) {
    for (int shift = 24; shift >= 0; shift -= 8) file += static_cast<char>(extent >> shift);
  }
  return file + data;
}

/// Three training images of 2 x 2, and four queries, of which the last is nearest to an image with another label.
class Folder {
 public:
  Folder() {
    std::string pattern = fs::temp_directory_path() / "half-demo-XXXXXX";
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    path_ = pattern;
    write(kTrainImages, trainImages());
    write("train-labels-idx1-ubyte", idx({3}, "\1\2\3"));
    write("t10k-images-idx3-ubyte", idx({4, 2, 2}, "\x70\1\1\1\1\x70\1\1\x10\x10\x60\x70\x70\5\1\1"));
    write("t10k-labels-idx1-ubyte", idx({4}, "\1\2\3\2"));
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { fs::remove_all(path_); }

  static constexpr const char* kTrainImages = "train-images-idx3-ubyte";
  static std::string trainImages() { return idx({3, 2, 2}, "\x7F\1\1\1\1\x7F\1\1\1\1\x7F\x7F"); }

  void write(const std::string& name, const std::string& bytes) const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
  }

  /// Returns the compressed file's path.
  fs::path compressTrainImages() const {
    fs::remove(path_ / kTrainImages);
    fs::path compressed = path_ / (std::string(kTrainImages) + ".gz");
    gzFile file = gzopen(compressed.c_str(), "wb");
    gzwrite(file, trainImages().data(), static_cast<unsigned>(trainImages().size()));
    gzclose(file);
    return compressed;
  }

  /// What the demo prints, followed by whether it failed.
  doctest::String run(const std::string& flags = "") const {
    FILE* const pipe =
        popen(("'" HALF_DEMO_PROGRAM "' --data '" + path_.string() + "' " + flags + " 2>&1").c_str(), "r");
    std::string output;
    for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) output += static_cast<char>(c);
    return (output + (pclose(pipe) == 0 ? "succeeded" : "failed")).c_str();
  }

 private:
  fs::path path_;
};

using doctest::Contains;

TEST_CASE_FIXTURE(Folder, "the demo finds the nearest images, in plain or gzipped files") {
  const auto output = run();
  for (const char* line : {"back end: ", "correct: 3 of 4\n", "  float ", "  Eigen::half ", "succeeded"})
    CHECK(output == Contains(line));
  compressTrainImages();
  CHECK(run("--cpu --queries 2") == Contains("correct: 2 of 2\n"));
  CHECK(run("--queries 99") == Contains("correct: 3 of 4\n"));
}

TEST_CASE_FIXTURE(Folder, "a wrong file is named, with the cause") {
  const auto check = [&](const char* name, const std::string& bytes, const std::string& cause) {
    write(name, bytes);
    CHECK(run() == Contains((name + (" " + cause) + "\nfailed").c_str()));
  };
  check("t10k-images-idx3-ubyte", idx({4, 1, 1}, "abcd"), "has images of 1 pixels, but the training images have 4");
  check(kTrainImages, trainImages().substr(0, 20), "is truncated: its data has 4 of 12 bytes");
  check(kTrainImages, "", "is truncated: its header has 0 of 4 bytes");
  check(kTrainImages, trainImages() + "x", "has more data than its header says");
  check(kTrainImages, idx({3}, "abc"), "is not an IDX file of images");
  check(kTrainImages, idx({0, 2, 2}, ""), "is empty");
  check(kTrainImages, idx({~0U, ~0U, ~0U}, ""), "claims an impossible size");
  check(kTrainImages, idx({~0U, 1000, 1000}, "a"), "is truncated: its data has 1 of 4294967295000000 bytes");
  write(kTrainImages, idx({1, 2, 2}, "abcd"));
  CHECK(run() == Contains("train-labels-idx1-ubyte has 3 labels, but "));

  const fs::path compressed = compressTrainImages();
  fs::resize_file(compressed, fs::file_size(compressed) - 3);
  CHECK(run() == Contains("train-images-idx3-ubyte.gz is truncated"));
  fs::remove(compressed);
  CHECK(run() == Contains("train-images-idx3-ubyte: no such file"));
}

TEST_CASE_FIXTURE(Folder, "flags are checked and explained") {
  CHECK(run("--help") == Contains("--queries N"));
  for (const char* count : {"0", "-3", "12x", "''"}) {
    CHECK(run(std::string("--queries ") + count) == Contains("--queries needs a positive whole number"));
  }
  CHECK(run("--fast") == Contains("--help lists the options\nfailed"));
}

}  // namespace
