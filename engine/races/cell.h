// What is remembered of one word or byte of memory, and the rules that say when a new access to it is a race.
#pragma once

#include <span>

#include "engine/races/hazards.h"

namespace warpdial::races {

/// The latest access, and the latest by another thread: the furthest one that may still be unordered.
using History = std::array<Stamp, 2>;

/// The last store is kept apart from later reads and atomics, so that they cannot push it out.
struct Cell {
  Time changed = 0;     ///< Of the latest store or atomic. Only shared memory keeps it up.
  bool isFlag = false;  ///< It has been polled.
  History reads{};
  History stores{};
  History atomics{};

  History& historyOf(Operation operation) {
    return *std::array{&reads, &stores, &atomics}[static_cast<size_t>(operation)];
  }
};

/// One lane's access to one cell.
struct Visit {
  Stamp stamp;
  Space space = Space::Shared;
  int region = kNoRegion;
  uint64_t address = 0;
  bool silent = false;  ///< It writes the value that is already there.
};

/// Judges the accesses of the block that is running.
class Judge {
 public:
  Judge(std::span<const AccessTraits> accesses, std::span<const uint16_t> spareThreads, HazardLog& log)
      : accesses_(accesses.begin(), accesses.end()),
        spareThreads_(spareThreads.begin(), spareThreads.end()),
        log_(&log) {}

  /// `block` is that block's index, and `order` its order.
  void enterBlock(uint64_t block, BlockOrder& order);
  BlockOrder& order() const { return *order_; }
  const AccessTraits& traitsOf(uint32_t instruction) const { return accesses_[instruction]; }
  /// Gives a number to an instruction that makes no requests, and so has none.
  uint32_t addInstruction(const AccessTraits& traits);

  /// Notes each race with what the cell remembers, and then has it remember this access.
  void visit(Cell& cell, const Visit& visit);
  /// `dead` is the time before which the block's own accesses no longer matter.
  static void remember(History& history, const Stamp& now, Time dead) {
    // 3 for another block, 2 for another warp, 1 for another lane, and 0 for what need not be kept.
    const auto distance = [&](const Stamp& stamp) {
      if (stamp.block != now.block) return stamp.time != 0 && dead == 0 ? 3 : 0;
      if (stamp.time < std::max<Time>(dead, 1) || stamp.thread == now.thread) return 0;
      return stamp.warp() != now.warp() ? 2 : 1;
    };
    if (const int latest = distance(history[0]); latest > 0 && latest >= distance(history[1])) history[1] = history[0];
    history[0] = now;
  }

  /// With no `earlier`, it is a read of what was never written.
  void note(const Stamp* earlier, const Visit& visit, bool inFlight = false);
  /// How often a race between two blocks has been seen, noted or not.
  uint64_t racesBetweenBlocks() const { return racesBetweenBlocks_; }

 private:
  void check(const Cell& cell, const History& history, const Visit& visit);
  bool isNews(const Stamp* earlier, const Visit& visit, bool inFlight);
  Hazard::Side sideOf(const Stamp& stamp) const;
  /// Whether it is a load whose value its thread drops.
  bool isSpare(const Stamp& stamp) const {
    return !spareThreads_.empty() && (stamp.thread & spareThreads_[stamp.instruction]) != 0;
  }

  std::vector<AccessTraits> accesses_;
  std::vector<uint16_t> spareThreads_;
  HazardLog* log_;
  BlockOrder* order_ = nullptr;
  std::map<uint32_t, uint64_t> largeBlocks_;  ///< The indices that a Stamp has too few bits for.
  uint64_t racesBetweenBlocks_ = 0;
  std::vector<uint64_t> noted_;  ///< A cache of the pairs of instructions that the log has heard of.
};

}  // namespace warpdial::races
