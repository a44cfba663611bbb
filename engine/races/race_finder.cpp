#include "engine/races/race_finder.h"
#include "engine/trace/op.h"

namespace warpdial::races {
namespace {

constexpr uint64_t kMostShadowBytes = uint64_t{1} << 30;
constexpr uint64_t kMostCoverageBytes = uint64_t{2} << 30;
/// A state whose clock has come this far is not used for another block, as the clock might wrap.
constexpr Time kLatestStart = Time{1} << 30;

bool isAtomicOfBlock(const AccessTraits& traits) {
  return traits.operation == Operation::Atomic && traits.order.scope == MemoryScope::Block;
}

std::optional<ClusterChecker::Setup> checkerSetupOf(const trace::Code& code, const Launch& launch) {
  ClusterChecker::Setup setup{.warpsPerBlock = launch.warpsPerBlock(),
                              .followsMemory = launch.cluster.count() > 1,
                              .hasFlags = std::ranges::any_of(code.accesses, [](const AccessTraits& access) {
                                return access.waits || access.decides;
                              })};
  bool hasBarriers = code.hasClusterBarrier;
  for (const trace::Op& op : code.ops) {
    hasBarriers |= op.role == trace::Role::TestsPhase || op.role == trace::Role::ChangesPhase;
    setup.followsMemory |=
        op.role == trace::Role::CopiesInBulk || (op.starts != nullptr && op.starts->opcode == "wgmma");
  }
  if (!hasBarriers && !setup.followsMemory) return std::nullopt;
  return setup;
}

/// The other objects are the phases of mbarriers, which go by their addresses.
bool isNamedBarrier(uint64_t object) { return object < trace::kFlatBase; }

}  // namespace

RaceFinder::RaceFinder(const Setup& setup)
    : setup_(setup),
      skipsGlobalAtomics_(setup.atomicsHaveOwnBuffers && std::ranges::none_of(setup.code->accesses, isAtomicOfBlock)),
      judge_(setup.code->accesses, setup_.spareThreads, log_),
      global_(*setup.globals),
      checkerSetup_(checkerSetupOf(*setup.code, setup.launch)) {}

void RaceFinder::putAside() {
  if (!running_) return;
  sharedExtent_ = std::max(sharedExtent_, running_->shared.extentBytes());
  if (running_->cluster != nullptr) running_->cluster->members[running_->rank] = nullptr;
  checker_ = nullptr;
  if (running_->order.now() < kLatestStart) spare_.push_back(std::move(running_));
  running_.reset();
}

void RaceFinder::beginCluster(std::span<const uint64_t> blocks) {
  if (!checkerSetup_) return;
  const auto& setup = *checkerSetup_;
  putAside();
  auto free = std::ranges::find_if(clusters_, [](const auto& cluster) { return cluster->isOver(); });
  if (free == clusters_.end()) free = clusters_.insert(free, std::make_unique<Cluster>(setup, asyncLog_, grid_));
  starting_ = free->get();
  starting_->checker.start(blocks);
  starting_->meeting.beginBlock(0);
  starting_->blocks.assign(blocks.begin(), blocks.end());
  starting_->members.assign(blocks.size(), nullptr);
  starting_->unended = blocks.size();
}

void RaceFinder::joinCluster(uint64_t block) {
  const std::vector<uint64_t>& blocks = starting_->blocks;
  running_->cluster = starting_;
  running_->multiplying = 0;
  running_->rank = static_cast<unsigned>(std::ranges::find(blocks, block) - blocks.begin());
  starting_->members.at(running_->rank) = running_.get();
  if (std::ranges::count(starting_->members, nullptr) == 0) starting_ = nullptr;
}

void RaceFinder::enter(uint64_t block) {
  block_ = block;
  judge_.enterBlock(block, running_->order);
  if (running_->cluster == nullptr) return;
  checker_ = &running_->cluster->checker;
  checker_->enter(running_->rank);
}

void RaceFinder::beginBlock(uint64_t block) {
  if (starting_ == nullptr) beginCluster({&block, 1});
  putAside();
  if (spare_.empty()) spare_.push_back(std::make_unique<BlockState>(BlockState{.order = BlockOrder(grid_)}));
  running_ = std::move(spare_.back());
  spare_.pop_back();
  if (suspended_.empty() && (setup_.forgetsBlocks || !checksGlobalMemory())) {
    grid_.graph.clear();
    if (!grid_.flags.empty()) grid_.flags.clear();
  }
  running_->order.beginBlock(static_cast<uint32_t>(block));
  running_->shared.beginBlock();
  running_->copies.beginBlock();
  if (starting_ != nullptr) joinCluster(block);
  enter(block);
}

void RaceFinder::checkRoom(int line) {
  if (global_.bytes() + grid_.graph.bytes() <= kMostShadowBytes && setup_.coverage->bytes() <= kMostCoverageBytes)
    return;
  gaveUpAt_ = line;
  global_ = GlobalShadow(*setup_.globals);
}

void RaceFinder::endBlock() {
  if (checker_ != nullptr) {
    checker_->endBlock();
    // A cluster's blocks may order their accesses, so they are forgotten together.
    if (--running_->cluster->unended > 0) return;
  }
  if (!checksGlobalMemory() || global_.lines().empty()) return;
  checkRoom(judge_.traitsOf(global_.lines().back().instruction).line);
  if (!setup_.forgetsBlocks) return;
  setup_.coverage->add(block_, global_.lines());
  global_.clear();
}

void RaceFinder::suspendBlock() { suspended_[block_] = std::move(running_); }

void RaceFinder::resumeBlock(uint64_t block) {
  putAside();
  running_ = std::move(suspended_.extract(block).mapped());
  enter(block);
}

bool RaceFinder::isOfMbarrier(const AccessTraits& traits) const {
  const trace::Role role = setup_.code->ops[traits.position].role;
  return role == trace::Role::TestsPhase || role == trace::Role::ChangesPhase;
}

void RaceFinder::touch(const Touch& touch) {
  const AccessTraits& traits = judge_.traitsOf(touch.request.instruction);
  if (touch.site.space == Space::Global) {
    if (checksGlobalMemory() && (traits.operation != Operation::Atomic || !skipsGlobalAtomics_)) {
      global_.touch(touch, judge_);
      checkRoom(touch.site.line);
    }
  } else if (touch.site.region != setup_.driverScratch) {
    if (!running_->copies.empty()) running_->copies.check(touch, judge_);
    running_->shared.touch(touch, judge_);
    if (traits.isAsyncCopy) running_->copies.start(touch, running_->order);
  }
  if (traits.order.isStrong()) running_->order.synchronise(touch, traits, running_->order);
  if (checker_ == nullptr || isOfMbarrier(traits)) return;
  running_->multiplying &= ~(uint32_t{1} << touch.request.warp);
  if (touch.site.space == Space::Global) {
    checker_->touchGlobal(touch);
  } else if (touch.site.region != setup_.driverScratch) {
    checker_->touchShared(touch, traits, running_->rank);
  }
  if (traits.order.isStrong()) checker_->synchronise(touch.request.warp, traits);
}

void RaceFinder::syncBlock(uint32_t position) {
  running_->order.syncBlock(position);
  running_->shared.syncBlock(running_->order);
  if (checker_ != nullptr) checker_->syncBlock();
}

void RaceFinder::arrive(uint64_t object, unsigned warp) {
  running_->order.arrive(object, warp, running_->order);
  if (checker_ != nullptr && isNamedBarrier(object)) checker_->arriveAtNamed(object, warp);
}

void RaceFinder::pass(uint64_t object, unsigned warp) {
  running_->order.pass(object, warp, running_->order);
  running_->copies.pass(object);
  if (checker_ != nullptr && isNamedBarrier(object)) checker_->passNamed(object, warp);
}

void RaceFinder::commitCopies(unsigned warp, LaneMask lanes) {
  running_->copies.commit(warp, lanes);
  if (checker_ != nullptr) checker_->commitCopies(warp, lanes);
}

void RaceFinder::waitForCopies(unsigned warp, LaneMask lanes, unsigned groupsLeft) {
  running_->copies.wait(warp, lanes, groupsLeft, running_->shared, running_->order);
  if (checker_ != nullptr) checker_->waitForCopies(warp, lanes, groupsLeft);
}

void RaceFinder::finish(bool wantsCoverage) {
  putAside();
  for (auto& [block, state] : suspended_) sharedExtent_ = std::max(sharedExtent_, state->shared.extentBytes());
  if (wantsCoverage && checksGlobalMemory()) setup_.coverage->add(block_, global_.lines());
  global_ = GlobalShadow(*setup_.globals);
}

}  // namespace warpdial::races
