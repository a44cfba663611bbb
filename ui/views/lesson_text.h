// A lesson's Markdown on screen, with its recorded figures. Its links set the controls, or turn Step on.
#pragma once

#include <QTextBrowser>

#include "engine/study/lesson_figures.h"
#include "ui/model/debug_model.h"

namespace warpdial::ui {

class LessonText : public QTextBrowser {
  Q_OBJECT

 public:
  LessonText(ExperimentModel& experiment, DebugModel* debug);

  /// The kernel whose lesson it is.
  void setKernel(const std::shared_ptr<const Manifest>& kernel);
  const std::shared_ptr<const Manifest>& kernel() const { return kernel_; }
  const LessonFigures& figures() const { return figures_; }
  void write(std::string markdown);
  /// As a click on the link with that address.
  void follow(const std::string& address);

  /// A lesson may come from a stranger, so its images are not read from anywhere.
  QVariant loadResource(int /*type*/, const QUrl& /*name*/) override { return QByteArray(""); }

 Q_SIGNALS:
  /// A link asks for the view of that name, which exists.
  void viewWanted(const std::string& view);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void layOut();
  void colourLinks();

  ExperimentModel* experiment_;
  DebugModel* debug_;
  std::shared_ptr<const Manifest> kernel_;
  LessonFigures figures_;
  std::string markdown_;
};

}  // namespace warpdial::ui
