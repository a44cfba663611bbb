#include "ui/shell/banners.h"

#include "ui/shell/theme.h"

namespace warpdial::ui {

Banners::Banners() {
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(12, 4, 6, 4);
  layout->setSpacing(2);
  hide();
}

void Banners::post(const QString& name, const QString& text, const std::vector<Choice>& choices) {
  withdraw(name);
  QWidget* row = rows_[name] = new QWidget;
  auto* line = new QHBoxLayout(row);
  line->setContentsMargins(0, 0, 0, 0);
  auto* label = new QLabel(text);
  label->setObjectName(name);
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  label->setMinimumWidth(120);
  line->addWidget(label, 1);
  for (const Choice& choice : choices) {
    auto* button = new QPushButton(choice.text);
    button->setObjectName(choice.name);
    // The choice may withdraw this very row.
    connect(button, &QPushButton::clicked, this, choice.run, Qt::QueuedConnection);
    line->addWidget(button);
  }
  auto* close = new QToolButton;
  close->setText("×");
  close->setAccessibleName("Hide this notice");
  close->setToolTip(close->accessibleName());
  close->setAutoRaise(true);
  connect(close, &QToolButton::clicked, this, [this, name] { withdraw(name); });
  line->addWidget(close);
  layout()->addWidget(row);
  row->show();
  show();
}

void Banners::withdraw(const QString& name) {
  const auto row = rows_.extract(name);
  if (row.empty()) return;
  row.mapped()->setParent(nullptr);
  row.mapped()->deleteLater();
  setVisible(!rows_.empty());
}

void Banners::paintEvent(QPaintEvent* /*event*/) { QPainter(this).fillRect(rect(), themeOf(*this).warningPaper); }

}  // namespace warpdial::ui
