// The exercises, and the one that is open: its hints, its kept answer, and the judgement of the text in the editor.
#pragma once

#include "engine/exercise/judge.h"
#include "ui/model/debug_model.h"
#include "ui/model/kept_answers.h"
#include "ui/model/verdict_summary.h"

namespace warpdial::ui {

class PracticeModel : public QObject {
  Q_OBJECT

 public:
  /// With no `answersFolder`, answers are forgotten with this object.
  PracticeModel(ExperimentModel& experiment, DebugModel& debug, Exercises exercises,
                std::optional<std::filesystem::path> answersFolder);

  const Exercises& exercises() const { return exercises_; }
  /// Adds those of a teacher's folder, and returns why any were left out.
  std::vector<std::string> addFolder(const std::filesystem::path& folder);

  /// Takes the place of the present file, whatever its state, unless that is its answer already. Fails for an unknown
  /// id, or an unreadable kept answer.
  void open(const std::string& id);
  /// The exercise whose answer is in the editor, or null.
  const std::shared_ptr<const Exercise>& exercise() const { return exercise_; }
  /// Whether the open file, in front or not, is the student's own answer to that exercise.
  bool holdsAnswerTo(const std::string& id) const;

  /// Null until the very text in the editor has been judged.
  const Judgement* judgement() const;
  /// The newest one, which may be of an earlier text. Null before the first.
  const Judgement* lastJudgement() const { return judgement_.get(); }
  bool isJudging() const { return exercise_ && judgedText_ != wantedText_; }
  /// For the top bar. Absent unless the file in front began as an exercise.
  std::optional<VerdictSummary> verdict() const;

  size_t hintsShown() const;
  void showNextHint();

  /// The case that the pictures are of. Absent once a slider has left it.
  std::optional<size_t> shownCase() const;
  void showCase(size_t index);
  /// The case of the first mark that failed. Absent where none did, or the answer does not compile.
  std::optional<size_t> failedCase() const;
  void showFailure();
  /// Shows that case in Step, at its fault or its wrong element if it has one.
  void stepToFailure();

  /// Puts the starter in the editor, as a step that can be undone.
  void startAgain();

 Q_SIGNALS:
  void exercisesChanged();
  /// Anything above may have changed.
  void changed();
  void opened(const std::string& id);
  /// The user has asked for the pictures of a case.
  void caseChosen();
  void passed(const std::string& id);
  void answerNotKept(const std::string& reason);

 private:
  const CourseLink* link() const;
  const CourseLink* keptLink() const;
  size_t linkedCase() const;
  void followDocument();
  void keepAnswer();
  void judge();
  void receive(const std::shared_ptr<const Exercise>& exercise, const std::string& text,
               const std::shared_ptr<const Judgement>& judgement, const std::string& problem);
  void publish();
  void goToWantedMark();

  ExperimentModel* experiment_;
  DebugModel* debug_;
  Exercises exercises_;
  std::shared_ptr<const Exercise> exercise_;
  std::map<std::string, size_t> hintsShown_;

  KeptAnswers answers_;
  std::string keptText_;

  std::optional<std::string> wantedText_;
  std::optional<std::string> judgedText_;
  std::shared_ptr<const Judgement> judgement_;
  std::string problem_;             ///< Why `judgedText_` could not be judged.
  std::optional<Mark> wantedMark_;  ///< Step goes there once its case is on screen.
  QTimer typingPause_;
  LatestWorker judging_;
};

}  // namespace warpdial::ui
