// What tracing a launch found: the totals of the traced blocks, and every request of one of them.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "engine/analysis/costs.h"
#include "engine/analysis/finding.h"
#include "engine/compile/kernel.h"

namespace warpdial {

namespace trace {
class DeviceMemory;
}

struct KeptRequest {
  Request request;
  uint64_t iteration = 0;  ///< How many requests this warp had made at this site before.
  Cost cost;
};

/// From the lowest byte that was touched to just after the highest.
struct AddressReach {
  uint64_t first = ~uint64_t{0};
  uint64_t end = 0;

  uint64_t bytes() const { return end > first ? end - first : 0; }
  void include(const AddressReach& other) {
    first = std::min(first, other.first);
    end = std::max(end, other.end);
  }
};

struct AccessSummary {
  Site site;
  std::string buffer;  ///< The name of the site's region.
  uint64_t requests = 0;
  Cost total;
  Cost worst;  ///< Of one request.
  uint64_t usedBytes = 0;
  uint64_t laneBytes = 0;         ///< What the active lanes asked for, repeats included.
  std::vector<KeptRequest> kept;  ///< Of the shown block.
  unsigned elementBytes = 0;      ///< Of the numbers in a global buffer.
  AddressReach reach{};           ///< Only of an access that costs sectors.

  /// Whether it costs enough more than its ideal to deserve advice.
  bool isCostly() const;

  /// "shared load of tile"
  std::string describe() const;
};

/// One instruction of one warp.
struct WarpStep {
  struct Access {
    Site site;
    LaneAddresses addresses;
  };

  const ptx::Instruction* instruction = nullptr;  ///< In the compiled kernel.
  int line = 0;
  LaneMask lanes = 0;
  std::shared_ptr<const Access> access{};
};

constexpr size_t kMaxKeptSteps = 4096;

/// A thread's write to global memory.
struct Writer {
  uint64_t block = 0;
  unsigned thread = 0;
  int line = 0;
};

constexpr size_t kMaxPrintedBytes = 1 << 20;

/// A fault at which a GPU would end the kernel, and fail every later call. It does not notice a small overrun.
enum class FatalFault : uint8_t { IllegalAddress, Misaligned, Trap };

struct TraceReport;
struct BulkTotals;
struct PipelineLog;

/// A launch that is timed together with the shown one.
struct OtherLaunch {
  size_t step = 0;
  std::string kernel{};
  uint64_t blocks = 0;
  uint64_t tracedBlocks = 0;
  /// Its totals. A launch that repeats an earlier one may be left untraced, and then has that one's.
  std::shared_ptr<const TraceReport> report{};
};

struct TraceReport {
  std::array<std::vector<WarpStep>, 32> steps;  ///< The first steps of each warp of the shown block.
  std::vector<Region> regions;
  std::vector<AccessSummary> accesses;  ///< By line.
  std::vector<Finding> findings;        ///< Errors first.
  uint64_t tracedBlocks = 0;
  uint64_t shownBlock = 0;
  bool truncated = false;
  std::optional<FatalFault> fatalFault;
  std::string unfollowed;     ///< Why the tracer stopped, where it cannot follow the kernel.
  std::set<int> mergedLines;  ///< Those with an access that ptxas merged into another.
  std::string printed;
  std::vector<std::pair<const ptx::Instruction*, uint64_t>> issued;  ///< By all traced warps together.
  uint64_t work = 0;                                                 ///< In the units of a budget.
  uint64_t dynamicSharedBytes = 0;                                   ///< Up to the last byte touched.
  std::vector<OtherLaunch> otherLaunches;  ///< In their order. Their errors and warnings are among `findings`.
  bool lacksInput = false;  ///< An earlier launch was only sampled, so some values are not the real ones.
  // Both are null for a kernel with no such instructions.
  std::shared_ptr<const BulkTotals> bulk;       ///< What the bulk copies of the traced blocks moved, by line.
  std::shared_ptr<const PipelineLog> pipeline;  ///< The mbarriers, copies and products of the shown block.
  // Only where the options ask for them.
  std::shared_ptr<trace::DeviceMemory> memory;  ///< After the experiment's last step.
  std::optional<Writer> watched;

  bool hasError() const { return !findings.empty() && findings.front().isError(); }

  /// "byte 128 of tile"
  std::string describeAddress(const Site& site, uint64_t address) const;
};

struct TraceOptions {
  bool allBlocks = false;
  uint64_t shownBlock = 0;
  uint64_t blockBudget = 10'000'000;  ///< Warp instructions.
  bool stopsWhenCutShort = false;     ///< Trace no further block once one is cut short.
  bool allowsUntraceable = false;     ///< A kernel that the tracer cannot follow is no error.
  bool keepBuffers = false;           ///< Run the steps after the shown launch too, and keep the memory.
  std::optional<std::pair<size_t, uint64_t>> watch{};  ///< A buffer's byte, whose last writer is wanted.
  uint64_t totalBudget = ~uint64_t{0};                 ///< Warp instructions, for each thread of the tracer.
  unsigned threads = 0;                                ///< For a whole grid; 0 is one for each core.
  std::vector<uint64_t> blocks{};                      ///< In place of the usual sample.
  bool checksGlobalMemory = true;  ///< For races and unwritten outputs. A trace that only computes is faster without.
  std::atomic<uint64_t>* finishedBlocks = nullptr;  ///< Counts up as the trace goes, for another thread to watch.
  bool onlyComputes = false;  ///< No races are looked for, and no costs are counted. Faults are still reported.
};

constexpr uint64_t kMaxTracedWarps = uint64_t{1} << 26;

/// Ascending: every block of a small grid; else the first, the last, the middle, two corners and the shown one.
std::vector<uint64_t> sampleBlocks(Dim3 grid, uint64_t shownBlock);

/// What the whole grid must move between the SMs and their buffers, if caches miss only once: the traced blocks' bytes,
/// scaled to the grid, and no more of a buffer than they can reach. See distinct_bytes.h for a closer count.
struct Footprint {
  uint64_t loadedBytes = 0;
  uint64_t storedBytes = 0;
};
Footprint footprintOf(const TraceReport& report, const Launch& launch);

/// Runs the job's steps from `first` up to `end` whole, within the options' budgets. False if one was cut short.
bool runSteps(trace::DeviceMemory& memory, Job job, size_t first, size_t end, const TraceOptions& options,
              const std::stop_token& stop = {});

/// Reports on the job's shown launch. The steps before it run first, to make its input. Where all the steps are timed,
/// every launch is checked: whole if it is small or the options ask for all blocks, and otherwise by a sample.
TraceReport traceAndAnalyse(Job job, const TraceOptions& options, const std::stop_token& stop = {});

}  // namespace warpdial
