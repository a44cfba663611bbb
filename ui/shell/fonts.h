// The two typefaces, one for text and one for code, and the zoom that sizes them.
#pragma once

#include <QFont>
#include <QFontMetrics>

namespace warpdial::ui {

/// The size of ordinary text, in pixels, with no zoom.
constexpr int kTextPixels = 13;

// These two ignore the zoom, as a figure must: it is zoomed as a whole.
QFont textFont(int pixels, QFont::Weight weight = QFont::Normal);
QFont codeFont(int pixels);

/// Cuts the text to that width, with "…" at its end. It never cuts a number short, as that would read as another.
QString elideValue(const QFontMetrics& metrics, const QString& text, int width);

/// That many pixels at the present zoom. When the zoom changes, every widget gets a QEvent::FontChange.
int zoomed(int pixels);
double zoom();
void setZoom(double zoom);

}  // namespace warpdial::ui
