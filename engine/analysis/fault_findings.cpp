#include "engine/analysis/fault_findings.h"

#include <fmt/core.h>

#include "engine/analysis/access_faults.h"
#include "engine/analysis/warpgroup_findings.h"
#include "engine/base/clusters.h"

namespace warpdial {
namespace {

FindingKind findingKindOf(Fault::Kind kind) {
  switch (kind) {
    case Fault::Kind::BadRank:
    case Fault::Kind::OutOfBounds: return FindingKind::OutOfBounds;
    case Fault::Kind::UseAfterFree: return FindingKind::UseAfterFree;
    case Fault::Kind::BadFree: return FindingKind::BadFree;
    case Fault::Kind::Misaligned: return FindingKind::Misaligned;
    case Fault::Kind::SplitBarrier:
    case Fault::Kind::SkippedBarrier: return FindingKind::DivergentBarrier;
    case Fault::Kind::OutsideMask:
    case Fault::Kind::UnequalMasks:
    case Fault::Kind::AbsentLane:
    case Fault::Kind::UndefinedValue: return FindingKind::BadMask;
    case Fault::Kind::AccumulatorInFlight:
    case Fault::Kind::OperandInFlight: return FindingKind::MissingWait;
    case Fault::Kind::BadDescriptor: return FindingKind::OutOfBounds;
    case Fault::Kind::PartialWarpgroup:
    case Fault::Kind::BadRegisterCount: return FindingKind::BadWarpgroup;
    case Fault::Kind::RegisterShortage:
    case Fault::Kind::Deadlock:
    case Fault::Kind::ClusterDeadlock:
    case Fault::Kind::EndlessWait:
    case Fault::Kind::EndlessPhase: return FindingKind::Hang;
    case Fault::Kind::BadCopy: return FindingKind::BadCopy;
    case Fault::Kind::CutShort:
    case Fault::Kind::UnknownInstruction: return FindingKind::Incomplete;
    case Fault::Kind::BadCall:
    case Fault::Kind::Trap: break;
  }
  return FindingKind::Trap;
}

/// Each of these says what the fault's thread does, and follows its name.
class Wording {
 public:
  Wording(const Fault& fault, const FindingContext& context)
      : fault_(fault), context_(context), other_(context.thread(fault.otherThread.value_or(0))) {}

  std::string ofMask() const {
    const unsigned lane = fault_.thread % kWarpSize;
    const unsigned otherLane = fault_.otherThread.value_or(0) % kWarpSize;
    const std::string mask = fmt::format("{:#010x}", fault_.mask);
    if (fault_.kind == Fault::Kind::OutsideMask)
      return fmt::format(
          "is lane {}, and takes part with the mask {}, which leaves it out. Every lane that makes the call must be in "
          "its mask.",
          lane, mask);
    if (fault_.kind == Fault::Kind::UnequalMasks)
      return fmt::format(
          "gives the mask {}, but thread {}, which is in that mask, gives another. All the lanes of a mask must give "
          "the same one.",
          mask, other_);
    if (fault_.kind == Fault::Kind::AbsentLane)
      return fmt::format(
          "waits for the lanes in {}, but thread {} is one of them and waits on line {} instead. Move the call out of "
          "the branch, or name only the lanes that make it.",
          mask, other_, fault_.otherLine);
    std::string why = "is not in the mask " + mask;
    if (hasLane(fault_.mask, otherLane)) why = "has exited or does not make the call";
    if (fault_.otherThread >= context_.launch.block.count()) why = "lies past the end of the block";
    return fmt::format(
        "shuffles from lane {}, which {}. The value is undefined, and line {} writes a result of it to global memory. "
        "Keep all the lanes in the call, and give the idle ones a neutral value.",
        otherLane, why, fault_.otherLine);
  }

  std::string ofBarrier() const {
    if (fault_.kind == Fault::Kind::SplitBarrier)
      return fmt::format(
          "waits at the barrier on line {}, and thread {} at another, on line {}. All threads of a block must reach "
          "the same __syncthreads().",
          fault_.site.line, other_, fault_.otherLine);
    return fmt::format(
        "waits at the barrier on line {}, while thread {} goes round it, to line {}. Move the barrier out of the "
        "branch or loop.",
        fault_.site.line, other_, fault_.otherLine);
  }

  std::string ofHang() const {
    std::string rest = "Every other thread of the block waits there too, or has exited.";
    if (fault_.otherThread) rest = fmt::format("Thread {} waits in turn, on line {}.", other_, fault_.otherLine);
    if (fault_.kind == Fault::Kind::Deadlock)
      return fmt::format("waits for ever at barrier {}, which wants {} threads and gets {}. {}", fault_.barrier,
                         fault_.expected, fault_.arrived, rest);
    std::string place = fmt::format("address {:#x}", fault_.address);
    if (fault_.site.region != kNoRegion) place = context_.names.ofFault(fault_).at(fault_.address);
    if (fault_.rank) place += fmt::format(" of the block of rank {}", *fault_.rank);
    if (context_.launch.cluster.count() > 1) rest += " No other block of its cluster can go on either.";
    if (fault_.kind == Fault::Kind::EndlessPhase)
      return fmt::format("waits for ever for a phase of the barrier at {}, at which too few threads arrive. {}", place,
                         rest);
    if (fault_.residentBlocks != 0)
      return fmt::format(
          "waits for ever for {} to change. The GPU holds {} at once, all of which wait, so the others of the grid "
          "never start. Launch no more blocks than that.",
          place, counted(fault_.residentBlocks, "block"));
    if (fault_.site.space == Space::Global && context_.launch.grid.count() > 1)
      rest += " Every other block has ended, or waits too.";
    return fmt::format("waits for ever for {} to change. {}", place, rest);
  }

  std::string ofClusterDeadlock() const {
    return fmt::format(
        "waits for ever at the cluster's barrier, which wants {} threads and gets {}. Thread {} of the block of rank "
        "{} has not arrived, and waits on line {}.",
        grouped(fault_.expected), grouped(fault_.arrived), other_, fault_.rank.value_or(0), fault_.otherLine);
  }

  std::string ofBadRank() const {
    const uint64_t blocks = context_.launch.cluster.count();
    std::string why = fmt::format("its cluster's ranks end at {}.", blocks - 1);
    if (blocks == 1) why = "the launch has no clusters. Give their size with __cluster_dims__, or at launch.";
    return fmt::format("{} the shared memory of the block of rank {}, but {}", verbOf(fault_.site.operation),
                       fault_.rank.value_or(0), why);
  }

  std::string ofHeap() const {
    if (fault_.kind == Fault::Kind::UseAfterFree)
      return fmt::format("{} {} after it was freed.", verbOf(fault_.site.operation),
                         context_.names.ofFault(fault_).at(fault_.address));
    if (fault_.address == fault_.array.base) return "frees a block that has been freed already.";
    return "frees an address that malloc did not give.";
  }

  std::string ofIncomplete() const {
    if (fault_.kind == Fault::Kind::UnknownInstruction)
      return "reaches an instruction that the tracer does not know. Nothing after that was checked.";
    std::string where = "at this line";
    if (fault_.otherLine != 0) where = "in this loop, which may never end,";
    return fmt::format("was still {} when the trace reached its limit. Nothing after that was checked.", where);
  }

 private:
  const Fault& fault_;
  const FindingContext& context_;
  std::string other_;
};

Guesses guessesBehind(const Fault& fault, FindingContext& context) {
  GuessFlow& flow = context.guesses();
  Guesses guesses;
  switch (findingKindOf(fault.kind)) {
    case FindingKind::Trap:
      // Only the real program, or an earlier kernel of it, can supply the address of a function.
      if (fault.kind == Fault::Kind::BadCall)
        return {.values = context.job.experiment.guessed.values, .contents = context.job.experiment.guessed.contents};
      return flow.behindBranches(fault.position).all();
    case FindingKind::BadMask:
      // A lane is in its own mask, or is not, whatever the branches are.
      if (fault.kind == Fault::Kind::OutsideMask) return flow.behindAddress(fault.position);
      guesses = flow.behindBranches(fault.position).all();
      guesses += flow.behindAddress(fault.position);
      guesses += flow.compiledIn();
      guesses.block = context.guessedShape().block && context.launch.idleLanes() > 0;
      return guesses;
    case FindingKind::Hang:
      guesses = guessesBehindHang(context);
      guesses.grid =
          context.guessedShape().grid && fault.site.space == Space::Global && fault.kind != Fault::Kind::Deadlock;
      return guesses;
    case FindingKind::Misaligned:
    case FindingKind::BadCopy: return flow.behindAddress(fault.position);
    default: return guesses;
  }
}

Finding describeFault(const FaultSummary& summary, FindingContext& context) {
  const Fault& fault = summary.first;
  if (auto finding = describeWarpgroupFault(summary, findingKindOf(fault.kind), context)) return std::move(*finding);
  const Wording wording(fault, context);
  Finding finding{.kind = findingKindOf(fault.kind),
                  .line = fault.site.line,
                  .message = {},
                  .threads = {fault.thread},
                  .block = summary.block};
  std::string deed = "stops the kernel with a failed assertion or a trap.";
  if (fault.kind == Fault::Kind::BadCall) deed = "calls through a pointer that is not the address of any function.";
  if (finding.kind == FindingKind::BadMask) deed = wording.ofMask();
  if (finding.kind == FindingKind::DivergentBarrier) deed = wording.ofBarrier();
  if (finding.kind == FindingKind::Hang) deed = wording.ofHang();
  if (fault.kind == Fault::Kind::UseAfterFree || fault.kind == Fault::Kind::BadFree) deed = wording.ofHeap();
  if (finding.kind == FindingKind::Incomplete) deed = wording.ofIncomplete();
  if (fault.kind == Fault::Kind::ClusterDeadlock) deed = wording.ofClusterDeadlock();
  if (fault.kind == Fault::Kind::BadRank) deed = wording.ofBadRank();
  if (!fault.deed.empty()) deed = fault.deed;
  finding.message = fmt::format("Thread {} {}", context.who(fault.thread, summary.block), deed);
  if (fault.otherThread && *fault.otherThread < context.launch.block.count())
    finding.threads.push_back(*fault.otherThread);
  if (fault.kind == Fault::Kind::ClusterDeadlock) {
    const ClusterGrid grid(context.launch);
    const uint64_t other = grid.blockOf(grid.clusterOf(summary.block), fault.rank.value_or(0));
    if (other != summary.block) finding.otherBlock = other;
  }
  if (fault.kind == Fault::Kind::EndlessWait) finding.space = fault.site.space;
  if (fault.kind == Fault::Kind::SplitBarrier)
    std::tie(finding.line, finding.otherLine) = std::minmax(fault.site.line, fault.otherLine);
  if (finding.kind == FindingKind::Hang && fault.otherThread) finding.moreLines = {fault.otherLine};
  blameGuesses(finding, guessesBehind(fault, context));
  return finding;
}

}  // namespace

Guesses guessesBehindHang(FindingContext& context) {
  Guesses guesses = context.guesses().behindAnyBranch();
  guesses += context.guesses().compiledIn();
  guesses.block = context.guessedShape().block;
  return guesses;
}

std::optional<FatalFault> fatalFaultAmong(const std::vector<FaultSummary>& faults) {
  for (const FaultSummary& summary : faults) {
    const Fault& fault = summary.first;
    // An access with too few or too many coordinates misses its surface, but does not trap.
    const bool trapsOnSurface = fault.site.via == Via::Surface && fault.expected == 0;
    const bool isWild = fault.kind == Fault::Kind::OutOfBounds && (fault.site.region == kNoRegion || trapsOnSurface);
    if (isWild || fault.kind == Fault::Kind::BadCall || fault.kind == Fault::Kind::BadRank)
      return FatalFault::IllegalAddress;
    if (fault.kind == Fault::Kind::Misaligned) return FatalFault::Misaligned;
    if (fault.kind == Fault::Kind::Trap || fault.kind == Fault::Kind::BadCopy) return FatalFault::Trap;
  }
  return std::nullopt;
}

std::vector<Finding> describeFaults(const std::vector<FaultSummary>& faults, FindingContext& context) {
  std::vector<FaultSummary> overruns;
  std::ranges::copy_if(faults, std::back_inserter(overruns),
                       [](const FaultSummary& one) { return one.first.kind == Fault::Kind::OutOfBounds; });
  std::vector<Finding> findings = describeOverruns(overruns, context);
  for (const FaultSummary& summary : faults) {
    const Fault& fault = summary.first;
    if (fault.kind == Fault::Kind::OutOfBounds) continue;
    if (fault.kind == Fault::Kind::Misaligned && fault.deed.empty()) {
      findings.push_back(describeMisaligned(summary, context));
      continue;
    }
    // A wrong mask breaks several rules at once, and a trace is incomplete only once.
    const FindingKind kind = findingKindOf(fault.kind);
    const auto isSaid = [&](const Finding& finding) {
      return finding.kind == kind &&
             (kind == FindingKind::Incomplete || (kind == FindingKind::BadMask && finding.line == fault.site.line));
    };
    if (std::ranges::none_of(findings, isSaid)) findings.push_back(describeFault(summary, context));
  }
  return findings;
}

}  // namespace warpdial
