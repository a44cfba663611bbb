// The launches that curves and sweeps stand for.
#include "engine/study/studies.h"
#include "tests/support/support.h"
#include "tests/support/traced_gpu.h"

namespace warpdial::testing {
namespace {

TEST(Sweeps, TheGridFitsEachPointWhateverTheOrderOfTheAxes) {
  const Plan plan = planKernel("transpose", {"n=1024"});
  const Axis grid = findAxis(*plan.manifest, "grid.x");
  const Axis tile = findAxis(*plan.manifest, "tile");
  const Settings first = settingsAtPoint(SweepStart::of(plan), std::array{grid, tile}, {4, 64});
  EXPECT_EQ(first.grid, Dim3(4, 1024 / 64));
  EXPECT_EQ(settingsAtPoint(SweepStart::of(plan), std::array{tile, grid}, {64, 4}), first);
}

TEST(Sweeps, TheSweepViewMeasuresTheLaunchesOfTheSweepCommand) {
  const auto gpu = std::make_shared<TracedGpu>();
  Benchmarker benchmarker(deviceOf(gpu), sharedCompiler());
  const Plan plan = planKernel("transpose", {"n=1024"}, gpu->profile());
  const std::vector<SweptAxis> swept{{.id = "grid.x", .values = {2, 4}}, {.id = "tile", .values = {32, 64}}};
  const Axis grid = withSweptValues(findAxis(*plan.manifest, "grid.x"), swept);
  const Axis tile = withSweptValues(findAxis(*plan.manifest, "tile"), swept);
  const SweepGrid view =
      runStudies(plan, grid, {.wanted = {Study::Sweep}, .sweepRows = tile}, benchmarker).sweep.value();

  Sweep command(plan.manifest, settingsOf(*plan.manifest, {"n=1024"}), {tile, grid}, benchmarker, {});
  for (size_t row = 0; row < 2; ++row) {
    for (const Curve::Point& point : view.curves[row].points) {
      const Measurement measured = command.measure({view.rows.points[row].value, point.value});
      EXPECT_EQ(point.measurement.timing.value().time.microseconds, measured.timing.value().time.microseconds);
    }
  }
}

TEST(Sweeps, AKnobThatIsIdleAtTheStartKeepsItsValueWhereItHasAnEffect) {
  const Plan plan = planKernel("transpose", {"padding=1", "memory=global"});
  ASSERT_EQ(plan.settings.knobs.at("padding"), 0);
  const Curve curve = emptyCurve(plan, findAxis(*plan.manifest, "memory"));
  for (size_t point = 0; point < curve.points.size(); ++point)
    EXPECT_EQ(curve.settingsAt(point, plan).knobs.at("padding"), 1);
}

}  // namespace

}  // namespace warpdial::testing
