// Asynchronous copies by each thread, `cp.async`. Here a copy is made as it is issued, and the observer is told when it
// would have landed.
#include "engine/trace/access.h"
#include "engine/trace/ops/bulk_copy.h"
#include "engine/trace/ops/mbarrier.h"
#include "engine/trace/ops/tensor_maps.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

uint8_t piecesOf(const Request& source, const Register& destinations) {
  constexpr uint64_t kLine = 128;
  constexpr uint32_t kSector = 32;
  std::array<std::pair<uint64_t, uint32_t>, kWarpSize> pairs{};
  size_t count = 0;
  forEachLane(source.lanes, [&](unsigned lane) {
    const std::pair pair(source.addresses[lane] / kLine, static_cast<uint32_t>(destinations[lane]) / kSector);
    if (std::count(pairs.begin(), pairs.begin() + count, pair) == 0) pairs[count++] = pair;
  });
  return static_cast<uint8_t>(count);
}

/// Copies `count` bytes from the address in[1] to the address in[0]. Only the first in[2] of them are read, and the
/// rest are zeros. A `variant` of 1 means that the copy bypasses the L1.
void runCopy(const Op& op, Warp& warp, LaneMask lanes) {
  std::array<std::array<std::byte, 16>, kWarpSize> data{};
  LaneMask reading = 0;
  forEachLane(lanes, [&](unsigned lane) {
    if (fromBits<uint32_t>(warp[op.in[2]][lane]) > 0) reading |= LaneMask{1} << lane;
  });
  Op source = op;  // The array that the op knows of is the destination.
  source.array = kNoRegion;
  source.bounds = {};
  Access from(source, warp, Operation::Load, op.count);
  from.site.via = Via::AsyncCopy;
  from.forEachSpace(warp[op.in[1]], 0, Space::Global, reading, [&] {
    if (op.variant != 0) {
      from.request.pieces = piecesOf(from.request, warp[op.in[0]]);
      from.request.step = Request::kUneven;
    }
    from.report();
    // The bytes that a short copy leaves out may lie past the end of the buffer.
    forEachLane(reading, [&](unsigned lane) {
      const auto bytes = fromBits<uint32_t>(warp[op.in[2]][lane]);
      if (bytes < op.count && warp.memory->read({.space = Space::Global, .address = from.request.addresses[lane]}, 0,
                                                std::span(data[lane]).first(bytes)))
        from.request.lanes &= ~(LaneMask{1} << lane);
    });
    from.locate();
    from.touch();
    forEachLane(from.request.lanes, [&](unsigned lane) { std::memcpy(data[lane].data(), from.at[lane], op.count); });
  });
  Access to(op, warp, Operation::Store, op.count);
  to.site.via = Via::AsyncCopy;
  ++to.request.instruction;
  to.forEachSpace(warp[op.in[0]], 0, Space::Shared, lanes, [&] {
    to.locate();
    LaneMask silent = 0;
    forEachLane(to.request.lanes, [&](unsigned lane) {
      if (std::memcmp(to.at[lane], data[lane].data(), op.count) == 0) silent |= LaneMask{1} << lane;
      std::memcpy(to.at[lane], data[lane].data(), op.count);
    });
    to.report();
    to.touch(silent);
  });
}

void runCommit(const Op& /*op*/, Warp& warp, LaneMask lanes) { warp.observer->onCommitCopies(warp.index, lanes); }

/// `offset` is the number of groups that may stay in flight.
void runWait(const Op& op, Warp& warp, LaneMask lanes) {
  warp.observer->onWaitForCopies(warp.index, lanes, static_cast<unsigned>(op.offset));
}

void copy(Builder& b) {
  if (b.take("bulk")) {
    decodeBulkCopy(b);
    return;
  }
  b.needOneOf({"async"});
  if (b.take("commit_group")) {
    b.emit(runCommit, kNoSlot, {});
    return;
  }
  if (b.take("wait_group")) {
    const uint64_t groupsLeft = b.operand(0).bits;
    b.emit(runWait, kNoSlot, {}).offset = groupsLeft;
    return;
  }
  if (b.take("wait_all")) {
    b.emit(runCommit, kNoSlot, {});
    b.emit(runWait, kNoSlot, {});
    return;
  }
  if (b.take("mbarrier")) {
    b.take("arrive");
    decodeCopiesArrive(b);
    return;
  }
  Op op;
  if (b.instruction().has("cg")) op.variant = 1;
  const size_t hints = std::ranges::count(b.instruction().modifiers, "L2::cache_hint");
  takeAddressSpace(b, b.operand(0));
  takeAddressSpace(b, b.operand(1));
  const uint64_t bytes = b.operand(2).bits;
  if (bytes != 4 && bytes != 8 && bytes != 16) throw Undecodable();
  op.count = static_cast<uint8_t>(bytes);
  op.in = {addressOf(b, b.operand(0)), addressOf(b, b.operand(1)), b.constant(bytes)};
  if (b.operandCount() > 3 + hints) {
    const ptx::Operand& extra = b.operand(3);
    if (b.frame().isPredicate(extra.name)) {
      const Handler bytesToRead = lanewise([](bool ignoresSource, uint64_t all) { return ignoresSource ? 0 : all; });
      op.in[2] = b.compute(bytesToRead, {b.source(extra, Type::Pred), op.in[2]});
    } else {
      op.in[2] = b.source(extra, Type::U32);
    }
  }
  b.findArray(b.operand(0), op);
  b.emitAccess(runCopy, op);
}

}  // namespace

DecodeTable asyncInstructions() {
  return {{"cp", copy}, {"mbarrier", decodeMbarrier}, {"tensormap", decodeTensorMapChange}};
}

}  // namespace warpdial::trace
