#include "engine/analysis/warpgroup_findings.h"

#include <fmt/core.h>

namespace warpdial {
namespace {

std::string deedOfEarlyRead(const Fault& fault) {
  std::string remedy = fmt::format("Put wgmma.wait_group {} before line {}.", fault.expected, fault.site.line);
  if (fault.arrived == 0)
    remedy = "That wgmma is in no group yet: put wgmma.commit_group and then wgmma.wait_group 0 in between.";
  return fmt::format("uses an accumulator on line {}, while the wgmma of line {} may still be writing it. {}",
                     fault.site.line, fault.otherLine, remedy);
}

std::string deedOfEarlyWrite(const Fault& fault) {
  return fmt::format(
      "overwrites a register of A on line {}, while the wgmma of line {} may still be reading it. Commit that wgmma "
      "and wait for it first, or give the next A other registers.",
      fault.site.line, fault.otherLine);
}

std::string deedOfDescriptor(const Fault& fault) {
  return fmt::format(
      "issues a wgmma whose descriptor of {} leads to byte {} of shared memory, but the block has {}. Check its start "
      "address, and its leading and stride offsets: all three count in units of 16 bytes.",
      fault.expected == 0 ? "A" : "B", grouped(fault.address - fault.array.base), counted(fault.array.bytes, "byte"));
}

std::string deedOfPartialWarpgroup(const Fault& fault, const FindingContext& context) {
  const unsigned absent = fault.otherThread.value_or(0);
  std::string why = fmt::format("thread {} does not", context.thread(absent));
  if (fault.otherLine != 0) why += fmt::format(", and waits on line {}", fault.otherLine);
  if (absent >= context.launch.block.count()) why = "the block has only " + counted(absent, "thread");
  const unsigned first = fault.thread / 128 * 128;
  return fmt::format("issues a wgmma, but {}. All 128 threads of a warpgroup, here {} to {}, must issue it together.",
                     why, first, first + 127);
}

std::string deedOfResizing(const Fault& fault, const FindingContext& context) {
  if (fault.kind == Fault::Kind::RegisterShortage) {
    return fmt::format(
        "waits for ever in setmaxnreg.inc for {} registers, and can get only {}. Each thread starts with {}, and a "
        "warpgroup gains only what another gives up with setmaxnreg.dec.",
        fault.expected, fault.arrived, context.code.threadRegisters);
  }
  const bool isMore = fault.expected > fault.arrived;
  return fmt::format("asks setmaxnreg.{} for {} registers, but has {}. Use setmaxnreg.{}, or change the number.",
                     isMore ? "dec" : "inc", fault.expected, fault.arrived, isMore ? "inc" : "dec");
}

}  // namespace

std::optional<Finding> describeWarpgroupFault(const FaultSummary& summary, FindingKind kind, FindingContext& context) {
  const Fault& fault = summary.first;
  Finding finding{
      .kind = kind, .line = fault.site.line, .message = {}, .threads = {fault.thread}, .block = summary.block};
  std::string deed;
  Guesses guesses;
  switch (fault.kind) {
    case Fault::Kind::AccumulatorInFlight:
    case Fault::Kind::OperandInFlight:
      deed = fault.kind == Fault::Kind::OperandInFlight ? deedOfEarlyWrite(fault) : deedOfEarlyRead(fault);
      if (fault.otherLine != fault.site.line)
        std::tie(finding.line, finding.otherLine) = std::minmax(fault.site.line, fault.otherLine);
      break;
    case Fault::Kind::BadDescriptor:
      deed = deedOfDescriptor(fault);
      finding.space = Space::Shared;
      guesses = context.guesses().behindAddress(fault.position);
      break;
    case Fault::Kind::PartialWarpgroup:
      deed = deedOfPartialWarpgroup(fault, context);
      guesses = context.guesses().behindBranches(fault.position).all();
      guesses.block = context.guessedShape().block;
      break;
    case Fault::Kind::BadRegisterCount: deed = deedOfResizing(fault, context); break;
    case Fault::Kind::RegisterShortage:
      deed = deedOfResizing(fault, context);
      guesses.block = context.guessedShape().block;
      break;
    default: return std::nullopt;
  }
  finding.message = fmt::format("Thread {} {}", context.who(fault.thread, summary.block), deed);
  blameGuesses(finding, guesses);
  return finding;
}

}  // namespace warpdial
