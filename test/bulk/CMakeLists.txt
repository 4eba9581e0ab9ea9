# SPDX-License-Identifier: MPL-2.0
half_add_test(bulk Convert.cpp)
