// The lineage of every value that one warp holds, in its registers and in its local memory.
#pragma once

#include "engine/debug/flow_log.h"
#include "engine/trace/op.h"

namespace warpdial::debug {

class WarpLineages {
 public:
  using Lanes = std::array<Lineage, kWarpSize>;

  /// Most registers hold only addresses and counters, and this says so quickly.
  bool isEmpty(trace::Slot slot) const { return slot >= held_.size() || held_[slot] == 0; }
  Lineage at(trace::Slot slot, unsigned lane) const {
    if (isEmpty(slot) || !hasLane(held_[slot], lane)) return kNoLineage;
    return registers_[rowOfSlot_[slot] - 1][lane];
  }
  void set(trace::Slot slot, unsigned lane, Lineage lineage);
  void set(trace::Slot slot, LaneMask lanes, const Lanes& lineages);
  void clear(trace::Slot slot, LaneMask lanes) {
    if (slot < held_.size()) held_[slot] &= ~lanes;
  }
  /// The slots that have ever had a lineage.
  const std::vector<trace::Slot>& slots() const { return slots_; }

  bool hasLocals() const { return !locals_.empty(); }
  /// By the address at which a number of up to four bytes starts.
  Lineage local(uint64_t address, unsigned lane) const;
  void setLocal(uint64_t address, unsigned lane, Lineage lineage, uint32_t bits = 0);

  /// Gives another lineage to the value in that slot, and to the thread's other copies of it.
  void replaceCopies(const trace::Warp& warp, trace::Slot slot, unsigned lane, Lineage lineage);

  // These mirror trace::enterRecursion and trace::leaveRecursion.
  void enter(const trace::Recursion& call, unsigned lane);
  void leave(const trace::Recursion& call, unsigned lane);

 private:
  using Words = std::vector<std::pair<uint64_t, Lineage>>;
  struct LocalWord {
    Lanes lineages{};
    std::array<uint32_t, kWarpSize> bits{};
  };
  struct SavedFrame {
    std::vector<std::pair<trace::Slot, Lineage>> registers;
    Words locals;
  };

  Lanes& rowOf(trace::Slot slot);
  Words copied(const std::vector<trace::Recursion::Copy>& copies, unsigned lane) const;

  std::vector<LaneMask> held_;       ///< For each slot: the lanes that have a lineage.
  std::vector<uint32_t> rowOfSlot_;  ///< In `registers_`, plus 1.
  std::vector<Lanes> registers_;
  std::vector<trace::Slot> slots_;
  std::map<uint64_t, LocalWord> locals_;
  std::array<std::vector<SavedFrame>, kWarpSize> stacks_;
};

}  // namespace warpdial::debug
