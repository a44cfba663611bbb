// Why warps wait, and what moves through the memory system. The model and a GPU's own profiler give both.
#pragma once

#include <vector>

#include "engine/base/text.h"

namespace warpdial {

/// What a warp is doing at an instruction.
enum class Cause : uint8_t {
  Running,      ///< It issues, or is ready while another warp does.
  Memory,       ///< It waits for a global, local or texture load, or for its stores to leave.
  MemoryQueue,  ///< The queue of requests to the L1 is full.
  Shared,       ///< It waits for shared memory, a shuffle, a constant or a special function.
  Conflict,     ///< The part of that wait which comes from bank conflicts.
  Barrier,      ///< At a barrier or a fence.
  Pipe,         ///< The arithmetic pipe that it needs is busy.
  Dependency,   ///< It waits for the result of the arithmetic just before.
  Branch,       ///< It waits for a branch, or for its next instructions.
  Mbarrier,     ///< It waits at an mbarrier, for a bulk copy or for other warps.
  Wgmma,        ///< It waits for the tensor cores to take or to finish its wgmma.
};
constexpr Names<Cause, 11> kCauseNames{{"running", "memory", "memory-queue", "shared", "conflict", "barrier", "pipe",
                                        "dependency", "branch", "mbarrier", "wgmma"}};

/// A number for each Cause.
using ByCause = std::array<double, kCauseNames.names.size()>;

/// For each machine instruction of a kernel, in order: how much of the warps' time went there, in any one unit.
using InstructionTimes = std::vector<ByCause>;

/// The bytes of the timed launches. From the L1 outward they are whole sectors of 32.
struct MemoryPath {
  // What the lanes ask for. The first two are of global and local memory, and of textures.
  double loadedBytes = 0;
  double storedBytes = 0;
  double sharedLoadedBytes = 0;
  double sharedStoredBytes = 0;

  double l1ReadBytes = 0;  ///< The sectors that loads look for in the L1.
  double l2ReadBytes = 0;  ///< Those that it lacks.
  double l2WrittenBytes = 0;
  double dramReadBytes = 0;
  double dramWrittenBytes = 0;
};

}  // namespace warpdial
