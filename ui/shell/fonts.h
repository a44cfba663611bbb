// The two typefaces, one for text and one for code, and the zoom that sizes them.
#pragma once

#include <QFont>

namespace warpdial::ui {

/// The size of ordinary text, in pixels, with no zoom.
constexpr int kTextPixels = 13;

// These two ignore the zoom, as a figure must: it is zoomed as a whole.
QFont textFont(int pixels, QFont::Weight weight = QFont::Normal);
QFont codeFont(int pixels);

/// That many pixels at the present zoom. When the zoom changes, every widget gets a QEvent::FontChange.
int zoomed(int pixels);
double zoom();
void setZoom(double zoom);

}  // namespace warpdial::ui
