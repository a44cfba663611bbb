// How fast Step answers in the real window: a step either way, and a jump in a long block.
#include <QTemporaryDir>
#include <random>

#include <QElapsedTimer>
#include "benchmarks/benchmarks.h"
#include "benchmarks/window_driver.h"
#include "engine/base/error.h"
#include "engine/debug/step_frame.h"
#include "engine/platform/files.h"
#include "engine/platform/system.h"

namespace warpdial {
namespace {

using ui::WindowDriver;

/// Eight warps smooth a shared array for many rounds.
constexpr std::string_view kLongBlock = R"(__global__ void smooth(float* x) {
  __shared__ float s[256];
  int t = threadIdx.x;
  s[t] = x[t];
  for (int round = 0; round < 3600; ++round) {
    __syncthreads();
    float mean = (s[(t + 255) % 256] + s[(t + 1) % 256]) / 2;
    __syncthreads();
    s[t] = mean;
  }
  x[t] = s[t];
}
void launch(float* x) { smooth<<<1, 256>>>(x); }
)";

/// Returns the milliseconds from the move until it is on screen.
double timeDebuggerMove(WindowDriver& driver, const std::function<void()>& move) {
  QElapsedTimer clock;
  clock.start();
  move();
  driver.waitForStep();
  const double milliseconds = static_cast<double>(clock.nsecsElapsed()) / 1e6;
  if (driver.window().debug().frame() == nullptr) fail("{}", driver.window().debug().status());
  return milliseconds;
}

struct StepTimes {
  std::vector<double> forward;
  std::vector<double> back;
};

/// Up to 40 lines forward from where it stands, and back again.
void timeSteps(WindowDriver& driver, StepTimes& times) {
  ui::DebugModel& debug = driver.window().debug();
  const uint32_t start = debug.moment();
  for (int step = 0; step < 40 && debug.moment() < debug.frame()->timeline->end(); ++step)
    times.forward.push_back(timeDebuggerMove(driver, [&] { debug.step(ui::Heading::Forward); }));
  while (debug.moment() > start) times.back.push_back(timeDebuggerMove(driver, [&] { debug.step(ui::Heading::Back); }));
}

double timeEnteringStep(WindowDriver& driver) {
  driver.waitForRest();
  WindowDriver::waitUntil([&] { return !driver.scene().check.isRunning(); });
  return timeDebuggerMove(driver, [&] { driver.window().debug().setOn(true); });
}

}  // namespace

void benchmarkStepsInWindow() {
  const QTemporaryDir cache;
  qputenv("WARPDIAL_CACHE", cache.path().toLocal8Bit());
  WindowDriver driver([] { return openDevice({.id = "h100"}); });
  ui::DebugModel& debug = driver.window().debug();
  std::vector<double> entering;
  StepTimes steps;
  for (const char* kernel : {"Transpose", "Reduction", "Stencil", "Histogram", "DAXPY"}) {
    driver.pickKernel(kernel);
    entering.push_back(timeEnteringStep(driver));
    timeSteps(driver, steps);
    debug.setOn(false);
  }

  const std::string path = cache.filePath("smooth.cu").toStdString();
  writeFile(path, kLongBlock);
  driver.window().files().open(path);
  entering.push_back(timeEnteringStep(driver));
  const auto timeline = debug.frame()->timeline;
  std::mt19937 random(1);
  std::vector<double> jumps(40);
  for (double& jump : jumps) jump = timeDebuggerMove(driver, [&] { debug.seek(random() % timeline->end()); });
  timeSteps(driver, steps);

  reportTimes("entering Step, with the debug build", entering, "");
  reportTimes("a step forward, to pictures", steps.forward, "target: 16");
  reportTimes("a step back, to pictures", steps.back, "target: 16");
  reportTimes(fmt::format("a jump in {} warp instructions", grouped(timeline->warpInstructions)), jumps, "target: 200");
  fmt::print("{:<48} {:.0f} MB  target: 500\n", "peak resident memory", static_cast<double>(peakResidentBytes()) / 1e6);
}

}  // namespace warpdial
