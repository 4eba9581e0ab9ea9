# SPDX-License-Identifier: MPL-2.0
# Passes if the objects FIRST and SECOND, built for different instruction sets, define none of Half's functions under
# one name. They are built without optimisation, so that they have every function that they use.

function(functions_of variable object)
  execute_process(COMMAND ${NM} --defined-only ${object} OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  # Weak code whose mangled name lies in the namespace Half, or inside a function that does.
  string(REGEX MATCHALL " W _ZZ*N[KVRO]*4Half[^\n]*" symbols "${listing}")
  list(LENGTH symbols count)
  if(count LESS 100)
    message(FATAL_ERROR "${object} has only ${count} of Half's functions")
  endif()
  set(${variable} ${symbols} PARENT_SCOPE)
endfunction()

functions_of(first ${FIRST})
functions_of(second ${SECOND})
set(only_first ${first})
list(REMOVE_ITEM only_first ${second})
list(REMOVE_ITEM first ${only_first})
if(first)
  list(JOIN first "\n" shared)
  message(FATAL_ERROR "both objects define:\n${shared}")
endif()
