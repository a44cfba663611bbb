#include "engine/races/mbarrier_audit.h"

namespace warpdial::races {

void MbarrierAudit::start(std::span<const uint64_t> blocks, size_t warps) {
  blocks_.assign(blocks.begin(), blocks.end());
  barriers_.clear();
  warps_.assign(warps, {});
  destination_.reset();
}

MbarrierAudit::Barrier& MbarrierAudit::at(ClusterAddress address) {
  const auto [entry, added] = barriers_.try_emplace(address);
  if (added) entry->second.actor = order_->addActor();
  return entry->second;
}

std::optional<uint64_t> MbarrierAudit::addressOf(Actor barrier) const {
  for (const auto& [place, known] : barriers_) {
    if (known.actor == barrier) return place.address;
  }
  return std::nullopt;
}

AsyncHazard MbarrierAudit::hazardAt(ClusterAddress address, AsyncHazard::Cause cause, const Party& first,
                                    const Party& second) const {
  return {.cause = cause, .first = first, .second = second, .owner = blocks_[address.rank], .address = address.address};
}

Moment MbarrierAudit::startCopy(ClusterAddress barrier, ByteRange destination) {
  const Barrier& own = at(barrier);
  destination_ = destination;
  return {.actor = own.actor, .time = own.start + own.phase + 1};
}

Moment MbarrierAudit::onEvent(const MbarrierEvent& event, unsigned warp, const Party& party) {
  using Kind = MbarrierEvent::Kind;
  using Cause = AsyncHazard::Cause;
  Barrier& barrier = at(event.barrier);
  const Moment moment =
      event.kind == Kind::Arrive ? order_->nowArriving(warp, event.issuer.position) : order_->now(warp);
  if (event.kind != Kind::Miss) ++progress_;
  if (event.kind == Kind::Init) {
    setUp(barrier, event, moment, party);
    return moment;
  }
  if (event.kind == Kind::Invalidate) {
    barrier.setUp.reset();
    return moment;
  }
  if (!barrier.setUp && !barrier.earlyUser) {
    barrier.earlyUser = party;
    log_->note(hazardAt(event.barrier, Cause::NotSetUp, party, {}));
  } else if (barrier.setUp && !order_->clockOf(warp).knows(*barrier.setUp)) {
    log_->note(hazardAt(event.barrier, Cause::SetUpUnseen, barrier.setter, party));
  }

  if (event.kind == Kind::Pass || event.kind == Kind::Miss) {
    wait(barrier, event, warp,
         {.party = party, .barrier = event.barrier, .position = event.issuer.position, .moment = moment});
    return moment;
  }
  if (event.kind == Kind::Expect) {
    barrier.phaseAt(barrier.phase).expectedBytes += event.amount;
    barrier.phaseAt(barrier.phase).expecter = party;
  }
  if (event.kind == Kind::Arrive) arrive(barrier, event, moment, party);
  if (event.kind == Kind::Complete) complete(barrier, event, warp, party);
  order_->release(warp, barrier.gathered);
  barrier.pendingArrivals = event.pendingArrivals;
  if (event.endsPhase) endPhase(barrier, warp, party);
  return moment;
}

void MbarrierAudit::setUp(Barrier& barrier, const MbarrierEvent& event, Moment moment, const Party& party) {
  if (barrier.earlyUser)
    log_->note(hazardAt(event.barrier, AsyncHazard::Cause::SetUpUnseen, party, *barrier.earlyUser));
  barrier = {.actor = barrier.actor,
             .start = barrier.start + barrier.phase + 1,
             .setUp = moment,
             .setter = party,
             .count = event.amount,
             .pendingArrivals = event.amount};
}

/// A phase that waits for no bytes is also known to have ended by a warp that knows of all its arrivals.
uint32_t MbarrierAudit::knownPhases(Barrier& barrier, unsigned warp) const {
  const VectorClock& clock = order_->clockOf(warp);
  const uint32_t passed = std::max(clock.at(barrier.actor), barrier.start) - barrier.start;
  for (uint32_t ended = barrier.phase; ended > passed && barrier.phase - ended < 2; --ended) {
    const Phase& phase = barrier.phaseAt(ended - 1);
    if (phase.broughtBytes == 0 && std::ranges::all_of(phase.arrivals, [&](Moment one) { return clock.knows(one); }))
      return ended;
  }
  return passed;
}

void MbarrierAudit::arrive(Barrier& barrier, const MbarrierEvent& event, Moment moment, const Party& party) {
  const unsigned warp = ClusterOrder::warpOf(moment.actor);
  ++warps_[warp].arrivals;
  if (event.ofCopies) barrier.gathered.learn(order_->closeCopies(warp));
  if (event.amount == 0) return;
  Phase& phase = barrier.phaseAt(barrier.phase);
  phase.arrived += event.amount;
  phase.lastArrival = party;
  const std::optional<Wait>& pass = warps_[warp].lastPass;
  const auto isOwnEarlier = [&](Moment one) { return one.actor == moment.actor && one.time < pass->moment.time; };
  if (pass && pass->repeats && std::ranges::any_of(phase.arrivals, isOwnEarlier)) {
    AsyncHazard hazard = hazardAt(pass->barrier, AsyncHazard::Cause::RunsAhead, pass->party, party);
    hazard.phase = pass->phase;
    log_->note(hazard);
  }
  if (phase.arrivals.empty() || phase.arrivals.back() != moment) phase.arrivals.push_back(moment);
  if (barrier.phase == 0) return;

  // The count is too low if the last phase ended without this warp, or in the middle of this very instruction. If some
  // warp arrived twice in that phase, then it has run ahead, which is another fault.
  const Phase& last = barrier.phaseAt(barrier.phase - 1);
  const auto arrivalsOf = [&](Moment one) { return std::ranges::count(last.arrivals, one.actor, &Moment::actor); };
  const bool isSplit = std::ranges::count(last.arrivals, moment) > 0;
  const bool isLeftOut = arrivalsOf(moment) == 0 && knownPhases(barrier, warp) < barrier.phase &&
                         std::ranges::all_of(last.arrivals, [&](Moment one) { return arrivalsOf(one) == 1; });
  if (!isSplit && !isLeftOut) return;
  AsyncHazard hazard = hazardAt(event.barrier, AsyncHazard::Cause::ExtraArrival, last.lastArrival, party);
  hazard.thirdLine = barrier.setter.line;
  hazard.expected = barrier.count;
  hazard.isIssueKnown = isSplit;
  log_->note(hazard);
}

/// Bytes may land before they are expected. But if their copy has not waited for the last phase, and fills another
/// place than that phase's copies did, then it was meant for that phase.
void MbarrierAudit::complete(Barrier& barrier, const MbarrierEvent& event, unsigned warp, const Party& party) {
  Phase& phase = barrier.phaseAt(barrier.phase);
  const std::optional<ByteRange> destination = std::exchange(destination_, std::nullopt);
  phase.broughtBytes += event.amount;
  phase.copyLine = party.line;
  if (destination) phase.destinations.push_back(*destination);
  if (barrier.phase == 0 || phase.arrived != 0 || phase.expectedBytes != 0 ||
      order_->clockOf(warp).knows({.actor = barrier.actor, .time = barrier.start + barrier.phase}))
    return;
  const Phase& last = barrier.phaseAt(barrier.phase - 1);
  if (destination && std::ranges::count(last.destinations, *destination) > 0) return;
  const Party& expecter = last.expectedBytes != 0 ? last.expecter : last.lastArrival;
  AsyncHazard hazard = hazardAt(event.barrier, AsyncHazard::Cause::StrayBytes, expecter, party);
  hazard.expected = last.expectedBytes;
  hazard.actual = last.broughtBytes + phase.broughtBytes;
  hazard.phase = barrier.phase - 1;
  log_->note(hazard);
}

void MbarrierAudit::endPhase(Barrier& barrier, unsigned warp, const Party& party) {
  Phase& phase = barrier.phaseAt(barrier.phase);
  phase.ender = party;
  phase.endersPass = warps_[warp].lastPass;
  for (const auto& [waiter, wait] : barrier.waits) {
    if (wait.phase + 1 == barrier.phase && !barrier.gathered.knows(wait.moment)) noteLap(wait, phase);
  }
  barrier.ended = barrier.gathered;
  barrier.phaseAt(++barrier.phase) = {};
}

/// A warp that knows of k phases cannot tell the last of them from a later one of the same parity. So its wait counts
/// for phase k - 1 if that is the parity that it names, and otherwise for phase k.
void MbarrierAudit::wait(Barrier& barrier, const MbarrierEvent& event, unsigned warp, Wait wait) {
  Warp& own = warps_[warp];
  const bool passes = event.kind == MbarrierEvent::Kind::Pass;
  const int64_t known = knownPhases(barrier, warp);
  wait.phase = known % 2 == event.amount % 2 ? known : known - 1;
  if (event.namesState) wait.phase = int64_t{barrier.phase} - (passes ? 1 : 0);
  wait.arrivals = own.arrivals;
  if (const auto last = barrier.waits.find(warp); last != barrier.waits.end() && last->second.phase == wait.phase)
    wait.repeats = last->second.repeats || last->second.arrivals != wait.arrivals;
  if (barrier.phase > wait.phase + 1) noteLap(wait, barrier.phaseAt(barrier.phase - 1));

  if (!passes) {
    if (std::exchange(own.progressAtMiss, progress_) != progress_) own.misses = 0;
    ++own.misses;
    own.miss = wait;
    own.missedPhase = barrier.phase;
    return;
  }
  own.miss.reset();
  own.lastPass = barrier.waits[warp] = wait;
  if (wait.phase < 0) return;
  order_->acquire(warp, barrier.ended);
  order_->learn(warp, {.actor = barrier.actor, .time = barrier.start + static_cast<Time>(wait.phase) + 1});
}

/// A wait that waits for nothing lets its warp run ahead, so it is the cause whether it is the lapped one or not.
void MbarrierAudit::noteLap(const Wait& wait, const Phase& next) {
  if (wait.repeats || (wait.phase < 0 && next.broughtBytes != 0)) {
    blameParity(wait, next.ender);
  } else if (next.endersPass && next.endersPass->waitsForNothing()) {
    blameParity(*next.endersPass, wait.party);
  } else {
    AsyncHazard hazard = hazardAt(wait.barrier, AsyncHazard::Cause::Lapped, wait.party, next.ender);
    hazard.phase = wait.phase;
    log_->note(hazard);
  }
}

void MbarrierAudit::blameParity(const Wait& wait, const Party& other) {
  AsyncHazard hazard = hazardAt(wait.barrier, AsyncHazard::Cause::OldParity, wait.party, other);
  hazard.phase = wait.phase;
  log_->note(hazard);
}

AsyncHazard MbarrierAudit::describeStuck(const Wait& wait) {
  using Cause = AsyncHazard::Cause;
  Barrier& barrier = at(wait.barrier);
  const Phase& phase = barrier.phaseAt(barrier.phase);
  AsyncHazard hazard = hazardAt(wait.barrier, Cause::StuckIdle, wait.party, {});
  hazard.phase = barrier.phase;
  hazard.positions.first = wait.position;
  if (phase.arrived != 0 && barrier.pendingArrivals == 0) {
    hazard.cause = Cause::StuckOnBytes;
    hazard.second = phase.expectedBytes != 0 ? phase.expecter : phase.lastArrival;
    hazard.thirdLine = phase.copyLine;
    hazard.expected = phase.expectedBytes;
    hazard.actual = phase.broughtBytes;
  } else if (phase.arrived != 0 || phase.broughtBytes != 0 || phase.expectedBytes != 0) {
    hazard.cause = Cause::StuckOnArrivals;
    hazard.second = phase.lastArrival;
    hazard.thirdLine = barrier.setter.line;
    hazard.expected = barrier.count;
    hazard.actual = phase.arrived;
  }
  return hazard;
}

void MbarrierAudit::explainHang(bool blamesIdle) {
  using Cause = AsyncHazard::Cause;
  std::vector<AsyncHazard> stuck;
  for (const Warp& warp : warps_) {
    if (warp.miss && at(warp.miss->barrier).phase == warp.missedPhase) stuck.push_back(describeStuck(*warp.miss));
  }
  if (stuck.empty()) return;
  // A phase at which something has happened says most, and a wrong count shows in a barrier's first phase.
  AsyncHazard blamed = std::ranges::min(stuck, {}, [](const AsyncHazard& one) {
    return std::tuple(one.cause == Cause::StuckIdle, one.cause == Cause::StuckOnArrivals && one.actual == 0, one.phase,
                      one.cause);
  });
  if (blamed.cause == Cause::StuckIdle) {
    if (!blamesIdle) return;
    const auto other = std::ranges::find_if(
        stuck, [&](const AsyncHazard& one) { return one.positions.first != blamed.positions.first; });
    if (other != stuck.end()) {
      blamed.second = other->first;
      blamed.barrier = other->address;
      blamed.positions.second = other->positions.first;
      blamed.actual = static_cast<uint64_t>(other->phase);
    }
  }
  log_->note(blamed);
}

bool MbarrierAudit::seemsStuck(unsigned warp) const {
  constexpr uint64_t kTries = 16;
  const Warp& own = warps_[warp];
  return own.miss && own.progressAtMiss == progress_ && own.misses >= kTries;
}

}  // namespace warpdial::races
