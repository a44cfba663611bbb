#include "ui/files/run_timeline.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>
#include <cmath>

#include "ui/model/launch_rows.h"
#include "ui/model/qt_text.h"
#include "ui/shell/verdict_colours.h"

namespace warpdial::ui {
namespace {

constexpr int kMostKernelRows = 5;
constexpr double kNarrowestBar = 3;
constexpr Names<TransferRecord::Kind, 4> kTransferLabels{
    {"Copy to the device", "Copy to the host", "Copy on the device", "Fill"}};

int urgencyOf(const LaunchRecord& launch) {
  if (launch.verdict == LaunchVerdict::Errors) return 2;
  return launchVerdictText(launch).hasWarnings || launch.verdict == LaunchVerdict::Incomplete ? 1 : 0;
}

/// 1, 2 or 5 times a power of ten, and at least `least`.
double roundStep(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

/// With as many digits as tell it from the next tick.
QString timeTickLabel(double microseconds, double step, double largest) {
  double unit = 1;
  const char* name = "µs";
  if (largest >= 1e3) std::tie(unit, name) = std::pair(1e3, "ms");
  if (largest >= 1e6) std::tie(unit, name) = std::pair(1e6, "s");
  const int digits = std::max(0, static_cast<int>(std::ceil(-std::log10(step / unit) - 1e-9)));
  return qformat("{:.{}f} {}", std::abs(microseconds) / unit, digits, name);
}

}  // namespace

RunTimeline::RunTimeline(ProgramModel& program) : program_(&program) {
  setObjectName("run-timeline");
  setAccessibleName("Timeline of the launches");
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  setMouseTracking(true);
  connect(&program, &ProgramModel::changed, this, qOverload<>(&QWidget::update));
}

void RunTimeline::showRun() {
  if (std::exchange(run_, program_->run()) == run_) return;
  listBars();
  if (!program_->isRunning() || bars_.empty()) isZoomed_ = false;
  if (!isZoomed_) showSpan(first_, last_ - first_);
  updateGeometry();
  update();
}

void RunTimeline::listBars() {
  bars_.clear();
  rowNames_.clear();
  if (!run_) return;
  std::map<std::string_view, int> rows;
  const bool allFit = std::ssize(run_->kernels) <= kMostKernelRows;
  for (const KernelTotals& totals : run_->kernels) {
    const bool hasOwnRow = allFit || rowNames_.size() < kMostKernelRows - 1;
    rows[totals.kernel] = static_cast<int>(rowNames_.size());
    if (hasOwnRow) rowNames_ << qs(shortKernelName(totals.kernel));
  }
  if (!allFit) rowNames_ << qformat("{} other kernels", run_->kernels.size() - rowNames_.size());
  for (const auto& launch : run_->launches)
    bars_.push_back({.row = rows[launch->kernel],
                     .start = launch->startMicroseconds,
                     .end = launch->startMicroseconds + microsecondsOf(*launch).value_or(0),
                     .launch = launch.get(),
                     .urgency = urgencyOf(*launch)});
  for (const TransferRecord& transfer : run_->transfers)
    bars_.push_back({.row = static_cast<int>(rowNames_.size()),
                     .start = transfer.startMicroseconds,
                     .end = transfer.startMicroseconds + transfer.microseconds,
                     .transfer = &transfer});
  if (!run_->transfers.empty()) rowNames_ << "copies and fills";
  if (bars_.empty()) return;
  std::ranges::stable_sort(bars_, {}, &Bar::urgency);
  first_ = std::ranges::min(bars_, {}, &Bar::start).start;
  last_ = std::max(first_ + 1e-3, std::ranges::max(bars_, {}, &Bar::end).end);
}

void RunTimeline::showSpan(double start, double length) {
  const double whole = std::max(last_ - first_, 1e-3);
  length_ = std::clamp(length, std::min(whole, 0.1), whole);
  start_ = std::clamp(start, first_, first_ + (whole - length_));
  isZoomed_ = length_ < whole;
  update();
}

QSize RunTimeline::sizeHint() const { return {300, (static_cast<int>(rowNames_.size()) + 1) * rowHeight() + 10}; }

QRect RunTimeline::plotArea() const {
  int names = fontMetrics().horizontalAdvance("Time, estimated");
  for (const QString& name : rowNames_) names = std::max(names, fontMetrics().horizontalAdvance(name.left(60)));
  const int left = std::min(names + 24, width() / 3);
  return {left, 5, std::max(1, width() - left - 10), static_cast<int>(rowNames_.size()) * rowHeight()};
}

QRectF RunTimeline::areaOf(const Bar& bar, const QRect& plot) const {
  // A bar that is far out of sight must not overflow the painter's numbers.
  const auto xOf = [&](double time) {
    return plot.left() + std::clamp((time - start_) / length_, -1.0, 2.0) * (plot.width() - kNarrowestBar);
  };
  const double left = xOf(bar.start);
  const int height = rowHeight();
  return {left, plot.top() + bar.row * height + 2.0, std::max(kNarrowestBar, xOf(bar.end) - left - 1), height - 4.0};
}

QRectF RunTimeline::areaOf(uint64_t launch) const {
  const auto found =
      std::ranges::find_if(bars_, [&](const Bar& bar) { return bar.launch != nullptr && bar.launch->index == launch; });
  if (found == bars_.end()) return {};
  return areaOf(*found, plotArea());
}

const RunTimeline::Bar* RunTimeline::barAt(QPointF point) const {
  const QRect plot = plotArea();
  if (!plot.contains(point.toPoint())) return nullptr;
  const Bar* found = nullptr;
  for (const Bar& bar : bars_) {
    if (areaOf(bar, plot).adjusted(-1, -2, 1, 2).contains(point)) found = &bar;
  }
  return found;
}

void RunTimeline::paintAxes(QPainter& painter, const QRect& plot) const {
  const Theme& theme = themeOf(*this);
  const auto writeName = [&](int row, const QString& name) {
    const QRect area(6, plot.top() + row * rowHeight(), plot.left() - 12, rowHeight());
    painter.drawText(area, Qt::AlignVCenter, fontMetrics().elidedText(name, Qt::ElideRight, area.width()));
  };
  painter.setPen(theme.ink);
  for (int row = 0; row < rowNames_.size(); ++row) writeName(row, rowNames_[row]);
  painter.setPen(theme.muted);
  writeName(static_cast<int>(rowNames_.size()), qformat("Time, {}", timeOriginOf(*run_, program_->isSavedRun())));
  const double step = roundStep(length_ * 5 * rowHeight() / plot.width());
  for (auto tick = static_cast<int64_t>(std::ceil(start_ / step)); tick * step <= start_ + length_; ++tick) {
    const int x = plot.left() + qRound((tick * step - start_) / length_ * (plot.width() - kNarrowestBar));
    painter.fillRect(x, plot.top(), 1, plot.height() + 3, theme.faded(theme.rule, 0.6));
    const QString label = timeTickLabel(tick * step, step, start_ + length_);
    const int room = fontMetrics().horizontalAdvance(label);
    const int left = std::max(x - room / 2, plot.left() - 4);
    if (left + room < width())
      painter.drawText(QRect(left, plot.bottom() + 1, room, rowHeight()), Qt::AlignCenter, label);
  }
}

void RunTimeline::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = themeOf(*this);
  QPainter painter(this);
  painter.setBrush(theme.paper);
  painter.setPen(theme.rule);
  painter.drawRect(rect().adjusted(0, 0, -1, -1));
  if (bars_.empty()) return;
  const QRect plot = plotArea();
  paintAxes(painter, plot);
  painter.setClipRect(plot.adjusted(-2, -2, 2, 2));
  const std::array colours{theme.accent, theme.warning, theme.bad};
  for (const Bar& bar : bars_) {
    QColor colour = colours.at(bar.urgency);
    if (bar.launch == nullptr || (bar.urgency == 0 && bar.launch->verdict != LaunchVerdict::Clean))
      colour = theme.faded(theme.muted, 0.6);
    painter.fillRect(areaOf(bar, plot), colour);
  }
  if (const auto shown = program_->shownLaunch(); shown && !areaOf(*shown).isEmpty()) {
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(theme.ink, 2));
    painter.drawRect(areaOf(*shown));
  }
}

QString RunTimeline::helpAt(QPointF point) const {
  const Bar* bar = barAt(point);
  if (bar == nullptr) return "Click a launch to open it. The wheel zooms, and a drag moves along";
  const std::string_view origin = timeOriginOf(*run_, program_->isSavedRun());
  if (bar->launch != nullptr) return qs(describeLaunchRecord(*bar->launch, origin));
  const TransferRecord& transfer = *bar->transfer;
  return qformat("{}: {}, stream {}\n{} {}", kTransferLabels[transfer.kind], formatBytes(transfer.bytes),
                 transfer.stream, formatDuration(transfer.microseconds), origin);
}

bool RunTimeline::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QWidget::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QToolTip::showText(help->globalPos(), plainTip(helpAt(help->pos())), this);
  return true;
}

void RunTimeline::wheelEvent(QWheelEvent* event) {
  const QRect plot = plotArea();
  const double share = std::clamp((event->position().x() - plot.left()) / plot.width(), 0.0, 1.0);
  const double pointed = start_ + share * length_;
  showSpan(start_, length_ * std::exp2(-event->angleDelta().y() / 180.0));
  showSpan(pointed - share * length_, length_);
}

void RunTimeline::mousePressEvent(QMouseEvent* event) {
  pressedAt_ = event->position();
  startAtPress_ = start_;
  isDragging_ = false;
}

void RunTimeline::mouseMoveEvent(QMouseEvent* event) {
  if (!event->buttons().testFlag(Qt::LeftButton)) {
    const Bar* bar = barAt(event->position());
    setCursor(bar != nullptr && bar->launch != nullptr ? Qt::PointingHandCursor : Qt::ArrowCursor);
    return;
  }
  const double moved = event->position().x() - pressedAt_.x();
  if (std::abs(moved) >= QApplication::startDragDistance()) isDragging_ = true;
  if (isDragging_) showSpan(startAtPress_ - moved / plotArea().width() * length_, length_);
}

void RunTimeline::mouseReleaseEvent(QMouseEvent* event) {
  const Bar* bar = barAt(event->position());
  if (event->button() == Qt::LeftButton && !isDragging_ && bar != nullptr && bar->launch != nullptr)
    program_->pick(bar->launch->index);
}

}  // namespace warpdial::ui
