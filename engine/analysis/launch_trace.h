// Traces one launch: chooses its blocks, spreads them over the cores, and gathers what they show.
#pragma once

#include <deque>

#include "engine/analysis/collector.h"
#include "engine/trace/grid_scheduler.h"
#include "engine/trace/pending_atomics.h"

namespace warpdial {

class LaunchTrace {
 public:
  LaunchTrace(trace::DeviceMemory& memory, Job job, size_t step, const TraceOptions& options,
              const std::stop_token& stop);

  /// Only the report of the job's shown launch has findings.
  TraceReport run();

 private:
  /// One core's share of the work.
  struct Worker {
    Worker(trace::DeviceMemory& memory, const LaunchTrace& launch);
    Worker(const Worker& first, const LaunchTrace& launch);

    Collector collector;
    Tracer tracer;
    GridScheduler scheduler;
  };

  void findRaces(Worker& worker, races::GridCoverage* coverage, bool forgetsBlocks) const;
  bool blocksMetOnSeveralCores() const;
  TraceReport runAgainOnOneCore();
  void noteFinished(uint64_t count);
  void runBlocks();
  void addWorkers(uint64_t work);
  void runRounds();
  void runRound(Worker& worker);
  void runBlock(Worker& worker, uint64_t block);
  void examineSuspects();
  void gather();
  void addFindings();

  trace::DeviceMemory& memory_;
  Job job_;
  size_t step_;
  const Launch& launch_;
  ClusterGrid clusters_;
  const TraceOptions& options_;
  const std::stop_token& stop_;
  TraceReport report_;
  std::vector<uint64_t> sample_;
  uint64_t count_ = 0;                             ///< The blocks of the sample, or the clusters of a whole grid.
  std::unique_ptr<races::GridCoverage> coverage_;  ///< Null if global memory is not checked.
  std::optional<int> uncheckedFrom_;               ///< A line at which the check of global memory was given up.
  bool forgetsBlocks_ = false;                     ///< See RaceFinder::Setup.
  std::deque<Worker> workers_;
  uint64_t batch_ = 1;  ///< How many of those a worker takes at a time.
  std::optional<trace::AtomicsQueue> atomics_;
  std::atomic<uint64_t> next_ = 0;
  std::atomic<uint64_t> finished_ = 0;
  std::atomic<bool> truncated_ = false;
  std::atomic<bool> halted_ = false;
  std::atomic<bool> full_ = false;
};

}  // namespace warpdial
