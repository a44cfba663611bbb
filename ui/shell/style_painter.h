// The shapes that Style paints, one function for each kind of control.
#pragma once

#include <QPainter>
#include <QStyleOption>

#include "ui/shell/widgets.h"

namespace warpdial::ui {

class StylePainter {
 public:
  /// It leaves the painter as it found it. The widget may be null.
  StylePainter(QPainter& painter, const QStyleOption& option, const QWidget* widget);
  StylePainter(const StylePainter&) = delete;
  StylePainter& operator=(const StylePainter&) = delete;
  ~StylePainter();

  void button(ButtonKind kind) const;
  void pushButton(const QStyleOptionButton& button, const QStyle& style) const;
  void checkBox() const;
  void radioButton() const;
  void field() const;
  void spinBox(const QRect& up, const QRect& down) const;
  void comboBox(const QStyleOptionComboBox& combo, const QRect& arrow) const;
  void slider(const QRect& handle) const;
  void scrollBar(const QRect& handle) const;
  void progress(const QStyleOptionProgressBar& bar) const;
  void menuBarItem(const QStyleOptionMenuItem& item) const;
  void tab() const;
  void header() const;
  void splitter() const;
  void outline() const;
  void focusRing() const;
  void chevron(const QRect& area, Qt::ArrowType direction) const;

 private:
  bool is(QStyle::StateFlag state) const { return option_->state.testFlag(state); }
  bool isPointedAt() const { return is(QStyle::State_Enabled) && is(QStyle::State_MouseOver); }
  /// A click gives the focus too, but needs no sign of it.
  bool showsFocus() const { return is(QStyle::State_HasFocus) && is(QStyle::State_KeyboardFocusChange); }
  QColor accent() const;
  QColor textOfButton(ButtonKind kind) const;
  /// An invalid colour is not painted.
  void box(const QRectF& area, const QColor& fill, const QColor& edge, double radius) const;

  QPainter* painter_;
  const QStyleOption* option_;
  const QWidget* widget_;
  const Theme* theme_;
};

}  // namespace warpdial::ui
