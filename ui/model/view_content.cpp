#include "ui/model/view_content.h"

#include "ui/model/matrix_choice.h"

namespace warpdial::ui {

bool hasSomethingToShow(std::string_view view, const Scene& scene) {
  if (!scene.result) return false;
  const TraceReport& trace = scene.result->trace;
  const auto anyAccess = [&](auto counts) {
    return std::ranges::any_of(
        trace.accesses, [&](const AccessSummary& access) { return !access.kept.empty() && counts(access.site); });
  };
  if (view == "banks") return anyAccess([](const Site& site) { return costsWavefronts(site.space); });
  if (view == "sectors") return anyAccess([](const Site& site) { return costsSectors(site.space); });
  if (view == "data") return anyAccess([](const Site& site) { return site.region != kNoRegion; });
  if (view == "fragments") return hasMatrixInstruction(trace);
  if (view == "swizzle") return hasSharedTile(trace);
  if (view == "pipeline") return trace.pipeline != nullptr;
  const Manifest& manifest = *scene.result->plan.manifest;
  if (view == "roofline") return !manifest.isBuiltIn() || manifest.flops != "0";
  if (view == "motion") return scene.step != nullptr;
  if (view == "changes") return scene.before != nullptr;
  const bool isTraced = trace.unfollowed.empty() || !trace.accesses.empty();
  if (view == "steps") return isTraced && !trace.steps.front().empty();
  if (view == "lines" || view == "memory-path")
    return manifest.launchesKernel() && trace.unfollowed.empty() && !trace.hasError();
  if (view == "warps" || view == "traffic") return isTraced;
  return true;
}

}  // namespace warpdial::ui
