// SPDX-License-Identifier: MPL-2.0
// The benchmark harness: runs Half and its peers in one process, checks each result, then times them in turns.

#ifndef HALF_BENCH_HARNESS_H
#define HALF_BENCH_HARNESS_H

#include <functional>
#include <string>
#include <vector>

namespace bench {

/// One way of doing a case's work.
struct Contender {
  std::string name;
  std::function<void()> run;
  /// The error of the result that `run` left, against an independent reference.
  std::function<double()> error;
  /// The work of one run where it differs from the case's: a slow peer may take a sample, a copy moves other bytes.
  double work = 0;
};

/// One row of the table. The first contender is ours, and every ratio is its rate over a peer's.
struct Case {
  /// Rows of one group get a geometric mean.
  std::string group;
  std::string name;
  /// The work of one run, counted so that work per second is in `unit`.
  double work;
  std::string unit;
  /// Our error above this fails the run, and the case is not timed. A peer's error is reported only.
  double tolerance;
  std::vector<Contender> contenders;
};

/// The seconds that `repeats` calls of `run` take.
using Timer = std::function<double(const std::function<void()>& run, int repeats)>;
double wallClock(const std::function<void()>& run, int repeats);

/// Whether --filter selects the case. Ask before building large inputs.
bool wanted(const std::string& group, const std::string& name);

/// The files given with --shapes, each a list of further contractions.
const std::vector<std::string>& shapeFiles();

/// Returns the seconds of each contender, or none if the case was not timed.
std::vector<double> measure(const Case& benchmark, const Timer& timer = wallClock);

/// Records a fact about the run, such as the device, in the heading and the JSON.
void describe(const std::string& key, const std::string& value);

/// A static object of this type adds a function to those that main() runs.
struct Suite {
  explicit Suite(void (*body)()) noexcept;
};

}  // namespace bench

#endif  // HALF_BENCH_HARNESS_H
