#include "ui/source/finding_text.h"

#include "engine/analysis/messages.h"
#include "ui/model/qt_text.h"
#include "ui/source/cost_badges.h"
#include "ui/views/access_words.h"

namespace warpdial::ui {
namespace {

/// The title, and the word that joins an array's name to it. With no such word, it names none.
std::pair<std::string_view, std::string_view> titleOfKind(FindingKind kind) {
  switch (kind) {
    case FindingKind::OutOfBounds: return {"Out of bounds", "in"};
    case FindingKind::Misaligned: return {"Misaligned access", "to"};
    case FindingKind::DivergentBarrier: return {"Not every thread reaches this barrier", ""};
    case FindingKind::Trap: return {"The kernel stops here", ""};
    case FindingKind::Race: return {"Race", "on"};
    case FindingKind::BadMask: return {"Wrong mask of lanes", ""};
    case FindingKind::Hang: return {"The kernel waits for ever", ""};
    case FindingKind::BadBarrier: return {"An mbarrier is misused", ""};
    case FindingKind::EarlyExit: return {"The block may exit too soon", ""};
    case FindingKind::MissingWait: return {"Registers used before their wgmma has ended", ""};
    case FindingKind::BadWarpgroup: return {"The warpgroup breaks a rule", ""};
    case FindingKind::BadLaunch: return {"CUDA would refuse this launch", ""};
    case FindingKind::BadCopy: return {"Bad copy", ""};
    case FindingKind::BadFree: return {"Bad free", ""};
    case FindingKind::UseAfterFree: return {"Memory used after it was freed", ""};
    case FindingKind::HostPointer: return {"A host pointer on the GPU", ""};
    case FindingKind::Crash: return {"The program crashed", ""};
    case FindingKind::FailedCall: return {"A CUDA call failed", ""};
    case FindingKind::Uninitialized: return {"Read before any write", "to"};
    case FindingKind::Incomplete: return {"The check stopped early", ""};
    case FindingKind::Unwritten: return {"Elements never written", "in"};
    case FindingKind::BankConflict: return {"Bank conflict", "on"};
    case FindingKind::Uncoalesced: return {"Uncoalesced access", "to"};
    case FindingKind::Serialised: return {"Lanes take turns", "at"};
    case FindingKind::DoublePrecision: return {"Floats are computed as doubles", ""};
    case FindingKind::LocalMemory: return {"Values are kept in local memory", ""};
  }
  return {};
}

/// As many whole sentences as fit in a few lines, and at least one.
std::string_view leadOf(std::string_view message) {
  constexpr size_t kLongest = 190;
  if (message.size() <= kLongest) return message;
  size_t end = message.rfind(". ", kLongest);
  if (end == std::string_view::npos) end = message.find(". ");
  if (end == std::string_view::npos) return message;
  return message.substr(0, end + 1);
}

/// The access that a piece of advice is about. Null for any other finding.
const AccessSummary* advisedAccess(const Finding& finding, const TraceReport& trace) {
  if (finding.severity() != Severity::Advice) return nullptr;
  // The finding may be of more blocks than the trace, so its counts cannot be compared: only its start can.
  const auto found = std::ranges::find_if(trace.accesses, [&](const AccessSummary& access) {
    return access.site.line == finding.line && access.site.region == finding.region && access.isCostly() &&
           finding.message.starts_with("The " + access.describe());
  });
  return found == trace.accesses.end() ? nullptr : &*found;
}

/// "tile[x][y]"
std::string spellingOf(const AccessSummary& access, const Plan& plan) {
  const std::vector<std::string_view> lines = linesOf(plan.program().source);
  const int line = access.site.line;
  if (!plan.kernel->header.empty() || line < 1 || line > std::ssize(lines)) return access.buffer;
  return accessAsWritten(lines[line - 1], access.buffer, access.site.operation);
}

/// Speaks of one warp's request, as the plots do, where the finding's message has the totals.
void wordCost(const Finding& finding, const AccessSummary& access, const std::string& spelling, FindingText& text) {
  const Site& site = access.site;
  Cost cost = plottedCost(access);
  std::string_view who = "a warp";
  if (cost.ratio() <= 1) std::tie(cost, who) = std::pair(access.worst, "a warp of another block");
  const bool isPlain = site.operation != Operation::Atomic && site.via != Via::AsyncCopy;
  if (finding.kind == FindingKind::BankConflict) {
    text.title = qformat("{} bank conflict on {}", conflictDegree(cost), spelling);
    if (isPlain)
      text.sentence = qformat("Lanes ask one bank for different words, so {} needs {} passes where {} would do.", who,
                              cost.actual, cost.ideal);
  } else if (finding.kind == FindingKind::Uncoalesced && isPlain && site.space == Space::Global) {
    text.title = qformat("Uncoalesced {} {}", site.operation == Operation::Store ? "write to" : "read of", spelling);
    text.sentence =
        qformat("Neighbouring lanes do not use neighbouring addresses, so {} moves {} sectors where {} would do.", who,
                cost.actual, cost.ideal);
  }
}

FindingText wordAsCertain(const Finding& finding, const Result* result) {
  const auto [title, joiner] = titleOfKind(finding.kind);
  FindingText text{.title = qs(title),
                   .sentence = qs(leadOf(finding.message)),
                   .tone = finding.severity() == Severity::Warning ? Tone::Warning : Tone::Bad};
  if (result == nullptr || joiner.empty()) return text;
  const std::vector<Region>& regions = result->trace.regions;
  std::string array;
  if (finding.region >= 0 && finding.region < std::ssize(regions)) array = regions[finding.region].name;
  const AccessSummary* access = advisedAccess(finding, result->trace);
  if (access != nullptr) array = spellingOf(*access, result->plan);
  // A region that is no array of the source, such as a thread's stack, has a description for its name.
  if (array.empty() || (access == nullptr && finding.space == Space::Local)) return text;
  text.title += qformat(" {} {}", joiner, array);
  if (access != nullptr) wordCost(finding, *access, array, text);
  return text;
}

}  // namespace

FindingText wordFinding(const Finding& finding, const Result* result) {
  FindingText text = wordAsCertain(finding, result);
  // The message says so only at its end, which a card may leave out.
  if (finding.restsOnGuess) text.title += ", if the guesses are right";
  return text;
}

}  // namespace warpdial::ui
