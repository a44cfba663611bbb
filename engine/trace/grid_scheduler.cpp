#include "engine/trace/grid_scheduler.h"

#include <ranges>

#include "engine/trace/cluster_turns.h"

namespace warpdial {
namespace {

constexpr uint64_t kMaxSuspendedBytes = uint64_t{4} << 30;
/// The race finder keeps about this many bytes for each byte of a block's shared memory.
constexpr uint64_t kBytesPerSharedByte = 32;

}  // namespace

bool GridScheduler::finish(uint64_t block, uint64_t groupBudget, const std::stop_token& stop) {
  const uint64_t cluster = grid_.clusterOf(block);
  if (hasStarted(cluster)) return true;
  const uint64_t done = tracer_->instructions() + setUpWork_;
  groupEnd_ = done + std::min(groupBudget, UINT64_MAX - done);
  Outcome outcome = startCluster(cluster, stop);
  while (outcome < Outcome::OverBudget && !suspended_.empty()) {
    outcome = resumeAll(stop);
    if (outcome == Outcome::Stalled) outcome = startOthers(stop);
    if (outcome == Outcome::Stalled) outcome = runLanesAhead(stop);
    if (outcome == Outcome::Stalled) outcome = findHang();
    // In looking for a hang, some thread may have moved on.
    if (outcome == Outcome::Stalled) outcome = resumeAll(stop);
    if (outcome == Outcome::Stalled && fillsGpu() && !isOverBudget()) {
      // The blocks were not shown to wait for ever, so they get the benefit of the doubt.
      residentClusters_ = 0;
      outcome = Outcome::Progressed;
    }
    if (outcome == Outcome::Stalled) outcome = runOldestAlone(stop);
  }
  for (const Resident& resident : suspended_) {
    tracer_->resume(*resident.block);
    giveUp(*resident.block, outcome == Outcome::OverBudget);
  }
  suspended_.clear();
  return outcome < Outcome::OverBudget;
}

void GridScheduler::giveUp(trace::Block& block, bool isCutShort) {
  trace::ClusterTurns turns(*tracer_, block);
  if (isCutShort) {
    turns.switchToBusyBlock();
    tracer_->reportCutShort(block);
  }
  turns.abandon();
}

/// A GPU starts blocks in order, so one that was started out of turn takes no room.
bool GridScheduler::fillsGpu() const {
  if (residentClusters_ == 0 || suspended_.size() < residentClusters_ || firstUnstarted_ >= grid_.count()) return false;
  const auto inTurn = [&](const Resident& one) { return one.cluster < firstUnstarted_; };
  return static_cast<uint64_t>(std::ranges::count_if(suspended_, inTurn)) >= residentClusters_;
}

GridScheduler::Outcome GridScheduler::runLanesAhead(const std::stop_token& stop) {
  for (Resident& resident : suspended_) {
    tracer_->resume(*resident.block);
    tracer_->runLanesAhead(*resident.block);
    tracer_->suspend();
  }
  return resumeAll(stop);
}

/// It is a hang if no other block can start, and each suspended block can go on only after one of the others.
GridScheduler::Outcome GridScheduler::findHang() {
  const bool full = fillsGpu();
  if (!tracer_->code().hasWaitingLoop || (firstUnstarted_ < grid_.count() && !full)) return Outcome::Stalled;
  std::ranges::sort(suspended_, {}, [](const Resident& one) { return one.cluster; });
  std::optional<Fault> wait;
  for (Resident& resident : suspended_ | std::views::reverse) {
    tracer_->resume(*resident.block);
    wait = tracer_->findEndlessWait(*resident.block);
    tracer_->suspend();
    if (!wait) return Outcome::Stalled;
  }
  if (!wait) return Outcome::Stalled;
  if (full) wait->residentBlocks = residentClusters_ * grid_.size();
  tracer_->resume(*suspended_.front().block);
  tracer_->reportFault(*wait);
  tracer_->suspend();
  return Outcome::CutShort;
}

GridScheduler::Outcome GridScheduler::startCluster(uint64_t cluster, const std::stop_token& stop) {
  if (spare_.empty()) {
    spare_.push_back(std::make_unique<trace::Block>(tracer_->makeBlock()));
    setUpWork_ += tracer_->registerBytesOfBlock() / sizeof(trace::Register);
  }
  Resident resident{.block = std::move(spare_.back()), .cluster = cluster};
  spare_.pop_back();
  startedBlocks_ += grid_.size();
  if (tracer_->polls() || grid_.size() > 1) {
    startedEarly_.insert(cluster);
    while (startedEarly_.erase(firstUnstarted_) > 0) ++firstUnstarted_;
  }
  tracer_->start(*resident.block, grid_.blockOf(cluster));
  return runTurn(std::move(resident), Tracer::OnWait::Return, stop);
}

bool GridScheduler::hasRoomForAnother() const {
  if (suspended_.empty()) return true;
  const trace::BlockMemory& memory = suspended_.front().block->memory;
  const uint64_t each = tracer_->registerBytesOfBlock() +
                        grid_.size() * (memory.local.size() + kBytesPerSharedByte * memory.shared.size());
  return (suspended_.size() + 1) * each <= kMaxSuspendedBytes;
}

/// In the grid's order, as a GPU would, until one of them ends: it may be the one that the others wait for.
GridScheduler::Outcome GridScheduler::startOthers(const std::stop_token& stop) {
  Outcome outcome = Outcome::Stalled;
  while (firstUnstarted_ < grid_.count() && hasRoomForAnother() && !fillsGpu()) {
    const size_t waiting = suspended_.size();
    if (isOverBudget()) return Outcome::OverBudget;
    if (startCluster(firstUnstarted_, stop) == Outcome::CutShort) return Outcome::CutShort;
    outcome = Outcome::Progressed;
    if (suspended_.size() == waiting) break;
  }
  return outcome;
}

/// The order turns round at each pass, so that a chain of waits comes undone in one pass, whichever way it points.
/// Blocks that meet at a barrier keep their order.
GridScheduler::Outcome GridScheduler::resumeAll(const std::stop_token& stop) {
  Outcome outcome = Outcome::Stalled;
  std::deque<Resident> waiting = std::exchange(suspended_, {});
  for (; !waiting.empty() && outcome != Outcome::CutShort && !isOverBudget(); waiting.pop_back()) {
    tracer_->resume(*waiting.back().block);
    outcome = std::max(outcome, runTurn(std::move(waiting.back()), Tracer::OnWait::Return, stop));
  }
  if (!waiting.empty()) outcome = std::max(outcome, Outcome::OverBudget);
  std::ranges::move(waiting, std::back_inserter(suspended_));
  return outcome;
}

/// No block can go on, as far as the SpinDetector can tell. It may be wrong, as of a loop that also counts to a limit,
/// so one block is given the rest of its budget.
GridScheduler::Outcome GridScheduler::runOldestAlone(const std::stop_token& stop) {
  const auto oldest = std::ranges::min_element(suspended_, {}, [](const Resident& one) { return one.cluster; });
  Resident resident = std::move(*oldest);
  suspended_.erase(oldest);
  tracer_->resume(*resident.block);
  return runTurn(std::move(resident), Tracer::OnWait::KeepSpinning, stop);
}

GridScheduler::Outcome GridScheduler::runTurn(Resident resident, Tracer::OnWait onWait, const std::stop_token& stop) {
  const uint64_t left = budget_ - std::min(resident.used, budget_);
  const trace::BlockTurn turn = tracer_->run(*resident.block, left, onWait, stop);
  if (turn.status == trace::BlockStatus::Waiting) {
    if (turn.progressed) resident.used += turn.instructions;
    tracer_->suspend();
    suspended_.insert(turn.meets ? suspended_.begin() : suspended_.end(), std::move(resident));
    if (turn.progressed) return Outcome::Progressed;
    return Outcome::Stalled;
  }
  if (turn.status != trace::BlockStatus::Finished)
    giveUp(*resident.block, turn.status == trace::BlockStatus::OutOfBudget);
  spare_.push_back(std::move(resident.block));
  if (turn.status == trace::BlockStatus::Finished) return Outcome::Progressed;
  return Outcome::CutShort;
}

}  // namespace warpdial
