# SPDX-License-Identifier: MPL-2.0
half_add_test(tensor Contraction.cpp Functions.cpp Reductions.cpp)
