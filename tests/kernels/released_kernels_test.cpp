// Saved experiments of catalogue kernels that have since been rewritten, and of ladders.
#include "engine/saved/released_kernels.h"

#include "engine/experiment/check.h"
#include "engine/experiment/kernel_files.h"
#include "engine/saved/file_format.h"
#include "engine/study/studies.h"
#include "kernels/catalogue.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

/// Settings that reach each way in which a reference reads the released kernel's knobs and arguments.
std::vector<Strings> releasedSettingsOf(const std::string& id) {
  static const std::map<std::string, std::vector<Strings>> kAll{
      {"banks", {{"n=70", "stride=33", "width=16", "swizzle=on", "padding=1"}, {"n=70", "width=8", "broadcast=2"}}},
      {"cache", {{"n=100", "set=25165824"}}},
      {"copy", {{"n=10007", "width=2", "stride=3", "offset=5", "items=4"}}},
      {"daxpy", {{"n=3001", "doubles=2"}}},
      {"divergence", {{"n=300", "lanes=20", "paths=16", "work=8"}, {"n=300", "lanes=5", "mode=compute", "work=2"}}},
      {"histogram", {{"n=3001", "memory=shared", "bins=1024", "skew=30"}}},
      {"intensity", {{"n=1024", "steps=128"}}},
      {"latency", {{"n=3", "set=65536", "chains=4"}}},
      {"lookup", {{"n=70", "distinct=5", "memory=constant"}, {"n=70", "distinct=5", "memory=texture"}}},
      {"matmul", {{"n=128"}}},
      {"reduction", {{"n=3003"}}},
      {"rotate", {{"n=45", "angle=75", "filter=nearest"}, {"n=45", "angle=20", "memory=texture"}}},
      {"scatter", {{"n=16384", "run=4"}, {"n=16384", "run=4096", "order=linear"}}},
      {"spill", {{"n=70", "words=4", "index=dynamic"}}},
      {"stencil", {{"n=3001", "weights=constant"}, {"n=3003", "memory=readonly", "radius=9", "weights=global"}}},
      {"streams", {{"n=256", "chunks=1", "copies=off", "blocks=8"}, {"n=256", "chunks=2", "blocks=8"}}},
      {"transfer", {{"n=256"}}},
      {"transpose", {{"n=75"}}},
      {"waves", {{"n=20", "blocks=3"}}}};
  return kAll.at(id);
}

TEST(ReleasedKernels, AreRightByThePresentReferences) {
  for (const auto& released : releasedKernels()) {
    const auto kernel = recogniseKernel(released, builtInCatalogue());
    ASSERT_TRUE(kernel->isBuiltIn()) << released->id;
    EXPECT_EQ(kernel->textHash(), released->textHash());
    for (const Strings& knobs : releasedSettingsOf(kernel->id)) {
      std::string mismatch;
      const std::string error = errorOf([&] {
        const Plan plan = makePlan(kernel, settingsOf(*kernel, knobs), defaultProfile(), sharedCompiler());
        const auto output = tracedBuffers(plan.job())[plan.experiment.finalBuffer(kernel->reference().buffer)];
        const auto read = [&](uint64_t offset, std::span<std::byte> out) {
          std::copy_n(&output[offset], out.size(), out.begin());
        };
        mismatch = checkOutput(plan.experiment, kernel->reference(), read, Coverage::All).mismatch.value_or("");
      });
      EXPECT_EQ(error + mismatch, "no error") << kernel->id << ' ' << join(knobs, " ");
    }
  }
}

TEST(ReleasedKernels, OneThatWasEditedIsNotTrusted) {
  const auto released = findKernel(releasedKernels(), "intensity");
  for (const char* name : {"intensity.cu", "grid.cuh", "manifest.json"}) {
    KernelFiles files = *released->folderFiles();
    std::string& text = files.at(name);
    if (text.starts_with('{')) {
      text = replaceAll(text, "[256,", "[64,");
    } else {
      text += '\n';
    }
    const auto changed = std::make_shared<const Manifest>(manifestOf(files, "intensity", "saved"));
    EXPECT_FALSE(recogniseKernel(changed, builtInCatalogue())->isBuiltIn()) << name;
  }
}

TEST(ReleasedKernels, KeepAllTheirMeasurementsThroughSaving) {
  SavedExperiment saved = loadSaved(dataPath("saved/format-2-before-ladders.warpdial"));
  const auto pointsOf = [](const SavedExperiment& experiment) {
    std::map<std::string, size_t> points;
    for (const Recording& one : experiment.measurements) points[one.kernel + one.sourceHash] += one.points.size();
    return points;
  };
  const auto original = pointsOf(saved);
  const std::string lesson = saved.kernel->lesson;
  ASSERT_THAT(original, SizeIs(4));
  for (int round = 0; round < 2; ++round) {
    const auto store = std::make_shared<MeasurementStore>();
    adopt(saved, builtInCatalogue(), *store);
    EXPECT_TRUE(saved.kernel->isBuiltIn());
    EXPECT_EQ(saved.kernel->program.fileName, "daxpy.cu");
    EXPECT_EQ(saved.kernel->lesson, lesson);
    for (const char* id : {"daxpy", "copy", "intensity"}) EXPECT_THAT(store->recordingsOf(*kernelNamed(id)), IsEmpty());

    Benchmarker benchmarker(Device{.profile = saved.profile}, sharedCompiler(), store);
    const Studies studies = runStudies(benchmarker.plan(saved.kernel, saved.settings), {},
                                       {.wanted = {Study::Roofline}, .catalogue = builtInCatalogue()}, benchmarker);
    const Roofline& roofline = studies.roofline.value();
    EXPECT_TRUE(roofline.usesEarlierKernels);
    EXPECT_EQ(roofline.memory.timing.value().time.microseconds, 710.98);
    EXPECT_EQ(roofline.arithmetic.timing.value().time.microseconds, 2157.02);
    EXPECT_EQ(roofline.memory.timing.value().origin, Origin::Recorded);

    saved = parseSaved(serialise(capture(saved.kernel, saved.settings, saved.profile, *store, builtInCatalogue())),
                       "again");
    EXPECT_EQ(pointsOf(saved), original);
  }
}

TEST(SavedLadder, KeepsAllItsRungsAndReopensAsTheBuiltInOne) {
  for (const auto& kernel : builtInCatalogue()) {
    MeasurementStore store;
    SavedExperiment saved =
        parseSaved(serialise(capture(kernel, initialSettings(*kernel), defaultProfile(), store, {})), "saved");
    EXPECT_EQ(saved.kernel->ladder.size(), kernel->ladder.size());
    EXPECT_EQ(saved.kernel->textHash(), kernel->textHash());
    adopt(saved, builtInCatalogue(), store);
    EXPECT_EQ(saved.kernel, kernel) << kernel->id;
  }
}

}  // namespace
}  // namespace warpdial::testing
