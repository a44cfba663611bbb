// What tracing a launch found: the totals of the traced blocks, and every request of one of them.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "engine/analysis/costs.h"
#include "engine/compile/kernel.h"

namespace warpdial {

struct KeptRequest {
  Request request;
  uint64_t iteration = 0;  ///< How many requests this warp had made at this site before.
  Cost cost;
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

  /// Whether it costs enough more than its ideal to deserve advice.
  bool isCostly() const;

  /// "shared load of tile"
  std::string describe() const;
};

enum class FindingKind : uint8_t {
  OutOfBounds,
  Misaligned,
  DivergentBarrier,
  Trap,
  BankConflict,
  Uncoalesced,
  Serialised
};
constexpr Names<FindingKind, 7> kFindingKindNames{
    {"out-of-bounds", "misaligned", "divergent-barrier", "trap", "bank-conflict", "uncoalesced", "serialised"}};

struct Finding {
  FindingKind kind = FindingKind::Trap;
  int line = 0;
  std::string message;

  bool isError() const { return kind < FindingKind::BankConflict; }
  std::string_view severity() const { return isError() ? "error" : "advice"; }
};

/// One instruction of one warp.
struct Step {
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

struct TraceReport {
  std::array<std::vector<Step>, 32> steps;  ///< The first steps of each warp of the shown block.
  std::vector<Region> regions;
  std::vector<AccessSummary> accesses;  ///< By line.
  std::vector<Finding> findings;        ///< Errors first.
  uint64_t tracedBlocks = 0;
  uint64_t shownBlock = 0;
  bool truncated = false;

  bool hasError() const { return !findings.empty() && findings.front().isError(); }

  /// "byte 128 of tile"
  std::string describeAddress(const Site& site, uint64_t address) const;
};

struct TraceOptions {
  bool allBlocks = false;
  uint64_t shownBlock = 0;
  uint64_t blockBudget = 10'000'000;  ///< Warp instructions.
  bool hurry = false;                 ///< Trace no further block once one is cut short.
};

constexpr uint64_t kMaxTracedWarps = uint64_t{1} << 26;

/// Ascending: every block of a small grid; else the first, the last, the middle, two corners and the shown one.
std::vector<uint64_t> sampleBlocks(Dim3 grid, uint64_t shownBlock);

TraceReport traceAndAnalyse(const Experiment& experiment, const CompiledKernel& kernel, const TraceOptions& options,
                            const std::stop_token& stop = {});

}  // namespace warpdial
