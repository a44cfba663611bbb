#include "engine/trace/access.h"

#include <fmt/format.h>

#include "engine/trace/cluster_memory.h"

namespace warpdial::trace {

namespace {

/// The warp's entry for that run, in a hash table. If the few places that it may have are all taken, it evicts the
/// first.
AccessedRun& accessedRunAt(Warp& warp, uint64_t start) {
  constexpr size_t kPlaces = 12;
  const uint64_t first = mixBits(0, start);
  for (size_t i = 0; i < kPlaces; ++i) {
    AccessedRun& run = warp.accessedRuns[(first + i) % AccessedRun::kRemembered];
    if (run.phase != warp.phase) run = {.start = start, .phase = warp.phase};
    if (run.start == start) return run;
  }
  return warp.accessedRuns[first % AccessedRun::kRemembered] = {.start = start, .phase = warp.phase};
}

/// Whether the op's instruction says `.shared` or `.shared::cta`, and so cannot reach another block.
bool staysInBlock(const Op& op, const Code& code) {
  uint32_t at = op.position;
  while (at > 0 && code.ops[at].starts == nullptr) --at;
  const ptx::Instruction* instruction = code.ops[at].starts;
  return instruction != nullptr && instruction->has("shared") &&
         std::ranges::count(instruction->modifiers, "shared::cluster") == 0;
}

}  // namespace

LaneMask Access::lanesIn(Space space, const Register& base, uint64_t offset, LaneMask lanes) {
  LaneMask found = 0;
  forEachLane(lanes, [&](unsigned lane) {
    if (fromGeneric(base[lane] + offset).space == space) found |= LaneMask{1} << lane;
  });
  return found;
}

Fault Access::faultOf(unsigned lane, Fault::Kind kind) const {
  Fault fault{.kind = kind,
              .site = site,
              .position = op_.position,
              .thread = warp_.thread(lane),
              .address = request.addresses[lane]};
  fault.rank = remoteRank;
  // A kernel that was launched with no clusters may still map an address to another rank.
  const ClusterAddress mapped = clusterAddressOf(fault.address);
  if (site.space == Space::Shared && mapped.rank != 0 && mapped.rank < kMostClusterBlocks &&
      locateInCluster(warp_, {.address = mapped.address}, site.bytes) != nullptr)
    std::tie(fault.rank, fault.address) = std::pair(mapped.rank, mapped.address);
  if (fault.rank >= warp_.memory->clusterBlocks()) fault.kind = Fault::Kind::BadRank;
  if (op_.array == kNoRegion) {
    fault.site.region = warp_.memory->regionNear({.space = site.space, .address = fault.address});
    fault.array = op_.bounds;
  }
  return fault;
}

void Access::checkHeap() {
  forEachLane(request.lanes, [&](unsigned lane) {
    const Heap::Allocation allocation = warp_.memory->device().heap()->nearest(request.addresses[lane]);
    const bool outside = allocation.bounds.excludes(request.addresses[lane], site.bytes);
    if (!outside && !allocation.freed) return;
    Fault fault = faultOf(lane, outside ? Fault::Kind::OutOfBounds : Fault::Kind::UseAfterFree);
    fault.array = allocation.bounds;
    if (fault.site.region == site.region) warp_.observer->onFault(fault);
  });
}

/// At a barrier made of one counter, each party adds to it and then waits on it. If one ran on to its next arrival
/// before the others had looked, they would acquire that too, which would hide the races between the two barriers. So
/// each stops after every look, and lets the others have theirs.
void Access::noteMeeting() {
  const uint64_t address = request.addresses[firstLane(request.lanes)];
  const bool waits = warp_.code->accesses[op_.target].waits;
  if (address == warp_.arrivedAt && (waits || site.space == Space::Shared)) warp_.meetsIn = site.space;
  if (!waits && site.operation != Operation::Load) warp_.arrivedAt = address;
}

/// Leaves the lanes that address the same block as the first does, and takes the rank out of their addresses.
void Access::keepOneRank() {
  const uint64_t rank = request.addresses[firstLane(request.lanes)] >> kRankShift;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    if (request.addresses[lane] >> kRankShift != rank) request.lanes &= ~(LaneMask{1} << lane);
    request.addresses[lane] %= uint64_t{1} << kRankShift;
  }
  if (rank != warp_.memory->block().rank) remoteRank = static_cast<unsigned>(rank);
}

/// As Memory::locate. A rank that the cluster lacks has no bytes, as if its block had no shared memory.
LaneMask Access::locateRemote() {
  Memory& memory = *warp_.memory;
  BlockMemory& own = memory.block();
  BlockMemory* other = memory.blockOfRank(remoteRank.value_or(own.rank));
  if (other != nullptr && staysInBlock(op_, *warp_.code)) {
    Fault fault = faultOf(firstLane(request.lanes), Fault::Kind::Trap);
    fault.kind = Fault::Kind::Trap;
    fault.deed = fmt::format(
        "gives a .shared instruction an address in the block of rank {}, which is illegal on a GPU. Only "
        ".shared::cluster and generic addresses reach another block.",
        fault.rank.value_or(0));
    warp_.observer->onFault(fault);
  }
  BlockMemory none;
  memory.enterBlock(other != nullptr ? *other : none);
  const LaneMask good = memory.locate(Space::Shared, request, site.bytes, site.operation != Operation::Load, at);
  memory.enterBlock(own);
  return good;
}

void Access::reportRemote() const {
  Site remote = site;
  remote.via = Via::Remote;
  warp_.observer->onRequest(remote, request);
}

void Access::touchRemote(LaneMask silent, LaneMask sets, LaneMask clears) {
  if (!warp_.reports || !remoteRank) return;
  const LaneMask lanes = std::exchange(request.lanes, request.lanes & ~bad_);
  warp_.observer->onRemoteTouch({.site = site, .request = request, .silent = silent, .sets = sets, .clears = clears},
                                *remoteRank);
  request.lanes = lanes;
}

void Access::locate() {
  const bool writes = site.operation != Operation::Load;
  bad_ = request.lanes &
         ~(remoteRank ? locateRemote() : warp_.memory->locate(site.space, request, site.bytes, writes, at));
  // The next array may lie just past this one, and the hardware would not notice.
  for (unsigned lane = 0; op_.bounds.bytes != 0 && lane < kWarpSize; ++lane)
    bad_ |= request.lanes & LaneMask{op_.bounds.excludes(request.addresses[lane], site.bytes)} << lane;
  if (isOnHeap()) checkHeap();
  uint64_t all = 0;
  for (const uint64_t address : request.addresses) all |= address;
  uint64_t lowBits = site.bytes - 1;
  if (anyAlignment) lowBits = 0;
  if (bad_ == 0 && (all & lowBits) == 0) return;
  forEachLane(request.lanes, [&](unsigned lane) {
    const bool outside = hasLane(bad_, lane);
    if (!outside && (request.addresses[lane] & lowBits) == 0) return;
    ++warp_.extraWork;
    const Fault fault = faultOf(lane, outside ? Fault::Kind::OutOfBounds : Fault::Kind::Misaligned);
    const bool isGuessedPointer = fault.site.region == kNoRegion && !outside;
    if (!isGuessedPointer) warp_.observer->onFault(fault);
    bad_ |= LaneMask{1} << lane;
  });
}

/// A warp's lanes all move alike, so the first lane's address stands for the request.
void Access::reportMerged() const {
  constexpr uint64_t kWidest = 16;
  const uint64_t address = request.addresses[firstLane(request.lanes)];
  const auto bytesAt = [](uint64_t start, unsigned bytes) {
    return static_cast<uint16_t>(((1U << bytes) - 1) << (start % kWidest));
  };
  unsigned bytes = site.bytes;
  if (op_.merging == Merging::Resized) bytes = op_.machineBytes;
  uint64_t start = address;
  if (bytes > site.bytes) start = address / bytes * bytes;

  AccessedRun& run = accessedRunAt(warp_, address / kWidest);
  const uint16_t wanted = bytesAt(address, site.bytes);
  bool merged = op_.merging == Merging::Absorbed || (op_.merging == Merging::Absent && (run.held & wanted) == wanted);

  // In a loop that ptxas has unrolled, one instruction of the PTX goes on to the next part of what it last moved.
  if (bytes > site.bytes) {
    WidenedRequest& last = warp_.widenedRequests[op_.target % WidenedRequest::kRemembered];
    const bool continues = last.instruction == op_.target && last.lanes == request.lanes && last.phase == warp_.phase &&
                           last.start == start;
    merged = continues && (last.used & wanted) == 0;
    uint16_t used = wanted;
    if (merged) used |= last.used;
    last = {.start = start, .instruction = op_.target, .phase = warp_.phase, .lanes = request.lanes, .used = used};
  }
  run.held |= bytesAt(start, bytes);
  if (merged) {
    warp_.observer->onMerged(site.line);
    return;
  }
  Site shaped = site;
  shaped.bytes = bytes;
  if (bytes <= site.bytes) {
    warp_.observer->onRequest(shaped, request);
    return;
  }
  Request wide = request;
  wide.step = Request::kUneven;
  for (uint64_t& each : wide.addresses) each &= ~uint64_t{bytes - 1};
  shaped.writtenBytes = static_cast<uint8_t>(site.bytes);
  warp_.observer->onRequest(shaped, wide);
}

MemoryOrder memoryOrderOf(const ptx::Instruction& instruction) {
  MemoryOrder order;
  order.acquires = instruction.has("acquire") || instruction.has("acq_rel");
  order.releases = instruction.has("release") || instruction.has("acq_rel");
  order.isStated = order.acquires || order.releases || instruction.has("relaxed");
  if (instruction.has("cta")) order.scope = MemoryScope::Block;
  const bool skipsL1 = instruction.has("cg") || instruction.has("cv") || instruction.has("wt");
  if (instruction.has("volatile") || skipsL1) order.strength = Strength::Volatile;
  if (order.isStated || instruction.opcode == "atom" || instruction.opcode == "red") order.strength = Strength::Atomic;
  return order;
}

std::optional<Space> takeAddressSpace(Builder& b, const ptx::Operand& address) {
  b.ignore({"volatile", "weak", "relaxed", "acquire", "release", "acq_rel", "mmio", "cta", "cluster", "gpu",  "sys",
            "ca",       "cg",   "cs",      "lu",      "cv",      "wb",      "wt",   "L1",  "L2",      "noftz"});
  if (address.kind != ptx::Operand::Kind::Address) throw Undecodable();
  constexpr std::array kSpaces{Space::Global, Space::Shared,   Space::Shared,
                               Space::Shared, Space::Constant, Space::Local};
  if (const auto space = b.takeOneOf({"global", "shared", "shared::cta", "shared::cluster", "const", "local"}))
    return kSpaces[*space];
  if (const auto variable = b.findVariable(address.parts[0].name)) return variable->space;
  return std::nullopt;
}

Slot addressOf(Builder& b, const ptx::Operand& address) {
  if (address.kind != ptx::Operand::Kind::Address) throw Undecodable();
  return b.compute(lanewise([](uint64_t base, uint64_t offset) { return base + offset; }),
                   {b.source(address.parts[0], ptx::Type::U64), b.constant(address.bits)});
}

}  // namespace warpdial::trace
