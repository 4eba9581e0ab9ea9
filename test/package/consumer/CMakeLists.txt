# SPDX-License-Identifier: MPL-2.0
# A project outside Half. With HALF_URL it fetches Half; otherwise it finds an installed copy.
cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES CXX)
include(CTest)

if(HALF_URL)
  include(FetchContent)
  FetchContent_Declare(Half GIT_REPOSITORY ${HALF_URL} GIT_TAG ${HALF_COMMIT})
  FetchContent_MakeAvailable(Half)
  if(TARGET half_test_main OR TARGET half_demo)
    message(FATAL_ERROR "Half added its own tests or programs to this project")
  endif()
else()
  find_package(Half 0.1 REQUIRED)
endif()

add_executable(consumer Consumer.cpp)
target_link_libraries(consumer PRIVATE Half::Half)
