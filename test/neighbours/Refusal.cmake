# SPDX-License-Identifier: MPL-2.0
# Passes if COMMAND fails to compile, and the first error matches MESSAGE. With ALONE it must be the only one.

execute_process(COMMAND ${COMMAND} RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
string(REPLACE ";" "," output "${output}")
string(REGEX MATCHALL "error:[^\n]*" errors "${output}")
list(LENGTH errors count)
if(NOT failed OR count EQUAL 0)
  message(FATAL_ERROR "it compiled:\n${output}")
endif()
list(GET errors 0 first)
if(NOT first MATCHES "${MESSAGE}" OR (ALONE AND count GREATER 1))
  message(FATAL_ERROR "expected an error like '${MESSAGE}', and got ${count}:\n${output}")
endif()
