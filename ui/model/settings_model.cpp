#include "ui/model/settings_model.h"

#include "engine/base/clusters.h"
#include "engine/base/error.h"
#include "engine/experiment/gpu_fit.h"

namespace warpdial::ui {

SettingsModel::SettingsModel(Catalogue catalogue, std::shared_ptr<const Manifest> manifest, Settings settings)
    : catalogue_(std::move(catalogue)),
      manifest_(std::move(manifest)),
      values_(std::move(settings)),
      axis_(manifest_->opensOn) {
  findIdleKnobs();
}

Catalogue SettingsModel::kernels() const {
  Catalogue all = catalogue_;
  if (file_) all.push_back(file_);
  return all;
}

bool SettingsModel::isAutomatic(const Axis& axis) const {
  if (axis.kind == Axis::Kind::Grid) return !values_.grid;
  if (axis.kind == Axis::Kind::Block) return values_.blockFollows;
  return axis.knob.isSize && !values_.knobs.contains(axis.knob.id);
}

std::optional<int64_t> SettingsModel::valueOf(const Axis& axis) const {
  if (axis.kind != Axis::Kind::Knob || values_.knobs.contains(axis.knob.id)) return axis.valueIn(values_, launch_);
  if (axis.knob.isSize) return defaultSize_;
  return axis.knob.initial;
}

void SettingsModel::choose(const std::shared_ptr<const Manifest>& kernel) {
  turnTo(onThisGpu(kernel), initialSettings(*kernel));
  noteEdit();
}

void SettingsModel::move(const Axis& axis, int64_t value, Gesture gesture) {
  values_ = axis.with(values_, launch_, value);
  if (values_.grid) values_.grid = inWholeClusters(*values_.grid, launch_.cluster);
  if (axis_ != axis.knob.id) earlierAxis_ = std::exchange(axis_, axis.knob.id);
  noteEdit(gesture);
}

void SettingsModel::apply(Settings values, std::string axis) {
  values_ = std::move(values);
  axis_ = std::move(axis);
  noteEdit();
}

void SettingsModel::setGridFits(bool fits) {
  values_.grid.reset();
  if (!fits) values_.grid = launch_.grid;
  noteEdit();
}

void SettingsModel::setBlockFollows(bool follows) {
  values_.blockFollows = follows;
  values_.block = launch_.block;
  noteEdit();
}

void SettingsModel::add(const std::shared_ptr<const Manifest>& kernel) {
  if (std::ranges::count(catalogue_, kernel) > 0 || replaced_.contains(kernel)) return;
  const auto lastRun = std::ranges::find_if(catalogue_, &Manifest::isRecordedRun);
  if (kernel->isRecordedRun() && lastRun != catalogue_.end()) {
    *lastRun = kernel;
  } else {
    catalogue_.push_back(fittedTo(kernel, profile_));
    if (catalogue_.back() != kernel) replaced_[kernel] = catalogue_.size() - 1;
  }
  Q_EMIT kernelsChanged();
}

void SettingsModel::restore(const std::shared_ptr<const Manifest>& kernel, const Settings& values,
                            const std::string& axis, const std::string& secondAxis) {
  if (kernel) add(kernel);
  const auto wanted = kernel ? onThisGpu(kernel) : file_;
  if (wanted != manifest_) turnTo(wanted, values);
  values_ = values;
  if (std::ranges::any_of(axesOf(*manifest_), [&](const Axis& other) { return other.knob.id == axis; })) axis_ = axis;
  if (!secondAxis.empty()) earlierAxis_ = secondAxis;
  noteValues();
}

void SettingsModel::assign(const std::string& assignment) {
  setKnob(*manifest_, assignment, values_);
  noteValues();
}

void SettingsModel::startFile(const std::shared_ptr<const Manifest>& manifest) {
  file_ = manifest;
  turnTo(manifest, initialSettings(*manifest));
}

void SettingsModel::updateFile(const std::shared_ptr<const Manifest>& manifest) {
  if (!manifest_->isFile() || manifest_->program.kernel != manifest->program.kernel) {
    startFile(manifest);
    return;
  }
  file_ = manifest;
  const auto isSame = [](const Knob& one, const Knob& other) {
    return one.id == other.id && one.initial == other.initial;
  };
  if (std::ranges::equal(manifest->knobs, manifest_->knobs, isSame)) {
    manifest_ = manifest;
    Q_EMIT kernelsChanged();
    return;
  }
  // A number that was changed in the source takes its slider with it.
  Settings values = values_;
  std::erase_if(values.knobs, [&](const auto& entry) {
    const Knob* knob = manifest->findKnob(entry.first);
    const Knob* old = manifest_->findKnob(entry.first);
    return knob == nullptr || old == nullptr || !isSame(*knob, *old);
  });
  turnTo(manifest, std::move(values));
}

void SettingsModel::releaseLaunch() {
  values_.blockFollows = true;
  values_.grid.reset();
  noteValues();
}

void SettingsModel::fitTo(const Profile& profile) {
  profile_ = profile;
  const size_t replacedBefore = replaced_.size();
  for (size_t place = 0; place < catalogue_.size(); ++place) {
    const auto fitted = fittedTo(catalogue_[place], profile);
    if (fitted != catalogue_[place]) replaced_[std::exchange(catalogue_[place], fitted)] = place;
  }
  const auto before = manifest_;
  manifest_ = onThisGpu(manifest_);
  if (replaced_.size() > replacedBefore) Q_EMIT kernelsChanged();
  if (manifest_ == before) return;
  defaultSize_.reset();
  findIdleKnobs();
  Q_EMIT axesChanged();
}

std::shared_ptr<const Manifest> SettingsModel::onThisGpu(const std::shared_ptr<const Manifest>& kernel) const {
  if (const auto place = replaced_.find(kernel); place != replaced_.end()) return catalogue_[place->second];
  return kernel;
}

void SettingsModel::notePlan(const Plan& plan) {
  launch_ = plan.launch();
  const Knob* size = manifest_->sizeKnob();
  if (size != nullptr && !values_.knobs.contains(size->id)) defaultSize_ = plan.settings.knobs.at(size->id);
  Q_EMIT automaticValuesChanged();
}

void SettingsModel::turnTo(const std::shared_ptr<const Manifest>& manifest, Settings values) {
  manifest_ = manifest;
  values_ = std::move(values);
  axis_ = manifest_->opensOn;
  defaultSize_.reset();
  findIdleKnobs();
  Q_EMIT kernelsChanged();
  Q_EMIT axesChanged();
}

/// A curve over a knob that has no effect would be flat, so another axis takes its place.
void SettingsModel::findIdleKnobs() {
  try {
    idleKnobs_ = idleKnobs(*manifest_, values_);
  } catch (const Error&) {
    idleKnobs_.clear();  // A manifest's faulty expression comes back as the request's refusal.
  }
  if (std::ranges::count(idleKnobs_, axis_) > 0) axis_ = otherAxis(*manifest_, axis_).knob.id;
}

void SettingsModel::noteValues() {
  findIdleKnobs();
  Q_EMIT valuesChanged();
}

void SettingsModel::noteEdit(Gesture gesture) {
  noteValues();
  Q_EMIT edited(gesture);
}

}  // namespace warpdial::ui
