// The colours of the plots and the editor, on light paper and on dark. All can be told apart with the common kinds of
// colour blindness, and those that stand side by side differ in greyscale too.
#pragma once

#include <QColor>

class QWidget;

namespace warpdial::ui {

/// Neighbouring warps differ; the colours repeat after this many.
constexpr unsigned kWarpColours = 2;

struct Theme {
  bool isDark = false;
  QColor ink;
  QColor muted;
  QColor rule;   ///< Axes, and the outlines of controls.
  QColor edge;   ///< Fainter: grid lines, and the outlines of cards.
  QColor empty;  ///< A cell that holds nothing.
  QColor paper;  ///< Of cards and plots.
  QColor desk;   ///< What the cards lie on.
  QColor accent;
  QColor bad;
  QColor warning;
  QColor good;      ///< Only for a verdict.
  QColor purple;    ///< Only for code, and for a second series.
  QColor selected;  ///< The outline of what is chosen.
  // Backgrounds for text in those colours.
  QColor accentPaper;
  QColor badPaper;
  QColor warningPaper;
  QColor goodPaper;

  /// A tint of the accent. The accent itself is for the chosen warp.
  QColor ofWarp(unsigned warp) const;
  /// A grey, which stands out more from the paper the higher the bank's number is.
  QColor ofBank(unsigned bank) const;
  /// The fixed scale of costs: the accent for the ideal, and then ever more of the bad colour, up to 32 times the
  /// ideal.
  QColor ofCost(double times) const;
  /// The colour of a speed, given as a share of the best from 0 to 1: ever more of the accent.
  QColor ofSpeed(double share) const;
  /// Blends `colour` with the paper: a strength of 1 gives the colour, and 0 the paper.
  QColor faded(const QColor& colour, double strength) const;
};

constexpr QColor rgb(QRgb value) { return {qRed(value), qGreen(value), qBlue(value)}; }

constexpr Theme kLightTheme{.isDark = false,
                            .ink = rgb(0x1C2230),
                            .muted = rgb(0x626B7C),
                            .rule = rgb(0xCDD3DD),
                            .edge = rgb(0xE3E7EE),
                            .empty = rgb(0xEDF0F5),
                            .paper = rgb(0xFFFFFF),
                            .desk = rgb(0xF2F4F8),
                            .accent = rgb(0x2563EB),
                            .bad = rgb(0xD1430B),
                            .warning = rgb(0x9A6700),
                            .good = rgb(0x137A52),
                            .purple = rgb(0x7C3AED),
                            .selected = rgb(0x1C2230),
                            .accentPaper = rgb(0xECF2FF),
                            .badPaper = rgb(0xFFF1E8),
                            .warningPaper = rgb(0xFFF6D9),
                            .goodPaper = rgb(0xE1F5EC)};
constexpr Theme kDarkTheme{.isDark = true,
                           .ink = rgb(0xE8EBF1),
                           .muted = rgb(0x9DA6B6),
                           .rule = rgb(0x4B5465),
                           .edge = rgb(0x2F3642),
                           .empty = rgb(0x2A303B),
                           .paper = rgb(0x1C2028),
                           .desk = rgb(0x12151B),
                           .accent = rgb(0x5B93FF),
                           .bad = rgb(0xFF7D45),
                           .warning = rgb(0xE9BB4F),
                           .good = rgb(0x52CE9B),
                           .purple = rgb(0xB99BFF),
                           .selected = rgb(0xFFFFFF),
                           .accentPaper = rgb(0x1F2D4A),
                           .badPaper = rgb(0x3D271E),
                           .warningPaper = rgb(0x38311C),
                           .goodPaper = rgb(0x19362C)};

/// The theme that suits the widget's palette.
const Theme& themeOf(const QWidget& widget);

/// A colour for text: dark or light, whichever is legible on `background`.
QColor textOn(const QColor& background);

}  // namespace warpdial::ui
