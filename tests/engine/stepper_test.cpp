// The stepper: the order of a block's lines, going back, and blocks that fault, hang or wait for others.
#include <random>

#include "engine/base/error.h"
#include "engine/debug/debug_plan.h"
#include "engine/debug/inspection.h"
#include "engine/trace/device_memory.h"
#include "tests/support/recorded_run.h"
#include "tests/support/snippets.h"

namespace warpdial::testing {
namespace {

using debug::Moment;
using debug::Stepper;
using debug::ThreadStatus;

Plan steppablePlan(const Plan& plan) {
  debug::DebugPlan built = debug::makeDebugPlan(plan, sharedCompiler());
  EXPECT_EQ(built.whyNoVariables, "");
  return std::move(built.plan);
}

Plan steppablePlan(const std::string& source, const FileLaunch& launch) {
  return steppablePlan(planSource(source, launch));
}

/// As "3 4 (4) 5". A line that the thread only goes on with is in brackets.
std::string linesRunBy(const Stepper& stepper, unsigned thread) {
  Strings lines;
  for (Moment step = 0; step < stepper.timeline()->end(); ++step) {
    const debug::BlockStep& one = stepper.timeline()->steps[step];
    if (stepper.runsIn(step, thread))
      lines.push_back(one.startsLine ? std::to_string(one.line) : fmt::format("({})", one.line));
  }
  return join(lines, " ");
}

std::vector<std::byte> bytesOfRegion(const Stepper& stepper, size_t index) {
  const Region& region = stepper.regions().at(index);
  std::vector<std::byte> bytes(region.bytes);
  stepper.read({.space = region.space, .address = region.base}, 0, bytes);
  return bytes;
}

template <typename Element>
std::vector<Element> outputAtEnd(Stepper& stepper) {
  stepper.seek(stepper.timeline()->end());
  return elementsOf<Element>(bytesOfRegion(stepper, stepper.plan().experiment.bufferIndex("out")));
}

/// Of all memory, and of where each thread is.
uint64_t fingerprintOf(const Stepper& stepper) {
  uint64_t hash = 0;
  for (size_t index = 0; index < stepper.regions().size(); ++index) {
    if (stepper.regions()[index].bytes > 1 << 20) continue;
    const std::vector<std::byte> bytes = bytesOfRegion(stepper, index);
    hash = mixBits(hash, std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
  }
  for (unsigned thread = 0; thread < stepper.plan().launch().block.count(); ++thread) {
    const debug::ThreadPlace place = stepper.placeOf(thread);
    hash = mixBits(mixBits(hash, place.line), static_cast<uint64_t>(place.status));
  }
  return hash;
}

void expectSeeksMatchAStraightRun(Stepper& stepper) {
  std::mt19937 random(1);
  std::vector<Moment> moments{0, stepper.timeline()->end()};
  while (moments.size() < 20) {
    moments.push_back(std::uniform_int_distribution<Moment>(1, stepper.timeline()->end())(random));
    moments.push_back(moments.back() - 1);
  }
  std::map<Moment, uint64_t> straight;
  for (const Moment moment : std::set(moments.begin(), moments.end())) {
    stepper.seek(moment);
    straight[moment] = fingerprintOf(stepper);
  }
  for (const Moment moment : moments) {
    stepper.seek(moment);
    ASSERT_EQ(fingerprintOf(stepper), straight[moment]) << "at moment " << moment;
  }
}

constexpr const char* kSteppedSum = R"(__global__ void sum(const int* in, int* out, int n) {
  __shared__ int s[64];
  const int t = threadIdx.x;
  if (t >= n) return;
  s[t] = in[64 * blockIdx.x + t];
  for (int gap = 32; gap > 0; gap /= 8) {
    __syncthreads();
    if (t < gap)
      s[t] += s[t + gap];
  }
  if (t == 0) atomicAdd(out, s[0]);
})";

Plan steppedSum() {
  return steppablePlan(kSteppedSum,
                       {.arguments = {"in=i32[256]:iota", "out=i32[1]:zeros", "n=64"}, .block = {96}, .grid = {4}});
}

TEST(Stepper, RunsTheWholeBlockALineAtATime) {
  Stepper stepper(steppedSum(), 0);
  EXPECT_EQ(linesRunBy(stepper, 0), "3 4 5 6 7 8 9 6 7 8 9 6 11 12");
  EXPECT_EQ(linesRunBy(stepper, 63), "3 4 5 6 7 8 6 7 8 6 11 12");
  EXPECT_EQ(linesRunBy(stepper, 64), "3 4");
  EXPECT_THAT(stepper.timeline()->barriers, ElementsAre(4, 8));
  EXPECT_EQ(stepper.timeline()->whyCutShort, "");
  EXPECT_THAT(stepper.linesWithCode(), ElementsAre(3, 4, 5, 6, 7, 8, 9, 11, 12));

  EXPECT_EQ(stepper.findVisit(3, 9, 2), 10U);
  EXPECT_EQ(stepper.findVisit(4, 9, 2), std::nullopt);
  stepper.seek(10);
  EXPECT_EQ(stepper.timeline()->steps[10].threads, 4);
  EXPECT_EQ(stepper.placeOf(3).status, ThreadStatus::Runs);
  EXPECT_EQ(stepper.placeOf(4).status, ThreadStatus::Waits);
  EXPECT_EQ(stepper.placeOf(4).line, 6);
  EXPECT_EQ(stepper.placeOf(64).status, ThreadStatus::Finished);
  EXPECT_THAT(stepper.framesOf(64), IsEmpty());
}

TEST(Stepper, TellsOfAccessesAndOfWhatIsStillUnwritten) {
  Stepper stepper(steppedSum(), 1);
  const auto shared = std::ranges::find(stepper.regions(), "s", &Region::name);
  const auto region = static_cast<int>(shared - stepper.regions().begin());
  std::array<std::byte, 4> word{};
  const auto readAt = [&](Moment moment, uint64_t offset) {
    stepper.seek(moment);
    return stepper.read({.space = Space::Shared, .address = shared->base + offset}, 0, word);
  };
  EXPECT_EQ(readAt(3, 4), Stepper::Read::Done);
  EXPECT_EQ(readAt(3, 256), Stepper::Read::OutOfBounds);
  EXPECT_EQ(readAt(2, 4), Stepper::Read::Unwritten);

  const debug::ThreadAccess write = stepper.findLastWrite(region, 4, 10).value_or(debug::ThreadAccess());
  EXPECT_EQ(std::tuple(write.step, write.thread, write.line), std::tuple(6U, 1U, 9));
  EXPECT_EQ(elementValue(ElementType::I32, write.before.data()), 65);
  EXPECT_EQ(elementValue(ElementType::I32, write.after.data()), 65 + 97);
  EXPECT_FALSE(stepper.findLastWrite(region, 4, 2));
  const auto load = stepper.findAccess(5, [](const debug::ThreadAccess& one) { return one.thread == 7; });
  EXPECT_EQ(load.value_or(write).offset, 4 * (64 + 7));
  EXPECT_EQ(stepper.moment(), 2U);
}

TEST(Stepper, EntersTheUsersFunctionsAndStepsOverOthers) {
  const Stepper stepper(steppablePlan(R"(__device__ int twice(int a) {
  return a * 2;
}
__device__ __forceinline__ int thrice(int a) {
  return a * 3;
}
__device__ int factorial(int n) {
  if (n < 2) return 1;
  return n * factorial(n - 1);
}
__device__ void nothing() {
}
__global__ void k(int* out) {
  int z = twice(threadIdx.x) + twice(1);
  z += thrice(z);
  z += thrice(z);
  z += factorial(threadIdx.x % 3);
  nothing();
  z += __shfl_down_sync(~0u, min(z, 9), 1) + sinf(z);
  out[threadIdx.x] = z;
})",
                                      {.arguments = {"out=i32[32]"}}),
                        0);
  EXPECT_EQ(linesRunBy(stepper, 0), "14 2 (14) 2 (14) 15 5 (15) 16 5 (16) 17 8 (17) 18 12 19 20 21");
  EXPECT_THAT(linesRunBy(stepper, 2), HasSubstr(" 17 8 9 8 (9) (17) "));
  const auto depthAt = [&](int line, uint64_t nth) {
    return stepper.timeline()->steps[stepper.findVisit(2, line, nth).value_or(0)].depth;
  };
  EXPECT_THAT((std::array{depthAt(2, 1), depthAt(5, 2), depthAt(16, 1), depthAt(8, 2)}), ElementsAre(1, 1, 0, 2));
}

TEST(Stepper, CodeThatAHeaderInlinesBelongsToTheLineThatCallsIt) {
  const Stepper stepper(steppablePlan(R"(#include <cooperative_groups.h>
__global__ void k(int* out) {
  const auto block = cooperative_groups::this_thread_block();
  out[threadIdx.x] = 1;
  const auto again = cooperative_groups::this_thread_block();
  block.sync();
  out[again.thread_rank()] = 2;
})",
                                      {.arguments = {"out=i32[32]"}}),
                        0);
  EXPECT_EQ(linesRunBy(stepper, 0), "3 4 5 6 7 8");
  EXPECT_THAT(stepper.timeline()->barriers, ElementsAre(3));
}

TEST(Stepper, CountsEachPassOfEveryKindOfLoopOnce) {
  const Stepper stepper(steppablePlan(R"(__device__ int next(int a) { return a + 1; }
__global__ void k(int* out) {
  int t = threadIdx.x, sum = 0;
  for (int i = 0; i < t % 3; ++i) sum += i;
  for (int i = 0; i < 2; i = next(i)) {
    if (t > 40) continue;
    sum += i;
  }
  int n = 0;
  while (n < 2) n = next(n);
  do {
    --n;
    if (t == 1) break;
  } while (n > 0);
  if (t & 1)
    sum = 1;
  else
    sum = 2;
  out[t] = sum +
           n;
})",
                                      {.arguments = {"out=i32[64]"}, .block = {64}}),
                        0);
  const auto visits = [&](unsigned thread, int line) {
    int count = 0;
    while (stepper.findVisit(thread, line, count + 1)) ++count;
    return count;
  };
  const auto visitsOf = [&](unsigned thread) {
    return std::array{visits(thread, 4),  visits(thread, 5),  visits(thread, 7),  visits(thread, 10),
                      visits(thread, 12), visits(thread, 16), visits(thread, 18), visits(thread, 19)};
  };
  EXPECT_THAT(visitsOf(0), ElementsAre(1, 3, 2, 3, 2, 0, 1, 1)) << linesRunBy(stepper, 0);
  EXPECT_THAT(visitsOf(1), ElementsAre(2, 3, 2, 3, 1, 1, 0, 1)) << linesRunBy(stepper, 1);
  EXPECT_THAT(visitsOf(62), ElementsAre(3, 3, 0, 3, 2, 0, 1, 1)) << linesRunBy(stepper, 62);
}

TEST(Stepper, AFaultAndAnUnknownInstructionKeepTheirSteps) {
  Stepper stepper(steppablePlan(R"(__global__ void k(unsigned* out) {
  for (int i = 0; i < 3; ++i)
    out[threadIdx.x + 16 * i] = 1;
  asm volatile("multimem.st.relaxed.sys.global.u32 [%0], %1;" :: "l"(out), "r"(1));
})",
                                {.arguments = {"out=u32[50]"}}),
                  0);
  EXPECT_EQ(stepper.findFault(18, 3), stepper.findVisit(18, 3, 3));
  EXPECT_THAT(stepper.timeline()->whyCutShort, HasSubstr("multimem.st"));
  EXPECT_EQ(stepper.findFault(0, 4), stepper.timeline()->end() - 1);
  expectSeeksMatchAStraightRun(stepper);
}

TEST(Stepper, SaysWhyABlockDoesNotEnd) {
  const Plan plan = steppablePlan(R"(__global__ void k(volatile int* out, int* how) {
  if (blockIdx.x == 0) while (*out == 0) {}
  if (blockIdx.x == 1) asm volatile("bar.sync 1, 64;");
  if (blockIdx.x == 2) while (true) ++*how;
  if (blockIdx.x == 3) while (*how == 0) {}
})",
                                  {.arguments = {"out=i32[1]:zeros", "how=i32[1]:zeros"}, .grid = {4}});
  const auto why = [&](uint64_t block, uint64_t others) {
    return Stepper(plan, block, {}, {.steps = 10'000, .otherBlocks = others}).timeline()->whyCutShort;
  };
  EXPECT_THAT(why(0, 1000), HasSubstr("waits on line 2 for other blocks, which would take too long"));
  EXPECT_THAT(why(1, 0), HasSubstr("at the barrier on line 3"));
  EXPECT_THAT(why(2, 0), HasSubstr("on line 4 when it reached the debugger's limit of 10,000 steps"));
  EXPECT_THAT(why(3, 0), HasSubstr("around line 5 never ends"));
  EXPECT_THAT(errorOf([&] { why(4, 0); }), HasSubstr("there is no block 4"));
  const Plan alone = steppablePlan("__global__ void k(volatile int* out) { while (*out == 0) {} }",
                                   {.arguments = {"out=i32[1]:zeros"}, .grid = {2}});
  const Stepper hung(alone, 1);
  EXPECT_THAT(hung.timeline()->whyCutShort, HasSubstr("waits for ever on line 1"));
  EXPECT_LT(hung.timeline()->end(), 20U);
}

TEST(Stepper, ThreadsThatWaitForOthersLetThemGoFirst) {
  Stepper stepper(steppablePlan(R"(__global__ void k(int* out) {
  __shared__ volatile int flag;
  __shared__ int lock;
  if (threadIdx.x == 0) flag = lock = 0;
  __syncthreads();
  if (threadIdx.x < 40) {
    while (flag == 0) {}
  } else {
    flag = 1;
  }
  while (atomicCAS(&lock, 0, 1) != 0) {}
  *out += 1;
  atomicExch(&lock, 0);
})",
                                {.arguments = {"out=i32[1]:zeros"}, .block = {64}}),
                  0);
  EXPECT_THAT(outputAtEnd<int>(stepper), ElementsAre(64));
  EXPECT_LT(stepper.timeline()->end(), 1000U);
}

TEST(Stepper, ABlockSeesThoseBeforeItAndThoseThatItWaitsFor) {
  const Plan sum = steppedSum();
  Stepper third(sum, 2);
  EXPECT_EQ(third.timeline()->caveat, "");
  // Each block adds up its elements 0, 4, 32 and 36.
  EXPECT_THAT(outputAtEnd<int>(third), ElementsAre(3 * 72 + 4 * 64 + 4 * 128));
  EXPECT_THAT(Stepper(sum, 2, {}, {.otherBlocks = 10}).timeline()->caveat, HasSubstr("The blocks before this one"));

  // A barrier across the grid, one made by hand, a flag of the last block, a chain of flags, and a wait that gives up.
  for (const char* kernel : {"rotate", "meetByHand", "awaitLast", "chainBackward", "giveUp"}) {
    const Plan plan = planWaiting(kernel, 4);
    const std::vector<int> expected = tracedOutput<int>(plan);
    for (const size_t block : {0, 2, 3}) {
      SCOPED_TRACE(fmt::format("{}, block {}", kernel, block));
      Stepper stepper(plan, block);
      EXPECT_EQ(stepper.timeline()->whyCutShort + stepper.timeline()->caveat, "");
      expectSeeksMatchAStraightRun(stepper);
      EXPECT_THAT(std::span(expected).subspan(64 * block, 64),
                  ::testing::ElementsAreArray(outputAtEnd<int>(stepper).data() + 64 * block, 64));
    }
  }
}

TEST(Stepper, SeekingGivesTheStateOfAStraightRun) {
  Stepper stepper(
      steppablePlan(R"(__global__ void k(unsigned* out, unsigned* counts) {
  __shared__ unsigned s[96];
  unsigned t = threadIdx.x, x = t, own[4] = {};
  for (int pass = 0; pass < 240; ++pass) {
    x = x * 1664525 + 1013904223;
    own[x >> 30] += x;
    s[t] = x + atomicAdd(&counts[x >> 27], 1);
    __syncthreads();
    if (x >> 31) out[x >> 12 & 4095] ^= s[(t + pass) % 96] + own[pass % 4];
    if (t == pass % 96) {
      unsigned* heap = (unsigned*)malloc(8);
      *heap = (size_t)heap;
      out[pass] += *heap;
      if (x >> 31) free(heap);
    }
    __syncthreads();
  }
})",
                    {.arguments = {"out=u32[4096]:iota", "counts=u32[32]:zeros"}, .block = {96}, .grid = {2}}),
      1);
  EXPECT_GT(stepper.timeline()->warpInstructions, 48'000U) << "It should have several snapshots.";
  expectSeeksMatchAStraightRun(stepper);
}

TEST(Stepper, AListenerMayThrowInTheMiddleOfAStep) {
  struct Impatient : debug::ReplayListener {
    void onAccess(const debug::ThreadAccess& access) override {
      if (access.line == 9 && access.operation == Operation::Store) throw Cancelled();
    }
  } listener;
  Stepper stepper(steppedSum(), 0);
  EXPECT_THROW(stepper.replay(0, stepper.timeline()->end(), listener), Cancelled);
  EXPECT_EQ(stepper.moment(), 6U);
  EXPECT_THAT(outputAtEnd<int>(stepper), ElementsAre(72));
}

/// The last block is stepped, so the others have all run before it.
void expectSameMemoryAsTheTracer(const Plan& plan) {
  trace::DeviceMemory memory(plan.job());
  ASSERT_TRUE(runSteps(memory, plan.job(), 0, plan.experiment.shownStep + 1, {.threads = 1}));
  Stepper stepper(plan, plan.launch().grid.count() - 1, {}, {.unseenBlocks = 100'000'000});
  ASSERT_EQ(stepper.timeline()->whyCutShort, "");
  stepper.seek(stepper.timeline()->end());
  for (size_t index = 0; index < plan.experiment.buffers.size(); ++index) {
    if (plan.experiment.buffers[index].bytes() > 1 << 20) continue;
    const std::vector<std::byte> stepped = bytesOfRegion(stepper, index);
    std::vector<std::byte> traced(stepped.size());
    memory.global(index).read(0, traced);
    EXPECT_TRUE(stepped == traced) << "in " << plan.experiment.buffers[index].name;
  }
}

TEST(Stepper, LeavesTheMemoryThatTheTracerDoesForEachCatalogueKernel) {
  std::set<std::string> seen;
  for (const auto& [id, assignments] : kernelVariants()) {
    if (!seen.insert(id).second) continue;
    SCOPED_TRACE(id);
    const Plan plan = planKernel(id, assignments);
    expectSameMemoryAsTheTracer(plan);
    expectSameMemoryAsTheTracer(steppablePlan(plan));
  }
}

TEST(Stepper, GivesTheKnownResultsOfTheTracersOwnPrograms) {
  for (const Program96& program : programs()) {
    SCOPED_TRACE(program.name);
    Stepper stepper(planProgram(program), 0);
    const auto out = outputAtEnd<unsigned>(stepper);
    for (unsigned thread = 0; thread < 96; ++thread) ASSERT_EQ(out.at(thread), program.expected(thread)) << thread;
  }
}

TEST(Stepper, StepsAFileOfPtxByItsOwnLines) {
  FileRequest request = requestOf(R"(.version 7.0
.target sm_75
.address_size 64
.visible .entry k() {
  .reg .b32 %r<3>;
  .reg .pred %p<2>;
  mov.u32 %r1, %tid.x;
  setp.lt.u32 %p1, %r1, 2;
  @%p1 bra END;
  add.u32 %r2, %r1, 10;
END:
  ret;
})",
                                  "", {"block=32", "grid=1"});
  request.program.fileName = "test.ptx";
  request.program.language = Language::Ptx;
  Stepper stepper(planFile(request), 0);
  EXPECT_EQ(linesRunBy(stepper, 1), "7 8 9 12");
  const auto valueAt = [&](int line, const char* name, unsigned thread) {
    return debug::inspectLine(stepper, line, 1, {name}).expressions.front().values.at(thread).text();
  };
  EXPECT_EQ(valueAt(12, "%r2", 5), "15");
  EXPECT_EQ(valueAt(12, "%r2", 1), "not set yet");
  EXPECT_EQ(valueAt(10, "%r2", 5), "not set yet");
  EXPECT_EQ(valueAt(9, "%p1", 1), "true");
  EXPECT_EQ(errorOf([&] { valueAt(9, "%r7", 0); }), "no instruction writes the register %r7");
}

TEST(Writers, AreFoundInEveryBlockWithWhatEachLeaves) {
  const Plan plan = steppablePlan(R"(__global__ void k(int* out) {
  if (threadIdx.x % 16 == 1) atomicAdd(out + 1, threadIdx.x);
  if (blockIdx.x == 1 && threadIdx.x == 3) ((int2*)out)[0] = make_int2(7, 100);
})",
                                  {.arguments = {"out=i32[2]:zeros"}, .grid = {3}});
  const debug::WatchedElement element{.region = 0, .offset = 4, .bytes = 4};
  const debug::WriteHistory history = debug::findWriters(plan, element);
  Strings writes;
  for (const debug::ElementWrite& write : history.writes)
    writes.push_back(fmt::format("{} {} {} {}", write.block, write.thread, write.line,
                                 elementValue(ElementType::I32, write.after.data())));
  ASSERT_THAT(writes,
              ElementsAre("0 1 2 1", "0 17 2 18", "1 1 2 19", "1 17 2 36", "1 3 3 100", "2 1 2 101", "2 17 2 118"));
  Stepper stepper(plan, 1);
  EXPECT_EQ(debug::findStepOf(stepper, element, history.writes[4]).value_or(debug::ThreadAccess()).step, 1U);
}

TEST(Writers, OfALargeGridAreInItsOrder) {
  const Plan plan = planSource(R"(__global__ void k(int* out) {
  if (threadIdx.x == 0 && blockIdx.x % 10000 == 5) out[0] += blockIdx.x;
  if (threadIdx.x == 2 && blockIdx.x == 20000) out[1] = 9;
})",
                               {.arguments = {"out=i32[2]:zeros"}, .grid = {1 << 15}});
  const auto writes = debug::findWriters(plan, {.region = 0, .offset = 0, .bytes = 4}).writes;
  ASSERT_THAT(writes, SizeIs(4));
  EXPECT_EQ(writes.back().block, 30005U);
  EXPECT_EQ(elementValue(ElementType::I32, writes.back().after.data()), 60020);
  EXPECT_THAT(debug::findWriters(plan, {.region = 0, .offset = 4, .bytes = 4}).writes,
              ElementsAre(Field(&debug::ElementWrite::block, 20000)));
}

TEST(ElementName, AnyTextIsAnElementInsideItsArrayOrAnError) {
  const Stepper stepper(steppedSum(), 0);
  const Strings pieces{"in",  "s", "out", "[", "]", "[0]", "[63]", "[64]", "[-1]", ".", "x", " ", "9223372036854775807",
                       "\xFF"};
  std::mt19937 random(1);
  int found = 0;
  for (int i = 0; i < 2000; ++i) {
    std::string text;
    for (size_t count = random() % 5; count > 0; --count) text += pieces[random() % pieces.size()];
    errorOf([&] {
      const debug::WatchedElement place = debug::findElement(stepper, text).place;
      EXPECT_LT(static_cast<uint64_t>(place.offset), stepper.regions().at(place.region).bytes) << text;
      ++found;
    });
  }
  EXPECT_GT(found, 20);
}

}  // namespace
}  // namespace warpdial::testing
