// A program's run as JSON, and as text for a terminal.
#pragma once

#include "app/program_fixes.h"
#include "engine/experiment/json.h"
#include "engine/program/program_run.h"

namespace warpdial::app {

Json programRunJson(const ProgramRun& run, const ProgramFixes& fixes);
/// The table of kernels, the findings, the notes and the verdict.
std::string describeProgramRun(const ProgramRun& run, const ProgramFixes& fixes);

}  // namespace warpdial::app
