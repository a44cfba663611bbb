// How the window joins exercises and edited copies to the course around them.
#include <QStatusBar>

#include "ui/files/exercise_card.h"
#include "ui/main_window.h"
#include "ui/model/qt_text.h"
#include "ui/start/course_progress.h"

namespace warpdial::ui {
namespace {

/// Another exercise on the same lesson that has yet to be passed, or else the next lesson.
CourseStop stopAfterExercise(const Exercise& done, const Exercises& exercises, const Catalogue& catalogue,
                             const CourseProgress& progress) {
  Exercises others = exercisesAfter(exercises, done.follows);
  std::ranges::rotate(others, std::ranges::find(others, done.id, &Exercise::id));
  for (const auto& other : others) {
    if (other->id != done.id && !progress.hasPassed(other->id)) return {.exercise = other};
  }
  if (!findKernel(catalogue, done.follows)) return {};
  return {.kernel = kernelAfter(catalogue, done.follows)};
}

QString titleOfStop(const CourseStop& stop) {
  if (stop.exercise) return qs(stop.exercise->title);
  if (stop.kernel) return qs(stop.kernel->title);
  return {};
}

}  // namespace

void MainWindow::connectPractice() {
  PracticeModel* model = &practice();
  ExerciseCard* card = panes().exercise;
  const auto offerExercises = [this, model] {
    start_->setExercises(model->exercises());
    panes().lesson->setExercises(model->exercises());
  };
  offerExercises();
  connect(model, &PracticeModel::exercisesChanged, this, offerExercises);
  connect(start_, &StartPage::exerciseWanted, &files_, &FileActions::openExercise);
  connect(panes().lesson, &LessonCard::exerciseWanted, &files_, &FileActions::openExercise);
  connect(card, &ExerciseCard::saveWanted, &files_, &FileActions::saveSourceAs);
  connect(model, &PracticeModel::opened, this, [this](const std::string& id) {
    CourseProgress(preferences_).noteExerciseOpened(id);
    panes().source->source().setFocus();
  });

  const auto nextStop = [this, model] {
    return stopAfterExercise(*model->exercise(), model->exercises(), experiment().settings().catalogue(),
                             CourseProgress(preferences_));
  };
  connect(model, &PracticeModel::passed, this, [this, card, nextStop](const std::string& id) {
    QStringList passed = preferences_.get(Preference::ExercisesPassed).toStringList();
    if (!passed.contains(qs(id))) preferences_.set(Preference::ExercisesPassed, passed << qs(id));
    card->setNextTitle(titleOfStop(nextStop()));
  });
  connect(card, &ExerciseCard::nextWanted, this, [this, nextStop] {
    if (!practice().exercise()) return;
    const CourseStop stop = nextStop();
    if (stop.exercise) {
      files_.openExercise(stop.exercise->id);
    } else if (stop.kernel) {
      panes().lesson->openLesson(stop.kernel);
    } else {
      showStartPage(true);
    }
  });
  connect(model, &PracticeModel::answerNotKept, this, [this](const std::string& reason) {
    banners_->post("answer", qformat("Your answer could not be kept, so save it yourself: {:.300}", reason), {});
  });

  connect(&experiment(), &ExperimentModel::copySetAside, this, [this] {
    banners_->post("copy-aside",
                   "That part of the lesson needs other code, so the original is shown. Your copy keeps its edits.",
                   {{.name = "back-to-copy", .text = "Back to my copy", .run = [this] { experiment().showFile(); }}});
  });
  // The offer holds only while that lesson's original is in front.
  connect(&experiment().settings(), &SettingsModel::axesChanged, this, [this] { banners_->withdraw("copy-aside"); });
}

}  // namespace warpdial::ui
