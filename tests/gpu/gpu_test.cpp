// Tests that need a GPU. Without one they are skipped.
#include "engine/experiment/tensor_map_argument.h"
#include "engine/gpu/loaded_job.h"
#include "engine/gpu/local_gpu.h"
#include "engine/measure/benchmarker.h"
#include "engine/verify/kernel_outputs.h"
#include "engine/verify/validation.h"
#include "kernels/catalogue.h"
#include "tests/support/recorded_run.h"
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
    LoadedJob loaded(dynamic_cast<LocalGpu&>(*device().gpu), plan.job());
    for (size_t step = 0; step < plan.experiment.steps.size(); ++step) loaded.runStep(step);
    std::vector<std::vector<std::byte>> buffers(plan.experiment.buffers.size());
    for (size_t i = 0; i < buffers.size(); ++i) {
      buffers[i].resize(plan.experiment.buffers[i].bytes());
      loaded.read(i, 0, buffers[i]);
    }
    return buffers;
  }

  /// A tensor map holds an address, which differs between the two.
  static bool tracerAgrees(const Plan& plan) {
    auto traced = tracedBuffers(plan.job());
    const auto measured = gpuBuffers(plan);
    for (size_t i = 0; i < traced.size(); ++i) {
      if (tensorMapIn(plan.experiment.buffers[i])) traced[i] = measured.at(i);
    }
    return traced == measured;
  }

  static Measurement measure(const std::shared_ptr<const Manifest>& manifest, const Strings& assignments,
                             const Device& on = device()) {
    return Benchmarker(on, sharedCompiler()).measure(manifest, settingsOf(*manifest, assignments), {});
  }
};

bool bothNan(uint64_t x, uint64_t y) {
  const auto isNan = [](uint64_t bits) {
    return bits >> 32 == 0 ? std::isnan(std::bit_cast<float>(static_cast<uint32_t>(bits)))
                           : std::isnan(std::bit_cast<double>(bits));
  };
  return isNan(x) && isNan(y);
}

/// Absent where the kernel refuses that launch, or is meant to go wrong in it.
std::optional<Plan> soundPlan(const std::string& id, const Strings& assignments, const Profile& profile) {
  const Manifest& manifest = *kernelNamed(id);
  const Settings settings = resolve(manifest, settingsOf(manifest, assignments), profile);
  if (errorOf([&] { instantiate(manifest, settings, profile); }) != "no error" || meantToBeWrong(manifest, settings))
    return std::nullopt;
  return planKernel(id, assignments, profile);
}

TEST_F(OnGpu, EveryVariantIsRightInAwkwardLaunches) {
  const std::vector<Strings> launches{
      {}, {"block.x=7", "block.y=5", "block.z=3"}, {"block.x=33", "block.y=2", "grid.x=2", "grid.z=2"}};
  for (const auto& [id, knobs] : kernelVariants()) {
    for (const Strings& launch : launches) {
      Strings assignments = knobs;
      assignments.insert(assignments.end(), launch.begin(), launch.end());
      SCOPED_TRACE(id + ' ' + join(assignments, " "));
      const auto plan = soundPlan(id, assignments, device().profile);
      if (!plan) continue;
      const Measurement measurement = measure(kernelNamed(id), assignments);
      EXPECT_EQ(measurement.status, Status::Timed) << measurement.message;
      // The tracer rounds an exponential and a linear filter's weights in a way of its own.
      const bool roundsOtherwise =
          id == "softmax" || id == "attention" || (id == "rotate" && std::ranges::count(knobs, "memory=texture") > 0);
      EXPECT_TRUE(roundsOtherwise || tracerAgrees(*plan));
    }
  }
}

/// The defaults and each choice, in the default block and in one that needs the general form.
std::vector<Strings> startsOf(const Manifest& manifest) {
  std::vector<Strings> starts{{}};
  for (const Knob& knob : manifest.knobs) {
    for (const std::string& choice : knob.choices) {
      starts.push_back({knob.id + '=' + choice});
      if (manifest.launchesKernel()) starts.push_back({knob.id + '=' + choice, "block.x=7", "block.y=5", "block.z=3"});
    }
  }
  return starts;
}

/// One test a kernel and one launch a value, so that it is quick under compute-sanitizer.
// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest's way to give a fixture a parameter.
class EachKernelOnGpu : public OnGpu, public ::testing::WithParamInterface<std::shared_ptr<const Manifest>> {};

TEST_P(EachKernelOnGpu, EveryValueOfEveryKnobIsRight) {
  const auto& manifest = GetParam();
  const std::string size = fmt::format("n={}", manifest->sizeKnob()->stops[1]);
  std::set<Settings> seen;
  for (const Strings& start : startsOf(*manifest)) {
    for (const Knob& knob : manifest->knobs) {
      for (const int64_t value : knob.isSize ? std::vector<int64_t>() : knob.stops) {
        Strings assignments = start;
        assignments.insert(assignments.end(), {size, knob.id + '=' + knob.format(value)});
        std::optional<Plan> plan;
        // Some values need another block than the default one.
        errorOf([&] { plan = planKernel(manifest->id, assignments, device().profile); });
        if (!plan || meantToBeWrong(*manifest, plan->settings) || !seen.insert(plan->settings).second) continue;
        LoadedJob loaded(dynamic_cast<LocalGpu&>(*device().gpu), plan->job());
        loaded.time(Pass::WarmUp);
        const Reference& reference = manifest->reference();
        const size_t output = plan->experiment.finalBuffer(reference.buffer);
        const auto read = [&](uint64_t offset, std::span<std::byte> out) { loaded.read(output, offset, out); };
        EXPECT_EQ(checkOutput(plan->experiment, reference, read, Coverage::All).mismatch, std::nullopt)
            << join(assignments, " ");
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Catalogue, EachKernelOnGpu, ::testing::ValuesIn(builtInCatalogue()),
                         [](const auto& test) { return test.param->id; });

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

TEST_F(OnGpu, EachInstructionFamilyEqualsTheGpus) {
  for (const std::string& kernel : kernelsOf(requestOf(dataPath("families.cu")))) {
    const Plan plan = planFile(requestOf(dataPath("families.cu"), kernel,
                                         {"block=64", "grid=1", "in=u32[2048]:small", "out=u32[1024]:poison"}),
                               {}, device().profile);
    const auto difference = firstDifference(computeOutputs(plan, nullptr, {}),
                                            computeOutputs(plan, device().guarded.get(), {.microseconds = 5e6}));
    EXPECT_FALSE(difference) << kernel << ": " << difference.value_or(Difference()).message;
  }
}

TEST_F(OnGpu, UsersKernelsComputeWhatTheTracerDoes) {
  for (const char* file : {"streaming.cu", "collective.cu", "images.cu", "matrices.cu"}) {
    for (const std::string& kernel : kernelsOf(requestOf(dataPath("kernels/") + file))) {
      if (kernel == "mandelbrot") continue;  // ptxas may fuse a product and a sum, which changes where a point escapes.
      const Plan plan = planFile(requestOf(dataPath("kernels/") + file, kernel), {}, device().profile);
      const auto difference = firstDifference(
          computeOutputs(plan, nullptr, {}), computeOutputs(plan, device().guarded.get(), {.microseconds = 5e6}), 2e-3);
      EXPECT_FALSE(difference) << kernel << ": " << difference.value_or(Difference()).message;
    }
  }
}

TEST_F(OnGpu, TheNextRunWorksAfterAFaultAndAfterATimeOut) {
  Benchmarker benchmarker(device(), sharedCompiler());
  const auto run = [&](const std::string& body, double limitMicroseconds = 2e6) {
    const Plan plan =
        planFile(requestOf("__global__ void k(int* out) { " + body + " }", "k", {"block=32", "grid=1", "out=i32[32]"}),
                 {}, device().profile);
    return benchmarker.measure(plan.manifest, plan.settings,
                               {.measure = kQuickMeasure, .timeLimitMicroseconds = limitMicroseconds});
  };
  EXPECT_THAT(run("out[1ull << 36] = 1;").message, HasSubstr("illegal memory access"));
  EXPECT_EQ(run("out[threadIdx.x] = 1; printf(\"not a message\\n\");").status, Status::Timed);
  const Measurement slow =
      run("const long long start = clock64(); while (clock64() - start < 3000000000) *out = 1;", 0.3e6);
  EXPECT_EQ(slow.status, Status::Failed);
  EXPECT_THAT(slow.message, HasSubstr("--time-limit"));
  EXPECT_EQ(run("out[threadIdx.x] = 2;").status, Status::Timed);
}

TEST_F(OnGpu, EveryLaunchOfAUsersKernelStartsAfresh) {
  const Plan plan = planFile(
      requestOf("__device__ int calls; __constant__ int step; struct Box { int* out; char tag; double scale; };\n"
                "__global__ void k(Box box) { assert(++calls == 1 && box.out[0]++ == 0); box.out[1] = step * box.scale "
                "+ box.tag; }",
                "k", {"block=1", "grid=1", "box.out=i32[2]:zeros", "box.tag=1", "box.scale=2.5", "step=4"}),
      {}, device().profile);
  EXPECT_EQ(Benchmarker(device(), sharedCompiler()).measure(plan.manifest, plan.settings, {}).status, Status::Timed);
  EXPECT_EQ(computeOutputs(plan, device().guarded.get(), {5e6})[0].bytes(), std::string("\1\0\0\0\13\0\0\0", 8));
}

TEST_F(OnGpu, VariablesHoldPointersAndTextures) {
  const Plan plan = planFile(requestOf(dataPath("variables.cu"), "k", variablesLaunch()), {}, device().profile);
  EXPECT_TRUE(tracerAgrees(plan));
  EXPECT_EQ(Benchmarker(device(), sharedCompiler()).measure(plan.manifest, plan.settings, {}).status, Status::Timed);
}

TEST_F(OnGpu, TypedSurfacesOfEachShapeHoldWhatTheTracersDo) {
  const std::string source = R"(__global__ void k(cudaSurfaceObject_t a, cudaSurfaceObject_t b, cudaSurfaceObject_t c,
                                                  cudaSurfaceObject_t d, cudaSurfaceObject_t e) {
    const int x = 4 * threadIdx.x, y = threadIdx.x % 3, z = blockIdx.x;
    const int value = surf1Dread<int>(a, x - 8, cudaBoundaryModeClamp) + x;
    if (z == 0) surf2Dwrite(value, b, x, y, cudaBoundaryModeZero);
    surf3Dwrite(value, c, x, y, z, cudaBoundaryModeZero);
    surf1DLayeredwrite(value, d, x, z, cudaBoundaryModeZero);
    surf2DLayeredwrite(value, e, x, y, z, cudaBoundaryModeZero);
  })";
  const Strings arguments{"A=i32[20]",
                          "B=i32[60]",
                          "C=i32[120]",
                          "D=i32[40]",
                          "E=i32[120]",
                          "a=surface(A)",
                          "b=surface(B, 20)",
                          "c=surface(C, 20, 3)",
                          "d=surface(D, 20, layered)",
                          "e=surface(E, 20, 3, layered)"};
  EXPECT_TRUE(tracerAgrees(planSource(source, {.arguments = arguments, .grid = {3}}, device().profile)));
}

TEST_F(OnGpu, AKernelThatCannotBeTracedIsStillTimedAndCounted) {
  const Plan plan = planFile(requestOf("__global__ void k(int* out) { extern __shared__ int s[]; s[20000] = 1; "
                                       "asm volatile(\"pmevent 1;\" ::: \"memory\"); out[threadIdx.x] = s[20000]; }",
                                       "k", {"block=32", "grid=2", "smem=100000", "out=i32[32]"}),
                             {}, device().profile);
  EXPECT_EQ(Benchmarker(device(), sharedCompiler()).measure(plan.manifest, plan.settings, {}).timing.value().basis,
            BytesBasis::Buffers);
  const Validation validation = validate(plan, device().guarded.get(), {.microseconds = 5e6});
  if (!validation.measured) GTEST_SKIP() << validation.problem;
  EXPECT_THAT(validation.problem, HasSubstr("pmevent"));
  EXPECT_EQ(validation.measured.value()[static_cast<size_t>(Counter::GlobalStores)], 8U);
}

TEST_F(OnGpu, TheCountersOfTheTiledProductEqualTheTraces) {
  const Validation validation =
      validate(planFile(requestOf(dataPath("kernels/matrices.cu"), "productTiled"), {}, device().profile),
               device().guarded.get(), {.microseconds = 5e6});
  if (!validation.measured) GTEST_SKIP() << validation.problem;
  EXPECT_EQ(validation.measured, validation.traced);
}

TEST_F(OnGpu, OneKernelOfARecordedRunReadsAnothersOutput) {
  const Plan plan = planRun(recordedRun(), device().profile);
  const auto outputs = computeOutputs(plan, device().guarded.get(), {.microseconds = 5e6});
  const auto traced = tracedBuffers(plan.job());
  for (size_t i = 0; i < outputs.size(); ++i) {
    // Pointers differ, since each puts the buffers somewhere else.
    if (!outputs[i].buffer.pointers.empty()) continue;
    const std::string bytes = outputs[i].bytes();
    EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(bytes)), traced[i])) << outputs[i].buffer.name;
  }
  EXPECT_EQ(elementsOf<int>(gpuBuffers(plan)[plan.experiment.bufferIndex("out")]), recordedRunOutput());
  EXPECT_EQ(Benchmarker(device(), sharedCompiler()).measure(plan.manifest, plan.settings, {}).status, Status::Timed);
  const Validation validation = validate(plan, device().guarded.get(), {.microseconds = 5e6});
  if (!validation.measured) GTEST_SKIP() << validation.problem;
  EXPECT_EQ(validation.traced, validation.measured);
}

TEST_F(OnGpu, AStepMayBeMachineCodeWithNoPtx) {
  Experiment experiment = recordedRun();
  const std::string cubin = planRun(experiment, device().profile).kernels.back()->cubin;
  experiment.modules[1] = {.fileName = "bump.cubin", .language = Language::Cubin, .cubin = makeBlob(cubin)};
  const Plan plan = planRun(experiment, device().profile);
  const std::string bytes =
      computeOutputs(plan, device().guarded.get(), {.microseconds = 5e6})[plan.experiment.bufferIndex("out")].bytes();
  const auto out = std::as_bytes(std::span(bytes));
  EXPECT_EQ(elementsOf<int>({out.begin(), out.end()}), recordedRunOutput());
  EXPECT_THAT(errorOf([&] { tracedBuffers(plan.job()); }), HasSubstr("no PTX"));
}

/// Each SM holds at least 16 such blocks, so all of them run at once, and each kernel ends.
TEST_F(OnGpu, BlocksThatWaitForEachOtherTraceToTheGpusResult) {
  for (const char* kernel : {"rotate", "awaitLast", "chainBackward", "meetByHand", "giveUp"}) {
    for (const uint32_t blocks : {2, 7, 100}) {
      if (blocks > 16U * device().profile.multiprocessors) continue;
      EXPECT_TRUE(tracerAgrees(planWaiting(kernel, blocks, device().profile))) << kernel << ' ' << blocks;
    }
  }
}

TEST_F(OnGpu, FillsEqualTheCpus) {
  Strings arguments{"p=i32[1001]:csr_starts(1000,3,40,16)", "p=i32[5331]:csr_columns(1000,3,40,16)",
                    "p=f32[40000]:ell_values(1000,3,40,16)"};
  for (const std::string_view type : kElementTypeNames.names) {
    for (const std::string_view fill : kFillNames.names) {
      if (!isSparse(kFillNames.find(fill).value())) arguments.push_back(fmt::format("p={}[70001]:{}", type, fill));
    }
  }
  for (const std::string& argument : arguments)
    EXPECT_TRUE(tracerAgrees(planSource("__global__ void k(void* p) {}", {{argument}}, device().profile))) << argument;
}

TEST_F(OnGpu, EveryKernelIsRightAtItsDefaultSize) {
  for (const auto& manifest : builtInCatalogue()) {
    for (const Strings& launch :
         {Strings{}, Strings{"block.x=7", "block.y=5", "block.z=3", "grid.x=50", "grid.y=3", "grid.z=2"}}) {
      if (!launch.empty() && (!manifest->launchesKernel() || !soundPlan(manifest->id, launch, device().profile)))
        continue;
      const Measurement measurement = measure(manifest, launch);
      ASSERT_EQ(measurement.status, Status::Timed) << manifest->id << ": " << measurement.message;
      EXPECT_EQ(measurement.verdict.value().checkedElements, measurement.verdict.value().totalElements);
      EXPECT_EQ(measurement.timing.value().origin, Origin::Measured);
    }
  }
}

TEST_F(OnGpu, TheLastRightAnswerInAKeptBufferFoolsNobody) {
  EXPECT_EQ(measure(kernelNamed("copy"), {"n=65536"}).status, Status::Timed);
  const Measurement idle = measure(edited("copy", "if (i < count)", "if (i > count + 99999)"), {"n=65536"});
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
  const Device small = openDevice({.id = device().profile.id, .memoryCapBytes = kCap});
  const auto& gpu = dynamic_cast<LocalGpu&>(*small.gpu);
  for (const auto& manifest : builtInCatalogue()) {
    EXPECT_EQ(
        Benchmarker(small, sharedCompiler()).measure(manifest, initialSettings(*manifest), {kQuickMeasure, {}}).status,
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
  const Measurement measurement = Benchmarker(device(), sharedCompiler()).measure(manifest, settings, {});
  EXPECT_EQ(measurement.status, Status::Timed) << measurement.message;
}

}  // namespace
}  // namespace warpdial::testing
