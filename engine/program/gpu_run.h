// Runs an unmodified program on a real GPU, with the capture library watching it.
#pragma once

#include "engine/program/supervisor.h"

namespace warpdial {

ProgramRun runOnGpu(ProgramCommand command, const ProgramRequest& request, Compiler& compiler,
                    const ProgressListener& listener, const std::stop_token& stop);

}  // namespace warpdial
