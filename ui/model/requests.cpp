#include "ui/model/requests.h"

namespace warpdial::ui {

Requests::Requests()
    : explorer_([this](const Update& update) {
        QMetaObject::invokeMethod(
            this, [this, update] { receive(update); }, Qt::QueuedConnection);
      }) {}

void Requests::useProfile(const Profile& profile) {
  connecting_ = kNone;
  explorer_.useProfile(profile);
}

void Requests::abandonResults() {
  answered_ = abandoned_ = requested_;
  shown_ = kNone;
}

void Requests::receive(const Update& update) {
  const uint64_t generation = update.generation;
  const bool isLatest = generation == requested_ && generation > abandoned_;
  if (const auto* device = std::get_if<DeviceUpdate>(&update.content)) {
    if (generation != connecting_) return;
    connecting_ = kNone;
    Q_EMIT deviceOpened(*device);
  } else if (const auto* opened = std::get_if<Opened>(&update.content)) {
    if (generation != opening_) return;
    opening_ = kNone;
    Q_EMIT fileOpened(*opened);
  } else if (const auto* calibration = std::get_if<Calibrating>(&update.content)) {
    if (generation == requested_) Q_EMIT calibrationProgressed(*calibration);
  } else if (const auto* best = std::get_if<Best>(&update.content)) {
    if (isLatest) Q_EMIT searchProgressed(*best);
  } else if (const auto* refusal = std::get_if<Refusal>(&update.content)) {
    if (!isLatest) return;
    answered_ = generation;
    Q_EMIT refused(*refusal);
  } else if (const auto* pictures = std::get_if<Pictures>(&update.content)) {
    receivePictures(generation, *pictures);
  } else if (generation == shown_) {
    receiveDetail(update);
  }
}

/// Pictures that a newer request has overtaken are still shown, so that they keep up with a fast drag.
void Requests::receivePictures(uint64_t generation, const Pictures& pictures) {
  if (generation <= abandoned_) return;
  answered_ = std::max(answered_, generation);
  if (std::exchange(shown_, generation) == generation) {
    Q_EMIT betterPicturesArrived(pictures);
  } else {
    Q_EMIT picturesArrived(pictures);
  }
}

void Requests::receiveDetail(const Update& update) {
  if (const auto* curve = std::get_if<Curve>(&update.content)) Q_EMIT curveArrived(*curve);
  if (const auto* studies = std::get_if<Studies>(&update.content)) Q_EMIT studiesArrived(*studies);
  if (const auto* fixes = std::get_if<std::vector<Fix>>(&update.content)) Q_EMIT fixesArrived(*fixes);
  if (const auto* validation = std::get_if<Validation>(&update.content)) Q_EMIT validationArrived(*validation);
  if (const auto* outputs = std::get_if<InspectedOutputs>(&update.content)) Q_EMIT outputsArrived(*outputs);
  if (const auto* check = std::get_if<GridCheck>(&update.content)) Q_EMIT checkProgressed(*check);
}

}  // namespace warpdial::ui
