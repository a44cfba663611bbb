#include "ui/shell/style_painter.h"

#include <QGuiApplication>
#include "ui/shell/appearance.h"
#include "ui/shell/fonts.h"

namespace warpdial::ui {
namespace {

constexpr double kControlRadius = 6;

QColor seeThrough(QColor colour, float opacity) {
  colour.setAlphaF(opacity);
  return colour;
}

}  // namespace

StylePainter::StylePainter(QPainter& painter, const QStyleOption& option, const QWidget* widget)
    : painter_(&painter), option_(&option), widget_(widget), theme_(&themeOfPalette(QGuiApplication::palette())) {
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
}

StylePainter::~StylePainter() { painter_->restore(); }

QColor StylePainter::accent() const { return is(QStyle::State_Enabled) ? theme_->accent : theme_->rule; }

void StylePainter::box(const QRectF& area, const QColor& fill, const QColor& edge, double radius) const {
  painter_->setPen(edge.isValid() ? QPen(edge) : QPen(Qt::NoPen));
  painter_->setBrush(fill.isValid() ? QBrush(fill) : QBrush());
  painter_->drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
}

void StylePainter::button(ButtonKind kind) const {
  const QRect& area = option_->rect;
  const bool isOn = is(QStyle::State_On);
  double radius = kControlRadius;
  if (kind == ButtonKind::Primary) {
    box(area, accent(), accent(), radius);
  } else if (kind == ButtonKind::Pill) {
    radius = area.height() / 2.0;
    box(area, paperOf(toneOf(widget_), *theme_), {}, radius);
  } else if (kind == ButtonKind::Segment) {
    if (isOn) box(area, theme_->isDark ? theme_->rule : theme_->paper, {}, radius);
  } else if (isOn) {
    box(area, theme_->accentPaper, theme_->faded(accent(), 0.6), radius);
  } else if (kind == ButtonKind::Plain) {
    box(area, theme_->paper, is(QStyle::State_Enabled) ? theme_->rule : theme_->edge, radius);
  }
  if (is(QStyle::State_Sunken)) {
    box(area, seeThrough(theme_->ink, 0.13F), {}, radius);
  } else if (isPointedAt()) {
    box(area, seeThrough(theme_->ink, 0.06F), {}, radius);
  }
  if (!showsFocus()) return;
  const QColor ring = kind == ButtonKind::Primary ? theme_->ink : theme_->accent;
  box(area, {}, ring, radius);
  box(area.adjusted(1, 1, -1, -1), {}, ring, radius - 1);
}

QColor StylePainter::textOfButton(ButtonKind kind) const {
  if (kind == ButtonKind::Primary) return textOn(accent());
  if (!is(QStyle::State_Enabled)) return theme_->faded(theme_->ink, 0.45);
  if (kind == ButtonKind::Link) return theme_->accent;
  if (kind == ButtonKind::Segment) return is(QStyle::State_On) ? theme_->ink : theme_->muted;
  if (is(QStyle::State_On)) return theme_->accent;
  return inkOf(toneOf(widget_), *theme_);
}

void StylePainter::pushButton(const QStyleOptionButton& button, const QStyle& style) const {
  ButtonKind kind = kindOf(widget_);
  if (kind == ButtonKind::Plain && button.features.testFlag(QStyleOptionButton::Flat)) kind = ButtonKind::Quiet;
  if (kind == ButtonKind::Plain && button.features.testFlag(QStyleOptionButton::DefaultButton))
    kind = ButtonKind::Primary;
  this->button(kind);

  QStyleOptionButton label = button;
  label.features.setFlag(QStyleOptionButton::HasMenu, false);
  label.rect.adjust(2, 0, -2, 0);
  if (button.features.testFlag(QStyleOptionButton::HasMenu)) {
    label.rect.adjust(0, 0, -zoomed(14), 0);
    chevron({button.rect.right() - zoomed(22), button.rect.top(), zoomed(20), button.rect.height()}, Qt::DownArrow);
  }
  label.text = button.fontMetrics.elidedText(button.text, Qt::ElideRight, label.rect.width(), Qt::TextShowMnemonic);
  label.palette.setColor(QPalette::ButtonText, textOfButton(kind));
  style.drawControl(QStyle::CE_PushButtonLabel, &label, painter_, widget_);
}

void StylePainter::checkBox() const {
  const QRectF area = option_->rect;
  if (is(QStyle::State_Off)) {
    box(area, theme_->paper, theme_->faded(theme_->muted, 0.8), 3.5);
    return;
  }
  box(area, accent(), accent(), 3.5);
  const auto at = [&](double x, double y) { return area.topLeft() + QPointF(x * area.width(), y * area.height()); };
  painter_->setPen(QPen(textOn(accent()), area.width() / 8, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  if (is(QStyle::State_NoChange)) {
    painter_->drawLine(at(0.28, 0.5), at(0.72, 0.5));
    return;
  }
  painter_->drawPolyline(QPolygonF({at(0.26, 0.52), at(0.43, 0.69), at(0.75, 0.32)}));
}

void StylePainter::radioButton() const {
  const QRectF area = option_->rect;
  const double radius = area.width() / 2;
  if (!is(QStyle::State_On)) {
    box(area, theme_->paper, theme_->muted, radius);
    return;
  }
  box(area, accent(), accent(), radius);
  box(area.adjusted(radius / 2, radius / 2, -radius / 2, -radius / 2), theme_->paper, {}, radius / 2);
}

void StylePainter::field() const {
  QColor edge = is(QStyle::State_Enabled) ? theme_->rule : theme_->edge;
  if (is(QStyle::State_HasFocus)) edge = theme_->accent;
  box(option_->rect, option_->palette.base().color(), edge, kControlRadius);
}

void StylePainter::spinBox(const QRect& up, const QRect& down) const {
  field();
  if (up.isEmpty()) return;
  chevron(up.translated(0, 1), Qt::UpArrow);
  chevron(down.translated(0, -1), Qt::DownArrow);
}

void StylePainter::comboBox(const QStyleOptionComboBox& combo, const QRect& arrow) const {
  if (combo.editable) {
    field();
  } else {
    button(combo.frame ? ButtonKind::Plain : ButtonKind::Quiet);
  }
  chevron(arrow, Qt::DownArrow);
}

void StylePainter::slider(const QRect& handle) const {
  const double radius = zoomed(15) / 2.0;
  const QPointF centre(QRectF(handle).center().x(), QRectF(option_->rect).center().y());
  const double inset = handle.width() / 2.0;
  const auto track = [&](double to, const QColor& colour) {
    painter_->setPen(QPen(colour, zoomed(4), Qt::SolidLine, Qt::RoundCap));
    painter_->drawLine(QPointF(inset, centre.y()), QPointF(to, centre.y()));
  };
  track(option_->rect.width() - inset, is(QStyle::State_Enabled) ? theme_->rule : theme_->edge);
  track(centre.x(), accent());
  if (showsFocus() || isPointedAt()) {
    painter_->setPen(Qt::NoPen);
    painter_->setBrush(seeThrough(theme_->accent, showsFocus() ? 0.4F : 0.18F));
    painter_->drawEllipse(centre, inset, inset);
  }
  painter_->setPen(QPen(accent(), 2));
  painter_->setBrush(theme_->paper);
  painter_->drawEllipse(centre, radius, radius);
}

void StylePainter::scrollBar(const QRect& handle) const {
  painter_->fillRect(option_->rect, option_->palette.window());
  if (handle == option_->rect) return;
  const QRect shape = handle.adjusted(1, 1, -1, -1);
  box(shape, isPointedAt() ? theme_->muted : theme_->rule, {}, std::min(shape.width(), shape.height()) / 2.0);
}

void StylePainter::progress(const QStyleOptionProgressBar& bar) const {
  QRectF area(0, 0, bar.rect.width(), zoomed(7));
  area.moveCenter(QRectF(bar.rect).center());
  box(area, theme_->edge, {}, area.height() / 2);
  area.setWidth(area.width() * (1.0 * bar.progress - bar.minimum) / (1.0 * bar.maximum - bar.minimum));
  if (area.width() > 1) box(area, accent(), {}, area.height() / 2);
}

void StylePainter::menuBarItem(const QStyleOptionMenuItem& item) const {
  painter_->fillRect(item.rect, item.palette.window());
  const bool isChosen = is(QStyle::State_Selected);
  if (isChosen) box(item.rect, theme_->edge, {}, 4);
  painter_->setPen(isChosen ? theme_->ink : theme_->muted);
  painter_->drawText(item.rect, Qt::AlignCenter | Qt::TextHideMnemonic, item.text);
}

void StylePainter::tab() const {
  const QRect area = option_->rect.adjusted(0, 0, -4, 0);
  if (is(QStyle::State_Selected)) {
    box(area, theme_->accentPaper, theme_->faded(theme_->accent, 0.6), kControlRadius);
  } else if (isPointedAt()) {
    box(area, seeThrough(theme_->ink, 0.06F), {}, kControlRadius);
  }
}

void StylePainter::header() const {
  const QRect& area = option_->rect;
  painter_->fillRect(area, theme_->paper);
  painter_->fillRect(area.left(), area.bottom(), area.width(), 1, theme_->edge);
}

/// The gap between two cards is the handle. It shows only under the pointer.
void StylePainter::splitter() const {
  if (!isPointedAt()) return;
  QRectF grip(0, 0, 4, 40);
  if (option_->rect.width() > option_->rect.height()) grip = grip.transposed();
  grip.moveCenter(QRectF(option_->rect).center());
  box(grip, theme_->muted, {}, 2);
}

void StylePainter::outline() const { box(option_->rect, {}, theme_->edge, 0); }

void StylePainter::focusRing() const {
  if (is(QStyle::State_KeyboardFocusChange)) box(option_->rect, {}, theme_->accent, 3);
}

void StylePainter::chevron(const QRect& area, Qt::ArrowType direction) const {
  const QPointF centre = QRectF(area).center();
  const double half = 3.2 * zoom();
  const double drop = direction == Qt::UpArrow ? -half / 2 : half / 2;
  const QColor ink = is(QStyle::State_Enabled) ? theme_->muted : theme_->rule;
  painter_->setPen(QPen(ink, 1.5 * zoom(), Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  painter_->drawPolyline(
      QPolygonF({centre + QPointF(-half, -drop), centre + QPointF(0, drop), centre + QPointF(half, -drop)}));
}

}  // namespace warpdial::ui
