#include "ui/views/speedup_view.h"

#include <thread>

#include "ui/model/qt_text.h"

namespace warpdial::ui {

SpeedupView::SpeedupView(const Look& look) : Figure(look), even_(addGraph()), kernel_(addGraph()), whole_(addGraph()) {
  styleValueAxes(xAxis, yAxis);
  yAxis->setLabel("Times as fast");
  even_->setPen(QPen(theme().muted, 1, Qt::DashLine));
  kernel_->setPen(QPen(theme().accent, 2));
  kernel_->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssDisc, 5));
  whole_->setPen(QPen(theme().bad, 2));
  whole_->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssDiamond, theme().bad, theme().paper, 7));
}

// Both axes hold logarithms.
void SpeedupView::build() {
  for (QCPGraph* line : {even_, kernel_, whole_}) line->data()->clear();
  setTexts("CPU against GPU", {});
  const auto& study = scene().studies.speedup;
  if (!study || study->points.empty()) {
    if (study && study->finished) {
      showInstead(qformat("Nothing to compare: {}.", study->problem));
    } else {
      showInstead(awaiting("Measuring…"));
    }
    return;
  }
  const Knob& knob = *scene().result->plan.manifest->sizeKnob();
  std::vector<Tick> ticks;
  QCPRange range(0, 0);
  std::string last;
  for (const Speedup::Point& point : study->points) {
    const double x = std::log2(point.size);
    const auto add = [&](QCPGraph* line, double microseconds) {
      line->addData(x, std::log10(point.cpuMicroseconds / microseconds));
      range.expand(std::log10(point.cpuMicroseconds / microseconds));
      return fmt::format("{}×", trim(formatQuantity(point.cpuMicroseconds / microseconds, "")));
    };
    ticks.push_back({.position = x, .label = tickLabel(knob, point.size)});
    last = fmt::format("At {} = {}: {} as fast", knob.id, tickLabel(knob, point.size).toStdString(),
                       add(kernel_, point.gpu.time.microseconds));
    if (point.transferMicroseconds)
      last += fmt::format(", and {} with transfers",
                          add(whole_, point.gpu.time.microseconds + *point.transferMicroseconds));
  }
  xAxis->setLabel(qformat("{} ({})", knob.label, knob.id));
  xAxis->setRange(ticks.front().position - 0.5, ticks.back().position + 0.5);
  setTicks(xAxis, ticks);
  setLogAxis(yAxis, range.lower - 0.3, range.upper + 0.3);
  even_->setData({xAxis->range().lower, xAxis->range().upper}, {0, 0});
  setTexts("CPU against GPU",
           qformat("{}\nThe GPU's times are {}. The transfers are from pinned memory, and {}.", last,
                   kOriginNames[study->points.back().gpu.origin],
                   study->usesEarlierKernels ? "were timed apart, by an earlier Warpdial" : "are timed apart"));
  setLegend({{.label = "kernel alone", .line = kernel_->pen(), .marker = kernel_->scatterStyle()},
             {.label = "with transfers", .line = whole_->pen(), .marker = whole_->scatterStyle()},
             {.label = "as fast as the CPU", .line = even_->pen()}});
}

std::string SpeedupView::provenance() const {
  const auto& study = scene().studies.speedup;
  if (!study || study->points.empty()) return {};
  return fmt::format("{}; OpenMP measured on this CPU's {}", describeOrigin(study->points.front().gpu),
                     counted(std::thread::hardware_concurrency(), "thread"));
}

Table SpeedupView::table() const {
  Table rows{{"size", "cpu_microseconds", "gpu_microseconds", "transfer_microseconds", "origin", "device"}};
  const auto& study = scene().studies.speedup;
  if (!study) return rows;
  for (const Speedup::Point& point : study->points) {
    std::string transfer;
    if (point.transferMicroseconds) transfer = rowOf(*point.transferMicroseconds)[0];
    rows.push_back(rowOf(point.size, point.cpuMicroseconds, point.gpu.time.microseconds, transfer,
                         kOriginNames[point.gpu.origin], point.gpu.device));
  }
  return rows;
}

}  // namespace warpdial::ui
