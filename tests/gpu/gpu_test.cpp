// Tests that need a GPU. Without one they are skipped.
#include "engine/explore/meter.h"
#include "engine/gpu/local_gpu.h"
#include "kernels/catalogue.h"
#include "tests/support/snippets.h"

namespace warpdial::testing {
namespace {

class OnGpu : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!device().gpu) GTEST_SKIP() << device().whyNoGpu;
  }

  static const Device& device() {
    static const Device opened = openDevice({});
    return opened;
  }

  static std::vector<std::vector<std::byte>> gpuBuffers(const Plan& plan) {
    LocalGpu::Loaded loaded(dynamic_cast<LocalGpu&>(*device().gpu), plan.experiment, *plan.kernel);
    loaded.launch(Pass::WarmUp);
    std::vector<std::vector<std::byte>> buffers(plan.experiment.buffers.size());
    for (size_t i = 0; i < buffers.size(); ++i) {
      buffers[i].resize(plan.experiment.buffers[i].bytes());
      loaded.read(i, 0, buffers[i]);
    }
    return buffers;
  }

  static bool tracerAgrees(const Plan& plan) {
    return tracedBuffers(plan.experiment, *plan.kernel) == gpuBuffers(plan);
  }

  static Measurement measure(const std::shared_ptr<const Manifest>& manifest, const Strings& assignments,
                             const Device& on = device()) {
    return Meter(on, sharedCompiler()).measure(manifest, settingsOf(*manifest, assignments), {});
  }
};

bool bothNan(uint64_t x, uint64_t y) {
  const auto isNan = [](uint64_t bits) {
    return bits >> 32 == 0 ? std::isnan(std::bit_cast<float>(static_cast<uint32_t>(bits)))
                           : std::isnan(std::bit_cast<double>(bits));
  };
  return isNan(x) && isNan(y);
}

TEST_F(OnGpu, TracedBuffersEqualTheGpusForEveryKernel) {
  const std::vector<Strings> launches{
      {}, {"block.x=7", "block.y=5", "block.z=3"}, {"block.x=33", "block.y=2", "grid.x=2", "grid.z=2"}};
  for (const auto& [id, knobs] : kernelVariants()) {
    // The tracer does not round a linear filter's weights as the texture unit does.
    if (id == "rotate" && knobs.back() == "memory=texture") continue;
    for (Strings assignments : launches) {
      assignments.insert(assignments.end(), knobs.begin(), knobs.end());
      EXPECT_TRUE(tracerAgrees(planKernel(id, assignments, device().profile))) << id << ' ' << join(assignments, " ");
    }
  }
}

TEST_F(OnGpu, EveryVariantIsRight) {
  for (const auto& [id, knobs] : kernelVariants())
    EXPECT_EQ(measure(kernelNamed(id), knobs).status, Status::Timed) << id << ' ' << join(knobs, " ");
}

TEST_F(OnGpu, EveryValueOfEveryKnobIsRight) {
  for (const auto& manifest : builtInCatalogue()) {
    const std::string size = fmt::format("n={}", manifest->sizeKnob()->stops[1]);
    for (const Knob& knob : manifest->knobs) {
      for (const int64_t value : knob.isSize ? std::vector<int64_t>() : knob.stops) {
        const Settings settings = settingsOf(*manifest, {size, knob.id + '=' + knob.format(value)});
        if (meantToBeWrong(*manifest, settings)) continue;
        const Measurement measurement =
            Meter(device(), sharedCompiler()).measure(manifest, settings, {{Coverage::All, 1, 0}, {}});
        EXPECT_FALSE(measurement.kernelAtFault())
            << manifest->id << ' ' << knob.id << '=' << value << ": " << measurement.message;
      }
    }
  }
}

TEST_F(OnGpu, EveryTransferArrivesAndHasATimeline) {
  for (const std::string direction : {"h2d", "d2h", "d2d", "h2h"}) {
    for (const std::string host : {"pageable", "pinned"}) {
      const Measurement measurement =
          measure(kernelNamed("transfer"), {"n=65536", "direction=" + direction, "host=" + host});
      ASSERT_EQ(measurement.status, Status::Timed) << direction << ' ' << host << ": " << measurement.message;
      EXPECT_EQ(measurement.timing.value().timeline.size(), 1U);
    }
  }
}

TEST_F(OnGpu, TracedInstructionsEqualTheGpusOnEdgeCases) {
  const Plan plan = planSnippets(true, device().profile);
  const auto traced = tracedOutput<uint64_t>(plan);
  const auto real = elementsOf<uint64_t>(gpuBuffers(plan)[0]);
  const size_t count = real.size() / snippets().size();
  for (size_t s = 0; s < snippets().size(); ++s) {
    // Which NaN an operation gives is not specified.
    const bool givesFloat = snippets()[s].ptx.find(".f") != std::string::npos;
    for (size_t t = 0, at = s * count; t < count; ++t, ++at) {
      if (traced[at] == real[at] || (givesFloat && bothNan(traced[at], real[at]))) continue;
      ADD_FAILURE() << fmt::format("{}, thread {}: traced {:#x}, GPU {:#x}", snippets()[s].ptx, t, traced[at],
                                   real[at]);
      break;
    }
  }
}

TEST_F(OnGpu, TracedProgramsEqualTheGpus) {
  for (const Program96& program : programs())
    EXPECT_TRUE(tracerAgrees(planProgram(program, device().profile))) << program.name;
}

TEST_F(OnGpu, FillsEqualTheCpus) {
  for (const std::string_view type : kElementTypeNames.names) {
    for (const std::string_view fill : kFillNames.names) {
      const std::string argument = fmt::format("p={}[70001]:{}", type, fill);
      EXPECT_TRUE(tracerAgrees(planSource("__global__ void k(void* p) {}", {{argument}}, device().profile)))
          << argument;
    }
  }
}

TEST_F(OnGpu, EveryKernelIsRightAtItsDefaultSize) {
  for (const auto& manifest : builtInCatalogue()) {
    for (const Strings& launch :
         {Strings{}, Strings{"block.x=7", "block.y=5", "block.z=3", "grid.x=50", "grid.y=3", "grid.z=2"}}) {
      if (!launch.empty() && !manifest->launchesKernel()) continue;
      const Measurement measurement = measure(manifest, launch);
      ASSERT_EQ(measurement.status, Status::Timed) << manifest->id << ": " << measurement.message;
      EXPECT_EQ(measurement.verdict.value().checkedElements, measurement.verdict.value().totalElements);
      EXPECT_EQ(measurement.timing.value().origin, Origin::Measured);
    }
  }
}

TEST_F(OnGpu, TheLastRightAnswerInAKeptBufferFoolsNobody) {
  EXPECT_EQ(measure(kernelNamed("copy"), {"n=65536"}).status, Status::Timed);
  const Measurement idle = measure(edited("copy", "if (i < count) out[", "if (i > count + 99999) out["), {"n=65536"});
  EXPECT_EQ(idle.status, Status::Wrong);
  EXPECT_FALSE(idle.timing);
}

TEST_F(OnGpu, OneThreadCopyingEverythingIsShrunk) {
  const Measurement measurement = measure(kernelNamed("copy"), {"block.x=1", "grid.x=1"});
  EXPECT_EQ(measurement.status, Status::Timed);
  EXPECT_THAT(measurement.message, HasSubstr("Shrunk to n = "));
}

TEST_F(OnGpu, KeepsToHalfOfATwoGigabyteCap) {
  constexpr uint64_t kCap = 2'000'000'000;
  const Device small = openDevice({device().profile.id, kCap});
  const auto& gpu = dynamic_cast<LocalGpu&>(*small.gpu);
  for (const auto& manifest : builtInCatalogue()) {
    EXPECT_EQ(Meter(small, sharedCompiler()).measure(manifest, initialSettings(*manifest), {kQuickMeasure, {}}).status,
              Status::Timed);
    EXPECT_THAT(gpu.keptBytes(), AllOf(::testing::Gt(gpu.profile().l2Bytes), ::testing::Le(kCap / 2)));
  }
  EXPECT_EQ(measure(kernelNamed("copy"), {"n=700000000"}, small).status, Status::Timed);
  EXPECT_LE(gpu.keptBytes(), kCap / 2);
  EXPECT_THAT(measure(kernelNamed("copy"), {"n=1100000000"}, small).message, HasSubstr("free memory"));
}

TEST_F(OnGpu, TheLargestLegalSharedMemoryLaunches) {
  const auto manifest = kernelNamed("stencil");
  Settings settings = settingsOf(*manifest, {"n=100000"});
  settings.sharedBytes = device().profile.sharedBytesPerBlock;
  const Measurement measurement = Meter(device(), sharedCompiler()).measure(manifest, settings, {});
  EXPECT_EQ(measurement.status, Status::Timed) << measurement.message;
}

}  // namespace
}  // namespace warpdial::testing
