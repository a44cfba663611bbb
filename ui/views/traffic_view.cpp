#include "ui/views/traffic_view.h"

#include "engine/analysis/sectors.h"
#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

// In the axes' units: five columns of width 1, and four rows of boxes.
constexpr double kBox = 1;
constexpr double kArrow = 2;
constexpr double kRow = kBox + kArrow;

struct Traffic {
  uint64_t loaded = 0;
  uint64_t stored = 0;

  void add(Operation operation, uint64_t bytes) {
    if (operation == Operation::Load) {
      loaded += bytes;
    } else {
      stored += bytes;
    }
  }
  bool any() const { return loaded + stored > 0; }
};

/// The bytes that the memory system moves to serve an access.
uint64_t bytesMovedFor(const AccessSummary& access) {
  // An image's layout is not published, so what its lanes ask for is all that is known.
  if (access.site.space == Space::Image) return access.laneBytes;
  if (access.site.space == Space::Constant) return access.total.actual * uint64_t{access.site.bytes};
  return access.total.actual * uint64_t{kSectorBytes};
}

/// The copies between host and device. Those to the device count as loaded, and those from it as stored.
Traffic copiedOverBus(const Experiment& experiment) {
  Traffic copied;
  for (const Step& step : experiment.steps) {
    const auto* copy = std::get_if<CopyStep>(&step);
    if (copy == nullptr) continue;
    const bool fromDevice = experiment.buffers[copy->from.buffer].place == Place::Device;
    const bool toDevice = experiment.buffers[copy->to.buffer].place == Place::Device;
    if (toDevice && !fromDevice) copied.loaded += copy->bytes;
    if (fromDevice && !toDevice) copied.stored += copy->bytes;
  }
  return copied;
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
  std::map<Space, Traffic> asked;
  std::map<Space, Traffic> moved;
  std::optional<int> line = scene().chosenLine();
  if (const Focus focus = scene().focus(); !line && focus.access != nullptr) line = focus.access->site.line;
  std::set<Space> ofLine;
  for (const AccessSummary& access : trace.accesses) {
    const Site& site = access.site;
    const Space space = site.space == Space::Image ? Space::Texture : site.space;
    if (site.line == line) ofLine.insert(space);
    asked[space].add(site.operation, access.laneBytes);
    moved[space].add(site.operation, bytesMovedFor(access));
  }
  const auto connect = [&](const std::string& path, double x, double top, const Traffic& traffic,
                           std::string_view bound, uint64_t tracedBlocks) {
    const uint64_t blocks = std::max<uint64_t>(tracedBlocks, 1);
    rows_.push_back(rowOf(path, divideUp(traffic.loaded, blocks), divideUp(traffic.stored, blocks), trim(bound)));
    QStringList lines;
    if (traffic.loaded > 0) lines << qformat("↑ {}{}", trim(bound), formatBytes(divideUp(traffic.loaded, blocks)));
    if (traffic.stored > 0) lines << qformat("↓ {}{}", trim(bound), formatBytes(divideUp(traffic.stored, blocks)));
    addArrow(QLineF(x, top + 0.1, x, top + kArrow - 0.1), lines, traffic.loaded > 0, traffic.stored > 0);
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
    box(column, 1, 1, name, asked[space].any() || spills);
    if (ofLine.contains(space)) {
      mainCells().cells.back().fill = theme().accent;
      mainCells().cells.back().ink = theme().paper;
    }
    if (spills && !asked[space].any()) {
      addArrow(QLineF(column + 0.1, kBox + 0.1, column + 0.1, kRow - 0.1), {"spills"}, true, true);
    } else {
      connect(fmt::format("registers to {}", kSpaceNames[space]), column + 0.1, kBox, asked[space], " ",
              trace.tracedBlocks);
    }
    if (space != Space::Shared)
      connect(fmt::format("{} to L2", kSpaceNames[space]), column + 0.1, kRow + kBox, moved[space], "≤",
              trace.tracedBlocks);
    ++column;
  }
  box(1, 4, 2, qformat("L2: {}", formatBytes(plan.profile.l2Bytes)), true);
  const bool staysInL2 = plan.experiment.warmCache && plan.experiment.bufferBytes() <= plan.profile.l2Bytes;
  Footprint least{};
  if (!staysInL2) least = footprintOf(trace, scene().launch());
  connect("L2 to DRAM", 3.1, 2 * kRow + kBox, {.loaded = least.loadedBytes, .stored = least.storedBytes},
          trace.truncated ? "≥" : "≈", scene().launch().grid.count());
  box(2.6, 2.4, 3, qformat("DRAM: {}", formatBandwidth(plan.profile.peakGbPerSecond)), true);

  const Traffic copied = copiedOverBus(plan.experiment);
  rows_.push_back(rowOf("DRAM to host, for the whole experiment", copied.loaded, copied.stored, ""));
  QStringList copies;
  if (copied.loaded > 0) copies << qformat("→ {} in all", formatBytes(copied.loaded));
  if (copied.stored > 0) copies << qformat("← {} in all", formatBytes(copied.stored));
  if (!copied.any()) copies << "no copy timed";
  box(0, 1, 3, "Host", copied.any());
  addArrow(QLineF(1.02, 3 * kRow + kBox / 2, 2.58, 3 * kRow + kBox / 2), copies, copied.stored > 0, copied.loaded > 0);
  if (ofLine.empty()) line.reset();
  describe(divideUp(least.loadedBytes + least.storedBytes, scene().launch().grid.count()), line);
}

void TrafficView::describe(uint64_t dram, std::optional<int> line) {
  const uint64_t spilled = scene().result->plan.kernel->resources.spillBytes;
  QString summary = "All lines of one block: ↑ loads, ↓ stores and atomics";
  if (spilled > 0) summary += qformat(". ptxas spills {} a thread, unseen by the trace", formatBytes(spilled));
  summary += "\n≤ if nothing hits in the L1, ≈ if the L2 fetches each byte only once";
  QString answer = "none reaches DRAM";
  if (dram > 0)
    answer = qformat("{} {} a block in DRAM", scene().result->trace.truncated ? "≥" : "≈", formatBytes(dram));
  setTexts("Memory traffic: " + answer, summary);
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
  if (result.trace.truncated) text += ", cut short";
  return text;
}

Table TrafficView::table() const { return rows_; }

}  // namespace warpdial::ui
