#include "engine/analysis/messages.h"

#include "engine/analysis/sectors.h"
#include "engine/base/error.h"

namespace warpdial {

std::optional<Finding> adviseOn(const AccessSummary& access) {
  const Cost& total = access.total;
  if (!access.isCostly()) return std::nullopt;
  const Site& site = access.site;
  const auto costly = [&](FindingKind kind, std::string_view why) {
    return Finding{.kind = kind,
                   .line = site.line,
                   .message = fmt::format("The {} takes {} where {} would do. {}", access.describe(),
                                          counted(total.actual, costUnit(site.space)), grouped(total.ideal), why)};
  };
  if (site.space == Space::Constant)
    return costly(FindingKind::Serialised, "Constant memory serves one address at a time.");
  if (site.space == Space::Local)
    return costly(FindingKind::Uncoalesced, "Lanes use different indices into their own arrays.");
  if (site.operation == Operation::Atomic && site.space == Space::Global && access.usedBytes < access.laneBytes) {
    return costly(FindingKind::Serialised, "Lanes that update one word take turns.");
  }
  if (site.operation == Operation::Atomic && site.space == Space::Shared) {
    if (!site.isLoop()) return costly(FindingKind::BankConflict, "Lanes that update one bank take turns.");
    return costly(
        FindingKind::BankConflict,
        "Lanes that update one bank take turns, in a loop: only 32-bit integers have atomics of their own here.");
  }
  if (site.via == Via::AsyncCopy && site.space == Space::Global && !access.kept.empty() &&
      access.kept[0].request.pieces != 0) {
    return costly(FindingKind::Uncoalesced,
                  "cp.async.cg fetches each 32 bytes of its destination apart, once for each line of the source that "
                  "they come from. "
                  "Keep both sides in aligned runs of 32 bytes: swizzle the rows, or pad them by 32.");
  }
  if (costsWavefronts(site.space)) {
    return Finding{.kind = FindingKind::BankConflict,
                   .line = access.site.line,
                   .message = fmt::format(
                       "The {} has {} bank conflicts: {} wavefronts where {} would do. Lanes ask one bank for "
                       "different words; padding or swizzling the rows can spread them.",
                       access.describe(), conflictDegree(access.worst), grouped(total.actual), grouped(total.ideal))};
  }

  const double used = static_cast<double>(access.usedBytes) / static_cast<double>(total.actual * kSectorBytes);
  return Finding{
      .kind = FindingKind::Uncoalesced,
      .line = access.site.line,
      .message = fmt::format("The {} moves {} sectors where {} would do, and uses {:.0f}% of their bytes. Neighbouring "
                             "lanes should touch neighbouring addresses.",
                             access.describe(), grouped(total.actual), grouped(total.ideal), 100 * used)};
}

std::string describeCost(const AccessSummary& access) {
  std::string requests = counted(access.requests, "request");
  if (access.total.ideal == 0) return requests;
  return fmt::format("{}, {} (ideal {})", requests, counted(access.total.actual, costUnit(access.site.space)),
                     grouped(access.total.ideal));
}

std::string conflictDegree(Cost cost) { return fmt::format("{:.3g}-way", cost.ratio()); }

}  // namespace warpdial
