#include "ui/start/button_row.h"

#include "ui/model/qt_text.h"
#include "ui/shell/fonts.h"

namespace warpdial::ui {

ButtonRow::ButtonRow(const QString& name, size_t most) : buttons_(most) {
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  for (int index = 0; index < std::ssize(buttons_); ++index) {
    QPushButton* button = buttons_[index] = makeButton({}, name + '-' + QString::number(index));
    button->setParent(this);
    connect(button, &QPushButton::clicked, this, [this, index] { Q_EMIT pressed(index); });
  }
  setTexts({}, -1);
}

void ButtonRow::setTexts(const QStringList& texts, int marked) {
  for (int index = 0; index < std::ssize(buttons_); ++index) {
    QPushButton* button = buttons_[index];
    button->setText(plainLabel(texts.value(index)));
    button->setAccessibleName(texts.value(index));
    button->setChecked(false);
    button->setCheckable(index == marked);
    button->setChecked(index == marked);
    button->setHidden(index >= texts.size());
    button->setEnabled(index < texts.size());
  }
  setHidden(texts.isEmpty());
}

void ButtonRow::fitInto(int width) {
  const int gap = zoomed(kGap) * 3 / 4;
  const int top = zoomed(kGap) / 2;
  QRect place(0, top, 0, 0);
  for (QPushButton* button : buttons_) {
    if (button->isHidden()) break;
    const QSize size = button->sizeHint().expandedTo({zoomed(64), 0}).boundedTo({width, QWIDGETSIZE_MAX});
    if (place.left() + size.width() > width) place.moveTo(0, place.top() + size.height() + gap);
    place.setSize(size);
    button->setGeometry(place);
    place.translate(size.width() + gap, 0);
  }
  setFixedHeight(place.top() + place.height());
}

}  // namespace warpdial::ui
