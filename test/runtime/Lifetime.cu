// SPDX-License-Identifier: MPL-2.0
// The start and the end of a GPU's use. This is a program of its own, with one test, because their order matters.

#define EIGEN_USE_GPU
#include <Half/Tensor>

#include <doctest/doctest.h>

#include <optional>

namespace lifetime {

using Half::half;
using Matrix = Eigen::Tensor<half, 2>;
using Map = Eigen::TensorMap<Matrix>;

constexpr Eigen::Index kSide = 256;
constexpr std::size_t kBytes = kSide * kSide * sizeof(half);

void require(HALF_GPU_API(Error_t) status) { REQUIRE(status == HALF_GPU_API(Success)); }

/// Squares a matrix of ones in place, which takes scratch memory; in a graph if `captured`.
void checkSquare(bool captured) {
  Matrix host(kSide, kSide);
  host.setConstant(half(1));
  void* memory = nullptr;
  HALF_GPU_API(Stream_t) handle = nullptr;
  require(HALF_GPU_API(Malloc)(&memory, kBytes));
  require(HALF_GPU_API(Memcpy)(memory, host.data(), kBytes, HALF_GPU_API(MemcpyDefault)));
  require(HALF_GPU_API(StreamCreate)(&handle));
  {
    if (captured) require(HALF_GPU_API(StreamBeginCapture)(handle, HALF_GPU_API(StreamCaptureModeGlobal)));
    const Half::GpuStream stream(handle);
    const Eigen::GpuDevice gpu(&stream);
    CHECK(gpu.scratchpad() != nullptr);
    Map x(static_cast<half*>(memory), kSide, kSide);
    x.device(gpu) = x.contract(x, Eigen::array<Eigen::IndexPair<int>, 1>{Eigen::IndexPair<int>(1, 0)});
    if (captured) {
      HALF_GPU_API(Graph_t) graph = nullptr;
      HALF_GPU_API(GraphExec_t) executable = nullptr;
      require(HALF_GPU_API(StreamEndCapture)(handle, &graph));
      require(HALF_GPU_API(GraphInstantiateWithFlags)(&executable, graph, 0));
      require(HALF_GPU_API(GraphLaunch)(executable, handle));
    }
    stream.synchronize();
  }
  require(HALF_GPU_API(Memcpy)(host.data(), memory, kBytes, HALF_GPU_API(MemcpyDefault)));
  CHECK(std::count(host.data(), host.data() + host.size(), kSide) == host.size());
  require(HALF_GPU_API(GetLastError)());
  require(HALF_GPU_API(Free)(memory));
  require(HALF_GPU_API(StreamDestroy)(handle));
}

void checkReleaseInCapture() {
  const Half::GpuStream stream;
  std::optional<Half::DeviceTensor<half, 1>> x(std::in_place, Eigen::GpuDevice(&stream), 8);
  HALF_GPU_API(Graph_t) graph = nullptr;
  require(HALF_GPU_API(StreamBeginCapture)(stream.stream(), HALF_GPU_API(StreamCaptureModeGlobal)));
  x.reset();
  require(HALF_GPU_API(GetLastError)());
  require(HALF_GPU_API(StreamEndCapture)(stream.stream(), &graph));
  require(HALF_GPU_API(GraphDestroy)(graph));
}

TEST_CASE("the first use may be in a capture, a release may be too, and the GPU may be reset") {
  checkSquare(true);
  checkReleaseInCapture();
  require(HALF_GPU_API(DeviceReset)());
  checkSquare(false);
  checkSquare(true);
}

}  // namespace lifetime
