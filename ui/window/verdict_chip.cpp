#include "ui/window/verdict_chip.h"

#include "ui/controls/readout.h"
#include "ui/model/qt_text.h"
#include "ui/model/verdict_summary.h"

namespace warpdial::ui {
namespace {

VerdictSummary presentVerdict(ExperimentModel& experiment) {
  // The scene is then of other text or other settings than those in sight.
  if (!experiment.results().refusal().empty())
    return {.label = "Not checked", .sentences = "The present source and settings gave no result."};
  if (!experiment.isCurrent()) return {.label = kChecking};
  return summariseVerdict(experiment.scene());
}

}  // namespace

VerdictChip::VerdictChip(ExperimentModel& experiment, QWidget* parent) : QPushButton(parent), experiment_(&experiment) {
  setObjectName("verdict");
  const ResultModel* results = &experiment.results();
  for (const auto signal : {&ResultModel::sceneChanged, &ResultModel::checkChanged, &ResultModel::timingsChanged,
                            &ResultModel::refusalChanged, &ResultModel::stopped})
    connect(results, signal, this, &VerdictChip::showSoon);
  connect(&experiment, &ExperimentModel::statusChanged, this, &VerdictChip::showSoon);
  connect(&patience_, &QTimer::timeout, this, &VerdictChip::showNow);
  showNow();
}

void VerdictChip::showSoon() {
  if (presentVerdict(*experiment_).label != kChecking) {
    showNow();
    return;
  }
  if (!patience_.isActive()) patience_.start(kFlickerMilliseconds);
}

void VerdictChip::showNow() {
  const VerdictSummary verdict = presentVerdict(*experiment_);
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
