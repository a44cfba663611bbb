#include "engine/debug/first_run.h"

#include "engine/base/error.h"
#include "engine/debug/other_blocks.h"

namespace warpdial::debug {
namespace {

/// Stepping back replays about this many warp instructions at most. A step itself counts as a few.
constexpr uint64_t kWorkOfChapter = 16'000;
constexpr uint64_t kWorkOfStep = 8;
/// For the pages that the block writes, for their journal, and for the threads of its steps.
constexpr uint64_t kBytesForBlock = 96 << 20;

bool mayShareMemory(const trace::Code& code) {
  return code.polls || code.allocates || std::ranges::any_of(code.ops, [](const trace::Op& op) {
           return op.role == trace::Role::Updates && op.space.value_or(Space::Global) == Space::Global;
         });
}

class FirstRunner {
 public:
  FirstRunner(BlockPlayer& player, const Plan& plan, uint64_t block, const StepLimits& limits,
              const std::stop_token& stop)
      : player_(player),
        limits_(limits),
        stop_(stop),
        block_(block),
        others_(player.tracer(), block, plan.experiment.residentBlocks, limits.otherBlocks),
        latestMasks_(player.code().segments()) {}

  FirstRun run() && {
    const bool shares = mayShareMemory(player_.tracer().code());
    const bool ranEarlier = others_.runEarlier(shares ? limits_.otherBlocks : limits_.unseenBlocks, stop_);
    player_.start(block_);
    bytesBefore_ = device().residentBytes();
    Timeline& timeline = run_.timeline;
    while (timeline.whyCutShort.empty() && player_.lockstep().canStep()) {
      throwIfCancelled(stop_);
      const StepOutcome outcome = player_.advance();
      noteStep(outcome);
      const bool gotNews = outcome.waits && askOthers();
      if (outcome.stalled && !gotNews && standsStill()) timeline.whyCutShort = describeHang(outcome.waits);
      if (work_ >= kWorkOfChapter) {
        player_.endChapter();
        work_ = 0;
      }
      if (timeline.whyCutShort.empty() && player_.lockstep().canStep()) timeline.whyCutShort = describeLimit();
    }
    if (timeline.whyCutShort.empty()) timeline.whyCutShort = describeEnd();
    if (!ranEarlier && player_.watcher().sawOtherBlocks)
      timeline.caveat =
          "The blocks before this one would take too long to run, so what their atomics and flags leave in memory is "
          "missing.";
    player_.watcher().isRecording = false;
    return std::move(run_);
  }

 private:
  const trace::DeviceMemory& device() const { return player_.tracer().memory().device(); }
  int lastLine() const { return run_.timeline.steps.back().line; }

  uint32_t keepMasks(const std::vector<LaneMask>& members, uint32_t segment) {
    const auto holds = [&](uint32_t first) {
      return first < run_.masks.size() && std::equal(members.begin(), members.end(), &run_.masks[first]);
    };
    uint32_t& latest = latestMasks_[segment];
    if (holds(latest)) return latest;
    if (!run_.firstMasks.empty() && holds(run_.firstMasks.back())) return latest = run_.firstMasks.back();
    latest = static_cast<uint32_t>(run_.masks.size());
    run_.masks.insert(run_.masks.end(), members.begin(), members.end());
    return latest;
  }

  void noteStep(const StepOutcome& outcome) {
    Timeline& timeline = run_.timeline;
    const Moment step = timeline.end();
    const OpLine& line = player_.code()[outcome.position];
    const std::vector<LaneMask>& members = player_.lockstep().members();
    int threads = 0;
    for (const LaneMask lanes : members) threads += std::popcount(lanes);
    timeline.steps.push_back({.line = line.line,
                              .position = outcome.position,
                              .threads = static_cast<uint16_t>(threads),
                              .depth = static_cast<uint8_t>(std::min<unsigned>(outcome.depth, UINT8_MAX)),
                              .isBarrier = outcome.passedBarrier,
                              .startsLine = line.startsVisit});
    if (outcome.passedBarrier) timeline.barriers.push_back(step);
    timeline.warpInstructions += outcome.instructions;
    work_ += outcome.instructions + kWorkOfStep;
    run_.firstMasks.push_back(keepMasks(members, line.segment));
    for (const Fault& fault : player_.watcher().faults) {
      run_.faults.try_emplace({fault.site.line, fault.thread}, step);
      if (fault.otherThread) run_.faults.try_emplace({fault.otherLine, *fault.otherThread}, step);
    }
    player_.watcher().faults.clear();
  }

  /// False if nothing has changed that the block may be waiting for.
  bool askOthers() {
    const PolledWords polled = std::exchange(player_.watcher().polled, {});
    waitsForOthers_ = !polled.empty();
    if (polled.empty() || others_.gaveUp()) return false;
    bool changed = false;
    player_.addChapterOfOthers(
        [&](MemoryJournal& journal) { changed = others_.runUntilChanged(polled, journal, stop_); });
    work_ = 0;
    if (changed) stalls_ = 0;
    return changed;
  }

  /// Whether the block is exactly as it was at the stall before. That takes long to tell, so it is asked ever less
  /// often.
  bool standsStill() {
    ++stalls_;
    const bool compares = stalls_ > 1 && std::has_single_bit(stalls_ - 1);
    if (!compares && !std::has_single_bit(stalls_)) return false;
    const uint64_t before = std::exchange(hashAtStall_, player_.state().hash());
    return compares && before == hashAtStall_;
  }

  std::string describeHang(bool waits) const {
    if (waits && waitsForOthers_ && others_.gaveUp())
      return fmt::format("The block waits on line {} for other blocks, which would take too long to run.", lastLine());
    if (waits)
      return fmt::format("The block waits for ever on line {}: no thread can change what it waits for.", lastLine());
    return fmt::format("The loop around line {} never ends: its passes change nothing.", lastLine());
  }

  /// Empty while the block is within the limits.
  std::string describeLimit() const {
    std::string limit;
    const uint64_t instructions = limits_.instructions * player_.tracer().launch().cluster.count();
    if (run_.timeline.warpInstructions >= instructions) limit = counted(instructions, "warp instruction");
    if (run_.timeline.end() >= limits_.steps) limit = counted(limits_.steps, "step");
    if (work_ == 0) {
      const uint64_t bytes =
          device().residentBytes() - bytesBefore_ + player_.journal().bytes() + run_.masks.size() * sizeof(LaneMask);
      if (bytes > kBytesForBlock) limit = formatBytes(kBytesForBlock) + " of memory";
    }
    if (limit.empty()) return {};
    return fmt::format("The block was still on line {} when it reached the debugger's limit of {}.", lastLine(), limit);
  }

  /// Empty if every thread has finished.
  std::string describeEnd() const {
    const SteppedBlock& state = player_.state();
    if (!state.whyUntraceable.empty())
      return fmt::format("The block cannot be followed further: {}.", state.whyUntraceable);
    for (const trace::WarpRunner& runner : state.block.warps) {
      if (runner.finished()) continue;
      if (!state.block.mates.empty() && !player_.watcher().polled.empty())
        return fmt::format("The block waits on line {} for its cluster, which may be waiting for the rest of the grid.",
                           player_.code()[runner.paths().front().at].line);
      return fmt::format("The block waits for ever at the barrier on line {}, which too few threads reach.",
                         player_.code()[runner.paths().front().at].line);
    }
    return {};
  }

  BlockPlayer& player_;
  const StepLimits& limits_;
  const std::stop_token& stop_;
  uint64_t block_;
  OtherBlocks others_;
  FirstRun run_;
  std::vector<uint32_t> latestMasks_;  ///< For each segment: those of the last step that started there.
  uint64_t bytesBefore_ = 0;
  uint64_t work_ = 0;  ///< In this chapter.
  uint64_t stalls_ = 0;
  uint64_t hashAtStall_ = 0;
  bool waitsForOthers_ = false;
};

}  // namespace

FirstRun runFirstTime(BlockPlayer& player, const Plan& plan, uint64_t block, const StepLimits& limits,
                      const std::stop_token& stop) {
  return FirstRunner(player, plan, block, limits, stop).run();
}

}  // namespace warpdial::debug
