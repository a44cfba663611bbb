// The pinned run: what it survives, how it splits a scene, and what is said of the changes since.
#include "engine/saved/file_format.h"
#include "tests/models/model_driver.h"
#include "ui/model/count_changes.h"
#include "ui/model/split_scene.h"

namespace warpdial::testing {
namespace {

using ui::Trend;

constexpr std::string_view kTurningSource = R"(__global__ void turn(float* out, const float* in) {
  __shared__ float tile[32][32];
  tile[threadIdx.y][threadIdx.x] = in[32 * threadIdx.y + threadIdx.x];
  out[32 * threadIdx.y + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
int main() { float *a, *b; cudaMalloc(&a, 4096); cudaMalloc(&b, 4096); turn<<<1, dim3(32, 32)>>>(a, b); }
)";

ui::CountChange changeNamed(const ui::Scene& scene, const std::string& name) {
  for (const ui::CountChange& change : ui::countChanges(scene)) {
    if (change.after.name == name) return change;
  }
  throw std::runtime_error("there is no count named " + name);
}

TEST(PinModel, APinSplitsTheSceneOnceSomethingHasChanged) {
  ModelDriver driver(setupOn());
  driver.experiment.results().setPinned(true);
  EXPECT_FALSE(ui::splitAtPin(driver.scene()));
  EXPECT_FALSE(ui::speedAgainstPin(driver.scene()));

  driver.move("padding", 1);
  const ui::SplitScene split = ui::splitAtPin(driver.scene(), &ui::Scene::sharedFocus).value();
  EXPECT_EQ(split.before.caption, "Before: padding 0");
  EXPECT_EQ(split.after.caption, "After: padding 1");
  EXPECT_EQ(split.before.sharedFocus().access->site.line, split.after.sharedFocus().access->site.line);
  EXPECT_EQ(split.before.sharedFocus().kept->cost.actual, 32U);
  EXPECT_EQ(split.after.sharedFocus().kept->cost.actual, 1U);
  const ui::SpeedChange speed = ui::speedAgainstPin(driver.scene()).value();
  EXPECT_THAT(speed.label, ::testing::MatchesRegex("1\\.[678][0-9]× the pin"));
  EXPECT_EQ(speed.trend, Trend::Better);

  driver.experiment.results().setPinned(true);
  EXPECT_EQ(driver.scene().before->before, nullptr);
  driver.move("padding", 0);
  EXPECT_EQ(ui::speedAgainstPin(driver.scene()).value().trend, Trend::Worse);
  driver.move("padding", 1);
  EXPECT_FALSE(ui::differsFromPin(driver.scene()));
  driver.experiment.results().setPinned(false);
  EXPECT_EQ(driver.scene().before, nullptr);
}

TEST(PinModel, TheChangesComeFirstAndSayWhatIsFromASample) {
  ModelDriver driver(setupOn());
  driver.experiment.results().setPinned(true);
  driver.move("padding", 1);
  EXPECT_TRUE(std::ranges::is_partitioned(ui::countChanges(driver.scene()), &ui::CountChange::hasChanged));
  const ui::CountChange conflict = changeNamed(driver.scene(), "Worst bank conflict");
  EXPECT_EQ(conflict.before.text(), "32-way");
  EXPECT_EQ(conflict.after.text(), "none");
  EXPECT_EQ(conflict.trend, Trend::Better);
  // Each row of 32 floats is stored once and loaded once.
  const ui::CountChange wavefronts = changeNamed(driver.scene(), "Shared wavefronts");
  const int64_t rows = driver.knob("n") * driver.knob("n") / 32;
  EXPECT_EQ(wavefronts.before.value, 33 * rows);
  EXPECT_EQ(wavefronts.after.value, 2 * rows);
  EXPECT_THAT(wavefronts.after.text(), HasSubstr("≈"));
  EXPECT_THAT(wavefronts.after.basis, HasSubstr("scaled"));
  EXPECT_FALSE(changeNamed(driver.scene(), "Global sectors").hasChanged);

  driver.move("n", 1024);
  const ui::CountChange smaller = changeNamed(driver.scene(), "Global sectors");
  EXPECT_TRUE(smaller.hasChanged);
  EXPECT_EQ(smaller.trend, Trend::Same);
}

TEST(PinModel, AnEstimateSetAgainstARecordingSaysSo) {
  ModelDriver driver(setupOn());
  driver.experiment.results().setPinned(true);
  driver.move("block.x", 33);
  EXPECT_THAT(ui::speedAgainstPin(driver.scene()).value().label, HasSubstr("estimated against recorded"));
  EXPECT_THAT(changeNamed(driver.scene(), "Time").after.text(), HasSubstr("≈"));
}

TEST(PinModel, MoreWorkInTheSameTimeIsFaster) {
  ModelDriver driver(setupOn());
  driver.choose("intensity");
  driver.move("steps", 1);
  driver.experiment.results().setPinned(true);
  driver.move("steps", 16);
  EXPECT_EQ(ui::speedAgainstPin(driver.scene()).value().trend, Trend::Better);
  EXPECT_EQ(changeNamed(driver.scene(), "Speed").trend, Trend::Better);
  EXPECT_FALSE(changeNamed(driver.scene(), "Time").hasChanged);
  EXPECT_EQ(changeNamed(driver.scene(), "Instructions").trend, Trend::Same);
}

TEST(PinModel, APinHoldsAnotherKernel) {
  ModelDriver driver(setupOn());
  const std::string title = driver.plan().manifest->title;
  driver.experiment.results().setPinned(true);
  driver.choose("copy");
  EXPECT_TRUE(driver.experiment.results().isPinned());
  EXPECT_EQ(ui::splitAtPin(driver.scene()).value().before.caption, "Before: " + title);
  EXPECT_GT(ui::speedAgainstPin(driver.scene()).value().ratio, 1);
  driver.choose("transpose");
  EXPECT_NE(driver.scene().pin, nullptr);
}

TEST(PinModel, APinHoldsAnEarlierEditWhoseLinesHaveMoved) {
  const TemporaryFolder folder;
  ModelDriver driver(setupOn());
  driver.open(folder.write("turn.cu", kTurningSource));
  driver.experiment.results().setPinned(true);
  driver.type(replaceAll(std::string(kTurningSource), "  out[32", "  __syncthreads();\n  out[32"));
  const ui::SplitScene split = ui::splitAtPin(driver.scene(), &ui::Scene::sharedFocus).value();
  EXPECT_EQ(split.after.caption, "After: line 4 added");
  EXPECT_EQ(split.before.sharedFocus().access->site.line, 4);
  EXPECT_EQ(split.after.sharedFocus().access->site.line, 5);
  const ui::CountChange verdict = changeNamed(driver.scene(), "Verdict");
  EXPECT_EQ(verdict.before.text(), "1 error");
  EXPECT_EQ(verdict.after.text(), "no error");
  EXPECT_EQ(verdict.trend, Trend::Better);
  EXPECT_EQ(changeNamed(driver.scene(), "Barriers a warp").after.value, 1);
}

TEST(PinModel, ARunThatIsPinnedBeforeItsTimingGetsIt) {
  ModelDriver driver(setupOn());
  ui::ResultModel& results = driver.experiment.results();
  const auto once = QObject::connect(&results, &ui::ResultModel::resultChanged, [&] { results.setPinned(true); });
  driver.move("padding", 2);
  QObject::disconnect(once);
  driver.move("padding", 0);
  ASSERT_NE(driver.scene().pin, nullptr);
  EXPECT_EQ(driver.scene().pin->settings.knobs.at("padding"), 2);
}

TEST(PinModel, ASavedPinSplitsAgain) {
  const TemporaryFolder folder;
  const std::string path = folder / "work.warpdial";
  ModelDriver driver(setupOn());
  driver.experiment.results().setPinned(true);
  driver.move("padding", 1);
  driver.saving.saveTo(path);
  const std::string label = ui::speedAgainstPin(driver.scene()).value().label;
  driver.experiment.results().setPinned(false);

  driver.saving.open(loadSaved(path), path);
  driver.waitForPoint();
  waitUntil([&] { return !driver.experiment.results().awaitsPin(); });
  EXPECT_EQ(ui::splitAtPin(driver.scene()).value().before.sharedFocus().kept->cost.actual, 32U);
  EXPECT_EQ(ui::speedAgainstPin(driver.scene()).value().label, label);
}

TEST(CurveOfAWrongLaunch, OnlyTheWrongPointsAreFlagged) {
  const TemporaryFolder folder;
  ModelDriver driver(setupOn());
  driver.open(folder.write("fill.cu", R"(
__global__ void fill(int* p, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) p[i] = i; }
int main() { int n = 1000, *p; cudaMalloc(&p, n * sizeof(int)); fill<<<n / 256, 256>>>(p, n); })"));
  driver.waitForRest();
  int sound = 0;
  const Curve& curve = driver.scene().curve;
  for (size_t point = 0; point < curve.points.size(); ++point) {
    const Measurement& measurement = curve.points[point].measurement;
    if (!measurement.timing || point == curve.present) continue;
    const Launch launch = makePlan(driver.plan().manifest, curve.settingsAt(point, driver.plan()),
                                   driver.plan().profile, sharedCompiler())
                              .launch();
    const bool coversAll = launch.grid.count() * launch.block.count() >= 1000;
    EXPECT_EQ(measurement.difference.has_value(), !coversAll) << curve.points[point].value;
    sound += int{coversAll};
  }
  EXPECT_GT(sound, 1);
}

}  // namespace
}  // namespace warpdial::testing
