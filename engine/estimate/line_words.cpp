#include "engine/estimate/line_words.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "engine/estimate/estimate.h"

namespace warpdial {
namespace {

constexpr Names<Cause, 11> kCausePhrases{
    {"running its instructions", "waiting for memory", "waiting for room in the queue of requests to memory",
     "waiting for shared memory, a shuffle, a constant or a special function", "waiting out bank conflicts",
     "waiting at a barrier or a fence, here or just before", "waiting for a busy arithmetic pipe",
     "waiting for the result of the arithmetic just before", "waiting for a branch or for the next instructions",
     "waiting at an mbarrier, for a bulk copy or for other warps",
     "waiting for the tensor cores to take or finish a wgmma"}};

constexpr Names<Cause, 11> kCauseAdvice{
    {"Try to do its work in fewer instructions.",
     "Try more loads in flight, from more warps or more a thread, or reuse what was loaded.",
     "Try fewer and wider accesses, such as float4, or to reuse what was loaded.",
     "Try to keep reused values in registers, or wider accesses to shared memory.",
     "Try to pad or swizzle the shared array.",
     "Try fewer barriers, smaller blocks, or to give a block's warps equal work.",
     "Try less or cheaper arithmetic, such as float in place of double.",
     "Try to give each thread independent work, such as several sums, or more warps.",
     "Try to unroll the loop, or to branch less.",
     "Try more stages, so that a copy starts longer before its tile is needed.",
     "Try to give the tensor cores no pause: keep a wgmma in flight, or use a second warpgroup."}};

/// The access in global memory on that line that moves the most sectors beyond its need, if any is costly.
const AccessSummary* mostScatteredOn(int line, const TraceReport& trace) {
  const AccessSummary* worst = nullptr;
  for (const AccessSummary& access : trace.accesses) {
    if (access.site.line != line || access.site.space != Space::Global || !access.isCostly()) continue;
    if (worst == nullptr || access.total.ratio() > worst->total.ratio()) worst = &access;
  }
  return worst;
}

bool isNearlyAllArithmetic(const Estimate& estimate) {
  double microseconds = 0;
  for (const Estimate::Term& term : estimate.terms) {
    if (term.limit == Limit::Arithmetic || term.limit >= Limit::Tail) microseconds += term.microseconds;
  }
  return microseconds > 0.88 * estimate.timing.time.microseconds;
}

}  // namespace

std::string formatShare(double share) {
  if (share < kLeastShownShare) return "<1%";
  return fmt::format("{}%", std::lround(100 * share));
}

std::string describeCause(const LineTime& line) {
  const Cause cause = line.mainCause();
  std::string text(kCausePhrases[cause]);
  if (cause != Cause::Memory || line.waitsForLine == 0) return text;
  if (line.waitsForLine == line.line) return text + ", for its own load";
  return text + fmt::format(", for the load on line {}", line.waitsForLine);
}

std::string describeLineTime(const LineTime& line, Origin origin) {
  std::string text = fmt::format("{} of the warps' time, {}", formatShare(line.share), kOriginNames[origin]);
  if (line.share > 0) text += ": " + describeCause(line);
  if (line.instructions >= 1) text += "; " + counted(std::llround(line.instructions), "machine instruction");
  return text;
}

std::string listCauses(const LineTime& line) {
  std::array<size_t, kCauseNames.names.size()> order{};
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t cause) { return line.causes[cause]; });
  std::vector<std::string> parts;
  for (const size_t cause : order) {
    if (line.causes[cause] >= kLeastShownShare)
      parts.push_back(fmt::format("{} {}", kCauseTitles.names[cause], formatShare(line.causes[cause])));
  }
  if (parts.size() < 2) return {};
  return "By cause: " + join(parts, ", ");
}

std::string adviceFor(const LineTime& line, const TraceReport& trace, const Estimate* estimate) {
  std::optional<Limit> limit;
  if (estimate != nullptr && !estimate->terms.empty()) limit = estimate->terms.front().limit;
  if (limit == Limit::Launch) return "The largest cost is starting the launch, so try a larger one.";
  const Cause cause = line.mainCause();
  if ((cause == Cause::Wgmma || cause == Cause::Mbarrier) && limit == Limit::Arithmetic &&
      isNearlyAllArithmetic(*estimate))
    return "The tensor cores are busy nearly all the time, so little is left to gain.";
  if (cause == Cause::Mbarrier && limit == Limit::L2)
    return "The L2 is the limit, so try larger tiles, or to share them by multicast.";
  if (cause == Cause::Memory || cause == Cause::MemoryQueue || cause == Cause::Mbarrier) {
    for (const int suspect : {line.waitsForLine, line.line}) {
      if (const AccessSummary* access = mostScatteredOn(suspect, trace))
        return fmt::format("Try to coalesce line {}, which moves {:.3g}× the sectors that it needs.", suspect,
                           access->total.ratio());
    }
    if (limit == Limit::Dram) return "The DRAM's bandwidth is the limit, so try to move fewer bytes.";
    if (limit == Limit::Atomics) return "Try fewer atomics: sum within a warp or a block first.";
  }
  // Conflicts also hold up the accesses that queue behind them, and that wait counts as shared memory's.
  constexpr double kTellingConflicts = 0.1;
  if (cause == Cause::Shared && line.causes[static_cast<size_t>(Cause::Conflict)] >= kTellingConflicts * line.share)
    return "It has bank conflicts: try to pad or swizzle the shared array.";
  const auto isShared = [](const AccessSummary& access) { return access.site.space == Space::Shared; };
  if (cause == Cause::Shared && std::ranges::none_of(trace.accesses, isShared))
    return "Try fewer shuffles, reads of constants, or special functions such as expf and division.";
  return std::string(kCauseAdvice[cause]);
}

LineTexts::LineTexts(const Plan& plan) {
  const Program& program = plan.program();
  if (plan.kernel->header.empty()) {
    lines_ = linesOf(program.source);
  } else if (const auto header = program.headers.find(plan.kernel->header); header != program.headers.end()) {
    lines_ = linesOf(header->second);
  }
}

std::string LineTexts::of(int line, size_t mostCharacters) const {
  if (line < 1 || line > std::ssize(lines_)) return {};
  std::string text;
  size_t characters = 0;
  for (const char byte : trim(lines_[line - 1])) {
    const bool isSpace = static_cast<unsigned char>(byte) <= ' ';
    if (isSpace && text.ends_with(' ')) continue;
    const bool startsCharacter = (byte & 0xC0) != 0x80;
    if (startsCharacter && characters++ == mostCharacters) return text + "…";
    text += isSpace ? ' ' : byte;
  }
  return text;
}

}  // namespace warpdial
