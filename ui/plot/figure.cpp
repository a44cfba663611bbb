#include "ui/plot/figure.h"

#include "ui/model/qt_text.h"
#include "ui/model/verdict_text.h"

namespace warpdial::ui {
namespace {

/// The sizes that depend on a figure's medium. All are in pixels, but for the count of lines.
struct PageSizes {
  int titleFont = 13;
  int summaryFont = 11;
  int footerFont = 10;
  int leastSummaryLines = 1;
  int margin = 8;
  int rowSpacing = 2;
  int menuButtonWidth = 0;     ///< Kept free to the right of the title.
  int heightAroundAxes = 185;  ///< Roughly what the texts, the legend and the labels take.
};

PageSizes pageSizesFor(Medium medium) {
  if (medium == Medium::Screen) return {.leastSummaryLines = 2, .menuButtonWidth = 16, .heightAroundAxes = 135};
  if (medium == Medium::Export)
    return {.titleFont = 17, .summaryFont = 13, .footerFont = 11, .margin = 16, .rowSpacing = 6};
  return {};
}

}  // namespace

Figure::Figure(const Look& look)
    : look_(look),
      title_(new Paragraph(this, plotFont(pageSizesFor(medium()).titleFont, true), theme().ink)),
      summary_(new Paragraph(this, plotFont(pageSizesFor(medium()).summaryFont), theme().ink,
                             pageSizesFor(medium()).leastSummaryLines)),
      body_(new QCPLayoutGrid),
      axes_(axisRect()),
      cells_(new Cells(axes_, theme())),
      filler_(new QCPLayoutElement(this)),
      legend_(new Legend(this, theme())),
      footer_(new Paragraph(this, plotFont(pageSizesFor(medium()).footerFont), theme().muted)) {
  QCPLayoutGrid* page = plotLayout();
  page->take(axes_);
  page->simplify();
  const PageSizes sizes = pageSizesFor(medium());
  page->setMargins(QMargins(sizes.margin, sizes.margin, sizes.margin, sizes.margin));
  page->setRowSpacing(sizes.rowSpacing);
  setBackground(theme().paper);
  title_->setAutoMargins(QCP::msNone);
  title_->setMargins(QMargins(0, 0, sizes.menuButtonWidth, 0));

  int row = 0;
  for (QCPLayoutElement* element :
       std::initializer_list<QCPLayoutElement*>{title_, summary_, body_, filler_, legend_, footer_}) {
    page->addElement(row++, 0, element);
  }
  page->setRowStretchFactor(3, 1e-4);
  body_->addElement(0, 0, axes_);
  styleAxes(axes_);
  axes_->setVisible(false);
  setPlottingHint(QCP::phFastPolylines);
  setPlottingHint(QCP::phImmediateRefresh, false);  // The plots of one update reach the screen together.
  setLocale(QLocale(QLocale::English));
  setFocusPolicy(Qt::TabFocus);
}

void Figure::styleAxes(QCPAxisRect* axes) const {
  axes->setMinimumMargins(QMargins(2, 3, 6, 2));
  for (QCPAxis* axis : axes->axes()) {
    axis->setBasePen(Qt::NoPen);
    axis->setTickPen(QPen(theme().rule));
    axis->setTickLength(0, 3);
    axis->setSubTicks(false);
    axis->setTickLabelFont(plotFont(10));
    axis->setTickLabelColor(theme().muted);
    axis->setTickLabelPadding(2);
    axis->setLabelFont(plotFont(11));
    axis->setLabelColor(theme().ink);
    axis->setLabelPadding(2);
    axis->setPadding(0);
    axis->grid()->setVisible(false);
  }
}

void Figure::styleValueAxes(QCPAxis* x, QCPAxis* y) const {
  x->setBasePen(QPen(theme().rule));
  y->grid()->setVisible(true);
  y->grid()->setPen(QPen(theme().empty));
  y->grid()->setZeroLinePen(Qt::NoPen);
}

QCPScatterStyle Figure::presentMarker() const {
  return {QCPScatterStyle::ssCircle, QPen(theme().selected, 2), Qt::NoBrush, 14};
}

LegendEntry Figure::costScale(const QString& label) const {
  LegendEntry scale{.label = label};
  for (unsigned times = 1; times <= kWarpSize; times *= 2)
    scale.swatches.push_back({.fill = theme().ofCost(times), .text = QString::number(times)});
  return scale;
}

LegendEntry Figure::warpScale(const QString& label) const {
  const unsigned warps = scene_.launch().warpsPerBlock();
  LegendEntry scale{.label = label};
  if (warps > kWarpColours) scale.label += " (colours repeat)";
  for (unsigned warp = 0; warp < std::min(warps, kWarpColours); ++warp)
    scale.swatches.push_back({.fill = theme().ofWarp(warp), .text = QString::number(warp)});
  return scale;
}

void Figure::present(const Scene& scene) {
  scene_ = scene;
  if (!scene_.result) {
    if (isHidden() || !axes_->visible()) return;
    cells_->cells.clear();
    legend_->entries.clear();
    footer_->setText({});
    setTexts({}, {});
    showInstead("Nothing to show yet.");
    replot(rpQueuedReplot);
    return;
  }
  cells_->cells.clear();
  legend_->entries.clear();
  axes_->setVisible(true);
  build();
  if (const TraceReport& trace = scene_.result->trace;
      needsTrace && !trace.unfollowed.empty() && trace.accesses.empty()) {
    setTexts("Not traced", {});
    showInstead("The tracer cannot follow this kernel: see Findings.");
  }
  std::string footer = provenance();
  if (medium() != Medium::Screen) {
    const Plan& plan = scene_.result->plan;
    std::string experiment = scene_.describeExperiment();
    if (plan.manifest->isUsersCode()) experiment += fmt::format("; {}", dataLabel(*plan.manifest));
    footer = fmt::format("{}\n{}", experiment, footer);
  }
  footer_->setText(qs(footer));
  setAccessibleName(title());
  setAccessibleDescription(summary());
  if (medium() == Medium::Screen) replot(rpQueuedReplot);
}

std::string Figure::provenance() const {
  const Result& result = *scene_.result;
  const Dim3 grid = scene_.launch().grid;
  std::string text = fmt::format("Traced for {}, block {}", result.plan.profile.name,
                                 formatPosition(grid.position(result.trace.shownBlock), grid));
  if (result.trace.truncated || !result.trace.unfollowed.empty()) text += "; the trace was cut short";
  return text;
}

void Figure::setTexts(const QString& title, const QString& summary) {
  title_->setText(title);
  summary_->setText(summary);
}

void Figure::showInstead(const QString& message) {
  summary_->setText(message);
  axes_->setVisible(false);
}

QSize Figure::plotArea() const {
  return (viewport().size() - QSize(60, pageSizesFor(medium()).heightAroundAxes)).expandedTo(QSize(40, 40));
}

void Figure::fitBarChartTicks() { xAxis->ticker()->setTickCount(plotArea().width() < 400 ? 2 : 5); }

uint64_t Figure::baseAddressOf(const Site& site) const {
  if (site.region == kNoRegion) return 0;
  return scene_.result->trace.regions[site.region].base;
}

void Figure::setTicks(QCPAxis* axis, const std::vector<Tick>& ticks, int pixels) {
  const QFontMetrics metrics(axis->tickLabelFont());
  const auto room = [&](const Tick& tick) {
    if (axis->orientation() == Qt::Horizontal) return metrics.horizontalAdvance(tick.label) + 8;
    return metrics.height();
  };
  const auto fits = [&](size_t step) {
    for (size_t i = step; i < ticks.size(); i += step) {
      const double apart = (ticks[i].position - ticks[i - step].position) / axis->range().size() * pixels;
      if (2 * apart < room(ticks[i]) + room(ticks[i - step])) return false;
    }
    return true;
  };
  size_t step = 1;
  while (!fits(step)) step *= 2;
  const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
  for (size_t i = 0; i < ticks.size(); i += step) ticker->addTick(ticks[i].position, ticks[i].label);
  axis->setTicker(ticker);
}

void Figure::setLogAxis(QCPAxis* axis, double lower, double upper, int pixels) {
  axis->setRange(lower, upper);
  std::vector<Tick> ticks;
  for (int power = static_cast<int>(std::ceil(lower)); power <= upper; ++power) {
    ticks.push_back(
        {.position = static_cast<double>(power), .label = qs(formatQuantity(std::pow(10, power), "")).trimmed()});
  }
  setTicks(axis, ticks, pixels);
}

QString Figure::tickLabel(const Knob& knob, int64_t value) {
  if (!knob.choices.empty()) return qs(knob.format(value));
  constexpr std::array kSuffixes{"", "Ki", "Mi", "Gi", "Ti"};
  size_t suffix = 0;
  for (; knob.stops.back() > 4096 && value >= 1024 && value % 1024 == 0; ++suffix) value /= 1024;
  return qformat("{}{}", value, kSuffixes.at(suffix));
}

std::string Figure::describeOrigin(const std::optional<Timing>& timing) const {
  const Plan& plan = scene_.result->plan;
  if (!timing) return "No timing for " + plan.profile.name;
  if (timing->origin == Origin::Estimated) {
    std::string text = fmt::format("Estimated for {}", timing->device);
    if (!plan.profile.calibrated) text += ", not calibrated";
    return text;
  }
  const char* verb = timing->origin == Origin::Measured ? "Measured" : "Recorded";
  const char* cache = plan.experiment.warmCache ? "warm" : "cold";
  return fmt::format("{} on {}, {} L2", verb, timing->device, cache);
}

void Figure::setCellAxis(QCPAxis* axis, const QString& label, uint64_t count, int pixels) {
  axis->setLabel(label);
  axis->setRange(0, static_cast<double>(count));
  axis->setRangeReversed(axis->orientation() == Qt::Vertical);
  std::vector<Tick> ticks;
  for (uint64_t cell = 0; cell < count; cell += std::bit_ceil(divideUp(count, 32))) {
    ticks.push_back({.position = static_cast<double>(cell) + 0.5, .label = qs(grouped(cell))});
  }
  setTicks(axis, ticks, pixels);
}

}  // namespace warpdial::ui
