#include "ui/start/lesson_card.h"

#include <QTimer>

#include "engine/base/error.h"
#include "ui/model/qt_text.h"
#include "ui/views/lesson_text.h"

namespace warpdial::ui {
namespace {

constexpr size_t kMostOfferedExercises = 4;

/// The settings that a link leads to. Absent if it is faulty, which it says when it is followed.
std::optional<Settings> settingsOfEntry(const Manifest& kernel, const std::string& address) {
  if (address.empty()) return initialSettings(kernel);
  try {
    return parseLessonLink(kernel, address.substr(address.find(':') + 1)).settings;
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool showsChosenKernel(const ExperimentModel& experiment) {
  const auto& result = experiment.scene().result;
  return result && result->plan.manifest->id == experiment.manifest().id;
}

}  // namespace

LessonCard::LessonCard(Models& models, Preferences& preferences)
    : LessonSheet(new LessonText(models.experiment, &models.debug)),
      models_(&models),
      progress_(preferences),
      open_("&Lesson card") {
  open_.setObjectName("show-lesson-card");
  open_.setCheckable(true);
  connect(this, &LessonSheet::backPressed, this, [this] { enter(step_ - 1); });
  connect(this, &LessonSheet::nextPressed, this, &LessonCard::goOn);
  connect(this, &LessonSheet::choicePressed, this, &LessonCard::choose);
  connect(this, &LessonSheet::closePressed, this, [this] { open_.setChecked(false); });
  connect(&text(), &LessonText::viewWanted, this, &LessonCard::viewWanted);
  const SettingsModel* settings = &models.experiment.settings();
  for (const auto signal : {&SettingsModel::kernelsChanged, &SettingsModel::axesChanged})
    connect(settings, signal, this, &LessonCard::followKernel);
  // Only a kernel that the user chose resumes its lesson: undo and saved files bring settings of their own.
  connect(settings, &SettingsModel::edited, this, [this] {
    if (std::exchange(isNewKernel_, false)) QTimer::singleShot(0, this, &LessonCard::resumeIfUntouched);
  });
  // A kernel's first result brings its own plots, which would replace the step's.
  connect(
      &models.experiment, &ExperimentModel::plotsWanted, this,
      [this] {
        if (std::exchange(awaitsPlots_, false)) askForView();
      },
      Qt::QueuedConnection);
  followKernel();
  connect(&open_, &QAction::toggled, this, &LessonCard::present);
  QTimer::singleShot(0, this, [this] {
    present();
    resumeIfUntouched();
  });
}

const std::shared_ptr<const Manifest>& LessonCard::kernel() const { return text().kernel(); }

/// The step stays where the kernel was only fitted to another GPU, or gave way to its editable copy.
void LessonCard::followKernel() {
  const std::shared_ptr<const Manifest> wanted = models_->experiment.lessonKernel();
  if (wanted == kernel()) return;
  const bool isSameLesson =
      kernel() && wanted && kernel()->id == wanted->id && kernel()->folderFiles() == wanted->folderFiles();
  text().setKernel(wanted);
  steps_.clear();
  if (wanted) steps_ = lessonSteps(*wanted);
  step_ = isSameLesson ? std::min(step_, steps_.size()) : 0;
  open_.setEnabled(!steps_.empty());
  if (!isSameLesson) {
    isNewKernel_ = true;
    awaitsPlots_ = false;
    recallPredictions();
    open_.setChecked(true);
  }
  present();
}

/// A finished lesson that is opened again asks its questions again.
void LessonCard::recallPredictions() {
  predictions_.clear();
  if (steps_.empty()) return;
  const LessonProgress kept = progress_.ofLesson(kernel()->id);
  if (!kept.isFinished || kept.step > 0) predictions_ = kept.predictions;
  // The lesson may have been rewritten since.
  std::erase_if(predictions_, [this](const auto& made) {
    return made.first >= steps_.size() || !steps_[made.first].isPrediction() ||
           made.second >= std::ssize(steps_[made.first].choices);
  });
}

void LessonCard::openLesson(const std::shared_ptr<const Manifest>& kernel) {
  ExperimentModel& experiment = models_->experiment;
  const size_t kept = progress_.ofLesson(kernel->id).step;
  if (kernel != experiment.settings().manifest() || step_ != kept) {
    // A lesson starts afresh. The list of kernels keeps the pin, to compare two.
    models_->debug.setOn(false);
    experiment.results().setPinned(false);
    experiment.settings().choose(kernel);
    step_ = 0;
  }
  if (steps_.empty()) return;
  recallPredictions();
  if (step_ != kept) enter(std::min(kept, steps_.size() - 1));
  keepProgress();
  open_.setChecked(true);
  present();
}

void LessonCard::resumeIfUntouched() {
  ExperimentModel& experiment = models_->experiment;
  if (!isVisible() || step_ > 0 || kernel() != experiment.settings().manifest()) return;
  const bool isBusyWithOther = models_->debug.isOn() || experiment.results().isPinned() || experiment.isReadingFile() ||
                               !models_->saving.path().empty();
  if (isBusyWithOther || experiment.settings().values() != initialSettings(*kernel())) return;
  if (const size_t kept = progress_.ofLesson(kernel()->id).step; kept > 0) enter(std::min(kept, steps_.size() - 1));
}

void LessonCard::keepProgress() {
  LessonProgress kept = progress_.ofLesson(kernel()->id);
  kept.step = isAtEnd() ? 0 : step_;
  kept.isFinished = kept.isFinished || isAtEnd();
  kept.predictions = predictions_;
  progress_.keep(kernel()->id, kept);
}

bool LessonCard::awaitsPrediction(size_t step) const {
  return step < steps_.size() && steps_[step].isPrediction() && !predictions_.contains(step);
}

void LessonCard::showStep(size_t step) {
  if (steps_.empty() || step > steps_.size()) return;
  if (step == steps_.size()) predictions_.merge(progress_.ofLesson(kernel()->id).predictions);
  step_ = step > 0 && awaitsPrediction(step - 1) ? step - 1 : step;
  awaitsPlots_ = step_ > 0 && !showsChosenKernel(models_->experiment);
  present();
}

/// The tiny launch of a `step:` link serves only its own step.
std::string LessonCard::entryBehind(size_t step) const {
  if (!steps_[step].entry.empty()) return steps_[step].entry;
  while (step > 0 && !steps_[step].entry.starts_with(kLessonScheme)) --step;
  if (steps_[step].entry.starts_with(kLessonScheme)) return steps_[step].entry;
  return {};
}

void LessonCard::enter(size_t step) {
  if (steps_.empty() || step > steps_.size()) return;
  const bool comesFromLast = step == step_ + 1;
  showStep(step);
  keepProgress();
  if (isAtEnd()) return;
  const LessonStep entered = steps_[step_];
  if (!entered.entry.starts_with(kStepScheme)) models_->debug.setOn(false);
  if (!entered.entry.empty()) {
    text().follow(entered.entry);
  } else if (!comesFromLast || steps_[step_ - 1].entry.starts_with(kStepScheme)) {
    restoreSettingsOfStep();
  }
  text().showArray(entered.array);
  awaitsPlots_ = !showsChosenKernel(models_->experiment);
  askForView();
}

void LessonCard::askForView() {
  if (step_ < steps_.size() && View::find(steps_[step_].view)) Q_EMIT viewWanted(std::string(steps_[step_].view));
}

/// A step that sets nothing was written for the settings that the steps before it left.
void LessonCard::restoreSettingsOfStep() {
  if (const std::string entry = entryBehind(step_); !entry.empty()) {
    text().follow(entry);
  } else {
    models_->experiment.followLesson(initialSettings(*kernel()), kernel()->opensOn);
  }
}

void LessonCard::predict(size_t step, int guess) {
  if (step >= steps_.size() || guess >= std::ssize(steps_[step].choices)) return;
  predictions_[step] = guess;
  keepProgress();
  present();
}

void LessonCard::goOn() {
  if (steps_.empty()) return;
  if (!isAtEnd()) {
    if (awaitsPrediction(step_)) predictions_[step_] = kSkippedGuess;
    enter(step_ + 1);
  } else if (const auto next = kernelAfter(models_->experiment.settings().catalogue(), kernel()->id)) {
    openLesson(next);
  } else {
    Q_EMIT finished();
  }
}

void LessonCard::choose(int index) {
  if (steps_.empty()) return;
  if (!isAtEnd()) {
    predictions_[step_] = index;
    enter(step_ + 1);
  } else if (const Exercises offered = offeredExercises(); index < std::ssize(offered)) {
    Q_EMIT exerciseWanted(offered[index]->id);
  } else {
    Q_EMIT finished();
  }
}

/// Timed plots and the occupancy show other settings than the present ones. The answer's own picture gives it away only
/// if the answer is about the present settings. What the question itself points to stays in sight.
std::vector<View> LessonCard::viewsToVeil() const {
  if (!awaitsPrediction(step_) || step_ + 1 == steps_.size()) return {};
  const LessonStep& answer = steps_[step_ + 1];
  const bool keepsSettings =
      settingsOfEntry(*kernel(), entryBehind(step_)) == settingsOfEntry(*kernel(), entryBehind(step_ + 1));
  std::vector<View> views = View::all();
  std::erase_if(views, [&](View view) {
    const bool isOfAnswer = view.name() == answer.view && !view.needsStep();
    const bool tells = view.isTimed() || (isOfAnswer && (keepsSettings || view.name() == "occupancy"));
    return !tells || view.name() == steps_[step_].view;
  });
  return views;
}

Exercises LessonCard::offeredExercises() const {
  Exercises offered = exercisesAfter(exercises_, kernel()->id);
  offered.resize(std::min(offered.size(), kMostOfferedExercises));
  return offered;
}

LessonPage LessonCard::pageOfStep() const {
  const LessonStep& step = steps_[step_];
  LessonPage page{.heading = qs(step.heading), .text = step.text, .hasBack = step_ > 0};
  page.counter = qformat("{} of {}", step_ + 1, steps_.size());
  for (const LessonChoice& choice : step.choices) page.choices << qs(choice.text);
  if (predictions_.contains(step_)) page.chosen = predictions_.at(step_);
  if (step_ + 1 == steps_.size()) page.next = "Done";
  page.awaitsChoice = awaitsPrediction(step_);
  if (page.awaitsChoice) page.next = "Skip";
  if (step_ > 0 && steps_[step_ - 1].isPrediction() && predictions_.contains(step_ - 1)) {
    const int guess = predictions_.at(step_ - 1);
    page.reply = qs(replyToGuess(steps_[step_ - 1], guess));
    page.replyTone = isRightGuess(steps_[step_ - 1], guess) ? Tone::Good : Tone::Warning;
    if (guess == kSkippedGuess) page.replyTone = Tone::Muted;
  }
  return page;
}

LessonPage LessonCard::pageOfEnd() const {
  LessonPage page{.heading = qformat("✓ You have finished “{}”", kernel()->title)};
  page.text = summaryOfPredictions(steps_, predictions_);
  for (const auto& exercise : offeredExercises()) {
    const char* mark = progress_.hasPassed(exercise->id) ? "✓ " : "";
    page.choices << qformat("{}Exercise: {}", mark, exercise->title);
  }
  if (!page.choices.isEmpty()) page.text += " Now try it yourself.";
  if (const auto next = kernelAfter(models_->experiment.settings().catalogue(), kernel()->id)) {
    page.text += fmt::format(" The next lesson is “{}”.", escapeMarkdown(next->title));
    page.choices << "All lessons";
  } else {
    page.text += " This was the last lesson.";
    page.next = "Done";
  }
  return page;
}

void LessonCard::present() {
  const bool isOpen = !steps_.empty() && open_.isChecked();
  // Until it has been placed, showing it would open a window of its own.
  if (parentWidget() != nullptr || !isOpen) setVisible(isOpen);
  if (isOpen) showPage(isAtEnd() ? pageOfEnd() : pageOfStep());
  std::vector<std::string> axes;
  if (isOpen) axes = steps_[std::min(step_, steps_.size() - 1)].axes;
  // The answer's sliders let the student find out by trying.
  if (isOpen && step_ + 1 < steps_.size() && steps_[step_].isPrediction())
    std::ranges::copy(steps_[step_ + 1].axes, std::back_inserter(axes));
  Q_EMIT axesWanted(axes);
  Q_EMIT veilWanted(isOpen ? viewsToVeil() : std::vector<View>());
  Q_EMIT lessonShown(kernel(), predictions_);
}

}  // namespace warpdial::ui
