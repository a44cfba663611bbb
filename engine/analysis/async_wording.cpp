#include "engine/analysis/async_wording.h"

#include <fmt/core.h>

namespace warpdial {
namespace {

using races::AsyncHazard;
using races::Means;
using races::Party;

/// The shared array that holds the address.
int sharedRegionAt(uint64_t address, const std::vector<Region>& regions) {
  int found = kNoRegion;
  for (int i = 0; i < std::ssize(regions); ++i) {
    if (regions[i].space != Space::Shared || regions[i].base > address) continue;
    if (found == kNoRegion || regions[i].base > regions[found].base) found = i;
  }
  return found;
}

/// Whether the code that follows a wait starts a bulk copy before it reads anything, as a producer's does.
bool goesOnToCopy(uint32_t wait, const trace::Code& code) {
  for (const trace::Op& op : std::span(code.ops).subspan(wait)) {
    if (op.role == trace::Role::CopiesInBulk || op.role == trace::Role::Copies) return true;
    const bool multiplies = op.starts != nullptr && op.starts->opcode == "wgmma";
    if (multiplies || (op.role == trace::Role::Loads && op.space == Space::Shared)) return false;
  }
  return false;
}

class AsyncWording {
 public:
  AsyncWording(const AsyncHazard& hazard, const FindingContext& context)
      : hazard_(hazard), first_(hazard.first), second_(hazard.second), context_(context) {}

  std::string message() const {
    using Cause = AsyncHazard::Cause;
    switch (hazard_.cause) {
      case Cause::EarlyRead: return ofEarlyRead();
      case Cause::EarlyRefill: return ofEarlyRefill();
      case Cause::TwoWrites: return ofTwoWrites();
      case Cause::RemoteRace:
        return both() +
               ", with no barrier of the cluster between. __syncthreads() does not reach another block. Put "
               "cluster.sync() between the two.";
      case Cause::StoreInFlight:
        return both() +
               ", while that store may still be in flight. Its thread must first commit it, and wait with "
               "cp.async.bulk.wait_group. With .read, that waits only until shared memory has been read.";
      case Cause::NoProxyFence:
        return both() +
               ", with no proxy fence between, so the read may get the old bytes. A barrier is not enough. Put "
               "fence.proxy.async after the stores, before the barrier that follows them.";
      case Cause::Unwritten:
        return deed() + ", which nothing has written. Shared memory starts with whatever was left in it.";
      case Cause::NotStarted:
        return deed() +
               ", but that block is not known to have started. Put cluster.sync() before the first use of "
               "another block's shared memory.";
      case Cause::Exited:
      case Cause::ExitedAtTail: return ofExit();
      case Cause::SetUpUnseen: return ofSetUp();
      case Cause::NotSetUp:
        return fmt::format(
            "Thread {} uses {} on line {}, which is not set up. One thread must first call mbarrier.init "
            "on it, with a barrier after that.",
            who(), barrier(), first_.line);
      case Cause::StrayBytes:
        return fmt::format(
            "Thread {} {}, but the copies of that phase bring {}, as on line {}. The phase can end "
            "before they have all landed. {}",
            who(), expectation(first_), counted(hazard_.actual, "byte"), second_.line, kCountBytes);
      case Cause::ExtraArrival: return ofExtraArrival();
      case Cause::OldParity:
      case Cause::RunsAhead: return ofOldParity();
      case Cause::Lapped:
        return fmt::format(
            "Thread {} waits on line {} for {}, and can be lapped: thread {} can end the next phase first, on line {}, "
            "and the wait would then miss its parity. Every warp that waits for a phase must be waited for before the "
            "next one ends. Look for a missing wait, a release that comes too soon, or an arrival count that is too "
            "low.",
            who(), first_.line, barrier(), other(), second_.line);
      case Cause::StuckOnBytes:
      case Cause::StuckOnArrivals:
      case Cause::StuckIdle: break;
    }
    return fmt::format("{} {}", endlessWait(), whatIsLacking());
  }

  std::string endlessWait() const {
    return fmt::format("Thread {} waits for ever on line {} for {}.", who(), first_.line, barrier());
  }

 private:
  static constexpr std::string_view kCountBytes =
      "Give expect_tx the bytes of all the copies that name this barrier: whole boxes, even at a tensor's edge, and "
      "what other blocks multicast to it.";

  std::string who() const { return context_.who(first_.thread, first_.block); }
  std::string other() const {
    if (second_.block == first_.block) return context_.thread(second_.thread);
    return context_.who(second_.thread, second_.block);
  }

  std::string inShared(uint64_t address) const {
    const int region = sharedRegionAt(address, context_.report.regions);
    if (region == kNoRegion) return fmt::format("shared address {:#x}", address);
    return context_.names.ofRegion(region).at(address);
  }
  std::string place() const {
    if (hazard_.globalRegion != kNoRegion) return context_.names.ofRegion(hazard_.globalRegion).at(hazard_.address);
    if (hazard_.owner == first_.block) return inShared(hazard_.address);
    return fmt::format("{} in block {}", inShared(hazard_.address), context_.block(hazard_.owner));
  }
  std::string barrier() const { return "the barrier at " + place(); }

  /// "reads tile[3] with wgmma on line 12"
  static std::string access(const Party& party, std::string_view what) {
    if (party.means == Means::Arrival) return fmt::format("arrives at {} on line {}", what, party.line);
    constexpr std::array kMeans{"", " with cp.async", " with a bulk copy", " with wgmma"};
    return fmt::format("{} {}{} on line {}", verbOf(party.operation), what, kMeans[static_cast<size_t>(party.means)],
                       party.line);
  }
  std::string deed() const {
    return fmt::format("Thread {} {}", who(), access(first_, first_.means == Means::Arrival ? barrier() : place()));
  }
  std::string both() const { return fmt::format("{}, and thread {} {}", deed(), other(), access(second_, "it")); }

  std::string ofEarlyRead() const {
    if (first_.means == Means::Thread)
      return both() + ", with no barrier between. Put fence.proxy.async after the stores, and then a barrier.";
    if (first_.means == Means::AsyncCopy)
      return both() +
             ", while that copy may still be in flight. Its thread must wait for its group, and a barrier "
             "must follow that wait.";
    const std::string text = both() + ", while that copy may still be in flight.";
    const std::string own = inShared(hazard_.barrier.value_or(0));
    if (hazard_.waitedFor && hazard_.waitedFor != hazard_.barrier)
      return fmt::format(
          "{} The copy's barrier is at {}, but the reader's last wait, on line {}, was for that at {}. "
          "Wait for the copy's own barrier before the read.",
          text, own, hazard_.thirdLine, inShared(*hazard_.waitedFor));
    return fmt::format(
        "{} Wait for this phase of the copy's barrier, at {}, before the read. __syncthreads() does not "
        "wait for a copy.",
        text, own);
  }

  std::string ofEarlyRefill() const {
    const std::string text = both() + ", while that read may still be going on. ";
    if (first_.means == Means::BulkCopy && hazard_.barrier)
      return text +
             "A copy between blocks has read its source only once its barrier's phase has ended. The other "
             "block must wait for that, and then tell this one.";
    if (first_.means == Means::BulkCopy)
      return text +
             "The thread that started the copy must commit it and wait for it, with "
             "cp.async.bulk.wait_group.read, and a barrier must follow before others write.";
    if (first_.means == Means::Product && hazard_.isIssueKnown)
      return text +
             "The wgmma has been issued, but no wgmma.wait_group has covered it before the stage is released. "
             "A wait that leaves N groups in flight frees only the stages of the groups before those.";
    if (second_.means == Means::BulkCopy && second_.block != hazard_.owner)
      return text +
             "A copy into another block must wait for that block's readers too. Let each consumer release the "
             "stage, once it has read it, in every block that writes it.";
    return text +
           "The writer must wait until every reader is done with the stage: at a barrier, or at an mbarrier at "
           "which they all arrive after their reads.";
  }

  std::string ofTwoWrites() const {
    if (first_.line == second_.line && first_.block == second_.block && first_.thread == second_.thread)
      return deed() +
             ", and then again, while the first copy may still be in flight or unread. Before it refills a "
             "stage, a producer must wait until the consumers of every block that it writes have released it. Look "
             "for a missing wait, or an arrival count that is too low.";
    return both() +
           ", and nothing orders the two. The later must wait for the earlier, and for those who read what "
           "that brings. Or give each a place of its own.";
  }

  std::string ofExit() const {
    const std::string_view tail = hazard_.cause == AsyncHazard::Cause::ExitedAtTail
                                      ? " Kernels often get away with this, but PTX leaves it undefined."
                                      : "";
    if (first_.block != hazard_.owner)
      return fmt::format(
          "{}, but that block may have exited by then. Put cluster.sync() before the blocks exit, or let "
          "that block wait for this.{}",
          deed(), tail);
    if (hazard_.barrier)
      return fmt::format(
          "{}, but the block may exit while that copy is in flight. Wait for the copy's barrier before "
          "the end.{}",
          deed(), tail);
    return fmt::format(
        "{}, but the block may exit, and lose its shared memory, before that is done. The thread must "
        "commit the copy, and call cp.async.bulk.wait_group.read 0 before it exits.{}",
        deed(), tail);
  }

  std::string ofSetUp() const {
    const std::string_view cure =
        second_.block == first_.block
            ? "Put __syncthreads() after the set-up."
            : "__syncthreads() does not reach another block. Put cluster.sync() after the set-up.";
    return fmt::format("Thread {} sets up {} on line {}, and thread {} uses it on line {}, with no barrier between. {}",
                       who(), barrier(), first_.line, other(), second_.line, cure);
  }

  std::string expectation(const Party& party) const {
    if (hazard_.expected == 0) return fmt::format("arrives at {} on line {} with no byte count", barrier(), party.line);
    return fmt::format("tells {} on line {} to expect {}", barrier(), party.line, counted(hazard_.expected, "byte"));
  }

  std::string ofExtraArrival() const {
    const std::string more = hazard_.isIssueKnown
                                 ? "more lanes of its warp arrive with it"
                                 : fmt::format("thread {} arrives too, on line {}", other(), second_.line);
    return fmt::format(
        "Thread {} ends a phase of {} on line {}, but {}. The arrival count on line {} is {}, which is too low, so a "
        "phase ends before all have arrived. Count every thread that arrives, in other blocks too, or let fewer "
        "arrive.",
        who(), barrier(), first_.line, more, hazard_.thirdLine, hazard_.expected);
  }

  std::string ofOldParity() const {
    const std::string start = fmt::format("Thread {} waits on line {} for {} with parity {}", who(), first_.line,
                                          barrier(), hazard_.phase & 1);
    std::string harm = fmt::format("so it does not wait for thread {} on line {}", other(), second_.line);
    if (hazard_.cause == AsyncHazard::Cause::RunsAhead)
      harm = fmt::format("so it runs ahead, and arrives twice in one phase on line {}", second_.line);
    if (hazard_.phase < 0)
      return fmt::format(
          "{}, which passes at once on a new barrier, {}. The first phase has parity 0. Only a "
          "producer's first wait for an empty stage is meant to name 1.",
          start, harm);
    return fmt::format(
        "{}, which is that of a phase that it has passed already, {}. Flip the parity each time that a "
        "stage comes round, and name that stage's own barrier.",
        start, harm);
  }

  std::string whatIsLacking() const {
    if (hazard_.cause == AsyncHazard::Cause::StuckOnBytes) {
      std::string brought = "no copy names it";
      if (hazard_.actual != 0)
        brought = fmt::format("its copies bring {}, as on line {}", counted(hazard_.actual, "byte"), hazard_.thirdLine);
      std::string expected = "gives no byte count";
      if (hazard_.expected != 0) expected = "expects " + counted(hazard_.expected, "byte");
      return fmt::format("The byte count is wrong: line {} {}, but {}. {}", second_.line, expected, brought,
                         kCountBytes);
    }
    if (hazard_.cause == AsyncHazard::Cause::StuckOnArrivals) {
      std::string gets = "none. Bytes do not count as an arrival, as mbarrier.arrive.expect_tx does";
      if (hazard_.actual != 0) gets = fmt::format("{}, the last on line {}", hazard_.actual, second_.line);
      return fmt::format(
          "Too {} threads arrive: the arrival count on line {} is {}, but the phase gets {}. Make the "
          "count that of the threads that arrive in each phase.",
          hazard_.actual > hazard_.expected ? "many" : "few", hazard_.thirdLine, hazard_.expected, gets);
    }
    std::string text = "No thread arrives for its first phase.";
    if (hazard_.phase > 0)
      text = fmt::format("No thread arrives for its next phase, after {}.",
                         counted(static_cast<uint64_t>(hazard_.phase), "phase"));
    if (second_.line != 0)
      text += fmt::format(" Thread {} waits in turn, on line {}, for the barrier at {}.", other(), second_.line,
                          inShared(hazard_.barrier.value_or(0)));
    if (hazard_.phase == 0 && hazard_.actual == 0)
      return text +
             " If this is a producer's first wait for an empty stage, its parity is wrong: it must name 1, "
             "which passes at once. Otherwise an arrival is missing.";
    return text + " An arrival is missing, the parity is wrong, or the two sides differ in their number of passes.";
  }

  const AsyncHazard& hazard_;
  const Party& first_;
  const Party& second_;
  const FindingContext& context_;
};

FindingKind kindOfHazard(const AsyncHazard& hazard) {
  using Cause = AsyncHazard::Cause;
  if (hazard.cause == Cause::Unwritten) return FindingKind::Uninitialized;
  if (hazard.cause == Cause::ExitedAtTail) return FindingKind::EarlyExit;
  if (hazard.isStuck()) return FindingKind::Hang;
  return hazard.cause <= Cause::SetUpUnseen ? FindingKind::Race : FindingKind::BadBarrier;
}

/// Where a producer and a consumer wait for each other, the message is about the producer's wait.
AsyncHazard withProducerFirst(AsyncHazard hazard, const trace::Code& code) {
  if (hazard.cause != AsyncHazard::Cause::StuckIdle || !hazard.barrier || hazard.first.block != hazard.second.block ||
      goesOnToCopy(hazard.positions.first, code) || !goesOnToCopy(hazard.positions.second, code))
    return hazard;
  std::swap(hazard.first, hazard.second);
  std::swap(hazard.address, *hazard.barrier);
  hazard.actual = static_cast<uint64_t>(std::exchange(hazard.phase, static_cast<int64_t>(hazard.actual)));
  return hazard;
}

}  // namespace

std::string describeEndlessWait(const AsyncHazard& stuck, const FindingContext& context) {
  return AsyncWording(withProducerFirst(stuck, context.code), context).endlessWait();
}

Finding describeAsyncHazard(const AsyncHazard& given, const FindingContext& context) {
  const AsyncHazard hazard = withProducerFirst(given, context.code);
  const bool isGlobal = hazard.globalRegion != kNoRegion;
  Finding finding{.kind = kindOfHazard(hazard),
                  .line = hazard.first.line,
                  .message = AsyncWording(hazard, context).message(),
                  .block = hazard.first.block,
                  .region = isGlobal ? hazard.globalRegion : sharedRegionAt(hazard.address, context.report.regions),
                  .space = isGlobal ? Space::Global : Space::Shared};
  for (const Party& party : {hazard.first, hazard.second}) {
    if (party.line == 0) continue;
    finding.threads.push_back(party.thread);
    finding.moreLines.push_back(party.line);
    if (party.block != finding.block) finding.otherBlock = party.block;
    if (finding.region == kNoRegion || party.means == Means::Arrival) continue;
    finding.examples.push_back({.block = party.block,
                                .thread = party.thread,
                                .line = party.line,
                                .operation = party.operation,
                                .offset = context.offsetIn(finding.region, hazard.address)});
  }
  if (finding.kind == FindingKind::Race && hazard.second.line != 0)
    std::tie(finding.line, finding.otherLine) = std::minmax(hazard.first.line, hazard.second.line);
  if (hazard.thirdLine != 0 && !hazard.isRace()) finding.moreLines.push_back(hazard.thirdLine);
  return finding;
}

}  // namespace warpdial
