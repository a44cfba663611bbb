// The pipeline view's tooltips and clicks, and moving along a long run.
#include "ui/model/qt_text.h"
#include "ui/model/shown_lines.h"
#include "ui/views/pipeline_text.h"
#include "ui/views/pipeline_view.h"

namespace warpdial::ui {

/// Bars are thin, so the nearest in the row counts.
const PipelineBar* PipelineView::barAt(QPointF at) const {
  const PipelineBar* nearest = nullptr;
  double least = 0.4;
  for (const PipelineBar& bar : chart_.bars) {
    const QRectF area = areaOf(bar);
    if (area.isEmpty() || at.x() < area.left() - cyclesInPixel_ || at.x() > area.right() + cyclesInPixel_) continue;
    const double distance = std::max({0.0, area.top() - at.y(), at.y() - area.bottom()});
    const bool isHidden = bar.kind == PipelineBar::Kind::Work && area.width() < 2 * cyclesInPixel_;
    if (distance > least || isHidden) continue;
    least = distance;
    nearest = &bar;
  }
  return nearest;
}

QString PipelineView::tooltipAt(QPointF at) const {
  if (isOnScrollBar(at))
    return "The part of the run in sight. Drag it, turn the wheel, or press Page Down or Page Up.\n+ and − zoom.";
  const PipelineBar* bar = barAt(at);
  if (bar == nullptr) return {};
  return qs(describeBar(*scene().result, chart_, *bar));
}

void PipelineView::clickAt(QPoint pixel) {
  const auto at = coordinatesAt(mainAxes(), pixel);
  if (!at) return;
  if (isOnScrollBar(*at)) {
    pointAt(at, Qt::LeftButton);
    return;
  }
  const PipelineBar* bar = barAt(*at);
  if (bar == nullptr || bar->line == 0) return;
  Selection selection = choosingLine(scene(), bar->line);
  if (const PipelineEvent& event = log_->events[bar->event]; event.rank == log_->shownRank) selection.warp = event.warp;
  Q_EMIT selected(selection);
}

void PipelineView::pointAt(std::optional<QPointF> at, Qt::MouseButtons buttons) {
  if (at && buttons.testFlag(Qt::LeftButton) && isOnScrollBar(*at))
    moveTo((at->x() - start_) / length_ * chart_.end - length_ / 2);
}

void PipelineView::moveTo(double start) {
  start_ = start;
  redraw();
}

void PipelineView::wheelEvent(QWheelEvent* event) {
  constexpr double kAngleForWholeStretch = 720;
  if (!scene().result || !hasPicture() || event->modifiers().testFlag(Qt::ControlModifier)) {
    event->ignore();
    return;
  }
  moveTo(start_ - length_ * (event->angleDelta().x() + event->angleDelta().y()) / kAngleForWholeStretch);
}

void PipelineView::keyPressEvent(QKeyEvent* event) {
  const bool isOurs = scene().result && hasPicture() && !event->modifiers().testFlag(Qt::ControlModifier);
  switch (isOurs ? event->key() : 0) {
    case Qt::Key_PageDown: moveTo(start_ + 0.8 * length_); return;
    case Qt::Key_PageUp: moveTo(start_ - 0.8 * length_); return;
    case Qt::Key_Home: moveTo(0); return;
    case Qt::Key_End: moveTo(chart_.end); return;
    case Qt::Key_Plus:
    case Qt::Key_Equal: magnification_ *= 2; break;
    case Qt::Key_Minus: magnification_ /= 2; break;
    default: PointingFigure::keyPressEvent(event); return;
  }
  redraw();
}

}  // namespace warpdial::ui
