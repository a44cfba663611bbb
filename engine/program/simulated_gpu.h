// The GPU that the stand-in runtime talks to. Each process of a program has one of its own.
#pragma once

#include "engine/plan/compiler.h"
#include "engine/platform/channel.h"
#include "engine/program/run_log.h"

namespace warpdial {

/// Answers the requests of protocol.h until the channel closes, or the program is to be ended.
void serveSimulatedGpu(const Channel& channel, const ProgramRequest& request, Compiler& compiler, RunLog& log);

}  // namespace warpdial
