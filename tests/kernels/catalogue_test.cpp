#include <rapidcheck.h>

#include <set>

#include "engine/measure/cpu_baseline.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

std::string mismatchOf(const std::string& id, const Strings& knobs, Dim3 block, std::optional<Dim3> grid) {
  Settings settings = settingsOf(*kernelNamed(id), knobs);
  settings.block = block;
  settings.grid = grid;
  const Plan plan = makePlan(kernelNamed(id), settings, defaultProfile(), sharedCompiler());
  const Reference reference = plan.manifest->reference();
  const auto output = tracedOutput<std::byte>(plan, reference.buffer);
  const auto read = [&](uint64_t offset, std::span<std::byte> out) {
    std::copy_n(&output[offset], out.size(), out.begin());
  };
  return checkOutput(plan.experiment, reference, read, Coverage::All).mismatch.value_or("");
}

TEST(Catalogue, EveryVariantIsRightInAwkwardLaunches) {
  for (const auto& [id, knobs] : kernelVariants()) {
    SCOPED_TRACE(id + ' ' + join(knobs, " "));
    EXPECT_EQ(mismatchOf(id, knobs, kernelNamed(id)->block, std::nullopt), "");
    EXPECT_EQ(mismatchOf(id, knobs, {7, 5, 3}, std::nullopt), "");
    EXPECT_EQ(mismatchOf(id, knobs, {7, 5, 3}, Dim3{2, 3, 2}), "");
    EXPECT_EQ(mismatchOf(id, knobs, {1}, Dim3{1}), "");
  }
}

TEST(Catalogue, AnySizeBlockAndGridIsRight) {
  setenv("RC_PARAMS", "seed=1 max_success=300", 1);
  EXPECT_TRUE(rc::check([] {
    const auto upTo = [](uint32_t most) { return *rc::gen::resize(100, rc::gen::inRange(1U, most + 1)); };
    auto [id, knobs] = kernelVariants()[upTo(static_cast<uint32_t>(kernelVariants().size())) - 1];
    const bool streams = id == "copy" || id == "daxpy" || id == "stencil" || id == "reduction" || id == "histogram";
    if (!kernelNamed(id)->sizeKnob()->onlyStops && id != "latency")
      knobs.push_back("n=" + std::to_string(upTo(streams && upTo(2) == 1 ? 2000 : 70)));
    const Dim3 block{upTo(40), upTo(5), upTo(3)};
    const auto grid = upTo(2) == 1 ? std::nullopt : std::optional(Dim3{upTo(5), upTo(3), upTo(3)});
    RC_ASSERT(mismatchOf(id, knobs, block, grid).empty());
  }));
}

TEST(Matmul, EveryMethodIsRight) {
  for (const std::string method : {"naive", "coalesced", "shared", "registers"}) {
    EXPECT_EQ(mismatchOf("matmul", {"n=128", "method=" + method}, {16, 16}, Dim3{3, 1, 2}), "") << method;
  }
  EXPECT_EQ(mismatchOf("matmul", {"n=256", "method=registers"}, {64, 2, 2}, Dim3{1}), "");
  EXPECT_EQ(mismatchOf("matmul", {"n=128", "method=shared"}, {7, 7}, std::nullopt), "");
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
  EXPECT_THAT(checked, ElementsAre("copy", "daxpy", "matmul", "reduction", "stencil", "transpose"));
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
  EXPECT_THAT(mismatchOf("stencil", {"n=3001", "barrier=off"}, {256}, std::nullopt), HasSubstr("but should be"));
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
