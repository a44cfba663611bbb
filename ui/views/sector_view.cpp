#include "ui/views/sector_view.h"

#include <set>

#include "engine/analysis/sectors.h"
#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

constexpr double kLineGap = 0.3;  // In rows.
constexpr int kTallestSectorRow = 44;

/// "7" for one lane, "0–31" for a run of them, "4+" for any other set.
QString nameLanes(LaneMask lanes) {
  const unsigned first = firstLane(lanes);
  const unsigned count = std::popcount(lanes);
  if (count == 1) return QString::number(first);
  if (lanes == firstLanes(count) << first) return qformat("{}–{}", first, first + count - 1);
  return qformat("{}+", first);
}

}  // namespace

void SectorView::build() {
  focus_ = scene().globalFocus();
  setTexts("Global memory", {});
  if (focus_.access == nullptr) {
    showInstead("The traced threads make no global-memory access.");
    return;
  }
  if (focus_.kept == nullptr) {
    showInstead(qformat("Warp {} of this block makes no {} on line {}.", focus_.warp, focus_.access->describe(),
                        focus_.access->site.line));
    return;
  }
  const SectorUse use = analyseSectors(focus_.kept->request, focus_.access->site.bytes);
  QString summary =
      qformat("{}\n{} in {}, ideal {}: {} B used, {} B wasted", focus_.describe(), counted(use.sectors, "sector"),
              counted(use.lines, "line"), use.idealSectors(), use.usedBytes, use.wastedBytes());
  if (focus_.kept->cost.actual > use.sectors) summary += qformat("; {} with repeats", focus_.kept->cost.actual);
  setTexts(qformat("Global memory: {:.0f}% of the bytes used", 100.0 * use.usedBytes / (use.sectors * kSectorBytes)),
           summary);
  arrangeRows();
  labelRows();
  const LaneMask lit = scene().litLanes(focus_.warp);
  for (const Row& row : rows_) drawRow(row, lit);
  setLegend(
      {{.label = "used, by this lane", .swatches = {{.fill = theme().accent, .text = "7"}}},
       {.label = "moved but wasted", .swatches = {{.fill = theme().warning}}},
       {.label = qformat("in {} of 1 KiB (a model)", counted(use.pages, "DRAM page")), .swatches = {{.fill = {}}}}});
}

void SectorView::arrangeRows() {
  std::set<uint64_t> sectors;
  const Request& request = focus_.kept->request;
  forEachLane(request.lanes, [&](unsigned lane) {
    sectors.insert(request.addresses[lane] / kSectorBytes);
    sectors.insert((request.addresses[lane] + focus_.access->site.bytes - 1) / kSectorBytes);
  });
  rows_.clear();
  for (const uint64_t sector : sectors) {
    const uint64_t address = sector * kSectorBytes;
    double top = 0;
    if (!rows_.empty()) {
      top = rows_.back().top + 1;
      const bool startsNewLine = rows_.back().address / kLineBytes != address / kLineBytes;
      if (startsNewLine) top += kLineGap;
    }
    rows_.push_back({.address = address, .top = top});
  }
}

void SectorView::labelRows() {
  const double extent = rows_.back().top + 1;
  const int tallest = static_cast<int>(std::max(extent, 3.0) * kTallestSectorRow);
  const int height = std::min(plotArea().height(), tallest);
  mainAxes()->setMaximumSize(QWIDGETSIZE_MAX, tallest);
  setCellAxis(xAxis, "Byte in the 32-byte sector", kSectorBytes, plotArea().width() - 90);

  const uint64_t base = baseAddressOf(focus_.access->site);
  const auto number = [&](uint64_t address, unsigned unit) {
    const auto index = static_cast<int64_t>(address / unit - base / unit);
    if (index < 0) return QString::number(index);
    return qs(grouped(index));
  };
  std::vector<Tick> sectors;
  std::vector<Tick> lines;
  for (size_t i = 0; i < rows_.size(); ++i) {
    sectors.push_back({.position = rows_[i].top + 0.5, .label = number(rows_[i].address, kSectorBytes)});
    if (i > 0 && rows_[i - 1].address / kLineBytes == rows_[i].address / kLineBytes) {
      lines.back().position += 0.5;
    } else {
      lines.push_back({.position = rows_[i].top + 0.5, .label = number(rows_[i].address, kLineBytes)});
    }
  }
  const auto setUpAxis = [&](QCPAxis* axis, const QString& label, const std::vector<Tick>& ticks) {
    axis->setVisible(true);
    axis->setLabel(label);
    axis->setRange(0, extent);
    axis->setRangeReversed(true);
    setTicks(axis, ticks, height);
  };
  setUpAxis(yAxis, "Sector", sectors);
  setUpAxis(yAxis2, "128-byte line", lines);
}

void SectorView::drawRow(const Row& row, LaneMask lit) {
  for (unsigned start = 0; start < kSectorBytes;) {
    const LaneMask lanes = lanesAt(row.address + start);
    unsigned end = start + 1;
    while (end < kSectorBytes && lanesAt(row.address + end) == lanes) ++end;
    Cell cell{.area = QRectF(start, row.top, end - start, 1), .fill = theme().warning};
    if (lanes != 0) cell = {.area = cell.area, .fill = theme().accent, .text = nameLanes(lanes)};
    if ((lanes & lit) != 0) cell.outline = theme().selected;
    addCell(cell);
    start = end;
  }
}

LaneMask SectorView::lanesAt(uint64_t address) const {
  LaneMask lanes = 0;
  forEachLane(focus_.kept->request.lanes, [&](unsigned lane) {
    if (address - focus_.kept->request.addresses[lane] < focus_.access->site.bytes) lanes |= LaneMask{1} << lane;
  });
  return lanes;
}

std::optional<uint64_t> SectorView::addressAt(QPointF at) const {
  if (focus_.kept == nullptr) return std::nullopt;
  for (const Row& row : rows_) {
    if (at.y() >= row.top && at.y() < row.top + 1) return row.address + static_cast<uint64_t>(at.x());
  }
  return std::nullopt;
}

QString SectorView::tooltipAt(QPointF at) const {
  const auto address = addressAt(at);
  if (!address) return {};
  std::string users;
  unsigned count = 0;
  forEachLane(lanesAt(*address), [&](unsigned lane) {
    users += count % 4 == 0 ? "\n" : ";  ";
    users += fmt::format("lane {}, thread {}", lane, scene().threadName(focus_.warp, lane));
    ++count;
  });
  const std::string place = scene().result->trace.describeAddress(focus_.access->site, *address);
  if (users.empty()) return qformat("The {} is moved with its sector, but no lane of this request uses it.", place);
  return qformat("The {} is used by{}", place, users);
}

void SectorView::clickAt(QPoint pixel) {
  const auto at = coordinatesAt(mainAxes(), pixel);
  if (!at) return;
  const auto address = addressAt(*at);
  if (!address) return;
  Selection selection = scene().pinnedTo(focus_);
  if (const LaneMask lanes = lanesAt(*address); lanes != 0) selection.lane = firstLane(lanes);
  Q_EMIT selected(selection);
}

Table SectorView::table() const {
  Table rows{{"line", "buffer", "warp", "sector", "byte", "used", "lanes"}};
  if (focus_.kept == nullptr) return rows;
  const Site& site = focus_.access->site;
  const uint64_t base = baseAddressOf(site);
  for (const Row& row : rows_) {
    for (unsigned byte = 0; byte < kSectorBytes; ++byte) {
      std::vector<std::string> lanes;
      forEachLane(lanesAt(row.address + byte), [&](unsigned lane) { lanes.push_back(std::to_string(lane)); });
      rows.push_back(rowOf(site.line, focus_.access->buffer, focus_.warp,
                           static_cast<int64_t>(row.address / kSectorBytes - base / kSectorBytes), byte,
                           int{!lanes.empty()}, join(lanes, " ")));
    }
  }
  return rows;
}

}  // namespace warpdial::ui
