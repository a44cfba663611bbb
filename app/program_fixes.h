// The fixes of a program's races and bank conflicts, as far as a short search finds them.
#pragma once

#include "engine/fix/fixes.h"
#include "engine/plan/compiler.h"
#include "engine/program/program_run.h"

namespace warpdial::app {

struct LaunchFixes {
  FileRequest request{};
  std::vector<Fix> fixes{};
};

struct ProgramFixes {
  std::map<uint64_t, LaunchFixes> byLaunch{};  ///< For the first launch of each kernel that has something to mend.
  std::optional<uint64_t> unfinished{};        ///< The launch at which the time ran out.
};

ProgramFixes findProgramFixes(const std::shared_ptr<const ProgramRun>& run, Compiler& compiler);

}  // namespace warpdial::app
