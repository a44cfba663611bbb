#include "engine/estimate/launch_model.h"

#include <cmath>
#include <numeric>

#include "engine/estimate/hopper_rates.h"
#include "engine/estimate/launch_traffic.h"
#include "engine/estimate/limit_times.h"
#include "engine/estimate/sm_simulation.h"

namespace warpdial::estimate {
namespace {

constexpr double kSimulatedSteps = 200'000;  // Warp instructions, for one estimate.
constexpr uint64_t kFewestWaves = 3;
constexpr uint64_t kMostWaves = 10;
constexpr double kColdStartMicroseconds = 0.3;  // The code, the arguments and the page tables come from DRAM.
constexpr size_t kMostConflictsSimulated = 3;
constexpr double kLeastConflictSimulated = 0.03;  // Of the time.

/// A warp that has ended leaves room for another block's, unless shared memory or the SM's count of blocks forbids.
int mostBlocksOnSm(const Plan& plan) {
  KernelResources light = plan.kernel->resources;
  light.registers = 1;
  Launch narrow = plan.launch();
  narrow.block = {1};
  return std::max({computeOccupancy(plan.profile, light, narrow).blocksPerSm, plan.occupancy.blocksPerSm, 1});
}

class LaunchModel {
 public:
  LaunchModel(const Plan& plan, const MachineGraph& graph, const Workload& work)
      : plan_(plan),
        work_(work),
        code_(graph.code()),
        rates_(plan.profile.rates.value()),
        blocks_(static_cast<double>(work.busy.count())),
        onSm_(divideUp(work.busy.count(), smsInUse(plan))),
        resident_(std::clamp<uint64_t>(plan.occupancy.blocksPerSm, 1, onSm_)),
        dram_(dramTrafficOf(work, plan)),
        costs_(plan, work, dram_, code_, blocks_ / static_cast<double>(onSm_)) {
    // The blocks of the last wave are simulated as they are, since they have the SM to themselves.
    const uint64_t fewest = std::min(onSm_, kFewestWaves * resident_ + onSm_ % resident_);
    double steps = 0;
    for (const FollowedBlock& block :
         std::span(work.blocks).first(std::min({work.blocks.size(), onSm_, kMostWaves * resident_}))) {
      for (const auto& warp :
           programs_.emplace_back(programOf(block, graph, kSimulatedSteps / static_cast<double>(fewest))).warps)
        steps += static_cast<double>(warp.size());
    }
    const double ofWave = steps / static_cast<double>(programs_.size()) * static_cast<double>(resident_);
    waves_ = std::clamp<uint64_t>(static_cast<uint64_t>(kSimulatedSteps / ofWave), 1, kMostWaves);
    if (waves_ == kFewestWaves - 1) waves_ = kFewestWaves;
    job_ = {.code = code_,
            .programs = programs_,
            .blocks = std::min(onSm_, waves_ * resident_ + onSm_ % resident_),
            .residentWarps = static_cast<int>(resident_ * plan.launch().warpsPerBlock()),
            .residentBlocks = mostBlocksOnSm(plan),
            .cyclesBetweenStarts = rates_.blockNs * blocks_ / static_cast<double>(onSm_) * rates_.megahertz / 1e3,
            .hasPhases = graph.hasPhases(),
            .spillMisses = work.spillMisses};
    for (const auto& [line, passes] : work.conflictPasses)
      job_.conflictShare += passes / (work.memory.sharedPasses + work.memory.l1Passes);
    job_.weights = weightsOf(programs_, job_.blocks);
    slowestBlock_ = slowestBlockMicroseconds(graph);
    if (work.flops.wgmmaWork > 0 && onSm_ > resident_) unevenEnd_ = unevenEndOfTiles();
  }

  Estimate estimate() const {
    const SmRun run = simulateSm(job_, costs_);
    const double evenBlocks = work_.fullBlocks() / plan_.profile.multiprocessors;
    const double overhead = rates_.launchMicroseconds + kColdStartMicroseconds;
    const double onSms =
        microsecondsOf(run, throughputTimes(plan_, work_, code_, dram_, costs_, static_cast<double>(onSm_)));

    LimitTimes times = throughputTimes(plan_, work_, code_, dram_, costs_, evenBlocks);
    times[Limit::Latency] = std::max(1.0, evenBlocks / static_cast<double>(resident_)) * loneBlockMicroseconds();
    times[Limit::Launch] = overhead;
    const double evenly =
        std::max({times.longestThroughput(), times[Limit::Latency], onSms * evenBlocks / static_cast<double>(onSm_)});
    times[Limit::Tail] = std::max(0.0, onSms - evenly);
    times[Limit::Power] = microsecondsForPower(times, onSms);
    const double whole = overhead + onSms + times[Limit::Power];

    Estimate result{.extrapolated = work_.extrapolated, .traffic = trafficOf(work_, dram_), .lines = linesOf(run)};
    for (size_t index = 0; index < times.microseconds.size(); ++index) {
      const auto limit = static_cast<Limit>(index);
      double part = times[limit];
      if (limit < Limit::Tail) part = (onSms - times[Limit::Tail]) * times.shareOf(limit, onSms - times[Limit::Tail]);
      if (times[limit] > 0)
        result.terms.push_back({.limit = limit, .microseconds = times[limit], .share = part / whole});
    }
    result.conflicts = conflicts(whole, overhead + times[Limit::Power]);
    result.timing.time.microseconds = whole;
    result.timing.usefulBytes = usefulBytesOf(work_);
    return result;
  }

 private:
  /// How many times as often the mean block runs each instruction as so many blocks do that take these programs in
  /// turn.
  std::vector<double> weightsOf(std::span<const BlockProgram> programs, uint64_t blocks) const {
    std::vector<double> weights(code_.size());
    for (size_t index = 0; index < programs.size(); ++index) {
      const double share = static_cast<double>(divideUp(blocks - std::min(blocks, index), programs.size())) /
                           static_cast<double>(blocks);
      for (const auto& warp : programs[index].warps) {
        for (const WarpStepOfSm& step : warp) weights[step.instruction] += share;
      }
    }
    for (size_t index = 0; index < weights.size(); ++index) {
      if (weights[index] > 0) weights[index] = work_.runs[index] / weights[index];
    }
    return weights;
  }

  /// The blocks that were not simulated go at the pace of the middle waves. Those with no data only have to start.
  double microsecondsOf(const SmRun& run, const LimitTimes& floors) const {
    double pace = run.cycles / static_cast<double>(job_.blocks);
    if (job_.blocks < onSm_ && waves_ >= kFewestWaves) {
      const auto sumOfWave = [&](uint64_t wave, double SmRun::Start::*part) {
        double sum = 0;
        for (const SmRun::Start& start : std::span(run.starts).subspan(wave * resident_, resident_)) sum += start.*part;
        return sum;
      };
      const auto gained = [&](double SmRun::Start::*part) {
        return sumOfWave(waves_ - 1, part) - sumOfWave(1 + waves_ / 5, part);
      };
      if (gained(&SmRun::Start::steps) > 0)
        pace =
            gained(&SmRun::Start::cycle) / gained(&SmRun::Start::steps) * run.steps / static_cast<double>(job_.blocks);
    }
    const double cycles = run.stretch * (run.cycles + pace * static_cast<double>(onSm_ - job_.blocks));
    const double idleBlocks = static_cast<double>(plan_.launch().grid.count()) - blocks_;
    double microseconds = (1 + unevenEnd_) * cycles / rates_.megahertz;
    const Dim3 grid = plan_.launch().grid;
    const bool idleOnesComeLast = work_.busy.x == grid.x || grid.y * grid.z == 1;
    if (idleOnesComeLast) microseconds += idleBlocks * rates_.blockNs / 1e3;
    return std::max({microseconds, floors.longestThroughput(), slowestBlock_});
  }

  /// The simulation runs at the GPU's top clock. A lower one leaves the pace of DRAM and the L2 as it is.
  double microsecondsForPower(const LimitTimes& times, double onSms) const {
    if (work_.flops.wgmmaWork == 0) return 0;
    const double busy = work_.fullBlocks() * work_.flops.wgmmaWork / plan_.profile.multiprocessors /
                        wgmmaLanesBehind(wgmmaPerCycleOf(plan_.profile)) / rates_.megahertz;
    const double slowing = slowingForPower(plan_.profile, busy / onSms, onSms);
    const double outside = std::max({times[Limit::Dram], times[Limit::DramPages], times[Limit::L2]});
    constexpr double kSharpness = 6;
    return onSms * (slowing - 1) * (1 - std::pow(std::min(1.0, outside / onSms), kSharpness));
  }

  SmRun runAlone(const BlockProgram& program) const {
    SmJob job = job_;
    job.programs = {&program, 1};
    job.blocks = 1;
    job.weights = weightsOf(job.programs, 1);
    job.hasNoQueues = true;
    return simulateSm(job, costs_);
  }

  /// Where blocks differ, the launch takes at least as long as the longest that was traced. It is 0 where they do not.
  double slowestBlockMicroseconds(const MachineGraph& graph) const {
    const auto lengthOf = [](const FollowedBlock& block) {
      return std::ranges::max(block.paths, {}, &WarpPath::size)->size();
    };
    const auto [shortest, longest] = std::ranges::minmax_element(work_.blocks, {}, lengthOf);
    if (4 * lengthOf(*longest) <= 5 * lengthOf(*shortest)) return 0;
    return runAlone(programOf(*longest, graph, kSimulatedSteps / 2)).cycles / rates_.megahertz;
  }

  /// A launch of few waves ends with a long block that has started late, as in causal attention. As a share of its
  /// time.
  double unevenEndOfTiles() const {
    double mean = 0;
    double longest = 0;
    for (const FollowedBlock& block : work_.blocks) {
      const auto length = static_cast<double>(std::ranges::max(block.paths, {}, &WarpPath::size)->size());
      mean += length / static_cast<double>(work_.blocks.size());
      longest = std::max(longest, length);
    }
    constexpr double kLatePart = 0.6;
    return kLatePart * (longest / mean - 1) * static_cast<double>(resident_) / static_cast<double>(onSm_);
  }

  double loneBlockMicroseconds() const {
    const SmRun run = runAlone(programs_.front());
    return (run.stretch * run.cycles + kBlockTurnCycles) / rates_.megahertz;
  }

  std::vector<Estimate::Conflict> conflicts(double whole, double overhead) const {
    std::vector<Estimate::Conflict> found;
    found.reserve(work_.conflictPasses.size());
    const double passMicroseconds = static_cast<double>(onSm_) * costs_.design.passCycles / rates_.megahertz;
    for (const auto& [line, passes] : work_.conflictPasses)
      found.push_back({.line = line, .microsecondsWithout = whole - passes * passMicroseconds});
    std::ranges::stable_sort(found, {}, &Estimate::Conflict::microsecondsWithout);
    // A line can save no more than its extra passes take. The others save the part of that which the worst one does.
    double realised = 1;
    for (size_t index = 0; index < found.size(); ++index) {
      Estimate::Conflict& conflict = found[index];
      const double most = whole - conflict.microsecondsWithout;
      if (index < kMostConflictsSimulated && most > kLeastConflictSimulated * whole) {
        SmJob job = job_;
        job.lineWithoutConflict = conflict.line;
        LimitTimes floors = throughputTimes(plan_, work_, code_, dram_, costs_, static_cast<double>(onSm_));
        floors[Limit::Shared] -= most;
        realised = std::max(0.0, whole - overhead - microsecondsOf(simulateSm(job, costs_), floors)) / most;
      }
      conflict.microsecondsWithout = whole - realised * most;
    }
    std::ranges::stable_sort(found, {}, &Estimate::Conflict::microsecondsWithout);
    return found;
  }

  LineTimes linesOf(const SmRun& run) const {
    std::vector<double> runs = work_.runs;
    const double idleBlocks = static_cast<double>(plan_.launch().grid.count()) - blocks_;
    for (size_t index = 0; index < runs.size(); ++index)
      runs[index] = std::round(runs[index] * work_.fullBlocks() + work_.idleRuns[index] * idleBlocks);
    LineTimes lines = lineTimesOf(*plan_.kernel, run.times, std::move(runs), Origin::Estimated);
    std::map<int, std::map<int, double>> waits;
    for (size_t index = 0; index < code_.size(); ++index) {
      for (const auto& [other, cycles] : run.waits[index]) waits[code_[index].line][code_[other].line] += cycles;
    }
    for (LineTime& line : lines.lines) {
      if (const auto found = waits.find(line.line); found != waits.end())
        line.waitsForLine = std::ranges::max_element(found->second, {}, &std::pair<const int, double>::second)->first;
    }
    return lines;
  }

  const Plan& plan_;
  const Workload& work_;
  std::span<const MachineInstruction> code_;
  const Rates& rates_;
  double blocks_;
  uint64_t onSm_;  ///< The blocks of the busiest SM.
  uint64_t resident_;
  DramTraffic dram_;
  SmCosts costs_;
  std::vector<BlockProgram> programs_;
  uint64_t waves_ = 1;
  SmJob job_;
  double slowestBlock_ = 0;  ///< In microseconds, of the sampled blocks.
  double unevenEnd_ = 0;
};

}  // namespace

Estimate estimateLaunch(const Plan& plan, const MachineGraph& graph, const Workload& work) {
  return LaunchModel(plan, graph, work).estimate();
}

}  // namespace warpdial::estimate
