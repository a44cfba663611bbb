#include "engine/analysis/collector.h"

#include "engine/analysis/sectors.h"
#include "engine/trace/memory.h"
#include "engine/trace/vectors.h"

namespace warpdial {
namespace {

constexpr size_t kMaxKeptRequests = 1 << 16;

/// Sets `pattern` to the active lanes' distances from `base`, and says whether it was that already.
bool repeats(const Request& request, uint64_t base, LaneAddresses& __restrict pattern) {
  uint64_t differs = 0;
  trace::acrossLanes([&, lanes = request.lanes](unsigned lane) {
    const uint64_t distance = (request.addresses[lane] - base) & trace::onesIfActive(lanes, lane);
    differs |= distance ^ pattern[lane];
    pattern[lane] = distance;
  });
  return differs == 0;
}

const auto kRepeats = trace::fastest<repeats>();

AddressReach reachOfRequest(const Request& request, unsigned bytes) {
  AddressReach reach;
  forEachLane(request.lanes, [&](unsigned lane) {
    reach.include({.first = request.addresses[lane], .end = request.addresses[lane] + bytes});
  });
  return reach;
}

}  // namespace

void Collector::findRaces(const races::RaceFinder::Setup& setup, const std::vector<bool>& writtenRegions) {
  races_ = std::make_unique<races::RaceFinder>(setup);
  writtenRegions_ = &writtenRegions;
}

void Collector::beginBlock(uint64_t block) {
  block_ = block;
  if (races_) races_->beginBlock(block);
  pipeline_.beginBlock(block);
}

void Collector::resumeBlock(uint64_t block) {
  block_ = block;
  if (races_) races_->resumeBlock(block);
  pipeline_.resumeBlock(block);
}

void Collector::Memo::settle() {
  if (knownOffsets != 0 && costsSectors(site.space))
    row->summary.reach.include({.first = bases.first - bytesBefore, .end = bases.end + bytesAfter});
  bases = {};
  forEachLane(std::exchange(knownOffsets, 0), [&](unsigned offset) {
    const auto& [cost, usedBytes, requests] = known[offset];
    AccessSummary& summary = row->summary;
    summary.requests += requests;
    summary.total +=
        {.actual = requests * cost.actual, .ideal = requests * cost.ideal, .loopLoads = requests * cost.loopLoads};
    summary.usedBytes += requests * usedBytes;
    summary.laneBytes += requests * site.bytes * std::popcount(lanes);
  });
}

void Collector::settleMemos() {
  for (const auto& memo : memos_) {
    if (memo) memo->settle();
  }
}

/// Most requests are evenly spaced, and like one that their instruction has made before.
inline bool Collector::countsAgain(const Site& site, uint32_t instruction, uint64_t first, uint32_t step) {
  if (instruction >= memos_.size()) return false;
  Memo* memo = memos_[instruction].get();
  const unsigned offset = first % kSectorBytes;
  if (memo == nullptr || memo->step != step || memo->lanes != kAllLanes || !hasLane(memo->knownOffsets, offset) ||
      memo->site != site)
    return false;
  ++memo->known[offset].requests;
  memo->bases.include({.first = first, .end = first});
  return true;
}

void Collector::onRequest(const Site& site, const Request& request) {
  const bool plain = request.step != Request::kUneven && request.lanes == kAllLanes && block_ != shownBlock_;
  if (!plain || !countsAgain(site, request.instruction, request.addresses[0], request.step)) count(site, request);
}

void Collector::onRun(const Site& site, const WarpRun& run) {
  if ((*writtenRegions_)[site.region]) {
    races_->touchRun(site, run);
    if (unwrittenReads_.isNeeded()) unwrittenReads_.touchRun(site, run, block_);
  }
  if (countsAgain(site, run.instruction, run.first, site.bytes)) return;
  Request request{
      .warp = run.warp, .lanes = kAllLanes, .instruction = run.instruction, .step = site.bytes, .addresses = {}};
  for (uint64_t lane = 0; lane < kWarpSize; ++lane) request.addresses[lane] = run.first + lane * site.bytes;
  count(site, request);
}

/// Moving a whole request by a sector changes no cost, but for that of a copy in pieces: it only turns the banks round.
[[gnu::noinline]] void Collector::count(const Site& site, const Request& request) {
  if (request.instruction >= memos_.size()) memos_.resize(request.instruction + 1);
  auto& slot = memos_[request.instruction];
  if (!slot) slot = std::make_unique<Memo>();
  Memo& memo = *slot;
  if (memo.row == nullptr || memo.site != site) {
    memo.settle();
    memo.site = site;
    memo.row = &rows_[site];
  }
  const uint64_t base = request.addresses[firstLane(request.lanes)];
  const bool same = (std::exchange(memo.step, request.step) == request.step && request.step != Request::kUneven) ||
                    kRepeats(request, base, memo.pattern);
  if (memo.lanes != request.lanes || !same || request.pieces != 0) memo.settle();
  memo.lanes = request.lanes;
  if (memo.knownOffsets == 0 && costsSectors(site.space)) {
    const AddressReach reach = reachOfRequest(request, site.bytes);
    memo.bytesBefore = base - reach.first;
    memo.bytesAfter = reach.end - base;
  }
  memo.bases.include({.first = base, .end = base});
  const unsigned offset = base % kSectorBytes;
  Memo::Known& known = memo.known[offset];
  if (!hasLane(memo.knownOffsets, offset)) {
    known = {.cost = costOf(site, request)};
    if (costsSectors(site.space)) known.usedBytes = analyseSectors(request, site.bytes).usedBytes;
    memo.knownOffsets |= 1U << offset;
    if (Cost& worst = memo.row->summary.worst; known.cost.worseThan(worst)) worst = known.cost;
  }
  ++known.requests;
  if (block_ == shownBlock_) keep(*memo.row, site, request, known.cost);
}

void Collector::keep(Row& row, const Site& site, const Request& request, Cost cost) {
  pipeline_.onRequest(site, request);
  if (auto& steps = steps_[request.warp]; !steps.empty() && steps.size() < kMaxKeptSteps) {
    steps.back().access =
        std::make_shared<const WarpStep::Access>(WarpStep::Access{.site = site, .addresses = request.addresses});
  }
  // Past the limit, only a request that sets a record is kept: the views open on the worst.
  const uint64_t iteration = row.iterations[request.warp]++;
  const bool record = row.summary.kept.empty() || cost.worseThan(row.worstKept);
  if (record) row.worstKept = cost;
  if (record || ++keptRequests_ <= kMaxKeptRequests)
    row.summary.kept.push_back({.request = request, .iteration = iteration, .cost = cost});
}

void Collector::onBulkCopy(const BulkCopy& copy) {
  pipeline_.onBulkCopy(copy);
  bulk_.add(copy);
  if (!races_) return;
  races_->onBulkCopy(copy);
  if (unwrittenReads_.isNeeded()) unwrittenReads_.touchInBulk(copy, block_);
  if (const auto& watch = options_->watch; watch && copy.direction == BulkCopy::Direction::SharedToGlobal) {
    const uint64_t wanted = memory_->map().baseOf(watch->first) + watch->second;
    const unsigned thread = copy.issuer.warp * kWarpSize + firstLane(copy.issuer.lanes);
    if (std::ranges::any_of(copy.global, [&](ByteRange range) { return range.start <= wanted && wanted < range.end; }))
      watched_ = {.block = block_, .thread = thread, .line = copy.issuer.line};
  }
}

void Collector::onFault(const Fault& fault) {
  if (races_) races_->onFault(fault);
  pipeline_.onFault(fault);
  ++faults_.try_emplace({fault.kind, fault.site}, FaultSummary{.first = fault, .block = block_}).first->second.count;
}

void Collector::onPrint(std::string_view text) {
  if (text.empty() || !wantsPrints()) return;
  printedBytes_ += text.size();
  prints_.emplace_back(block_, text);
}

void Collector::onMerged(int line) {
  if (std::exchange(lastMergedLine_, line) != line) mergedLines_.insert(line);
}

void Collector::onTouch(const Touch& touch) {
  races_->touch(touch);
  if (unwrittenReads_.isNeeded()) unwrittenReads_.touch(touch.site, touch.request, block_);
  if (const auto& watch = options_->watch;
      watch && touch.site.space == Space::Global && touch.site.operation != Operation::Load) {
    const uint64_t wanted = memory_->map().baseOf(watch->first) + watch->second;
    forEachLane(touch.request.lanes, [&](unsigned lane) {
      if (wanted - touch.request.addresses[lane] < touch.site.bytes)
        watched_ = {.block = block_, .thread = touch.request.warp * kWarpSize + lane, .line = touch.site.line};
    });
  }
}

bool Collector::onStep(unsigned warp, const ptx::Instruction& instruction, int line, LaneMask lanes) {
  if (steps_[warp].size() < kMaxKeptSteps)
    steps_[warp].push_back({.instruction = &instruction, .line = line, .lanes = lanes});
  return pipeline_.onStep(warp, instruction, line, lanes) || steps_[warp].size() < kMaxKeptSteps;
}

void Collector::absorb(Collector& other) {
  other.settleMemos();
  for (auto& [site, row] : other.rows_) {
    AccessSummary& sum = rows_[site].summary;
    sum.requests += row.summary.requests;
    sum.total += row.summary.total;
    sum.usedBytes += row.summary.usedBytes;
    sum.laneBytes += row.summary.laneBytes;
    sum.reach.include(row.summary.reach);
    if (row.summary.worst.worseThan(sum.worst)) sum.worst = row.summary.worst;
    if (sum.kept.empty()) sum.kept = std::move(row.summary.kept);
  }
  for (const auto& [key, fault] : other.faults_) {
    const auto [entry, added] = faults_.try_emplace(key, fault);
    if (added) continue;
    const uint64_t count = entry->second.count + fault.count;
    if (fault.block < entry->second.block) entry->second = fault;
    entry->second.count = count;
  }
  if (!other.steps_[0].empty()) steps_ = std::move(other.steps_);
  if (other.watched_ && (!watched_ || other.watched_->block > watched_->block)) watched_ = other.watched_;
  if (races_) {
    races_->log().absorb(other.races_->log());
    races_->asyncLog().absorb(other.races_->asyncLog());
    sharedExtent_ = std::max(sharedExtent_, other.races_->sharedExtentBytes());
  }
  bulk_.absorb(other.bulk_);
  mergedLines_.merge(other.mergedLines_);
  // On several cores, each runs its blocks in their order.
  const auto own = std::ssize(prints_);
  std::ranges::move(other.prints_, std::back_inserter(prints_));
  std::ranges::inplace_merge(prints_, prints_.begin() + own, {}, &decltype(prints_)::value_type::first);
  unwrittenReads_.absorb(other.unwrittenReads_);
  pipeline_.absorb(other.pipeline_);
}

void Collector::finish(uint64_t staticSharedBytes, TraceReport& report) {
  settleMemos();
  report.steps = std::move(steps_);
  report.mergedLines = std::move(mergedLines_);
  for (const auto& [block, text] : prints_) {
    if (report.printed.size() < kMaxPrintedBytes) report.printed += text;
  }
  report.watched = watched_;
  report.pipeline = pipeline_.finish();
  report.bulk = bulk_.totals(report.regions);
  const uint64_t extent =
      races_ ? std::max({sharedExtent_, races_->sharedExtentBytes(), bulk_.sharedExtentBytes()}) : 0;
  report.dynamicSharedBytes = extent - std::min(extent, staticSharedBytes);
  for (auto& [site, row] : rows_) {
    row.summary.site = site;
    if (site.region != kNoRegion) row.summary.buffer = report.regions[site.region].name;
    report.accesses.push_back(std::move(row.summary));
  }
}

std::vector<FaultSummary> Collector::faults() const {
  std::vector<FaultSummary> faults;
  faults.reserve(faults_.size());
  for (const auto& [key, fault] : faults_) faults.push_back(fault);
  return faults;
}

}  // namespace warpdial
