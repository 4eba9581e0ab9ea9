# SPDX-License-Identifier: MPL-2.0
# The examples in README.md and doc/. The compilers only check them, which instantiates every template.
if(HALF_SANITIZE OR HALF_CXX_IS_HIPCC)
  return()
endif()

half_add_python_test(docs_text examples.py text)
half_add_python_test(docs_layers layers.py)

set(folders ${HALF_EIGEN_INCLUDE_DIR} ${HALF_JSON_INCLUDE_DIR} ${HALF_ZIP_INCLUDE_DIR}
  ${HALF_DLPACK_INCLUDE_DIR} ${MPI_CXX_INCLUDE_DIRS})
list(FILTER folders EXCLUDE REGEX NOTFOUND)
list(TRANSFORM folders PREPEND -I)
set(flags -std=c++17 -w -DHALF_REPRODUCIBLE -I${PROJECT_SOURCE_DIR} ${folders})

if(NOT TARGET half_dlpack)
  half_skip_test(docs_host "dlpack/dlpack.h was not found")
else()
  half_add_python_test(docs_host examples.py host ${CMAKE_CXX_COMPILER} -fsyntax-only ${flags})
endif()

if(NOT TARGET half_mpi)
  half_skip_test(docs_mpi "this build has no MPI")
else()
  half_add_python_test(docs_mpi examples.py mpi ${CMAKE_CXX_COMPILER} -fsyntax-only ${flags})
endif()

if(NOT TARGET half_dlpack OR NOT HALF_GPU)
  half_skip_test(docs_device "it needs a GPU compiler and dlpack")
elseif(HALF_GPU STREQUAL "CUDA")
  half_add_python_test(docs_device examples.py device ${CMAKE_CUDA_COMPILER} -ptx -fdevice-syntax-only
    --expt-relaxed-constexpr ${flags})
else()
  half_add_python_test(docs_device examples.py device ${HALF_HIPCC} -xhip --offload-arch=gfx90a -fsyntax-only ${flags})
endif()
