// One experiment's models, worked as the window works them.
#pragma once

#include <QCoreApplication>
#include <QDeadlineTimer>

#include "engine/propose/open_file.h"
#include "kernels/catalogue.h"
#include "tests/support/support.h"
#include "tests/support/traced_gpu.h"
#include "ui/model/models.h"

namespace warpdial::testing {

/// On the transpose. With no `gpu`, it has the H100's recordings. Files are left to NVRTC, which is quicker.
inline ui::ExperimentSetup setupOn(const std::shared_ptr<TracedGpu>& gpu = nullptr) {
  const auto open = [gpu](const std::stop_token& /*stop*/) { return gpu ? deviceOf(gpu) : openDevice({.id = "h100"}); };
  const auto transpose = kernelNamed("transpose");
  return {.catalogue = builtInCatalogue(),
          .manifest = transpose,
          .settings = initialSettings(*transpose),
          .compiler = CompilerKind::Nvrtc,
          .openDevice = open};
}

/// Runs the event loop until the condition holds. Throws after a minute.
inline void waitUntil(const std::function<bool()>& condition) {
  QTimer wake;
  wake.start(1);
  for (const QDeadlineTimer deadline(60'000); !condition();
       QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents)) {
    if (deadline.hasExpired()) throw std::runtime_error("the models did not answer within a minute");
  }
}

struct ModelDriver : ui::Models {
  explicit ModelDriver(const ui::ExperimentSetup& setup) : Models(setup) {
    openStart(setup);
    waitForPoint();
  }

  const ui::Scene& scene() const { return experiment.scene(); }
  const Plan& plan() const { return scene().result->plan; }
  const Measurement& measurement() const { return scene().curve.presentMeasurement(); }
  int64_t knob(const std::string& id) const { return plan().settings.knobs.at(id); }
  const std::string& text() { return experiment.document().request().value().program.source; }
  bool finds(FindingKind kind) const {
    return std::ranges::count(scene().result->trace.findings, kind, &Finding::kind) > 0;
  }

  // Each of these returns once the present point is measured, or refused.
  void choose(std::string_view id) {
    experiment.settings().choose(findKernel(experiment.settings().kernels(), id));
    waitForPoint();
  }
  void move(std::string_view axis, int64_t value) {
    experiment.settings().move(findAxis(experiment.manifest(), axis), value);
    waitForPoint();
  }
  void open(const std::string& path) {
    experiment.openFile(requestFor(path));
    waitForPoint();
  }
  void type(const std::string& text) {
    experiment.document().type(text);
    waitForPoint();
  }
  void waitForPoint() {
    waitUntil([this] {
      if (!experiment.isCurrent()) return false;
      return !experiment.results().refusal().empty() || (scene().result && measurement().status != Status::Pending);
    });
  }
  /// The last updates may still be queued when the explorer goes idle, and may start more work.
  void waitForRest() {
    do {
      waitUntil([this] { return !experiment.isBusy(); });
      QCoreApplication::processEvents();
    } while (experiment.isBusy());
  }
};

}  // namespace warpdial::testing
