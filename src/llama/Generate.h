// SPDX-License-Identifier: MPL-2.0
// Reads each prompt into the model, and then lets all the sequences grow together.

#ifndef HALF_LLAMA_GENERATE_H
#define HALF_LLAMA_GENERATE_H

#include "Model.h"

#include <chrono>

namespace llama {

template <class Machine>
void generate(Machine& machine, const Job& job) {
  // A prompt goes in pieces, which bounds the memory between the layers.
  constexpr Index kPiece = 2048;
  const auto sequences = static_cast<Index>(job.prompts.size());
  std::size_t longest = 0;
  for (const Tokens& prompt : job.prompts) longest = std::max(longest, prompt.size());

  std::fprintf(stderr, "%s\n", machine.name().c_str());
  Model<Machine> model(machine, job.config, WeightReader<Machine>(machine, job).read(), sequences,
                       static_cast<Index>(longest) + job.count - 1);
  machine.wait();
  auto start = std::chrono::steady_clock::now();
  const auto report = [&](const char* work, Index tokens) {
    const auto now = std::chrono::steady_clock::now();
    const std::chrono::duration<double, std::milli> time = now - std::exchange(start, now);
    std::fprintf(stderr, "%s %td tokens in %.2f ms\n", work, tokens, time.count());
  };

  Host<2, float> logits(sequences, job.config.vocabulary);
  for (Index sequence = 0; sequence < sequences; ++sequence) {
    const Tokens& prompt = job.prompts[sequence];
    for (auto begin = prompt.begin(); begin != prompt.end();) {
      const auto end = begin + std::min(kPiece, prompt.end() - begin);
      logits.chip(sequence, 0) = model.append({begin, end}, sequence, 1).chip(0, 0);
      begin = end;
    }
    report("read", static_cast<Index>(prompt.size()));
  }

  Tokens next = job.choose(logits);
  for (Index step = 1; step < job.count; ++step) next = job.choose(model.append(next, 0, sequences));
  if (job.count > 1) report("decoded", (job.count - 1) * sequences);
}

}  // namespace llama

#endif  // HALF_LLAMA_GENERATE_H
