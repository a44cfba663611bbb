// How fast the real window answers, from an empty cache of compiled kernels.
#include <QProcess>
#include <QTemporaryDir>
#include <chrono>

#include "benchmarks/benchmarks.h"
#include "benchmarks/window_driver.h"
#include "engine/base/error.h"
#include "engine/platform/system.h"
#include "kernels/catalogue.h"
#include "ui/model/qt_text.h"

namespace warpdial {
namespace {

using Clock = std::chrono::steady_clock;
using ui::qs;
using ui::WindowDriver;

double millisecondsSince(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

Device openDefault() { return openDevice({}); }

void pause(int milliseconds) {
  QEventLoop loop;
  QTimer::singleShot(milliseconds, &loop, &QEventLoop::quit);
  loop.exec();
}

void timeStart() {
  std::vector<double> times;
  for (int run = 0; run < 5; ++run) {
    const QTemporaryDir cache;
    qputenv("WARPDIAL_CACHE", cache.path().toLocal8Bit());
    QProcess child;
    const auto start = Clock::now();
    child.start(QCoreApplication::applicationFilePath(), {"start"});
    if (!child.waitForReadyRead()) fail("the window did not start: {}", child.readAllStandardError().toStdString());
    times.push_back(millisecondsSince(start));
    child.waitForFinished();
  }
  reportTimes("start to every picture", times, "target: 1,000");
}

/// Each slider and choice of each kernel is moved a step at a time, up to three away and back, with a short pause
/// between moves so that the next one interrupts a curve that is filling in.
void timeMoves(WindowDriver& driver) {
  std::map<std::string, std::vector<std::string>> slow;
  std::set<std::string> seen;
  std::vector<double> compiled;
  std::vector<double> compiling;
  std::vector<double> points;
  const auto timeMove = [&](const std::function<void()>& move) {
    const auto before = driver.scene().result;
    const auto start = Clock::now();
    move();
    if (driver.scene().result == before) return;  // Refused, or at the slider's end.
    const bool isNewKernel = seen.insert(driver.scene().result->plan.kernel->key).second;
    if (isNewKernel) {
      compiling.push_back(millisecondsSince(start));
    } else {
      compiled.push_back(millisecondsSince(start));
    }
    const double pictures = millisecondsSince(start);
    driver.waitForPoint();
    const Plan& plan = driver.scene().result->plan;
    if (driver.measurement().kernelAtFault() && !meantToBeWrong(*plan.manifest, plan.settings))
      fail("{}", driver.measurement().message);
    if (driver.window().experiment().device().isLive()) points.push_back(millisecondsSince(start));
    if (pictures > 50 || millisecondsSince(start) > 150) {
      slow[plan.manifest->id].push_back(
          fmt::format("{} {:.0f}/{:.0f}", driver.scene().curve.axis.knob.id, pictures, millisecondsSince(start)));
    }
    pause(25);
  };
  for (const auto& manifest : builtInCatalogue()) {
    driver.pickKernel(qs(manifest->title));
    seen.insert(driver.scene().result->plan.kernel->key);
    for (const Axis& axis : axesOf(*manifest)) {
      const Knob& knob = axis.knob;
      if (knob.isSize || (axis.kind == Axis::Kind::Grid && axis.dimension > 0)) continue;
      for (size_t i = 1; i <= knob.choices.size(); ++i) {
        timeMove([&] { driver.click(qs(knob.id + ':' + knob.choices[(knob.initial + i) % knob.choices.size()])); });
      }
      if (!knob.choices.empty()) continue;
      auto& slider = driver.widget<QSlider>(qs("slider:" + knob.id));
      const int home = slider.value();
      for (const int away : {1, 2, 3, 2, 1, 0, -1, -2, -3, -2, -1, 0}) {
        timeMove([&] { driver.step(qs(knob.id), std::clamp(home + away, 0, slider.maximum()) - slider.value()); });
      }
      if (axis.kind == Axis::Kind::Grid) driver.click("fit");
    }
  }
  reportTimes("slider to pictures", compiled, "target: p95 16");
  reportTimes("slider to pictures, first use of that code", compiling, "target: 50 + NVRTC's time");
  reportTimes("slider to measured point", points, "target: 150 on an H100");
  for (const auto& [id, moves] : slow)
    fmt::print("  over a target in {} (ms to pictures/point): {}\n", id, join(moves, ", "));
}

void timeCompiler() {
  std::vector<double> times;
  for (const auto& manifest : builtInCatalogue()) {
    const auto start = Clock::now();
    runNvrtc(programAt(*manifest, resolve(*manifest, initialSettings(*manifest), defaultProfile()), defaultProfile()),
             defaultProfile().architecture);
    times.push_back(millisecondsSince(start));
  }
  reportTimes("NVRTC alone", times, "");
}

/// A slider moves 60 times a second. A timer that asks to run every millisecond shows how long the thread was away.
void timeDrag(WindowDriver& driver) {
  driver.pickKernel("Transpose");
  std::vector<double> gaps;
  auto last = Clock::now();
  QTimer probe;
  probe.setTimerType(Qt::PreciseTimer);
  QObject::connect(&probe, &QTimer::timeout,
                   [&] { gaps.push_back(millisecondsSince(std::exchange(last, Clock::now()))); });
  int frame = 0;
  QTimer hand;
  hand.setTimerType(Qt::PreciseTimer);
  QObject::connect(&hand, &QTimer::timeout, [&] {
    constexpr std::array kSliders{"slider:padding", "slider:block.x", "slider:block.y", "slider:n", "slider:grid.x"};
    auto& slider = driver.widget<QSlider>(kSliders[frame / 120 % kSliders.size()]);
    slider.setValue(std::abs(frame++ % (2 * slider.maximum()) - slider.maximum()));
  });
  probe.start(1);
  hand.start(16);
  pause(10'000);
  reportTimes("stalls of the GUI thread in a 10 s drag", gaps, "target: max 30");
}

void measureMemory(WindowDriver& driver) {
  for (const auto& manifest : builtInCatalogue()) {
    driver.pickKernel(qs(manifest->title));
    driver.step("n", static_cast<int>(manifest->sizeKnob()->stops.size()));
    if (manifest->launchesKernel()) driver.type("spin:grid.x", 1);
    pause(500);
  }
  fmt::print("{:<48} {:.0f} MB  target: 500 with no GPU\n", "peak resident memory, largest sizes included",
             static_cast<double>(peakResidentBytes()) / 1e6);
}

}  // namespace

void reportTimes(std::string_view what, std::vector<double> milliseconds, std::string_view target) {
  if (milliseconds.empty()) return;
  std::ranges::sort(milliseconds);
  fmt::print("{:<48} median {:6.1f}  p95 {:6.1f}  max {:6.1f} ms  n = {:<5} {}\n", what, percentile(milliseconds, 0.5),
             percentile(milliseconds, 0.95), milliseconds.back(), milliseconds.size(), target);
}

void showFirstPictures() {
  const WindowDriver driver(openDefault);
  std::puts("filled");
  std::fflush(stdout);
}

void benchmarkWindow() {
  timeStart();
  const QTemporaryDir cache;
  qputenv("WARPDIAL_CACHE", cache.path().toLocal8Bit());
  WindowDriver driver(openDefault);
  driver.waitForPoint();
  fmt::print("{}; window {}×{} on {}\n", driver.window().experiment().device().status(), driver.window().width(),
             driver.window().height(), QGuiApplication::platformName().toStdString());
  timeCompiler();
  timeMoves(driver);
  timeDrag(driver);
  if (!driver.window().experiment().device().isLive()) measureMemory(driver);
}

}  // namespace warpdial
