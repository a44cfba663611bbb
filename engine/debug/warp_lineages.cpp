#include "engine/debug/warp_lineages.h"

namespace warpdial::debug {

using trace::Slot;

WarpLineages::Lanes& WarpLineages::rowOf(Slot slot) {
  if (slot >= held_.size()) {
    held_.resize(slot + 1);
    rowOfSlot_.resize(slot + 1);
  }
  if (rowOfSlot_[slot] == 0) {
    registers_.emplace_back();
    slots_.push_back(slot);
    rowOfSlot_[slot] = static_cast<uint32_t>(registers_.size());
  }
  return registers_[rowOfSlot_[slot] - 1];
}

void WarpLineages::set(Slot slot, unsigned lane, Lineage lineage) {
  if (lineage == kNoLineage) {
    clear(slot, LaneMask{1} << lane);
    return;
  }
  rowOf(slot)[lane] = lineage;
  held_[slot] |= LaneMask{1} << lane;
}

void WarpLineages::set(Slot slot, LaneMask lanes, const Lanes& lineages) {
  LaneMask some = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) some |= LaneMask{lineages[lane] != kNoLineage} << lane;
  some &= lanes;
  clear(slot, lanes);
  if (some == 0) return;
  Lanes& row = rowOf(slot);
  if (lanes == kAllLanes) {
    row = lineages;
  } else {
    forEachLane(some, [&](unsigned lane) { row[lane] = lineages[lane]; });
  }
  held_[slot] |= some;
}

Lineage WarpLineages::local(uint64_t address, unsigned lane) const {
  const auto found = locals_.find(address);
  return found == locals_.end() ? kNoLineage : found->second.lineages[lane];
}

void WarpLineages::setLocal(uint64_t address, unsigned lane, Lineage lineage, uint32_t bits) {
  constexpr size_t kMostWords = 1 << 11;
  auto word = locals_.find(address);
  if (word == locals_.end() && (lineage == kNoLineage || locals_.size() >= kMostWords)) return;
  if (word == locals_.end()) word = locals_.try_emplace(address).first;
  word->second.lineages[lane] = lineage;
  word->second.bits[lane] = bits;
}

void WarpLineages::replaceCopies(const trace::Warp& warp, Slot slot, unsigned lane, Lineage lineage) {
  constexpr size_t kMostSearchedWords = 128;
  const auto bitsOf = [&](Slot any) { return static_cast<uint32_t>(warp.registers[any].lanes[lane]); };
  const Lineage old = at(slot, lane);
  const uint32_t bits = bitsOf(slot);
  for (size_t row = 0; row < slots_.size(); ++row) {
    if (registers_[row][lane] == old && bitsOf(slots_[row]) == bits) registers_[row][lane] = lineage;
  }
  if (locals_.size() > kMostSearchedWords) return;
  for (auto& [address, word] : locals_) {
    if (word.lineages[lane] == old && word.bits[lane] == bits) word.lineages[lane] = lineage;
  }
}

WarpLineages::Words WarpLineages::copied(const std::vector<trace::Recursion::Copy>& copies, unsigned lane) const {
  Words words;
  for (const trace::Recursion::Copy& copy : copies) {
    for (uint64_t at = 0; at < copy.bytes; at += sizeof(uint32_t))
      words.emplace_back(copy.to + at, local(copy.from + at, lane));
  }
  return words;
}

void WarpLineages::enter(const trace::Recursion& call, unsigned lane) {
  SavedFrame& saved = stacks_[lane].emplace_back();
  for (const Slot slot : slots_) {
    if (slot >= call.firstSlot && slot < call.endSlot) saved.registers.emplace_back(slot, at(slot, lane));
  }
  for (auto word = locals_.lower_bound(call.localStart); word != locals_.lower_bound(call.localEnd); ++word)
    saved.locals.emplace_back(word->first, word->second.lineages[lane]);
  for (const auto& [address, lineage] : copied(call.arguments, lane)) setLocal(address, lane, lineage);
}

void WarpLineages::leave(const trace::Recursion& call, unsigned lane) {
  const Words results = copied(call.results, lane);
  for (Slot slot = call.firstSlot; slot < call.endSlot; ++slot) clear(slot, LaneMask{1} << lane);
  for (auto word = locals_.lower_bound(call.localStart); word != locals_.lower_bound(call.localEnd); ++word)
    word->second.lineages[lane] = kNoLineage;
  // The call may be older than the steps that are followed.
  if (!stacks_[lane].empty()) {
    for (const auto& [slot, lineage] : stacks_[lane].back().registers) set(slot, lane, lineage);
    for (const auto& [address, lineage] : stacks_[lane].back().locals) setLocal(address, lane, lineage);
    stacks_[lane].pop_back();
  }
  for (const auto& [address, lineage] : results) setLocal(address, lane, lineage);
}

}  // namespace warpdial::debug
