// SPDX-License-Identifier: MPL-2.0
// Timing, the table, the JSON and main() of every benchmark program.

#include "Harness.h"

#include <cxxopts.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <map>
#include <regex>
#include <stdexcept>

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

struct Run {
  std::vector<void (*)()> suites;
  std::regex filter;
  std::vector<std::string> shapeFiles;
  int rounds = 0;
  double secondsPerRound = 0;
  Json report = {{"about", Json::object()}, {"cases", Json::array()}, {"means", Json::object()}};
  bool failed = false;
};

Run& current() {
  static Run run;
  return run;
}

/// The median seconds per call of each contender. They take turns, so that a drifting clock rate hits all alike.
std::vector<double> timeInTurns(const std::vector<Contender>& contenders, const Timer& timer) {
  std::vector<int> repeats;
  for (const Contender& contender : contenders) {
    const double once = std::max(timer(contender.run, 1), 1e-7);
    repeats.push_back(static_cast<int>(std::ceil(current().secondsPerRound / once)));
  }
  std::vector<std::vector<double>> samples(contenders.size());
  for (int round = 0; round < current().rounds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      samples[i].push_back(timer(contenders[i].run, repeats[i]) / repeats[i]);
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& times : samples) {
    std::sort(times.begin(), times.end());
    medians.push_back(times[times.size() / 2]);
  }
  return medians;
}

void printGeometricMeans() {
  std::map<std::pair<std::string, std::string>, std::vector<double>> ratios;
  for (const Json& row : current().report["cases"]) {
    for (const Json& result : row["results"]) {
      if (result.contains("ratio")) ratios[{row["group"], result["name"]}].push_back(result["ratio"]);
    }
  }
  for (const auto& [key, values] : ratios) {
    double logSum = 0;
    for (const double value : values) logSum += std::log(value);
    const double mean = std::exp(logSum / static_cast<double>(values.size()));
    current().report["means"][key.first][key.second] = mean;
    if (values.size() > 1) {
      std::printf("geometric mean, %s, %zu cases: %.3f x %s\n", key.first.c_str(), values.size(), mean,
                  key.second.c_str());
    }
  }
}

int runAll(int argc, char** argv) {
  cxxopts::Options options(argv[0], "Measures Half beside its peers. A ratio above 1 means that Half is faster.");
  auto add = options.add_options();
  add("filter", "run the cases whose 'group/name' matches", cxxopts::value<std::string>()->default_value(""), "REGEX");
  add("json", "also write the results here", cxxopts::value<std::string>(), "FILE");
  add("shapes", "also run the contractions listed here (GPU)", cxxopts::value(current().shapeFiles), "FILE");
  add("rounds", "timings of each contender; the median counts", cxxopts::value<int>()->default_value("7"), "N");
  add("seconds", "least duration of one timing", cxxopts::value<double>()->default_value("0.01"), "S");
  add("h,help", "show this text");
  const auto flags = options.parse(argc, argv);
  if (flags.count("help") != 0) {
    std::fputs(options.help().c_str(), stdout);
    return 0;
  }
  Run& run = current();
  run.filter = flags["filter"].as<std::string>();
  run.rounds = flags["rounds"].as<int>();
  run.secondsPerRound = flags["seconds"].as<double>();
  if (run.rounds < 1 || !(run.secondsPerRound > 0)) throw std::invalid_argument("--rounds and --seconds must be > 0");

  for (const auto suite : run.suites) suite();
  if (run.report["cases"].empty() && !run.failed) throw std::invalid_argument("no case matches --filter");
  printGeometricMeans();
  if (flags.count("json") != 0) {
    const auto path = flags["json"].as<std::string>();
    if (!(std::ofstream(path) << run.report.dump(1) << '\n').flush()) throw std::runtime_error("cannot write " + path);
  }
  return run.failed ? 1 : 0;
}

}  // namespace

Suite::Suite(void (*body)()) noexcept { current().suites.push_back(body); }

double wallClock(const std::function<void()>& run, int repeats) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < repeats; ++i) run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

bool wanted(const std::string& group, const std::string& name) {
  return std::regex_search(group + "/" + name, current().filter);
}

const std::vector<std::string>& shapeFiles() { return current().shapeFiles; }

void describe(const std::string& key, const std::string& value) {
  if (current().report["about"].contains(key)) return;
  current().report["about"][key] = value;
  std::printf("%s: %s\n", key.c_str(), value.c_str());
}

std::vector<double> measure(const Case& benchmark, const Timer& timer) {
  if (!wanted(benchmark.group, benchmark.name)) return {};
  std::printf("%-12s %-38s", benchmark.group.c_str(), benchmark.name.c_str());
  std::vector<double> errors;
  for (const Contender& contender : benchmark.contenders) {
    contender.run();
    errors.push_back(contender.error());
  }
  if (!(errors[0] <= benchmark.tolerance)) {
    std::printf(" WRONG: error %.3g, allowed %.3g\n", errors[0], benchmark.tolerance);
    current().failed = true;
    return {};
  }

  std::vector<double> seconds = timeInTurns(benchmark.contenders, timer);
  Json results = Json::array();
  double ourRate = 0;
  for (std::size_t i = 0; i < seconds.size(); ++i) {
    const Contender& contender = benchmark.contenders[i];
    const double rate = (contender.work > 0 ? contender.work : benchmark.work) / seconds[i];
    results.push_back({{"name", contender.name}, {"seconds", seconds[i]}, {"rate", rate}, {"error", errors[i]}});
    if (i == 0) {
      ourRate = rate;
      std::printf(" %9.4g %-8s", rate, benchmark.unit.c_str());
    } else {
      results.back()["ratio"] = ourRate / rate;
      std::printf(" | %6.3f x %s", ourRate / rate, contender.name.c_str());
      if (!(errors[i] <= benchmark.tolerance)) std::printf(" (its error: %.2g)", errors[i]);
    }
  }
  std::printf("\n");
  std::fflush(stdout);
  current().report["cases"].push_back(
      {{"group", benchmark.group}, {"name", benchmark.name}, {"unit", benchmark.unit}, {"results", results}});
  return seconds;
}

}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::runAll(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "\n%s: %s\n", argv[0], error.what());
    return 2;
  }
}
