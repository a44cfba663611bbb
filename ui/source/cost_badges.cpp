#include "ui/source/cost_badges.h"

#include "engine/analysis/bulk_totals.h"
#include "engine/analysis/messages.h"
#include "ui/model/qt_text.h"
#include "ui/model/scene.h"
#include "ui/shell/glossary.h"

namespace warpdial::ui {
namespace {

/// From this many times its ideal, a cost gets a solid badge.
constexpr double kGraveCost = 4;

Badge costBadge(const TraceReport& trace, int line) {
  const AccessSummary& worst = *worstOnLine(trace, line);
  if (worst.total.ideal == 0) return {.text = "tex"};
  const double ratio = plottedCost(worst).ratio();
  Badge badge{.text = qformat("{:.3g}×", ratio)};
  if (worst.isCostly() && ratio > 1) badge.tone = Tone::Bad;
  badge.isSolid = worst.isCostly() && ratio >= kGraveCost;
  return badge;
}

Badge faultBadge(const Finding& finding) {
  if (!finding.isError()) return {.text = "warn", .tone = Tone::Warning, .isSolid = true};
  return {.text = finding.kind == FindingKind::Race ? "race" : "error", .tone = Tone::Bad, .isSolid = true};
}

}  // namespace

Cost plottedCost(const AccessSummary& access) {
  if (access.kept.empty()) return access.worst;
  Cost worst = access.kept.front().cost;
  for (const KeptRequest& kept : access.kept) {
    if (kept.cost.worseThan(worst)) worst = kept.cost;
    if (!access.worst.worseThan(worst)) break;
  }
  return worst;
}

std::map<int, Badge> badgesOf(std::span<const Finding> findings, const TraceReport* trace) {
  std::map<int, Badge> badges;
  for (const Finding& finding : findings) {
    if (finding.severity() == Severity::Advice) continue;
    for (const int line : finding.lines()) badges.try_emplace(line, faultBadge(finding));
  }
  if (trace != nullptr) {
    for (const AccessSummary& access : trace->accesses) {
      if (!badges.contains(access.site.line)) badges[access.site.line] = costBadge(*trace, access.site.line);
    }
    for (const BulkSummary& copy : bulkCopiesOf(*trace))
      badges.try_emplace(copy.global.site.line, Badge{.text = "TMA"});
    for (const int line : trace->mergedLines) badges.try_emplace(line, Badge{.text = "merged"});
  }
  badges.erase(0);
  return badges;
}

QString describeLine(int line, std::span<const Finding> findings, const TraceReport* trace) {
  std::vector<std::string> rows;
  for (const Finding& finding : findings) {
    if (finding.severity() != Severity::Advice && std::ranges::count(finding.lines(), line) > 0)
      rows.push_back(fmt::format("{}: {}", kSeverityNames[finding.severity()], finding.message));
  }
  if (trace == nullptr) return plainTip(qs(join(rows, "\n")));
  for (const AccessSummary& access : trace->accesses) {
    if (access.site.line != line) continue;
    rows.push_back(fmt::format("{}: {}", access.describe(), describeCost(access)));
    if (access.total.ideal > 0 && access.worst.ratio() > 1)
      rows.push_back(fmt::format("  the shown block's costliest request takes {:.3g}× its ideal; the average, {:.3g}×",
                                 plottedCost(access).ratio(), access.total.ratio()));
    if (access.site.writtenBytes != 0)
      rows.push_back(fmt::format("  ptxas made {}-byte accesses of the source's {}-byte ones", access.site.bytes,
                                 access.site.writtenBytes));
  }
  for (const BulkSummary& copy : bulkCopiesOf(*trace)) {
    if (copy.global.site.line != line) continue;
    rows.push_back(fmt::format("{}, by TMA: {} in {}", copy.describe(), formatBytes(copy.sharedBytes),
                               counted(trace->tracedBlocks, "traced block")));
    if (copy.map) rows.push_back("  a box of " + copy.describeBox());
  }
  if (rows.empty() && trace->mergedLines.contains(line))
    rows.emplace_back("ptxas merged this line's accesses into another's");
  const QString text = qs(join(rows, "\n"));
  return plainTip(text) + glossaryTip(text);
}

}  // namespace warpdial::ui
