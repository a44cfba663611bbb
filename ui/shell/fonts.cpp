#include "ui/shell/fonts.h"

#include <QApplication>
#include <QPointer>
#include <QRegularExpression>
#include <QToolTip>
#include <QWidget>

namespace warpdial::ui {

QFont textFont(int pixels, QFont::Weight weight) {
  QFont font(QStringList{"Inter", "sans-serif"});
  font.setStyleHint(QFont::SansSerif, QFont::PreferNoShaping);  // Inter would make a product of the name "f16x2".
  font.setPixelSize(pixels);
  font.setWeight(weight);
  return font;
}

QFont codeFont(int pixels) {
  QFont font(QStringList{"JetBrains Mono", "monospace"});
  font.setStyleHint(QFont::TypeWriter, QFont::PreferNoShaping);  // No ligatures: "!=" must look as it is typed.
  font.setPixelSize(pixels);
  return font;
}

QString elideValue(const QFontMetrics& metrics, const QString& text, int width) {
  static const QRegularExpression kCutNumber(R"((?<!\w)-?\d[\d.e+-]*…$)");
  QString shown = metrics.elidedText(text, Qt::ElideRight, width);
  if (shown != text) shown.replace(kCutNumber, "…");
  return shown;
}

double zoom() { return std::max(1, QApplication::font().pixelSize()) / static_cast<double>(kTextPixels); }

int zoomed(int pixels) { return qRound(pixels * zoom()); }

void setZoom(double zoom) {
  const QFont font = textFont(qRound(kTextPixels * zoom));
  if (font == QApplication::font()) return;
  QApplication::setFont(font);
  QToolTip::setFont(font);
  // Qt tells only the windows, and a widget with a font of its own does not hear it from its parent.
  const QWidgetList widgets = QApplication::allWidgets();
  QEvent change(QEvent::ApplicationFontChange);
  for (const QPointer<QWidget>& widget : QList<QPointer<QWidget>>(widgets.begin(), widgets.end())) {
    if (widget != nullptr && widget->testAttribute(Qt::WA_SetFont)) QApplication::sendEvent(widget, &change);
  }
}

}  // namespace warpdial::ui
