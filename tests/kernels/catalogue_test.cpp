#include <rapidcheck.h>

#include <set>

#include "engine/measure/cpu_baseline.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

/// Empty where the output is right.
std::string mismatchOf(const std::string& id, const Strings& knobs, std::optional<Dim3> block,
                       std::optional<Dim3> grid) {
  Settings settings = settingsOf(*kernelNamed(id), knobs);
  if (block) std::tie(settings.block, settings.blockFollows) = std::pair(*block, false);
  if (grid) settings.grid = grid;
  const Plan plan = makePlan(kernelNamed(id), settings, defaultProfile(), sharedCompiler());
  const Reference reference = plan.manifest->reference();
  const auto output = tracedOutput<std::byte>(plan, reference.buffer);
  const auto read = [&](uint64_t offset, std::span<std::byte> out) {
    std::copy_n(&output[offset], out.size(), out.begin());
  };
  return checkOutput(plan.experiment, reference, read, Coverage::All).mismatch.value_or("");
}

/// Whether the manifest takes this launch, and promises the right result for it.
bool isPromised(const std::string& id, const Strings& knobs, Dim3 block, std::optional<Dim3> grid) {
  const Manifest& manifest = *kernelNamed(id);
  Settings settings = settingsOf(manifest, knobs);
  settings.block = block;
  settings.blockFollows = false;
  if (grid) settings.grid = grid;
  settings = resolve(manifest, settings, defaultProfile());
  return errorOf([&] { instantiate(manifest, settings, defaultProfile()); }) == "no error" &&
         !meantToBeWrong(manifest, settings);
}

class EachKernel : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Catalogue, EachKernel, ::testing::ValuesIn(kernelIds()),
                         [](const auto& one) { return one.param; });

TEST_P(EachKernel, IsRightInAwkwardLaunches) {
  const std::string& id = GetParam();
  const Dim3 usual = kernelNamed(id)->block;
  const std::vector<std::pair<Dim3, std::optional<Dim3>>> launches{
      {{7, 5, 3}, std::nullopt}, {{7, 5, 3}, Dim3{2, 3, 2}}, {{1}, Dim3{1}}, {{37}, std::nullopt}, {usual, Dim3{1}}};
  for (const Strings& knobs : variantsOf(id)) {
    SCOPED_TRACE(join(knobs, " "));
    if (meantToBeWrong(*kernelNamed(id), planKernel(id, knobs).settings)) continue;
    EXPECT_EQ(mismatchOf(id, knobs, std::nullopt, std::nullopt), "");
    Dim3 larger = planKernel(id, knobs).launch().grid;
    larger.x += 2;
    if (larger.y > 1) ++larger.y;
    // Most rungs of hgemm have no general form, and refuse such a grid.
    if (id != "hgemm" || isPromised(id, knobs, planKernel(id, knobs).launch().block, larger)) {
      EXPECT_EQ(mismatchOf(id, knobs, std::nullopt, larger), "") << "in a grid of " << formatExtent(larger);
    }
    for (const auto& [block, grid] : launches) {
      // One thread would take too long over even the smallest product of matrices.
      if (!isPromised(id, knobs, block, grid) || (id == "matmul" && block.count() == 1)) continue;
      EXPECT_EQ(mismatchOf(id, knobs, block, grid), "")
          << "in blocks of " << formatExtent(block) << ", and a grid of " << formatExtent(grid.value_or(Dim3{0}));
    }
  }
}

TEST_P(EachKernel, IsRightAtAnySizeBlockAndGrid) {
  const std::string& id = GetParam();
  const std::vector<Strings> variants = variantsOf(id);
  if (!kernelNamed(id)->launchesKernel()) {
    EXPECT_THAT(variants, IsEmpty());
    return;
  }
  ASSERT_THAT(variants, Not(IsEmpty()));
  setenv("RC_PARAMS", "seed=1 max_success=16", 1);
  EXPECT_TRUE(rc::check([&] {
    const auto upTo = [](int64_t most) {
      return static_cast<uint32_t>(*rc::gen::resize(100, rc::gen::inRange<int64_t>(1, most + 1)));
    };
    Strings knobs = variants[upTo(std::ssize(variants)) - 1];
    const Knob& size = *kernelNamed(id)->sizeKnob();
    const int64_t largest = planKernel(id, knobs).settings.knobs.at(size.id);
    if (!size.onlyStops) knobs.push_back(fmt::format("n={}", std::max<int64_t>(size.minimum, upTo(largest))));
    // Half of the blocks and of the grids are flat, so that the rungs get their turn beside the general form.
    Dim3 block{upTo(70)};
    if (upTo(2) == 1) block = {upTo(40), upTo(5), upTo(3)};
    std::optional<Dim3> grid;
    if (upTo(2) == 1) grid = Dim3{upTo(5), upTo(3), upTo(3)};
    if (isPromised(id, knobs, block, grid)) RC_ASSERT(mismatchOf(id, knobs, block, grid).empty());
  }));
}

TEST(Matmul, EveryMethodIsRight) {
  for (const std::string method : {"naive", "coalesced", "shared", "registers"}) {
    EXPECT_EQ(mismatchOf("matmul", {"n=128", "method=" + method}, Dim3{16, 16}, Dim3{3, 1, 2}), "") << method;
  }
  EXPECT_EQ(mismatchOf("matmul", {"n=256", "method=registers"}, Dim3{64, 2, 2}, Dim3{1}), "");
  EXPECT_EQ(mismatchOf("matmul", {"n=128", "method=shared"}, Dim3{7, 7}, std::nullopt), "");
  EXPECT_THAT(errorOf([] { planKernel("matmul", {"method=registers", "block.x=8"}); }), HasSubstr("256 threads"));
}

TEST(Catalogue, EveryCpuBaselineIsRight) {
  auto variants = kernelVariants();
  variants.push_back({"matmul", {"n=512"}});
  std::set<std::string> checked;
  for (const auto& [id, knobs] : variants) {
    const Reference reference = kernelNamed(id)->reference();
    if (reference.onCpu == nullptr) continue;
    EXPECT_EQ(timeOnCpu(planKernel(id, knobs).experiment, reference, {}).verdict.mismatch.value_or(""), "")
        << id << ' ' << join(knobs, " ");
    checked.insert(id);
  }
  EXPECT_THAT(checked, ::testing::IsSupersetOf({"copy", "daxpy", "matmul", "reduction", "stencil", "transpose"}));
}

TEST(Streams, ChunksAreDealtToStreamsAndCheckedOnTheHost) {
  const Experiment experiment = planKernel("streams", {"streams=2", "chunks=4"}).experiment;
  ASSERT_EQ(experiment.steps.size(), 12U);
  const auto& last = std::get<LaunchStep>(experiment.steps[10]);
  EXPECT_EQ(std::get<int64_t>(last.findArgument("chunk")->value), 3);
  EXPECT_EQ(last.stream, 1U);
  EXPECT_EQ(experiment.buffers[experiment.finalBuffer("out")].place, Place::Pinned);
}

TEST(Stencil, IsWrongWithoutItsBarrier) {
  EXPECT_THAT(mismatchOf("stencil", {"n=3001", "barrier=off"}, Dim3{256}, std::nullopt), HasSubstr("but should be"));
}

TraceReport sample(const char* id, const Strings& knobs) {
  const Plan plan = planKernel(id, knobs);
  return traceAndAnalyse(plan.job(), {});
}

TEST(Transpose, PaddingOrSwizzlingEndsTheConflict) {
  const auto conflict = [](const Strings& knobs) {
    return totalOf(sample("transpose", knobs), Space::Shared, Operation::Load).total.ratio();
  };
  EXPECT_EQ(conflict({}), 32);
  EXPECT_EQ(conflict({"padding=1"}), 1);
  EXPECT_EQ(conflict({"padding=2"}), 2);
  EXPECT_EQ(conflict({"swizzle=on"}), 1);
  EXPECT_THAT(sample("transpose", {"padding=1"}).findings, IsEmpty());
}

TEST(Transpose, WithoutATileItsStoresAreUncoalesced) {
  const TraceReport report = sample("transpose", {"memory=global"});
  EXPECT_EQ(totalOf(report, Space::Global, Operation::Store).total.ratio(), 8);
  EXPECT_EQ(report.findings.at(0).kind, FindingKind::Uncoalesced);
}

TEST(Copy, StrideOffsetAndWidthSetTheSectors) {
  const auto sectors = [](const Strings& knobs) { return sample("copy", knobs).accesses.at(0).kept.at(0).cost.actual; };
  EXPECT_EQ(sectors({}), 4U);
  EXPECT_EQ(sectors({"offset=1"}), 5U);
  EXPECT_EQ(sectors({"stride=2"}), 8U);
  EXPECT_EQ(sectors({"stride=32"}), 32U);
  EXPECT_EQ(sectors({"width=1"}), 1U);
  EXPECT_EQ(sectors({"width=16"}), 16U);
}

TEST(Daxpy, HasEightBlocksOfFourWarpsFor1024) {
  EXPECT_EQ(describeLaunch(planKernel("daxpy", {"n=1024", "block.x=128"}).launch()), "8 blocks of 4 warps");
  EXPECT_EQ(sample("daxpy", {"doubles=2"}).accesses.at(0).site.bytes, 16U);
}

TEST(Stencil, EachChoiceReadsItsOwnMemory) {
  const auto reads = [](const Strings& knobs) {
    Strings all;
    for (const AccessSummary& access : sample("stencil", knobs).accesses) {
      if (access.site.operation == Operation::Load) all.push_back(access.describe());
    }
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    return join(all, "; ");
  };
  EXPECT_EQ(reads({"memory=global", "weights=global"}), "global load of in; global load of weights");
  EXPECT_EQ(reads({"memory=shared"}), "constant load of constantWeights; global load of in; shared load of tile");
  EXPECT_EQ(reads({"memory=readonly"}), "constant load of constantWeights; read-only load of in");
  EXPECT_EQ(reads({"memory=texture"}), "constant load of constantWeights; texture load of in");
}

}  // namespace
}  // namespace warpdial::testing
