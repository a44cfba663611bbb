#include "engine/estimate/estimate.h"

#include <cmath>

#include "engine/analysis/timed_launches.h"
#include "engine/base/error.h"
#include "engine/estimate/band.h"
#include "engine/estimate/dram.h"
#include "engine/estimate/launch_model.h"
#include "engine/estimate/launch_plan.h"
#include "engine/estimate/launch_traffic.h"
#include "engine/estimate/work_done.h"

namespace warpdial {
namespace {

constexpr double kCopyMicroseconds = 5;  // To start a copy.
constexpr double kFreeConflict = 0.03;   // One that saves less of the time costs nothing.

/// `left` is what the launches before it have left in the L2.
Estimate estimateShown(const Plan& plan, estimate::LeftInL2& left, const std::stop_token& stop) {
  const estimate::MachineGraph graph(*plan.kernel);
  estimate::Workload work = workloadOf(plan, graph, sampleBlocks(plan, graph, stop));
  left.carryInto(work);
  throwIfCancelled(stop);
  return estimateLaunch(plan, graph, work);
}

/// What the manifest states takes the place of what was counted.
void setWork(const Plan& plan, Estimate& estimate, const std::stop_token& stop) {
  Timing& timing = estimate.timing;
  timing.basis = BytesBasis::Traced;
  if (plan.experiment.usefulBytes != 0) {
    timing.usefulBytes = plan.experiment.usefulBytes;
    timing.basis = plan.manifest->isFile() ? BytesBasis::Given : BytesBasis::Problem;
  }
  countWork(plan, estimate, stop);
}

double copyGbPerSecond(const Rates& rates, Place from, Place to) {
  if (!isOnHost(from) && !isOnHost(to)) return rates.dramGbPerSecond / 2;
  const bool isPaged = from == Place::Pageable || to == Place::Pageable || (isOnHost(from) && isOnHost(to));
  if (isPaged) return rates.pageableGbPerSecond;
  return rates.pinnedGbPerSecond;
}

Span::Kind spanKindOfCopy(Place from, Place to) {
  if (isOnHost(from) == isOnHost(to)) return Span::Kind::Within;
  return isOnHost(from) ? Span::Kind::ToDevice : Span::Kind::ToHost;
}

/// By step. Each is of that launch alone, on the L2 that the launches before it leave.
std::map<size_t, Estimate> estimateLaunches(const Plan& plan, const std::stop_token& stop) {
  std::map<size_t, Estimate> launches;
  const std::vector<size_t> steps = timedLaunches(plan.experiment);
  estimate::LeftInL2 left(plan.profile.l2Bytes);
  for (const size_t step : steps) {
    if (const auto first = repeatedStep(plan.experiment, step)) {
      launches[step] = launches.at(*first);
      continue;
    }
    const Plan own = steps.size() == 1 ? plan : planOfLaunch(plan, step);
    launches[step] = estimateShown(own, left, stop);
  }
  return launches;
}

void addTerm(std::vector<Estimate::Term>& terms, const Estimate::Term& term) {
  const auto same = std::ranges::find(terms, term.limit, &Estimate::Term::limit);
  if (same == terms.end()) {
    terms.push_back(term);
    return;
  }
  same->microseconds += term.microseconds;
  same->share += term.share;
}

/// As if the launches ran one after another.
Estimate sumOfLaunches(const std::map<size_t, Estimate>& launches) {
  Estimate sum;
  double& whole = sum.timing.time.microseconds;
  for (const auto& [step, launch] : launches) whole += launch.timing.time.microseconds;
  std::map<int, double> savedOnLine;
  for (const auto& [step, launch] : launches) {
    const double own = launch.timing.time.microseconds;
    for (Estimate::Term term : launch.terms) {
      term.share *= own / whole;
      addTerm(sum.terms, term);
    }
    for (const Estimate::Conflict& conflict : launch.conflicts)
      savedOnLine[conflict.line] += own - conflict.microsecondsWithout;
    sum.extrapolated |= launch.extrapolated;
    sum.timing.usefulBytes += launch.timing.usefulBytes;
    sum.traffic.l1Bytes += launch.traffic.l1Bytes;
    sum.traffic.l2Bytes += launch.traffic.l2Bytes;
    sum.traffic.dramBytes += launch.traffic.dramBytes;
    sum.traffic.flops += launch.traffic.flops;
    sum.traffic.doubleFlops += launch.traffic.doubleFlops;
    sum.traffic.halfFlops += launch.traffic.halfFlops;
    sum.traffic.tensorFlops += launch.traffic.tensorFlops;
    sum.traffic.tensorWork += launch.traffic.tensorWork;
    addPath(sum.traffic.path, launch.traffic.path, 1);
  }
  sum.conflicts.reserve(savedOnLine.size());
  for (const auto& [line, saved] : savedOnLine)
    sum.conflicts.push_back({.line = line, .microsecondsWithout = whole - saved});
  std::ranges::stable_sort(sum.conflicts, {}, &Estimate::Conflict::microsecondsWithout);
  return sum;
}

/// For how long a launch would keep all the SMs busy, if its work were spread evenly over them.
double busyMicroseconds(const Estimate& launch, uint64_t blocks, int multiprocessors) {
  double longest = 0;
  for (const Estimate::Term& term : launch.terms) {
    if (term.limit != Limit::Latency && term.limit != Limit::Launch) longest = std::max(longest, term.microseconds);
  }
  const double shareOfSms = std::min(1.0, static_cast<double>(blocks) / multiprocessors);
  return shareOfSms * std::min(longest, launch.timing.time.microseconds);
}

/// Each stream keeps its order. There is an engine for each direction, and room for as many kernels as fill the SMs.
/// Kernels that run side by side still share the SMs' throughput.
Estimate schedule(const Plan& plan, const std::map<size_t, Estimate>& launches) {
  const Experiment& experiment = plan.experiment;
  const Rates& rates = plan.profile.rates.value();
  Estimate estimate = sumOfLaunches(launches);
  if (const auto shown = launches.find(experiment.shownStep); shown != launches.end())
    estimate.lines = shown->second.lines;
  const uint64_t room = plan.profile.multiprocessors * plan.occupancy.blocksPerSm / plan.launch().grid.count();
  std::vector<double> slots(std::clamp<uint64_t>(room, 1, 128));
  std::map<std::pair<bool, bool>, double> engines;
  std::map<unsigned, double> streams;
  double end = 0;
  double copying = 0;
  double computing = 0;
  double smsFreeAt = 0;
  for (size_t index = 0; index < experiment.steps.size(); ++index) {
    const Step& step = experiment.steps[index];
    double* unit = &*std::ranges::min_element(slots);
    double length = 0;
    Span span{.stream = std::visit([](const auto& one) { return one.stream; }, step)};
    if (const auto* copy = std::get_if<CopyStep>(&step)) {
      const Place from = experiment.buffers[copy->from.buffer].place;
      const Place to = experiment.buffers[copy->to.buffer].place;
      length = copyMicroseconds(rates, from, to, copy->bytes);
      unit = &engines[{isOnHost(from), isOnHost(to)}];
      copying += length;
      span.kind = spanKindOfCopy(from, to);
    } else if (std::get<LaunchStep>(step).skipped) {
      continue;
    } else {
      length = launches.at(index).timing.time.microseconds;
      computing += length;
      const double start = std::max(*unit, streams[span.stream]);
      const uint64_t blocks = std::get<LaunchStep>(step).launch.grid.count();
      smsFreeAt =
          std::max(smsFreeAt, start) + busyMicroseconds(launches.at(index), blocks, plan.profile.multiprocessors);
      length = std::max(length, smsFreeAt - start);
    }
    double& stream = streams[span.stream];
    span.startMicroseconds = stream;
    *unit = stream = std::max(*unit, stream) + length;
    span.endMicroseconds = stream;
    estimate.timing.timeline.push_back(span);
    end = std::max(end, *unit);
  }
  for (Estimate::Term& term : estimate.terms) term.share *= computing / (computing + copying);
  if (copying > 0)
    estimate.terms.push_back({.limit = Limit::Bus, .microseconds = copying, .share = copying / (computing + copying)});
  // Where steps overlap, what a kernel saves may not shorten the whole.
  if (copying > 0 || streams.size() > 1) estimate.conflicts.clear();
  estimate.timing.time.microseconds = end;
  return estimate;
}

}  // namespace

void addPath(MemoryPath& path, const MemoryPath& other, double times) {
  using Path = MemoryPath;
  for (const auto bytes :
       {&Path::loadedBytes, &Path::storedBytes, &Path::sharedLoadedBytes, &Path::sharedStoredBytes, &Path::l1ReadBytes,
        &Path::l2ReadBytes, &Path::l2WrittenBytes, &Path::dramReadBytes, &Path::dramWrittenBytes})
    path.*bytes += times * other.*bytes;
}

double copyMicroseconds(const Rates& rates, Place from, Place to, uint64_t bytes) {
  return kCopyMicroseconds + static_cast<double>(bytes) / copyGbPerSecond(rates, from, to) / 1e3;
}

std::string Estimate::sentence(const std::optional<Timing>& measured) const {
  std::string text =
      fmt::format("{}, {:.0f}% of the time", kLimitTitles[terms.front().limit], 100 * terms.front().share);
  if (conflicts.empty()) {
    if (terms.size() > 1 && terms[1].share >= 0.15)
      text += fmt::format(". {}, {:.0f}%", kLimitTitles[terms[1].limit], 100 * terms[1].share);
    return text + '.';
  }
  const Conflict& worst = conflicts.front();
  const double left = worst.microsecondsWithout / timing.time.microseconds;
  if (left > 1 - kFreeConflict) return text + fmt::format("; line {}'s conflict costs nothing here.", worst.line);
  return text + fmt::format("; without line {}'s conflict this would take about {}.", worst.line,
                            formatDuration(left * measured.value_or(timing).time.microseconds));
}

Timing workOf(const Plan& plan, const std::stop_token& stop) {
  if (plan.experiment.timesAllSteps) return estimateOf(plan, stop).timing;
  const estimate::MachineGraph graph(*plan.kernel);
  const estimate::Workload work = workloadOf(plan, graph, sampleBlocks(plan, graph, stop));
  Estimate counted{.extrapolated = work.extrapolated, .traffic = trafficOf(work, dramTrafficOf(work, plan))};
  counted.timing.usefulBytes = usefulBytesOf(work);
  setWork(plan, counted, stop);
  return counted.timing;
}

Estimate estimateOf(const Plan& plan, const std::stop_token& stop) {
  if (!plan.profile.rates) fail("the profile of the {} has limits and occupancy only", plan.profile.name);
  const Experiment& experiment = plan.experiment;
  Estimate result;
  if (experiment.timesAllSteps) {
    result = schedule(plan, estimateLaunches(plan, stop));
  } else {
    estimate::LeftInL2 left(plan.profile.l2Bytes);
    result = estimateShown(plan, left, stop);
  }
  if (result.terms.empty()) fail("no step runs at these settings");
  std::ranges::stable_sort(result.terms, std::greater(), &Estimate::Term::share);
  Timing& timing = result.timing;
  timing.time.megahertz = plan.profile.rates->megahertz;
  timing.origin = Origin::Estimated;
  timing.device = plan.profile.name;
  timing.metricCount = experiment.metricCount;
  setWork(plan, result, stop);
  estimate::addBand(result, plan.profile);
  return result;
}

}  // namespace warpdial
