#include "engine/races/cluster_checker.h"

namespace warpdial::races {

void ClusterChecker::start(std::span<const uint64_t> blocks) {
  order_ = ClusterOrder(blocks.size(), setup_.warpsPerBlock);
  audit_.start(blocks, blocks.size() * setup_.warpsPerBlock);
  stores_.clear();
  members_.resize(blocks.size());
  for (unsigned rank = 0; rank < blocks.size(); ++rank) {
    Member& member = members_[rank];
    member = {.block = blocks[rank], .shadow = std::move(member.shadow), .guests = {}};
    member.shadow.start(rank);
  }
}

void ClusterChecker::enter(unsigned rank) {
  rank_ = rank;
  log_->enterCluster(members_.front().block);
}

Party ClusterChecker::partyOf(const Issuer& issuer, Means means, Operation operation) const {
  return {.block = members_[rank_].block,
          .thread = issuer.warp * kWarpSize + firstLane(issuer.lanes) % kWarpSize,
          .line = issuer.line,
          .means = means,
          .operation = operation};
}

Party ClusterChecker::partyOf(const MemoryUse& use) const {
  return {.block = members_[use.rank].block,
          .thread = use.thread,
          .line = use.line,
          .means = use.means,
          .operation = use.operation};
}

MemoryUse ClusterChecker::useOf(const Issuer& issuer, Means means, Operation operation) {
  const Moment now = order_.now(indexOf(issuer.warp));
  return {.done = now,
          .issued = now.time,
          .line = issuer.line,
          .thread = static_cast<uint16_t>(partyOf(issuer, means, operation).thread),
          .rank = static_cast<uint8_t>(rank_),
          .means = means,
          .operation = operation};
}

AsyncShadow::Outcome ClusterChecker::addUse(std::span<const ByteRange> addresses, const MemoryUse& use, unsigned rank) {
  AsyncShadow::Outcome outcome;
  for (const ByteRange range : addresses)
    members_[rank].shadow.add(range, use, /*isSilent=*/false, order_.clockOf(warpOf(use)), outcome);
  for (const AsyncShadow::Clash& clash : outcome.clashes) noteClash(clash, use, rank);
  return outcome;
}

bool ClusterChecker::touchShared(const Touch& touch, const AccessTraits& traits, unsigned rank) {
  if (!setup_.followsMemory) return false;
  const auto& [site, request] = std::tie(touch.site, touch.request);
  const unsigned warp = indexOf(request.warp);
  MemoryUse use = useOf({.warp = request.warp, .lanes = request.lanes, .line = site.line},
                        traits.isAsyncCopy ? Means::AsyncCopy : Means::Thread, site.operation);
  use.isStrong = traits.order.isStrong();
  if (traits.isAsyncCopy) use.done = order_.issue(warp, Work::Copies, request.lanes);
  if (rank != rank_)
    admit({.done = use.done, .party = partyOf(use), .address = request.addresses[firstLane(request.lanes)]}, rank);

  bool metUnwritten = false;
  std::optional<uint64_t> last;
  forEachLane(request.lanes, [&](unsigned lane) {
    const uint64_t address = request.addresses[lane];
    if (std::exchange(last, address) == address) return;
    use.thread = static_cast<uint16_t>(request.warp * kWarpSize + lane);
    AsyncShadow::Outcome outcome;
    members_[rank].shadow.add({.start = address, .end = address + site.bytes}, use, hasLane(touch.silent, lane),
                              order_.clockOf(warp), outcome);
    for (const AsyncShadow::Clash& clash : outcome.clashes) noteClash(clash, use, rank);
    if (rank != rank_ && site.operation != Operation::Store && !outcome.metWritten) noteUnwritten(use, rank, address);
    metUnwritten |= outcome.firstUnwritten.has_value();
  });
  return metUnwritten && site.operation != Operation::Load;
}

void ClusterChecker::touchGlobal(const Touch& touch) {
  if (stores_.empty()) return;
  const auto& [site, request] = std::tie(touch.site, touch.request);
  forEachLane(request.lanes, [&](unsigned lane) {
    const ByteRange range{.start = request.addresses[lane], .end = request.addresses[lane] + site.bytes};
    const Issuer issuer{.warp = request.warp, .lanes = LaneMask{1} << lane, .line = site.line};
    stores_.check({&range, 1}, site.region, partyOf(issuer, Means::Thread, site.operation),
                  order_.clockOf(indexOf(request.warp)), *log_);
  });
}

void ClusterChecker::touchRun(const Site& site, const WarpRun& run) {
  if (stores_.empty()) return;
  Request request{.warp = run.warp, .lanes = kAllLanes, .addresses = {}};
  for (uint64_t lane = 0; lane < kWarpSize; ++lane) request.addresses[lane] = run.first + lane * site.bytes;
  touchGlobal({.site = site, .request = request});
}

void ClusterChecker::synchronise(unsigned warp, const AccessTraits& traits) {
  if (!setup_.hasFlags) return;
  if (traits.operation != Operation::Load) order_.writeFlag(indexOf(warp));
  if (traits.waits || traits.decides) order_.readFlag(indexOf(warp));
}

void ClusterChecker::syncBlock() {
  order_.syncBlock(rank_);
  for (unsigned warp = 0; warp < setup_.warpsPerBlock; ++warp) audit_.noteArrival(indexOf(warp));
}

void ClusterChecker::arriveAtNamed(uint64_t barrier, unsigned warp) {
  order_.arriveAtNamed(indexOf(warp), barrier);
  audit_.noteArrival(indexOf(warp));
}

void ClusterChecker::onMbarrier(const MbarrierEvent& event) {
  const unsigned rank = event.barrier.rank;
  const Party party = partyOf(event.issuer, Means::Arrival, Operation::Atomic);
  const Moment moment = audit_.onEvent(event, indexOf(event.issuer.warp), party);
  members_[rank_].waitsForPhases |= event.kind == MbarrierEvent::Kind::Pass;
  if (rank != rank_ && event.kind == MbarrierEvent::Kind::Arrive)
    admit({.done = moment, .party = party, .address = event.barrier.address}, rank);
}

bool ClusterChecker::onBulkCopy(const BulkCopy& copy) {
  using Direction = BulkCopy::Direction;
  const unsigned warp = indexOf(copy.issuer.warp);
  const Operation writing = copy.reduces ? Operation::Atomic : Operation::Store;
  const ByteRange destination{.start = copy.to.address, .end = copy.to.address + copy.bytes};
  MemoryUse use = useOf(copy.issuer, Means::BulkCopy, Operation::Load);
  const Moment issued = use.done;
  use.done = copy.barrier ? audit_.startCopy(*copy.barrier, destination)
                          : order_.issue(warp, Work::BulkReads, copy.issuer.lanes);

  if (copy.direction == Direction::GlobalToShared) {
    stores_.check(copy.global, copy.globalRegion, partyOf(use), order_.clockOf(warp), *log_);
  } else {
    const ByteRange source{.start = copy.from.address, .end = copy.from.address + copy.bytes};
    const AsyncShadow::Outcome outcome = addUse({&source, 1}, use, copy.from.rank);
    admit({.done = use.done, .party = partyOf(use), .address = source.start}, copy.from.rank);
    // The part of a box that lies outside its tensor need not have been written.
    uint64_t moved = 0;
    for (const ByteRange range : copy.global) moved += range.end - range.start;
    const bool isClipped = copy.map != nullptr && moved < copy.bytes;
    if (outcome.firstUnwritten && (!isClipped || (moved != 0 && !outcome.metWritten)))
      noteUnwritten(use, copy.from.rank, *outcome.firstUnwritten);
  }

  use.operation = writing;
  use.isStrong = copy.reduces;
  if (copy.direction == Direction::SharedToGlobal) {
    if (!copy.isSilent) stores_.check(copy.global, copy.globalRegion, partyOf(use), order_.clockOf(warp), *log_);
    stores_.add(copy.global, copy.globalRegion, partyOf(use), issued,
                order_.issue(warp, Work::BulkWrites, copy.issuer.lanes));
    return false;
  }
  admit({.done = use.done, .party = partyOf(use), .address = destination.start}, copy.to.rank);
  return addUse({&destination, 1}, use, copy.to.rank).firstUnwritten.has_value();
}

void ClusterChecker::onProduct(const WarpgroupProduct& product) {
  MemoryUse reader = useOf(product.issuer, Means::Product, Operation::Load);
  reader.done = order_.issue(indexOf(product.issuer.warp), Work::Products, product.issuer.lanes);
  const auto read = [&](const SharedMatrix& matrix) {
    if (const auto unwritten = addUse(matrix.read, reader, rank_).firstUnwritten)
      noteUnwritten(reader, rank_, *unwritten);
  };
  if (product.a) read(*product.a);
  read(product.b);
}

void ClusterChecker::onGroup(const GroupEvent& event) {
  const unsigned warp = indexOf(event.issuer.warp);
  const bool isBulk = event.of == GroupEvent::Of::BulkCopies;
  const Work work = isBulk ? Work::BulkReads : Work::Products;
  if (event.kind == GroupEvent::Kind::Commit) {
    order_.commit(warp, work, event.issuer.lanes);
    return;
  }
  order_.wait(warp, work, event.issuer.lanes, event.groupsLeft);
  if (isBulk && event.kind == GroupEvent::Kind::Wait)
    order_.wait(warp, Work::BulkWrites, event.issuer.lanes, event.groupsLeft);
}

/// A wait with a limit ends in a trap, and one that looks at the clock uses up the trace's budget.
void ClusterChecker::onFault(const Fault& fault) {
  using Kind = Fault::Kind;
  const bool givesUp = (fault.kind == Kind::Trap || fault.kind == Kind::CutShort) &&
                       audit_.seemsStuck(indexOf(fault.thread / kWarpSize));
  if (fault.kind == Kind::EndlessPhase || givesUp) audit_.explainHang(/*blamesIdle=*/true);
  if (fault.kind == Kind::Deadlock || fault.kind == Kind::ClusterDeadlock) audit_.explainHang(/*blamesIdle=*/false);
}

void ClusterChecker::noteClash(const AsyncShadow::Clash& clash, const MemoryUse& use, unsigned rank) {
  using Cause = AsyncHazard::Cause;
  const MemoryUse& earlier = clash.earlier;
  AsyncHazard hazard{
      .first = partyOf(earlier), .second = partyOf(use), .owner = members_[rank].block, .address = clash.address};
  hazard.isIssueKnown =
      order_.clockOf(warpOf(use))
          .knows({.actor = ClusterOrder::actorOf(warpOf(earlier), Work::Own), .time = earlier.issued});
  if (clash.lacksFence) {
    hazard.cause = Cause::NoProxyFence;
  } else if (earlier.means <= Means::AsyncCopy && use.means <= Means::AsyncCopy) {
    hazard.cause = Cause::RemoteRace;
  } else if (earlier.operation != Operation::Load && use.operation != Operation::Load) {
    hazard.cause = Cause::TwoWrites;
    const std::optional<MbarrierAudit::Wait>& pass = audit_.lastPassOf(warpOf(use));
    if (pass && pass->waitsForNothing() && earlier.line == use.line) audit_.blameParity(*pass, hazard.first);
  } else if (use.operation == Operation::Load) {
    const bool readsEarly = clash.readerWantsWrite || hazard.isIssueKnown;
    noteReadAndWrite(hazard, use, earlier, readsEarly);
    return;
  } else {
    const bool readsEarly = clash.readerWantsWrite && !hazard.isIssueKnown;
    noteReadAndWrite(hazard, earlier, use, readsEarly);
    return;
  }
  log_->note(hazard);
}

/// If the side that comes too soon has just passed a wait that waited for nothing, then that wait is the cause.
void ClusterChecker::noteReadAndWrite(AsyncHazard hazard, const MemoryUse& reader, const MemoryUse& writer,
                                      bool readsEarly) {
  const std::optional<MbarrierAudit::Wait>& readersPass = audit_.lastPassOf(warpOf(reader));
  const std::optional<MbarrierAudit::Wait>& writersPass = audit_.lastPassOf(warpOf(writer));
  const std::optional<uint64_t> barrier = audit_.addressOf(writer.done.actor);
  if (readersPass && readersPass->waitsForNothing() && readersPass->barrier.address == barrier) {
    audit_.blameParity(*readersPass, partyOf(writer));
  } else if (!readsEarly && writersPass && writersPass->waitsForNothing()) {
    audit_.blameParity(*writersPass, partyOf(reader));
  }
  hazard.cause = readsEarly ? AsyncHazard::Cause::EarlyRead : AsyncHazard::Cause::EarlyRefill;
  hazard.first = partyOf(readsEarly ? writer : reader);
  hazard.second = partyOf(readsEarly ? reader : writer);
  hazard.barrier = readsEarly ? barrier : audit_.addressOf(reader.done.actor);
  if (readsEarly && readersPass) {
    hazard.waitedFor = readersPass->barrier.address;
    hazard.thirdLine = readersPass->party.line;
  }
  log_->note(hazard);
}

void ClusterChecker::noteUnwritten(const MemoryUse& use, unsigned rank, uint64_t address) {
  log_->note({.cause = AsyncHazard::Cause::Unwritten,
              .first = partyOf(use),
              .owner = members_[rank].block,
              .address = address});
}

void ClusterChecker::admit(const Guest& guest, unsigned rank) {
  Member& host = members_[rank];
  if (rank != rank_ && !order_.knowsStart(indexOf(guest.party.thread / kWarpSize), rank))
    log_->note(
        {.cause = AsyncHazard::Cause::NotStarted, .first = guest.party, .owner = host.block, .address = guest.address});
  if (host.hasExited) {
    noteExit(guest, rank);
  } else {
    host.guests[guest.done.actor] = guest;
  }
}

/// A block's shared memory lasts until its last warp exits, so it is enough that one of them knows of a guest's end.
void ClusterChecker::endBlock() {
  Member& own = members_[rank_];
  own.hasExited = true;
  if (own.guests.empty()) return;
  const VectorClock known = order_.clockOfBlock(rank_);
  for (const auto& [actor, guest] : own.guests) {
    if (!known.knows(guest.done)) noteExit(guest, rank_);
  }
}

/// Kernels that are in wide use leave the tail of a pipeline unwaited for, so that is told apart.
void ClusterChecker::noteExit(const Guest& guest, unsigned rank) {
  const Member& host = members_[rank];
  const Party& party = guest.party;
  const bool isOwnCopy = party.means == Means::BulkCopy && party.block == host.block;
  const bool fills = party.operation != Operation::Load;
  // Triton's persistent matmul loads ahead for a tile that it will not compute.
  if (isOwnCopy && fills && host.waitsForPhases) return;
  const std::optional<uint64_t> barrier = audit_.addressOf(guest.done.actor);
  const bool isTail = isOwnCopy ? fills || !barrier : party.means == Means::Arrival && host.waitsForPhases;
  log_->note({.cause = isTail ? AsyncHazard::Cause::ExitedAtTail : AsyncHazard::Cause::Exited,
              .first = party,
              .owner = host.block,
              .address = guest.address,
              .barrier = barrier});
}

}  // namespace warpdial::races
