// The kernel's source, with the cost of each line's accesses in the margin.
#pragma once

#include <QPlainTextEdit>
#include <functional>

#include "ui/scene.h"

namespace warpdial::ui {

class SourceView : public QPlainTextEdit {
 public:
  SourceView();

  void present(const Scene& scene);

  /// "32×" for a line whose costliest access takes 32 times the ideal; empty for a line with none.
  QString badge(int line) const;
  int selectedLine() const { return selectedLine_; }

  std::function<void(const Selection&)> onSelect;

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  int lineAt(int y) const;
  void keepCursorInSight();
  void paintMargin();
  void selectLine(int line) const;
  void showCosts(const QHelpEvent& help);

  QWidget* margin_;
  Scene scene_;
  std::string source_;
  int selectedLine_ = 0;
};

}  // namespace warpdial::ui
