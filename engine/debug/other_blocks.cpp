#include "engine/debug/other_blocks.h"

#include "engine/base/error.h"
#include "engine/trace/running_code.h"

namespace warpdial::debug {
namespace {

/// For the pages that other blocks make, and for the registers of those that wait.
constexpr uint64_t kBytesForOtherBlocks = 192 << 20;

}  // namespace

OtherBlocks::OtherBlocks(const Tracer& tracer, uint64_t stepped, uint64_t residentBlocks, uint64_t budget)
    : tracer_(tracer, *this),
      grid_(tracer.launch()),
      stepped_(grid_.clusterOf(stepped)),
      residentClusters_(residentBlocks / grid_.size()),
      budget_(budget),
      mostBytes_(tracer.memory().device().residentBytes() + kBytesForOtherBlocks) {
  setDecodedCode(tracer.code());
  if (tracer.polls()) tracer_.setRunningCode(trace::forRunning(tracer.code(), trace::Watching::Writes));
}

void OtherBlocks::onWrite(const trace::PendingWrite& write) {
  if (journal_ != nullptr) journal_->keep(targetsOf(write));
  make(write);
}

bool OtherBlocks::mayGoOn() {
  const uint64_t bytes = tracer_.memory().device().residentBytes() + waiting_.size() * tracer_.registerBytesOfBlock();
  if (tracer_.instructions() >= budget_ || bytes > mostBytes_) gaveUp_ = true;
  return !gaveUp_;
}

/// The stepped block takes room on the GPU too.
bool OtherBlocks::canStart() const {
  const uint64_t next = next_ == stepped_ ? next_ + 1 : next_;
  return next < grid_.count() && (residentClusters_ == 0 || waiting_.size() + 1 < residentClusters_);
}

trace::BlockTurn OtherBlocks::runTurn(std::list<trace::Block>::iterator block, const std::stop_token& stop) {
  trace::BlockTurn turn{.status = trace::BlockStatus::OutOfBudget};
  try {
    turn = tracer_.run(*block, budget_ - std::min(budget_, tracer_.instructions()), Tracer::OnWait::Return, stop);
  } catch (const Untraceable&) {
    gaveUp_ = true;
  }
  gaveUp_ |= turn.status == trace::BlockStatus::OutOfBudget;
  if (turn.status != trace::BlockStatus::Waiting) spare_.splice(spare_.end(), waiting_, block);
  return turn;
}

trace::BlockTurn OtherBlocks::startNext(const std::stop_token& stop) {
  if (next_ == stepped_) ++next_;
  if (spare_.empty()) spare_.push_back(tracer_.makeBlock());
  waiting_.splice(waiting_.end(), spare_, spare_.begin());
  tracer_.start(waiting_.back(), grid_.blockOf(next_++));
  return runTurn(std::prev(waiting_.end()), stop);
}

/// False if none got any further.
bool OtherBlocks::resumeAll(const std::stop_token& stop) {
  bool progressed = false;
  for (auto block = waiting_.begin(); block != waiting_.end() && mayGoOn();)
    progressed |= runTurn(block++, stop).progressed;
  return progressed;
}

bool OtherBlocks::runEarlier(uint64_t budget, const std::stop_token& stop) {
  const uint64_t wholeBudget = std::exchange(budget_, std::min(budget, budget_));
  bool isAffordable = true;
  while (next_ < stepped_ && isAffordable && mayGoOn()) {
    if (!canStart()) {
      if (resumeAll(stop)) continue;
      break;
    }
    // A block that has looked at a flag once is suspended too, but need not stay so.
    if (startNext(stop).status == trace::BlockStatus::Waiting) {
      trace::BlockTurn turn;
      do {
        turn = runTurn(std::prev(waiting_.end()), stop);
      } while (turn.status == trace::BlockStatus::Waiting && turn.progressed);
    }
    isAffordable = tracer_.instructions() / next_ <= budget_ / stepped_;
  }
  budget_ = wholeBudget;
  return next_ == stepped_ && !gaveUp_;
}

bool OtherBlocks::runUntilChanged(const PolledWords& words, MemoryJournal& journal, const std::stop_token& stop) {
  const auto contents = [&] {
    std::vector<std::byte> all;
    for (const auto& [address, bytes] : words) {
      all.resize(all.size() + bytes);
      tracer_.memory().read({.space = Space::Global, .address = address}, 0, std::span(all).last(bytes));
    }
    return all;
  };
  journal_ = &journal;
  const std::vector<std::byte> before = contents();
  for (bool progressed = true; progressed && contents() == before;) {
    progressed = resumeAll(stop);
    // Blocks that wait are all started together, since a barrier across the grid needs each of them.
    for (bool waits = contents() == before; waits && canStart() && mayGoOn(); progressed = true)
      waits = startNext(stop).status == trace::BlockStatus::Waiting;
  }
  journal_ = nullptr;
  return contents() != before;
}

}  // namespace warpdial::debug
