// One warp of the simulated SM: where it stands, and the results that it may have to wait for.
#pragma once

#include "engine/estimate/block_program.h"

namespace warpdial::estimate {

/// A result that is on its way, or the last of several.
struct PendingResult {
  double readyAt = 0;
  uint32_t instruction = 0;
  Cause cause = Cause::Shared;
  float conflictShare = 0;  ///< Of the wait for it.
};

/// ptxas makes each slow instruction count on one of these, and those that need its result wait for it.
class Scoreboards {
 public:
  void count(uint8_t index, const PendingResult& result) {
    if (index >= kCount) return;
    if (result.readyAt > last_[index].readyAt) last_[index] = result;
    history_[index][counted_[index]++ % kRemembered] = static_cast<float>(last_[index].readyAt);
  }

  /// The last of the results that the instruction needs.
  PendingResult awaitedBy(const MachineInstruction& instruction) const {
    PendingResult awaited;
    for (unsigned left = instruction.waitsFor; left != 0; left &= left - 1) {
      if (const PendingResult& result = last_[std::countr_zero(left)]; result.readyAt > awaited.readyAt)
        awaited = result;
    }
    const size_t index = instruction.countedScoreboard;
    if (instruction.kind != MachineKind::WaitForCopies || index >= kCount) return awaited;
    if (instruction.target >= std::min<size_t>(counted_[index], kRemembered)) return awaited;
    PendingResult enough = last_[index];
    enough.readyAt = history_[index][(counted_[index] - 1 - instruction.target) % kRemembered];
    return enough.readyAt > awaited.readyAt ? enough : awaited;
  }

 private:
  static constexpr size_t kCount = 6;
  static constexpr size_t kRemembered = 16;

  std::array<PendingResult, kCount> last_{};
  std::array<std::array<float, kRemembered>, kCount> history_{};  ///< A ring of when each was done, in order.
  std::array<uint32_t, kCount> counted_{};
};

/// A warp's wgmma end in order. A wait leaves its latest few groups in flight.
class ProductGroups {
 public:
  void commit(double endsAt) { ends_[count_++ % ends_.size()] = endsAt; }
  double endOfAllBut(size_t groups) const {
    return groups < std::min(count_, ends_.size()) ? ends_[(count_ - 1 - groups) % ends_.size()] : 0;
  }

 private:
  std::array<double, 8> ends_{};
  size_t count_ = 0;
};

/// The instructions that have been issued, and those of the whole blocks that they stand for.
struct Progress {
  double steps = 0;
  double weight = 0;

  double meanWeightSince(const Progress& earlier) const {
    return (weight - earlier.weight) / std::max(steps - earlier.steps, 1.0);
  }
};

struct SmWarp {
  const WarpStepOfSm* next = nullptr;
  const WarpStepOfSm* end = nullptr;
  int block = 0;
  int scheduler = 0;
  double storesLeaveAt = 0;
  double copiesEndAt = 0;
  double bulkStoresEndAt = 0;
  double atBarrierSince = 0;
  double arrivesAt = 0;  ///< When that barrier hears of it.
  Progress seen{};       ///< At its last issue: of its scheduler, or of its block while it is at a barrier.
  Scoreboards scoreboards{};
  ProductGroups products{};
};

}  // namespace warpdial::estimate
