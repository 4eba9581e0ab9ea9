// SPDX-License-Identifier: MPL-2.0
// What the GPU runtimes do not promise, on a fake one. Half looks at a GPU once, so each test has a GPU of its own.

#define EIGEN_USE_GPU
#if defined(TEST_DLPACK)
#include <unsupported/Half/DLPack>
#endif
#include <Half/Tensor>
#include <Half/src/Gpu/Context.h>

#include <doctest/doctest.h>

#include <optional>

namespace {

using Half::half;
using Vector = Half::DeviceTensor<half, 1>;

fake::Properties imitated = {"gfx942", 8, 64, 65536};

struct Gpu {
  explicit Gpu(int number) : chosen(FAKE(SetDevice)(number)) {}

  fake::Status chosen;
  Half::GpuStream stream;
  Eigen::GpuDevice device{&stream};
};

class Capture {
 public:
  explicit Capture(fake::Stream* stream) : stream_(stream) { stream_->capturing = fake::state.capturing = true; }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() {
    stream_->capturing = fake::state.capturing = false;
    CHECK_FALSE(std::exchange(fake::state.spoilt, false));
    CHECK(fake::captureMode == FAKE(StreamCaptureModeGlobal));
  }

 private:
  fake::Stream* stream_;
};

const fake::Allocation& factsOf(const void* memory) { return fake::state.allocations.at(memory); }

void checkWorksWithoutPool(const Gpu& gpu) {
  std::optional<Vector> x(std::in_place, gpu.device, 1);
  const half* const memory = x->data();
  CHECK_FALSE(factsOf(memory).pooled);
  const half three(3);
  x->upload(&three);
  CHECK(x->download()(0) == 3);
  const int waits = gpu.stream.stream()->waits;
  x.reset();
  CHECK(gpu.stream.stream()->waits == waits + 1);
  CHECK(fake::state.allocations.count(memory) == 0);
}

TEST_CASE("a GPU without pools works, and waits for its stream before it frees") {
  fake::state.lacksPools[0] = true;
  const Gpu gpu(0);
  checkWorksWithoutPool(gpu);
  const Capture capture(gpu.stream.stream());
  CHECK_THROWS_WITH_AS(Vector(gpu.device, 1), doctest::Contains("without memory pools"), Half::DeviceError);
}

TEST_CASE("the environment turns pools off") {
  setenv("HALF_MEMORY_POOLS", "0", 1);
  const Gpu gpu(1);
  unsetenv("HALF_MEMORY_POOLS");
  checkWorksWithoutPool(gpu);
}

TEST_CASE("the first use may be inside a capture, and Eigen's scratchpad outlives that") {
  fake::Stream theirs = {2};
  std::optional<Half::GpuStream> stream;
  const Capture capture(&theirs);
  const Eigen::GpuDevice device(&stream.emplace(&theirs));
  const Vector x(device, 5);
  CHECK(factsOf(x.data()).inGraph);
  CHECK_FALSE(factsOf(device.scratchpad()).inGraph);
  CHECK(*device.semaphore() == 0);
}

TEST_CASE("a release that the runtime refuses leaves no error pending") {
  const Gpu gpu(3);
  std::optional<Vector> x(std::in_place, gpu.device, 5);
  const Capture capture(gpu.stream.stream());
  x.reset();
  CHECK(FAKE(GetLastError)() == FAKE(Success));
}

TEST_CASE("a GPU works again after a reset") {
  for (int turn = 0; turn < 3; ++turn) {
    {
      const Gpu gpu(4);
      CHECK(factsOf(Vector(gpu.device, 5).data()).pooled);
      CHECK(factsOf(Vector(gpu.device, 5).data()).pooled);
      CHECK(fake::state.pools.count(4) == 1);
      CHECK(FAKE(GetLastError)() == FAKE(Success));
    }
    CHECK(FAKE(DeviceReset)() == FAKE(Success));
  }
}

TEST_CASE("memory is on the GPU of its stream, whichever is current") {
  const Gpu first(5), second(6);
  const Vector x(first.device, 5), y(second.device, 5);
  CHECK(factsOf(x.data()).device == 5);
  CHECK(factsOf(y.data()).device == 6);
  const Half::GpuStream borrowed(first.stream.stream());
  CHECK(factsOf(borrowed.scratchpad()).device == 5);
  {
    Half::internal::gpu::Context assignment(first.stream.stream());
    CHECK(factsOf(assignment.scratch<half>(5)).device == 5);
    CHECK(fake::current == 5);
  }
  CHECK(fake::current == 6);

#if defined(TEST_DLPACK)
  const auto exported = Half::toDLPack(x);
  CHECK(exported->dl_tensor.device.device_id == 5);
  CHECK(Half::toDLPack(Vector::Map(x), second.device)->dl_tensor.device.device_id == 5);
  CHECK(Half::fromDLPack<1>(*exported, first.device).data() == x.data());
  CHECK_THROWS_WITH(Half::fromDLPack<1>(*exported, second.device), doctest::Contains("device 5, but"));
#endif
}

#if defined(EIGEN_USE_HIP)
TEST_CASE("under ROCm 7 an RDNA GPU gets no pool") {
  imitated.gcnArchName = "gfx1100";
  checkWorksWithoutPool(Gpu(7));
  imitated.gcnArchName = "gfx942";
}
#endif

#if defined(TEST_DLPACK) && defined(DLPACK_MAJOR_VERSION)
TEST_CASE("a const DeviceTensor is exported read-only") {
  const Gpu gpu(5);
  Vector x(gpu.device, 5);
  CHECK(Half::toDLPack<DLManagedTensorVersioned>(x)->flags == 0);
  CHECK(Half::toDLPack<DLManagedTensorVersioned>(std::as_const(x))->flags == DLPACK_FLAG_BITMASK_READ_ONLY);
}
#endif

}  // namespace

const fake::Properties& fake::properties() { return imitated; }
