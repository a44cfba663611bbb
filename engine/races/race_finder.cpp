#include "engine/races/race_finder.h"

namespace warpdial::races {
namespace {

constexpr uint64_t kMostShadowBytes = uint64_t{1} << 30;
constexpr uint64_t kMostCoverageBytes = uint64_t{2} << 30;
/// A state whose clock has come this far is not used for another block, as the clock might wrap.
constexpr Time kLatestStart = Time{1} << 30;

bool isAtomicOfBlock(const AccessTraits& traits) {
  return traits.operation == Operation::Atomic && traits.order.scope == MemoryScope::Block;
}

}  // namespace

RaceFinder::RaceFinder(const Setup& setup)
    : setup_(setup),
      skipsGlobalAtomics_(setup.atomicsHaveOwnBuffers && std::ranges::none_of(setup.accesses, isAtomicOfBlock)),
      judge_(setup_.accesses, setup_.spareThreads, log_),
      global_(*setup.globals) {}

void RaceFinder::putAside() {
  if (!running_) return;
  sharedExtent_ = std::max(sharedExtent_, running_->shared.extentBytes());
  if (running_->order.now() < kLatestStart) spare_.push_back(std::move(running_));
  running_.reset();
}

void RaceFinder::beginBlock(uint64_t block) {
  putAside();
  if (spare_.empty()) spare_.push_back(std::make_unique<BlockState>(BlockState{.order = BlockOrder(grid_)}));
  running_ = std::move(spare_.back());
  spare_.pop_back();
  if (suspended_.empty() && (setup_.forgetsBlocks || !checksGlobalMemory())) {
    grid_.graph.clear();
    if (!grid_.flags.empty()) grid_.flags.clear();
  }
  block_ = block;
  running_->order.beginBlock(static_cast<uint32_t>(block));
  running_->shared.beginBlock();
  running_->copies.beginBlock();
  judge_.enterBlock(block, running_->order);
}

void RaceFinder::checkRoom(int line) {
  if (global_.bytes() + grid_.graph.bytes() <= kMostShadowBytes && setup_.coverage->bytes() <= kMostCoverageBytes)
    return;
  gaveUpAt_ = line;
  global_ = GlobalShadow(*setup_.globals);
}

void RaceFinder::endBlock() {
  if (!checksGlobalMemory() || global_.lines().empty()) return;
  checkRoom(judge_.traitsOf(global_.lines().back().instruction).line);
  if (!setup_.forgetsBlocks) return;
  setup_.coverage->add(block_, global_.lines());
  global_.clear();
}

void RaceFinder::suspendBlock() { suspended_[block_] = std::move(running_); }

void RaceFinder::resumeBlock(uint64_t block) {
  putAside();
  block_ = block;
  running_ = std::move(suspended_.extract(block).mapped());
  judge_.enterBlock(block, running_->order);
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
  if (traits.order.isStrong()) running_->order.synchronise(touch, traits);
}

void RaceFinder::syncBlock(uint32_t position) {
  running_->order.syncBlock(position);
  running_->shared.syncBlock(running_->order);
}

void RaceFinder::pass(uint64_t object, unsigned warp) {
  running_->order.pass(object, warp);
  running_->copies.pass(object);
}

void RaceFinder::finish(bool wantsCoverage) {
  putAside();
  for (auto& [block, state] : suspended_) sharedExtent_ = std::max(sharedExtent_, state->shared.extentBytes());
  if (wantsCoverage && checksGlobalMemory()) setup_.coverage->add(block_, global_.lines());
  global_ = GlobalShadow(*setup_.globals);
}

}  // namespace warpdial::races
