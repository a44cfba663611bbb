#include "ui/views/sm_view.h"

#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

constexpr uint64_t kMostSmRows = 6;
constexpr int kTallestSmRow = 200;
/// The room for the note on the waves that are left out, in rows.
constexpr double kSkippedWavesGap = 0.8;
/// A grid that fills less of its waves than this is held back by its tail.
constexpr double kWellFilled = 0.75;

}  // namespace

void SmView::build() {
  const Plan& plan = scene().result->plan;
  waves_ = {.blocks = scene().launch().grid.count(),
            .sms = static_cast<uint64_t>(plan.profile.multiprocessors),
            .blocksPerSm = static_cast<uint64_t>(plan.occupancy.blocksPerSm)};
  const uint64_t count = waves_.count();
  rows_.clear();
  for (uint64_t row = 0; row < std::min(count, kMostSmRows); ++row) {
    // Where not all waves fit, the last two rows show the last two waves.
    uint64_t wave = row;
    if (count > kMostSmRows && row >= kMostSmRows - 2) wave += count - kMostSmRows;
    rows_.push_back(wave);
  }

  const uint64_t last = waves_.blocksIn(count - 1);
  const bool hasTail = last < waves_.capacity();
  const bool isBad = static_cast<double>(waves_.blocks) < kWellFilled * static_cast<double>(count * waves_.capacity());
  const QColor tail = isBad ? theme().bad : theme().accent;
  std::vector<Tick> ticks;
  ticks.reserve(rows_.size());
  for (size_t row = 0; row < rows_.size(); ++row) {
    ticks.push_back({.position = topOf(row) + 0.5, .label = qformat("wave {}", grouped(rows_[row] + 1))});
    drawWave(row, hasTail && rows_[row] == count - 1 ? tail : theme().ofWarp(1));
  }
  if (count > kMostSmRows) {
    addNote({.at = {static_cast<double>(waves_.sms) / 2, topOf(kMostSmRows - 2) - kSkippedWavesGap / 2},
             .text = qs(counted(count - kMostSmRows, "more full wave")),
             .alignment = Qt::AlignCenter});
  }
  const double extent = topOf(rows_.size() - 1) + 1;
  const int tallest = scaled(medium() == Medium::Screen ? kTallestSmRow : 2 * kTallestSmRow);
  mainAxes()->setMaximumSize(QWIDGETSIZE_MAX, qCeil(tallest * extent));
  setCellAxis(xAxis, qformat("SM, each with room for {}", counted(waves_.blocksPerSm, "block")), waves_.sms);
  yAxis->setRange(0, extent);
  yAxis->setRangeReversed(true);
  setTicks(yAxis, ticks);

  const uint64_t idle = waves_.sms - std::min(waves_.sms, last);
  setTexts(qformat("Blocks onto SMs: {}", counted(count, "wave")),
           qformat("The {} wave has {} and leaves {} idle\nWhole grid: {} SMs hold {} a wave",
                   count > 1 ? "last" : "one", counted(last, "block"), idle > 0 ? counted(idle, "SM") : "no SM",
                   waves_.sms, counted(waves_.capacity(), "block")),
           isBad ? Tone::Bad : Tone::Plain);
  std::vector<LegendEntry> entries;
  if (count > 1 || !hasTail) entries.push_back({.label = "full wave", .swatches = {{.fill = theme().ofWarp(1)}}});
  if (hasTail) {
    entries.push_back({.label = "tail", .swatches = {{.fill = tail}}});
    entries.push_back({.label = "free room", .swatches = {{.fill = theme().empty}}});
  }
  setLegend(std::move(entries));
}

double SmView::topOf(size_t row) const {
  const bool isAfterGap = waves_.count() > kMostSmRows && row >= kMostSmRows - 2;
  return static_cast<double>(row) + (isAfterGap ? kSkippedWavesGap : 0);
}

void SmView::drawWave(size_t row, const QColor& fill) {
  const double top = topOf(row);
  for (uint64_t sm = 0; sm < waves_.sms; ++sm) {
    const uint64_t blocks = waves_.blocksOn(rows_[row], sm);
    const double full = 0.9 * static_cast<double>(blocks) / static_cast<double>(waves_.blocksPerSm);
    const auto left = static_cast<double>(sm);
    if (blocks < waves_.blocksPerSm) addCell({.area = QRectF(left, top + 0.05, 1, 0.9), .fill = theme().empty});
    if (blocks > 0) addCell({.area = QRectF(left, top + 0.95 - full, 1, full), .fill = fill});
  }
}

std::string SmView::provenance() const {
  return fmt::format("Modelled for {}, as if all blocks took equally long", scene().result->plan.profile.name);
}

QString SmView::tooltipAt(QPointF at) const {
  size_t row = 0;
  while (row < rows_.size() && at.y() >= topOf(row) + 1) ++row;
  if (row == rows_.size() || at.y() < topOf(row)) return {};
  const uint64_t wave = rows_[row];
  const auto sm = static_cast<uint64_t>(at.x());
  return qformat("In wave {}, SM {} holds {} of {}", grouped(wave + 1), sm, waves_.blocksOn(wave, sm),
                 counted(waves_.blocksPerSm, "block"));
}

Table SmView::table() const {
  Table rows{{"wave", "sm", "blocks", "room_for_blocks"}};
  for (const uint64_t wave : rows_) {
    for (uint64_t sm = 0; sm < waves_.sms; ++sm)
      rows.push_back(rowOf(wave + 1, sm, waves_.blocksOn(wave, sm), waves_.blocksPerSm));
  }
  return rows;
}

}  // namespace warpdial::ui
