// Runs the blocks of one cluster. They begin together and take turns, each until it waits, and all keep their shared
// memory until the last has ended.
#pragma once

#include "engine/trace/tracer.h"

namespace warpdial::trace {

/// A view of a Block and its mates, which hold all the state. It is cheap to make.
class ClusterTurns {
 public:
  /// A lone block needs this too, if it uses the cluster's barrier.
  static bool areNeeded(const Tracer& tracer) {
    return tracer.memory().clusterBlocks() > 1 || tracer.code().hasClusterBarrier;
  }
  /// `head` becomes that block of the grid, and its mates the others of that block's cluster.
  static void start(Tracer& tracer, Block& head, uint64_t index);

  ClusterTurns(Tracer& tracer, Block& head);

  // As the Tracer's functions of the same names.
  BlockTurn run(uint64_t budget, Tracer::OnWait onWait, const std::stop_token& stop);
  void runLanesAhead();
  std::optional<Fault> findEndlessWait();

  /// Turns to a block that is not merely waiting, if there is one, so that it is the one to be called cut short.
  void switchToBusyBlock();
  /// For a cluster that will not be run to its end: the observer can let go of its suspended blocks.
  void abandon();

  // For the debugger, which runs the head itself.
  /// Lets the block's threads go on from the cluster's barrier, if all have arrived. False if none does.
  bool passBarrier(Block& block);
  /// Gives each mate a turn. False if they all end it waiting.
  bool runMates();
  /// Whether no mate can go on before the head does, or another cluster.
  bool areMatesStuck();
  /// The observer and the tracer's memory turn to that block.
  void switchTo(Block& block);

 private:
  /// How a block's turn ended.
  enum class Turn : uint8_t { Idle, Waits, Busy };

  std::span<Block* const> blocks() const { return {blocks_.data(), head_.mates.size() + 1}; }
  Turn giveTurn(Block& block, uint64_t end);
  Turn giveEachATurn(uint64_t end);
  void openBarrierIfFull();
  bool isStuck(Block& block);
  std::optional<Fault> describeDeadlock();

  Tracer& tracer_;
  Block& head_;
  std::array<Block*, kMostClusterBlocks> blocks_{};  ///< By rank.
};

/// The block of the cluster that the observer last heard begin or resume.
const Block& runningBlockOf(const Block& head);

}  // namespace warpdial::trace
