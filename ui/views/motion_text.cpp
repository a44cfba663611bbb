#include "ui/views/motion_text.h"

#include <cmath>

#include "engine/debug/row_length.h"

namespace warpdial::ui {
namespace {

using debug::CellPlace;
using debug::Motion;
using debug::MotionArray;
using debug::MotionCell;
using debug::MotionDrawing;
using debug::MotionFault;
using debug::MotionPanel;

std::string faultTitle(const Motion& motion, const MotionFault& fault, int64_t index) {
  const MotionArray& array = motion.arrays[fault.array];
  const std::string element = array.nameOf(index);
  if (fault.finding.kind == FindingKind::Race) return "Race on " + element;
  if (fault.finding.kind == FindingKind::OutOfBounds) return fmt::format("{} is outside {}", element, array.named.name);
  if (fault.finding.kind == FindingKind::Uninitialized) return element + " is read before it is written";
  return "Faulty access to " + element;
}

/// Rows stand in the order of time, and one need not feed the next. So they count as inputs, the block's own, or
/// outputs.
int levelOf(const Motion& motion, const MotionPanel& panel) {
  if (motion.layout != Motion::Layout::Rows) return panel.level;
  if (panel.label.empty()) return 0;
  const MotionArray& array = motion.arrays[panel.array];
  return array.isRegisters() || array.space == Space::Shared ? 1 : 2;
}

/// "A, B → As, Bs → C"
std::string pathTitle(const Motion& motion) {
  std::map<int, std::vector<std::string>> levels;
  for (const MotionPanel& panel : motion.drawing.panels) {
    std::vector<std::string>& names = levels[levelOf(motion, panel)];
    const std::string& name = motion.arrays[panel.array].named.name;
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  std::vector<std::string> parts;
  parts.reserve(levels.size());
  for (const auto& [level, names] : levels) parts.push_back(join(names, ", "));
  return join(parts, " → ");
}

std::string contentText(const MotionArray& array, const MotionCell& cell) {
  switch (cell.content) {
    case MotionCell::Content::Value: return array.textOf(cell.bits);
    case MotionCell::Content::Unwritten: return "not written yet";
    case MotionCell::Content::Pending: return "not reached yet";
    case MotionCell::Content::Partial: return "partly written";
    case MotionCell::Content::Outside: break;
  }
  return "outside the array";
}

/// "s[1]", or "s[1] = 10".
std::string sourceText(const Motion& motion, const MotionDrawing& drawing, CellPlace place, bool withValue) {
  const MotionPanel& panel = drawing.panels[place.panel];
  const MotionArray& array = motion.arrays[panel.array];
  std::string text = array.nameOf(panel.indexOf(place.cell));
  const MotionCell& cell = drawing.at(place);
  if (withValue && cell.content == MotionCell::Content::Value) text += " = " + array.textOf(cell.bits);
  return text;
}

std::string sourcesSentence(const Motion& motion, const MotionDrawing& drawing, CellPlace place) {
  constexpr size_t kMostNamed = 5;
  std::vector<std::string> names;
  bool choosesPlace = false;
  // A grid shows each element as it is now, which need not be as it was read.
  const bool withValues = motion.layout == Motion::Layout::Rows || &drawing != &motion.drawing;
  for (const debug::MotionLink& link : drawing.links) {
    if (link.to != place || names.size() > kMostNamed) continue;
    names.push_back(names.size() < kMostNamed ? sourceText(motion, drawing, link.from, withValues) : "and more");
    choosesPlace = link.choosesPlace;
  }
  if (names.empty()) return {};
  return fmt::format("\n{} {}.", choosesPlace ? "Counted for" : "Made from", join(names, ", "));
}

std::string_view verbOf(Operation operation) {
  if (operation == Operation::Load) return "reads";
  return operation == Operation::Store ? "writes" : "updates";
}

}  // namespace

std::string threadText(unsigned thread, const Launch& launch) {
  if (launch.block.x == launch.block.count()) return std::to_string(thread);
  return formatPosition(launch.block.position(thread), launch.block);
}

std::string motionTitle(const Motion& motion, bool hasBarriers) {
  if (motion.fault && motion.fault->index) return faultTitle(motion, *motion.fault, *motion.fault->index);
  std::map<size_t, int> stagesOfArray;
  for (const MotionPanel& panel : motion.drawing.panels) stagesOfArray[panel.array] += panel.label.empty() ? 0 : 1;
  const auto busiest = std::ranges::max_element(stagesOfArray, {}, [](const auto& entry) { return entry.second; });
  if (busiest == stagesOfArray.end()) return "Memory in motion";
  if (busiest->second < 2) {
    const bool namesPass =
        motion.layout == Motion::Layout::Grids && !motion.stageLabel.empty() && !motion.stageLabel.starts_with("line");
    return fmt::format("Memory: {}{}", pathTitle(motion), namesPass ? ", at " + motion.stageLabel : "");
  }
  const MotionArray& array = motion.arrays[busiest->first];
  if (array.isRegisters()) return "The threads' registers, shuffle by shuffle";
  return fmt::format("{} memory {}, {}", array.space == Space::Shared ? "Shared" : "Global", array.named.name,
                     hasBarriers ? "barrier by barrier" : "pass by pass");
}

std::string shortValue(const MotionArray& array, uint64_t bits, size_t characters) {
  if (std::string exact = array.textOf(bits); exact.size() <= characters) return exact;
  if (!array.type) return {};
  const double number = array.numberOf(bits);
  constexpr std::array kSuffixes{"", "k", "M", "G", "T"};
  const bool isTiny = std::abs(number) < 0.005;
  double scaled = number;
  for (const char* suffix : kSuffixes) {
    const bool isPlain = scaled == number;
    for (int decimals = isPlain ? 3 : 1; decimals >= 0 && !isTiny && std::abs(scaled) < 1000; --decimals) {
      // A fraction that is rounded to a whole number would pass for an exact one.
      if (std::abs(scaled) < (decimals == 0 && isPlain ? 10 : 1) && (decimals == 0 || !isPlain)) continue;
      std::string text = fmt::format("{:.{}f}{}", scaled, decimals, suffix);
      if (characters <= 3 && text.starts_with("0.")) text.erase(0, 1);
      if (characters <= 3 && text.starts_with("-0.")) text.erase(1, 1);
      if (text.size() <= characters && text.find_first_of("123456789") != std::string::npos) return text;
    }
    scaled /= 1000;
  }
  for (const int decimals : {1, 0}) {
    std::string text = replaceAll(
        replaceAll(replaceAll(fmt::format("{:.{}e}", number, decimals), "e-0", "e-"), "e+0", "e"), "e+", "e");
    if (text.size() <= characters) return text;
  }
  return isTiny && characters >= 3 ? "~0" : "";
}

std::string elementName(const MotionArray& array, int64_t index) {
  if (array.rowLength == 0 || array.named.extents.size() > 1) return array.nameOf(index);
  return fmt::format("{} (row {}, column {})", array.nameOf(index), debug::matrixRow(index, array.rowLength),
                     debug::matrixColumn(index, array.rowLength));
}

std::string describeCell(const Motion& motion, const MotionDrawing& drawing, CellPlace place, const Launch& launch) {
  const MotionPanel& panel = drawing.panels[place.panel];
  const MotionArray& array = motion.arrays[panel.array];
  const MotionCell& cell = drawing.at(place);
  const bool hasValue = cell.content == MotionCell::Content::Value;
  std::string text = fmt::format("{}{}{}", elementName(array, panel.indexOf(place.cell)), hasValue ? " = " : ": ",
                                 contentText(array, cell));
  if (cell.content == MotionCell::Content::Outside) text += ", which has " + array.named.size();
  if (cell.writer) {
    const bool isAhead = cell.content == MotionCell::Content::Pending;
    std::string_view verb = isAhead ? "will write" : "wrote";
    if (array.isRegisters()) verb = isAhead ? "will shuffle" : "shuffled";
    text += fmt::format("\nThread {} {} it on line {}{}.", threadText(cell.writer->thread, launch), verb,
                        cell.writer->line, cell.writer->isAtomic ? ", with an atomic" : "");
  }
  text += sourcesSentence(motion, drawing, place);
  if (cell.reader) text += fmt::format("\nThread {} reads it.", threadText(*cell.reader, launch));
  return text;
}

Table motionTable(const Motion& motion) {
  Table table{{"stage", "array", "index", "value", "thread", "line", "made_from"}};
  const MotionDrawing& drawing = motion.drawing;
  std::map<CellPlace, std::vector<std::string>> sources;
  for (const debug::MotionLink& link : drawing.links)
    sources[link.to].push_back(sourceText(motion, drawing, link.from, false));
  for (CellPlace place; place.panel < drawing.panels.size(); ++place.panel) {
    const MotionPanel& panel = drawing.panels[place.panel];
    const MotionArray& array = motion.arrays[panel.array];
    for (place.cell = 0; place.cell < panel.cells.size(); ++place.cell) {
      const MotionCell& cell = drawing.at(place);
      std::vector<std::string> row = rowOf(panel.label, array.named.name, panel.indexOf(place.cell), "", "", "", "");
      if (cell.content == MotionCell::Content::Value) row[3] = array.textOf(cell.bits);
      if (cell.writer) {
        row[4] = std::to_string(cell.writer->thread);
        row[5] = std::to_string(cell.writer->line);
      }
      if (const auto found = sources.find(place); found != sources.end()) row[6] = join(found->second, " ");
      table.push_back(std::move(row));
    }
  }
  return table;
}

std::vector<FaultNote> accessNotes(const Motion& motion, const MotionFault& fault, const Launch& launch) {
  std::vector<MotionFault::Access> accesses = fault.accesses;
  accesses.resize(std::min<size_t>(accesses.size(), 2));
  const auto& barrier = fault.finding.missingBarrier;
  if (barrier && accesses.size() == 2 && accesses[0].line != barrier->afterLine) std::swap(accesses[0], accesses[1]);
  std::vector<FaultNote> notes;
  notes.reserve(accesses.size());
  for (const MotionFault::Access& access : accesses) {
    std::string thread = threadText(access.thread, launch);
    if (access.otherBlock)
      thread += " of block " + formatPosition(launch.grid.position(*access.otherBlock), launch.grid);
    notes.push_back({.heading = fmt::format("Thread {} {}", thread, verbOf(access.operation)),
                     .detail = fmt::format("{} on line {}", motion.arrays[fault.array].nameOf(fault.index.value_or(0)),
                                           access.line)});
  }
  return notes;
}

FaultNote causeNote(const Motion& motion, const MotionFault& fault) {
  const Finding& finding = fault.finding;
  const MotionArray& array = motion.arrays[fault.array];
  if (finding.kind == FindingKind::OutOfBounds && array.count() > 0) {
    return {.heading = fmt::format("{} has {}", array.named.name, array.named.size()),
            .detail = fmt::format("from {} to {}", array.nameOf(0), array.nameOf(array.count() - 1))};
  }
  if (finding.kind == FindingKind::Uninitialized)
    return {.heading = "Nothing has written it", .detail = "so it may hold anything"};
  if (finding.kind != FindingKind::Race) return {.heading = std::string(finding.kindName()), .detail = {}};
  if (finding.otherBlock) return {.heading = "They are in different blocks", .detail = "and no barrier orders those"};
  const auto& barrier = finding.missingBarrier;
  if (!barrier) return {.heading = "No barrier is between them", .detail = "so either may come first"};
  if (barrier->afterLine == barrier->beforeLine && !barrier->nextPass)
    return {.heading = "A barrier is missing", .detail = fmt::format("between the two on line {}", barrier->afterLine)};
  return {.heading = "A barrier is missing",
          .detail = fmt::format("after line {}, before {}line {}", barrier->afterLine,
                                barrier->nextPass ? "the next pass's " : "", barrier->beforeLine)};
}

}  // namespace warpdial::ui
