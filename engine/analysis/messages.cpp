#include "engine/analysis/messages.h"

#include "engine/analysis/sectors.h"
#include "engine/base/error.h"

namespace warpdial {

namespace {

std::string nameOf(unsigned thread, const Launch& launch) {
  return formatPosition(launch.block.position(thread), launch.block);
}

std::string_view verbOf(Operation operation) {
  return std::array{"reads", "writes", "updates"}[static_cast<size_t>(operation)];
}

Finding faultInWords(const FaultSummary& summary, const Launch& launch, const TraceReport& report) {
  const Fault& fault = summary.first;
  const Site& site = fault.site;
  const std::string who =
      fmt::format("Thread {} of block {}", formatPosition(launch.block.position(fault.thread), launch.block),
                  formatPosition(launch.grid.position(summary.block), launch.grid));
  const std::string what = fmt::format("{} makes a {}-byte {} {} at {}", who, site.bytes, kSpaceNames[site.space],
                                       kOperationNames[site.operation], report.describeAddress(site, fault.address));
  std::string more;
  if (summary.count > 1) more = fmt::format(" It happens {} times in the traced blocks.", grouped(summary.count));
  switch (fault.kind) {
    case Fault::Kind::OutOfBounds: {
      std::string extent = "is in no buffer";
      if (site.region != kNoRegion) extent = "has " + counted(report.regions[site.region].bytes, "byte");
      return {.kind = FindingKind::OutOfBounds,
              .line = site.line,
              .message = fmt::format("{}, which {}.{}", what, extent, more)};
    }
    case Fault::Kind::Misaligned:
      return {.kind = FindingKind::Misaligned,
              .line = site.line,
              .message = fmt::format("{}, which is not a multiple of {}.{}", what, site.bytes, more)};
    case Fault::Kind::Deadlock:
      return {.kind = FindingKind::DivergentBarrier,
              .line = site.line,
              .message = who + " waits at a barrier that too few threads ever reach."};
    case Fault::Kind::SplitBarrier:
      return {.kind = FindingKind::DivergentBarrier,
              .line = site.line,
              .message = fmt::format(
                  "{} waits at the barrier on line {}, and thread {} at another, on line {}. All threads of a "
                  "block must reach the same __syncthreads().",
                  who, site.line, nameOf(fault.otherThread, launch), fault.otherLine)};
    case Fault::Kind::SkippedBarrier:
      return {.kind = FindingKind::DivergentBarrier,
              .line = site.line,
              .message =
                  fmt::format("{} waits at the barrier on line {}, while thread {} goes round it, to line {}. Move the "
                              "barrier out of the branch or loop.",
                              who, site.line, nameOf(fault.otherThread, launch), fault.otherLine)};
    case Fault::Kind::Trap: break;
  }
  return {.kind = FindingKind::Trap,
          .line = site.line,
          .message = who + " stops the kernel with a failed assertion or a trap."};
}

}  // namespace

Finding describeFault(const FaultSummary& summary, const Launch& launch, const TraceReport& report) {
  const Fault& fault = summary.first;
  Finding finding = faultInWords(summary, launch, report);
  finding.block = summary.block;
  finding.region = fault.site.region;
  finding.threads = {fault.thread};
  if (fault.kind > Fault::Kind::Trap) finding.threads.push_back(fault.otherThread);
  if (fault.kind == Fault::Kind::SplitBarrier)
    std::tie(finding.line, finding.otherLine) = std::minmax(fault.site.line, fault.otherLine);
  return finding;
}

Finding describeHazard(const Hazard& hazard, const Launch& launch, const TraceReport& report) {
  const auto& [earlier, later] = std::tie(hazard.earlier, hazard.later);
  const std::string where = report.describeAddress({.region = hazard.region}, hazard.address);
  const std::string block = formatPosition(launch.grid.position(hazard.block), launch.grid);
  if (!earlier) {
    return {.kind = FindingKind::Uninitialized,
            .line = later.line,
            .message = fmt::format(
                "Thread {} of block {} {} {}, which nothing has written. Shared memory starts with whatever "
                "was left in it.",
                nameOf(later.thread, launch), block, verbOf(later.operation), where),
            .threads = {later.thread},
            .block = hazard.block,
            .region = hazard.region};
  }
  std::string_view advice = "Put __syncthreads() between the two.";
  if (hazard.withinWarp()) {
    advice =
        "They are lanes of one warp, but since Volta those need not run in step, and volatile does "
        "not make them. Put __syncwarp() between the two, or use shuffles.";
  }
  const bool oneLine = earlier->line == later.line;
  if (oneLine && earlier->operation == later.operation) advice = "Let one thread write it, or use an atomic.";
  std::string_view orAtomic;
  if (oneLine && earlier->operation != later.operation) orAtomic = " If both update it, use an atomic.";
  return {.kind = FindingKind::Race,
          .line = std::min(earlier->line, later.line),
          .message = fmt::format(
              "Thread {} of block {} {} {} on line {}, and thread {} {} it on line {}, with no barrier between. {}{}",
              nameOf(earlier->thread, launch), block, verbOf(earlier->operation), where, earlier->line,
              nameOf(later.thread, launch), verbOf(later.operation), later.line, advice, orAtomic),
          .otherLine = std::max(earlier->line, later.line),
          .threads = {earlier->thread, later.thread},
          .block = hazard.block,
          .region = hazard.region};
}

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
