#include "engine/study/roofline.h"

#include "engine/estimate/flops.h"
#include "engine/estimate/sm_design.h"

namespace warpdial {

FlopCount flopsOf(const Plan& plan, const Estimate* estimate) {
  FlopCount flops;
  // A manifest's steps may have copies, whose time is no kernel's.
  if (estimate != nullptr && plan.manifest->steps.empty()) flops = flopsIn(estimate->traffic);
  if (plan.experiment.flops > 0)
    return {.count = plan.experiment.flops, .kind = flops.kind, .isStated = true, .tensorSpeed = flops.tensorSpeed};
  return flops;
}

double l1GbPerSecondOf(const Profile& profile) {
  if (!profile.rates) return 0;
  const double bytesInCycle = kL1PassBytes / estimate::smDesignOf(profile.architecture).passCycles;
  return bytesInCycle * profile.multiprocessors * profile.rates->megahertz / 1e3;
}

std::vector<LevelRoof> levelRoofs(const Plan& plan, const Estimate* estimate, double dramGbPerSecond) {
  Estimate::Traffic traffic;
  if (estimate != nullptr) traffic = estimate->traffic;
  const double flops = flopsOf(plan, estimate).count;
  std::vector<LevelRoof> roofs;
  const auto add = [&](MemoryLevel level, double gbPerSecond, double bytes) {
    roofs.push_back({.level = level, .gbPerSecond = gbPerSecond});
    if (bytes > 0 && flops > 0) roofs.back().flopPerByte = flops / bytes;
  };
  if (const auto& rates = plan.profile.rates) {
    add(MemoryLevel::L1, l1GbPerSecondOf(plan.profile), traffic.l1Bytes);
    add(MemoryLevel::L2, rates->l2GbPerSecond, traffic.l2Bytes);
  }
  add(MemoryLevel::Dram, dramGbPerSecond, traffic.dramBytes);
  return roofs;
}

const LevelRoof* lowestRoof(const std::vector<LevelRoof>& roofs, double peak) {
  const LevelRoof* lowest = nullptr;
  for (const LevelRoof& roof : roofs) {
    if (!roof.flopPerByte || *roof.flopPerByte * roof.gbPerSecond >= peak) continue;
    peak = *roof.flopPerByte * roof.gbPerSecond;
    lowest = &roof;
  }
  return lowest;
}

}  // namespace warpdial
