// Finds instructions whose results are the same in every block, so that a warp computes them once for the whole grid.
#pragma once

#include <unordered_set>

#include "engine/trace/builder.h"

namespace warpdial::trace {

class Hoister {
 public:
  explicit Hoister(Code& code);

  /// The ops from `start` on, and the slots from `firstNewSlot` on, are those of `instruction`. If it need not run in
  /// each block, they move to the prologue, and an op with no handler keeps its place, so that it is still counted and
  /// shown.
  void consider(Frame& frame, const ptx::Instruction& instruction, size_t start, Slot firstNewSlot);

 private:
  bool readsOnlyInvariants(size_t start);

  Code* code_;
  std::unordered_set<Slot> invariant_;
  size_t knownConstants_ = 0;
};

}  // namespace warpdial::trace
