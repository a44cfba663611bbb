#include "engine/trace/ops/mbarrier.h"

#include "engine/trace/access.h"
#include "engine/trace/cluster_memory.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

/// The 64 bits of an mbarrier, whose real layout is not published. The counts are as wide as the PTX ISA makes them.
struct MbarrierWord {
  uint64_t parity : 1;
  uint64_t expected : 20;
  uint64_t pending : 20;
  int64_t pendingBytes : 23;
};
static_assert(sizeof(MbarrierWord) == sizeof(uint64_t));

/// The state that an arrival gives has the parity in its lowest bit, and the arrivals that were pending above this one.
constexpr unsigned kPendingShift = 32;

/// One barrier, while the lanes of one instruction work on it. Each step tells the observer.
class Mbarrier {
 public:
  /// `bytes` are those of the barrier, which must be in bounds.
  Mbarrier(const Op& op, Warp& warp, ClusterAddress at, std::byte* bytes)
      : op_(op),
        warp_(warp),
        at_(at),
        bytes_(bytes),
        phases_(warp.memory->blockOfRank(at.rank)->mbarrierPhases[at.address]) {
    std::memcpy(&word_, bytes, sizeof word_);
  }

  uint64_t state() const { return word_.parity | static_cast<uint64_t>(word_.pending) << kPendingShift; }

  void initialise(LaneMask lanes, uint32_t count) {
    word_ = {.parity = 0, .expected = count, .pending = count, .pendingBytes = 0};
    phases_ = 0;
    change({.kind = MbarrierEvent::Kind::Init, .amount = count}, lanes, /*mayEnd=*/false);
  }
  void invalidate(LaneMask lanes) { tell({.kind = MbarrierEvent::Kind::Invalidate, .phase = phases_}, lanes); }
  void expect(LaneMask lanes, uint32_t bytes) {
    word_.pendingBytes += bytes;
    change({.kind = MbarrierEvent::Kind::Expect, .amount = bytes}, lanes, bytes != 0);
  }
  void complete(LaneMask lanes, uint32_t bytes) {
    word_.pendingBytes -= bytes;
    change({.kind = MbarrierEvent::Kind::Complete, .amount = bytes}, lanes, bytes != 0);
  }

  /// Counts an arrival, which tellArrivals must report. True if none is pending now.
  bool arrive(uint32_t count, bool drops) {
    if (drops) word_.expected -= count;
    word_.pending -= count;
    return word_.pending == 0;
  }
  void tellArrivals(LaneMask lanes, MbarrierEvent arrival) {
    if (isOwn() && arrival.ofCopies) warp_.observer->onCopiesArrive(objectOf(phases_), warp_.index, lanes);
    if (isOwn()) warp_.observer->onArrive(objectOf(phases_), warp_.index);
    change(arrival, lanes, arrival.amount != 0);
  }

  /// Whether the phase of that parity has ended.
  bool test(LaneMask lanes, uint32_t parity, bool namesState) {
    const bool hasEnded = word_.parity != parity;
    if (hasEnded && isOwn()) warp_.observer->onPass(objectOf(phases_ + 1), warp_.index);
    tell({.kind = hasEnded ? MbarrierEvent::Kind::Pass : MbarrierEvent::Kind::Miss,
          .phase = phases_,
          .amount = parity,
          .namesState = namesState},
         lanes);
    return hasEnded;
  }

 private:
  bool isOwn() const { return at_.rank == runningRank(warp_); }
  /// Each phase is an object of its own, so that a warp that runs ahead orders nothing for one that is behind.
  uint64_t objectOf(uint32_t phase) const { return at_.address + phase % 2; }

  void change(MbarrierEvent event, LaneMask lanes, bool mayEnd) {
    event.phase = phases_;
    event.endsPhase = mayEnd && word_.pending == 0 && word_.pendingBytes == 0;
    tell(event, lanes);
    if (event.endsPhase) {
      word_.parity ^= 1;
      word_.pending = word_.expected;
      ++phases_;
    }
    std::memcpy(bytes_, &word_, sizeof word_);
  }

  void tell(MbarrierEvent event, LaneMask lanes) const {
    event.issuer = issuerOf(op_, warp_, lanes);
    event.barrier = at_;
    event.pendingArrivals = static_cast<uint32_t>(word_.pending);
    event.pendingBytes = static_cast<int32_t>(word_.pendingBytes);
    event.isRelaxed = op_.order.isStated && !op_.order.acquires && !op_.order.releases;
    warp_.observer->onMbarrier(event);
  }

  const Op& op_;
  Warp& warp_;
  ClusterAddress at_;
  std::byte* bytes_;
  uint32_t& phases_;
  MbarrierWord word_{};
};

enum class BarrierAction : uint8_t { Init, Arrive, Drop, CopiesArrive, Test, TestParity, Expect, Complete, Invalidate };

/// The `count` of an arrival whose operand is the bytes to expect. It then counts as one arrival.
constexpr uint8_t kExpectsBytes = 2;

/// Those of `lanes` whose register has the same value as the first one's, in the bits of `mask`.
LaneMask lanesLikeFirst(const Register& values, LaneMask lanes, uint64_t mask) {
  if (std::has_single_bit(lanes)) return lanes;
  const uint64_t first = values[firstLane(lanes)];
  LaneMask alike = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) alike |= LaneMask{((values[lane] ^ first) & mask) == 0} << lane;
  return alike & lanes;
}

/// Reports the faults. To find races, setting a barrier up counts as a store, and an arrival or a wait as an atomic.
void accessBarriers(const Op& op, Warp& warp, LaneMask lanes) {
  const auto action = static_cast<BarrierAction>(op.variant);
  Access access(op, warp, action == BarrierAction::Init ? Operation::Store : Operation::Atomic, sizeof(MbarrierWord));
  access.forEachSpace(warp[op.in[0]], 0, Space::Shared, lanes, [&] {
    access.locate();
    // Threads that all set one barrier up give it the same count.
    if (action < BarrierAction::Expect && !access.remoteRank) access.touch(lanes);
  });
}

/// The observer hears once of all the lanes that arrive in one phase.
void arriveAt(Mbarrier& barrier, const Op& op, Warp& warp, LaneMask lanes) {
  const auto action = static_cast<BarrierAction>(op.variant);
  MbarrierEvent arrival{.kind = MbarrierEvent::Kind::Arrive,
                        .drops = action == BarrierAction::Drop,
                        .ofCopies = action == BarrierAction::CopiesArrive};
  LaneMask untold = 0;
  forEachLane(lanes, [&](unsigned lane) {
    auto count = fromBits<uint32_t>(warp[op.in[1]][lane]);
    if (op.count == kExpectsBytes) barrier.expect(LaneMask{1} << lane, std::exchange(count, 1));
    warp[op.out[0]][lane] = barrier.state();
    untold |= LaneMask{1} << lane;
    arrival.amount += count;
    const bool isLast = barrier.arrive(count, arrival.drops) || lanes >> lane == 1;
    if (!isLast && op.count != kExpectsBytes) return;
    barrier.tellArrivals(std::exchange(untold, 0), arrival);
    arrival.amount = 0;
  });
}

void waitAt(Mbarrier& barrier, const Op& op, Warp& warp, LaneMask lanes) {
  const bool namesState = static_cast<BarrierAction>(op.variant) == BarrierAction::Test;
  while (lanes != 0) {
    const LaneMask alike = lanesLikeFirst(warp[op.in[1]], lanes, 1);
    const bool hasEnded = barrier.test(alike, warp[op.in[1]][firstLane(alike)] & 1, namesState);
    forEachLane(alike, [&](unsigned lane) { warp[op.out[0]][lane] = toBits(hasEnded); });
    warp.yields = !hasEnded;
    lanes &= ~alike;
  }
}

void actOn(Mbarrier barrier, const Op& op, Warp& warp, LaneMask lanes) {
  const auto operand = [&](unsigned lane) { return fromBits<uint32_t>(warp[op.in[1]][lane]); };
  switch (static_cast<BarrierAction>(op.variant)) {
    case BarrierAction::Init: barrier.initialise(lanes, operand(std::bit_width(lanes) - 1)); break;
    case BarrierAction::Arrive:
    case BarrierAction::Drop:
    case BarrierAction::CopiesArrive: arriveAt(barrier, op, warp, lanes); break;
    case BarrierAction::Test:
    case BarrierAction::TestParity: waitAt(barrier, op, warp, lanes); break;
    case BarrierAction::Expect:
      forEachLane(lanes, [&](unsigned lane) { barrier.expect(LaneMask{1} << lane, operand(lane)); });
      break;
    case BarrierAction::Complete:
      forEachLane(lanes, [&](unsigned lane) { barrier.complete(LaneMask{1} << lane, operand(lane)); });
      break;
    case BarrierAction::Invalidate: barrier.invalidate(lanes); break;
  }
}

/// in[0] is the barrier's address, and in[1] a count, a state or a parity.
void runMbarrier(const Op& op, Warp& warp, LaneMask lanes) {
  accessBarriers(op, warp, lanes);
  while (lanes != 0) {
    const LaneMask alike = lanesLikeFirst(warp[op.in[0]], lanes, UINT32_MAX);
    const ClusterAddress at = clusterAddressOf(warp[op.in[0]][firstLane(lanes)]);
    if (std::byte* bytes = locateInCluster(warp, at, sizeof(MbarrierWord))) {
      actOn(Mbarrier(op, warp, at, bytes), op, warp, alike);
    } else {
      // The fault has been reported, and a wait that never ended would only bury it.
      forEachLane(alike, [&](unsigned lane) { warp[op.out[0]][lane] = 1; });
    }
    lanes &= ~alike;
  }
}

void emitMbarrier(Builder& b, BarrierAction action, size_t addressAt, Slot operand, uint8_t count = 1) {
  takeAddressSpace(b, b.operand(addressAt));
  b.takeType();
  ptx::Operand result;  // A sink, unless a result comes before the address.
  if (addressAt == 1) result = b.operand(0);
  Op op{.variant = static_cast<uint8_t>(action), .count = count, .space = Space::Shared};
  op.out[0] = b.destination(result);
  op.in = {addressOf(b, b.operand(addressAt)), operand};
  if (action != BarrierAction::Init) op.order.strength = Strength::Atomic;
  op.order.isStated = b.instruction().has("relaxed");
  b.emitAccess(runMbarrier, op);
  b.code().spins |= action == BarrierAction::Test || action == BarrierAction::TestParity;
}

void decodeArrival(Builder& b, BarrierAction action) {
  b.take("noComplete");
  const uint8_t count = b.take("expect_tx") ? kExpectsBytes : 1;
  emitMbarrier(b, action, 1, b.sourceOr(2, Type::U32, 1), count);
}

}  // namespace

void completeBytes(const Op& op, Warp& warp, unsigned lane, ClusterAddress barrier, uint32_t bytes) {
  std::byte* word = locateInCluster(warp, barrier, sizeof(MbarrierWord));
  if (word == nullptr || barrier.address % sizeof(MbarrierWord) != 0) {
    Fault fault = faultInCluster(op, warp, lane, barrier, Operation::Atomic, sizeof(MbarrierWord));
    if (word != nullptr) fault.kind = Fault::Kind::Misaligned;
    warp.observer->onFault(fault);
  }
  if (word != nullptr) Mbarrier(op, warp, barrier, word).complete(LaneMask{1} << lane, bytes);
}

void decodeMbarrier(Builder& b) {
  if (b.take("init")) {
    emitMbarrier(b, BarrierAction::Init, 0, b.source(1, Type::U32));
  } else if (b.take("arrive")) {
    decodeArrival(b, BarrierAction::Arrive);
  } else if (b.take("arrive_drop")) {
    decodeArrival(b, BarrierAction::Drop);
  } else if (b.takeOneOf({"test_wait", "try_wait"})) {
    const BarrierAction test = b.take("parity") ? BarrierAction::TestParity : BarrierAction::Test;
    emitMbarrier(b, test, 1, b.source(2, Type::U64));
  } else if (b.take("expect_tx")) {
    emitMbarrier(b, BarrierAction::Expect, 0, b.source(1, Type::U32));
  } else if (b.take("complete_tx")) {
    emitMbarrier(b, BarrierAction::Complete, 0, b.source(1, Type::U32));
  } else if (b.take("inval")) {
    emitMbarrier(b, BarrierAction::Invalidate, 0, b.constant(0));
  } else {
    b.needOneOf({"pending_count"});
    b.emitPlain(lanewise([](uint64_t state) { return state >> kPendingShift; }), b.takeType(), 1);
  }
}

void decodeCopiesArrive(Builder& b) {
  emitMbarrier(b, BarrierAction::CopiesArrive, 0, b.constant(toBits(b.take("noinc"))));
}

}  // namespace warpdial::trace
