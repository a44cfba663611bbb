// Turns a launch on a running program's memory into an experiment that stands alone.
#pragma once

#include "engine/program/run_log.h"

namespace warpdial {

class Keeper {
 public:
  explicit Keeper(RunLog& log) : log_(log) {}

  /// The launch with a copy of all that it can reach, from its arguments and from the buffers in `variables`. Absent
  /// where the log has no room for it. The launch's writes must not have been written back yet.
  std::optional<RecordedRun> keep(const Plan& plan, const std::vector<size_t>& variables, const LaunchRecord& record);

 private:
  RunLog& log_;
  /// By hash, so that launches share the data that did not change between them.
  std::map<std::string, std::shared_ptr<const Blob>> blobs_;
};

}  // namespace warpdial
