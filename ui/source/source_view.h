// The kernel's source, with the cost of each line's accesses in the margin and the compiler's errors under their lines.
// A user's own can be edited.
#pragma once

#include <Qsci/qscistyle.h>

#include "engine/compile/diagnostics.h"
#include "ui/model/scene.h"
#include "ui/source/code_view.h"

namespace warpdial::ui {

class SourceView : public CodeView {
  Q_OBJECT

 public:
  SourceView();

  /// The costs are shown only while the text is the one that was traced.
  void present(const Scene& scene);
  void showErrors(const std::vector<Diagnostic>& errors);
  /// Marks the lines of the faults that a run found in the host's calls.
  void showHostFindings(std::vector<Finding> findings);
  /// Takes the costs away where the text is no longer the traced one, and no new result will come to do so.
  void noteEdit();
  void forgetScene();
  void goToLine(int line);
  /// Replaces the text, as one step that can be undone. It touches only the part that differs.
  void change(const std::string& code);

  /// "32×" for a line whose costliest access takes 32 times the ideal; empty for a line with none.
  QString badge(int line) const;
  int selectedLine() const { return selectedLine_; }
  QPoint pixelOf(int line) const;

 Q_SIGNALS:
  void selected(const Selection& selection);

 protected:
  void restyle() override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  bool viewportEvent(QEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;

 private:
  int lineAtHeight(int y) const;
  const QsciStyle& styleOf(const QColor& paper, const QColor& ink);
  /// Those that name a line of the present text, the most severe first.
  std::vector<const Finding*> findingsInSight() const;
  bool showsTracedText() const;
  void showBadges();
  QString costsOf(int line) const;

  Scene scene_;
  std::vector<Diagnostic> errors_;
  std::vector<Finding> hostFindings_;
  bool current_ = false;
  int selectedLine_ = 0;
  std::map<QRgb, QsciStyle> styles_;
};

}  // namespace warpdial::ui
