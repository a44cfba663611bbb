#include "engine/races/shared_shadow.h"

#include <algorithm>

#include "engine/trace/addresses.h"
#include "engine/trace/vectors.h"

namespace warpdial::races {
namespace {

constexpr size_t kMostListed = 1 << 14;

/// Sets the offsets in shared memory, and returns the greatest.
uint32_t setOffsets(const Request& request, SharedOffsets& offsets) {
  const uint64_t first = request.addresses[firstLane(request.lanes)];
  uint32_t greatest = 0;
  trace::acrossLanes([&, lanes = request.lanes](unsigned lane) {
    const uint64_t address = trace::blend(trace::onesIfActive(lanes, lane), request.addresses[lane], first);
    const auto offset = static_cast<uint32_t>(address - trace::kFlatBase);
    offsets[lane] = offset;
    greatest = offset > greatest ? offset : greatest;
  });
  return greatest;
}

const auto kSetOffsets = trace::fastest<setOffsets>();

/// Of the lanes that read one place together, the first and the last stand for all.
LaneMask withoutInnerReaders(const SharedAccess& access) {
  if (access.operation != Operation::Load || access.offsets[0] != access.offsets[1]) return access.lanes;
  LaneMask asNext = 0;
  for (unsigned lane = 0; lane + 1 < kWarpSize; ++lane)
    asNext |= LaneMask{access.offsets[lane] == access.offsets[lane + 1]} << lane;
  asNext &= access.lanes & access.lanes >> 1;
  return access.lanes & ~(asNext & asNext << 1);
}

/// Flags, locks and asynchronous copies have rules that the screen does not know.
bool canBeScreened(const AccessTraits& traits, Operation operation) {
  if (traits.waits || traits.swaps || traits.isAsyncCopy) return false;
  return operation != Operation::Atomic || traits.order.strength == Strength::Atomic;
}

}  // namespace

void SharedShadow::forgetListed() {
  listed_ = screened_ = 0;
  examines_ = false;
}

void SharedShadow::beginBlock() {
  written_ = 0;
  forgetListed();
}

void SharedShadow::syncBlock(const BlockOrder& order) {
  forgetListed();
  size_t cell = written_ >> cellShift_;
  while (cell < cellCount_ && users_.isWritten(cell, order)) ++cell;
  written_ = cell << cellShift_;
}

void SharedShadow::makeRoom(uint64_t end, unsigned bytes) {
  if (bytes < 1U << cellShift_) {
    std::vector<Cell> narrow(cells_.size() << cellShift_);
    for (size_t i = 0; i < narrow.size(); ++i) narrow[i] = cells_[i >> cellShift_];
    cells_ = std::move(narrow);
    users_.split(1U << cellShift_);
    cellCount_ <<= std::exchange(cellShift_, 0);
  }
  if (end <= extent_) return;
  extent_ = end;
  if (end >> cellShift_ > cellCount_) users_.resize(cellCount_ = 2 * (end >> cellShift_));
}

bool SharedShadow::screenListed(const BlockOrder& order) {
  while (screened_ < listed_) {
    if (!users_.admit(list_[screened_++], cellShift_, order)) return false;
  }
  return true;
}

void SharedShadow::touch(const Touch& touch, Judge& judge) {
  const auto& [site, request] = std::tie(touch.site, touch.request);
  const BlockOrder& order = judge.order();
  if (listed_ == list_.size()) list_.emplace_back();
  SharedAccess& access = list_[listed_++];
  const uint64_t end = uint64_t{kSetOffsets(request, access.offsets)} + site.bytes;
  access.stamp = order.stamp(request.instruction, request.warp * kWarpSize);
  access.lanes = request.lanes;
  access.silent = touch.silent;
  access.region = site.region;
  access.bytes = site.bytes;
  access.operation = site.operation;
  access.isRun = request.lanes == kAllLanes && request.step == site.bytes;
  if (end > extent_ || site.bytes < 1U << cellShift_) makeRoom(end, site.bytes);

  if (!examines_ && listed_ < kMostListed && canBeScreened(judge.traitsOf(request.instruction), site.operation)) {
    // A read of what was written before the last barrier matters only if a write follows before the next.
    if (screened_ == 0 && site.operation == Operation::Load && end <= written_) return;
    if (screenListed(order)) return;
  }
  examines_ = true;
  if (cells_.size() < cellCount_) cells_.resize(cellCount_);
  for (const SharedAccess& listed : std::span(list_).first(std::exchange(listed_, 0))) examine(listed, judge);
}

void SharedShadow::examine(const SharedAccess& access, Judge& judge) {
  const BlockOrder& order = judge.order();
  const Time barrier = order.lastBarrier();
  const bool loads = access.operation == Operation::Load;
  const bool stores = access.operation == Operation::Store;
  const AccessTraits& traits = judge.traitsOf(access.stamp.instruction);
  const bool onlyUpdates = access.operation == Operation::Atomic && !traits.givesValue;
  forEachLane(withoutInnerReaders(access), [&](unsigned lane) {
    const size_t first = access.offsets[lane] >> cellShift_;
    const size_t end = first + (access.bytes >> cellShift_);
    Visit visit{.stamp = access.stamp.byThread(access.stamp.thread + lane),
                .region = access.region,
                .address = trace::kFlatBase + access.offsets[lane],
                .silent = hasLane(access.silent, lane)};
    // A wide load may take a struct's padding along, or a part of a vector that is not used.
    bool isWritten = stores;
    for (size_t index = first; index < end && !isWritten; ++index) isWritten = users_.isWritten(index, order);
    if (!isWritten) judge.note(nullptr, visit);
    for (size_t index = first; index < end; ++index) {
      Cell& cell = cells_[index];
      const bool isSettled = cell.changed < barrier;
      if (isSettled && loads && !traits.waits) {
        Judge::remember(cell.reads, visit.stamp, barrier);
      } else if (isSettled && stores && cell.reads[0].time < barrier) {
        cell.stores[0] = visit.stamp;
        cell.changed = visit.stamp.time;
      } else if (onlyUpdates && cell.stores[0].time < barrier && cell.reads[0].time < barrier) {
        Judge::remember(cell.atomics, visit.stamp, barrier);
        cell.changed = visit.stamp.time;
      } else {
        judge.visit(cell, visit);
      }
      if (!loads) users_.noteWrite(index, order);
      visit.address += 1U << cellShift_;
    }
  });
}

void SharedShadow::noteForeignWrite(uint64_t address, uint64_t bytes, const BlockOrder& order) {
  constexpr unsigned kWordSize = 4;
  const uint64_t start = address - trace::kFlatBase;
  const uint64_t end = divideUp(start + bytes, kWordSize) * kWordSize;
  makeRoom(end, kWordSize);
  for (size_t index = start >> cellShift_; index < end >> cellShift_; ++index) users_.noteForeignWrite(index, order);
}

void SharedShadow::land(uint64_t address, unsigned bytes, const Stamp& stamp, const BlockOrder& order) {
  examines_ = true;
  const size_t first = (address - trace::kFlatBase) >> cellShift_;
  for (size_t index = first; index < first + (bytes >> cellShift_); ++index) {
    cells_[index].stores[0] = stamp;
    cells_[index].changed = stamp.time;
    users_.noteWrite(index, order);
  }
}

}  // namespace warpdial::races
