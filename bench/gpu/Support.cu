// SPDX-License-Identifier: MPL-2.0
// The parts of Support.h that are compiled once.

#include "Support.h"

#include <cublas_v2.h>

#include <memory>
#include <stdexcept>

namespace bench {
namespace {

void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

void require(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

/// SplitMix64 of the index. It resolves far more values than half has, so that products do not come out exact.
__global__ void fillRandomly(half* values, Index size, std::uint64_t seed, float low, float high) {
  for (Index i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x) {
    std::uint64_t bits = (seed + i) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    values[i] = half(low + (high - low) * 0x1p-64 * static_cast<double>(bits));
  }
}

}  // namespace

const Eigen::GpuDevice& gpu() {
  static const Eigen::GpuDevice device = [] {
    // Never destroyed, because the runtime may be gone by then.
    const auto* const stream = new Half::GpuStream;
    describe("GPU", stream->deviceProperties().name);
    describe("CUDA", std::to_string(CUDART_VERSION / 1000) + "." + std::to_string(CUDART_VERSION % 1000 / 10));
    return Eigen::GpuDevice(stream);
  }();
  return device;
}

double deviceClock(const std::function<void()>& run, int repeats) {
  cudaEvent_t start = nullptr, stop = nullptr;
  require(cudaEventCreate(&start));
  require(cudaEventCreate(&stop));
  // An untimed call first, so that the clock does not start on an idle GPU.
  run();
  require(cudaEventRecord(start, gpu().stream()));
  for (int i = 0; i < repeats; ++i) run();
  require(cudaEventRecord(stop, gpu().stream()));
  require(cudaEventSynchronize(stop));
  float milliseconds = 0;
  require(cudaEventElapsedTime(&milliseconds, start, stop));
  require(cudaEventDestroy(start));
  require(cudaEventDestroy(stop));
  return milliseconds * 1e-3;
}

Half::DeviceTensor<half, 1> randomHalves(Index size, float low, float high) {
  static std::uint64_t seed = 0;
  Half::DeviceTensor<half, 1> values(gpu(), size);
  fillRandomly<<<1024, 256, 0, gpu().stream()>>>(values.data(), size, ++seed << 40, low, high);
  return values;
}

Contender copyOf(double bytes, double work) {
  const auto size = static_cast<Index>(bytes / 2 / sizeof(half));
  const auto from = std::make_shared<Half::DeviceTensor<half, 1>>(randomHalves(size));
  const auto to = std::make_shared<Half::DeviceTensor<half, 1>>(gpu(), size);
  return {"copy", [=] { gpu().memcpy(to->data(), from->data(), size * sizeof(half)); },
          sampledError(to->data(), size, [source = from->data()] __device__(Index at) { return source[at]; }), work};
}

std::string MatrixProduct::name() const {
  return spell(Shape<3>{m, n, k}) + (transposeA ? " T" : " N") + (transposeB ? "T" : "N");
}

void MatrixProduct::runCublas(const half* a, const half* b, half* c, Index batches) const {
  static const cublasHandle_t handle = [] {
    cublasHandle_t made = nullptr;
    require(cublasCreate(&made));
    require(cublasSetStream(made, gpu().stream()));
    require(cublasSetMathMode(made, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
    return made;
  }();
  const float one = 1, zero = 0;
  const auto operation = [](bool transpose) { return transpose ? CUBLAS_OP_T : CUBLAS_OP_N; };
  if (batches > 1) {
    return require(cublasGemmStridedBatchedEx(handle, operation(transposeA), operation(transposeB), m, n, k, &one, a,
                                              CUDA_R_16F, transposeA ? k : m, m * k, b, CUDA_R_16F, transposeB ? n : k,
                                              k * n, &zero, c, CUDA_R_16F, m, m * n, batches, CUBLAS_COMPUTE_32F,
                                              CUBLAS_GEMM_DEFAULT));
  }
  require(cublasGemmEx(handle, operation(transposeA), operation(transposeB), m, n, k, &one, a, CUDA_R_16F,
                       transposeA ? k : m, b, CUDA_R_16F, transposeB ? n : k, &zero, c, CUDA_R_16F, m,
                       CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

}  // namespace bench
