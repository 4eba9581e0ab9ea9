# SPDX-License-Identifier: MPL-2.0
if(TARGET half_resnet)
  half_add_python_test(resnet reference.py $<TARGET_FILE:half_resnet>)
endif()
