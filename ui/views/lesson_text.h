// A lesson's Markdown on screen, with its figures for the chosen GPU. Its links set the controls, or turn Step on.
#pragma once

#include <QTextBrowser>

#include "engine/study/lesson_figures.h"
#include "ui/model/debug_model.h"

namespace warpdial::ui {

class LessonText : public QTextBrowser {
  Q_OBJECT

 public:
  LessonText(ExperimentModel& experiment, DebugModel* debug);

  /// The kernel whose lesson it is, or null. Where it is the last one fitted to another GPU, and the controls stand
  /// where a link put them, they move to where that link leads now.
  void setKernel(const std::shared_ptr<const Manifest>& kernel);
  const std::shared_ptr<const Manifest>& kernel() const { return kernel_; }
  void write(std::string markdown);
  /// As a click on the link with that address.
  void follow(const std::string& address);
  /// Selects the first access to that array, once the present settings have a result. An empty name takes that back.
  void showArray(const std::string& name);

  // Where the figures of the written text are from. Empty if it has none.
  QString origin() const;          ///< "recorded on an H100", "estimated for the T4"
  QString originSentence() const;  ///< "The figures are estimates for the NVIDIA Tesla T4."
  /// Whether the text closes with that sentence.
  void setEndsWithOrigin(bool ends) { endsWithOrigin_ = ends; }

  /// A lesson may come from a stranger, so its images are not read from anywhere.
  QVariant loadResource(int /*type*/, const QUrl& /*name*/) override { return QByteArray(""); }

 Q_SIGNALS:
  /// A link asks for the view of that name, which exists.
  void viewWanted(const std::string& view);
  /// A figure has come or the GPU has changed, and the text has been laid out again.
  void figuresChanged();

 protected:
  void changeEvent(QEvent* event) override;
  void showEvent(QShowEvent* event) override;

 private:
  bool isOfPresentKernel() const { return kernel_ && kernel_ == experiment_->lessonKernel(); }
  void followAgain(const Manifest& before);
  void selectWantedArray();
  void receiveFigures();
  std::string markdownWithFigures();
  void layOut();
  void colourLinks();

  ExperimentModel* experiment_;
  DebugModel* debug_;
  std::shared_ptr<const Manifest> kernel_;
  LessonFigures figures_;
  std::string markdown_;
  std::string laidOut_;  ///< With its figures.
  bool endsWithOrigin_ = false;
  std::string followed_;  ///< The address of the last link that set the controls.
  Settings followedTo_;
  std::string wantedArray_;
  bool hasSelected_ = false;
};

}  // namespace warpdial::ui
