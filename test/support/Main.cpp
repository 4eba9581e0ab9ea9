// SPDX-License-Identifier: MPL-2.0
// The entry point of a test program that needs no GPU.

#include <doctest/doctest.h>

int main(int argc, char** argv) { return doctest::Context(argc, argv).run(); }
