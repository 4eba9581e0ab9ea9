// SPDX-License-Identifier: MPL-2.0
// As much of a GPU runtime as Eigen's GpuDevice and Half use, on the host's heap. Every call completes at once, and
// refuses what the vendors' manuals forbid. FAKE(name) is the vendor's spelling of a name.

#ifndef HALF_TEST_RUNTIME_FAKE_RUNTIME_H
#define HALF_TEST_RUNTIME_FAKE_RUNTIME_H

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

enum FAKE(Error_t) {
  FAKE(Success),
  FAKE(ErrorInvalidValue),
  FAKE(ErrorMemoryAllocation),
  FAKE(ErrorNotSupported),
  FAKE(ErrorStreamCaptureUnsupported)
};
enum FAKE(MemcpyKind) {
  FAKE(MemcpyDefault),
  FAKE(MemcpyHostToDevice),
  FAKE(MemcpyDeviceToHost),
  FAKE(MemcpyDeviceToDevice)
};
enum FAKE(StreamCaptureMode) { FAKE(StreamCaptureModeGlobal), FAKE(StreamCaptureModeRelaxed) };
enum FAKE(StreamCaptureStatus) { FAKE(StreamCaptureStatusNone), FAKE(StreamCaptureStatusActive) };
enum {
  FAKE(MemAllocationTypePinned),
  FAKE(MemLocationTypeDevice),
  FAKE(MemPoolAttrReleaseThreshold),
  FAKE(StreamNonBlocking)
};

struct FAKE(MemPoolProps) {
  int allocType;
  struct {
    int type, id;
  } location;
};

namespace fake {

using Status = FAKE(Error_t);

struct Properties {
  const char* gcnArchName;
  int multiProcessorCount, warpSize;
  std::size_t sharedMemPerBlockOptin;
  std::size_t totalGlobalMem = std::size_t{1} << 32, sharedMemPerBlock = 49152;
  int maxThreadsPerBlock = 1024, maxThreadsPerMultiProcessor = 2048, major = 0, minor = 0;
};

/// The GPU that is imitated, of which there are kGpus.
const Properties& properties();
inline constexpr int kGpus = 8;

/// Stands for HALF_HIP_KEEP_SUBNORMALS, so that one program can be run both ways.
bool keepsSubnormals();

struct Stream {
  int device;
  bool capturing = false;
  int waits = 0;
};

struct Pool {
  int device;
};

struct Allocation {
  int device;
  bool pooled, inGraph;
  std::uint64_t number;
};

struct PointerAttributes {
  int device;
  const void* devicePointer;
};

/// What tests set and look at. It is never destroyed, since static streams and tensors may outlive it.
struct State {
  std::mutex mutex;
  std::map<const void*, Allocation> allocations;
  std::multimap<int, std::unique_ptr<Pool>> pools;
  std::uint64_t allocated = 0;
  bool lacksPools[kGpus] = {};
  /// Whether some stream is being captured, and whether a forbidden call has spoilt that.
  bool capturing = false, spoilt = false;
};
inline State& state = *new State;

inline thread_local int current = 0;
inline thread_local Status lastError = FAKE(Success);
inline thread_local FAKE(StreamCaptureMode) captureMode = FAKE(StreamCaptureModeGlobal);

inline Status refuse(Status status) { return lastError = status; }

/// For a call that no graph could replay.
inline bool spoilsCapture() {
  if (!state.capturing || captureMode == FAKE(StreamCaptureModeRelaxed)) return false;
  refuse(FAKE(ErrorStreamCaptureUnsupported));
  return state.spoilt = true;
}

/// New memory is full of NaNs, so that using it unwritten shows.
inline Status allocate(void** memory, std::size_t bytes, Allocation facts) {
  *memory = bytes <= properties().totalGlobalMem ? std::malloc(bytes) : nullptr;
  if (*memory == nullptr) return refuse(FAKE(ErrorMemoryAllocation));
  std::memset(*memory, 0xFF, bytes);
  const std::lock_guard<std::mutex> lock(state.mutex);
  facts.number = ++state.allocated;
  state.allocations[*memory] = facts;
  return FAKE(Success);
}

/// A capture can free only what it allocated.
inline Status release(void* memory, bool pooled, bool inGraph) {
  const std::lock_guard<std::mutex> lock(state.mutex);
  const auto found = state.allocations.find(memory);
  if (found == state.allocations.end() || (pooled && !found->second.pooled) || (inGraph && !found->second.inGraph)) {
    return refuse(FAKE(ErrorInvalidValue));
  }
  state.allocations.erase(found);
  std::free(memory);
  return FAKE(Success);
}

/// Frees the current GPU's plain allocations, and with `pools` its pools.
inline void reset(bool pools) {
  if (pools) state.pools.erase(current);
  for (const auto& [memory, facts] : std::map<const void*, Allocation>(state.allocations)) {
    if (facts.device == current && !facts.pooled) release(const_cast<void*>(memory), false, false);
  }
}

}  // namespace fake

using FAKE(Stream_t) = fake::Stream*;
using FAKE(MemPool_t) = fake::Pool*;
inline constexpr std::nullptr_t FAKE(StreamDefault) = nullptr;

inline fake::Status FAKE(GetLastError)() { return std::exchange(fake::lastError, FAKE(Success)); }
inline const char* FAKE(GetErrorString)(fake::Status error) {
  constexpr const char* kTexts[] = {"no error", "invalid argument", "out of memory", "operation not supported",
                                    "operation not permitted when stream is capturing"};
  return kTexts[error];
}

inline fake::Status FAKE(GetDeviceCount)(int* count) { return *count = fake::kGpus, FAKE(Success); }
inline fake::Status FAKE(GetDevice)(int* device) { return *device = fake::current, FAKE(Success); }
inline fake::Status FAKE(SetDevice)(int device) { return fake::current = device, FAKE(Success); }
inline fake::Status FAKE(GetDeviceProperties)(fake::Properties* to, int) {
  return *to = fake::properties(), FAKE(Success);
}
/// The only attribute is whether it has pools.
inline fake::Status FAKE(DeviceGetAttribute)(int* value, int /*attribute*/, int device) {
  return *value = fake::state.lacksPools[device] ? 0 : 1, FAKE(Success);
}

inline fake::Status FAKE(StreamCreate)(fake::Stream** stream) {
  return *stream = new fake::Stream{fake::current}, FAKE(Success);
}
inline fake::Status FAKE(StreamCreateWithFlags)(fake::Stream** stream, unsigned) { return FAKE(StreamCreate)(stream); }
inline fake::Status FAKE(StreamDestroy)(fake::Stream* stream) { return delete stream, FAKE(Success); }
inline fake::Status FAKE(StreamSynchronize)(fake::Stream* stream) {
  if (fake::spoilsCapture()) return fake::lastError;
  if (stream != nullptr) ++stream->waits;
  return FAKE(Success);
}
inline fake::Status FAKE(StreamIsCapturing)(fake::Stream* stream, FAKE(StreamCaptureStatus) * status) {
  *status = stream != nullptr && stream->capturing ? FAKE(StreamCaptureStatusActive) : FAKE(StreamCaptureStatusNone);
  return FAKE(Success);
}
inline fake::Status FAKE(ThreadExchangeStreamCaptureMode)(FAKE(StreamCaptureMode) * mode) {
  return std::swap(*mode, fake::captureMode), FAKE(Success);
}

inline fake::Status FAKE(Malloc)(void** memory, std::size_t bytes) {
  return fake::spoilsCapture() ? fake::lastError : fake::allocate(memory, bytes, {fake::current, false, false, 0});
}
inline fake::Status FAKE(Free)(void* memory) {
  if (memory == nullptr) return FAKE(Success);
  return fake::spoilsCapture() ? fake::lastError : fake::release(memory, false, false);
}

inline fake::Status FAKE(MemPoolCreate)(fake::Pool** pool, const FAKE(MemPoolProps) * wanted) {
  const int device = wanted->location.id;
  if (fake::state.lacksPools[device]) return fake::refuse(FAKE(ErrorNotSupported));
  if (fake::spoilsCapture()) return fake::lastError;
  *pool = fake::state.pools.emplace(device, new fake::Pool{device})->second.get();
  return FAKE(Success);
}
inline fake::Status FAKE(MemPoolSetAttribute)(fake::Pool*, int, void*) { return FAKE(Success); }
inline fake::Status FAKE(MallocFromPoolAsync)(void** memory, std::size_t bytes, fake::Pool* pool,
                                              fake::Stream* stream) {
  for (const auto& [device, living] : fake::state.pools) {
    if (living.get() == pool) return fake::allocate(memory, bytes, {device, true, stream && stream->capturing, 0});
  }
  // A real runtime would follow the dead handle.
  std::abort();
}
inline fake::Status FAKE(FreeAsync)(void* memory, fake::Stream* stream) {
  return fake::release(memory, true, stream != nullptr && stream->capturing);
}
inline fake::Status FAKE(PointerGetAttributes)(fake::PointerAttributes* attributes, const void* memory) {
  const auto found = fake::state.allocations.find(memory);
  if (found == fake::state.allocations.end()) return fake::refuse(FAKE(ErrorInvalidValue));
  return *attributes = {found->second.device, memory}, FAKE(Success);
}

inline fake::Status FAKE(MemcpyAsync)(void* to, const void* from, std::size_t bytes, FAKE(MemcpyKind), fake::Stream*) {
  return std::memcpy(to, from, bytes), FAKE(Success);
}
inline fake::Status FAKE(MemsetAsync)(void* to, int value, std::size_t bytes, fake::Stream*) {
  return std::memset(to, value, bytes), FAKE(Success);
}
inline fake::Status FAKE(Memset2DAsync)(void* to, std::size_t pitch, int value, std::size_t width, std::size_t height,
                                        fake::Stream*) {
  for (std::size_t row = 0; row < height; ++row) std::memset(static_cast<char*>(to) + row * pitch, value, width);
  return FAKE(Success);
}

#endif  // HALF_TEST_RUNTIME_FAKE_RUNTIME_H
