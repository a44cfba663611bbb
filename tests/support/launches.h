// Full-size launches of the kernels in tests/data/kernels, with their times on real GPUs: what estimates are judged by.
#pragma once

#include "engine/measure/benchmarker.h"

namespace warpdial::testing {

/// A row of tests/data/launches.csv.
struct TimedLaunch {
  std::string file;
  std::string kernel;
  std::string knobs;  ///< Such as "N=4096 block.x=32".
  bool setAside = false;
  std::map<std::string, double> microseconds;  ///< By the id of a stored profile.

  Plan planFor(const std::string& dataFolder, const Benchmarker& benchmarker) const;
};

std::vector<TimedLaunch> readLaunches(const std::string& dataFolder);

struct Judged {
  const TimedLaunch* launch = nullptr;
  double measured = 0;
  double estimated = 0;
  double milliseconds = 0;  ///< That the estimate took.
};

struct Errors {
  std::vector<Judged> launches;
  double median = 0;
  double ninetieth = 0;
  double inBand = 0;
  size_t pairs = 0;  ///< Of one kernel, 20% or more apart.
  double ordered = 0;
};

Errors judgeEstimates(const std::string& dataFolder, const std::vector<TimedLaunch>& launches, const Profile& profile,
                      bool setAside);

}  // namespace warpdial::testing
