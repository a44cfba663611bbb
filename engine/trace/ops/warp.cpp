// Instructions that lanes or warps perform together: shuffles, votes, reductions and barriers.
#include "engine/trace/builder.h"
#include "engine/trace/undefined_values.h"
#include "engine/trace/warpgroups.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

enum class Shuffle : uint8_t { Up, Down, Butterfly, Index };

/// Each lane names its own group: a warp may be split into tiles.
LaneMask groupOf(const Op& op, Warp& warp, LaneMask lanes, unsigned lane) {
  return lanes & static_cast<LaneMask>(warp[op.in[0]][lane]);
}

/// What a shuffle reads from a lane that does not run it is undefined. It is 0 here, so that it never depends on the
/// blocks that ran before.
template <Shuffle Mode>
void runShuffle(const Op& op, Warp& warp, LaneMask lanes) {
  const Register& masks = warp[op.in[0]];
  const Register& given = warp[op.in[1]];
  const Register& deltas = warp[op.in[2]];
  const Register& limits = warp[op.in[3]];
  alignas(64) Register values;
  alignas(64) Register sources;
  alignas(64) Register inRange;
  uint64_t readAbsent = 0;
  acrossLanes([&](unsigned lane) {
    const auto self = static_cast<int64_t>(kLaneNumbers[lane]);
    const auto delta = static_cast<int64_t>(deltas[lane] & 31);
    const auto segment = static_cast<int64_t>(limits[lane] >> 8 & 31);
    const int64_t bound = (self & segment) | (static_cast<int64_t>(limits[lane] & 31) & ~segment);
    int64_t from = (self & segment) | (delta & ~segment);
    if (Mode == Shuffle::Up) from = self - delta;
    if (Mode == Shuffle::Down) from = self + delta;
    if (Mode == Shuffle::Butterfly) from = self ^ delta;
    const uint64_t reaches = onesIf(Mode == Shuffle::Up ? from >= bound : from <= bound);
    sources[lane] = blend(reaches, toBits(from), toBits(self));
    inRange[lane] = reaches & 1;
    values[lane] = given[lane] & onesIfActive(lanes, lane);
    const uint64_t group = (masks[lane] & lanes) | kLaneBits[lane];
    readAbsent |= ((group >> sources[lane] & 1) - 1) & kLaneBits[lane];
  });
  Register& out = warp[op.out[0]];
  Register& predicate = warp[op.out[1]];
  acrossLanes([&](unsigned lane) { out[lane] = blend(onesIfActive(lanes, lane), values[sources[lane]], out[lane]); });
  acrossLanes(
      [&](unsigned lane) { predicate[lane] = blend(onesIfActive(lanes, lane), inRange[lane], predicate[lane]); });
  readAbsent &= lanes;
  if (readAbsent == 0 && !hasUndefinedValues(warp)) return;
  SourceLanes narrow{};
  std::ranges::transform(sources, narrow.begin(), fromBits<uint8_t>);
  shuffleUndefinedValues(op, warp, lanes, narrow, static_cast<LaneMask>(readAbsent));
}

void runVote(const Op& op, Warp& warp, LaneMask lanes) {
  const LaneMask set = warp.lanesWhere(op.in[1]);
  forEachLane(lanes, [&](unsigned lane) {
    const LaneMask group = groupOf(op, warp, lanes, lane);
    const LaneMask trueLanes = set & group;
    warp[op.out[0]][lane] = std::array{toBits(trueLanes == group), toBits(trueLanes != 0),
                                       toBits(trueLanes == group || trueLanes == 0), toBits(trueLanes)}[op.variant];
  });
}

void runMatch(const Op& op, Warp& warp, LaneMask lanes) {
  const Register values = warp[op.in[1]];
  forEachLane(lanes, [&](unsigned lane) {
    const LaneMask group = groupOf(op, warp, lanes, lane);
    LaneMask same = 0;
    forEachLane(group, [&](unsigned other) {
      if (extend(values[other] ^ values[lane], ptx::sizeOf(op.type), false) == 0) same |= LaneMask{1} << other;
    });
    const bool failsMatchAll = op.variant != 0 && same != group;
    warp[op.out[0]][lane] = same;
    if (failsMatchAll) warp[op.out[0]][lane] = 0;
    warp[op.out[1]][lane] = toBits(same == group);
  });
}

void runReduce(const Op& op, Warp& warp, LaneMask lanes) {
  const Register values = warp[op.in[1]];
  const auto valueOf = [&](unsigned lane) {
    return static_cast<int64_t>(extend(values[lane], 4, ptx::isSigned(op.type)));
  };
  forEachLane(lanes, [&](unsigned lane) {
    int64_t x = valueOf(lane);
    forEachLane(groupOf(op, warp, lanes, lane) & ~(LaneMask{1} << lane), [&](unsigned other) {
      const int64_t y = valueOf(other);
      x = std::array{x + y, std::min(x, y), std::max(x, y), x & y, x | y, x ^ y}[op.variant];
    });
    warp[op.out[0]][lane] = toBits(x);
  });
}

/// The member mask is the last operand; the result may be a pair of a value and a predicate.
void emitCollective(Builder& b, Handler run, size_t variant, Type type, Type sourceType) {
  if (!b.take("sync") || b.operandCount() < 2 || b.operandCount() > 5) throw Undecodable();
  decltype(Op::in) in{b.source(b.operandCount() - 1, Type::B32)};
  for (size_t i = 1; i + 1 < b.operandCount(); ++i) in[i] = b.source(i, sourceType);
  const ptx::Operand& result = b.operand(0);
  decltype(Op::out) out{};
  if (result.kind == ptx::Operand::Kind::Pair) {
    out = {b.destination(result.parts[0]), b.destination(result.parts[1])};
  } else {
    out = {b.destination(result), b.destination(ptx::Operand())};
  }
  Op& op = b.emit(Flow::Collective);
  op.run = run;
  op.in = in;
  op.out = out;
  op.variant = static_cast<uint8_t>(variant);
  op.type = type;
}

void shuffle(Builder& b) {
  const std::array handlers{fastest<runShuffle<Shuffle::Up>>(), fastest<runShuffle<Shuffle::Down>>(),
                            fastest<runShuffle<Shuffle::Butterfly>>(), fastest<runShuffle<Shuffle::Index>>()};
  const size_t mode = b.needOneOf({"up", "down", "bfly", "idx"});
  emitCollective(b, handlers[mode], mode, b.takeType(), Type::B32);
}
void vote(Builder& b) {
  emitCollective(b, runVote, b.needOneOf({"all", "any", "uni", "ballot"}), b.takeType(), Type::Pred);
}
void match(Builder& b) { emitCollective(b, runMatch, b.needOneOf({"any", "all"}), b.takeType(), Type::B64); }

void reduce(Builder& b) {
  const Type type = b.takeType();
  if (ptx::isFloat(type)) throw Undecodable();
  emitCollective(b, runReduce, b.needOneOf({"add", "min", "max", "and", "or", "xor"}), type, type);
}

void elect(Builder& b) {
  const Handler run = [](const Op& op, Warp& warp, LaneMask lanes) {
    forEachLane(lanes, [&](unsigned lane) {
      const unsigned leader = firstLane(groupOf(op, warp, lanes, lane));
      warp[op.out[0]][lane] = leader;
      warp[op.out[1]][lane] = toBits(lane == leader);
    });
  };
  emitCollective(b, run, 0, Type::B32, Type::B32);
}

void activeMask(Builder& b) {
  b.takeType();
  const Handler run = [](const Op& op, Warp& warp, LaneMask lanes) {
    forEachLane(lanes, [&](unsigned lane) { warp[op.out[0]][lane] = lanes; });
  };
  b.emit(run, b.destination(), {});
}

void barrier(Builder& b) {
  const bool aligned = b.opcode() == "bar" || b.instruction().has("aligned");
  b.ignore({"cta", "aligned"});
  const size_t form = b.needOneOf({"sync", "arrive", "red", "warp"});
  if (form == 3) {
    b.take("sync");
    b.emit(Flow::Collective, {b.source(0, Type::B32)}).count = kOrdersWrites;
    return;
  }
  b.code().hasBarrier = true;
  if (form != 2) {
    Op& op = b.emit(Flow::Barrier, {b.source(0, Type::U32), b.sourceOr(1, Type::U32, 0)});
    if (form == 1) op.flow = Flow::Arrive;
    if (aligned) op.count = kAligned;
    return;
  }
  // A reduction has its result before the usual operands, and its predicate after them.
  const Slot number = b.source(1, Type::U32);
  const Slot threads = b.operandCount() > 3 ? b.source(2, Type::U32) : b.constant(0);
  const size_t reduction = 1 + b.needOneOf({"popc", "and", "or"});
  b.takeType();
  const Slot result = b.destination();
  Op& op = b.emit(Flow::Barrier, {number, threads, b.source(b.operandCount() - 1, Type::Pred)});
  op.out[0] = result;
  if (aligned) op.count = kAligned;
  op.variant = static_cast<uint8_t>(reduction);
}

void resizeRegisters(Builder& b) {
  b.ignore({"sync", "aligned"});
  const size_t grows = b.needOneOf({"dec", "inc"});
  const Slot wanted = b.source(0, b.takeType());
  b.emit(Flow::Collective, {b.constant(kAllLanes)});
  if (b.code().threadRegisters == 0) return;
  Op& op = b.emit(runResizeRegisters, kNoSlot, {wanted});
  op.variant = static_cast<uint8_t>(grows);
  op.role = Role::Acts;
  if (grows != 0) b.emit(Flow::Barrier, {wanted}).count = kAwaitsRegisters;
}

}  // namespace

DecodeTable warpInstructions() {
  return {{"shfl", shuffle},
          {"vote", vote},
          {"match", match},
          {"redux", reduce},
          {"activemask", activeMask},
          {"elect", elect},
          {"bar", barrier},
          {"barrier", barrier},
          {"setmaxnreg", resizeRegisters}};
}

}  // namespace warpdial::trace
