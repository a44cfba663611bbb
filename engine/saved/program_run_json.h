// A program's whole run as JSON: its output, its launches and transfers, and what was found. It holds no machine code
// of the host.
#pragma once

#include "engine/program/program_run.h"
#include "engine/saved/shared_parts.h"

namespace warpdial {

/// A kept launch that is over a limit of the reader is only listed, so that the rest can still be opened.
Json programRunJson(const ProgramRun& run, PartsWriter& parts);
/// What was measured comes back as recorded.
ProgramRun readProgramRun(const Field& field, PartsReader& parts);

}  // namespace warpdial
