#include "ui/controls/veil.h"

#include <QBoxLayout>

namespace warpdial::ui {

Veil::Veil(const QString& title) {
  setObjectName("veil");
  setAccessibleName(title + ", hidden until you have predicted");
  auto* note =
      new Label("Hidden until you have predicted.\nPick an answer in the lesson above.", TextSize::Body, Tone::Muted);
  note->setWordWrap(true);
  note->setAlignment(Qt::AlignCenter);
  QPushButton* lift = makeButton("Show it anyway", "veil-lift", ButtonKind::Link);
  connect(lift, &QPushButton::clicked, this, &Veil::lifted);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(kPadding, kPadding, kPadding, kPadding);
  column->setSpacing(kGap / 2);
  column->addWidget(new Label(title, TextSize::Heading), 0, Qt::AlignLeft);
  column->addStretch(2);
  column->addWidget(note);
  column->addWidget(lift, 0, Qt::AlignHCenter);
  column->addStretch(3);
}

}  // namespace warpdial::ui
