// A figure's axes, their ticks, and the keys to its colours.
#include "ui/model/qt_text.h"
#include "ui/plot/figure.h"

namespace warpdial::ui {
namespace {

/// Of the ticks that it is given, shows as many as fit along its axis as that has been laid out.
class FittingTicker : public QCPAxisTickerText {
 public:
  FittingTicker(const QCPAxis* axis, int mostPixels) : axis_(axis), mostPixels_(mostPixels) {}

  int leastApart = 0;       ///< In pixels, to keep a long axis quiet.
  bool endsOnLast = false;  ///< As in 0, 8, 16, 24, 31.

 protected:
  QVector<double> createTickVector(double /*tickStep*/, const QCPRange& range) override {
    const bool isHorizontal = axis_->orientation() == Qt::Horizontal;
    const int length = isHorizontal ? axis_->axisRect()->width() : axis_->axisRect()->height();
    const double pixelsPerUnit = std::min(length, mostPixels_) / range.size();
    const QFontMetricsF metrics(axis_->tickLabelFont());
    const QList<double> positions = mTicks.keys();
    const auto room = [&](qsizetype tick) {
      if (!isHorizontal) return 1.15 * axis_->tickLabelFont().pixelSize();
      double width = 8;
      for (const QChar letter : mTicks.value(positions[tick])) width += metrics.horizontalAdvance(letter);
      return width;
    };
    const auto areApart = [&](qsizetype one, qsizetype next, int least) {
      const double apart = (positions[next] - positions[one]) * pixelsPerUnit;
      return apart >= least && 2 * apart >= room(one) + room(next);
    };
    const qsizetype evenlySpaced = positions.size() - (endsOnLast ? 1 : 0);
    const auto fits = [&](qsizetype step) {
      for (qsizetype i = step; i < evenlySpaced; i += step) {
        if (!areApart(i - step, i, leastApart)) return false;
      }
      return true;
    };
    qsizetype step = 1;
    while (!fits(step)) step *= 2;
    QVector<double> shown;
    for (qsizetype i = 0; i < evenlySpaced; i += step) shown << positions[i];
    if (endsOnLast && areApart((shown.size() - 1) * step, evenlySpaced, leastApart / 2)) shown << positions.back();
    return shown;
  }

 private:
  const QCPAxis* axis_;
  int mostPixels_;
};

}  // namespace

void Figure::styleAxes(QCPAxisRect* axes) const {
  axes->setMinimumMargins(QMargins(0, 3, 4, 0));
  axes->setMinimumSize(12, 12);
  for (QCPAxis* axis : axes->axes()) {
    axis->setBasePen(Qt::NoPen);
    axis->setTickPen(Qt::NoPen);
    axis->setTickLength(0, 0);
    axis->setSubTicks(false);
    axis->setSubTickLength(0, 0);
    axis->setTickLabelFont(plotFont(scaled(10)));
    axis->setTickLabelColor(theme().muted);
    axis->setTickLabelPadding(axis->orientation() == Qt::Horizontal ? 3 : 5);
    axis->setLabelFont(plotFont(scaled(11)));
    axis->setLabelColor(theme().muted);
    axis->setLabelPadding(axis->orientation() == Qt::Horizontal ? 1 : 3);
    axis->setPadding(0);
    axis->grid()->setVisible(false);
  }
}

void Figure::styleValueAxes(QCPAxis* x, QCPAxis* y) const {
  x->setBasePen(QPen(theme().rule));
  y->grid()->setVisible(true);
  y->grid()->setPen(QPen(theme().edge));
  y->grid()->setZeroLinePen(Qt::NoPen);
}

QCPScatterStyle Figure::presentMarker() const {
  return {QCPScatterStyle::ssCircle, QPen(theme().accent, 2), theme().paper, 10};
}

LegendEntry Figure::costScale(const QString& label) const {
  LegendEntry scale{.label = label};
  for (unsigned times = 1; times <= kWarpSize; times *= 2)
    scale.swatches.push_back({.fill = theme().ofCost(times), .text = QString::number(times)});
  return scale;
}

void Figure::fitBarChartTicks() { xAxis->ticker()->setTickCount(plotArea().width() < 400 ? 2 : 5); }

void Figure::setTicks(QCPAxis* axis, const std::vector<Tick>& ticks, int pixels) {
  const auto ticker = QSharedPointer<FittingTicker>::create(axis, pixels);
  for (const Tick& tick : ticks) ticker->addTick(tick.position, tick.label);
  axis->setTicker(ticker);
}

void Figure::setCellAxis(QCPAxis* axis, const QString& label, uint64_t count, int pixels, uint64_t first) {
  axis->setLabel(label);
  axis->setRange(static_cast<double>(first), static_cast<double>(first + count));
  axis->setRangeReversed(axis->orientation() == Qt::Vertical);
  const auto ticker = QSharedPointer<FittingTicker>::create(axis, pixels);
  const auto add = [&](uint64_t cell) { ticker->addTick(static_cast<double>(cell) + 0.5, qs(grouped(cell))); };
  for (uint64_t cell = 0; cell < count; cell += std::bit_ceil(divideUp(count, 16))) add(first + cell);
  if (count > 16) {
    add(first + count - 1);
    ticker->endsOnLast = true;
    ticker->leastApart = axis->orientation() == Qt::Horizontal ? 56 : 28;
  }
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

}  // namespace warpdial::ui
