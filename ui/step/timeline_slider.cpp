#include "ui/step/timeline_slider.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include "engine/debug/moments.h"
#include "engine/debug/step_frame.h"
#include "ui/model/qt_text.h"
#include "ui/shell/fonts.h"
#include "ui/shell/theme.h"

namespace warpdial::ui {
namespace {

// In pixels, with no zoom.
constexpr int kTimelineHeight = 36;
constexpr int kTimelineInset = 12;
constexpr int kTimelineHandle = 8;
constexpr int kFaultMarkSize = 5;

}  // namespace

TimelineSlider::TimelineSlider(DebugModel& debug) : QSlider(Qt::Horizontal), debug_(&debug) {
  setObjectName("step-timeline");
  setAccessibleName("The block's steps");
  setFocusPolicy(Qt::StrongFocus);
  connect(this, &QSlider::valueChanged, this, [this](int moment) { debug_->seek(moment); });
}

QSize TimelineSlider::sizeHint() const { return {zoomed(120), zoomed(kTimelineHeight)}; }

void TimelineSlider::showStep() {
  const debug::StepFrame* frame = debug_->frame();
  const auto timeline = frame != nullptr ? frame->timeline : nullptr;
  if (timeline != timeline_ || breakpoints_ != debug_->breakpoints()) {
    timeline_ = timeline;
    breakpoints_ = debug_->breakpoints();
    stops_.clear();
    for (uint32_t step = 0; timeline && !breakpoints_.empty() && step < timeline->end(); ++step) {
      if (stopsAt(*timeline, step, breakpoints_)) stops_.push_back(step);
    }
  }
  const QSignalBlocker blocker(this);
  setMaximum(timeline ? static_cast<int>(timeline->end()) : 0);
  setPageStep(std::max(1, maximum() / 10));
  setValue(static_cast<int>(debug_->moment()));
  update();
}

double TimelineSlider::placeOf(uint32_t moment) const {
  const int inset = zoomed(kTimelineInset);
  return inset + (width() - 2.0 * inset) * moment / std::max(1, maximum());
}

uint32_t TimelineSlider::momentAt(double x) const {
  const int inset = zoomed(kTimelineInset);
  const double share = std::clamp((x - inset) / std::max(1, width() - 2 * inset), 0.0, 1.0);
  return static_cast<uint32_t>(std::lround(share * maximum()));
}

std::vector<double> TimelineSlider::spread(const std::vector<uint32_t>& moments, int pixels) const {
  std::vector<double> places;
  for (const uint32_t moment : moments) {
    const double x = placeOf(moment);
    if (places.empty() || x - places.back() >= pixels) places.push_back(x);
  }
  return places;
}

void TimelineSlider::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = themeOf(*this);
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  const double middle = height() / 2.0;
  const double now = placeOf(value());
  const auto drawTrack = [&](double to, const QColor& colour) {
    painter.setPen(QPen(colour, zoomed(4), Qt::SolidLine, Qt::RoundCap));
    painter.drawLine(QPointF(placeOf(0), middle), QPointF(to, middle));
  };
  drawTrack(width() - zoomed(kTimelineInset), theme.faded(theme.rule, 0.8));
  if (!timeline_) return;
  drawTrack(now, theme.accent);

  // Where barriers are too many to tell apart, they must not hide the track.
  const std::vector<double> barriers = spread(timeline_->barriers, zoomed(4));
  const bool isCrowded = std::ssize(barriers) * zoomed(12) > width();
  const int reach = zoomed(isCrowded ? 5 : 8);
  for (const double x : barriers)
    painter.fillRect(QRectF(std::round(x) - 1, middle - reach, isCrowded ? 1 : 2, 2 * reach),
                     theme.faded(theme.muted, 0.8));

  painter.setPen(Qt::NoPen);
  painter.setBrush(theme.bad);
  for (const double x : spread(stops_, zoomed(3)))
    painter.drawEllipse(QPointF(x, middle + zoomed(13)), zoomed(3), zoomed(3));
  const double size = zoomed(kFaultMarkSize);
  for (const DebugModel::FaultMark& mark : debug_->faultMarks()) {
    const QPointF tip(placeOf(mark.moment), middle - zoomed(kTimelineHandle + 1));
    painter.setBrush(mark.finding.isError() ? theme.bad : theme.warning);
    painter.drawPolygon(QPolygonF({tip, tip + QPointF(-size, -1.6 * size), tip + QPointF(size, -1.6 * size)}));
  }

  painter.setPen(QPen(theme.accent, zoomed(2)));
  painter.setBrush(hasFocus() ? theme.faded(theme.accent, 0.3) : theme.paper);
  painter.drawEllipse(QPointF(now, middle), zoomed(kTimelineHandle), zoomed(kTimelineHandle));
}

const DebugModel::FaultMark* TimelineSlider::faultAt(QPoint point) const {
  if (point.y() > height() / 2 - zoomed(kTimelineHandle - 2)) return nullptr;
  for (const DebugModel::FaultMark& mark : debug_->faultMarks()) {
    if (std::abs(placeOf(mark.moment) - point.x()) <= zoomed(kFaultMarkSize + 2)) return &mark;
  }
  return nullptr;
}

QString TimelineSlider::tipAt(QPoint point) const {
  if (const DebugModel::FaultMark* mark = faultAt(point)) return qs(mark->finding.message);
  const uint32_t moment = momentAt(point.x());
  if (moment >= timeline_->end()) return "The end";
  const debug::BlockStep& step = timeline_->steps[moment];
  return qformat("Step {}: line {}{}, {}", grouped(moment + 1), step.line, step.isBarrier ? ", a barrier" : "",
                 counted(step.threads, "thread"));
}

bool TimelineSlider::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip || !timeline_) return QSlider::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QToolTip::showText(help->globalPos(), plainTip(tipAt(help->pos())), this);
  return true;
}

void TimelineSlider::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton) return;
  if (const DebugModel::FaultMark* mark = faultAt(event->pos())) {
    debug_->goToFinding(mark->finding);
    return;
  }
  setSliderDown(true);
  mouseMoveEvent(event);
}

void TimelineSlider::mouseMoveEvent(QMouseEvent* event) {
  if (isSliderDown()) setValue(static_cast<int>(momentAt(event->position().x())));
}

void TimelineSlider::mouseReleaseEvent(QMouseEvent* /*event*/) { setSliderDown(false); }

}  // namespace warpdial::ui
