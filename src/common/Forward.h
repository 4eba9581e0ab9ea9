// SPDX-License-Identifier: MPL-2.0
// The command line of the programs that run a network forward: WEIGHTS INPUT OUTPUT, and a few options.

#ifndef HALF_COMMON_FORWARD_H
#define HALF_COMMON_FORWARD_H

#include <cxxopts.hpp>

#include <cstdio>
#include <optional>
#include <stdexcept>

namespace common {

/// Adds `--time`, `--cpu` and `--help` to a program's own options. The files are left `unmatched`. After the help, the
/// result is empty.
inline std::optional<cxxopts::ParseResult> parseForward(cxxopts::Options& options, int argc, char** argv) {
  options.custom_help("[OPTION...] WEIGHTS INPUT OUTPUT").set_width(110);
  options.add_options("", {{"time", "then time this many passes", cxxopts::value<int>()->default_value("0"), "N"},
                           {"cpu", "use the CPU even if there is a GPU"},
                           {"h,help", "show this text"}});
  auto flags = options.parse(argc, argv);
  if (flags.count("help") != 0) {
    std::fputs(options.help().c_str(), stdout);
    return {};
  }
  if (flags.unmatched().size() != 3) throw std::invalid_argument("needs three files, WEIGHTS INPUT OUTPUT; see --help");
  if (flags["time"].as<int>() < 0) throw std::invalid_argument("--time cannot be negative");
  return flags;
}

}  // namespace common

#endif  // HALF_COMMON_FORWARD_H
