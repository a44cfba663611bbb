#include "engine/analysis/unwritten.h"

#include <fmt/core.h>
#include "engine/analysis/bulk_totals.h"

namespace warpdial {
namespace {

using races::kLineBytes;

/// The elements of one buffer of which no byte was written. Padding may well be left out of the others.
struct Gaps {
  uint64_t elements = 0;
  uint64_t stretches = 0;
  uint64_t first = 0;  ///< The first stretch is from this element up to `firstEnd`.
  uint64_t firstEnd = 0;
  bool isRead = false;        ///< The kernel also reads the buffer,
  bool isReadInGaps = false;  ///< and does so where it does not write it.
};

Gaps findGaps(const races::GridCoverage& coverage, const NamedArray& array) {
  Gaps gaps;
  uint64_t next = 0;  // The element after the last one that is known to be written.
  const auto addWritten = [&](uint64_t start, uint64_t end) {
    if (start > next) {
      if (gaps.stretches++ == 0) std::tie(gaps.first, gaps.firstEnd) = std::pair(next, start);
      gaps.elements += start - next;
    }
    next = end;
  };
  coverage.forEachLine(array.bounds, [&](uint64_t address, const races::LineUse& use) {
    const uint64_t offset = address - array.bounds.base;
    const auto addBytes = [&](uint64_t start, uint64_t end) {
      addWritten((offset + start) / array.elementBytes, divideUp(offset + end, array.elementBytes));
    };
    gaps.isRead |= use.read != 0;
    gaps.isReadInGaps |= (use.read & ~use.written) != 0;
    if (use.written == races::kWholeLine) {
      addBytes(0, kLineBytes);
      return;
    }
    for (unsigned byte = 0; byte < kLineBytes; ++byte) {
      if ((use.written >> byte & 1) != 0) addBytes(byte, byte + 1);
    }
  });
  const uint64_t count = array.bounds.bytes / array.elementBytes;
  addWritten(count, count);
  return gaps;
}

/// The line of the first store to the buffer. Absent if it is no plain output: it has no store or an atomic, or where
/// it is written hangs on a guess or on a counter.
std::optional<int> lineOfOutput(size_t buffer, FindingContext& context) {
  std::optional<int> line;
  for (const AccessSummary* access : accessesWithBulkCopies(context.report)) {
    const Site& site = access->site;
    if (site.region != static_cast<int>(buffer)) continue;
    if (site.operation == Operation::Atomic) return std::nullopt;
    if (site.operation == Operation::Store && !line) line = site.line;
  }
  if (!line) return std::nullopt;
  GuessFlow& flow = context.guesses();
  for (const trace::Op& op : context.code.ops) {
    const bool isBulk = op.role == trace::Role::CopiesInBulk;
    if ((op.role != trace::Role::Stores && !isBulk) || op.space.value_or(Space::Global) != Space::Global) continue;
    // A tensor store's address is that of its map.
    if (const auto globals = flow.globalsAt(op.position);
        !isBulk && globals && std::ranges::count(*globals, buffer) == 0)
      continue;
    if (!flow.behindAddress(op.position).empty() || !flow.behindBranches(op.position).all().empty() ||
        flow.isPlacedByAtomic(op.position))
      return std::nullopt;
  }
  return line;
}

std::string describeGaps(const Gaps& gaps, const NamedArray& array, const Launch& launch) {
  const uint64_t count = array.bounds.bytes / array.elementBytes;
  std::string first = fmt::format("{}[{}]", array.name, gaps.first);
  if (gaps.firstEnd > gaps.first + 1) first += fmt::format(" to {}[{}]", array.name, gaps.firstEnd - 1);
  if (gaps.stretches > 1) first += " and others";
  std::string text =
      fmt::format("No thread writes {}: {} of its {}.", first, grouped(gaps.elements), counted(count, "element"));
  if (gaps.stretches == 1 && gaps.first == launch.grid.count() * launch.block.count())
    text += fmt::format(" The grid has only {}. If each is to write one element, round the number of blocks up.",
                        counted(gaps.first, "thread"));
  return text;
}

}  // namespace

std::vector<Finding> findUnwritten(const races::GridCoverage& coverage, FindingContext& context) {
  const Experiment& experiment = context.job.experiment;
  // In a program, or where there are several steps, another launch may write the rest. A catalogue kernel has a
  // reference to answer to.
  const bool isOfProgram = std::holds_alternative<ArgumentBytes>(experiment.shown().arguments);
  if (experiment.steps.size() > 1 || isOfProgram || experiment.shownModule().builtIn || !context.guessedShape().empty())
    return {};
  std::vector<Finding> findings;
  for (size_t buffer = 0; buffer < experiment.buffers.size(); ++buffer) {
    const NamedArray array = context.names.ofRegion(static_cast<int>(buffer));
    if (experiment.buffers[buffer].grows || array.elementBytes == 0 || !context.code.writtenRegions[buffer]) continue;
    const Gaps gaps = findGaps(coverage, array);
    // A buffer that is updated in place may be meant to keep a part. Only a tail that nothing touches looks forgotten.
    const bool isTail = gaps.stretches == 1 && gaps.firstEnd == array.bounds.bytes / array.elementBytes;
    if (gaps.elements == 0 || gaps.isReadInGaps || (gaps.isRead && !isTail)) continue;
    const std::optional<int> line = lineOfOutput(buffer, context);
    if (!line || !context.guesses().compiledIn().empty()) continue;
    findings.push_back({.kind = FindingKind::Unwritten,
                        .line = *line,
                        .message = describeGaps(gaps, array, context.launch),
                        .region = static_cast<int>(buffer),
                        .space = Space::Global});
  }
  return findings;
}

}  // namespace warpdial
