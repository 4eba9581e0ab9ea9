// SPDX-License-Identifier: MPL-2.0
// Files made byte by byte, for the tests of <Half/IO>.

#ifndef HALF_TEST_IO_SUPPORT_H
#define HALF_TEST_IO_SUPPORT_H

#include <Half/IO>

#include <doctest/doctest.h>
#include <sys/resource.h>

#include <csignal>
#include <random>
#include <string>

namespace files {

template <class T>
std::string bytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), reinterpret_cast<const char*>(values.data() + values.size())};
}

inline std::string npy(const std::string& header, const std::string& data, char version = 1) {
  return std::string("\x93NUMPY") + version + '\0' +
         bytesOf<std::uint64_t>({header.size()}).substr(0, version == 1 ? 2 : 4) + header + data;
}

inline std::string dictionary(const std::string& type, const std::string& shape, const std::string& fortran = "False") {
  return "{'descr': '" + type + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
}

inline std::string safetensors(const std::string& header, const std::string& data) {
  return bytesOf<std::uint64_t>({header.size()}) + header + data;
}

inline std::string entry(const std::string& name, const std::string& type, const std::string& shape,
                         const std::string& offsets) {
  return '"' + name + R"(":{"dtype":")" + type + R"(","shape":)" + shape + R"(,"data_offsets":)" + offsets + "}";
}

/// 1 to 6.
inline const std::string kSix = bytesOf<std::uint16_t>({0x3C00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600});

template <class Work>
doctest::String errorOf(const Work& work) {
  try {
    work();
  } catch (const Half::FileError& error) {
    return error.what();
  }
  return "no error";
}

template <class Tensor>
bool isOneToSix(const Tensor& t) {
  return t.dimension(0) == 2 && t.dimension(1) == 3 && t(0, 0) == 1 && t(0, 1) == 2 && t(0, 2) == 3 && t(1, 0) == 4 &&
         t(1, 1) == 5 && t(1, 2) == 6;
}

/// What `work` returns while no file can grow past 1,000 bytes.
template <class Work>
auto onFullDisk(const Work& work) {
  rlimit usual = {};
  REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
  const rlimit small = {1000, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  REQUIRE(setrlimit(RLIMIT_FSIZE, &small) == 0);
  auto result = work();
  setrlimit(RLIMIT_FSIZE, &usual);
  return result;
}

/// After one to three edits.
inline std::string damaged(std::string header, std::mt19937& random) {
  const std::vector<std::string> words = {"-",          "0",      "9223372036854775807",
                                          "4294967296", ",",      "(",
                                          ")",          "[",      "]",
                                          "{",          "}",      "'",
                                          "\"",         ":",      "null",
                                          "1e999",      "True",   ">",
                                          "8",          "\\u0000"};
  for (auto edits = 1 + random() % 3; edits > 0; --edits) {
    const std::string word =
        random() % 4 == 0 ? std::string(random() % 2, static_cast<char>(random())) : words[random() % words.size()];
    const std::size_t at = random() % header.size();
    header.replace(at, random() % 3, word);
  }
  return header;
}

}  // namespace files

#endif  // HALF_TEST_IO_SUPPORT_H
