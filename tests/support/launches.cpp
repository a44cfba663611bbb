#include "tests/support/launches.h"

#include <chrono>

#include "engine/estimate/estimate.h"
#include "engine/experiment/axis.h"
#include "engine/platform/files.h"
#include "engine/propose/open_file.h"

namespace warpdial::testing {

Plan TimedLaunch::planFor(const std::string& dataFolder, const Benchmarker& benchmarker) const {
  FileRequest request = requestFor(dataFolder + "/kernels/" + file);
  request.program.kernel = kernel;
  Plan plan;
  plan.manifest = openFile(request, benchmarker.device().profile, benchmarker.compiler());
  plan = benchmarker.plan(plan.manifest, initialSettings(*plan.manifest));
  Settings settings = plan.settings;
  for (const std::string_view assignment : split(knobs, ' ')) {
    const auto [name, value] = splitAssignment(assignment, "a knob");
    settings = findAxis(*plan.manifest, name).with(settings, plan.launch(), parseInteger(value).value());
  }
  return benchmarker.plan(plan.manifest, settings);
}

std::vector<TimedLaunch> readLaunches(const std::string& dataFolder) {
  constexpr size_t kFirstTime = 4;
  const std::string text = readFile(dataFolder + "/launches.csv", 1 << 20);
  const auto rows = split(trim(text), '\n');
  const auto header = split(rows.front(), ',');
  std::vector<TimedLaunch> launches;
  for (const std::string_view row : std::span(rows).subspan(1)) {
    const auto cells = split(row, ',');
    TimedLaunch& launch = launches.emplace_back(TimedLaunch{.file = std::string(cells[0]),
                                                            .kernel = std::string(cells[1]),
                                                            .knobs = std::string(cells[2]),
                                                            .setAside = cells[3] == "aside"});
    for (size_t i = kFirstTime; i < cells.size(); ++i) {
      if (const auto nanoseconds = parseInteger(cells[i]))
        launch.microseconds[std::string(split(header[i], '_')[0])] = static_cast<double>(*nanoseconds) / 1e3;
    }
  }
  return launches;
}

Errors judgeEstimates(const std::string& dataFolder, const std::vector<TimedLaunch>& launches, const Profile& profile,
                      bool setAside) {
  Compiler compiler;
  const Benchmarker benchmarker({.profile = profile, .gpu = nullptr}, compiler);
  Errors errors;
  std::vector<double> sizes;
  for (const TimedLaunch& launch : launches) {
    if (launch.setAside != setAside || !launch.microseconds.contains(profile.id)) continue;
    const Plan plan = launch.planFor(dataFolder, benchmarker);
    const auto start = std::chrono::steady_clock::now();
    const TimeSpread time = estimateOf(plan).timing.time;
    const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
    const double measured = launch.microseconds.at(profile.id);
    for (const Judged& other : errors.launches) {
      const double ratio = measured / other.measured;
      if (other.launch->kernel != launch.kernel || std::max(ratio, 1 / ratio) < 1.2) continue;
      ++errors.pairs;
      errors.ordered += (ratio - 1) * (time.microseconds - other.estimated) > 0 ? 1 : 0;
    }
    errors.launches.push_back(
        {.launch = &launch, .measured = measured, .estimated = time.microseconds, .milliseconds = took.count()});
    errors.inBand += measured >= time.lowMicroseconds && measured <= time.highMicroseconds ? 1 : 0;
    sizes.push_back(std::abs(time.microseconds / measured - 1));
  }
  if (sizes.empty()) return errors;
  std::ranges::sort(sizes);
  errors.median = percentile(sizes, 0.5);
  errors.ninetieth = percentile(sizes, 0.9);
  errors.inBand /= static_cast<double>(sizes.size());
  errors.ordered /= static_cast<double>(std::max<size_t>(errors.pairs, 1));
  return errors;
}

}  // namespace warpdial::testing
