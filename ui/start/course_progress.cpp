#include "ui/start/course_progress.h"

#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

constexpr std::array kProgressPreferences{Preference::LessonSteps, Preference::Lessons, Preference::CoursePlace,
                                          Preference::ExercisesPassed};

bool hasLesson(const Manifest& kernel) { return !trim(kernel.lesson).empty(); }

QString placeNameOf(const CourseStop& stop) {
  if (stop.kernel) return "lesson " + qs(stop.kernel->id);
  return "exercise " + qs(stop.exercise->id);
}

/// Each lesson is followed by its exercises.
std::vector<CourseStop> stopsOf(const std::vector<Chapter>& chapters) {
  std::vector<CourseStop> stops;
  for (const Chapter& chapter : chapters) {
    for (const auto& kernel : chapter.kernels) {
      if (hasLesson(*kernel)) stops.push_back({.kernel = kernel});
      for (const auto& exercise : exercisesAfter(chapter.exercises, kernel->id))
        stops.push_back({.exercise = exercise});
    }
    for (const auto& exercise : chapter.exercises) {
      if (!findKernel(chapter.kernels, exercise->follows)) stops.push_back({.exercise = exercise});
    }
  }
  return stops;
}

}  // namespace

double ChapterProgress::share() const {
  return static_cast<double>(finished + passed) / static_cast<double>(std::max<size_t>(lessons + exercises, 1));
}

QString ChapterProgress::describe() const {
  QStringList parts;
  const auto add = [&](size_t done, size_t all, std::string_view noun) {
    if (all == 0) return;
    parts << qs(finished + passed == 0 ? counted(all, noun) : fmt::format("{} of {}", done, counted(all, noun)));
  };
  add(finished, lessons, "lesson");
  add(passed, exercises, "exercise");
  return parts.join(" · ");
}

LessonProgress CourseProgress::ofLesson(const std::string& kernel) const {
  const uint reached = preferences_->get(Preference::LessonSteps).toMap().value(qs(kernel)).toUInt();
  const QVariantMap kept = preferences_->get(Preference::Lessons).toMap().value(qs(kernel)).toMap();
  LessonProgress progress{.step = std::max(reached, 1U) - 1, .isFinished = kept.value("finished").toBool()};
  const QVariantMap predictions = kept.value("predictions").toMap();
  for (const QString& step : predictions.keys()) progress.predictions[step.toUInt()] = predictions[step].toInt();
  return progress;
}

bool CourseProgress::hasPassed(const std::string& exercise) const {
  return preferences_->get(Preference::ExercisesPassed).toStringList().contains(qs(exercise));
}

ChapterProgress CourseProgress::ofChapter(const Chapter& chapter) const {
  ChapterProgress progress;
  for (const CourseStop& stop : stopsOf({chapter})) {
    ++(stop.kernel ? progress.lessons : progress.exercises);
    if (isDone(stop)) ++(stop.kernel ? progress.finished : progress.passed);
  }
  return progress;
}

bool CourseProgress::hasBegun() const {
  return std::ranges::any_of(kProgressPreferences, [this](Preference which) {
    const QVariant kept = preferences_->get(which);
    return !kept.toMap().isEmpty() || !kept.toStringList().isEmpty();
  });
}

bool CourseProgress::isDone(const CourseStop& stop) const {
  return stop.kernel ? ofLesson(stop.kernel->id).isFinished : hasPassed(stop.exercise->id);
}

CourseStop CourseProgress::nextStop(const std::vector<Chapter>& chapters) const {
  std::vector<CourseStop> stops = stopsOf(chapters);
  const auto last = std::ranges::find(stops, preferences_->get(Preference::CoursePlace).toString(), placeNameOf);
  if (last != stops.end() && last->kernel && ofLesson(last->kernel->id).step > 0) return *last;
  std::ranges::rotate(stops, last);
  const auto next = std::ranges::find_if(stops, [this](const CourseStop& stop) { return !isDone(stop); });
  return next == stops.end() ? CourseStop() : *next;
}

void CourseProgress::keep(const std::string& kernel, const LessonProgress& progress) {
  const auto setEntry = [&](Preference which, const QVariant& value) {
    QVariantMap all = preferences_->get(which).toMap();
    all[qs(kernel)] = value;
    preferences_->set(which, all);
  };
  QVariantMap predictions;
  for (const auto& [step, guess] : progress.predictions) predictions[QString::number(step)] = guess;
  setEntry(Preference::LessonSteps, static_cast<uint>(progress.step + 1));
  setEntry(Preference::Lessons, QVariantMap{{"finished", progress.isFinished}, {"predictions", predictions}});
  preferences_->set(Preference::CoursePlace, "lesson " + qs(kernel));
}

void CourseProgress::noteExerciseOpened(const std::string& exercise) {
  preferences_->set(Preference::CoursePlace, "exercise " + qs(exercise));
}

void CourseProgress::reset() {
  for (const Preference which : kProgressPreferences) preferences_->set(which, {});
}

}  // namespace warpdial::ui
