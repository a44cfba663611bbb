// Starts a program, serves the processes of it that connect, and waits for its end.
#pragma once

#include "engine/platform/channel.h"
#include "engine/program/run_log.h"

namespace warpdial {

struct ProgramCommand {
  std::vector<std::string> arguments{};
  std::map<std::string, std::string> environment{};  ///< Beside Warpdial's own, and protocol::kSocketVariable.
};

/// Talks to one process until its channel closes, on a thread of its own. An Error ends the program as Lacking.
using Service = std::function<void(const Channel&)>;

/// Returns once the program and every service have ended.
ProgramRun supervise(const ProgramCommand& command, const ProgramRequest& request, const Service& service, RunLog& log,
                     const ProgressListener& listener, const std::stop_token& stop);

}  // namespace warpdial
