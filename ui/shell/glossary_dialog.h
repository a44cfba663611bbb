// The whole glossary, with a field to search it.
#pragma once

#include <QDialog>

class QLineEdit;
class QTextBrowser;

namespace warpdial::ui {

class GlossaryDialog : public QDialog {
  Q_OBJECT

 public:
  explicit GlossaryDialog(QWidget* parent);

 protected:
  void changeEvent(QEvent* event) override;
  /// The keys that scroll do so from the search field too.
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void list();

  QLineEdit* search_;
  QTextBrowser* terms_;
};

/// Opens the window's glossary, or brings it forward. The window stays usable beside it.
void showGlossary(QWidget* window);

}  // namespace warpdial::ui
