# SPDX-License-Identifier: MPL-2.0
if(TARGET half_llama)
  half_add_python_test(llama check.py $<TARGET_FILE:half_llama>)
endif()
