#include "ui/views/pointing_figure.h"

namespace warpdial::ui {

PointingFigure::PointingFigure(const Look& look) : Figure(look) { isOfResultAlone = true; }

QSizeF PointingFigure::openCanvas() {
  const QSize roomOfLabels(scaled(44), scaled(32));
  const QSizeF size = QSizeF(plotArea() + roomOfLabels) * 100 / scaled(100);
  xAxis->setVisible(false);
  yAxis->setVisible(false);
  xAxis->setRange(0, size.width());
  yAxis->setRange(0, size.height());
  yAxis->setRangeReversed(true);
  return size;
}

QRectF PointingFigure::addTabs(const QStringList& names, QSizeF canvas) {
  constexpr double kTabHeight = 17;
  tabs_.clear();
  if (names.size() < 2 || medium() != Medium::Screen) return {QPointF(), canvas};
  const QFontMetricsF metrics(plotFont(TextStyle().pixels));
  double left = 0;
  for (const QString& name : names) {
    const QRectF tab(left, 0, metrics.horizontalAdvance(name) + 16, kTabHeight);
    if (tab.right() > canvas.width()) break;
    const bool isChosen = tabs_.size() == chosenTab(names.size());
    addCell({.area = tab, .fill = isChosen ? theme().ofWarp(0) : theme().faded(theme().empty, 0.7)});
    addNote({.at = tab.center(),
             .text = name,
             .colour = isChosen ? theme().ink : theme().muted,
             .alignment = Qt::AlignCenter});
    tabs_.push_back(tab);
    left = tab.right() + 3;
  }
  return QRectF(QPointF(), canvas).adjusted(0, kTabHeight + 3, 0, 0);
}

bool PointingFigure::chooseTabAt(QPointF at) {
  const auto tab = std::ranges::find_if(tabs_, [&](const QRectF& area) { return area.contains(at); });
  if (tab == tabs_.end()) return false;
  tab_ = tab - tabs_.begin();
  redraw();
  return true;
}

void PointingFigure::mouseMoveEvent(QMouseEvent* event) {
  if (!scene().result) return;
  const QPointF pixel = event->position() * viewport().width() / width();
  pointAt(coordinatesAt(mainAxes(), pixel.toPoint()), event->buttons());
}

void PointingFigure::leaveEvent(QEvent* /*event*/) {
  if (scene().result) pointAt(std::nullopt, Qt::NoButton);
}

}  // namespace warpdial::ui
