// The field's own words, explained wherever the mouse rests on one.
#pragma once

#include <QObject>
#include <QString>

namespace warpdial::ui {

/// Rich text that defines the terms in `text`; empty if it has none.
QString glossaryTip(const QString& text);
/// Rich text that defines every term.
QString wholeGlossary();

/// Adds definitions to the tooltips of a window's labels and buttons, and of the words in its text panes.
class GlossaryOnHover : public QObject {
 public:
  explicit GlossaryOnHover(QWidget* window);
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  QWidget* window_;
};

}  // namespace warpdial::ui
