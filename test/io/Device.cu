// SPDX-License-Identifier: MPL-2.0
// <Half/IO> under a GPU compiler.

#define EIGEN_USE_GPU
#include <Half/IO>

#include "support/Scratch.h"

#include <doctest/doctest.h>

using support::Scratch;

TEST_CASE_FIXTURE(Scratch, "a DeviceTensor is saved as a host tensor is") {
  Half::GpuStream stream;
  const Eigen::GpuDevice gpu(&stream);
  Eigen::Tensor<Half::half, 2> host(2, 3);
  for (int i = 0; i < 6; ++i) host(i) = Half::half(i);
  const Half::DeviceTensor<Half::half, 2> device(gpu, host);
  Half::saveNpy(folder / "a.npy", device);
  Half::saveSafetensors(folder / "a", {{"t", device}});
  CHECK(Half::loadNpy<2>(folder / "a.npy")(1, 2) == 5);
  CHECK(Half::SafetensorsFile(folder / "a").load<2, float>("t")(0, 1) == 2);
}

namespace {

template <class A, class B>
bool haveEqualBytes(const A& a, const B& b) {
  return a.dimension(0) == b.dimension(0) && a.dimension(1) == b.dimension(1) &&
         std::memcmp(a.data(), b.data(), static_cast<std::size_t>(a.size()) * sizeof(*a.data())) == 0;
}

}  // namespace

TEST_CASE_FIXTURE(Scratch, "a tensor larger than the buffers is loaded onto the GPU, in either order") {
  using Half::half;
  Half::GpuStream stream;
  const Eigen::GpuDevice gpu(&stream);
  const Eigen::Index rows = 9001, columns = 4099;
  Eigen::Tensor<half, 2, Eigen::RowMajor> byRows(rows, columns);
  Eigen::Tensor<half, 2> byColumns(rows, columns);
  for (Eigen::Index i = 0; i < rows; ++i) {
    for (Eigen::Index j = 0; j < columns; ++j) {
      byRows(i, j) = byColumns(i, j) = half::fromBits(static_cast<std::uint16_t>((i * 7919 + j) % 30011));
    }
  }
  Half::saveSafetensors(folder / "a", {{"t", byRows}});
  const Half::SafetensorsFile file(folder / "a");
  CHECK(haveEqualBytes(file.load<2>("t", gpu).download(), byColumns));
  CHECK(haveEqualBytes(file.load<2, Eigen::RowMajor>("t", gpu).download(), byRows));
  Half::saveNpy(folder / "a.npy", byColumns);
  CHECK(haveEqualBytes(Half::loadNpy<2, Eigen::RowMajor>(folder / "a.npy", gpu).download(), byRows));
}

TEST_CASE_FIXTURE(Scratch, "a load onto the GPU converts, counts overflows and checks the rank") {
  Half::GpuStream stream;
  const Eigen::GpuDevice gpu(&stream);
  Half::saveSafetensors(folder / "a", {{"t", Eigen::Vector3f(1, 70000, -3)}, {"none", Eigen::MatrixXf(0, 5)}});
  const Half::SafetensorsFile file(folder / "a");
  Eigen::Index overflows = 0;
  const auto loaded = file.load<1>("t", gpu, {false, &overflows}).download();
  CHECK((overflows == 1 && loaded(0) == 1 && loaded(1).bits() == 0x7C00 && loaded(2) == -3));
  CHECK(file.load<1, float>("t", gpu, {true, nullptr}).download()(1) == 70000);
  CHECK(file.load<2>("none", gpu).dimension(1) == 5);
  CHECK_THROWS_AS(file.load<1>("t", gpu, {true, nullptr}), Half::FileError);
  CHECK_THROWS_AS(file.load<2>("t", gpu), Half::FileError);
}
