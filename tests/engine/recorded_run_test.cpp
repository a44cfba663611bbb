// An experiment of several modules and steps, on the tracer and in a saved file.
#include "tests/support/recorded_run.h"

#include "engine/estimate/estimate.h"
#include "engine/saved/file_format.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

TEST(RecordedRun, OneKernelReadsAnothersOutput) {
  const Plan plan = planRun(recordedRun());
  EXPECT_EQ(tracedOutput<int>(plan), recordedRunOutput());
  EXPECT_THAT(tracedOutput<int>(plan, "produced"), ElementsAre(164));
}

TEST(RecordedRun, TheReportIsOfTheShownLaunchAlone) {
  const Plan plan = planRun(recordedRun());
  const TraceReport report = traceAndAnalyse(plan.job(), {});
  EXPECT_EQ(plan.kernel->name, "consume");
  EXPECT_THAT(report.accesses, Each(Field(&AccessSummary::site, Field(&Site::line, 12))));
  EXPECT_THAT(report.accesses, Contains(Field(&AccessSummary::buffer, "pool")));
  EXPECT_FALSE(report.hasError() || report.truncated);
  EXPECT_GT(estimateOf(plan).timing.time.microseconds, 0);
}

TEST(RecordedRun, AnEarlierLaunchThatIsCutShortIsNotPassedOver) {
  EXPECT_TRUE(traceAndAnalyse(planRun(recordedRun()).job(), {.totalBudget = 1}).truncated);
}

TEST(RecordedRun, EveryChunkOfAPipelineIsComputed) {
  const Plan plan = planKernel("streams", {"n=65536", "chunks=4"});
  const Reference& reference = plan.manifest->reference();
  const auto output = tracedBuffers(plan.job())[plan.experiment.finalBuffer(reference.buffer)];
  const auto read = [&](uint64_t offset, std::span<std::byte> out) {
    std::copy_n(&output[offset], out.size(), out.begin());
  };
  EXPECT_EQ(checkOutput(plan.experiment, reference, read, Coverage::All).mismatch, std::nullopt);
}

TEST(RecordedRun, ComesBackWholeFromASavedFile) {
  Experiment experiment = recordedRun();
  experiment.modules[0].savedPtx = {{.compiler = "nvcc 13.0",
                                     .architecture = 90,
                                     .sourceHash = experiment.modules[0].textHash(),
                                     .text = makeBlob("// PTX")}};
  experiment.modules.push_back(
      {.fileName = "vendor.cubin", .language = Language::Cubin, .cubin = makeBlob(std::string("\x7F\0\xFF", 3))});
  const Plan plan = planRun(experiment);
  MeasurementStore store;
  const std::string text = serialise(capture(plan.manifest, plan.settings, plan.profile, store, {}));

  const SavedExperiment saved = parseSaved(text, "pair.warpdial");
  EXPECT_EQ(serialise(saved), text);
  const Plan again = makePlan(saved.kernel, saved.settings, saved.profile, sharedCompiler());
  EXPECT_EQ(tracedOutput<int>(again), recordedRunOutput());
  EXPECT_THAT(again.experiment.modules, Each(Field(&Program::isolated, true)));
  EXPECT_EQ(again.experiment.modules[0].savedPtx.at(0).text->bytes, "// PTX");
  EXPECT_EQ(again.experiment.modules[2].cubin->bytes, experiment.modules[2].cubin->bytes);
  EXPECT_EQ(again.experiment.buffers[1].recordedAddress, experiment.buffers[1].recordedAddress);
}

TEST(RecordedRun, WhatRefersToNothingIsRefusedByName) {
  const auto refusal = [](const std::function<void(Experiment&)>& damage) {
    Experiment experiment = recordedRun();
    damage(experiment);
    return errorOf([&] { traceAll(planRun(experiment)); });
  };
  const auto arguments = [](Experiment& run) -> ArgumentBytes& {
    return std::get<ArgumentBytes>(run.shown().arguments);
  };
  EXPECT_THAT(refusal([](Experiment& run) { run.shownStep = 1; }), HasSubstr("a step that is a launch"));
  EXPECT_THAT(refusal([](Experiment& run) { run.shown().module = 2; }), HasSubstr("step 2 names a module"));
  EXPECT_THAT(refusal([](Experiment& run) { run.buffers[1].pointers[1].at = 9; }),
              HasSubstr("'rows' has a pointer past"));
  EXPECT_THAT(refusal([](Experiment& run) { run.buffers[2].name = "../out"; }), HasSubstr("must have a name"));
  EXPECT_THAT(refusal([](Experiment& run) { run.buffers[3].name = "absent"; }), HasSubstr("no variable 'absent'"));
  EXPECT_THAT(refusal([](Experiment& run) { std::get<CopyStep>(run.steps[1]).bytes = 5; }),
              HasSubstr("step 1 copies past"));
  EXPECT_THAT(refusal([&](Experiment& run) { arguments(run).pointers[0].target.buffer = 6; }),
              HasSubstr("names a buffer"));
  EXPECT_THAT(refusal([&](Experiment& run) { arguments(run).bytes.resize(24); }), HasSubstr("takes 16 bytes"));
}

}  // namespace

}  // namespace warpdial::testing
