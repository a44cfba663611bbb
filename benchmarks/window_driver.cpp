#include "benchmarks/window_driver.h"

#include <QTest>

#include "kernels/catalogue.h"

namespace warpdial::ui {
ExperimentSetup WindowDriver::setupFor(std::function<Device()> open, const Catalogue* kernels) {
  const Catalogue& catalogue = kernels != nullptr ? *kernels : builtInCatalogue();
  const auto transpose = findKernel(catalogue, "transpose");
  return {.catalogue = catalogue,
          .manifest = transpose,
          .settings = initialSettings(*transpose),
          .openDevice = [open = std::move(open)](const std::stop_token& /*stop*/) { return open(); }};
}

WindowDriver::WindowDriver(std::function<Device()> open, const Catalogue* catalogue)
    : WindowDriver(setupFor(std::move(open), catalogue)) {}

WindowDriver::WindowDriver(const ExperimentSetup& setup) : window_(setup) {
  for (const View view : View::all()) {
    Figure* plot = &figure(view);
    plot->installEventFilter(this);
    connect(plot, &QCustomPlot::afterReplot, this, [this, plot] { unpainted_.insert(plot, plot); });
  }
  window_.resize(window_.size().expandedTo({1366, 768}));  // The screen that is off screen is smaller.
  window_.show();
  waitUntil([this] { return scene().result != nullptr; });
  waitForPictures();
}

bool WindowDriver::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() == QEvent::Paint) unpainted_.remove(watched);
  return false;
}

void WindowDriver::waitUntil(const std::function<bool()>& condition) {
  const QDeadlineTimer deadline(60'000);
  // The event loop may handle the event that was wanted, and then sleep until the next one.
  QTimer wake;
  wake.setTimerType(Qt::PreciseTimer);
  wake.start(1);
  while (!condition()) {
    if (deadline.hasExpired()) throw std::runtime_error("the window did not answer within a minute");
    QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
  }
}

void WindowDriver::waitForPictures() {
  waitUntil([this] { return window_.experiment().isCurrent(); });
  QCoreApplication::processEvents();  // The queued replots.
  waitUntil([this] {
    unpainted_.removeIf([](const auto& entry) { return entry.value() == nullptr || !entry.value()->isVisible(); });
    return unpainted_.empty();
  });
}

void WindowDriver::waitForPoint() {
  waitUntil(
      [this] { return window_.experiment().isCurrent() && scene().result && measurement().status != Status::Pending; });
  waitForPictures();
}

void WindowDriver::waitForCurve() {
  const auto pending = [](const Curve::Point& point) { return point.measurement.status == Status::Pending; };
  waitUntil([&] { return window_.experiment().isCurrent() && std::ranges::none_of(scene().curve.points, pending); });
  waitForPictures();
}

void WindowDriver::waitForRest() {
  // The last updates may still be queued when the explorer goes idle, and may start more work.
  do {
    waitUntil([this] { return !window_.experiment().isBusy(); });
    QCoreApplication::processEvents();
  } while (window_.experiment().isBusy());
  waitForPictures();
}

void WindowDriver::waitForStep() {
  waitUntil([this] { return window_.debug().isSettled(); });
  waitForPictures();
}

void WindowDriver::trigger(const QString& action) {
  widget<QAction>("action:" + action).trigger();
  waitForPictures();
}

void WindowDriver::pickKernel(const QString& title) {
  widget<QComboBox>("kernel").setCurrentText(title);
  waitForPictures();
}

void WindowDriver::step(const QString& axis, int stops) {
  const Qt::Key key = stops > 0 ? Qt::Key_Right : Qt::Key_Left;
  for (int i = 0; i < std::abs(stops); ++i) QTest::keyClick(&widget<QSlider>("slider:" + axis), key);
  waitForPictures();
}

void WindowDriver::type(const QString& spinBox, int64_t value) {
  auto& spin = widget<QAbstractSpinBox>(spinBox);
  spin.selectAll();
  QTest::keyClicks(&spin, QString::number(value));
  QTest::keyClick(&spin, Qt::Key_Return);
  waitForPictures();
}

void WindowDriver::click(const QString& button) {
  widget<QAbstractButton>(button).click();
  waitForPictures();
}

void WindowDriver::click(View view, QPointF at) {
  QTest::mouseClick(&figure(view), Qt::LeftButton, {}, figure(view).pixelAt(at));
  waitForPictures();
}

}  // namespace warpdial::ui
