// SPDX-License-Identifier: MPL-2.0
// Reads the flags, and prints the tokens that follow each prompt. The mathematics is in Model.h.

#include "Sampler.h"

// std::regex would overflow the stack on a long prompt.
#define CXXOPTS_NO_REGEX
#include <cxxopts.hpp>

#include <cstdio>
#include <optional>
#include <stdexcept>

namespace llama {
namespace {

cxxopts::Options describeFlags() {
  cxxopts::Options options(
      "half_llama",
      "Continues prompts with a Llama, on the GPU if there is one. Prints a line of token numbers\n"
      "for each prompt.\n");
  options.set_width(110).add_options(
      "", {{"model", "a folder with config.json and safetensors files", cxxopts::value<std::string>(), "FOLDER"},
           {"tokens", "a prompt, such as 1,403,407; repeat it for a batch", cxxopts::value<std::string>(), "LIST"},
           {"count", "how many tokens follow", cxxopts::value<int>()->default_value("16"), "N"},
           {"temperature", "sample; 0 takes the likeliest", cxxopts::value<double>()->default_value("0"), "T"},
           {"top-k", "sample from the K likeliest; 0 is all", cxxopts::value<int>()->default_value("0"), "K"},
           {"seed", "for sampling", cxxopts::value<std::uint64_t>()->default_value("0"), "N"},
           {"logits", "save them as [sequences, N, vocabulary]", cxxopts::value<std::string>(), "FILE.npy"},
           {"reproducible", "give the same bits on any device and in any batch"},
           {"cpu", "use the CPU even if there is a GPU"},
           {"h,help", "show this text"}});
  return options;
}

Tokens promptOf(const cxxopts::KeyValue& flag, const Config& config, Index count) {
  if (flag.value().empty()) throw std::invalid_argument("--tokens needs at least one number");
  Tokens prompt = flag.as<Tokens>();
  for (const int token : prompt) {
    if (token >= 0 && token < config.vocabulary) continue;
    throw std::invalid_argument("token " + std::to_string(token) + " is outside the vocabulary of " +
                                std::to_string(config.vocabulary));
  }
  // The last token that follows is not read.
  if (static_cast<Index>(prompt.size()) + count - 1 > config.positions) {
    throw std::invalid_argument(std::to_string(prompt.size()) + " tokens and --count " + std::to_string(count) +
                                " exceed the model's max_position_embeddings of " + std::to_string(config.positions));
  }
  return prompt;
}

Sampling samplingOf(const cxxopts::ParseResult& flags, Index vocabulary) {
  const auto temperature = flags["temperature"].as<double>();
  const Index candidates = flags["top-k"].as<int>();
  if (temperature < 0) throw std::invalid_argument("--temperature cannot be negative");
  if (candidates < 0) throw std::invalid_argument("--top-k cannot be negative");
  return {temperature, candidates == 0 ? vocabulary : std::min(candidates, vocabulary),
          flags["seed"].as<std::uint64_t>()};
}

void runProgram(int argc, char** argv) {
  cxxopts::Options options = describeFlags();
  const auto flags = options.parse(argc, argv);
  if (flags.count("help") != 0) return static_cast<void>(std::fputs(options.help().c_str(), stdout));
  if (!flags.unmatched().empty()) throw std::invalid_argument("'" + flags.unmatched()[0] + "' belongs to no flag");
  if (flags.count("model") == 0 || flags.count("tokens") == 0)
    throw std::invalid_argument("needs --model and --tokens; see --help");

  const std::filesystem::path folder = flags["model"].as<std::string>();
  Job job = {folder, readConfig(folder / "config.json"), {}, flags["count"].as<int>(), {}};
  if (job.count < 1) throw std::invalid_argument("--count must be at least 1");
  const Index vocabulary = job.config.vocabulary;
  std::vector<Sampler> samplers;
  for (const cxxopts::KeyValue& flag : flags.arguments()) {
    if (flag.key() != "tokens") continue;
    samplers.emplace_back(samplingOf(flags, vocabulary), job.prompts.size());
    job.prompts.push_back(promptOf(flag, job.config, job.count));
  }

  const auto sequences = static_cast<Index>(job.prompts.size());
  const bool saves = flags.count("logits") != 0;
  Host<3, float> saved(sequences, saves ? job.count : 0, vocabulary);
  std::vector<std::string> lines(sequences);
  Index step = 0;
  job.choose = [&](const Host<2, float>& logits) {
    if (!std::isfinite(Host<0, float>(logits.sum())()))
      throw std::runtime_error("the logits are not finite: a weight is not, or an activation has overflowed half");
    if (saves) saved.chip(step, 1) = logits;
    Tokens next;
    for (Index i = 0; i < sequences; ++i) {
      next.push_back(samplers[i].choose({&logits(i, 0), vocabulary}));
      lines[i] += (step == 0 ? "" : ",") + std::to_string(next.back());
    }
    ++step;
    return next;
  };
  std::optional<Half::Reproducible> guard;
  if (flags["reproducible"].as<bool>()) guard.emplace(Half::Across::Devices);
  if (flags["cpu"].as<bool>() || !runOnGpu(job)) runOnCpu(job);
  for (const std::string& line : lines) std::puts(line.c_str());
  if (saves) Half::saveNpy(flags["logits"].as<std::string>(), saved);
}

}  // namespace
}  // namespace llama

int main(int argc, char** argv) {
  try {
    llama::runProgram(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "half_llama: %s\n", error.what());
    return 1;
  }
}
