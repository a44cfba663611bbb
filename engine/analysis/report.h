// What tracing a launch found: the totals of the traced blocks, and every request of one of them.
#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "engine/compile/kernel.h"
#include "engine/trace/events.h"

namespace warpdial {

/// Wavefronts in shared memory; sectors in global and texture memory; nothing elsewhere.
struct Cost {
  uint64_t actual = 0;
  uint64_t ideal = 0;

  Cost& operator+=(const Cost& other) {
    actual += other.actual;
    ideal += other.ideal;
    return *this;
  }
  double ratio() const { return ideal == 0 ? 1 : static_cast<double>(actual) / static_cast<double>(ideal); }
  bool worseThan(const Cost& other) const {
    return std::pair(actual - ideal, actual) > std::pair(other.actual - other.ideal, other.actual);
  }
};

constexpr bool costsWavefronts(Space space) { return space == Space::Shared; }
constexpr bool costsSectors(Space space) { return space == Space::Global || space == Space::Texture; }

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
  std::vector<KeptRequest> kept;  ///< Of the shown block.

  /// Whether it costs enough more than its ideal to deserve advice.
  bool isCostly() const;

  /// "shared load of tile"
  std::string describe() const;
};

enum class FindingKind : uint8_t { OutOfBounds, Misaligned, DivergentBarrier, Trap, BankConflict, Uncoalesced };
constexpr Names<FindingKind, 6> kFindingKindNames{
    {"out-of-bounds", "misaligned", "divergent-barrier", "trap", "bank-conflict", "uncoalesced"}};

struct Finding {
  FindingKind kind = FindingKind::Trap;
  int line = 0;
  std::string message;

  bool isError() const { return kind < FindingKind::BankConflict; }
  std::string_view severity() const { return isError() ? "error" : "advice"; }
};

struct TraceReport {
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
};

constexpr uint64_t kMaxTracedWarps = uint64_t{1} << 26;

/// Ascending: every block of a small grid; else the first, the last, the middle, two corners and the shown one.
std::vector<uint64_t> sampleBlocks(Dim3 grid, uint64_t shownBlock);

TraceReport traceAndAnalyse(const Experiment& experiment, const CompiledKernel& kernel, const TraceOptions& options,
                            const std::stop_token& stop = {});

}  // namespace warpdial
