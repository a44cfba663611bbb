#include "ui/controls/notices.h"

#include <QBoxLayout>

#include "engine/study/pin.h"
#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

/// A compiler's messages can fill pages.
QString cutTo(const QString& text, qsizetype letters) {
  if (text.size() <= letters) return text;
  return text.left(letters) + "…";
}

std::string describeAppliedFix(const Scene& scene) {
  const auto& fix = scene.appliedFix;
  if (!fix || !scene.result) return {};
  const auto& after = scene.curve.presentMeasurement().timing;
  std::string text = "Applied: " + fix->description;
  if (fix->before && after) text += ' ' + describeGain(*fix->before, *after);
  return text;
}

}  // namespace

Notices::Notices(const ResultModel& results)
    : results_(&results), notice_(new Label({}, TextSize::Small)), applied_(new Label({}, TextSize::Small)) {
  notice_->setObjectName("notice");
  applied_->setObjectName("applied");
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(kPadding, kGap, kPadding, kGap);
  for (Label* label : {notice_, applied_}) {
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    column->addWidget(label);
  }
  hide();
  for (const auto signal : {&ResultModel::sceneChanged, &ResultModel::timingsChanged, &ResultModel::refusalChanged})
    connect(&results, signal, this, [this] { showRefusal(results_->refusal()); });
}

void Notices::showRefusal(const std::string& refusal) {
  const Scene& scene = results_->scene();
  if (!refusal.empty()) {
    const std::string cause = cutTo(qs(refusal).simplified(), 300).toStdString();
    if (!scene.result) {
      showTexts("Refused: " + cause, Tone::Bad);
      return;
    }
    showTexts(fmt::format("Refused: {}. Explore keeps the last good result.", cause), Tone::Bad);
    return;
  }
  if (!scene.result) {
    showTexts({}, Tone::Plain);
    return;
  }
  const Measurement& measurement = scene.curve.presentMeasurement();
  const Profile& profile = scene.result->plan.profile;
  if (measurement.kernelAtFault() || measurement.status == Status::Refused) {
    showTexts(measurement.message, Tone::Bad);
    return;
  }
  if (!profile.rates) {
    showTexts(caveatOf(profile), Tone::Warning);
    return;
  }
  showTexts(measurement.estimate ? "" : measurement.message, Tone::Warning);
}

void Notices::showTexts(const std::string& notice, Tone tone) {
  const std::string applied = describeAppliedFix(results_->scene());
  notice_->setText(cutTo(sentence(notice), 400));
  notice_->setVisible(!notice.empty());
  applied_->setText(qs(applied));
  applied_->setVisible(!applied.empty());
  setTone(notice.empty() ? Tone::Accent : tone);
  setVisible(!notice.empty() || !applied.empty());
}

}  // namespace warpdial::ui
