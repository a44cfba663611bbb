#include "ui/views/sm_view.h"

#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

constexpr uint64_t kMostSmRows = 6;
constexpr int kTallestSmRow = 90;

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

  std::vector<Tick> ticks;
  for (size_t row = 0; row < rows_.size(); ++row) {
    const auto top = static_cast<double>(row);
    const bool skips = row > 0 && rows_[row] != rows_[row - 1] + 1;
    QString label = qs(grouped(rows_[row] + 1));
    if (skips) label.prepend("… ");
    ticks.push_back({.position = top + 0.5, .label = label});
    const bool isTail = waves_.blocksIn(rows_[row]) < waves_.capacity();
    for (uint64_t sm = 0; sm < waves_.sms; ++sm) {
      const double full =
          0.9 * static_cast<double>(waves_.blocksOn(rows_[row], sm)) / static_cast<double>(waves_.blocksPerSm);
      addCell({.area = QRectF(static_cast<double>(sm), top + 0.05, 1, 0.9), .fill = theme().empty});
      if (full > 0)
        addCell({.area = QRectF(static_cast<double>(sm), top + 0.95 - full, 1, full),
                 .fill = isTail ? theme().warning : theme().accent});
    }
  }
  mainAxes()->setMaximumSize(QWIDGETSIZE_MAX, kTallestSmRow * static_cast<int>(rows_.size()));
  setCellAxis(xAxis, "SM", waves_.sms, plotArea().width());
  setCellAxis(yAxis, "Wave", rows_.size(), plotArea().height());
  setTicks(yAxis, ticks, plotArea().height());

  const uint64_t last = waves_.blocksIn(count - 1);
  setTexts(qformat("Blocks onto SMs: {}", counted(count, "wave")),
           qformat("{} SMs hold {} each, {} a wave\nThe last wave has {} and leaves {} idle", waves_.sms,
                   counted(waves_.blocksPerSm, "block"), grouped(waves_.capacity()), counted(last, "block"),
                   counted(waves_.sms - std::min(waves_.sms, last), "SM")));
  setLegend({{.label = "full wave", .swatches = {{.fill = theme().accent}}},
             {.label = "tail", .swatches = {{.fill = theme().warning}}},
             {.label = "free room", .swatches = {{.fill = theme().empty}}}});
}

std::string SmView::provenance() const {
  return fmt::format("Modelled for {}, equal blocks", scene().result->plan.profile.name);
}

QString SmView::tooltipAt(QPointF at) const {
  const uint64_t wave = rows_.at(static_cast<size_t>(at.y()));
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
