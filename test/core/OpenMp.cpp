// SPDX-License-Identifier: MPL-2.0
// Matrix products on several threads.

#include <omp.h>

#include "Support.h"

// LLVM's OpenMP runtime does not free all of its threads' records at exit.
extern "C" const char* __lsan_default_suppressions() { return "leak:libomp.so"; }

namespace test {
namespace {

TEST_CASE("OpenMP changes no bit") {
  Generator random(8);
  const Matrix a = uniform(random, 700, 600), b = uniform(random, 600, 90);
  omp_set_num_threads(7);
  Eigen::setNbThreads(1);
  const Matrix product = a * b, vector = a * b.col(0);
  for (const int threads : {2, 7}) {
    Eigen::setNbThreads(threads);
    CHECK(Half::internal::dense::workers().count == threads);
    CHECK(Matrix(a * b) == product);
    CHECK(Matrix(a * b.col(0)) == vector);
  }
}

}  // namespace
}  // namespace test
