// Warpdial's side of a run on a real GPU, fed with what the capture library would send.
#include <filesystem>

#include "tests/programs/watched_process.h"

namespace warpdial::testing {
namespace {

using injection::Work;

constexpr const char* kDoubles = "__global__ void doubles(int* data) { data[threadIdx.x] *= 2; }";

std::string notesOf(const ProgramRun& run) { return join(run.notes, "\n"); }

const Experiment& keptOf(const ProgramRun& run, size_t launch) {
  return *run.launches.at(launch)->kept.value().experiment;
}

const std::vector<Pointer>& argumentPointers(const Experiment& experiment) {
  return std::get<ArgumentBytes>(experiment.shown().arguments).pointers;
}

TEST(GpuWatch, CapturesWhatStructsBuffersAndVariablesReach) {
  PlayedProcess process({.keepsLaunches = true});
  const uint32_t kernel = process.addKernel(R"(
    __constant__ int scale;
    struct View { long count; int** rows; int* end; };
    __global__ void gather(View view) { view.end[-1] = scale * (view.rows[0][1] + view.rows[1][0]); })");
  process.allocate(std::vector{10}, "scale");
  const uint64_t first = process.allocate(std::vector{1, 2});
  const uint64_t second = process.allocate(std::vector{3, 4});
  const uint64_t rows = process.allocate(std::vector{first, second + 4});
  const uint64_t out = process.allocate(std::vector{0, 0});
  process.allocate(std::vector{7});
  process.launch(kernel, 1, packed(int64_t{2}, rows, out + 8), [&] { process.store(out + 4, 60); });

  const ProgramRun run = process.finish();
  const LaunchRecord& launch = *run.launches.at(0);
  EXPECT_EQ(launch.kernel, "gather");
  EXPECT_EQ(launch.whyUnchecked, "");
  EXPECT_EQ(launch.verdict, LaunchVerdict::Clean);
  EXPECT_EQ(launch.measurement.timing.value().origin, Origin::Measured);
  EXPECT_EQ(launch.measurement.timing.value().time.microseconds, 2);
  EXPECT_THAT(notesOf(run), Not(HasSubstr("differs")));
  const Experiment& kept = keptOf(run, 0);
  EXPECT_THAT(kept.buffers, SizeIs(5));
  EXPECT_EQ(kept.buffers[kept.bufferIndex("scale")].contents->bytes, packed(10));
  EXPECT_EQ(kept.buffers[argumentPointers(kept).at(1).target.buffer].contents->bytes, packed(0, 0));
}

TEST(GpuWatch, NotesAReplayThatDiffers) {
  PlayedProcess process;
  const uint64_t data = process.allocate(std::vector{21});
  process.launch(process.addKernel(kDoubles), 1, packed(data), [&] { process.store(data, 43); });
  EXPECT_THAT(notesOf(process.finish()), AllOf(HasSubstr("launch 0 (doubles) differs"), HasSubstr("43")));
}

TEST(GpuWatch, TakesNeitherNumbersForAddressesNorAddressesForDifferences) {
  PlayedProcess process({.keepsLaunches = true});
  const uint32_t kernel = process.addKernel(
      "__global__ void link(const int* numbers, const long* step, const int** out) { *out = numbers + *step; }");
  const uint64_t out = process.allocate(std::vector<uint64_t>{0});
  const uint64_t numbers = process.allocate(std::vector{out});
  const uint64_t step = process.allocate(std::vector<int64_t>{1});
  process.launch(kernel, 1, packed(numbers, step, out), [&] { process.store(out, numbers + 4); });
  const ProgramRun run = process.finish();
  EXPECT_THAT(keptOf(run, 0).buffers, Each(Field(&Buffer::pointers, IsEmpty())));
  EXPECT_THAT(notesOf(run), Not(HasSubstr("differs")));
}

TEST(GpuWatch, FindsAnOverrunThatTheGpuLetPass) {
  PlayedProcess process;
  process.launch(process.addKernel(kDoubles), 32, packed(process.allocate(std::vector<int>(30))));
  const ProgramRun run = process.finish();
  EXPECT_THAT(run.launches.at(0)->findings, Contains(Field(&Finding::kind, FindingKind::OutOfBounds)));
  EXPECT_EQ(run.verdict(), LaunchVerdict::Errors);
}

TEST(GpuWatch, BlamesNoLaunchForMemoryThatWasNotCaptured) {
  PlayedProcess process({.keepsLaunches = true});
  process.launch(process.addKernel(kDoubles), 1, packed(uint64_t{0x7F99'0000'0000}));
  const ProgramRun run = process.finish();
  EXPECT_THAT(run.launches.at(0)->findings, IsEmpty());
  EXPECT_THAT(run.launches.at(0)->whyUnchecked, HasSubstr("not captured"));
  EXPECT_FALSE(run.launches.at(0)->kept);
  EXPECT_EQ(run.verdict(), LaunchVerdict::Incomplete);
}

TEST(GpuWatch, SamplesAGridThatIsNotQuick) {
  PlayedProcess process;
  process.blocks = 50'000'000;
  process.launch(process.addKernel("__global__ void last(int* out) { if (blockIdx.x == 49999999) *out = 0; }"), 1,
                 packed(process.allocate(std::vector{0})));
  EXPECT_EQ(process.finish().verdict(), LaunchVerdict::Sampled);
}

TEST(GpuWatch, CutsAPoolsBlockOnlyWhereTheKernelKeepsToThePieces) {
  PlayedProcess process({.keepsLaunches = true}, /*poolsMemory=*/true);
  const uint32_t kernel = process.addKernel("__global__ void pick(const int* in, int* out, int at) { *out = in[at]; }");
  const uint64_t block = process.allocate(std::vector<int>(1024, 5));
  for (const int at : {0, 600}) {
    process.store(block + 2052, 0);
    process.launch(kernel, 1, packed(block + 512, block + 2052, at), [&] { process.store(block + 2052, 5); });
  }
  const ProgramRun run = process.finish();
  EXPECT_EQ(run.verdict(), LaunchVerdict::Clean);
  EXPECT_THAT(notesOf(run), AllOf(HasSubstr("their ends are not known"), Not(HasSubstr("differs"))));
  const Experiment& cut = keptOf(run, 0);
  ASSERT_THAT(cut.buffers, SizeIs(2));
  EXPECT_EQ(cut.buffers[0].bytes(), 1536);
  EXPECT_EQ(argumentPointers(cut).at(1).target.offset, 4);
  EXPECT_THAT(keptOf(run, 1).buffers, SizeIs(1));
}

TEST(GpuWatch, ReplaysOnTheGpuWhatWasNotTraced) {
  PlayedProcess process({.checks = false, .keepsLaunches = true});
  const uint32_t kernel = process.addKernel(kDoubles);
  const uint64_t data = process.allocate(std::vector{21});
  for (const int result : {42, 85}) process.launch(kernel, 1, packed(data), [&] { process.store(data, result); });
  const ProgramRun run = process.finish();
  EXPECT_THAT(notesOf(run), AllOf(HasSubstr("On the GPU, the replay of launch 1"), Not(HasSubstr("launch 0"))));
  EXPECT_EQ(keptOf(run, 1).buffers.at(0).contents->bytes, packed(42));
}

TEST(GpuWatch, LeavesARepeatedLaunchAloneAndListsAllWithinItsLimit) {
  PlayedProcess process;
  const uint32_t kernel = process.addKernel(kDoubles);
  const uint64_t data = process.allocate(std::vector<int>(64));
  process.launch(kernel, 32, packed(data));
  process.launch(kernel, 32, packed(data));
  for (size_t i = 0; i < kMostListedLaunches; ++i) process.launch(kernel, 64, packed(data));
  const ProgramRun run = process.finish();
  EXPECT_LE(process.holdCount, 8);
  EXPECT_EQ(run.launchCount, kMostListedLaunches + 2);
  EXPECT_THAT(run.launches, SizeIs(kMostListedLaunches));
  EXPECT_EQ(run.kernels.at(0).microseconds, 2.0 * (kMostListedLaunches + 2));
  EXPECT_EQ(run.findLaunch(0)->verdict, LaunchVerdict::Clean);
  EXPECT_THAT(run.findLaunch(1)->whyUnchecked, HasSubstr("only the first launches"));
  EXPECT_EQ(run.findLaunch(2)->verdict, LaunchVerdict::Clean);
}

TEST(GpuWatch, CapturesOnlyTheChosenLaunches) {
  PlayedProcess process({.keepsLaunches = true, .chosenLaunches = {20}});
  const uint32_t kernel = process.addKernel(kDoubles);
  const uint64_t data = process.allocate(std::vector{1});
  for (int i = 0; i < 25; ++i) process.launch(kernel, 1, packed(data), [&] { process.store(data, 2 << i); });
  const ProgramRun run = process.finish();
  EXPECT_EQ(std::ranges::count_if(run.launches, [](const auto& launch) { return launch->kept.has_value(); }), 1);
  EXPECT_EQ(keptOf(run, 20).buffers.at(0).contents->bytes, packed(1 << 20));
  EXPECT_LT(process.holdCount, 25);
}

TEST(GpuWatch, HoldsNothingWithNoChecks) {
  PlayedProcess process({.checks = false});
  process.launch(process.addKernel("_Z1kv", {}), 1, "");
  const ProgramRun run = process.finish();
  EXPECT_EQ(process.holdCount, 0);
  EXPECT_THAT(run.launches.at(0)->whyUnchecked, HasSubstr("--no-checks"));
}

TEST(GpuWatch, ListsAndTimesAKernelWithNoPtx) {
  PlayedProcess process;
  process.launch(process.addKernel("_Z5scaleILi4EEvPf", {.image = "\177ELF"}), 1, "");
  process.launch(process.addKernel("gemm", {.object = "/lib/libcublasLt.so.13"}), 1, "");
  const ProgramRun run = process.finish();
  EXPECT_EQ(run.launches.at(0)->kernel, "scale<4>");
  EXPECT_THAT(run.launches.at(0)->whyUnchecked, HasSubstr("no PTX"));
  EXPECT_THAT(run.launches.at(1)->whyUnchecked, HasSubstr("libcublasLt.so.13"));
  EXPECT_THAT(notesOf(run), HasSubstr("Launch 1 was not checked: it is a kernel of libcublasLt"));
  EXPECT_EQ(run.launches.at(1)->measurement.status, Status::Timed);
  EXPECT_EQ(run.verdict(), LaunchVerdict::Incomplete);
}

TEST(GpuWatch, NumbersAGraphsKernelsInTheOrderOfTheProgram) {
  PlayedProcess process({.checks = false});
  process.tell(injection::GraphLaunched{.kernels = 2, .correlation = 900});
  const uint32_t later = process.queue(process.addKernel("later", {}), 1, "");
  const injection::LaunchShape shape{.grid = {3, 1, 1}, .block = {64, 1, 1}};
  process.tell(injection::Finished{
      .work = {{.correlation = later, .start = 9000, .end = 9500},
               {.correlation = 900, .stream = 14, .start = 5000, .end = 8000, .kernel = "_Z6secondv", .shape = shape},
               {.correlation = 900, .stream = 14, .start = 2000, .end = 3000, .kernel = "first", .shape = shape},
               {.kind = Work::Kind::ToDevice, .start = 1000, .end = 1500, .bytes = 64}}});
  const ProgramRun run = process.finish();
  ASSERT_THAT(run.launches, SizeIs(3));
  EXPECT_EQ(run.launches[0]->kernel, "first");
  EXPECT_EQ(run.launches[1]->kernel, "second");
  EXPECT_EQ(run.launches[1]->launch.grid, Dim3(3));
  EXPECT_EQ(run.launches[1]->stream, 1);
  EXPECT_EQ(run.launches[1]->startMicroseconds, 4);
  EXPECT_EQ(run.launches[2]->kernel, "later");
  EXPECT_THAT(run.transfers, ElementsAre(AllOf(Field(&TransferRecord::kind, TransferRecord::Kind::ToDevice),
                                               Field(&TransferRecord::bytes, 64))));
}

TEST(GpuWatch, LeavesItsOwnPausesOutOfTheTimeline) {
  PlayedProcess process({.checks = false});
  const uint32_t kernel = process.addKernel("k", {});
  process.launch(kernel, 1, "");
  process.tell(injection::Paused{.start = process.clock - 1000, .end = process.clock + 6'999'000});
  process.clock += 7'000'000;
  process.launch(kernel, 1, "");
  EXPECT_EQ(process.finish().launches.at(1)->startMicroseconds, 5);
}

TEST(GpuWatch, BlamesNoSingleLaunchWhereSeveralMayHaveFaulted) {
  PlayedProcess process({.checks = false});
  const uint32_t kernel = process.addKernel("k", {});
  process.launch(kernel, 1, "");
  const uint32_t first = process.queue(kernel, 1, "");
  const uint32_t second = process.queue(kernel, 1, "");
  process.queue(kernel, 1, "");
  process.tell(injection::Finished{.work = {{.correlation = second}, {.correlation = first}}});
  process.tell(injection::CallFailed{.error = {.code = 716, .text = "misaligned address"}});
  const ProgramRun run = process.finish();
  ASSERT_THAT(run.findings, SizeIs(1));
  EXPECT_EQ(run.findings[0].finding.kind, FindingKind::Misaligned);
  EXPECT_THAT(run.findings[0].finding.message, HasSubstr("One of launches 1 to 3 (k) failed on the GPU: misaligned"));
  ASSERT_THAT(run.launches, SizeIs(4));
  EXPECT_EQ(run.launches[1]->measurement.status, Status::NotTimed);
}

TEST(GpuWatch, NamesTheLaunchThatWasWaitedForAtAFault) {
  PlayedProcess process({.checks = false});
  const uint32_t kernel = process.addKernel("k", {});
  process.queue(kernel, 1, "");
  process.tell(injection::Launched{.kernel = kernel, .correlation = 50, .hasFaulted = true});
  process.tell(injection::CallFailed{.error = {.code = 710, .text = "device-side assert triggered"}});
  const ProgramRun run = process.finish();
  EXPECT_THAT(run.findings.at(0).finding.message, HasSubstr("Launch 1 (k) failed"));
  EXPECT_EQ(run.launches.at(1)->measurement.status, Status::Failed);
}

TEST(GpuWatch, TracesACapturedLaunchThatFaulted) {
  PlayedProcess process;
  process.queue(process.addKernel(kDoubles), 1, packed(uint64_t{0}),
                [&] { process.waited = {.error = {.code = 700, .text = "an illegal access"}}; });
  const ProgramRun run = process.finish();
  EXPECT_THAT(run.launches.at(0)->findings, Contains(Field(&Finding::message, HasSubstr("null pointer"))));
  EXPECT_THAT(run.findings.at(0).finding.message, HasSubstr("Launch 0 (doubles) failed"));
}

TEST(GpuWatch, SaysWhyALaunchOrACallFailed) {
  PlayedProcess process;
  const injection::CudaError invalid{.code = 1, .text = "invalid argument"};
  for (const char* function : {"cudaLaunchKernel", "cudaMemcpy", "cudaFree"})
    process.tell(injection::AddSite{.site = {.function = function}});
  const injection::LaunchShape shape{.grid = {1, 1, 1}, .block = {2000, 1, 1}};
  process.tell(injection::LaunchRefused{.kernel = "_Z1kv", .shape = shape, .site = 1, .error = invalid});
  process.tell(injection::CallFailed{.site = 2, .error = invalid});
  process.tell(injection::CallFailed{.site = 3, .error = invalid});
  const ProgramRun run = process.finish();
  std::map<FindingKind, std::string> messages;
  for (const HostFinding& host : run.findings) messages[host.finding.kind] = host.finding.message;
  EXPECT_THAT(messages[FindingKind::BadLaunch], HasSubstr("over the limit of 1024 threads"));
  EXPECT_THAT(messages[FindingKind::BadCopy], HasSubstr("cudaMemcpy failed"));
  EXPECT_THAT(messages[FindingKind::BadFree], HasSubstr("cudaFree failed"));
  EXPECT_EQ(run.launchCount, 0);
}

TEST(GpuWatch, FailsWhereAProcessCannotBeWatched) {
  PlayedProcess process;
  process.tell(injection::CannotWatch{.why = "libcupti.so.13 is missing"});
  EXPECT_THAT(errorOf([&] { process.finish(); }), HasSubstr("libcupti.so.13 is missing"));
}

constexpr std::string_view kTritonHead =
    "  tt.func public @fill(%out_ptr: !tt.ptr<i32> {tt.divisibility = 16 : i32} loc(\"out_ptr\"(#loc)), %value: i32) "
    "{\n"
    "    %c0 = arith.constant 0 : i32\n";

TEST(GpuWatch, FindsATritonKernelInItsCache) {
  const TemporaryFolder cache;
  const std::string script =
      cache.write("script.py", "@triton.jit\ndef fill(out_ptr, value):\n    tl.store(out_ptr + 8, value)\n");
  for (const std::string folder : {"A", "B"}) {
    std::filesystem::create_directory(cache / folder);
    cache.write(folder + "/fill.cubin", "\177ELF" + folder);
  }
  cache.write("B/fill.ttir", kTritonHead);
  cache.write("B/fill.json", R"({"triton_version": "3.6.0"})");
  cache.write("B/fill.ptx", R"(.version 8.0
.target sm_80
.address_size 64
.visible .entry fill(.param .u64 .ptr .global .align 1 fill_param_0, .param .u32 fill_param_1)
{
	.reg .b32 %r<2>;
	.reg .b64 %rd<2>;
	.loc	1 2 0
	ld.param.b64 %rd1, [fill_param_0];
	ld.param.b32 %r1, [fill_param_1];
	.loc	1 3 4
	st.global.b32 [%rd1+32], %r1;
	ret;
}
	.file	1 ")" + script + "\"\n");
  PlayedProcess process({.keepsLaunches = true});
  const uint32_t kernel = process.addKernel("fill", {.image = "\177ELFB", .tritonCache = cache / ""});
  process.launch(kernel, 1, packed(process.allocate(std::vector<int>(8)), 7));
  const ProgramRun run = process.finish();
  ASSERT_EQ(run.launches.at(0)->whyUnchecked, "");
  EXPECT_THAT(run.launches[0]->findings,
              ElementsAre(AllOf(Field(&Finding::line, 3), Field(&Finding::message, HasSubstr("out_ptr[8]")))));
  EXPECT_EQ(keptOf(run, 0).buffers.at(0).rule.type, ElementType::I32);
  EXPECT_EQ(keptOf(run, 0).modules.at(0).savedPtx.at(0).compiler, "Triton 3.6.0");
}

TEST(GpuWatch, ReadsAnyPartOfATritonSignature) {
  for (size_t start = 0; start < kTritonHead.size(); ++start) {
    for (size_t end = start; end <= kTritonHead.size(); ++end) {
      std::string damaged(kTritonHead);
      std::vector<Parameter> parameters(2);
      applyTritonSignature(damaged.erase(start, end - start), parameters);
      if (start == end) {
        ASSERT_EQ(parameters[1].name, "value");
      }
    }
  }
}

}  // namespace
}  // namespace warpdial::testing
