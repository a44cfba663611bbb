#include "engine/debug/block_watcher.h"
#include "engine/trace/cluster_memory.h"
#include "engine/trace/cluster_turns.h"

namespace warpdial::debug {

using trace::Location;
using trace::WriteTarget;

void BlockWatcher::attach(SteppedBlock& state, trace::Memory& memory, MemoryJournal& journal) {
  state_ = &state;
  memory_ = &memory;
  journal_ = &journal;
}

void BlockWatcher::listenFor(Wanted wanted) {
  wanted_ = wanted;
  for (trace::WarpRunner& runner : state_->block.warps) runner.warp().reports = wanted == Wanted::AllAccesses;
}

/// Absent for what the running block writes to memory that is not the stepped block's, and for all that another block
/// writes outside its shared memory.
std::optional<Location> BlockWatcher::asSeenHere(Location location) const {
  if (location.space != Space::Shared || state_->block.mates.empty()) {
    if (isOfMate()) return std::nullopt;
    return location;
  }
  const ClusterAddress at = trace::clusterAddressOf(location.address);
  if (at.rank != state_->block.memory.rank) return std::nullopt;
  return Location{.space = Space::Shared, .address = at.address};
}

void BlockWatcher::mark(unsigned thread, Location location, uint64_t bytes, bool isWritten) {
  const auto marks = state_->writtenMarks(location, thread, bytes);
  std::ranges::fill(marks, isWritten ? 1 : 0);
}

void BlockWatcher::onForget(const trace::Warp& warp, LaneMask lanes, uint64_t address, uint64_t bytes) {
  if (isOfMate()) return;
  forEachLane(lanes, [&](unsigned lane) {
    mark(warp.thread(lane), {.space = Space::Local, .address = address}, bytes, false);
  });
}

void BlockWatcher::tell(unsigned thread, Operation operation, int region, Location location, unsigned bytes,
                        const Contents& before, const Contents& after, int line) const {
  if (region == kNoRegion) region = memory_->regionNear(location);
  const uint64_t base = region == kNoRegion ? 0 : memory_->regions()[region].base;
  std::optional<uint64_t> otherBlock;
  if (isOfMate()) otherBlock = trace::runningBlockOf(state_->block).index;
  listener({.thread = thread,
            .line = line,
            .operation = operation,
            .region = region,
            .offset = static_cast<int64_t>(location.address - base),
            .bytes = bytes,
            .before = before,
            .after = after,
            .otherBlock = otherBlock});
}

void BlockWatcher::onWrite(const trace::PendingWrite& write) {
  const trace::Op& op = write.op;
  const auto targets = targetsOf(write);
  journal_->keep(targets);
  bool reachesBlock = !isOfMate();
  for (const WriteTarget& target : targets) {
    const auto location = asSeenHere(target.location);
    if (!location) continue;
    mark(write.warp.thread(target.lane), *location, target.bytes, true);
    reachesBlock = true;
  }
  const bool givesValue = op.role == trace::Role::Updates && op.out[0] != trace::kNoSlot;
  if (givesValue) onPoll(op, write.warp, write.lanes);
  if (op.role == trace::Role::Updates && targets.front().location.space == Space::Global) sawOtherBlocks = true;

  // A bulk copy writes its mbarrier too.
  const bool isBulk = write.form == trace::PendingWrite::Form::Bulk;
  const int array = isBulk ? kNoRegion : op.array;
  write.warp.changedMemory = false;
  const auto isWanted = [&](const WriteTarget& target) {
    const auto location = asSeenHere(target.location);
    if (!location || location->space == Space::Local) return false;
    return wanted_ == Wanted::AllAccesses ||
           WriteTarget{.bytes = target.bytes, .location = *location}.overlaps(soughtByte, 1);
  };
  if (wanted_ == Wanted::Nothing || write.form == trace::PendingWrite::Form::Barrier ||
      std::ranges::none_of(targets, isWanted)) {
    make(write);
  } else {
    makeAndCompare(write, [&](const WriteTarget& target, const Contents& before, const Contents& after) {
      const auto location = asSeenHere(target.location);
      if (location && isWanted(target))
        tell(write.warp.thread(target.lane), write.operation(), array, *location, target.bytes, before, after, op.line);
    });
  }
  const bool signals = op.order.isStrong() && (!givesValue || write.warp.changedMemory);
  if (reachesBlock && (signals || isBulk)) state_->signalled = true;
}

void BlockWatcher::onPoll(const trace::Op& op, const trace::Warp& warp, LaneMask lanes) {
  constexpr size_t kMostPolledWords = 2048;
  if (!isRecording) return;
  // A loop that waits comes back to its addresses, so they can be forgotten at any time.
  if (polled.size() > kMostPolledWords) polled.clear();
  std::optional<uint64_t> last;
  forEachLane(lanes, [&](unsigned lane) {
    const Location location = trace::locationOfLane(op, warp, lane);
    if (location.space != Space::Global || std::exchange(last, location.address) == location.address) return;
    sawOtherBlocks = true;
    if (warp.code->polls) polled[location.address] = op.count * ptx::sizeOf(op.type);
  });
}

void BlockWatcher::onRequest(const Site& site, const Request& request) {
  if (wanted_ != Wanted::AllAccesses || site.operation != Operation::Load || site.space == Space::Local) return;
  if (site.via == Via::Remote) return;
  const bool isTexture = site.space == Space::Texture || site.space == Space::Image;
  const Space space = isTexture ? Space::Global : site.space;
  const trace::Code& code = *state_->block.warps.front().warp().code;
  const int array = code.ops[code.accesses[request.instruction].position].array;
  forEachLane(request.lanes, [&](unsigned lane) {
    const unsigned thread = request.warp * kWarpSize + lane;
    for (unsigned done = 0; done < site.bytes; done += WriteTarget::kMostBytes) {
      const Location location{.space = space, .address = request.addresses[lane] + done};
      const unsigned bytes = std::min(site.bytes, WriteTarget::kMostBytes);
      Contents contents{};
      memory_->read(location, thread, std::span(contents).first(bytes));
      tell(thread, Operation::Load, space == Space::Global ? kNoRegion : array, location, bytes, contents, contents);
    }
  });
}

void BlockWatcher::onFault(const Fault& fault) {
  if (isRecording && !isOfMate()) faults.push_back(fault);
}

}  // namespace warpdial::debug
