// The colours of the plots and the editor, on light paper and on dark. All can be told apart with the common kinds of
// colour blindness, and those that stand side by side differ in greyscale too.
#pragma once

#include <QColor>

class QWidget;

namespace warpdial::ui {

/// Neighbouring warps differ; the colours repeat after this many.
constexpr unsigned kWarpColours = 8;

struct Theme {
  bool isDark = false;
  QColor ink;
  QColor muted;
  QColor rule;
  QColor empty;
  QColor paper;
  QColor blue;
  QColor purple;
  QColor orange;
  QColor red;
  QColor selected;
  QColor highlight;
  QColor errorPaper;
  QColor noticePaper;

  QColor ofWarp(unsigned warp) const;
  /// The fixed scale of costs, from 1 (ideal) to 32 times that, logarithmic. The costliest stands out most from the
  /// paper.
  QColor ofCost(double times) const;
  /// The colour of a speed, given as a share of the best from 0 to 1. The fastest is the lightest.
  QColor ofSpeed(double share) const;
  /// Blends `colour` with the paper: a strength of 1 gives the colour, and 0 the paper.
  QColor faded(const QColor& colour, double strength) const;
};

constexpr QColor rgb(QRgb value) { return {qRed(value), qGreen(value), qBlue(value)}; }

constexpr Theme kLightTheme{.isDark = false,
                            .ink = rgb(0x1F242B),
                            .muted = rgb(0x5B6470),
                            .rule = rgb(0xC5CBD3),
                            .empty = rgb(0xECEFF3),
                            .paper = rgb(0xFFFFFF),
                            .blue = rgb(0x1B6CB0),
                            .purple = rgb(0x7A4FA8),
                            .orange = rgb(0xF6B86B),
                            .red = rgb(0xC22E2E),
                            .selected = rgb(0xE64A00),
                            .highlight = rgb(0xFFEBD6),
                            .errorPaper = rgb(0xFCDDDA),
                            .noticePaper = rgb(0xFFF3CD)};
constexpr Theme kDarkTheme{.isDark = true,
                           .ink = rgb(0xE8EBEF),
                           .muted = rgb(0xA3ACB8),
                           .rule = rgb(0x59616D),
                           .empty = rgb(0x2C313A),
                           .paper = rgb(0x1B1E24),
                           .blue = rgb(0x4A94D8),
                           .purple = rgb(0xBB9AE8),
                           .orange = rgb(0xFBC987),
                           .red = rgb(0xFF8078),
                           .selected = rgb(0xFF7A33),
                           .highlight = rgb(0x4A3522),
                           .errorPaper = rgb(0x5A2826),
                           .noticePaper = rgb(0x4A4020)};

/// The theme that suits the widget's palette.
const Theme& themeOf(const QWidget& widget);

/// A colour for text: dark or light, whichever is legible on `background`.
QColor textOn(const QColor& background);

}  // namespace warpdial::ui
