// A pane of code, in the window's colours.
#pragma once

#include <Qsci/qsciscintilla.h>

namespace warpdial::ui {

class CodeView : public QsciScintilla {
 public:
  explicit CodeView(const QString& name);

  /// Each document needs to be given it anew.
  void useLexer(QsciLexer* lexer);
  /// Lines count from 1.
  void highlight(const std::vector<int>& wanted);
  void bringIntoSight(int line);
  std::string contents() const { return text().toStdString(); }
  /// Forgets what could be undone.
  void load(const std::string& code);

 protected:
  void changeEvent(QEvent* event) override;
  /// For the application's present palette and font.
  virtual void restyle() { applyStyle(); }

 private:
  void applyStyle();
  void fitNumbers();
};

}  // namespace warpdial::ui
