// The few parts that every pane is made of, so that all look alike. Style paints them.
#pragma once

#include <QButtonGroup>
#include <QFrame>
#include <QLabel>
#include <QPushButton>

#include "ui/shell/theme.h"

namespace warpdial::ui {

// The spacing grid, in pixels.
constexpr int kGap = 8;       ///< Between cards, and between controls.
constexpr int kPadding = 12;  ///< Inside a card.
constexpr int kRadius = 8;    ///< Of a card's corners.

enum class Tone : uint8_t { Plain, Muted, Accent, Bad, Warning, Good };
QColor inkOf(Tone tone, const Theme& theme);
QColor paperOf(Tone tone, const Theme& theme);

/// A rounded sheet of paper.
class Card : public QFrame {
 public:
  explicit Card(Tone tone = Tone::Plain) : tone_(tone) {}
  void setTone(Tone tone);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  Tone tone_;
};

/// A faint line between two groups of rows.
class Rule : public QWidget {
 public:
  Rule() { setFixedHeight(kGap - 1); }

 protected:
  void paintEvent(QPaintEvent* event) override;
};

enum class TextSize : uint8_t { Small, Body, Strong, Heading, Title, Headline, Code };
QFont fontOf(TextSize size);

/// Plain text, in a size and a tone that follow the zoom and the theme.
class Label : public QLabel {
 public:
  explicit Label(const QString& text = {}, TextSize size = TextSize::Body, Tone tone = Tone::Plain);
  void setTone(Tone tone);
  /// It then asks for no room. What does not fit ends in "…", and is its tooltip.
  void setElides(bool elides);
  QSize minimumSizeHint() const override;

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

 private:
  void restyle();

  TextSize size_;
  Tone tone_;
  bool elides_ = false;
};

enum class ButtonKind : uint8_t {
  Plain,
  Primary,
  Quiet,    ///< It has no outline until the pointer is over it.
  Link,     ///< Likewise, in the accent colour.
  Segment,  ///< One of a SegmentedControl's.
  Pill,     ///< Rounded, in a tone.
};
/// `name` is its object's name, by which tests find it.
QPushButton* makeButton(const QString& text, const QString& name, ButtonKind kind = ButtonKind::Plain);
void setKind(QAbstractButton& button, ButtonKind kind, Tone tone = Tone::Plain);
ButtonKind kindOf(const QWidget* button);
Tone toneOf(const QWidget* button);

/// A row of buttons of which one is chosen. Their ids in the group count from 0.
class SegmentedControl : public QWidget {
 public:
  SegmentedControl();
  QPushButton* add(const QString& text, const QString& name);
  QButtonGroup& group() { return group_; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QButtonGroup group_;
};

}  // namespace warpdial::ui
