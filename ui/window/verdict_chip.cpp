#include "ui/window/verdict_chip.h"

#include "ui/controls/readout.h"
#include "ui/model/qt_text.h"
#include "ui/model/verdict_summary.h"

namespace warpdial::ui {

VerdictChip::VerdictChip(ExperimentModel& experiment, const PracticeModel& practice, QWidget* parent)
    : QPushButton(parent), experiment_(&experiment), practice_(&practice) {
  setObjectName("verdict");
  const ResultModel* results = &experiment.results();
  for (const auto signal : {&ResultModel::sceneChanged, &ResultModel::checkChanged, &ResultModel::timingsChanged,
                            &ResultModel::refusalChanged, &ResultModel::stopped})
    connect(results, signal, this, &VerdictChip::showSoon);
  connect(&experiment, &ExperimentModel::statusChanged, this, &VerdictChip::showSoon);
  // A pass must not outlast the text that earned it, even for a moment.
  connect(&practice, &PracticeModel::changed, this, &VerdictChip::showNow);
  connect(&patience_, &QTimer::timeout, this, &VerdictChip::showNow);
  showNow();
}

VerdictSummary VerdictChip::presentVerdict() const {
  if (const auto ofExercise = practice_->verdict()) return *ofExercise;
  // The scene is then of other text or other settings than those in sight.
  if (!experiment_->results().refusal().empty())
    return {.label = "Not checked", .sentences = "The present source and settings gave no result."};
  if (!experiment_->isCurrent()) return {.label = kChecking};
  return summariseVerdict(experiment_->scene());
}

void VerdictChip::showSoon() {
  if (presentVerdict().label != kChecking) {
    showNow();
    return;
  }
  if (!patience_.isActive()) patience_.start(kFlickerMilliseconds);
}

void VerdictChip::showNow() {
  const VerdictSummary verdict = presentVerdict();
  if (verdict.label != kChecking) patience_.stop();
  const auto kind = static_cast<size_t>(verdict.kind);
  const QString label = std::array{"", "✓ ", "", "✗ "}[kind] + qs(verdict.label);
  setToolTip(plainTip(sentence(verdict.sentences)));
  if (label == text() && !label.isEmpty()) return;
  setText(label);
  setKind(*this, ButtonKind::Pill, std::array{Tone::Muted, Tone::Good, Tone::Warning, Tone::Bad}[kind]);
  setVisible(!label.isEmpty());
}

}  // namespace warpdial::ui
