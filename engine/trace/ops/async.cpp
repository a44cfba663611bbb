// Asynchronous copies and the barriers in shared memory that wait for them. Here a copy is made as it is issued,
// and the observer is told when it would have landed.
#include "engine/trace/access.h"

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
    forEachLane(lanes, [&](unsigned lane) {
      if (std::memcmp(to.at[lane], data[lane].data(), op.count) == 0) silent |= LaneMask{1} << lane;
      std::memcpy(to.at[lane], data[lane].data(), op.count);
    });
    to.report();
    to.touch(silent);
  });
}

/// The 64 bits of an mbarrier, whose real layout is not published.
struct Barrier {
  uint16_t expected = 0;
  uint16_t pending = 0;
  uint32_t phase = 0;
};

enum class Action : uint8_t { Init, Arrive, Drop, CopiesArrive, Test, TestParity };

/// To find races, setting a barrier up counts as a store, and all else as an atomic. It makes no request.
void touchBarrier(const Op& op, Warp& warp, LaneMask lanes) {
  const bool initialises = static_cast<Action>(op.variant) == Action::Init;
  Access access(op, warp, initialises ? Operation::Store : Operation::Atomic, sizeof(Barrier));
  access.forEachSpace(warp[op.in[0]], 0, Space::Shared, lanes, [&] {
    access.locate();
    // Threads that all set one barrier up give it the same count.
    access.touch(lanes);
  });
}

void runBarrier(const Op& op, Warp& warp, LaneMask lanes) {
  const auto action = static_cast<Action>(op.variant);
  touchBarrier(op, warp, lanes);
  // The lanes mostly name one barrier, and the observer need hear of it only once.
  std::optional<uint64_t> told;
  const auto isNews = [&](uint64_t object) { return std::exchange(told, object) != object; };
  forEachLane(lanes, [&](unsigned lane) {
    const Location location{.space = Space::Shared, .address = static_cast<uint32_t>(warp[op.in[0]][lane])};
    const uint64_t operand = warp[op.in[1]][lane];
    Barrier barrier;
    warp.memory->read(location, 0, std::as_writable_bytes(std::span(&barrier, 1)));
    // Each phase is an object of its own, so that a warp that runs ahead orders nothing for one that is behind.
    const auto object = [&](uint32_t phase) { return location.address + phase % 2; };
    if (action == Action::Test || action == Action::TestParity) {
      const bool done = (barrier.phase - operand) % 2 == 1;
      warp[op.out[0]][lane] = toBits(done);
      if (done && isNews(object(barrier.phase + 1))) warp.observer->onPass(object(barrier.phase + 1), warp.index);
      warp.yields = !done;
      return;
    }
    const auto count = static_cast<uint16_t>(operand);
    if (action == Action::Init) {
      barrier = {.expected = count, .pending = count, .phase = 0};
    } else {
      if (action == Action::CopiesArrive)
        warp.observer->onCopiesArrive(object(barrier.phase), warp.index, LaneMask{1} << lane);
      if (isNews(object(barrier.phase))) warp.observer->onArrive(object(barrier.phase), warp.index);
      warp[op.out[0]][lane] = barrier.phase;
      if (action == Action::Drop) barrier.expected -= count;
      barrier.pending -= count;
      if (barrier.pending == 0 && count != 0)
        barrier = {.expected = barrier.expected, .pending = barrier.expected, .phase = barrier.phase + 1};
    }
    warp.memory->write(location, 0, std::as_bytes(std::span(&barrier, 1)));
  });
}

void emitBarrier(Builder& b, Action action, size_t addressAt, Slot operand) {
  takeAddressSpace(b, b.operand(addressAt));
  b.takeType();
  ptx::Operand result;  // A sink, unless a result comes before the address.
  if (addressAt == 1) result = b.operand(0);
  Op op{.variant = static_cast<uint8_t>(action), .space = Space::Shared};
  op.out[0] = b.destination(result);
  op.in = {addressOf(b, b.operand(addressAt)), operand};
  if (action != Action::Init) op.order.strength = Strength::Atomic;
  b.emitAccess(runBarrier, op);
  b.code().spins |= action >= Action::Test;
}

void barrier(Builder& b) {
  switch (b.needOneOf({"init", "arrive", "arrive_drop", "test_wait", "try_wait", "inval"})) {
    case 0: emitBarrier(b, Action::Init, 0, b.source(1, Type::U32)); break;
    case 1:
    case 2:
      b.take("noComplete");
      if (b.instruction().has("expect_tx"))
        throw Undecodable{"it waits for a bulk copy (TMA), which the tracer cannot follow"};
      if (b.instruction().has("arrive")) {
        emitBarrier(b, Action::Arrive, 1, b.sourceOr(2, Type::U32, 1));
      } else {
        emitBarrier(b, Action::Drop, 1, b.sourceOr(2, Type::U32, 1));
      }
      break;
    case 3:
    case 4: {
      const Action test = b.take("parity") ? Action::TestParity : Action::Test;
      emitBarrier(b, test, 1, b.source(2, Type::U64));
      break;
    }
    default: b.takeAll();
  }
}

void runCommit(const Op& /*op*/, Warp& warp, LaneMask lanes) { warp.observer->onCommitCopies(warp.index, lanes); }

/// `offset` is the number of groups that may stay in flight.
void runWait(const Op& op, Warp& warp, LaneMask lanes) {
  warp.observer->onWaitForCopies(warp.index, lanes, static_cast<unsigned>(op.offset));
}

void copy(Builder& b) {
  if (b.instruction().has("bulk")) throw Undecodable{"it is a bulk copy (TMA), which the tracer cannot follow"};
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
    emitBarrier(b, Action::CopiesArrive, 0, b.constant(toBits(b.take("noinc"))));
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

DecodeTable asyncInstructions() { return {{"cp", copy}, {"mbarrier", barrier}}; }

}  // namespace warpdial::trace
