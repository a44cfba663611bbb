#include "ui/views/sector_view.h"

#include <set>

#include "ui/model/qt_text.h"
#include "ui/views/access_words.h"

namespace warpdial::ui {
namespace {

constexpr double kLineGap = 0.3;  // In rows.
constexpr int kTallestSectorRow = 64;
constexpr size_t kLongestRowName = 12;

/// "7" for one lane, "0–31" for a run of them, "4+" for any other set.
QString nameLanes(LaneMask lanes) {
  const unsigned first = firstLane(lanes);
  const unsigned count = std::popcount(lanes);
  if (count == 1) return QString::number(first);
  if (lanes == firstLanes(count) << first) return qformat("{}–{}", first, first + count - 1);
  return qformat("{}+", first);
}

}  // namespace

SectorView::SectorView(const Look& look)
    : Figure(look),
      fan_(makePanel()),
      bars_(makePanel()),
      fanLines_(new QCPCurve(fan_.axes->axis(QCPAxis::atBottom), fan_.axes->axis(QCPAxis::atLeft))) {
  fanLines_->setPen(QPen(theme().faded(theme().accent, 0.6), 1));
  isOfResultAlone = true;
  mainCells().radius = 3;
  mainCells().gap = {2, 2};
}

void SectorView::build() {
  rows_.clear();
  focus_ = scene().globalFocus();
  setTexts("Global memory", {});
  if (focus_.access == nullptr) {
    showInstead(scene().result->trace.bulk
                    ? "Only TMA reaches global memory here, and it moves whole tiles for no lane. "
                      "See Memory traffic and Pipeline."
                    : "The traced threads make no global-memory access.");
    return;
  }
  if (focus_.kept == nullptr) {
    showInstead(qs(whyNoRequest(scene(), focus_, "global")));
    return;
  }
  const SectorUse use = analyseSectors(focus_.kept->request, focus_.access->site.bytes);
  std::string summary = whyAnotherLine(scene(), focus_, "global") + describeRequest(*scene().result, focus_);
  summary += stepCaveat(scene(), focus_);
  summary += fmt::format("\n{} in {}, ideal {}: {} B used, {} B wasted", counted(use.sectors, "sector"),
                         counted(use.lines, "line"), use.idealSectors(), use.usedBytes, use.wastedBytes());
  if (focus_.kept->cost.actual > use.sectors) summary += fmt::format("; {} with repeats", focus_.kept->cost.actual);
  const bool isBad = focus_.access->isCostly() && focus_.kept->cost.actual > focus_.kept->cost.ideal;
  setTexts(qformat("Global memory: {:.0f}% of the bytes used", 100.0 * use.usedBytes / (use.sectors * kSectorBytes)),
           qs(summary), isBad ? Tone::Bad : Tone::Plain);
  std::vector<LegendEntry> entries{
      {.label = "used, by this lane", .swatches = {{.fill = theme().accent, .text = "7"}}}};
  if (use.wastedBytes() > 0) entries.push_back({.label = "moved but wasted", .swatches = {{.fill = wastedColour()}}});
  if (viewport().width() >= 560 || medium() != Medium::Screen)
    entries.push_back({.label = qformat("in {} of 1 KiB (a model)", counted(use.pages, "DRAM page"))});
  setLegend(std::move(entries));
  arrangeRows();
  labelRows(use);
  const LaneMask lit = scene().litLanes(focus_.warp);
  for (const Row& row : rows_) drawRow(row, lit);
  addPanels();
}

void SectorView::arrangeRows() {
  std::set<uint64_t> sectors;
  const Request& request = focus_.kept->request;
  forEachLane(request.lanes, [&](unsigned lane) {
    sectors.insert(request.addresses[lane] / kSectorBytes);
    sectors.insert((request.addresses[lane] + focus_.access->site.bytes - 1) / kSectorBytes);
  });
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

/// A row is named after the element that starts its sector.
void SectorView::labelRows(const SectorUse& use) {
  const double extent = rows_.back().top + 1;
  const int tallestRow = scaled(medium() == Medium::Screen ? kTallestSectorRow : 3 * kTallestSectorRow / 2);
  mainAxes()->setMaximumSize(QWIDGETSIZE_MAX, static_cast<int>(std::max(extent, 2.0) * tallestRow));
  setCellAxis(xAxis, "Byte in the 32-byte sector", kSectorBytes);

  const Site& site = focus_.access->site;
  NamedArray array;
  if (site.region != kNoRegion) array = arrayOf(*scene().result, site);
  if (array.name.size() > kLongestRowName) array.name.clear();
  std::vector<Tick> ticks;
  ticks.reserve(rows_.size());
  for (const Row& row : rows_) {
    std::string name = fmt::format("{:#x}", row.address);
    if (site.region != kNoRegion) name = fmt::format("byte {}", static_cast<int64_t>(row.address - array.bounds.base));
    if (array.elementBytes != 0) name = array.at(row.address);
    ticks.push_back({.position = row.top + 0.5, .label = qs(name)});
  }
  yAxis->setLabel(qformat("{}, ideal {}", counted(use.sectors, "sector"), use.idealSectors()));
  yAxis->setRange(0, extent);
  yAxis->setRangeReversed(true);
  setTicks(yAxis, ticks);
}

void SectorView::drawRow(const Row& row, LaneMask lit) {
  for (unsigned start = 0; start < kSectorBytes;) {
    const LaneMask lanes = lanesAt(row.address + start);
    unsigned end = start + 1;
    while (end < kSectorBytes && lanesAt(row.address + end) == lanes) ++end;
    Cell cell{.area = QRectF(start, row.top, end - start, 1), .fill = wastedColour()};
    if (lanes != 0) cell = {.area = cell.area, .fill = theme().accent, .text = nameLanes(lanes), .ink = theme().paper};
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
  const std::string place = elementAt(*scene().result, focus_.access->site, *address);
  if (users.empty())
    return qformat("{}: this byte is moved with its sector, but no lane of the request uses it.", place);
  return qformat("{}, used by{}", place, users);
}

void SectorView::clickAt(QPoint pixel) {
  if (const AccessSummary* access = barAt(pixel); access != nullptr && !scene().step) {
    Q_EMIT selected(scene().choosing(*access));
    return;
  }
  Selection selection = scene().pinnedTo(focus_);
  selection.lane = laneAt(pixel);
  if (!selection.lane) {
    const auto at = coordinatesAt(mainAxes(), pixel);
    const auto address = at ? addressAt(*at) : std::nullopt;
    if (!address) return;
    if (const LaneMask lanes = lanesAt(*address); lanes != 0) selection.lane = firstLane(lanes);
  }
  if (!scene().step) {
    Q_EMIT selected(selection);
  } else if (selection.lane) {
    Q_EMIT threadChosen(focus_.warp * kWarpSize + *selection.lane);
  }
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
