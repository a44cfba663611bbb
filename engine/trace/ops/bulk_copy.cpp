#include "engine/trace/ops/bulk_copy.h"

#include <cstring>

#include "engine/trace/cluster_memory.h"
#include "engine/trace/ops/bulk_plan.h"
#include "engine/trace/ops/mbarrier.h"
#include "engine/trace/ops/tensor_maps.h"

namespace warpdial::trace {
namespace {

/// Moving this much takes the tracer about as long as one instruction of a warp.
constexpr uint64_t kBulkBytesOfWork = 128;
constexpr uint64_t kLargestPhaseBytes = 1 << 20;

/// Makes one lane's copy, by way of its box with the rows side by side.
class BulkMover {
 public:
  BulkMover(const Op& op, Warp& warp, unsigned lane, const BulkPlan& plan)
      : op_(op), warp_(warp), memory_(*warp.memory), lane_(lane), plan_(plan), movesValues_(needsValues()) {}

  void run() {
    thread_local std::vector<std::byte> room;
    if (movesValues_ && room.size() < plan_.box.bytes()) room.resize(plan_.box.bytes());
    if (movesValues_) staged_ = std::span(room).first(plan_.box.bytes());
    warp_.extraWork += movesValues_ ? plan_.box.bytes() / kBulkBytesOfWork : 0;
    BulkCopy copy = describe();
    if (movesValues_ && plan_.form.direction != BulkCopy::Direction::GlobalToShared) readShared();
    if (plan_.form.direction != BulkCopy::Direction::SharedToShared) moveGlobal();
    copy.global = moved_;
    if (plan_.form.stores()) {
      copy.isSilent = movesValues_ && !changedGlobal_;
      warp_.observer->onBulkCopy(copy);
    }
    forEachLane(plan_.ranks, [&](unsigned rank) {
      copy.to.rank = rank;
      copy.barrier = plan_.barrierFor(rank);
      if (movesValues_) writeShared(copy.to);
      warp_.observer->onBulkCopy(copy);
      completeBytes(op_, warp_, lane_, plan_.barrierFor(rank), static_cast<uint32_t>(plan_.box.bytes()));
      copy.repeats = true;
    });
  }

 private:
  bool needsValues() const {
    if (!plan_.map || warp_.observer->wantsTileValues()) return true;
    return plan_.map->type >= TensorMap::Type::U32 && plan_.map->type <= TensorMap::Type::I64;
  }

  BulkCopy describe() const {
    const ClusterAddress shared = plan_.form.stores() ? plan_.from : plan_.to;
    BulkCopy copy{.issuer = issuerOf(op_, warp_, LaneMask{1} << lane_),
                  .direction = plan_.form.direction,
                  .reduces = plan_.form.reduces(),
                  .bytes = plan_.sharedBytes(),
                  .from = plan_.from,
                  .to = plan_.to,
                  .sharedRegion = memory_.regionNear({.space = Space::Shared, .address = shared.address}),
                  .coordinates = plan_.start.coordinates};
    if (plan_.map) {
      copy.map = &*plan_.map;
      copy.globalRegion = memory_.regionNear({.space = Space::Global, .address = plan_.map->address});
    }
    if (!plan_.box.runs.empty())
      copy.globalRegion = memory_.regionNear({.space = Space::Global, .address = plan_.box.runs.front().address});
    return copy;
  }

  void readShared() {
    const std::byte* shared = locateInCluster(warp_, plan_.from, plan_.sharedBytes());
    plan_.forEachPiece(plan_.from.address, [&](uint64_t inBox, uint64_t inShared) {
      std::memcpy(&staged_[inBox], shared + inShared, kBulkPieceBytes);
    });
  }

  void writeShared(ClusterAddress to) {
    std::byte* shared = locateInCluster(warp_, to, plan_.sharedBytes());
    if (plan_.reduction) {
      plan_.reduction->apply({shared, staged_.size()}, staged_);
      return;
    }
    plan_.forEachPiece(to.address, [&](uint64_t inBox, uint64_t inShared) {
      std::memcpy(shared + inShared, &staged_[inBox], kBulkPieceBytes);
    });
  }

  void moveGlobal() {
    const auto& runs = plan_.box.runs;
    const bool isWhole = runs.size() == plan_.box.rows && std::ranges::all_of(runs, [&](const TensorBox::Run& run) {
                           return run.bytes == plan_.box.rowBytes;
                         });
    if (plan_.map && !isWhole && !plan_.form.stores()) fillOutsideBounds(*plan_.map, staged_);
    moved_.reserve(runs.size());
    for (const TensorBox::Run& run : runs) {
      const uint32_t bytes = movesValues_ ? moveRun(run) : run.bytes;
      if (bytes == 0) continue;
      if (moved_.empty() || moved_.back().end != run.address)
        moved_.push_back({.start = run.address, .end = run.address});
      moved_.back().end += bytes;
    }
  }

  /// Returns how many of its first bytes are in bounds.
  uint32_t moveRun(const TensorBox::Run& run) {
    const std::span<std::byte> staged = staged_.subspan(run.offset, run.bytes);
    uint32_t done = 0;
    while (done < run.bytes) {
      const uint64_t address = run.address + done;
      uint64_t bytes = std::min<uint64_t>(run.bytes - done, LazyBuffer::kPageBytes - address % LazyBuffer::kPageBytes);
      if (!movePart(address, staged.subspan(done, bytes))) {
        bytes = bytesBeforeEnd(address, bytes);
        if (bytes == 0 || !movePart(address, staged.subspan(done, bytes))) break;
      }
      done += static_cast<uint32_t>(bytes);
    }
    if (plan_.map && !plan_.form.stores()) convertLoaded(*plan_.map, staged.first(done));
    // A tensor store rounds its row up to a whole piece, which is not the kernel's doing.
    const bool onlySpills = plan_.map && plan_.form.stores() && run.bytes - done < kBulkPieceBytes;
    if (done == run.bytes || onlySpills) return done;
    if (!plan_.form.stores()) std::ranges::fill(staged.subspan(done), std::byte{0});
    reportOverrun(run.address + done);
    return done;
  }

  /// Of the bytes at that address, how many lie before the end of their buffer. 0 if all or none do.
  uint64_t bytesBeforeEnd(uint64_t address, uint64_t bytes) const {
    const int near = memory_.regionNear({.space = Space::Global, .address = address});
    if (near == kNoRegion) return 0;
    const uint64_t left = memory_.regions()[near].base + memory_.regions()[near].bytes - address;
    return left < bytes ? left : 0;
  }

  /// For bytes that lie in one page. False if they are out of bounds.
  bool movePart(uint64_t address, std::span<std::byte> staged) {
    const Location location{.space = Space::Global, .address = address};
    if (!plan_.form.stores()) {
      const std::byte* page = memory_.locateRun(Space::Global, address, staged.size(), /*writes=*/false);
      if (page != nullptr) std::memcpy(staged.data(), page, staged.size());
      return page != nullptr || memory_.read(location, 0, staged);
    }
    std::array<std::byte, LazyBuffer::kPageBytes> room;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const auto old = std::span(room).first(staged.size());
    if (!memory_.read(location, 0, old)) return false;
    changedGlobal_ = changedGlobal_ || plan_.reduction || !std::ranges::equal(old, staged);
    if (!plan_.reduction) return memory_.write(location, 0, staged);
    plan_.reduction->apply(old, staged);
    return memory_.write(location, 0, old);
  }

  void reportOverrun(uint64_t address) {
    const int region = memory_.regionNear({.space = Space::Global, .address = address});
    if (std::exchange(hasOverrun_, true) || (region == kNoRegion && memory_.forgivesWild())) return;
    Operation operation = plan_.form.stores() ? Operation::Store : Operation::Load;
    if (plan_.reduction) operation = Operation::Atomic;
    warp_.observer->onFault({.kind = Fault::Kind::OutOfBounds,
                             .site = {.line = op_.line,
                                      .space = Space::Global,
                                      .operation = operation,
                                      .bytes = kBulkPieceBytes,
                                      .region = region,
                                      .via = Via::BulkCopy},
                             .position = op_.position,
                             .thread = warp_.thread(lane_),
                             .address = address});
  }

  const Op& op_;
  Warp& warp_;
  Memory& memory_;
  unsigned lane_;
  const BulkPlan& plan_;
  bool movesValues_;
  std::span<std::byte> staged_;
  std::vector<ByteRange> moved_;
  bool changedGlobal_ = false;
  bool hasOverrun_ = false;
};

/// The kernel can then go on to show its other faults.
void completeRefusedCopy(const Op& op, Warp& warp, unsigned lane, const BulkPlan& plan) {
  if (plan.box.bytes() == 0 || plan.box.bytes() >= kLargestPhaseBytes) return;
  forEachLane(plan.ranks, [&](unsigned rank) {
    if (warp.memory->blockOfRank(rank) != nullptr)
      completeBytes(op, warp, lane, plan.barrierFor(rank), static_cast<uint32_t>(plan.box.bytes()));
  });
}

void addTargetsOfPlan(const BulkPlan& plan, unsigned lane, std::vector<WriteTarget>& targets) {
  const auto add = [&](Space space, uint64_t address, uint64_t bytes) {
    targets.push_back(
        {.lane = lane, .bytes = static_cast<unsigned>(bytes), .location = {.space = space, .address = address}});
  };
  for (const TensorBox::Run& run : plan.box.runs) {
    for (uint32_t at = 0; at < run.bytes && plan.form.stores(); at += kBulkPieceBytes)
      add(Space::Global, run.address + at, std::min(kBulkPieceBytes, run.bytes - at));
  }
  const auto withRank = [](ClusterAddress at) { return uint64_t{at.rank} << kRankShift | at.address; };
  forEachLane(plan.ranks, [&](unsigned rank) {
    const uint64_t start = withRank({.rank = rank, .address = plan.to.address});
    plan.forEachPiece(
        start, [&](uint64_t /*inBox*/, uint64_t inShared) { add(Space::Shared, start + inShared, kBulkPieceBytes); });
    add(Space::Shared, withRank(plan.barrierFor(rank)), sizeof(uint64_t));
  });
}

}  // namespace

void runBulkCopy(const Op& op, Warp& warp, LaneMask lanes) {
  forEachLane(lanes, [&](unsigned lane) {
    BulkPlan plan;
    try {
      planBulkCopy(op, warp, lane, plan);
      BulkMover(op, warp, lane, plan).run();
    } catch (const RefusedCopy& refused) {
      constexpr uint64_t kWorkOfRefusal = 200;
      warp.extraWork += kWorkOfRefusal;
      warp.observer->onFault(refused.fault);
      completeRefusedCopy(op, warp, lane, plan);
    }
  });
}

void addBulkTargets(const Op& op, Warp& warp, LaneMask lanes, std::vector<WriteTarget>& targets) {
  forEachLane(lanes, [&](unsigned lane) {
    BulkPlan plan;
    try {
      planBulkCopy(op, warp, lane, plan);
    } catch (const RefusedCopy&) {
      return;  // It moves nothing.
    }
    addTargetsOfPlan(plan, lane, targets);
  });
}

}  // namespace warpdial::trace
