// SPDX-License-Identifier: MPL-2.0
// The entry point of a test program that needs a GPU. Without one it exits with the code that CTest counts as skipped.

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#endif

#include <doctest/doctest.h>

#include <cstdio>

int main(int argc, char** argv) {
  int count = 0;
#if defined(__HIP__)
  const bool found = hipGetDeviceCount(&count) == hipSuccess && count > 0;
#else
  const bool found = cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
#endif
  if (!found) {
    std::puts("skipped: no GPU was found");
    return 77;
  }
  return doctest::Context(argc, argv).run();
}
