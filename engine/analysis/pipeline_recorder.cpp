#include "engine/analysis/pipeline_recorder.h"

#include "engine/analysis/pipeline_times.h"

namespace warpdial {
namespace {

constexpr size_t kMostLoggedTiles = 64;
constexpr size_t kMostCopiedPieces = 4096;

}  // namespace

void PipelineRecorder::beginCluster(std::span<const uint64_t> blocks) {
  const auto shown = std::ranges::find(blocks, shownBlock_);
  if (shown == blocks.end() || !blocks_.empty()) return;
  blocks_.assign(blocks.begin(), blocks.end());
  log_.shownRank = static_cast<unsigned>(shown - blocks.begin());
  warps_.resize(blocks.size() * kWarpSize);
}

void PipelineRecorder::resumeBlock(uint64_t block) {
  if (block == shownBlock_) beginCluster(std::span(&block, 1));
  rank_.reset();
  if (const auto place = std::ranges::find(blocks_, block); place != blocks_.end())
    rank_ = static_cast<unsigned>(place - blocks_.begin());
}

void PipelineRecorder::onFault(const Fault& fault) {
  if (isRecording() && fault.kind == Fault::Kind::EndlessPhase) hangs_ = true;
}

uint32_t PipelineRecorder::newGate(PipelineGate gate) {
  log_.gates.push_back(gate);
  return static_cast<uint32_t>(log_.gates.size() - 1);
}

uint32_t PipelineRecorder::gateOf(GateKind kind, ClusterAddress at, uint32_t phase) {
  const auto [entry, isNew] = gates_.try_emplace({kind, at, phase});
  if (isNew) entry->second = newGate({.kind = kind, .address = at.address, .phase = phase});
  return entry->second;
}

void PipelineRecorder::add(PipelineEvent event) {
  WarpState& warp = stateOf(event.warp);
  event.rank = rank_.value();
  event.before = std::exchange(warp.work, {});
  warp.miss.reset();
  if (event.kind == Kind::AsyncLoad || event.kind == Kind::Product) {
    warp.growing.push_back(log_.events.size());
  } else {
    warp.growing.clear();
  }
  log_.events.push_back(event);
  log_.isFull = log_.events.size() >= PipelineLog::kMostEvents;
  hasStarted_ = true;
}

/// Lanes that have parted pass the same gate one after another.
void PipelineRecorder::pass(unsigned warp, int line, uint32_t gate) {
  if (gate != PipelineGate::kNone && std::exchange(stateOf(warp).passed, gate) != gate)
    add({.kind = Kind::Pass, .warp = warp, .line = line, .gate = gate});
}

bool PipelineRecorder::onStep(unsigned warp, const ptx::Instruction& instruction, int line, LaneMask /*lanes*/) {
  if (!isRecording() || !isInShownBlock()) return false;
  WarpState& state = stateOf(warp);
  ++state.work.instructions;
  state.line = line;
  const std::string_view opcode = instruction.opcode;
  state.isAtBarrier = (opcode == "bar" || opcode == "barrier") && !instruction.has("warp");
  if (!hasStarted_) return false;
  if (opcode != "mma" && opcode != "wmma") return true;
  const auto [entry, isNew] = tensorCycles_.try_emplace(&instruction);
  if (isNew) entry->second = tensorCyclesOf(instruction);
  if (state.work.tensorCycles == 0 && entry->second > 0) state.work.line = line;
  state.work.tensorCycles += entry->second;
  return true;
}

void PipelineRecorder::onRequest(const Site& site, const Request& request) {
  if ((!hasStarted_ && site.via != Via::AsyncCopy) || !isRecording() || !isInShownBlock()) return;
  if (site.via == Via::AsyncCopy && site.space == Space::Shared) {
    noteAsyncCopy(site, request);
  } else if (site.via == Via::AsyncCopy) {
    copySource_ = request;
    bufferOfCopy_[request.instruction + 1] = site.region;
  } else if (PipelineWork& work = stateOf(request.warp).work;
             site.space == Space::Shared && site.operation == Operation::Load && !work.readFrom) {
    work.readFrom = static_cast<uint32_t>(request.addresses[firstLane(request.lanes)]);
    if (work.tensorCycles == 0) work.line = site.line;
  }
}

void PipelineRecorder::noteAsyncCopy(const Site& site, const Request& request) {
  const int buffer = bufferOfCopy_.try_emplace(request.instruction, kNoRegion).first->second;
  notePieces(site, request, buffer);
  const std::vector<size_t>& growing = stateOf(request.warp).growing;
  const auto earlier = std::ranges::find_if(
      growing, [&](size_t index) { return log_.events[index].isLoad() && log_.events[index].buffer == buffer; });
  const size_t index = earlier == growing.end() ? log_.events.size() : *earlier;
  if (index == log_.events.size()) {
    add({.kind = Kind::AsyncLoad,
         .warp = request.warp,
         .line = site.line,
         .gate = openGroup(request.warp, GateKind::Copies),
         .toRank = log_.shownRank,
         .address = ~uint32_t{0},
         .buffer = buffer});
  }
  PipelineEvent& event = log_.events[index];
  forEachLane(request.lanes, [&](unsigned lane) {
    const auto address = static_cast<uint32_t>(request.addresses[lane]);
    event.address = std::min(event.address, address);
    event.endAddress = std::max(event.endAddress, address + site.bytes);
    event.amount += site.bytes;
  });
}

void PipelineRecorder::notePieces(const Site& site, const Request& request, int buffer) {
  const LaneMask reading = std::exchange(copySource_.lanes, 0) & request.lanes;
  if (site.bytes != SharedTile::kPieceBytes || copiedTiles_.size() >= kMostLoggedTiles) return;
  CopiedTile& tile = copiedTiles_[{site.line, buffer}];
  tile.region = site.region;
  const size_t group = stateOf(request.warp).groups[GateKind::Copies].committed.size();
  if (tile.groupOfWarp.try_emplace(request.warp, group).first->second != group) return;
  forEachLane(reading, [&](unsigned lane) {
    if (tile.pieces.size() < kMostCopiedPieces)
      tile.pieces.push_back({.global = copySource_.addresses[lane], .shared = request.addresses[lane]});
  });
}

/// The other blocks tell no steps, so every warp of theirs is taken to be there.
void PipelineRecorder::onBlockSync(uint32_t /*position*/) {
  if (!hasStarted_ || !isRecording()) return;
  std::vector<unsigned> present;
  for (unsigned warp = 0; warp < kWarpSize; ++warp) {
    const WarpState& state = stateOf(warp);
    const bool hasRun = state.passed != PipelineGate::kNone || !state.groups.empty();
    if (isInShownBlock() ? state.isAtBarrier : hasRun) present.push_back(warp);
  }
  const uint32_t gate = newGate({.kind = GateKind::BlockBarrier});
  for (const unsigned warp : present)
    add({.kind = Kind::Arrive, .warp = warp, .line = stateOf(warp).line, .gate = gate});
  for (const unsigned warp : present) pass(warp, stateOf(warp).line, gate);
}

void PipelineRecorder::onArrive(uint64_t object, unsigned warp) {
  if (!isRecording() || object >= namedPhases_.size() || !stateOf(warp).isAtBarrier) return;
  if (std::exchange(wasPassed_[object], false)) ++namedPhases_[object];
  const uint32_t gate = gateOf(GateKind::NamedBarrier, {.address = object}, namedPhases_[object]);
  add({.kind = Kind::Arrive, .warp = warp, .line = stateOf(warp).line, .gate = gate});
}

void PipelineRecorder::onPass(uint64_t object, unsigned warp) {
  if (!isRecording() || object >= namedPhases_.size() || !stateOf(warp).isAtBarrier) return;
  wasPassed_[object] = true;
  pass(warp, stateOf(warp).line, gateOf(GateKind::NamedBarrier, {.address = object}, namedPhases_[object]));
}

void PipelineRecorder::onClusterArrive(const Issuer& issuer, uint32_t phase, bool /*releases*/) {
  if (!hasStarted_ || !isRecording()) return;
  const uint32_t gate = gateOf(GateKind::ClusterBarrier, {}, phase);
  add({.kind = Kind::Arrive, .warp = issuer.warp, .line = issuer.line, .gate = gate});
}

void PipelineRecorder::onClusterPass(const Issuer& issuer, uint32_t phase) {
  if (!hasStarted_ || !isRecording()) return;
  if (const auto gate = gates_.find({GateKind::ClusterBarrier, {}, phase}); gate != gates_.end())
    pass(issuer.warp, issuer.line, gate->second);
}

uint32_t PipelineRecorder::openGroup(unsigned warp, GateKind kind) {
  Groups& groups = stateOf(warp).groups[kind];
  if (groups.open == PipelineGate::kNone)
    groups.open = newGate({.kind = kind, .phase = static_cast<uint32_t>(groups.committed.size())});
  return groups.open;
}

void PipelineRecorder::commit(unsigned warp, GateKind kind) {
  stateOf(warp).growing.clear();
  Groups& groups = stateOf(warp).groups[kind];
  if (groups.committed.size() >= PipelineLog::kMostEvents) log_.isFull = true;
  if (groups.open == PipelineGate::kNone && !groups.committed.empty()) groups.open = groups.committed.back();
  groups.committed.push_back(std::exchange(groups.open, PipelineGate::kNone));
}

void PipelineRecorder::waitForGroups(unsigned warp, int line, GateKind kind, unsigned groupsLeft) {
  const std::vector<uint32_t>& committed = stateOf(warp).groups[kind].committed;
  if (committed.size() > groupsLeft) pass(warp, line, committed[committed.size() - 1 - groupsLeft]);
}

void PipelineRecorder::onCommitCopies(unsigned warp, LaneMask /*lanes*/) {
  if (isRecording()) commit(warp, GateKind::Copies);
}

void PipelineRecorder::onWaitForCopies(unsigned warp, LaneMask /*lanes*/, unsigned groupsLeft) {
  if (isRecording()) waitForGroups(warp, stateOf(warp).line, GateKind::Copies, groupsLeft);
}

void PipelineRecorder::onGroup(const GroupEvent& event) {
  if (!isRecording()) return;
  const GateKind kind = event.of == GroupEvent::Of::Products ? GateKind::Products : GateKind::BulkCopies;
  if (event.kind == GroupEvent::Kind::Commit) {
    commit(event.issuer.warp, kind);
  } else {
    waitForGroups(event.issuer.warp, event.issuer.line, kind, event.groupsLeft);
  }
}

void PipelineRecorder::onMbarrier(const MbarrierEvent& event) {
  if (!isRecording()) return;
  const Issuer& issuer = event.issuer;
  switch (event.kind) {
    case MbarrierEvent::Kind::Init:
      gates_.erase(gates_.lower_bound({GateKind::Mbarrier, event.barrier, 0}),
                   gates_.upper_bound({GateKind::Mbarrier, event.barrier, ~uint32_t{0}}));
      return;
    case MbarrierEvent::Kind::Complete: {
      // A bulk copy has just been added, and awaits its gate. Any other bytes are of a store, which takes no time here.
      const uint32_t gate = gateOf(GateKind::Mbarrier, event.barrier, event.phase);
      if (!log_.events.empty() && log_.events.back().isLoad() && log_.events.back().gate == PipelineGate::kNone) {
        log_.events.back().gate = gate;
      } else {
        add({.kind = Kind::Arrive, .warp = issuer.warp, .line = issuer.line, .gate = gate});
      }
      return;
    }
    case MbarrierEvent::Kind::Arrive:
      if (event.ofCopies) commit(issuer.warp, GateKind::Copies);
      add({.kind = event.ofCopies ? Kind::ArriveAfterCopies : Kind::Arrive,
           .warp = issuer.warp,
           .line = issuer.line,
           .gate = gateOf(GateKind::Mbarrier, event.barrier, event.phase)});
      return;
    case MbarrierEvent::Kind::Pass:
    case MbarrierEvent::Kind::Miss: noteWait(event); return;
    case MbarrierEvent::Kind::Expect:
    case MbarrierEvent::Kind::Invalidate: return;
  }
}

void PipelineRecorder::noteWait(const MbarrierEvent& event) {
  WarpState& warp = stateOf(event.issuer.warp);
  // How often a warp goes round its loop of waiting is up to the tracer, so that is not work.
  if (warp.miss && warp.miss->issuer.position == event.issuer.position)
    warp.work.instructions = warp.instructionsAtMiss;
  warp.miss.reset();
  if (event.kind == MbarrierEvent::Kind::Miss) {
    warp.miss = event;
    warp.instructionsAtMiss = warp.work.instructions;
    hasStarted_ = true;
  } else if (event.phase > 0) {
    pass(event.issuer.warp, event.issuer.line, gateOf(GateKind::Mbarrier, event.barrier, event.phase - 1));
  }
}

bool PipelineRecorder::lacksTile(int line, SharedTile::Origin origin, int buffer) const {
  return isInShownBlock() && log_.tiles.size() < kMostLoggedTiles &&
         std::ranges::none_of(log_.tiles, [&](const SharedTile& tile) {
           return tile.line == line && tile.origin == origin && tile.buffer == buffer;
         });
}

void PipelineRecorder::onBulkCopy(const BulkCopy& copy) {
  if (!isRecording()) return;
  const bool stores = copy.direction == BulkCopy::Direction::SharedToGlobal;
  const auto origin = stores ? SharedTile::Origin::TensorStore : SharedTile::Origin::TensorLoad;
  if (lacksTile(copy.issuer.line, origin, copy.globalRegion)) {
    if (auto tile = tileOfCopy(copy)) log_.tiles.push_back(std::move(*tile));
  }
  const ClusterAddress place = stores ? copy.from : copy.to;
  add({.kind = stores ? Kind::BulkStore : Kind::BulkLoad,
       .warp = copy.issuer.warp,
       .line = copy.issuer.line,
       .gate = copy.barrier ? PipelineGate::kNone : openGroup(copy.issuer.warp, GateKind::BulkCopies),
       .amount = static_cast<uint32_t>(copy.bytes),
       .toRank = place.rank,
       .address = static_cast<uint32_t>(place.address),
       .endAddress = static_cast<uint32_t>(place.address + copy.bytes),
       .buffer = copy.globalRegion});
}

void PipelineRecorder::onProduct(const WarpgroupProduct& product) {
  if (!isRecording()) return;
  const Issuer& issuer = product.issuer;
  if (product.a && lacksTile(issuer.line, SharedTile::Origin::OperandA, kNoRegion))
    log_.tiles.push_back(tileOfOperand(*product.a, SharedTile::Origin::OperandA, issuer.line));
  if (lacksTile(issuer.line, SharedTile::Origin::OperandB, kNoRegion))
    log_.tiles.push_back(tileOfOperand(product.b, SharedTile::Origin::OperandB, issuer.line));
  const std::vector<size_t>& growing = stateOf(issuer.warp).growing;
  if (!growing.empty() && log_.events[growing.back()].kind == Kind::Product) {
    log_.events[growing.back()].amount += tensorCyclesOf(product);
    return;
  }
  add({.kind = Kind::Product,
       .warp = issuer.warp,
       .line = issuer.line,
       .gate = openGroup(issuer.warp, GateKind::Products),
       .amount = tensorCyclesOf(product),
       .address = static_cast<uint32_t>(product.b.start)});
}

void PipelineRecorder::absorb(PipelineRecorder& other) {
  if (blocks_.empty() && !other.blocks_.empty()) *this = std::move(other);
}

std::shared_ptr<const PipelineLog> PipelineRecorder::finish() {
  if (!hasStarted_) return nullptr;
  rank_ = log_.shownRank;
  for (unsigned warp = 0; warp < kWarpSize && !log_.isFull; ++warp) {
    WarpState& state = stateOf(warp);
    if (const auto miss = state.miss; miss && hangs_) {
      state.work.instructions = state.instructionsAtMiss;
      const uint32_t gate = gateOf(GateKind::Mbarrier, miss->barrier, miss->phase);
      add({.kind = Kind::Hang, .warp = warp, .line = miss->issuer.line, .gate = gate});
    } else if (state.work.instructions > 0) {
      add({.kind = Kind::End, .warp = warp, .line = state.line});
    }
  }
  for (auto& [key, copied] : copiedTiles_) {
    auto tile = tileOfPieces(std::move(copied.pieces));
    if (!tile) continue;
    std::tie(tile->line, tile->buffer) = key;
    tile->region = copied.region;
    log_.tiles.push_back(std::move(*tile));
  }
  if (log_.events.empty()) return nullptr;
  return std::make_shared<const PipelineLog>(std::move(log_));
}

}  // namespace warpdial
