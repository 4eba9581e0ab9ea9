# SPDX-License-Identifier: MPL-2.0
# Half as other projects meet it: each public header alone, an installed copy, and FetchContent.

file(GLOB headers CONFIGURE_DEPENDS LIST_DIRECTORIES false RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/Half/*)
if(TARGET half_dlpack)
  list(APPEND headers unsupported/Half/DLPack)
endif()
if(TARGET half_mpi)
  list(APPEND headers unsupported/Half/MPI)
endif()
set(sources "")
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp)
endforeach()
add_library(headers_alone OBJECT ${sources})
target_link_libraries(headers_alone PRIVATE half_development half_npz
  $<TARGET_NAME_IF_EXISTS:half_dlpack> $<TARGET_NAME_IF_EXISTS:half_mpi>)

if(HALF_SANITIZE OR HALF_CXX_IS_HIPCC)
  return()
endif()

function(half_add_consumer_test way)
  add_test(NAME package_${way} COMMAND ${CMAKE_CTEST_COMMAND}
    --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/consumer ${CMAKE_CURRENT_BINARY_DIR}/${way}
    --build-generator ${CMAKE_GENERATOR}
    --build-options -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DEigen3_DIR=${Eigen3_DIR} ${ARGN}
    --test-command consumer)
endfunction()

set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME package_install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
half_add_consumer_test(found -DCMAKE_PREFIX_PATH=${prefix})
set_tests_properties(package_install PROPERTIES FIXTURES_SETUP installed)
half_add_python_test(docs_cmake ../docs/examples.py cmake ${CMAKE_COMMAND} -DCMAKE_PREFIX_PATH=${prefix}
  -DEigen3_DIR=${Eigen3_DIR})
foreach(folder Half unsupported/Half)
  string(MAKE_C_IDENTIFIER package_has_${folder} test)
  add_test(NAME ${test} COMMAND diff -r ${PROJECT_SOURCE_DIR}/${folder} ${prefix}/${CMAKE_INSTALL_INCLUDEDIR}/half/${folder})
  set_tests_properties(${test} PROPERTIES FIXTURES_REQUIRED installed)
endforeach()
set_tests_properties(package_found docs_cmake PROPERTIES FIXTURES_REQUIRED installed)

find_package(Git)
execute_process(COMMAND ${GIT_EXECUTABLE} rev-parse --verify HEAD WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed ERROR_QUIET)
if(failed OR NOT EXISTS ${PROJECT_SOURCE_DIR}/.git)
  half_skip_test(package_fetched "this is not a git checkout")
else()
  half_add_consumer_test(fetched -DHALF_URL=file://${PROJECT_SOURCE_DIR} -DHALF_COMMIT=${commit})
  # A clone from an earlier run cannot fetch a commit that is on no branch.
  add_test(NAME package_clean COMMAND ${CMAKE_COMMAND} -E rm -rf ${CMAKE_CURRENT_BINARY_DIR}/fetched)
  set_tests_properties(package_clean PROPERTIES FIXTURES_SETUP unfetched)
  set_tests_properties(package_fetched PROPERTIES FIXTURES_REQUIRED unfetched)
endif()
