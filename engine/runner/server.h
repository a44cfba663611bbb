// The runner's side. It is two processes: a worker, which compiles and launches, and dies of whatever goes wrong; and
// the one that was started, which only passes messages on and replaces the worker, so that the connection lasts.
#pragma once

#include "engine/experiment/catalogue.h"
#include "engine/runner/protocol.h"

namespace warpdial::runner {

/// Where the worker gets its GPUs.
struct Backend {
  std::function<GpuSurvey()> survey;
  std::function<std::unique_ptr<Gpu>(const GpuRequest&)> open;
  std::function<Catalogue()> catalogue;
};

/// A runner's whole life: it serves standard input until that closes. Returns the exit status.
int serve(std::span<const char* const> arguments, const Backend& backend);

}  // namespace warpdial::runner
