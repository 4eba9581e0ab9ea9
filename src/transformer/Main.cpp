// SPDX-License-Identifier: MPL-2.0
// Reads the weights and the input, and saves the output. The mathematics is in Block.h.

#include "../common/Forward.h"
#include "../common/Spell.h"
#include "Model.h"

#include <Half/IO>

#include <cstdio>
#include <stdexcept>

namespace transformer {
namespace {

using common::spell;

/// The names are those of torch.nn.TransformerEncoderLayer.
Weights<Host<2>, Host<1>> readWeights(const std::string& path, Index width) {
  const Half::SafetensorsFile file(path);
  const auto load = [&](const std::string& name, auto... extents) {
    const std::vector<Index> found = file.info(name).shape, needed = {extents...};
    if (found != needed) {
      throw Half::FileError(path, "tensor '" + name + "' is " + spell(found) + ", but an input of width " +
                                      std::to_string(width) + " needs " + spell(needed));
    }
    return file.load<sizeof...(extents), Eigen::RowMajor>(name);
  };
  const auto norm = [&](const std::string& prefix) {
    return Affine<Host<1>, Host<1>>{load(prefix + "weight", width), load(prefix + "bias", width)};
  };
  const auto linear = [&](const std::string& prefix, Index outputs, Index inputs) {
    return Affine<Host<2>, Host<1>>{load(prefix + "weight", outputs, inputs), load(prefix + "bias", outputs)};
  };
  const Index hidden = file.load<1>("linear1.bias").size();
  return {norm("norm1."),
          norm("norm2."),
          linear("self_attn.in_proj_", 3 * width, width),
          linear("self_attn.out_proj.", width, width),
          linear("linear1.", hidden, width),
          linear("linear2.", width, hidden)};
}

void runProgram(int argc, char** argv) {
  cxxopts::Options options("half_transformer",
                           "Runs a transformer block with causal attention forward, on the GPU if there is one.\n"
                           "WEIGHTS is the state of a torch.nn.TransformerEncoderLayer with norm_first and GELU, as\n"
                           "safetensors. INPUT and OUTPUT are .npy files of [batch, tokens, width].\n");
  options.add_options()("heads", "attention heads", cxxopts::value<int>()->default_value("16"), "N");
  const auto parsed = common::parseForward(options, argc, argv);
  if (!parsed) return;
  const cxxopts::ParseResult& flags = *parsed;
  const std::vector<std::string>& files = flags.unmatched();

  Job job = {{}, Half::loadNpy<3, Eigen::RowMajor>(files[1]), flags["heads"].as<int>(), flags["time"].as<int>()};
  const Index width = job.input.dimension(2);
  if (job.input.size() == 0) throw Half::FileError(files[1], "is empty");
  if (job.heads < 1 || width % job.heads != 0) {
    throw std::invalid_argument("--heads " + std::to_string(job.heads) + " does not divide the input's width of " +
                                std::to_string(width));
  }
  job.weights = readWeights(files[0], width);

  std::optional<Result> result = flags["cpu"].as<bool>() ? std::nullopt : runOnGpu(job);
  if (!result) result = runOnCpu(job);
  Half::saveNpy(files[2], result->output);
  std::printf("%s\n", result->device.c_str());
  if (job.timedPasses > 0) std::printf("%.4f ms a pass\n", 1e3 * result->seconds / job.timedPasses);
}

}  // namespace
}  // namespace transformer

int main(int argc, char** argv) {
  try {
    transformer::runProgram(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "half_transformer: %s\n", error.what());
    return 1;
  }
}
