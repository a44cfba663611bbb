// --dump, --expect and --compare: what the kernel computed.
#pragma once

#include "app/session.h"
#include "engine/explore/computed.h"

namespace warpdial::app {

struct OutputCheck {
  std::vector<std::string> saved;
  bool compared = false;
  std::optional<Difference> difference;
  Blame blame;

  std::string describe() const;
};

/// The buffers come from the session's GPU if it has one, and else from the tracer.
OutputCheck checkOutputs(const Options& options, Session& session, const Plan& plan);

}  // namespace warpdial::app
