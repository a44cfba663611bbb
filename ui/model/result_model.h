// What has come back for the chosen kernel, with the selection in it and the pinned run: all that the views show.
#pragma once

#include <QObject>

#include "ui/model/requests.h"
#include "ui/model/scene.h"

namespace warpdial::ui {

class PinKeeper;

struct WorkDone {
  int done = 0;
  int total = 0;  ///< 0 where it is not known.
};

class ResultModel : public QObject {
  Q_OBJECT

 public:
  ResultModel();
  ~ResultModel() override;

  const Scene& scene() const { return scene_; }
  /// Why the present settings were refused, so that the scene does not match the controls. Empty if it matches.
  const std::string& refusal() const { return refusal_; }
  /// Whether there is no result because a script has yet to give a launch.
  bool awaitsRun() const { return awaitsRun_; }
  // Each of these is absent until it has come for the present result.
  const std::optional<std::vector<Fix>>& fixes() const { return fixes_; }
  const std::optional<Validation>& validation() const { return validation_; }
  const std::optional<InspectedOutputs>& outputs() const { return outputs_; }

  /// Progress, counted in points of the curve and of the sweep.
  WorkDone progress() const;
  /// Whether the scene is of that very manifest, by either compiler.
  bool shows(const std::shared_ptr<const Manifest>& manifest) const { return scene_.result && manifest_ == manifest; }

  /// A pin lasts through edits and changes of kernel, until the user takes it away or opens a saved experiment.
  bool isPinned() const;
  /// Whether a saved pin is still being traced again, so that Scene::before has yet to come.
  bool awaitsPin() const;

  // What the user does.
  void select(const Selection& selection);
  /// Pins the present result, in place of any earlier pin. It need not have a timing.
  void setPinned(bool pinned);

  // What comes from the explorer.
  void showPictures(const Pictures& pictures);
  void showBetterPictures(const Pictures& pictures);
  void showCheck(const GridCheck& check);
  void showCurve(const Curve& curve);
  void showStudies(const Studies& studies);
  void showFixes(const std::vector<Fix>& fixes);
  void showValidation(const Validation& validation);
  void showOutputs(const InspectedOutputs& outputs);
  void showAnswer(std::shared_ptr<const VerdictSummary> answer);
  /// Null once the user has left Step.
  void showStep(std::shared_ptr<const debug::StepFrame> step);
  /// The last good result stays.
  void refuse(std::string reason);

  /// Puts back what a saved experiment had, between kernelChanged and resultChanged.
  void restore(const Selection& selection, const std::optional<Pin>& pin);
  /// The fix is about to be made. The result of the mended source will say what it gained.
  void expectFix(const Fix& fix);
  /// The studies belong to the GPU that made them.
  void forgetStudies() { scene_.studies = {}; }
  /// Notes that the measurements that are still missing will not arrive.
  void markStopped();
  /// Notes that the check of the grid, if one is running, will not end.
  void markCheckStopped();
  void clear() { reset(false); }
  void awaitRun() { reset(true); }

 Q_SIGNALS:
  /// The result is of another kernel than the last. It comes before resultChanged.
  void kernelChanged();
  /// The result is of other settings than the last. It comes before sceneChanged.
  void resultChanged();
  /// Anything in the scene may have changed.
  void sceneChanged();
  /// Only the curve, the studies or the pin's timings have changed.
  void timingsChanged();
  /// Only the check of the grid has changed, and with it perhaps the findings.
  void checkChanged();
  /// Only Scene::step has changed.
  void stepChanged();
  void refusalChanged();
  /// The user has set or removed the pin. sceneChanged follows.
  void pinChanged();
  void fixesChanged();
  void validationChanged();
  void outputsChanged();
  void stopped();

 private:
  void reset(bool awaitsRun);

  Scene scene_;
  bool awaitsRun_ = false;
  std::shared_ptr<const Manifest> manifest_;  ///< The one that the scene was asked for with.
  std::string refusal_;
  std::optional<std::vector<Fix>> fixes_;
  std::optional<Validation> validation_;
  std::optional<InspectedOutputs> outputs_;
  std::optional<AppliedFix> expectedFix_;
  std::unique_ptr<PinKeeper> pins_;
};

}  // namespace warpdial::ui
