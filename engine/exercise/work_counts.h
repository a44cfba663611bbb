// What the goals of exercises count, over a whole launch.
#pragma once

#include <array>
#include <stop_token>

#include "engine/compile/kernel.h"

namespace warpdial {

struct WorkCount {
  std::map<int, uint64_t> byLine{};

  uint64_t total() const;
  /// The line with the largest share, or 0.
  int heaviestLine() const;
};

struct WorkCounts {
  WorkCount sectors{};
  WorkCount loadSectors{};
  WorkCount storeSectors{};
  WorkCount loadedBytes{};
  WorkCount storedBytes{};
  WorkCount globalAtomics{};
  WorkCount busiestThread{};
  WorkCount sharedAtomics{};
  WorkCount passes{};
  WorkCount extraPasses{};
  WorkCount localBytes{};
  WorkCount barriers{};
  WorkCount instructions{};
  WorkCount busiestWarp{};
  WorkCount divergentInstructions{};
  WorkCount doubleInstructions{};
};

struct WorkMeasure {
  std::string_view name;  ///< A goal's `count`.
  std::string_view what;  ///< It starts a message: "Sectors stored: 4,096".
  WorkCount WorkCounts::*count;
};

inline constexpr std::array kWorkMeasures{
    WorkMeasure{.name = "sectors", .what = "Sectors touched", .count = &WorkCounts::sectors},
    WorkMeasure{.name = "load_sectors", .what = "Sectors loaded", .count = &WorkCounts::loadSectors},
    WorkMeasure{.name = "store_sectors", .what = "Sectors stored", .count = &WorkCounts::storeSectors},
    WorkMeasure{.name = "loaded_bytes", .what = "Bytes loaded from global memory", .count = &WorkCounts::loadedBytes},
    WorkMeasure{.name = "stored_bytes", .what = "Bytes stored to global memory", .count = &WorkCounts::storedBytes},
    WorkMeasure{.name = "global_atomics", .what = "Atomics in global memory", .count = &WorkCounts::globalAtomics},
    WorkMeasure{
        .name = "busiest_thread", .what = "Bytes that the busiest thread moves", .count = &WorkCounts::busiestThread},
    WorkMeasure{.name = "shared_atomics", .what = "Atomics in shared memory", .count = &WorkCounts::sharedAtomics},
    WorkMeasure{.name = "passes", .what = "Passes of shared memory", .count = &WorkCounts::passes},
    WorkMeasure{.name = "extra_passes", .what = "Passes lost to bank conflicts", .count = &WorkCounts::extraPasses},
    WorkMeasure{.name = "local_bytes", .what = "Bytes moved in local memory", .count = &WorkCounts::localBytes},
    WorkMeasure{.name = "barriers", .what = "Barriers passed", .count = &WorkCounts::barriers},
    WorkMeasure{.name = "instructions", .what = "Instructions that the warps run", .count = &WorkCounts::instructions},
    WorkMeasure{
        .name = "busiest_warp", .what = "Instructions that the busiest warp runs", .count = &WorkCounts::busiestWarp},
    WorkMeasure{.name = "divergent_instructions",
                .what = "Instructions run by part of a warp",
                .count = &WorkCounts::divergentInstructions},
    WorkMeasure{
        .name = "double_instructions", .what = "Instructions on doubles", .count = &WorkCounts::doubleInstructions},
};

/// Null for a name that is not in the table.
const WorkMeasure* findWorkMeasure(std::string_view name);
std::string workMeasureNames();

/// Traces the job's one launch whole. It must be known to end.
WorkCounts countWork(Job job, const std::stop_token& stop);

}  // namespace warpdial
