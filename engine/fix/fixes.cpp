#include "engine/fix/fixes.h"

#include <ranges>

#include "engine/base/error.h"
#include "engine/fix/barriers.h"
#include "engine/fix/proof.h"
#include "engine/plan/compiler.h"

namespace warpdial {
namespace {

constexpr size_t kMostArrays = 4;

ptrdiff_t worriesIn(const TraceReport& trace) {
  return std::ranges::count_if(trace.findings,
                               [](const Finding& finding) { return finding.severity() != Severity::Advice; });
}

std::string describe(const fix::Layout& layout, const std::string& array, bool hasRows) {
  if (layout.padding == 0) return fmt::format("Swizzle {} with XOR, in {} patterns", array, layout.patterns);
  const std::string added = counted(layout.padding, "element");
  if (hasRows) return fmt::format("Pad each row of {} by {}", array, added);
  return fmt::format("Pad {} by {} after every {}", array, added, layout.row);
}

std::vector<Fix> candidates(const Result& result, const std::map<int, std::vector<int>>& conflicts) {
  const Plan& plan = result.plan;
  const source::Unit unit(plan.program(), targetFor(plan.profile.compiledFor()));
  const source::Declaration* kernel = declarationOf(plan.kernel->entry(), unit);
  if (kernel == nullptr) return {};
  std::vector<Fix> all;
  for (const auto& [region, lines] : conflicts) {
    const std::string& name = result.trace.regions[region].name;
    const auto array = fix::SharedArray::find(unit, *kernel, source::templateValues(*kernel, plan.kernel->name), name);
    if (!array) continue;
    for (const fix::Layout& layout : promisingLayouts(result.trace, region, array->shape())) {
      auto insertions = array.value().rewrite(layout);
      if (!insertions || std::ranges::count(all, *insertions, &Fix::insertions) > 0) continue;
      Fix fix{.array = name,
              .pads = layout.padding != 0,
              .description = describe(layout, name, array.value().shape().row.has_value()),
              .action = layout.padding == 0 ? "Swizzle" : fmt::format("Pad by {}", layout.padding),
              .lines = lines,
              .insertions = std::move(*insertions),
              .plan = plan};
      const auto manifest = std::make_shared<Manifest>(*plan.manifest);
      manifest->program.source = fix::applied(manifest->program.source, fix.insertions);
      if (fix.pads && array.value().isDynamic() && !manifest->file().guessesSharedBytes) {
        std::string unpadded = manifest->sharedBytes;
        if (const auto given = std::exchange(fix.plan.settings.sharedBytes, std::nullopt))
          unpadded = std::to_string(*given);
        fix.sharedBytes = manifest->sharedBytes =
            fmt::format("floor(({}) * {} / {})", unpadded, layout.row + layout.padding, layout.row);
      }
      fix.plan.manifest = manifest;
      all.push_back(std::move(fix));
    }
  }
  return all;
}

std::vector<Fix> findLayoutFixes(const Result& result, Compiler& compiler, const std::stop_token& stop) {
  const Plan& plan = result.plan;
  std::map<int, std::vector<int>> conflicts;
  for (const Finding& finding : result.trace.findings) {
    const bool room = conflicts.size() < kMostArrays || conflicts.contains(finding.region);
    if (finding.kind == FindingKind::BankConflict && finding.region != kNoRegion && room)
      conflicts[finding.region].push_back(finding.line);
  }
  if (conflicts.empty()) return {};
  std::vector<Fix> fixes = candidates(result, conflicts);
  std::vector<Program> programs;
  for (const Fix& fix : fixes | std::views::reverse)
    programs.push_back(programAt(*fix.plan.manifest, fix.plan.settings, plan.profile));
  compiler.compileAhead(programs, plan.profile.compiledFor());

  const TraceOptions options = fix::proofOptions(result);
  if (fixes.empty()) return fixes;
  const TraceReport before = traceAndAnalyse(plan.job(), options, stop);

  for (Fix& fix : fixes) {
    try {
      fix.plan = makePlan(fix.plan.manifest, fix.plan.settings, plan.profile, compiler, stop);
      const TraceReport after = traceAndAnalyse(fix.plan.job(), options, stop);
      if (!after.truncated && worriesIn(after) <= worriesIn(before)) fix::countEffects(fix, plan, before, after);
    } catch (const Error&) {
      continue;  // It does not compile, or does not fit.
    }
  }
  std::erase_if(fixes, [](const Fix& fix) { return !fix.keepsOutput || fix.wavefrontsSaved() <= 0; });
  std::ranges::stable_sort(
      fixes, {}, [](const Fix& fix) { return std::tuple(fix.wavefrontsAfter, fix.bytesAdded, fix.occupancyLost); });
  return fixes;
}

}  // namespace

std::string Fix::summary() const {
  if (barriers > 0) return fmt::format("{}. {}", description, outcome());
  std::string text =
      fmt::format("{}: {} wavefronts become {}", description, grouped(wavefrontsBefore), grouped(wavefrontsAfter));
  if (bytesAdded > 0) text += ", for " + counted(bytesAdded, "more byte");
  if (occupancyLost > 0) text += fmt::format(" and {:.0f} points of occupancy", 100 * occupancyLost);
  return text + '.';
}

std::string Fix::outcome() const {
  if (barriers == 0) return "The traced output is unchanged.";
  if (leavesRace) return "Traced again, that race is gone, but one on global memory remains.";
  return "Traced again, the kernel shows no race.";
}

std::string_view Fix::kindName() const {
  if (barriers > 0) return "barrier";
  return pads ? "padding" : "swizzle";
}

std::vector<Fix> findFixes(const Result& result, Compiler& compiler, const std::stop_token& stop) {
  const Plan& plan = result.plan;
  if (!plan.manifest->isFile() || plan.program().language == Language::Ptx || result.trace.truncated) return {};
  std::vector<Fix> fixes = findLayoutFixes(result, compiler, stop);
  if (auto barriers = fix::findBarrierFix(result, compiler, stop)) fixes.insert(fixes.begin(), std::move(*barriers));
  return fixes;
}

FileRequest withFix(FileRequest request, const Fix& fix) {
  request.program.source = fix.plan.manifest->program.source;
  request.settled.clear();
  // A copy of a catalogue kernel has no launch in its text for the fix to change.
  if (fix.sharedBytes && (request.sharedBytes || request.courseLink)) request.sharedBytes = fix.sharedBytes;
  return request;
}

}  // namespace warpdial
