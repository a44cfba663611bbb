// Times the launches of tests/data/launches.csv on a GPU, and sets the estimates beside the stored times.
#include <fmt/core.h>

#include "benchmarks/benchmarks.h"
#include "engine/base/error.h"
#include "tests/support/launches.h"
#include "ui/model/qt_text.h"
#include "ui/plot/elements.h"
#include "ui/shell/theme.h"

namespace warpdial {
namespace {

using testing::Errors;

void addPoints(QCustomPlot& plot, const Errors& errors, const Profile& profile) {
  QCPGraph* points = plot.addGraph();
  points->setName(ui::qs(profile.name));
  points->setLineStyle(QCPGraph::lsNone);
  if (profile.id == defaultProfile().id) {
    points->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssCircle, ui::kLightTheme.accent, 7));
  } else {
    points->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssPlus, ui::kLightTheme.selected, 7));
  }
  for (const testing::Judged& judged : errors.launches) points->addData(judged.measured, judged.estimated);
}

void save(QCustomPlot& plot, const QString& path) {
  plot.rescaleAxes();
  QCPRange range = plot.xAxis->range().expanded(plot.yAxis->range());
  range = {range.lower / 1.5, range.upper * 1.5};
  for (const double factor : {1.0, 1.4, 0.6}) {
    QCPGraph* line = plot.addGraph();
    if (factor == 1) {
      line->setName("exact");
      line->setPen(QPen(ui::kLightTheme.muted, 1, Qt::SolidLine));
    } else {
      line->setName("40% off");
      line->setPen(QPen(ui::kLightTheme.muted, 1, Qt::DashLine));
    }
    line->setData({range.lower, range.upper}, {factor * range.lower, factor * range.upper});
    if (factor < 1) line->removeFromLegend();
  }
  for (QCPAxis* axis : {plot.xAxis, plot.yAxis}) {
    axis->setScaleType(QCPAxis::stLogarithmic);
    axis->setTicker(QSharedPointer<QCPAxisTickerLog>::create());
    axis->setRange(range);
  }
  plot.xAxis->setLabel("Measured time of the kernels set aside (µs)");
  plot.yAxis->setLabel("Estimated time (µs)");
  plot.legend->setVisible(true);
  plot.axisRect()->insetLayout()->setInsetAlignment(0, Qt::AlignTop | Qt::AlignLeft);
  plot.savePng(path, 560, 480, 1.5);
}

}  // namespace

void timeLaunches(const std::string& folder) {
  Compiler compiler;
  Benchmarker benchmarker(openDevice({.onlyOwnCode = true}), compiler);
  if (!benchmarker.device().guarded) fail("the launches need a GPU: {}", benchmarker.device().whyNoGpu);
  for (const testing::TimedLaunch& launch : testing::readLaunches(folder)) {
    const Plan plan = launch.planFor(folder, benchmarker);
    const Measurement measured = benchmarker.measure(plan.manifest, plan.settings, {.measure = kQuickMeasure});
    std::string outcome = measured.message;
    if (measured.timing) outcome = fmt::format("{:.0f}", 1e3 * measured.timing->time.microseconds);
    fmt::print("{},{},{},{}\n", launch.file, launch.kernel, launch.knobs, outcome);
    std::fflush(stdout);
  }
}

void benchmarkEstimates(const std::string& folder) {
  const auto launches = testing::readLaunches(folder);
  QCustomPlot plot;
  for (const Profile& profile : storedProfiles()) {
    for (const bool setAside : {false, true}) {
      const Errors errors = testing::judgeEstimates(folder, launches, profile, setAside);
      if (errors.launches.empty()) continue;
      double longest = 0;
      for (const testing::Judged& judged : errors.launches) {
        longest = std::max(longest, judged.milliseconds);
        fmt::print("  {} {:<20} {:<36} measured {:8.1f} µs  estimated {:8.1f}  {:+4.0f}%  in {:.0f} ms\n", profile.id,
                   judged.launch->kernel, judged.launch->knobs, judged.measured, judged.estimated,
                   100 * (judged.estimated / judged.measured - 1), judged.milliseconds);
      }
      fmt::print(
          "{}, {} launches {}: median error {:.1f}% (target: 15%), 90th percentile {:.1f}% (40%), {:.1f}% of {} pairs "
          "in "
          "order (90%), {:.0f}% in the band, longest {:.0f} ms (200)\n",
          profile.id, errors.launches.size(), setAside ? "set aside" : "tuned on", 100 * errors.median,
          100 * errors.ninetieth, 100 * errors.ordered, errors.pairs, 100 * errors.inBand, longest);
      if (setAside) addPoints(plot, errors, profile);
    }
  }
  save(plot, "estimates.png");
}

}  // namespace warpdial
