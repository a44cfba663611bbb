// The field's own words, explained wherever the mouse rests on one.
#pragma once

#include <QObject>
#include <QRegularExpression>
#include <QString>
#include <optional>
#include <vector>

namespace warpdial::ui {

struct Term {
  QString name;
  QString meaning;
  /// What it is recognised by, for tooltips. Everyday words such as "block" have none, or all text would have a tip.
  std::optional<QRegularExpression> pattern{};
};

/// In the order of the alphabet.
const std::vector<Term>& glossaryTerms();

/// Rich text that defines the first few terms in `text`; empty if it has none.
QString glossaryTip(const QString& text);

/// Adds definitions to the tooltips of a window's labels and buttons, and of the words in its text panes.
class GlossaryOnHover : public QObject {
 public:
  explicit GlossaryOnHover(QWidget* window);
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  QWidget* window_;
};

}  // namespace warpdial::ui
