#include "ui/source/clickable_card.h"

namespace warpdial::ui {

ClickableCard::ClickableCard(Tone tone, std::function<void()> follow) : Card(tone), follow_(std::move(follow)) {
  setCursor(Qt::PointingHandCursor);
  setFocusPolicy(Qt::StrongFocus);
}

bool ClickableCard::event(QEvent* event) {
  switch (event->type()) {
    case QEvent::MouseButtonPress:
    case QEvent::MouseButtonDblClick:
    case QEvent::MouseMove: event->accept(); return true;
    case QEvent::MouseButtonRelease: {
      const auto* click = static_cast<QMouseEvent*>(event);
      if (click->button() == Qt::LeftButton && rect().contains(click->pos())) follow_();
      event->accept();
      return true;
    }
    case QEvent::KeyPress: {
      const int key = static_cast<QKeyEvent*>(event)->key();
      if (key != Qt::Key_Return && key != Qt::Key_Enter && key != Qt::Key_Space) break;
      if (auto* button = qobject_cast<QAbstractButton*>(QApplication::focusWidget())) {
        button->click();
      } else {
        follow_();
      }
      event->accept();
      return true;
    }
    default: break;
  }
  return Card::event(event);
}

void ClickableCard::paintEvent(QPaintEvent* event) {
  Card::paintEvent(event);
  if (!hasFocus() || !window()->testAttribute(Qt::WA_KeyboardFocusChange)) return;
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(themeOf(*this).accent, 2));
  painter.drawRoundedRect(rect().adjusted(1, 1, -1, -1), kRadius - 1, kRadius - 1);
}

}  // namespace warpdial::ui
