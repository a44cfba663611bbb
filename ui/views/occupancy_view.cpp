#include "ui/views/occupancy_view.h"

#include "ui/model/qt_text.h"

namespace warpdial::ui {

OccupancyView::OccupancyView(const Look& look) : Figure(look) {
  isOfResultAlone = true;
  for (int i = 0; i < std::ssize(panels_); ++i) {
    QCPAxisRect* axes = mainAxes();
    if (i > 0) {
      axes = new QCPAxisRect(this);
      styleAxes(axes);
      body()->addElement(0, i, axes);
    }
    QCPAxis* x = axes->axis(QCPAxis::atBottom);
    QCPAxis* y = axes->axis(QCPAxis::atLeft);
    styleValueAxes(x, y);
    y->setRange(0, 118);
    std::vector<Tick> ticks;
    for (const int percent : {0, 25, 50, 75, 100})
      ticks.push_back({.position = static_cast<double>(percent), .label = qformat("{}%", percent)});
    setTicks(y, ticks);
    y->setTickLabels(i == 0);
    panels_[i] = {.curve = addGraph(x, y), .present = addGraph(x, y)};
    panels_[i].curve->setPen(QPen(theme().accent, 2));
    panels_[i].curve->setLineStyle(QCPGraph::lsStepRight);
    panels_[i].present->setScatterStyle(presentMarker());
  }
  yAxis->setLabel("Occupancy");
  body()->setColumnStretchFactor(0, 1.3);
}

void OccupancyView::build() {
  const Plan& plan = scene().result->plan;
  const Profile& profile = plan.profile;
  const KernelResources& resources = plan.kernel->resources;
  const Launch& launch = scene().launch();
  const uint64_t sharedBytes = resources.staticSharedBytes + launch.sharedBytes;
  drawPanel(Threads, "Threads", profile.maxThreadsPerBlock, 32, static_cast<double>(launch.block.count()),
            [&](double threads) {
              return computeOccupancy(
                  profile, resources,
                  {.block = {std::max(1U, static_cast<uint32_t>(threads))}, .sharedBytes = launch.sharedBytes});
            });
  drawPanel(Registers, "Registers", 256, 32, resources.registers, [&](double registers) {
    KernelResources changed = resources;
    changed.registers = std::min(static_cast<int>(registers), 255);
    return computeOccupancy(profile, changed, launch);
  });
  const uint64_t mostKib = profile.sharedBytesPerBlock / 1024;
  drawPanel(Shared, "Shared (KiB)", static_cast<double>(mostKib), static_cast<int>(mostKib),
            static_cast<double>(sharedBytes) / 1024, [&](double kib) {
              return computeOccupancy(profile, {.registers = resources.registers, .barriers = resources.barriers},
                                      {.block = launch.block, .sharedBytes = static_cast<uint64_t>(kib * 1024)});
            });
  constexpr Names<Limiter, 5> kLimits{{"the block's size", "registers", "shared memory", "blocks an SM", "barriers"}};
  QString title = qformat("Occupancy: {:.0f}%", 100 * plan.occupancy.fraction);
  if (plan.occupancy.fraction < 1) title += qformat(", limited by {}", kLimits[plan.occupancy.limitedBy]);
  setTexts(title, qformat("Whole kernel: an SM holds {}, {} of its {} warps\n{} a block, {} a thread, {} shared",
                          counted(plan.occupancy.blocksPerSm, "block"), plan.occupancy.warpsPerSm,
                          profile.maxThreadsPerSm / kWarpSize, counted(launch.block.count(), "thread"),
                          counted(resources.registers, "register"), formatBytes(sharedBytes)));
  setLegend({{.label = "if only this changed", .line = panels_[0].curve->pen()},
             {.label = "now", .marker = presentMarker()}});
}

void OccupancyView::drawPanel(Panel panel, const QString& label, double last, int steps, double present,
                              const std::function<Occupancy(double)>& occupancyAt) {
  const Graphs& graphs = panels_[panel];
  graphs.curve->data()->clear();
  for (int step = 0; step <= steps; ++step)
    graphs.curve->addData(last * step / steps, 100 * occupancyAt(last * step / steps).fraction);
  graphs.present->setData({present}, {100 * scene().result->plan.occupancy.fraction});
  QCPAxis* axis = graphs.curve->keyAxis();
  addNote({.at = {present, 100 * scene().result->plan.occupancy.fraction},
           .text = QString::number(present, 'g', present < 100 ? 3 : 4),
           .colour = theme().ink,
           .alignment = (present < 0.7 * last ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignBottom,
           .offset = {present < 0.7 * last ? 2 : -2, -5},
           .style = {.isBold = true},
           .axes = axis->axisRect()});
  axis->setLabel(label);
  axis->setRange(-0.13 * last, 1.13 * last);
  std::vector<Tick> ticks;
  const auto most = static_cast<unsigned>(last);
  for (unsigned value = 0; value <= most; value += std::bit_ceil(most) / 8)
    ticks.push_back({.position = static_cast<double>(value), .label = QString::number(value)});
  setTicks(axis, ticks);
}

std::string OccupancyView::provenance() const { return "Calculated for " + scene().result->plan.profile.name; }

Table OccupancyView::table() const {
  constexpr std::array kQuantities{"threads", "registers", "shared_kib"};
  Table rows{{"quantity", "value", "occupancy_percent", "present"}};
  for (size_t panel = 0; panel < panels_.size(); ++panel) {
    for (const QCPGraph* graph : {panels_[panel].curve, panels_[panel].present}) {
      for (const QCPGraphData& point : *graph->data())
        rows.push_back(rowOf(kQuantities[panel], point.key, point.value, int{graph == panels_[panel].present}));
    }
  }
  return rows;
}

}  // namespace warpdial::ui
