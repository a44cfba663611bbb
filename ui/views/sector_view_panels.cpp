// What the sector view adds where it has the height: the lanes' way to their sectors, and every global access.
#include "ui/model/qt_text.h"
#include "ui/views/access_words.h"
#include "ui/views/sector_view.h"

namespace warpdial::ui {
namespace {

// In pixels.
constexpr int kLowestForPanels = 300;
constexpr int kPanelHeading = 24;
constexpr int kAccessBarRow = 36;
constexpr int kFanBox = 16;
constexpr int kLowestFan = 76;
constexpr int kTallestFan = 260;
constexpr int kLegibleSectorRow = 16;

/// Of a sector's place in the fan; the rest parts it from the next.
constexpr double kSectorShareOfSlot = 0.95;

uint64_t movedBytesOf(const AccessSummary& access) { return access.total.actual * kSectorBytes; }

double usedShareOf(const AccessSummary& access) {
  return std::min(1.0, static_cast<double>(access.usedBytes) / static_cast<double>(movedBytesOf(access)));
}

}  // namespace

SectorView::Panel SectorView::makePanel() {
  auto* axes = new QCPAxisRect(this, false);
  for (const QCPAxis::AxisType side : {QCPAxis::atBottom, QCPAxis::atLeft}) axes->addAxis(side)->setVisible(false);
  axes->axis(QCPAxis::atLeft)->setRangeReversed(true);
  axes->setVisible(false);
  return {.axes = axes, .cells = new Cells(axes, theme())};
}

void SectorView::addPanels() {
  for (const Panel& panel : {fan_, bars_}) {
    if (panel.axes->layout() != nullptr) body()->take(panel.axes);
    panel.axes->setVisible(false);
    panel.cells->cells.clear();
  }
  body()->simplify();
  barred_.clear();
  int room = plotArea().height();
  if (medium() != Medium::Screen || room < scaled(kLowestForPanels)) return;

  chooseBars(std::max(1, (2 * room / 5 - scaled(kPanelHeading)) / scaled(kAccessBarRow)));
  room -= scaled(kPanelHeading + kAccessBarRow * static_cast<int>(barred_.size())) + body()->rowSpacing();
  room -= scaled(kPanelHeading) + body()->rowSpacing();
  if (room - scaled(kLegibleSectorRow) * yAxis->range().size() >= scaled(kLowestFan)) {
    const int spare = std::max(room - mainAxes()->maximumSize().height(), room / 3);
    drawFan(std::clamp(spare, scaled(kLowestFan), scaled(kTallestFan)));
  }
  drawBars();
}

void SectorView::placePanel(const Panel& panel, int height, const QString& heading, QSizeF extent) {
  body()->addElement(body()->rowCount(), 0, panel.axes);
  panel.axes->setVisible(true);
  panel.axes->setMinimumMargins(QMargins(0, scaled(kPanelHeading), 4, 0));
  panel.axes->setMinimumSize(1, height);
  panel.axes->setMaximumSize(QWIDGETSIZE_MAX, height);
  panel.axes->axis(QCPAxis::atBottom)->setRange(0, extent.width());
  panel.axes->axis(QCPAxis::atLeft)->setRange(0, extent.height());
  panel.cells->textStyle.pixels = scaled(10);
  addNote({.at = {0, 0},
           .text = heading,
           .alignment = Qt::AlignLeft | Qt::AlignBottom,
           .offset = {0, -4},
           .axes = panel.axes});
}

/// The lanes in a row, the sectors side by side under them, and a line from each lane to its bytes.
void SectorView::drawFan(int height) {
  placePanel(fan_, height, "From the 32 lanes to their sectors", QSizeF(kWarpSize, height));
  const double box = scaled(kFanBox);
  const double slot = kWarpSize / std::max(4.0, static_cast<double>(rows_.size()));
  const double margin = (kWarpSize - slot * static_cast<double>(rows_.size())) / 2;
  const auto placeOf = [&](size_t row, double byte) {
    const double inSlot = (1 - kSectorShareOfSlot) / 2 + kSectorShareOfSlot * byte / kSectorBytes;
    return margin + slot * (static_cast<double>(row) + inSlot);
  };
  for (const Cell& cell : cells()) {
    const size_t row = std::ranges::find(rows_, cell.area.top(), &Row::top) - rows_.begin();
    const QPointF corner(placeOf(row, cell.area.left()), height - box);
    fan_.cells->cells.push_back(
        {.area = QRectF(corner, QPointF(placeOf(row, cell.area.right()), height)), .fill = cell.fill});
  }
  const LaneMask lit = scene().litLanes(focus_.warp);
  fanLines_->data()->clear();
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    Cell cell{.area = QRectF(lane, 0, 1, box), .fill = theme().empty, .mark = Cell::Mark::Slash};
    if (focus_.isActive(lane)) {
      cell = {.area = cell.area, .fill = theme().ofWarp(1), .text = QString::number(lane)};
      const uint64_t address = focus_.kept->request.addresses[lane];
      const uint64_t byte = address % kSectorBytes;
      const size_t row = std::ranges::find(rows_, address - byte, &Row::address) - rows_.begin();
      fanLines_->addData(lane + 0.5, box + 1);
      fanLines_->addData(placeOf(row, static_cast<double>(byte) + focus_.access->site.bytes / 2.0), height - box);
      fanLines_->addData(qQNaN(), qQNaN());  // Lifts the pen.
    }
    if (hasLane(lit, lane)) cell.outline = theme().selected;
    fan_.cells->cells.push_back(std::move(cell));
  }
}

/// Where not all fit, the chosen access and those that move the most.
void SectorView::chooseBars(size_t most) {
  for (const AccessSummary& access : scene().result->trace.accesses) {
    if (costsSectors(access.site.space) && access.total.actual > 0) barred_.push_back(&access);
  }
  globalAccesses_ = barred_.size();
  std::ranges::stable_sort(barred_, std::greater(), [&](const AccessSummary* access) {
    return std::pair(access == focus_.access, movedBytesOf(*access));
  });
  barred_.resize(std::min(most, barred_.size()));
  std::ranges::sort(barred_);
}

void SectorView::drawBars() {
  if (barred_.empty()) return;
  QString heading = "Every global access, in the traced blocks";
  if (barred_.size() < globalAccesses_)
    heading = qformat("{} of {} global accesses, in the traced blocks", barred_.size(), globalAccesses_);
  const auto count = static_cast<int>(barred_.size());
  placePanel(bars_, scaled(kAccessBarRow) * count, heading, QSizeF(1, count));
  const QFontMetrics metrics(plotFont(scaled(11), true));
  for (int row = 0; row < count; ++row) {
    const AccessSummary& access = *barred_[row];
    const double used = usedShareOf(access);
    bars_.cells->cells.push_back({.area = QRectF(0, row + 0.5, 1, 0.3), .fill = wastedColour()});
    bars_.cells->cells.push_back({.area = QRectF(0, row + 0.5, used, 0.3), .fill = theme().accent});
    const QString name = qformat("Line {} {}", access.site.line, describeAccess(*scene().result, access));
    addNote({.at = {0, row + 0.24},
             .text = metrics.elidedText(name, Qt::ElideRight, plotArea().width() - scaled(24)),
             .colour = theme().ink,
             .style = {.isBold = &access == focus_.access},
             .axes = bars_.axes});
    addNote({.at = {1, row + 0.24},
             .text = qformat("{:.0f}% used", 100 * used),
             .colour = access.isCostly() ? theme().bad : theme().muted,
             .alignment = Qt::AlignRight | Qt::AlignVCenter,
             .axes = bars_.axes});
  }
}

const AccessSummary* SectorView::barAt(QPoint pixel) const {
  const auto at = coordinatesAt(bars_.axes, pixel);
  return at ? barred_.at(static_cast<size_t>(at->y())) : nullptr;
}

std::optional<unsigned> SectorView::laneAt(QPoint pixel) const {
  const auto at = coordinatesAt(fan_.axes, pixel);
  if (!at || at->y() > scaled(kFanBox) || !focus_.isActive(static_cast<unsigned>(at->x()))) return std::nullopt;
  return static_cast<unsigned>(at->x());
}

QString SectorView::tooltipBeside(QPoint pixel) const {
  if (const AccessSummary* access = barAt(pixel)) {
    return qformat("In the traced blocks, {} moved {}, where {} would do.", counted(access->requests, "request"),
                   counted(access->total.actual, "sector"), grouped(access->total.ideal));
  }
  const auto lane = laneAt(pixel);
  if (!lane) return {};
  return qformat("Lane {}, thread {}: {}", *lane, scene().threadName(focus_.warp, *lane),
                 elementAt(*scene().result, focus_.access->site, focus_.kept->request.addresses[*lane]));
}

}  // namespace warpdial::ui
