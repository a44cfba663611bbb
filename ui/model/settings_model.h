// Which kernel is chosen, and where its controls stand.
#pragma once

#include <QObject>

#include "engine/experiment/axis.h"
#include "engine/experiment/catalogue.h"
#include "engine/plan/plan.h"

namespace warpdial::ui {

/// The moves of one drag make one step of undo.
enum class Gesture : uint8_t { Single, Drag };

class SettingsModel : public QObject {
  Q_OBJECT

 public:
  /// Starts on `manifest`, which is in the catalogue.
  SettingsModel(Catalogue catalogue, std::shared_ptr<const Manifest> manifest, Settings settings);

  const Catalogue& catalogue() const { return catalogue_; }
  /// All that can be chosen: the catalogue, and then the user's file if one has been opened.
  Catalogue kernels() const;
  const std::shared_ptr<const Manifest>& manifest() const { return manifest_; }
  /// The copy that `fitTo` has put in that kernel's place in the catalogue, or else the kernel itself.
  std::shared_ptr<const Manifest> onThisGpu(const std::shared_ptr<const Manifest>& kernel) const;
  const Settings& values() const { return values_; }
  /// The id of the axis that was last moved. The curve runs over it.
  const std::string& axis() const { return axis_; }
  /// The axis that was moved before that one, or else any other axis.
  Axis secondAxis() const { return otherAxis(*manifest_, axis_, earlierAxis_); }

  bool hasEffect(const Axis& axis) const { return std::ranges::count(idleKnobs_, axis.knob.id) == 0; }
  /// Whether the user has left that value to the engine: the default size, or a grid or block that follows the data.
  bool isAutomatic(const Axis& axis) const;
  /// Absent for the default size, until a result has shown what that is.
  std::optional<int64_t> valueOf(const Axis& axis) const;

  // What the user does. Each of these ends in `edited`.
  void choose(const std::shared_ptr<const Manifest>& kernel);
  void move(const Axis& axis, int64_t value, Gesture gesture = Gesture::Single);
  void apply(Settings values, std::string axis);
  void reset() { apply(initialSettings(*manifest_), manifest_->opensOn); }
  void pointAt(const std::string& axis) { Q_EMIT axisPointedAt(axis); }
  void setGridFits(bool fits);
  void setBlockFollows(bool follows);

  // What other models do. None of these emits `edited`.
  /// The kernel joins the catalogue, unless it is in it. A recorded run takes the place of the last one.
  void add(const std::shared_ptr<const Manifest>& kernel);
  /// A null kernel is the user's file. An axis that the kernel lacks is passed over.
  void restore(const std::shared_ptr<const Manifest>& kernel, const Settings& values, const std::string& axis,
               const std::string& secondAxis = {});
  /// "KNOB=VALUE"
  void assign(const std::string& assignment);
  /// Switches to another file, with its own settings.
  void startFile(const std::shared_ptr<const Manifest>& manifest);
  /// The file has been read again. Where it is still the same kernel, the controls that were moved stay where they are.
  void updateFile(const std::shared_ptr<const Manifest>& manifest);
  /// Gives the block and the grid back to the file's expressions.
  void releaseLaunch();
  /// Each kernel whose lesson, defaults or stops follow the GPU gives way to a copy for this one. A kernel that is
  /// passed to this model afterwards may still be the one from before.
  void fitTo(const Profile& profile);
  /// Learns the automatic values.
  void notePlan(const Plan& plan);

 Q_SIGNALS:
  /// The list of kernels has changed, or which of them is chosen.
  void kernelsChanged();
  /// The kernel has other controls than before.
  void axesChanged();
  void valuesChanged();
  void automaticValuesChanged();
  /// The user is at that control: the pointer is over it, or it has the focus. Empty once neither is so.
  void axisPointedAt(const std::string& axis);
  void edited(Gesture gesture);

 private:
  void turnTo(const std::shared_ptr<const Manifest>& manifest, Settings values);
  void findIdleKnobs();
  void noteValues();
  void noteEdit(Gesture gesture = Gesture::Single);

  Catalogue catalogue_;
  Profile profile_ = defaultProfile();
  /// The place in the catalogue of each kernel that has given way to a copy for another GPU.
  std::map<std::shared_ptr<const Manifest>, size_t> replaced_;
  std::shared_ptr<const Manifest> file_;
  std::shared_ptr<const Manifest> manifest_;
  Settings values_;
  std::string axis_;
  std::string earlierAxis_;
  std::vector<std::string> idleKnobs_;
  // Of the last good result.
  Launch launch_;
  std::optional<int64_t> defaultSize_;
};

}  // namespace warpdial::ui
