#include "ui/model/practice_model.h"

#include "engine/base/error.h"
#include "engine/experiment/course_link.h"

namespace warpdial::ui {
namespace {

// Longer than the editor's own pause, so that the judge finds the kernel compiled.
constexpr int kJudgingPauseMilliseconds = 150;

FileRequest linkedAnswer(const Exercise& exercise, std::string text, const CourseLink& link) {
  FileRequest request = requestOfAnswer(exercise, std::move(text), link.shownCase);
  request.courseLink = std::make_shared<const CourseLink>(link);
  return request;
}

const Mark* firstFailedMark(const std::vector<Mark>& marks) {
  const auto found = std::ranges::find(marks, Mark::State::Failed, &Mark::state);
  if (found == marks.end()) return nullptr;
  return &*found;
}

std::string labelOfFailure(const Judgement& judgement) {
  if (firstFailedMark(judgement.goals) != nullptr) return "Right, but a goal is missed";
  return "Not passed yet";
}

}  // namespace

PracticeModel::PracticeModel(ExperimentModel& experiment, DebugModel& debug, Exercises exercises,
                             std::optional<std::filesystem::path> answersFolder)
    : experiment_(&experiment), debug_(&debug), exercises_(std::move(exercises)), answers_(std::move(answersFolder)) {
  typingPause_.setSingleShot(true);
  connect(&typingPause_, &QTimer::timeout, this, &PracticeModel::judge);
  SourceDocument* document = &experiment.document();
  connect(document, &SourceDocument::stateChanged, this, &PracticeModel::followDocument);
  connect(&experiment.settings(), &SettingsModel::valuesChanged, this, [this] {
    if (exercise_) Q_EMIT changed();
  });
  connect(&experiment.results(), &ResultModel::resultChanged, this, &PracticeModel::publish);
  connect(&experiment.results(), &ResultModel::sceneChanged, this, &PracticeModel::goToWantedMark,
          Qt::QueuedConnection);
}

std::vector<std::string> PracticeModel::addFolder(const std::filesystem::path& folder) {
  const size_t known = exercises_.size();
  std::vector<std::string> problems = addExerciseFolder(exercises_, folder);
  if (exercises_.size() == known) return problems;
  Q_EMIT exercisesChanged();
  followDocument();
  return problems;
}

void PracticeModel::open(const std::string& id) {
  const auto wanted = findExercise(exercises_, id);
  if (!wanted) fail("there is no exercise '{:.60}'", id);
  if (holdsAnswerTo(id)) {
    experiment_->showFile();
  } else {
    const std::string text = answers_.find(id).value_or(wanted->starter);
    debug_->setOn(false);
    experiment_->results().setPinned(false);
    keptText_ = text;
    experiment_->openFile(linkedAnswer(
        *wanted, text, {.exercise = id, .shownCase = wanted->shownCase, .views = wanted->views, .isKept = true}));
    experiment_->document().noteSavedInExperiment();
  }
  Q_EMIT opened(id);
}

const CourseLink* PracticeModel::keptLink() const {
  const auto& request = experiment_->document().request();
  if (!request || !request->courseLink || !request->courseLink->isKept) return nullptr;
  return request->courseLink.get();
}

bool PracticeModel::holdsAnswerTo(const std::string& id) const {
  return keptLink() != nullptr && keptLink()->exercise == id;
}

const CourseLink* PracticeModel::link() const {
  const SourceDocument& document = experiment_->document();
  if (!document.isActive() || !document.request()) return nullptr;
  const CourseLink* found = document.request().value().courseLink.get();
  if (found == nullptr || found->exercise.empty()) return nullptr;
  return found;
}

/// A saved experiment may name a case that the exercise no longer has.
size_t PracticeModel::linkedCase() const { return std::min(link()->shownCase, exercise_->cases.size() - 1); }

/// It runs at every key, so the judgement of the text before is never taken for that of this one.
void PracticeModel::followDocument() {
  keepAnswer();
  std::shared_ptr<const Exercise> inFront;
  if (link() != nullptr) inFront = findExercise(exercises_, link()->exercise);
  if (!inFront && !exercise_) return;
  if (inFront != exercise_) {
    exercise_ = inFront;
    wantedText_ = judgedText_ = std::nullopt;
    judgement_ = nullptr;
    // The last pictures stay until the next kernel has its own, but the mark was of another text.
    if (!exercise_) experiment_->results().showAnswer(nullptr);
  }
  std::optional<std::string> text;
  if (exercise_) text = experiment_->document().request().value().program.source;
  if (!text || text != wantedText_) {
    wantedText_ = text;
    // The arguments go by the names that this text gives its parameters.
    if (text) experiment_->document().takeLaunch(requestOfAnswer(*exercise_, *text, linkedCase()));
    wantedMark_.reset();
    judging_.submit(nullptr);
    typingPause_.start(kJudgingPauseMilliseconds);
  }
  publish();
}

/// An answer that is kept counts as saved, so leaving it asks no question.
void PracticeModel::keepAnswer() {
  if (keptLink() == nullptr) return;
  SourceDocument& document = experiment_->document();
  const std::string& text = document.request().value().program.source;
  if (text == keptText_) return;
  try {
    answers_.keep(keptLink()->exercise, text);
    keptText_ = text;
    document.noteSavedInExperiment();
  } catch (const Error& error) {
    Q_EMIT answerNotKept(error.what());
  }
}

void PracticeModel::judge() {
  if (!isJudging()) return;
  judging_.submit([this, asked = exercise_, text = wantedText_.value(),
                   compiler = &experiment_->compiler()](const std::stop_token& stop) {
    std::shared_ptr<const Judgement> result;
    std::string problem;
    try {
      result = std::make_shared<const Judgement>(judgeAnswer(*asked, text, *compiler, stop));
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      problem = error.what();
    }
    QMetaObject::invokeMethod(
        this, [this, asked, text, result, problem] { receive(asked, text, result, problem); }, Qt::QueuedConnection);
  });
}

void PracticeModel::receive(const std::shared_ptr<const Exercise>& exercise, const std::string& text,
                            const std::shared_ptr<const Judgement>& judgement, const std::string& problem) {
  if (exercise != exercise_ || text != wantedText_) return;
  judgedText_ = text;
  judgement_ = judgement;
  problem_ = problem;
  if (judgement && judgement->passed) Q_EMIT passed(exercise->id);
  publish();
}

const Judgement* PracticeModel::judgement() const {
  if (isJudging()) return nullptr;
  return judgement_.get();
}

std::optional<VerdictSummary> PracticeModel::verdict() const {
  using Kind = VerdictSummary::Kind;
  if (link() == nullptr) return std::nullopt;
  if (!exercise_) {
    return VerdictSummary{
        .label = "Not checked",
        .sentences =
            fmt::format("It answers the exercise '{:.60}', whose folder has not been added here.", link()->exercise)};
  }
  if (isJudging()) return VerdictSummary{.label = kChecking};
  if (!judgement_) return VerdictSummary{.label = "Not checked", .sentences = problem_};
  if (judgement_->passed)
    return VerdictSummary{.kind = Kind::Right, .label = "Passed", .sentences = judgement_->message};
  Kind kind = Kind::Wrong;
  if (firstFailedMark(judgement_->goals) != nullptr) kind = Kind::Doubtful;
  return VerdictSummary{.kind = kind, .label = labelOfFailure(*judgement_), .sentences = judgement_->message};
}

void PracticeModel::publish() {
  if (const auto summary = verdict())
    experiment_->results().showAnswer(std::make_shared<const VerdictSummary>(*summary));
  Q_EMIT changed();
}

size_t PracticeModel::hintsShown() const {
  if (!exercise_ || !hintsShown_.contains(exercise_->id)) return 0;
  return hintsShown_.at(exercise_->id);
}

void PracticeModel::showNextHint() {
  if (!exercise_ || hintsShown() == exercise_->hints.size()) return;
  ++hintsShown_[exercise_->id];
  Q_EMIT changed();
}

std::optional<size_t> PracticeModel::shownCase() const {
  if (!exercise_) return std::nullopt;
  const Settings& values = experiment_->settings().values();
  const auto isMoved = [&](const Knob& knob) {
    return values.knobs.contains(knob.id) && values.knobs.at(knob.id) != knob.initial;
  };
  if (!values.blockFollows || values.grid || std::ranges::any_of(experiment_->manifest().knobs, isMoved))
    return std::nullopt;
  return linkedCase();
}

void PracticeModel::showCase(size_t index) {
  if (!exercise_ || index >= exercise_->cases.size()) return;
  Q_EMIT caseChosen();
  if (shownCase() == index) return;
  const Program& present = experiment_->document().request().value().program;
  CourseLink atCase = *link();
  atCase.shownCase = index;
  FileRequest request = linkedAnswer(*exercise_, present.source, atCase);
  request.program.fileName = present.fileName;
  SettingsModel& settings = experiment_->settings();
  settings.restore(nullptr, initialSettings(experiment_->manifest()), settings.axis());
  experiment_->changeLaunch(std::move(request));
}

std::optional<size_t> PracticeModel::failedCase() const {
  const Judgement* present = judgement();
  if (present == nullptr) return std::nullopt;
  if (const Mark* mark = firstFailedMark(present->cases)) return mark - present->cases.data();
  if (const Mark* mark = firstFailedMark(present->goals))
    return exercise_->goals.at(mark - present->goals.data()).caseIndex;
  return std::nullopt;
}

void PracticeModel::showFailure() {
  if (const auto index = failedCase()) showCase(*index);
}

void PracticeModel::stepToFailure() {
  const auto index = failedCase();
  if (!index) return;
  showCase(*index);
  wantedMark_ = judgement_->cases.at(*index);
  debug_->setOn(true);
  goToWantedMark();
}

void PracticeModel::goToWantedMark() {
  if (!wantedMark_ || !experiment_->isCurrent()) return;
  const Mark mark = std::exchange(wantedMark_, std::nullopt).value();
  if (!debug_->isOn() || !experiment_->results().refusal().empty()) return;
  if (mark.finding) {
    debug_->goToFinding(*mark.finding);
  } else if (mark.byte) {
    debug_->goToWriter(mark.buffer, *mark.byte);
  }
}

void PracticeModel::startAgain() {
  if (!exercise_) return;
  FileRequest request = experiment_->document().request().value();
  request.program.source = exercise_->starter;
  request.settled.clear();
  experiment_->document().change(std::move(request));
}

}  // namespace warpdial::ui
