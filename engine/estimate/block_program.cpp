#include "engine/estimate/block_program.h"

#include <cmath>
#include "engine/estimate/waiting_events.h"

namespace warpdial::estimate {
namespace {

constexpr double kSpans = 4;
constexpr uint32_t kSeldom = 3;  // A stretch that a warp runs no more often than this is always kept.

bool makesAccess(const MachineInstruction& instruction) {
  if (instruction.ptx == nullptr || instruction.kind == MachineKind::Shuffle || isSpill(instruction)) return false;
  return (instruction.kind >= MachineKind::LoadConstant && instruction.kind <= MachineKind::CopyAsync) ||
         instruction.kind == MachineKind::Texture;
}

/// Gives each visit a time within its block, in instructions, as if all warps ran side by side between barriers.
class BlockClock {
 public:
  BlockClock(const FollowedBlock& block, const MachineGraph& graph) : graph_(graph) {
    std::vector<double> lengths(1);
    for (const auto& path : block.paths) {
      size_t phase = 0;
      double length = 0;
      for (const StretchVisit& visit : *path) {
        length += lengthOf(visit);
        steps += lengthOf(visit);
        lengths[phase] = std::max(lengths[phase], length);
        if (!endsAtBarrier(visit)) continue;
        length = 0;
        if (++phase == lengths.size()) lengths.push_back(0);
      }
    }
    for (const double length : lengths) phaseEnds_.push_back(length + (phaseEnds_.empty() ? 0 : phaseEnds_.back()));
  }

  /// For each visit, its time as a share of the block's.
  std::vector<double> timesOf(const WarpPath& path) const {
    std::vector<double> times;
    times.reserve(path.size());
    size_t phase = 0;
    double now = 0;
    for (const StretchVisit& visit : path) {
      now += lengthOf(visit);
      if (endsAtBarrier(visit)) now = phaseEnds_[phase++];
      times.push_back(now / phaseEnds_.back());
    }
    return times;
  }

  double steps = 0;

 private:
  double lengthOf(const StretchVisit& visit) const {
    const MachineStretch& stretch = graph_.stretches()[visit.stretch];
    return stretch.end - stretch.first;
  }
  bool endsAtBarrier(const StretchVisit& visit) const {
    return graph_.code()[graph_.stretches()[visit.stretch].end - 1].kind == MachineKind::Barrier;
  }

  const MachineGraph& graph_;
  std::vector<double> phaseEnds_;
};

/// Warps with phases keep no step with each other, so their visits take the times at which the tracer made them.
std::vector<double> tracedTimesOf(const WarpPath& path, const TracedSyncs& syncs, size_t warp) {
  double whole = 1;
  for (const std::vector<uint32_t>& clock : syncs.clocks) {
    if (!clock.empty()) whole = std::max<double>(whole, clock.back());
  }
  std::vector<double> times;
  times.reserve(path.size());
  for (const StretchVisit& visit : path)
    times.push_back(visit.passed == 0 ? 0 : syncs.clocks[warp][visit.passed - 1] / whole);
  return times;
}

/// The spans are `share` of the time between them. The first starts at 0, and the last ends at 1.
bool isInSpan(double time, double share) {
  const double length = share / kSpans;
  return share >= 1 || std::fmod(time, (1 - length) / (kSpans - 1)) <= length;
}

/// One warp's accesses that no machine instruction has taken yet.
class WaitingAccesses {
 public:
  WaitingAccesses(const FollowedBlock& block, size_t ptxLines)
      : accesses_(block.accesses), ptxLines_(ptxLines), following_(block.accesses.size()), ofWarp_(block.paths.size()) {
    for (int32_t index = 0; index < std::ssize(accesses_); ++index) ofWarp_[accesses_[index].warp].push_back(index);
  }

  void startWarp(size_t warp) {
    first_.assign(ptxLines_, kNoAccess);
    for (size_t left = ofWarp_[warp].size(); left-- > 0;) {
      const int32_t index = ofWarp_[warp][left];
      following_[index] = std::exchange(first_[accesses_[index].ptxLine], index);
    }
  }

  /// The next one of that instruction. One with a predicate takes none that lies further on in the trace.
  int32_t take(const MachineInstruction& instruction, const StretchVisit& visit) {
    int32_t& first = first_[instruction.ptx->ptxLine];
    if (first == kNoAccess || (instruction.isConditional && accesses_[first].landmarksBefore > visit.passed + 1))
      return kNoAccess;
    int32_t taken = std::exchange(first, following_[first]);
    // An asynchronous copy is a load and a store, and the load is what it waits for.
    if (instruction.kind == MachineKind::CopyAsync && first != kNoAccess &&
        accesses_[first].isCached() != accesses_[taken].isCached()) {
      const int32_t other = std::exchange(first, following_[first]);
      if (accesses_[other].isCached()) taken = other;
    }
    return taken;
  }

 private:
  const std::vector<TracedAccess>& accesses_;
  size_t ptxLines_;
  std::vector<int32_t> following_;
  std::vector<std::vector<int32_t>> ofWarp_;
  std::vector<int32_t> first_;  ///< By line of PTX.
};

}  // namespace

BlockProgram programOf(const FollowedBlock& block, const MachineGraph& graph, double mostSteps) {
  const std::vector<MachineInstruction>& code = graph.code();
  std::vector<uint8_t> accessing(code.size());
  std::ranges::transform(code, accessing.begin(), makesAccess);
  const BlockClock clock(block, graph);
  const double share = mostSteps / std::max(clock.steps, 1.0);
  WaitingAccesses waiting(block, graph.ptxLines());
  WaitingEvents events(graph, block.syncs);
  BlockProgram program;
  std::vector<int32_t> keptAs(block.accesses.size(), kNoAccess);
  for (const auto& path : block.paths) {
    const size_t warp = program.warps.size();
    waiting.startWarp(warp);
    events.startWarp(warp);
    std::vector<WarpStepOfSm>& steps = program.warps.emplace_back();
    std::vector<uint32_t> visits(graph.stretches().size());
    for (const StretchVisit& visit : *path) ++visits[visit.stretch];
    std::vector<bool> wasKept(visits.size());
    const std::vector<double> times =
        graph.hasPhases() ? tracedTimesOf(*path, block.syncs, warp) : clock.timesOf(*path);
    for (size_t at = 0; at < path->size(); ++at) {
      const StretchVisit& visit = (*path)[at];
      const bool isKept = !wasKept[visit.stretch] || visits[visit.stretch] <= kSeldom || isInSpan(times[at], share);
      wasKept[visit.stretch] = true;
      const MachineStretch& stretch = graph.stretches()[visit.stretch];
      for (uint32_t index = stretch.first; index < stretch.end; ++index) {
        int32_t access = accessing[index] != 0 ? waiting.take(code[index], visit) : kNoAccess;
        const std::span<const SyncEvent> own = events.take(index, at == 0 ? 0 : (*path)[at - 1].passed, visit.passed);
        if (!isKept) continue;
        if (access != kNoAccess) {
          program.accesses.push_back(block.accesses[access]);
          access = keptAs[access] = static_cast<int32_t>(program.accesses.size() - 1);
        }
        steps.push_back({.instruction = index, .access = access, .event = addEvents(own, program)});
      }
    }
  }
  addPhases(block, program);
  std::vector<float> all(graph.ptxLines());
  std::vector<float> kept(graph.ptxLines());
  for (const TracedAccess& access : block.accesses) ++all[access.ptxLine];
  for (const TracedAccess& access : program.accesses) ++kept[access.ptxLine];
  program.weights.reserve(program.accesses.size());
  for (TracedAccess& access : program.accesses) {
    program.weights.push_back(static_cast<float>(std::min(1.0, share * all[access.ptxLine] / kept[access.ptxLine])));
    if (access.fetchedBy != kNoAccess) access.fetchedBy = keptAs[access.fetchedBy];
  }
  return program;
}

}  // namespace warpdial::estimate
