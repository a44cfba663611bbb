// Measures and draws a figure's text. A text is shaped once and then kept, since shaping costs more than drawing.
#pragma once

#include <qcustomplot.h>

#include <QStaticText>
#include <map>

namespace warpdial::ui {

/// Sizes are in pixels, so that a figure is laid out alike on a screen, in SVG and in PDF.
QFont plotFont(int pixels, bool bold = false);

struct TextStyle {
  int pixels = 11;
  bool isBold = false;
  bool isCode = false;

  int lineHeight() const { return pixels + (pixels + 2) / 3; }
  double capHeight() const { return 0.73 * pixels; }
  auto operator<=>(const TextStyle&) const = default;
};

class Lettering {
 public:
  double width(const QString& text, TextStyle style);
  /// One line, which starts at `left` and has its capitals centred on that height.
  void draw(QCPPainter& painter, QPointF left, const QString& text, TextStyle style, const QColor& colour);
  /// Breaks a text into lines of that width. What does not fit into `mostLines` ends in an ellipsis.
  QStringList wrap(const QString& text, TextStyle style, int pixels, int mostLines);

 private:
  struct Face {
    QFont font;
    double ascent = 0;
    QHash<QString, QStaticText> shaped{};
  };

  Face& faceOf(TextStyle style);
  static const QStaticText& shape(Face& face, const QString& text);

  std::map<TextStyle, Face> faces_;
};

}  // namespace warpdial::ui
