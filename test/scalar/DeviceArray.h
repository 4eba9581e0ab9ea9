// SPDX-License-Identifier: MPL-2.0
// An array in device memory, on the vendor's runtime alone.

#ifndef HALF_TEST_SCALAR_DEVICE_ARRAY_H
#define HALF_TEST_SCALAR_DEVICE_ARRAY_H

#include <doctest/doctest.h>

#include <cstddef>
#include <string>
#include <vector>

#include <Half/Scalar>

#if defined(HALF_HIP)
#define TEST_GPU(name) hip##name
#else
#define TEST_GPU(name) cuda##name
#endif

namespace test {

inline void require(TEST_GPU(Error_t) status) {
  if (status != TEST_GPU(Success)) FAIL(std::string(TEST_GPU(GetErrorString)(status)));
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(const std::vector<T>& host) : size_(host.size()) {
    require(TEST_GPU(Malloc)(&data_, size_ * sizeof(T)));
    require(TEST_GPU(Memcpy)(data_, host.data(), size_ * sizeof(T), TEST_GPU(MemcpyHostToDevice)));
  }
  explicit DeviceArray(std::size_t size) : DeviceArray(std::vector<T>(size)) {}
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { static_cast<void>(TEST_GPU(Free)(data_)); }

  T* data() const { return data_; }

  std::vector<T> download() const {
    require(TEST_GPU(GetLastError)());
    std::vector<T> host(size_);
    require(TEST_GPU(Memcpy)(host.data(), data_, size_ * sizeof(T), TEST_GPU(MemcpyDeviceToHost)));
    return host;
  }

 private:
  std::size_t size_;
  T* data_ = nullptr;
};

}  // namespace test

#endif  // HALF_TEST_SCALAR_DEVICE_ARRAY_H
