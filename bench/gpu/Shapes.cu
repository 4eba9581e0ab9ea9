// SPDX-License-Identifier: MPL-2.0
// Reads lists of contractions.

#include "Shapes.h"

#include <filesystem>
#include <fstream>
#include <random>
#include <regex>
#include <sstream>
#include <stdexcept>

namespace bench {

ShapeList readShapes(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  const std::regex blank(R"(\s*)"), matrix(R"(\s*([1-9]\d*)\s+([1-9]\d*)\s+([1-9]\d*)\s+([NT])([NT])\s*)"),
      tensor(R"(\s*(([a-z]{1,8})-([a-z]{1,8})-([a-z]{1,8}))\s+([1-9]\d*(,[1-9]\d*)*)\s*)");
  ShapeList list = {std::filesystem::path(path).stem(), {}, {}};
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    const std::string place = path + ", line " + std::to_string(++number);
    line = line.substr(0, line.find('#'));
    std::smatch field;
    if (std::regex_match(line, field, matrix)) {
      list.matrices.push_back(
          {std::stol(field[1]), std::stol(field[2]), std::stol(field[3]), field[4] == 'T', field[5] == 'T'});
    } else if (std::regex_match(line, field, tensor)) {
      TensorProduct product = {field[1], field[2], {field[3], field[4]}, {}};
      std::istringstream extents(field[5]);
      for (std::string extent; std::getline(extents, extent, ',');) product.extents.push_back(std::stol(extent));
      const char last = *std::max_element(product.name.begin(), product.name.end());
      if (last - 'a' >= static_cast<int>(product.extents.size()))
        throw std::runtime_error(place + ": index " + last + " has no extent");
      list.tensors.push_back(product);
    } else if (!std::regex_match(line, blank)) {
      throw std::runtime_error(place + ": expected a line like '512 16 512 NT' or 'ab-ac-cb 64,32,16', found '" + line +
                               "'");
    }
  }
  return list;
}

std::vector<MatrixProduct> largeProducts() {
  std::vector<MatrixProduct> products;
  for (const Shape<3>& s : std::vector<Shape<3>>{
           {3000, 3000, 3000}, {4096, 4096, 4096}, {5120, 3584, 7168}, {6000, 7000, 5000}, {8192, 8192, 8192}}) {
    for (int transposes = 0; transposes < 4; ++transposes)
      products.push_back({s[0], s[1], s[2], transposes % 2 == 1, transposes / 2 == 1});
  }
  return products;
}

std::vector<MatrixProduct> smallOddProducts() {
  constexpr std::size_t kCount = 32;
  constexpr double kShortest = 32, kLongest = 4096, kMostTeraflops = 6e-3;
  std::mt19937 random(17);
  const auto side = [&] {
    return static_cast<Index>(kShortest * std::pow(kLongest / kShortest, random() * 0x1p-32)) | 1;
  };
  std::vector<MatrixProduct> products = {{255, 257, 259, false, false}};
  while (products.size() < kCount) {
    const MatrixProduct product = {side(), side(), side(), products.size() % 2 == 1, products.size() % 4 >= 2};
    if (product.teraflops() < kMostTeraflops) products.push_back(product);
  }
  return products;
}

}  // namespace bench
