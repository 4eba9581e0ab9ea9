# SPDX-License-Identifier: MPL-2.0
# Passes if COMPILER accepts Warnings.cpp, with one of Half's warnings for each line that expects it and no other.

set(source ${CMAKE_CURRENT_LIST_DIR}/Warnings.cpp)
execute_process(COMMAND ${COMPILER} -std=c++17 -Wall -Wextra -Wpedantic -fsyntax-only ${source}
  RESULT_VARIABLE failed ERROR_VARIABLE output)
file(READ ${source} text)
string(REGEX MATCHALL "// warns" expected "${text}")
string(REGEX MATCHALL "warning:" all "${output}")
string(REGEX MATCHALL "is deprecated: Half:" ours "${output}")
foreach(found expected all ours)
  list(LENGTH ${found} ${found})
endforeach()
if(failed OR NOT ours EQUAL expected OR NOT all EQUAL expected)
  message(FATAL_ERROR "expected ${expected} warnings, and got ${all}, of which ${ours} are Half's:\n${output}")
endif()
