#include "ui/views/occupancy_view.h"

#include "ui/model/qt_text.h"

namespace warpdial::ui {

OccupancyView::OccupancyView(const Look& look) : Figure(look) {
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
    y->setRange(0, 106);
    y->setTickLabels(i == 0);
    panels_[i] = {.curve = addGraph(x, y), .present = addGraph(x, y)};
    panels_[i].curve->setPen(QPen(theme().accent, 1.5));
    panels_[i].curve->setLineStyle(QCPGraph::lsStepRight);
    panels_[i].present->setScatterStyle(presentMarker());
  }
  yAxis->setLabel("Occupancy (%)");
  body()->setColumnStretchFactor(0, 1.3);
}

void OccupancyView::build() {
  const Plan& plan = scene().result->plan;
  const Profile& profile = plan.profile;
  const KernelResources& resources = plan.kernel->resources;
  const Launch& launch = scene().launch();
  const uint64_t sharedBytes = resources.staticSharedBytes + launch.sharedBytes;
  draw(Threads, "Threads", profile.maxThreadsPerBlock, 32, static_cast<double>(launch.block.count()),
       [&](double threads) {
         return computeOccupancy(
             profile, resources,
             {.block = {std::max(1U, static_cast<uint32_t>(threads))}, .sharedBytes = launch.sharedBytes});
       });
  draw(Registers, "Registers", 256, 32, resources.registers, [&](double registers) {
    KernelResources changed = resources;
    changed.registers = std::min(static_cast<int>(registers), 255);
    return computeOccupancy(profile, changed, launch);
  });
  const uint64_t mostKib = profile.sharedBytesPerBlock / 1024;
  draw(Shared, "Shared (KiB)", static_cast<double>(mostKib), static_cast<int>(mostKib),
       static_cast<double>(sharedBytes) / 1024, [&](double kib) {
         return computeOccupancy(profile, {.registers = resources.registers, .barriers = resources.barriers},
                                 {.block = launch.block, .sharedBytes = static_cast<uint64_t>(kib * 1024)});
       });
  setTexts(qformat("Occupancy: {:.0f}%, limited by {}", 100 * plan.occupancy.fraction,
                   kLimiterNames[plan.occupancy.limitedBy]),
           qformat("An SM holds {}, {} of its {} warps\n{} a block, {} a thread, {} shared",
                   counted(plan.occupancy.blocksPerSm, "block"), plan.occupancy.warpsPerSm,
                   profile.maxThreadsPerSm / kWarpSize, counted(launch.block.count(), "thread"),
                   counted(resources.registers, "register"), formatBytes(sharedBytes)));
  setLegend({{.label = "if only this changed", .line = panels_[0].curve->pen()},
             {.label = "present", .marker = presentMarker()}});
}

void OccupancyView::draw(Panel panel, const QString& label, double last, int steps, double present,
                         const std::function<Occupancy(double)>& occupancyAt) {
  const Graphs& graphs = panels_[panel];
  graphs.curve->data()->clear();
  for (int step = 0; step <= steps; ++step)
    graphs.curve->addData(last * step / steps, 100 * occupancyAt(last * step / steps).fraction);
  graphs.present->setData({present}, {100 * scene().result->plan.occupancy.fraction});
  QCPAxis* axis = graphs.curve->keyAxis();
  axis->setLabel(label);
  axis->setRange(-0.13 * last, 1.13 * last);
  std::vector<Tick> ticks;
  const auto most = static_cast<unsigned>(last);
  for (unsigned value = 0; value <= most; value += std::bit_ceil(most) / 8)
    ticks.push_back({.position = static_cast<double>(value), .label = QString::number(value)});
  setTicks(axis, ticks, plotArea().width() / 3 - 15);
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
