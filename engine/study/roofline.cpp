#include "engine/study/roofline.h"

namespace warpdial {

double flopsOf(const Plan& plan, const Estimate* estimate) {
  // A manifest's steps may have copies, whose time is no kernel's.
  if (plan.experiment.flops > 0 || estimate == nullptr || !plan.manifest->steps.empty()) return plan.experiment.flops;
  return estimate->traffic.flops;
}

std::vector<LevelRoof> levelRoofs(const Plan& plan, const Estimate* estimate, double dramGbPerSecond) {
  Estimate::Traffic traffic;
  if (estimate != nullptr) traffic = estimate->traffic;
  const double flops = flopsOf(plan, estimate);
  std::vector<LevelRoof> roofs;
  const auto add = [&](MemoryLevel level, double gbPerSecond, double bytes) {
    roofs.push_back({.level = level, .gbPerSecond = gbPerSecond});
    if (bytes > 0 && flops > 0) roofs.back().flopPerByte = flops / bytes;
  };
  if (const auto& rates = plan.profile.rates) {
    add(MemoryLevel::L1, kL1PassBytes * plan.profile.multiprocessors * rates->megahertz / 1e3, traffic.l1Bytes);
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
