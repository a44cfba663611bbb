#include "engine/trace/write_watcher.h"

#include "engine/trace/cluster_memory.h"
#include "engine/trace/ops/bulk_copy.h"
#include "engine/trace/ops/matrix.h"

namespace warpdial::trace {
namespace {

using Form = PendingWrite::Form;

WriteWatcher& watcherOf(const Warp& warp) { return *static_cast<WriteWatcher*>(warp.observer); }

template <Form Which>
void runWatchedWrite(const Op& op, Warp& warp, LaneMask lanes) {
  watcherOf(warp).onWrite({.op = op, .warp = warp, .lanes = lanes, .form = Which});
}

void runWatchedPoll(const Op& op, Warp& warp, LaneMask lanes) {
  watcherOf(warp).onPoll(op, warp, lanes);
  watcherOf(warp).make(op, warp, lanes);
}

void runWatchedForget(const Op& op, Warp& warp, LaneMask lanes) {
  watcherOf(warp).onForget(warp, lanes, warp[op.in[0]][firstLane(lanes)], warp[op.in[1]][firstLane(lanes)]);
}

Handler watchingHandler(const Op& op, std::string_view opcode) {
  if (opcode == "forget" && op.flow == Flow::Next && op.out[0] == kNoSlot) return runWatchedForget;
  if (op.role == Role::Copies) return runWatchedWrite<Form::AsyncCopy>;
  if (op.role == Role::CopiesInBulk) return runWatchedWrite<Form::Bulk>;
  if (op.role == Role::ChangesPhase) return runWatchedWrite<Form::Barrier>;
  if (op.role == Role::Stores && opcode == "wmma") return runWatchedWrite<Form::Fragment>;
  if (op.role == Role::Stores && opcode == "stmatrix") return runWatchedWrite<Form::Tiles>;
  if (op.role == Role::Stores || op.role == Role::Updates) return runWatchedWrite<Form::Plain>;
  if (op.role == Role::Loads && op.order.isStrong()) return runWatchedPoll;
  return op.run;
}

bool haveSameAddress(std::span<const WriteTarget> targets) {
  std::vector<uint64_t> addresses;
  addresses.reserve(targets.size());
  for (const WriteTarget& target : targets) {
    if (target.location.space != Space::Local) addresses.push_back(target.location.address);
  }
  std::ranges::sort(addresses);
  return std::ranges::adjacent_find(addresses) != addresses.end();
}

}  // namespace

std::span<const WriteTarget> WriteWatcher::targetsOf(const PendingWrite& write) {
  constexpr unsigned kLinesOfTile = 8;
  const Op& op = write.op;
  targets_.clear();
  const auto addInShared = [&](LaneMask lanes, unsigned bytes) {
    forEachLane(lanes, [&](unsigned lane) {
      const auto address = static_cast<uint32_t>(write.warp[op.in[0]][lane]);
      targets_.push_back({.lane = lane, .bytes = bytes, .location = {.space = Space::Shared, .address = address}});
    });
  };
  switch (write.form) {
    case Form::AsyncCopy: addInShared(write.lanes, op.count); break;
    case Form::Barrier: addInShared(write.lanes, sizeof(uint64_t)); break;
    case Form::Tiles: addInShared(firstLanes(uint64_t{kLinesOfTile} * op.count), WriteTarget::kMostBytes); break;
    case Form::Fragment: addFragmentTargets(op, write.warp, write.lanes, targets_); break;
    case Form::Bulk: addBulkTargets(op, write.warp, write.lanes, targets_); break;
    case Form::Plain:
      forEachLane(write.lanes, [&, all = op.count * ptx::sizeOf(op.type)](unsigned lane) {
        const Location start = locationOfLane(op, write.warp, lane);
        for (unsigned done = 0; done < all; done += WriteTarget::kMostBytes) {
          targets_.push_back({.lane = lane,
                              .bytes = std::min(all, WriteTarget::kMostBytes),
                              .location = {.space = start.space, .address = start.address + done}});
        }
      });
      break;
  }
  return targets_;
}

void WriteWatcher::makeAndCompare(const PendingWrite& write, const Compare& compare) {
  const auto targets = targetsOf(write);
  if (write.form == Form::Plain && !std::has_single_bit(write.lanes) && haveSameAddress(targets)) {
    forEachLane(write.lanes, [&](unsigned lane) {
      makeAndCompare({.op = write.op, .warp = write.warp, .lanes = LaneMask{1} << lane}, compare);
    });
    return;
  }
  const auto contentsOf = [&](const WriteTarget& target) {
    Contents contents{};
    const std::span<std::byte> bytes = std::span(contents).first(target.bytes);
    if (target.location.space != Space::Shared) {
      write.warp.memory->read(target.location, write.warp.thread(target.lane), bytes);
    } else if (const auto* at = locateInCluster(write.warp, clusterAddressOf(target.location.address), target.bytes)) {
      std::copy_n(at, target.bytes, bytes.begin());
    }
    return contents;
  };
  contents_.resize(targets.size());
  std::ranges::transform(targets, contents_.begin(), contentsOf);
  make(write);
  for (size_t i = 0; i < targets.size(); ++i) compare(targets[i], contents_[i], contentsOf(targets[i]));
}

void watchWrites(Code& code) {
  std::string_view opcode;
  for (Op& op : code.ops) {
    if (op.starts != nullptr) opcode = op.starts->opcode;
    op.run = watchingHandler(op, opcode);
  }
}

}  // namespace warpdial::trace
