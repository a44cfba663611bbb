// A figure's behaviour on screen: its zoom, the mouse, the keyboard and tooltips.
#include <QToolTip>

#include "ui/model/qt_text.h"
#include "ui/plot/figure.h"
#include "ui/shell/glossary.h"

namespace warpdial::ui {

void Figure::setZoom(double zoom) {
  zoom_ = zoom;
  fitViewport();
}

/// A zoomed figure is laid out smaller, and painted enlarged.
void Figure::fitViewport() {
  const double ratio = zoom_ * devicePixelRatioF();
  setBufferDevicePixelRatio(ratio);
  setPlottingHint(QCP::phCacheLabels, ratio == std::round(ratio));  // A cached label is smeared between whole pixels.
  setViewport(QRect(QPoint(), size() / zoom_));
  present(scene_);
  update();
}

void Figure::resizeEvent(QResizeEvent* /*event*/) { fitViewport(); }

void Figure::paintEvent(QPaintEvent* /*event*/) {
  if (!qFuzzyCompare(bufferDevicePixelRatio(), zoom_ * devicePixelRatioF())) fitViewport();  // It is on another screen.
  QCPPainter painter(this);
  painter.fillRect(rect(), theme().paper);
  painter.scale(zoom_, zoom_);
  draw(&painter);
  if (!hasFocus()) return;
  painter.setPen(QPen(palette().highlight(), 2));
  painter.drawRect(viewport().adjusted(1, 1, -1, -1));
  if (!cursor_ || !axes_->realVisibility()) return;
  painter.setAntialiasing(true);
  for (const QPen& pen : {QPen(theme().paper, 4), QPen(theme().ink, 2)}) {
    painter.setPen(pen);
    painter.drawEllipse(pixelAt(*cursor_), 6, 6);
  }
}

std::optional<QPointF> Figure::coordinatesAt(const QCPAxisRect* axes, QPoint pixel) {
  if (!axes->realVisibility() || !axes->rect().contains(pixel)) return std::nullopt;
  const auto along = [&](QCPAxis::AxisType side, int at) {
    const QCPAxis* axis = axes->axis(side);
    return std::clamp(axis->pixelToCoord(at), axis->range().lower,
                      std::nextafter(axis->range().upper, axis->range().lower));
  };
  return QPointF(along(QCPAxis::atBottom, pixel.x()), along(QCPAxis::atLeft, pixel.y()));
}

QPoint Figure::pixelAt(QPointF at) const {
  return QPointF(xAxis->coordToPixel(at.x()), yAxis->coordToPixel(at.y())).toPoint();
}

QString Figure::helpAt(QPoint pixel) const {
  if (!scene_.result) return {};
  if (const auto at = coordinatesAt(axes_, pixel)) return plainTip(tooltipAt(*at));
  for (const Paragraph* paragraph : {caption_, title_, summary_, footer_}) {
    if (!paragraph->outerRect().contains(pixel)) continue;
    if (paragraph->isCut()) return plainTip(paragraph->text()) + glossaryTip(paragraph->text());
    return glossaryTip(paragraph->text());
  }
  if (const QString tip = tooltipBeside(pixel); !tip.isEmpty()) return plainTip(tip);
  QStringList words;
  if (legend_->outerRect().contains(pixel)) {
    for (const LegendEntry& entry : legend_->entries()) words << entry.label;
  } else if (axes_->realVisibility() && axes_->outerRect().contains(pixel)) {
    if (pixel.y() > axes_->bottom()) {
      words << xAxis->label();
    } else if (pixel.x() < axes_->left()) {
      words << yAxis->label();
    } else {
      words << yAxis2->label();
    }
  }
  return glossaryTip(words.join(' '));
}

bool Figure::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QCustomPlot::event(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  QToolTip::showText(help->globalPos(), helpAt(help->pos() / zoom_), this);
  return true;
}

void Figure::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::LeftButton && scene_.result) clickAt(event->pos() / zoom_);
}

std::vector<QPointF> Figure::cursorStops() const {
  std::vector<QPointF> stops;
  for (const Cell& cell : cells()) {
    if (cell.fill.isValid()) stops.push_back(cell.area.center());
  }
  return stops;
}

/// Moves the cursor to the nearest stop in that direction, favouring those straight ahead. With no cursor yet, it
/// goes to the stop that is nearest to the top left corner.
void Figure::moveCursor(QPoint direction) {
  std::optional<QPointF> nearest;
  double least = std::numeric_limits<double>::max();
  const auto toPixel = [&](QPointF at) { return QPointF(xAxis->coordToPixel(at.x()), yAxis->coordToPixel(at.y())); };
  QPointF start = axes_->topLeft();
  if (cursor_) start = toPixel(*cursor_);
  for (const QPointF stop : cursorStops()) {
    const QPointF offset = toPixel(stop) - start;
    double distance = offset.manhattanLength();
    if (cursor_) {
      const double ahead = QPointF::dotProduct(offset, direction);
      if (ahead < 0.1) continue;
      const double sideways = distance - ahead;
      distance = ahead + 4 * sideways;
    }
    if (distance >= least) continue;
    least = distance;
    nearest = stop;
  }
  if (!nearest) return;
  cursor_ = nearest;
  QString text;
  if (const auto at = coordinatesAt(axes_, pixelAt(*nearest))) text = tooltipAt(*at);
  setAccessibleDescription(text);
  QToolTip::showText(mapToGlobal(pixelAt(*nearest) * zoom_), plainTip(text), this);
  update();
}

void Figure::keyPressEvent(QKeyEvent* event) {
  const std::map<int, QPoint> directions{
      {Qt::Key_Left, {-1, 0}}, {Qt::Key_Right, {1, 0}}, {Qt::Key_Up, {0, -1}}, {Qt::Key_Down, {0, 1}}};
  const bool drawn = scene_.result && axes_->realVisibility();
  if (const auto direction = directions.find(event->key()); drawn && direction != directions.end()) {
    moveCursor(direction->second);
  } else if (drawn && cursor_ &&
             (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter || event->key() == Qt::Key_Space)) {
    clickAt(pixelAt(*cursor_));
  } else {
    QCustomPlot::keyPressEvent(event);
  }
}

}  // namespace warpdial::ui
