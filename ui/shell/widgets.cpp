#include "ui/shell/widgets.h"

#include <QApplication>
#include <QHBoxLayout>
#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include "ui/shell/fonts.h"

namespace warpdial::ui {
namespace {

constexpr const char* kKindProperty = "buttonKind";
constexpr const char* kToneProperty = "buttonTone";

}  // namespace

QColor inkOf(Tone tone, const Theme& theme) {
  return std::array{
      theme.ink, theme.muted, theme.accent, theme.bad, theme.warning, theme.good}[static_cast<size_t>(tone)];
}

QColor paperOf(Tone tone, const Theme& theme) {
  return std::array{theme.paper, theme.empty, theme.accentPaper, theme.badPaper, theme.warningPaper, theme.goodPaper}
      [static_cast<size_t>(tone)];
}

void Card::setTone(Tone tone) {
  if (std::exchange(tone_, tone) != tone) update();
}

void Card::paintEvent(QPaintEvent* event) {
  const Theme& theme = themeOf(*this);
  QPainter painter(this);
  // Most repaints are of a child, far from the corners.
  if (rect().adjusted(kRadius, 1, -kRadius, -1).contains(event->rect())) {
    painter.fillRect(event->rect(), paperOf(tone_, theme));
    return;
  }
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(tone_ == Tone::Plain ? theme.edge : theme.faded(inkOf(tone_, theme), 0.3));
  painter.setBrush(paperOf(tone_, theme));
  painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), kRadius, kRadius);
}

void Rule::paintEvent(QPaintEvent* /*event*/) {
  QPainter(this).fillRect(0, height() / 2, width(), 1, themeOf(*this).edge);
}

QFont fontOf(TextSize size) {
  switch (size) {
    case TextSize::Small: return textFont(zoomed(12));
    case TextSize::Body: break;
    case TextSize::Strong: return textFont(zoomed(kTextPixels), QFont::DemiBold);
    case TextSize::Heading: return textFont(zoomed(14), QFont::DemiBold);
    case TextSize::Title: return textFont(zoomed(17), QFont::DemiBold);
    case TextSize::Headline: return textFont(zoomed(22), QFont::Bold);
    case TextSize::Code: return codeFont(zoomed(12));
  }
  return textFont(zoomed(kTextPixels));
}

Label::Label(const QString& text, TextSize size, Tone tone) : QLabel(text), size_(size), tone_(tone) {
  setTextFormat(Qt::PlainText);
  restyle();
}

void Label::setTone(Tone tone) {
  if (std::exchange(tone_, tone) != tone) restyle();
}

void Label::setElides(bool elides) {
  elides_ = elides;
  updateGeometry();
}

QSize Label::minimumSizeHint() const {
  if (elides_) return {0, QLabel::minimumSizeHint().height()};
  return QLabel::minimumSizeHint();
}

void Label::restyle() {
  // A label with a font or a colour of its own hears of no change but the application's.
  setFont(fontOf(size_));
  QPalette colours;
  colours.setColor(QPalette::WindowText, inkOf(tone_, themeOf(*this)));
  setPalette(colours);
}

bool Label::event(QEvent* event) {
  const bool handled = QLabel::event(event);
  if (event->type() == QEvent::ApplicationFontChange || event->type() == QEvent::PaletteChange) restyle();
  if (event->type() == QEvent::ToolTip && elides_ && toolTip().isEmpty() && sizeHint().width() > width()) {
    QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), Qt::convertFromPlainText(text()), this);
    event->accept();
    return true;
  }
  return handled;
}

void Label::paintEvent(QPaintEvent* event) {
  if (!elides_) {
    QLabel::paintEvent(event);
    return;
  }
  QPainter(this).drawText(contentsRect(), static_cast<int>(alignment()),
                          fontMetrics().elidedText(text(), Qt::ElideRight, contentsRect().width()));
}

QPushButton* makeButton(const QString& text, const QString& name, ButtonKind kind) {
  auto* button = new QPushButton(text);
  button->setObjectName(name);
  button->setAutoDefault(false);
  setKind(*button, kind);
  return button;
}

void setKind(QAbstractButton& button, ButtonKind kind, Tone tone) {
  button.setProperty(kKindProperty, static_cast<int>(kind));
  button.setProperty(kToneProperty, static_cast<int>(tone));
  button.update();
}

ButtonKind kindOf(const QWidget* button) {
  if (button == nullptr) return ButtonKind::Plain;
  return static_cast<ButtonKind>(button->property(kKindProperty).toInt());
}

Tone toneOf(const QWidget* button) {
  if (button == nullptr) return Tone::Plain;
  return static_cast<Tone>(button->property(kToneProperty).toInt());
}

SegmentedControl::SegmentedControl() {
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(2, 2, 2, 2);
  row->setSpacing(0);
  setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
}

QPushButton* SegmentedControl::add(const QString& text, const QString& name) {
  QPushButton* button = makeButton(text, name, ButtonKind::Segment);
  button->setCheckable(true);
  group_.addButton(button, static_cast<int>(group_.buttons().size()));
  layout()->addWidget(button);
  return button;
}

void SegmentedControl::paintEvent(QPaintEvent* /*event*/) {
  const Theme& theme = themeOf(*this);
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(theme.isDark ? theme.desk : theme.edge);
  painter.drawRoundedRect(rect(), kRadius - 1, kRadius - 1);
}

}  // namespace warpdial::ui
