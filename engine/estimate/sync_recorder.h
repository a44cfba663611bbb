// Writes down the arrivals, waits and bulk copies of one traced block, as its TracedSyncs.
#pragma once

#include "engine/estimate/traced_block.h"
#include "engine/trace/async_events.h"

namespace warpdial::estimate {

class SyncRecorder {
 public:
  SyncRecorder(const MachineGraph& graph, TracedBlock& block) : graph_(graph), block_(block) {}

  void startBlock(unsigned warps, unsigned rank);
  /// The events that follow for that warp are of this instruction.
  void noteStep(unsigned warp, const ptx::Instruction& instruction) {
    warps_[warp].instruction = &instruction;
    warps_[warp].hasPassed = false;
    ++clock_;
  }
  /// For each landmark that a warp passes, other than those that are passed here.
  void notePass(unsigned warp) { block_.syncs.clocks[warp].push_back(clock_); }
  /// A loop that does this is no mere spinning.
  void noteWork(unsigned warp) { warps_[warp].missed.reset(); }

  void onMbarrier(const MbarrierEvent& event);
  /// `access` is its side in global memory, or kNoAccess. The Complete event that follows gives it its phase.
  void onOwnCopy(const BulkCopy& copy, int32_t access);
  void onCopyFromMate(const BulkCopy& copy, int32_t access);
  /// Of all the blocks of the cluster.
  void onBytesLanded(const MbarrierEvent& event);

  void onBlockSync();
  void onNamedArrival(uint64_t barrier, unsigned warp);
  void onNamedPass(uint64_t barrier, unsigned warp);
  void onClusterArrival(unsigned warp, uint32_t phase);
  void onClusterPass(unsigned warp, uint32_t phase);

 private:
  struct Miss {
    uint32_t position = 0;
    size_t passes = 0;  ///< That the warp had made when it first missed there.
  };
  struct WarpState {
    const ptx::Instruction* instruction = nullptr;
    bool hasPassed = false;  ///< That instruction's landmark.
    std::optional<Miss> missed{};
  };
  struct Phase {
    int32_t number = 0;
    bool wasPassed = false;
  };

  Phase& phaseOf(uint64_t barrier, uint32_t count);
  void add(unsigned warp, MachineKind made, SyncEvent event);
  void onArrival(const MbarrierEvent& event);
  void onWait(const MbarrierEvent& event);

  const MachineGraph& graph_;
  TracedBlock& block_;
  unsigned rank_ = 0;
  uint32_t clock_ = 0;
  std::vector<WarpState> warps_;
  std::map<std::pair<uint64_t, uint32_t>, Phase> phases_;  ///< By a barrier's address, and its earlier phases.
  std::map<uint64_t, Phase> namedPhases_;                  ///< The latest of each.
  int32_t landingCopy_ = kNoCopy;                          ///< The one whose bytes are about to be told.
};

}  // namespace warpdial::estimate
