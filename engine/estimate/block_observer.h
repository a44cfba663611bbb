// Counts what one traced block asks of the memory system, with a small L1 of its own.
#pragma once

#include <map>

#include "engine/estimate/instructions.h"
#include "engine/trace/observer.h"

namespace warpdial::estimate {

constexpr uint64_t kChunkBytes = 64;  ///< The least that DRAM moves.
constexpr uint64_t kPageBytes = 1024;

struct MemoryCounts {
  double sharedCycles = 0;
  double l1Cycles = 0;
  double constantCycles = 0;
  double loadRequests = 0;  ///< To the L2: one for each line.
  double storeRequests = 0;
  double sectors = 0;  ///< To and from the L2.
  double atomics = 0;
  double askedBytes = 0;

  void add(const MemoryCounts& other, double times);
};

/// The loads from one buffer, or the stores to it.
struct Flow {
  std::vector<uint64_t> chunks;  ///< Distinct and ascending, once the block has ended.
  double chunksMoved = 0;        ///< Past the L1, repeats included.
  double usedBytes = 0;
};
using FlowKey = std::pair<int, bool>;  ///< The region, and whether it is written.

struct BlockCounts {
  MemoryCounts memory;
  std::map<FlowKey, Flow> flows;
  std::map<int, double> conflictCycles;        ///< By line, beyond the ideal.
  std::map<uint64_t, double> atomicsBySector;  ///< And by region, under the complement of its number.
  std::vector<PathStep> path;                  ///< Of the first warp.
  bool faulted = false;
};

constexpr size_t kMaxPathSteps = 6000;

/// Thrown through the tracer once a block has made as many requests as there is time for.
struct Enough : std::exception {};

class BlockObserver : public TraceObserver {
 public:
  /// `l1Bytes` is this block's share.
  explicit BlockObserver(uint64_t l1Bytes);

  void beginBlock(uint64_t block) override;
  void onRequest(const Site& site, const Request& request) override;
  void onFault(const Fault& fault) override;
  bool wantsSteps() const override { return followsPath; }
  bool onStep(unsigned warp, const ptx::Instruction& instruction, int line, LaneMask lanes) override;
  BlockCounts finish();

  bool followsPath = false;
  int64_t allowance = 0;  ///< A request takes 1, and each of its lines 2.

 private:
  struct Line {
    uint64_t number = ~uint64_t{0};
    unsigned sectors = 0;
  };
  static constexpr size_t kWays = 8;

  /// Brings the line in, and returns the sectors that were absent.
  unsigned fetch(Line line);
  PathStep onCached(const Site& site, const Request& request);
  void onAtomic(const Request& request);
  PathStep onLocal(const Site& site, const Request& request);

  std::vector<std::array<Line, kWays>> sets_;  ///< The most recent first.
  BlockCounts counts_;
};

}  // namespace warpdial::estimate
