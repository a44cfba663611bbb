// How much of the machine another process is using.
#pragma once

#include "engine/platform/process.h"

namespace warpdial {

struct ProcessUsage {
  Seconds processorTime{};  ///< Of all its threads, since it started. It does not grow while the process waits.
  uint64_t residentBytes = 0;
};

/// Zeros where there is no such process.
ProcessUsage usageOfProcess(int id);

}  // namespace warpdial
