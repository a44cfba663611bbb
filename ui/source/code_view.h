// A pane of code, in the window's colours.
#pragma once

#include <Qsci/qsciscintilla.h>

namespace warpdial::ui {

class CodeView : public QsciScintilla {
 public:
  explicit CodeView(const QString& name);

  /// Sets the lexer, and the settings that go with it. Each document needs this anew.
  void useLexer(QsciLexer* lexer);
  void setPython(bool isPython);
  /// Lines count from 1.
  void highlight(const std::vector<int>& wanted);
  void bringIntoSight(int line);
  std::string contents() const { return text().toStdString(); }
  /// Replaces the text, and clears the undo history.
  void load(const std::string& code);

 protected:
  void changeEvent(QEvent* event) override;
  /// Sets the colours and font again, for the application's present palette and font.
  virtual void restyle() { applyStyle(); }

 private:
  void applyStyle();
  void fitNumbers();
};

}  // namespace warpdial::ui
