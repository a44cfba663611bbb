#include "ui/views/traffic_view.h"

#include "engine/analysis/sectors.h"
#include "ui/colours.h"
#include "ui/qt_text.h"

namespace warpdial::ui {
namespace {

// In the axes' units: five columns of width 1, and four rows of boxes.
constexpr double kBox = 1;
constexpr double kArrow = 2;
constexpr double kRow = kBox + kArrow;
constexpr QColor kInUse(0xCF, 0xE4, 0xF5);

struct Traffic {
  uint64_t loaded = 0;
  uint64_t stored = 0;

  bool any() const { return loaded + stored > 0; }
};

}  // namespace

TrafficView::TrafficView(Medium medium) : Figure(medium) {
  xAxis->setVisible(false);
  yAxis->setVisible(false);
  xAxis->setRange(0, 5);
  yAxis->setRange(0, 3 * kRow + kBox);
  yAxis->setRangeReversed(true);
}

void TrafficView::build() {
  clearItems();
  const TraceReport& trace = scene().result->trace;
  const Plan& plan = scene().result->plan;
  std::map<Space, Traffic> asked;
  Traffic moved;
  for (const AccessSummary& access : trace.accesses) {
    const Site& site = access.site;
    Traffic& traffic = asked[site.space == Space::Image ? Space::Texture : site.space];
    const uint64_t sectorBytes = costsSectors(site.space) ? access.total.actual * kSectorBytes : 0;
    (site.operation == Operation::Load ? traffic.loaded : traffic.stored) += access.laneBytes;
    (site.operation == Operation::Load ? moved.loaded : moved.stored) += sectorBytes;
  }
  const auto connect = [&](double x, double top, const Traffic& traffic, std::string_view bound) {
    QStringList lines;
    if (traffic.loaded > 0) lines << qformat("↑ {}{}", bound, formatBytes(traffic.loaded / trace.tracedBlocks));
    if (traffic.stored > 0) lines << qformat("↓ {}{}", bound, formatBytes(traffic.stored / trace.tracedBlocks));
    addArrow(x, top, lines, traffic.loaded > 0, traffic.stored > 0);
  };
  const auto box = [&](double left, double width, int row, const QString& name, bool inUse) {
    addCell({QRectF(left + 0.03, row * kRow, width - 0.06, kBox), inUse ? kInUse : colours::kEmpty, name});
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
    if (spills && !asked[space].any()) {
      addArrow(column + 0.1, kBox, {"spills"}, true, true);
    } else {
      connect(column + 0.1, kBox, asked[space], "");
    }
    if (space != Space::Shared && !costsSectors(space)) addArrow(column + 0.1, kRow + kBox, {}, false, false);
    ++column;
  }
  connect(4, kRow + kBox, moved, "≤");
  box(1, 4, 2, qformat("L2: {}", formatBytes(plan.profile.l2Bytes)), true);
  uint64_t deviceBytes = 0;
  for (const Buffer& buffer : plan.experiment.buffers) deviceBytes += buffer.deviceBytes();
  const QString buffers = qformat("{} of buffers, for all blocks", formatBytes(deviceBytes));
  addArrow(2.6, 2 * kRow + kBox, {buffers}, true, true);
  box(2, 3, 3, qformat("DRAM: up to {}", formatBandwidth(plan.profile.peakGbPerSecond)), true);
  const uint64_t hostBytes = plan.experiment.bufferBytes() - deviceBytes;
  box(0, 1.9, 3, hostBytes > 0 ? qformat("Host: {} copied", formatBytes(hostBytes)) : "Host: no copy timed",
      hostBytes > 0);

  const std::string spills = resources.spillBytes > 0 ? fmt::format("\nptxas spills {} a thread, unseen by the trace",
                                                                    formatBytes(resources.spillBytes))
                                                      : "";
  setTexts("Memory traffic of one block", qformat("Bytes asked for; below the L1, if nothing hits{}", spills));
  setLegend({{"in use", {{{}, kInUse}}}, {"↑ loads   ↓ stores and atomics", {{{}, {}}}}});
}

void TrafficView::addArrow(double x, double top, const QStringList& lines, bool up, bool down) {
  auto* line = new QCPItemLine(this);
  line->start->setCoords(x, top + 0.1);
  line->end->setCoords(x, top + kArrow - 0.1);
  line->setPen(up || down ? QPen(colours::kBlue, 1.5) : QPen(colours::kRule, 1, Qt::DotLine));
  if (up) line->setTail(QCPLineEnding(QCPLineEnding::esFlatArrow, 7, 7));
  if (down) line->setHead(QCPLineEnding(QCPLineEnding::esFlatArrow, 7, 7));
  auto* text = new QCPItemText(this);
  text->position->setCoords(x + 0.05, top + kArrow / 2);
  text->setPositionAlignment(Qt::AlignLeft | Qt::AlignVCenter);
  text->setTextAlignment(Qt::AlignLeft);
  text->setClipToAxisRect(false);
  text->setFont(plotFont(plotArea().width() > 380 ? 11 : 9));
  text->setColor(colours::kInk);
  text->setText(lines.join('\n'));
}

std::string TrafficView::provenance() const {
  const Result& result = *scene().result;
  return fmt::format("Traced for {}: the mean of {}{}", result.plan.profile.name,
                     counted(result.trace.tracedBlocks, "block"), result.trace.truncated ? ", cut short" : "");
}

}  // namespace warpdial::ui
