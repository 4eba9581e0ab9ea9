# SPDX-License-Identifier: MPL-2.0
half_add_test(core Accumulators.cpp Products.cpp Reductions.cpp Solvers.cpp)
