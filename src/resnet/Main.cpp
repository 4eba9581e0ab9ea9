// SPDX-License-Identifier: MPL-2.0
// Reads the weights and the images, and saves the logits. The mathematics is in Network.h.

#include "../common/Forward.h"
#include "../common/Spell.h"
#include "Model.h"

#include <Half/IO>

#include <cmath>
#include <cstdio>
#include <stdexcept>

namespace resnet {
namespace {

constexpr Half::LoadOptions kStrict = {true};
constexpr Eigen::array<Index, 4> kChannelsLast = {0, 2, 3, 1};

/// The names are those of torchvision's resnet18. The widths are whatever the file has.
class Reader {
 public:
  explicit Reader(const std::string& path) : path_(path), file_(path) {
    for (const std::string name : {"layer1.0.conv3.weight", "layer1.2.conv1.weight"}) {
      if (file_.contains(name)) throw Half::FileError(path, "has '" + name + "', so it is a deeper ResNet than 18");
    }
  }

  Weights<HostLayer> weights(Index channels) const {
    constexpr int kStages = 4, kBlocksPerStage = 2;
    constexpr Index kStemSize = 7, kSize = 3;
    Weights<HostLayer> all = {layer("conv1", "bn1", channels, kStemSize, 2), {}, {}};
    channels = all.stem.scale.size();
    for (int i = 0; i < kStages * kBlocksPerStage; ++i) {
      const std::string name =
          "layer" + std::to_string(1 + i / kBlocksPerStage) + "." + std::to_string(i % kBlocksPerStage) + ".";
      const Index stride = i > 0 && i % kBlocksPerStage == 0 ? 2 : 1;
      Block<HostLayer> block = {layer(name + "conv1", name + "bn1", channels, kSize, stride), {}, {}};
      const Index outputs = block.first.scale.size();
      block.second = layer(name + "conv2", name + "bn2", outputs, kSize, 1, outputs);
      if (stride > 1 || outputs != channels)
        block.shortcut = layer(name + "downsample.0", name + "downsample.1", channels, 1, stride, outputs);
      all.blocks.push_back(block);
      channels = outputs;
    }
    const Index classes = outputsOf("fc.weight");
    all.classifier = {
        load<half>("fc.weight", classes, channels).reshape(Eigen::array<Index, 4>{classes, 1, 1, channels}),
        Host<1, float>(classes).setConstant(1), load<float>("fc.bias", classes), 1};
    return all;
  }

 private:
  template <class T, class... Extents>
  Host<sizeof...(Extents), T> load(const std::string& name, Extents... extents) const {
    const std::vector<Index> found = file_.info(name).shape, needed = {extents...};
    if (found != needed) {
      throw Half::FileError(path_, "tensor '" + name + "' is " + common::spell(found) + ", but what it follows needs " +
                                       common::spell(needed));
    }
    return file_.load<sizeof...(Extents), Eigen::RowMajor, T>(name, kStrict);
  }

  Index outputsOf(const std::string& name) const {
    const std::vector<Index> shape = file_.info(name).shape;
    if (shape.empty() || shape[0] == 0) throw Half::FileError(path_, "tensor '" + name + "' has no outputs");
    return shape[0];
  }

  HostLayer layer(const std::string& convolution, const std::string& norm, Index channels, Index size, Index stride,
                  std::optional<Index> needed = {}) const {
    constexpr float kEpsilon = 1e-5F;
    const Index outputs = needed.value_or(outputsOf(convolution + ".weight"));
    const auto vector = [&](const char* part) { return load<float>(norm + part, outputs); };
    const Host<1, float> scale = vector(".weight") / (vector(".running_var") + kEpsilon).sqrt();
    return {load<half>(convolution + ".weight", outputs, channels, size, size).shuffle(kChannelsLast), scale,
            vector(".bias") - vector(".running_mean") * scale, stride};
  }

  std::string path_;
  Half::SafetensorsFile file_;
};

void runProgram(int argc, char** argv) {
  cxxopts::Options options("half_resnet",
                           "Runs ResNet-18 forward, on the GPU if there is one.\n"
                           "WEIGHTS is the state of torchvision's resnet18, as safetensors. INPUT is a .npy file of\n"
                           "[images, channels, height, width], and OUTPUT one of float logits, [images, classes].\n");
  const auto parsed = common::parseForward(options, argc, argv);
  if (!parsed) return;
  const cxxopts::ParseResult& flags = *parsed;
  const std::vector<std::string>& files = flags.unmatched();

  const Host<4> input = Half::loadNpy<4, Eigen::RowMajor>(files[1], kStrict);
  if (input.size() == 0) throw Half::FileError(files[1], "is empty");
  const Job job = {Reader(files[0]).weights(input.dimension(1)), input.shuffle(kChannelsLast), flags["time"].as<int>()};

  std::optional<Result> result = flags["cpu"].as<bool>() ? std::nullopt : runOnGpu(job);
  if (!result) result = runOnCpu(job);
  const float* const logits = result->logits.data();
  if (!std::all_of(logits, logits + result->logits.size(), [](float logit) { return std::isfinite(logit); }))
    throw std::range_error("the logits are not finite: an input or a weight is not, or an activation overflowed half");
  Half::saveNpy(files[2], Host<2, float>(result->logits.chip(0, 1).chip(0, 1)));
  std::printf("%s\n", result->device.c_str());
  if (job.timedPasses > 0) std::printf("%.4f ms a pass\n", 1e3 * result->seconds / job.timedPasses);
}

}  // namespace
}  // namespace resnet

int main(int argc, char** argv) {
  try {
    resnet::runProgram(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "half_resnet: %s\n", error.what());
    return 1;
  }
}
