// SPDX-License-Identifier: MPL-2.0
// Peer.cpp for the GPU.

#define EIGEN_USE_GPU
#include "Peer.cpp"
