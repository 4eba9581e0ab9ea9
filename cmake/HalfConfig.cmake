# SPDX-License-Identifier: MPL-2.0
# Read by find_package(Half); gives the target Half::Half.
include(CMakeFindDependencyMacro)
if(NOT TARGET Eigen3::Eigen)
  find_dependency(Eigen3 NO_MODULE)
endif()
if(NOT TARGET Half::Half)
  include("${CMAKE_CURRENT_LIST_DIR}/HalfTargets.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/HalfCudaArchitectures.cmake")
  half_offer_hopper(Half::Half)
endif()
