#include "engine/estimate/estimate.h"

#include <cmath>

#include "engine/analysis/timed_launches.h"
#include "engine/base/error.h"
#include "engine/estimate/dram.h"
#include "engine/estimate/launch_plan.h"

namespace warpdial {
namespace {

using estimate::Workload;

/// Parts of a GPU overlap, but not perfectly: their times add as a norm of this order, between a sum and a maximum.
constexpr double kOverlap = 3.5;

// For one SM in one cycle, on all GPUs since Volta.
constexpr double kSchedulers = 4;
constexpr double kIntegerLanes = 64;
constexpr double kSpecialLanes = 16;
constexpr double kL2PortBytes = 64;

constexpr double kBlockTurnCycles = 300;  // From a block's end to the first instruction of the next.
constexpr double kLatencySpread = 0.17;   // What twice the warps add to the longest of their waits for memory.
constexpr double kCopyMicroseconds = 5;   // To start a copy.
constexpr double kFreeConflict = 0.03;    // One that saves less of the time costs nothing.

struct Times {
  std::array<double, kLimitNames.names.size()> microseconds{};

  double& operator[](Limit limit) { return microseconds[static_cast<size_t>(limit)]; }
  double operator[](Limit limit) const { return microseconds[static_cast<size_t>(limit)]; }

  /// A term's part of the norm. Shared memory and the L1 take turns on one data path, and DRAM's two costs do not add.
  double weightOf(Limit limit) const {
    const double own = (*this)[limit];
    if (limit == Limit::L1 || limit == Limit::Shared)
      return own * std::pow((*this)[Limit::L1] + (*this)[Limit::Shared], kOverlap - 1);
    const auto hiddenBy = [&](Limit first, Limit second) {
      return (limit == first && own < (*this)[second]) || (limit == second && own <= (*this)[first]);
    };
    const bool hidden = hiddenBy(Limit::Dram, Limit::DramPages) || hiddenBy(Limit::Issue, Limit::Arithmetic);
    if (hidden || limit >= Limit::Tail) return 0;
    return std::pow(own, kOverlap);
  }

  double weights() const {
    double sum = 0;
    for (size_t i = 0; i < microseconds.size(); ++i) sum += weightOf(static_cast<Limit>(i));
    return sum;
  }
  double overlapped() const { return std::pow(weights(), 1 / kOverlap); }
};

class Model {
 public:
  Model(const Plan& plan, Workload work)
      : plan_(plan), rates_(plan.profile.rates.value()), work_(std::move(work)), dram_(dramTrafficOf(work_, plan)) {
    const double fromDram = std::min(1.0, dram_.loadedBytes / std::max(loadedFromL2(), 1.0));
    const double nanoseconds = std::lerp(rates_.l2LatencyNs, rates_.dramLatencyNs, fromDram);
    const double missCycles = nanoseconds * rates_.megahertz / 1e3;
    pathCycles_ = work_.pathRepeats * estimate::pathCycles(work_.path, missCycles);
    // A block keeps its place until its slowest warp ends. With barriers, its warps also wait for each other's work.
    if (work_.memory.loadRequests > 0)
      pathCycles_ += kLatencySpread * std::log2(plan.launch().warpsPerBlock()) * missCycles;
    if (plan.kernel->resources.barriers > 0) pathCycles_ += work_.pipes.issue / kSchedulers;
  }

  /// With `even`, as if the blocks could be cut so that all SMs end together.
  Times times(bool even, double savedSharedCycles = 0) const {
    const auto blocks = static_cast<double>(work_.busy.count());
    const double sms = plan_.profile.multiprocessors;
    double onSm = blocks / sms;
    if (!even) onSm = std::ceil(onSm);
    const double smCycle = onSm / rates_.megahertz;
    const estimate::Pipes& pipes = work_.pipes;
    const estimate::MemoryCounts& memory = work_.memory;
    Times times;
    times[Limit::Dram] = (dram_.loadedBytes + dram_.storedBytes) / rates_.dramGbPerSecond / 1e3;
    times[Limit::DramPages] = dram_.pages / rates_.dramPagesPerNs / 1e3;
    const double l2Ns =
        std::max(32 * memory.sectors / rates_.l2GbPerSecond,
                 memory.loadRequests / rates_.l2LoadsPerNs + memory.storeRequests / rates_.l2StoresPerNs);
    times[Limit::L2] = std::max(blocks * l2Ns / 1e3, smCycle * 32 * memory.sectors / kL2PortBytes);
    times[Limit::L1] = smCycle * memory.l1Cycles;
    times[Limit::Shared] = smCycle * std::max(0.0, memory.sharedCycles + pipes.shuffles - savedSharedCycles);
    times[Limit::Constant] = smCycle * memory.constantCycles;
    times[Limit::Issue] = smCycle * pipes.issue / kSchedulers;
    const double laneCycles = std::max({pipes.f32 / rates_.f32PerCycle, pipes.f64 / rates_.f64PerCycle,
                                        pipes.integer / kIntegerLanes, pipes.special / kSpecialLanes});
    times[Limit::Arithmetic] = smCycle * std::max(kWarpSize * laneCycles, pipes.tensor / rates_.tensorPerCycle);
    times[Limit::Atomics] =
        std::max(blocks * memory.atomics / rates_.atomicsPerNs, work_.hottestAtomics * rates_.hotAtomicNs) / 1e3;
    const double waves = onSm / std::max(plan_.occupancy.blocksPerSm, 1);
    const double timedWaves = even ? std::max(waves, 1.0) : std::ceil(waves);
    times[Limit::Latency] = timedWaves * (pathCycles_ + kBlockTurnCycles) / rates_.megahertz;
    times[Limit::Blocks] = static_cast<double>(plan_.launch().grid.count()) * rates_.blockNs / 1e3;
    return times;
  }

  Estimate estimate() const {
    Estimate result;
    Times even = times(true);
    const double whole = times(false).overlapped() + rates_.launchMicroseconds;
    even[Limit::Launch] = rates_.launchMicroseconds;
    even[Limit::Tail] = std::max(0.0, whole - rates_.launchMicroseconds - even.overlapped());
    for (size_t i = 0; i < even.microseconds.size(); ++i) {
      const auto limit = static_cast<Limit>(i);
      double part = even[limit];
      if (limit < Limit::Tail) part = even.overlapped() * even.weightOf(limit) / even.weights();
      if (even[limit] > 0) result.terms.push_back({.limit = limit, .microseconds = even[limit], .share = part / whole});
    }
    for (const auto& [line, cycles] : work_.conflictCycles)
      result.conflicts.push_back(
          {.line = line, .microsecondsWithout = times(false, cycles).overlapped() + rates_.launchMicroseconds});
    std::ranges::stable_sort(result.conflicts, {}, &Estimate::Conflict::microsecondsWithout);
    result.timing.time.microseconds = whole;
    result.extrapolated = work_.extrapolated;
    result.traffic = traffic();
    for (const estimate::BufferUse& use : work_.buffers) {
      if (!use.isPrivate)
        result.timing.usefulBytes +=
            std::llround(std::min(use.bytes, use.usedBytes * static_cast<double>(work_.busy.count())));
    }
    return result;
  }

 private:
  Estimate::Traffic traffic() const {
    const auto blocks = static_cast<double>(work_.busy.count());
    const double lanes = static_cast<double>(plan_.launch().block.count()) / plan_.launch().warpsPerBlock();
    const estimate::Pipes& pipes = work_.pipes;
    const bool isMostlyFp32 = lanes * pipes.flops >= 2 * pipes.tensor + lanes * pipes.f64;
    return {.l1Bytes = blocks * kL1PassBytes * (work_.memory.l1Cycles + work_.memory.sharedCycles),
            .l2Bytes = blocks * 32 * work_.memory.sectors,
            .dramBytes = dram_.loadedBytes + dram_.storedBytes,
            .flops = isMostlyFp32 ? blocks * lanes * pipes.flops : 0};
  }

  double loadedFromL2() const {
    double chunks = 0;
    for (const estimate::BufferUse& use : work_.buffers) {
      if (!use.written) chunks += use.chunksMoved;
    }
    return chunks * estimate::kChunkBytes * static_cast<double>(work_.busy.count());
  }

  const Plan& plan_;
  const Rates& rates_;
  Workload work_;
  estimate::DramTraffic dram_;
  double pathCycles_ = 0;
};

double copyGbPerSecond(const Rates& rates, Place from, Place to) {
  if (!isOnHost(from) && !isOnHost(to)) return rates.dramGbPerSecond / 2;
  const bool isPaged = from == Place::Pageable || to == Place::Pageable || (isOnHost(from) && isOnHost(to));
  if (isPaged) return rates.pageableGbPerSecond;
  return rates.pinnedGbPerSecond;
}

Span::Kind kindOfCopy(Place from, Place to) {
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
    Workload work = estimate::workloadOf(own, stop);
    left.carryInto(work);
    launches[step] = Model(own, std::move(work)).estimate();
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
      span.kind = kindOfCopy(from, to);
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

Estimate estimateOf(const Plan& plan, const std::stop_token& stop) {
  if (!plan.profile.rates) fail("the profile of the {} has limits and occupancy only", plan.profile.name);
  const Experiment& experiment = plan.experiment;
  Estimate result;
  if (experiment.timesAllSteps) {
    result = schedule(plan, estimateLaunches(plan, stop));
  } else {
    result = Model(plan, estimate::workloadOf(plan, stop)).estimate();
  }
  if (result.terms.empty()) fail("no step runs at these settings");
  std::ranges::stable_sort(result.terms, std::greater(), &Estimate::Term::share);
  Timing& timing = result.timing;
  const double time = timing.time.microseconds;
  timing.time = {.microseconds = time,
                 .lowMicroseconds = time / kEstimateBand,
                 .highMicroseconds = time * kEstimateBand,
                 .samples = 0,
                 .throttled = false,
                 .megahertz = plan.profile.rates->megahertz};
  timing.origin = Origin::Estimated;
  timing.device = plan.profile.name;
  timing.metricCount = experiment.metricCount;
  timing.basis = plan.manifest->isFile() ? BytesBasis::Given : BytesBasis::Problem;
  if (experiment.usefulBytes != 0) {
    timing.usefulBytes = experiment.usefulBytes;
  } else {
    timing.basis = BytesBasis::Traced;
  }
  return result;
}

}  // namespace warpdial
