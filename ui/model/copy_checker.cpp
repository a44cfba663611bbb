#include "ui/model/copy_checker.h"

#include "engine/platform/system.h"
#include "engine/propose/catalogue_copy.h"
#include "engine/schedule/rest.h"
#include "engine/verify/copy_check.h"

namespace warpdial::ui {
namespace {

// A slider that is being dragged must not start a check at each of its stops.
constexpr std::chrono::milliseconds kRestBeforeCopyCheck{150};

VerdictSummary summaryOfCopy(const CopyCheck& check) {
  using Kind = VerdictSummary::Kind;
  if (check.outcome == CopyCheck::Outcome::NotChecked)
    return {.label = "Result not checked", .sentences = check.message};
  if (check.outcome == CopyCheck::Outcome::Wrong)
    return {.kind = Kind::Wrong, .label = "Result is wrong", .sentences = check.message};
  std::string label = "Result is right";
  if (!check.smallerSize.empty()) label = "Right at " + check.smallerSize;
  constexpr size_t kLongestLabel = 26;
  if (label.size() > kLongestLabel) label = "Right at a smaller size";
  return {.kind = Kind::Right, .label = label, .sentences = check.message};
}

}  // namespace

CopyChecker::CopyChecker(ExperimentModel& experiment) : experiment_(&experiment) {
  connect(&experiment.results(), &ResultModel::resultChanged, this, &CopyChecker::followResult);
}

void CopyChecker::followResult() {
  ResultModel& results = experiment_->results();
  const std::shared_ptr<const Result> result = results.scene().result;
  const Plan& plan = result->plan;
  if (originalOf(*plan.manifest) == nullptr) {
    if (std::exchange(subject_, std::nullopt)) checking_.submit(nullptr);
    // Another file may have the same name, and so the same scene.
    const CourseLink* link = courseLinkOf(*plan.manifest);
    if (results.scene().answer && (link == nullptr || link->kernel)) results.showAnswer(nullptr);
    return;
  }
  const Subject subject{.manifest = plan.manifest, .settings = plan.settings, .profile = plan.profile.name};
  if (subject != subject_) {
    subject_ = subject;
    verdict_ = nullptr;
    checking_.submit([this, subject, result, compiler = &experiment_->compiler()](const std::stop_token& stop) {
      lowerThreadPriority();
      rest(kRestBeforeCopyCheck, stop);
      const VerdictSummary verdict = summaryOfCopy(checkCopy(result->plan, *compiler, stop));
      QMetaObject::invokeMethod(
          this, [this, subject, verdict] { receive(subject, verdict); }, Qt::QueuedConnection);
    });
  }
  results.showAnswer(verdict_ ? verdict_ : std::make_shared<const VerdictSummary>(VerdictSummary{.label = kChecking}));
}

void CopyChecker::receive(const Subject& subject, const VerdictSummary& verdict) {
  if (subject != subject_) return;
  verdict_ = std::make_shared<const VerdictSummary>(verdict);
  const auto& shown = experiment_->scene().result;
  if (shown && originalOf(*shown->plan.manifest) != nullptr) experiment_->results().showAnswer(verdict_);
}

}  // namespace warpdial::ui
