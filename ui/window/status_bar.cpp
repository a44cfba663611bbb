#include "ui/window/status_bar.h"

#include <QLabel>

#include "ui/controls/activity.h"
#include "ui/model/qt_text.h"
#include "ui/model/verdict_text.h"
#include "ui/window/verdict_bar.h"

namespace warpdial::ui {
namespace {

QLabel* makeStatus(const char* name, int indent) {
  auto* label = new QLabel;
  label->setObjectName(name);
  label->setTextFormat(Qt::PlainText);
  label->setIndent(indent);
  return label;
}

}  // namespace

StatusBar::StatusBar(Models& models) {
  ExperimentModel* experiment = &models.experiment;
  QLabel* device = makeStatus("device", 6);
  QLabel* build = makeStatus("build", 12);
  QLabel* origin = makeStatus("data-origin", 12);
  device->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  addWidget(device, 1);
  addPermanentWidget(new Activity(*experiment));
  addPermanentWidget(build);
  addPermanentWidget(origin);
  addPermanentWidget(new VerdictBar(*experiment));

  const auto showDevice = [device, experiment] {
    const QString status = qs(experiment->device().status());
    device->setText(status.section(" (lib", 0, 0));  // The loader's own words are for the tooltip.
    device->setToolTip(plainTip(status));
  };
  const auto showBuild = [build, experiment] {
    build->setText(qs(experiment->status()));
    build->setToolTip(plainTip(qs(buildSentence(experiment->scene()))));
  };
  const auto showData = [origin, experiment] {
    const auto& result = experiment->scene().result;
    origin->setText(result ? sentence(dataLabel(*result->plan.manifest)) : QString());
  };
  origin->setToolTip(
      "What the kernel's buffers hold. Run a file that has a main, and its launches have the program's own data");
  connect(&experiment->results(), &ResultModel::sceneChanged, this, showData);
  showDevice();
  showBuild();
  connect(&experiment->device(), &DeviceModel::statusChanged, this, showDevice);
  connect(experiment, &ExperimentModel::statusChanged, this, showBuild);
  connect(experiment, &ExperimentModel::searchProgressed, this,
          [this, experiment](const Best& best) { showSearch(experiment->manifest(), best); });
  connect(&models.saving, &SavingModel::editsNotKept, this, [this](const std::string& reason) {
    showMessage(qformat("Your edits would not outlast a crash: {}", reason), 10'000);
  });
}

void StatusBar::showSearch(const Manifest& manifest, const Best& best) {
  std::string speed = "none timed";
  if (const auto& timing = best.measurement.timing)
    speed = fmt::format("{} {}", describeSpeed(manifest, *timing), kOriginNames[timing->origin]);
  const char* heading = best.finished ? "Best" : "Searching… best";
  showMessage(qformat("{} of {}: {}", heading, counted(best.tried, "setting"), speed), 8000);
}

}  // namespace warpdial::ui
