// SPDX-License-Identifier: MPL-2.0
// libFuzzer's entry to every parser.

#include "Readers.h"
#include "support/Scratch.h"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t count) {
  static const support::Scratch scratch;
  // Only a file with this ending may be an index. Its shard is the one that the seed names.
  static const auto shard = scratch.folder / "shard";
  if (!std::filesystem::exists(shard)) Half::saveSafetensors(shard, {{"w", Eigen::Matrix2f::Identity()}});
  files::readEveryWay(scratch.write("input.json", std::string(bytes, count)));
  return 0;
}
