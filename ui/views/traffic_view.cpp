#include "ui/views/traffic_view.h"

#include "engine/analysis/bulk_totals.h"
#include "engine/analysis/sectors.h"
#include "engine/analysis/timed_launches.h"
#include "engine/estimate/launch_plan.h"
#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

// In the axes' units: five columns of width 1, and four rows of boxes.
constexpr double kBox = 1;
constexpr double kArrow = 2;
constexpr double kRow = kBox + kArrow;

/// The copies between host and device. Those to the device count as loaded, and those from it as stored.
Footprint copiedOverBus(const Experiment& experiment) {
  Footprint copied;
  for (const Step& step : experiment.steps) {
    const auto* copy = std::get_if<CopyStep>(&step);
    if (copy == nullptr) continue;
    const bool fromDevice = experiment.buffers[copy->from.buffer].place == Place::Device;
    const bool toDevice = experiment.buffers[copy->to.buffer].place == Place::Device;
    if (toDevice && !fromDevice) copied.loadedBytes += copy->bytes;
    if (fromDevice && !toDevice) copied.storedBytes += copy->bytes;
  }
  return copied;
}

std::set<Space> spacesUsedBy(std::optional<int> line, const TraceReport& trace) {
  std::set<Space> spaces;
  for (const AccessSummary& access : trace.accesses) {
    const Site& site = access.site;
    if (site.line == line) spaces.insert(site.space == Space::Image ? Space::Texture : site.space);
  }
  for (const BulkSummary& copy : bulkCopiesOf(trace)) {
    if (copy.global.site.line == line) spaces.insert(Space::Shared);
  }
  return spaces;
}

/// Takes the mean block's bulk copies out of what its lanes ask and what its L1 moves, and returns their bytes.
Footprint takeBulkCopies(const TraceReport& trace, MemoryTraffic& traffic) {
  Footprint global;
  Footprint shared;
  for (const BulkSummary& copy : bulkCopiesOf(trace)) {
    const bool stores = copy.direction == BulkCopy::Direction::SharedToGlobal;
    (stores ? global.storedBytes : global.loadedBytes) += copy.global.total.actual * kSectorBytes;
    if (copy.direction != BulkCopy::Direction::GlobalToShared) shared.loadedBytes += copy.sharedBytes;
    if (!stores) shared.storedBytes += copy.sharedBytes;
  }
  for (const auto way : {&Footprint::loadedBytes, &Footprint::storedBytes}) {
    for (const auto& [part, whole] :
         {std::pair(&global, &traffic.moved[Space::Global]), {&shared, &traffic.asked[Space::Shared]}}) {
      part->*way = std::min(divideUp(part->*way, std::max<uint64_t>(trace.tracedBlocks, 1)), whole->*way);
      whole->*way -= part->*way;
    }
  }
  return global;
}

std::string_view signOfDram(const MemoryTraffic& traffic) { return traffic.isCutShort ? "≥" : "≈"; }

QStringList labelsOfArrow(const Footprint& bytes, std::string_view bound) {
  QStringList lines;
  if (bytes.loadedBytes > 0) lines << qformat("↑ {}{}", bound, formatBytes(bytes.loadedBytes));
  if (bytes.storedBytes > 0) lines << qformat("↓ {}{}", bound, formatBytes(bytes.storedBytes));
  return lines;
}

}  // namespace

TrafficView::TrafficView(const Look& look) : Figure(look) {
  isOfResultAlone = true;
  mainCells().radius = 5;
  xAxis->setVisible(false);
  yAxis->setVisible(false);
  xAxis->setRange(0, 5);
  yAxis->setRange(0, 3 * kRow + kBox);
  yAxis->setRangeReversed(true);
}

void TrafficView::build() {
  clearItems();
  rows_ = {{"path", "loaded_bytes", "stored_bytes", "bound"}};
  const QColor inUseFill = theme().ofWarp(0);
  const TraceReport& trace = scene().result->trace;
  const Plan& plan = scene().result->plan;
  const bool isOfRun = hasRungOfLaunches(*plan.manifest);
  std::vector<LaunchTraffic> launches;
  if (isOfRun) launches = trafficOfLaunches(plan.job(), trace, plan.profile.l2Bytes);
  MemoryTraffic traffic = totalTraffic(launches);
  if (!isOfRun) traffic = trafficOfBlock(plan.experiment, trace, plan.profile.l2Bytes);
  const Footprint byTma = isOfRun ? Footprint() : takeBulkCopies(trace, traffic);
  const bool hasTma = bytesBothWays(byTma) > 0;
  const std::string_view about = isOfRun && traffic.isSampled ? "≈" : "";
  std::optional<int> line = scene().chosenLine();
  if (const Focus focus = scene().focus(); !line && focus.access != nullptr) line = focus.access->site.line;
  const std::set<Space> ofLine = spacesUsedBy(line, trace);
  const auto connect = [&](const std::string& path, double x, double top, const Footprint& bytes,
                           std::string_view bound) {
    rows_.push_back(
        rowOf(isOfRun ? path + ", for the whole experiment" : path, bytes.loadedBytes, bytes.storedBytes, bound));
    const QStringList lines = labelsOfArrow(bytes, bound);
    addArrow(QLineF(x, top + 0.1, x, top + kArrow - 0.1), lines, bytes.loadedBytes > 0, bytes.storedBytes > 0);
  };
  const auto box = [&](double left, double width, int row, const QString& name, bool inUse) {
    addCell({.area = QRectF(left + 0.03, row * kRow, width - 0.06, kBox),
             .fill = inUse ? inUseFill : theme().empty,
             .text = name,
             .ink = inUse ? theme().ink : theme().muted});
  };

  const KernelResources& resources = plan.kernel->resources;
  box(0, 5, 0, qformat("Registers: {} a thread", resources.registers), true);
  int column = 0;
  for (const auto& [space, name] : {std::pair(Space::Shared, "Shared"),
                                    {Space::Constant, "Constant"},
                                    {Space::Local, "Local (L1)"},
                                    {Space::Texture, "Texture (L1)"},
                                    {Space::Global, "Global (L1)"}}) {
    const bool spills = space == Space::Local && resources.spillBytes > 0;
    const bool isUsed = bytesBothWays(traffic.asked[space]) > 0 || (space == Space::Shared && hasTma);
    box(column, 1, 1, name, isUsed || spills);
    if (ofLine.contains(space)) {
      mainCells().cells.back().fill = theme().accent;
      mainCells().cells.back().ink = theme().paper;
    }
    if (spills && !isUsed) {
      addArrow(QLineF(column + 0.1, kBox + 0.1, column + 0.1, kRow - 0.1), {"spills"}, true, true);
    } else {
      connect(fmt::format("registers to {}", kSpaceNames[space]), column + 0.1, kBox, traffic.asked[space], about);
    }
    if (space != Space::Shared)
      connect(fmt::format("{} to L2", kSpaceNames[space]), column + 0.1, kRow + kBox, traffic.moved[space], "≤");
    ++column;
  }
  if (hasTma) connect("shared to L2, by TMA", 0.1, kRow + kBox, byTma, "");
  const double l2Left = hasTma ? 0 : 1;
  box(l2Left, 5 - l2Left, 2, qformat("L2: {}", formatBytes(plan.profile.l2Bytes)), true);
  connect("L2 to DRAM", 3.1, 2 * kRow + kBox, traffic.dram, signOfDram(traffic));
  box(2.6, 2.4, 3, qformat("DRAM: {}", formatBandwidth(plan.profile.peakGbPerSecond)), true);

  const auto [toDevice, toHost] = copiedOverBus(plan.experiment);
  rows_.push_back(rowOf("DRAM to host, for the whole experiment", toDevice, toHost, ""));
  QStringList copies;
  if (toDevice > 0) copies << qformat("→ {} in all", formatBytes(toDevice));
  if (toHost > 0) copies << qformat("← {} in all", formatBytes(toHost));
  box(0, 1, 3, "Host", !copies.isEmpty());
  if (copies.isEmpty()) copies << "no copy timed";
  addArrow(QLineF(1.02, 3 * kRow + kBox / 2, 2.58, 3 * kRow + kBox / 2), copies, toHost > 0, toDevice > 0);
  if (ofLine.empty()) line.reset();
  if (isOfRun) {
    describeRun(launches);
  } else {
    describeBlock(traffic);
  }
  explainColours(line);
}

void TrafficView::describeBlock(const MemoryTraffic& traffic) {
  const uint64_t spilled = scene().result->plan.kernel->resources.spillBytes;
  QString summary = "All lines of one block: ↑ loads, ↓ stores and atomics";
  if (spilled > 0) summary += qformat(". ptxas spills {} a thread, unseen by the trace", formatBytes(spilled));
  if (scene().result->trace.bulk) summary += ". TMA copies go straight between the L2 and shared memory";
  summary += "\n≤ if nothing hits in the L1, ≈ if the L2 fetches each byte only once";
  QString answer = "none reaches DRAM";
  if (const uint64_t dram = bytesBothWays(traffic.dram); dram > 0)
    answer = qformat("{} {} a block in DRAM", signOfDram(traffic), formatBytes(dram));
  setTexts("Memory traffic: " + answer, summary);
}

void TrafficView::describeRun(const std::vector<LaunchTraffic>& launches) {
  const MemoryTraffic total = totalTraffic(launches);
  QString summary = "All blocks of the one launch";
  if (launches.size() > 1) {
    QStringList parts;
    for (const LaunchTraffic& launch : launches) {
      const Footprint& dram = launch.traffic.dram;
      parts << qformat("{} {}", launch.kernel, formatBytes(bytesBothWays(dram)));
      rows_.push_back(
          rowOf("L2 to DRAM, for " + launch.kernel, dram.loadedBytes, dram.storedBytes, signOfDram(launch.traffic)));
    }
    summary = qformat("All {} launches: ", launches.size()) + parts.join(", ");
  }
  summary += "\n↑ loads, ↓ stores. ≈ is an estimate, ≤ the most that can pass the L1, and any other figure is counted";
  QString answer = "none reaches DRAM";
  if (const uint64_t dram = bytesBothWays(total.dram); dram > 0)
    answer = qformat("{} {} in DRAM", signOfDram(total), formatBytes(dram));
  setTexts("Memory traffic: " + answer, summary);
}

void TrafficView::explainColours(std::optional<int> line) {
  std::vector<LegendEntry> entries{{.label = "in use", .swatches = {{.fill = theme().ofWarp(0)}}},
                                   {.label = "unused", .swatches = {{.fill = theme().empty}}}};
  if (line)
    entries.insert(entries.begin(),
                   {.label = qformat("used by line {}", *line), .swatches = {{.fill = theme().accent}}});
  setLegend(std::move(entries));
}

void TrafficView::addArrow(QLineF path, const QStringList& lines, bool up, bool down) {
  auto* line = new QCPItemLine(this);
  line->start->setCoords(path.p1());
  line->end->setCoords(path.p2());
  if (up || down) {
    line->setPen(QPen(theme().accent, scaled(3) / 2.0));
  } else {
    line->setPen(QPen(theme().edge, 1));
  }
  if (up) line->setTail(QCPLineEnding(QCPLineEnding::esFlatArrow, scaled(6), scaled(6)));
  if (down) line->setHead(QCPLineEnding(QCPLineEnding::esFlatArrow, scaled(6), scaled(6)));
  const TextStyle style{.pixels = viewport().width() > 520 ? 11 : 10};
  const int lineHeight = style.pixels + 2;
  const auto count = static_cast<int>(lines.size());
  for (int i = 0; i < count; ++i) {
    Note note{
        .at = path.center(), .text = lines[i], .colour = up || down ? theme().ink : theme().muted, .style = style};
    if (path.dy() == 0) {
      note.alignment = Qt::AlignHCenter | Qt::AlignBottom;
      note.offset = {0, (i + 1 - count) * lineHeight - 2};
    } else {
      note.offset = {5, (2 * i + 1 - count) * lineHeight / 2};
    }
    addNote(std::move(note));
  }
}

std::string TrafficView::provenance() const {
  const Result& result = *scene().result;
  std::string text = fmt::format("Traced for {}: the mean of {}", result.plan.profile.name,
                                 counted(result.trace.tracedBlocks, "block"));
  if (hasRungOfLaunches(*result.plan.manifest)) {
    const BlockTally blocks = tallyBlocks(result.trace, scene().launch());
    text = fmt::format("Traced for {}: {} of {}", result.plan.profile.name, grouped(blocks.traced),
                       counted(blocks.all, "block"));
  }
  if (result.trace.truncated) text += ", cut short";
  return text;
}

Table TrafficView::table() const { return rows_; }

}  // namespace warpdial::ui
