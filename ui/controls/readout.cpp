#include "ui/controls/readout.h"

#include <QLabel>
#include <QVBoxLayout>

#include "engine/estimate/estimate.h"
#include "engine/study/pin.h"
#include "ui/model/qt_text.h"
#include "ui/shell/theme.h"

namespace warpdial::ui {
namespace {

constexpr size_t kLongestNotice = 600;  // A compiler's messages can fill pages.

std::string headlineOf(const Scene& scene) {
  const Measurement& measurement = scene.curve.presentMeasurement();
  if (const auto& timing = measurement.timing) {
    return fmt::format("{} {}", describeSpeed(*scene.result->plan.manifest, *timing, scene.curve.axis.knob.id),
                       kOriginNames[timing->origin]);
  }
  switch (measurement.status) {
    case Status::Pending: return "Measuring…";
    case Status::Wrong: return "Wrong result";
    case Status::Failed: return "The kernel failed";
    default: return "Not timed";
  }
}

/// Whether the result was checked, and against what.
const char* describeCheck(const Plan& plan, const Measurement& measurement, const Timing& timing) {
  if (!plan.manifest->isBuiltIn()) {
    if (measurement.verdict) return "Result checked against its answer";
    return "Result not checked here";
  }
  if (timing.origin == Origin::Recorded) return "Result checked when recorded";
  return "Result checked against the CPU";
}

std::string detailsOf(const Plan& plan, const Measurement& measurement) {
  std::string speed;
  std::string check;
  if (const auto& timing = measurement.timing) {
    std::string bandwidth =
        fmt::format("{:.0f}% of the pin limit", 100 * timing->gbPerSecond() / plan.profile.peakGbPerSecond);
    if (plan.manifest->onChip) bandwidth = formatBandwidth(timing->gbPerSecond());
    speed = fmt::format("{}, {}", formatDuration(timing->time.microseconds), bandwidth);
    check = describeCheck(plan, measurement, *timing);
    if (timing->time.throttled) check = "The GPU was throttled";
    if (measurement.estimate) {
      speed = fmt::format("About {} ({} to {})", formatDuration(timing->time.microseconds),
                          formatDuration(timing->time.lowMicroseconds), formatDuration(timing->time.highMicroseconds));
      check = fmt::format("Limited most by: {}", kLimitTitles[measurement.estimate->terms.front().limit]);
    } else if (plan.manifest->isFile()) {
      check = fmt::format("{}, {}", formatBytes(timing->usefulBytes),
                          std::array{"", "as you gave them", "counted from the trace",
                                     "the buffers' sizes"}[static_cast<size_t>(timing->basis)]);
    }
  }
  if (!plan.manifest->launchesKernel()) return fmt::format("{}\n{}", speed, check);
  const KernelResources& resources = plan.kernel->resources;
  return fmt::format("{}\n{}\nOccupancy {:.0f}%, limited by {}\n{}, {} shared", speed, check,
                     100 * plan.occupancy.fraction, kLimiterNames[plan.occupancy.limitedBy],
                     counted(resources.registers, "register"),
                     formatBytes(resources.staticSharedBytes + plan.launch().sharedBytes));
}

std::string compareWithPin(const Scene& scene) {
  if (const auto& fix = scene.appliedFix) {
    const auto& after = scene.curve.presentMeasurement().timing;
    std::string text = "Applied: " + fix->description;
    if (fix->before && after) text += ' ' + describeGain(*fix->before, *after);
    return text;
  }
  return scene.describePin();
}

}  // namespace

Readout::Readout(const ResultModel& results)
    : results_(&results),
      notice_(new QLabel),
      headline_(new QLabel("Compiling…")),
      details_(new QLabel),
      comparison_(new QLabel) {
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(3);
  for (const auto& [label, name] :
       {std::pair(notice_, "notice"), {comparison_, "comparison"}, {headline_, "headline"}, {details_, "details"}}) {
    label->setObjectName(name);
    label->setTextFormat(Qt::PlainText);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    layout->addWidget(label);
  }
  restyle();
  comparison_->setWordWrap(true);
  comparison_->hide();
  notice_->setWordWrap(true);
  notice_->setMargin(6);
  notice_->setAutoFillBackground(true);
  notice_->hide();
  for (const auto signal : {&ResultModel::sceneChanged, &ResultModel::timingsChanged, &ResultModel::refusalChanged})
    connect(&results, signal, this, [this] { showRefusal(results_->refusal()); });
}

void Readout::showRefusal(const std::string& refusal) {
  const Scene& scene = results_->scene();
  if (!scene.result) {
    details_->clear();
    comparison_->hide();
    if (refusal.empty()) {
      headline_->setText(results_->awaitsRun() ? "No launch yet" : "Compiling…");
      showNotice("", true);
    } else {
      headline_->setText("No result");
      showNotice("Refused: " + refusal.substr(0, kLongestNotice), true);
    }
    return;
  }
  const Measurement& measurement = scene.curve.presentMeasurement();
  headline_->setText(qs(headlineOf(scene)));
  comparison_->setText(qs(compareWithPin(scene)));
  comparison_->setVisible(scene.pin != nullptr || scene.appliedFix);
  QString tip;
  if (const auto& timing = measurement.timing)
    tip = qformat("The bandwidth counts {}.", kBytesBasisTexts[timing->basis]);
  details_->setToolTip(tip);
  details_->setText(qs(detailsOf(scene.result->plan, measurement)));
  if (refusal.empty()) {
    const Profile& profile = scene.result->plan.profile;
    const bool warns = measurement.estimate || (!profile.rates && measurement.status != Status::Refused);
    const bool isError = measurement.kernelAtFault() || measurement.status == Status::Refused;
    showNotice(warns ? caveatOf(profile) : measurement.message, isError);
  } else {
    showNotice(fmt::format("Refused: {}.\nThe last good result stays on screen.", refusal.substr(0, kLongestNotice)),
               true);
  }
}

void Readout::restyle() {
  QFont large = font();
  large.setPointSizeF(1.3 * large.pointSizeF());
  large.setBold(true);
  headline_->setFont(large);
  const Theme& theme = themeOf(*this);
  QPalette colours;
  colours.setColor(QPalette::Window, isError_ ? theme.badPaper : theme.warningPaper);
  colours.setColor(QPalette::WindowText, theme.ink);
  notice_->setPalette(colours);
}

void Readout::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange) restyle();
  QFrame::changeEvent(event);
}

void Readout::showNotice(const std::string& text, bool isError) {
  if (std::exchange(isError_, isError) != isError) restyle();
  notice_->setText(sentence(text));
  notice_->setVisible(!text.empty());
}

}  // namespace warpdial::ui
