// How far the user has come in the course. It holds nothing but the preferences, so all windows agree.
#pragma once

#include "engine/experiment/predictions.h"
#include "ui/shell/preferences.h"
#include "ui/start/course.h"

namespace warpdial::ui {

struct LessonProgress {
  size_t step = 0;          ///< Where the lesson opens, counted from 0.
  bool isFinished = false;  ///< It stays so while the lesson is taken again.
  Predictions predictions{};
};

/// A lesson or an exercise.
struct CourseStop {
  std::shared_ptr<const Manifest> kernel{};
  std::shared_ptr<const Exercise> exercise{};

  bool operator==(const CourseStop&) const = default;
};

struct ChapterProgress {
  size_t lessons = 0;
  size_t finished = 0;
  size_t exercises = 0;
  size_t passed = 0;

  /// From 0 to 1.
  double share() const;
  /// "2 lessons · 3 exercises", and later "1 of 2 lessons · 0 of 3 exercises".
  QString describe() const;
};

class CourseProgress {
 public:
  explicit CourseProgress(Preferences& preferences) : preferences_(&preferences) {}

  LessonProgress ofLesson(const std::string& kernel) const;
  bool hasPassed(const std::string& exercise) const;
  ChapterProgress ofChapter(const Chapter& chapter) const;
  /// Whether there is anything to reset.
  bool hasBegun() const;
  /// Where the user last was or, if that is done, the next thing that is not. Empty once all is done.
  CourseStop nextStop(const std::vector<Chapter>& chapters) const;

  // Each of these two also notes where the user last was.
  void keep(const std::string& kernel, const LessonProgress& progress);
  void noteExerciseOpened(const std::string& exercise);
  /// What the user has written in exercises stays.
  void reset();

 private:
  bool isDone(const CourseStop& stop) const;

  Preferences* preferences_;
};

}  // namespace warpdial::ui
