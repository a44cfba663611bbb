// Which launches are worth a search for fixes.
#pragma once

#include "engine/compile/kernel_names.h"
#include "engine/program/program_run.h"

namespace warpdial {

inline bool mayBeMended(const LaunchRecord& launch) {
  const auto hasFix = [](const Finding& finding) {
    return finding.kind == FindingKind::BankConflict || finding.missingBarrier;
  };
  return !isLibraryKernel(launch.kernel) && std::ranges::any_of(launch.findings, hasFix);
}

}  // namespace warpdial
