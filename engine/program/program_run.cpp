#include "engine/program/program_run.h"

namespace warpdial {

const LaunchRecord* ProgramRun::findLaunch(uint64_t index) const {
  const auto found = std::ranges::lower_bound(launches, index, {}, &LaunchRecord::index);
  if (found == launches.end() || (*found)->index != index) return nullptr;
  return found->get();
}

LaunchVerdict ProgramRun::verdict() const {
  LaunchVerdict worst = LaunchVerdict::Clean;
  if (ending != Ending::Exited) worst = LaunchVerdict::Incomplete;
  for (const KernelTotals& totals : kernels) worst = std::min(worst, totals.verdict);
  for (const HostFinding& host : findings) {
    if (host.finding.isError()) worst = LaunchVerdict::Errors;
  }
  return worst;
}

}  // namespace warpdial
