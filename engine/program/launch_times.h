// The estimated time of each launch of a simulated program. The model costs milliseconds, so a launch that is like an
// earlier one takes its time from that.
#pragma once

#include "engine/measure/measurement.h"
#include "engine/plan/plan.h"

namespace warpdial {

class LaunchTimes {
 public:
  /// Whether `estimate` may trace the launch again, so that its memory must still be as it was before it.
  bool mayTrace(const Plan& plan) const;
  /// `work` is the whole launch's, in warp instructions.
  Measurement estimate(const Plan& plan, uint64_t work, bool canTrace, const std::stop_token& stop);

 private:
  struct Known {
    Launch launch;
    uint64_t work = 0;
    Measurement measurement;
  };

  std::map<const CompiledKernel*, std::vector<Known>> known_;
};

/// The model's own answer, or why it has none.
Measurement modelledTime(const Plan& plan, const std::stop_token& stop);

/// How far a launch moves the program's clock. One that the model cannot time is taken to be bound by issue alone.
double clockMicroseconds(const Measurement& measurement, const Profile& profile, uint64_t work);

}  // namespace warpdial
