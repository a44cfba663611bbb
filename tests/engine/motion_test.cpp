#include "engine/debug/motion.h"

#include "engine/debug/debug_plan.h"
#include "engine/debug/row_length.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

using debug::Moment;
using debug::Motion;
using debug::MotionCell;
using debug::MotionPanel;

/// The first block of a kernel's debug build.
struct TrackedBlock {
  TrackedBlock(const std::string& source, const FileLaunch& launch, const debug::StepLimits& limits = {})
      : plan(debug::makeDebugPlan(planSource(source, launch), sharedCompiler()).plan),
        stepper(plan, 0, {}, limits),
        tracker(stepper) {}

  Motion atEnd() { return tracker.at(stepper.timeline()->end(), {}); }
  Moment visit(unsigned thread, int line, uint64_t nth = 1) const {
    return stepper.findVisit(thread, line, nth).value();
  }
  Motion at(unsigned thread, int line, uint64_t nth = 1) {
    return tracker.at(visit(thread, line, nth), {.thread = thread});
  }

  Plan plan;
  debug::Stepper stepper;
  debug::MotionTracker tracker;
};

std::string nameAt(const Motion& motion, debug::CellPlace place) {
  const MotionPanel& panel = motion.drawing.panels[place.panel];
  const debug::MotionArray& array = motion.arrays[panel.array];
  if (array.isRegisters()) return fmt::format("r{}", panel.indexOf(place.cell));
  return array.nameOf(panel.indexOf(place.cell));
}

/// "s[0] < s[0] s[8]" for each element of the panel that has a line to it.
Strings edgesInto(const Motion& motion, size_t panel, bool onlyChosen = false) {
  std::map<debug::CellPlace, std::set<debug::CellPlace>> sources;
  for (const debug::MotionLink& link : motion.drawing.links) {
    if (link.to.panel == panel && (link.isChosen || !onlyChosen)) sources[link.to].insert(link.from);
  }
  Strings edges;
  edges.reserve(sources.size());
  for (const auto& [target, places] : sources) {
    edges.push_back(nameAt(motion, target) + " <");
    for (const debug::CellPlace place : places) edges.back() += ' ' + nameAt(motion, place);
  }
  return edges;
}

/// "s: gap = 4" for each panel.
Strings panelNames(const Motion& motion) {
  Strings names;
  names.reserve(motion.drawing.panels.size());
  for (const MotionPanel& panel : motion.drawing.panels) {
    names.push_back(motion.arrays[panel.array].named.name);
    if (!panel.label.empty()) names.back() += ": " + panel.label;
  }
  return names;
}

/// A blank element is "_", and one outside its array "!".
std::string valuesIn(const Motion& motion, size_t index) {
  const MotionPanel& panel = motion.drawing.panels.at(index);
  Strings values;
  values.reserve(panel.cells.size());
  for (const MotionCell& cell : panel.cells) {
    values.emplace_back(cell.content == MotionCell::Content::Outside ? "!" : "_");
    if (cell.content == MotionCell::Content::Value) values.back() = motion.arrays[panel.array].textOf(cell.bits);
  }
  return join(values, " ");
}

FileLaunch eightNumbers() { return {.arguments = {"in=i32[8]:iota", "out=i32[8]:zeros"}, .block = {8}}; }

constexpr const char* kTreeSum = R"(__global__ void sum(const int* in, int* out) {
  __shared__ int s[8];
  const int t = threadIdx.x;
  s[t] = in[t];
  for (int gap = 4; gap > 0; gap /= 2) {
    __syncthreads();
    if (t < gap)
      s[t] += s[t + gap];
  }
  if (t == 0) atomicAdd(out, s[0]);
})";

TEST(Motion, AReductionDrawsItsTree) {
  TrackedBlock block(kTreeSum, eightNumbers());
  const Motion motion = block.at(1, 8, 2);
  ASSERT_THAT(panelNames(motion),
              ElementsAre("in", "s: line 4", "s: gap = 4", "s: gap = 2", "s: gap = 1", "out: line 10"));
  EXPECT_THAT(edgesInto(motion, 2),
              ElementsAre("s[0] < s[0] s[4]", "s[1] < s[1] s[5]", "s[2] < s[2] s[6]", "s[3] < s[3] s[7]"));
  EXPECT_THAT(edgesInto(motion, 3), ElementsAre("s[0] < s[0] s[2]", "s[1] < s[1] s[3]"));
  EXPECT_THAT(edgesInto(motion, 3, true), ElementsAre("s[1] < s[1] s[3]"));
  EXPECT_THAT(edgesInto(motion, 4), ElementsAre("s[0] < s[0] s[1]"));
  EXPECT_THAT(edgesInto(motion, 5), ElementsAre("out[0] < s[0]"));
  EXPECT_EQ(valuesIn(motion, 2), "4 6 8 10 4 5 6 7");
  EXPECT_EQ(valuesIn(motion, 3), "12 16 8 10 4 5 6 7");
  EXPECT_EQ(valuesIn(motion, 4), "_ _ _ _ _ _ _ _");
  EXPECT_EQ(block.stepper.moment(), block.visit(1, 8, 2));

  EXPECT_EQ(valuesIn(block.atEnd(), 5), "28 0 0 0 0 0 0 0");
  EXPECT_EQ(valuesIn(block.tracker.at(0, {}), 1), "_ _ _ _ _ _ _ _") << "Going back must leave no later value.";
}

TEST(Motion, TheLastPassesOfALongReductionFillThePicture) {
  TrackedBlock block(replaceAll(replaceAll(kTreeSum, "s[8]", "s[256]"), "gap = 4", "gap = 128"),
                     {.arguments = {"in=i32[256]:ones", "out=i32[1]:zeros"}, .block = {256}});
  EXPECT_THAT(block.at(0, 8, 2).drawing.panels,
              AllOf(SizeIs(11), Contains(Field(&MotionPanel::columns, SizeIs(256))).Times(10)));
  const Motion late = block.at(0, 8, 6);
  EXPECT_THAT(panelNames(late),
              ElementsAre("s", "s: gap = 8", "s: gap = 4", "s: gap = 2", "s: gap = 1", "out: line 10"));
  EXPECT_EQ(valuesIn(late, 2), "64 64 64 64 32 32 32 32 16 16 16 16 16 16 16 16");
}

TEST(Motion, ASumThatIsKeptInARegisterDrawsTheSameTree) {
  std::string source = replaceAll(kTreeSum, "s[t] = in[t];", "int own = s[t] = in[t];");
  source = replaceAll(source, "s[t] += s[t + gap];", "s[t] = own += s[t + gap];");
  EXPECT_THAT(edgesInto(TrackedBlock(source, eightNumbers()).atEnd(), 3),
              ElementsAre("s[0] < s[0] s[2]", "s[1] < s[1] s[3]"));
}

TEST(Motion, AScanThatReadsBeforeABarrierDrawsItsNetwork) {
  TrackedBlock block(R"(__global__ void scan(const int* in, int* out) {
  __shared__ int s[8];
  const int t = threadIdx.x;
  s[t] = in[t];
  int d = 1;
  while (d < 8) {
    __syncthreads();
    const int v = t >= d ? s[t - d] : 0;
    __syncthreads();
    s[t] += v;
    d *= 2;
  }
  out[t] = s[t];
})",
                     eightNumbers());
  const Motion motion = block.atEnd();
  ASSERT_THAT(panelNames(motion), ElementsAre("in", "s: line 4", "s: d = 1", "s: d = 2", "s: d = 4", "out: line 13"));
  EXPECT_THAT(edgesInto(motion, 4),
              ElementsAre("s[0] < s[0]", "s[1] < s[1]", "s[2] < s[2]", "s[3] < s[3]", "s[4] < s[0] s[4]",
                          "s[5] < s[1] s[5]", "s[6] < s[2] s[6]", "s[7] < s[3] s[7]"));
  EXPECT_EQ(valuesIn(motion, 5), "0 1 3 6 10 15 21 28");
}

TEST(Motion, TheHalvesOfADoubleBufferAreRowsOfTheirOwn) {
  TrackedBlock block(R"(__global__ void scan(const int* in, int* out) {
  __shared__ int s[2][8];
  int t = threadIdx.x, from = 0;
  s[0][t] = in[t];
  __syncthreads();
  for (int d = 1; d < 8; d *= 2, from = 1 - from) {
    s[1 - from][t] = s[from][t] + (t >= d ? s[from][t - d] : 0);
    __syncthreads();
  }
  out[t] = s[from][t];
})",
                     eightNumbers());
  const Motion motion = block.atEnd();
  EXPECT_EQ(valuesIn(motion, 2), "0 1 3 5 7 9 11 13");
  EXPECT_THAT(edgesInto(motion, 3), Contains("s[0][5] < s[1][3] s[1][5]"));
}

TEST(Motion, ValuesFlowThroughCallsAndLocalArraysButNotThroughAddresses) {
  TrackedBlock block(R"(struct Pair { int a, b; };
__device__ __noinline__ int first(Pair pair) { return pair.a; }
__device__ int sumTo(const int* in, int n) { return n == 0 ? in[0] : sumTo(in, n - 1) + in[n]; }
__global__ void mix(const int* in, int* out) {
  int held[4];
  for (int i = 0; i < 4; ++i) held[i] = in[4 + i];
  if (threadIdx.x == 0) out[0] = held[in[2]];
  if (threadIdx.x == 1) out[1] = first({in[3], in[5]});
  if (threadIdx.x == 2) out[2] = sumTo(in, 2);
})",
                     eightNumbers());
  EXPECT_THAT(edgesInto(block.atEnd(), 1),
              ElementsAre("out[0] < in[6]", "out[1] < in[3]", "out[2] < in[0] in[1] in[2]"));
}

TEST(Motion, AStructOfSeveralTypesIsNotReadAsOneOfThem) {
  TrackedBlock block(R"(struct Tagged { float weight; int id; };
__global__ void tag(Tagged* tagged, float2* points) {
  tagged[0] = {1.0f, 5};
  points[0] = {1.0f, 2.5f};
})",
                     {.arguments = {"tagged=f32[2]", "points=f32[2]"}, .block = {1}});
  const Motion motion = block.atEnd();
  EXPECT_EQ(valuesIn(motion, 0), "0x3f800000 0x5");
  EXPECT_EQ(valuesIn(motion, 1), "1 2.5");
}

TEST(Motion, ShufflesDrawTheirTreeInRegisters) {
  TrackedBlock block(R"(__global__ void sum(const int* in, int* out) {
  int v = in[threadIdx.x];
  for (int gap = 4; gap > 0; gap /= 2)
    v += __shfl_down_sync(0xFF, v, gap, 8);
  if (threadIdx.x == 0) out[0] = v;
})",
                     eightNumbers());
  const Motion motion = block.atEnd();
  ASSERT_THAT(panelNames(motion),
              ElementsAre("in", "registers: gap = 4", "registers: gap = 2", "registers: gap = 1", "out: line 5"));
  EXPECT_THAT(edgesInto(motion, 2), Contains("r1 < r1 r5"));
  EXPECT_THAT(edgesInto(motion, 4), ElementsAre("out[0] < r0 r1"));
  EXPECT_EQ(valuesIn(motion, 4), "28 _ _ _ _ _ _ _");
}

TEST(Motion, AHistogramLinksEachValueToItsBin) {
  TrackedBlock block("__global__ void count(const int* in, int* out) { atomicAdd(&out[in[threadIdx.x] % 3], 1); }",
                     eightNumbers());
  const Motion motion = block.atEnd();
  EXPECT_THAT(edgesInto(motion, 1),
              ElementsAre("out[0] < in[0] in[3] in[6]", "out[1] < in[1] in[4] in[7]", "out[2] < in[2] in[5]"));
  EXPECT_THAT(motion.drawing.links, Each(Field(&debug::MotionLink::choosesPlace, true)));
  EXPECT_EQ(valuesIn(motion, 1), "3 3 2 0 0 0 0 0");
}

TEST(Motion, WithNoBarrierEachPassShowsItsOwnStretch) {
  TrackedBlock block(R"(__global__ void saxpy(const float* x, float* y, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    y[i] += 2 * x[i];
})",
                     {.arguments = {"x=f32[64]:iota", "y=f32[64]:ones", "n=64"}, .block = {8}});
  const Motion motion = block.at(3, 3, 2);
  ASSERT_THAT(panelNames(motion), ElementsAre("x", "y", "y: pass 2"));
  EXPECT_THAT(edgesInto(motion, 2, true), ElementsAre("y[11] < x[11] y[11]"));
  EXPECT_EQ(valuesIn(motion, 1), "1 1 1 1 1 1 1 1");
  EXPECT_EQ(valuesIn(motion, 2), "17 19 21 23 25 27 29 31");
}

TEST(Motion, ATransposeGoesFromGlobalMemoryThroughItsTile) {
  TrackedBlock block(R"(__global__ void transpose(const float* in, float* out, int n) {
  __shared__ float tile[8][9];
  const int x = threadIdx.x, y = threadIdx.y;
  tile[y][x] = in[y * n + x];
  __syncthreads();
  out[y * n + x] = tile[x][y];
})",
                     {.arguments = {"in=f32[4096]:iota", "out=f32[4096]", "n=64"}, .block = {8, 8}});
  const Motion motion = block.at(2 * 8 + 5, 6);
  EXPECT_EQ(motion.layout, Motion::Layout::Grids);
  ASSERT_THAT(panelNames(motion), ElementsAre("in", "out", "tile"));
  EXPECT_THAT(motion.drawing.panels,
              ElementsAre(Field(&MotionPanel::level, 0), Field(&MotionPanel::level, 2), Field(&MotionPanel::level, 1)));
  EXPECT_THAT(motion.drawing.panels[0].cells, SizeIs(64)) << "Only the block's part of the matrix is drawn.";
  EXPECT_THAT(edgesInto(motion, 1, true), ElementsAre("out[133] < tile[5][2]"));
  EXPECT_THAT(edgesInto(motion, 2, true), ElementsAre("tile[5][2] < in[322]"));
  EXPECT_THAT(valuesIn(motion, 2), ::testing::StartsWith("0 1 2 3 4 5 6 7 _ 64 ")) << "The padding is never written.";
}

constexpr const char* kTiledProduct = R"(__global__ void product(const float* a, const float* b, float* c, int n) {
  __shared__ float as[4][4], bs[4][4];
  const int x = threadIdx.x, y = threadIdx.y;
  float sum = 0;
  for (int tile = 0; tile < n / 4; ++tile) {
    as[y][x] = a[y * n + 4 * tile + x];
    bs[y][x] = b[(4 * tile + y) * n + x];
    __syncthreads();
    for (int k = 0; k < 4; ++k)
      sum += as[y][k] * bs[k][x];
    __syncthreads();
  }
  c[y * n + x] = sum;
})";

TEST(Motion, AProductLinksTheRowAndTheColumnThatItHasReadSoFar) {
  TrackedBlock block(kTiledProduct, {.arguments = {"a=f32[144]", "b=f32[144]", "c=f32[144]", "n=12"}, .block = {4, 4}});
  const Motion motion = block.at(1 * 4 + 2, 10, 4 + 3);
  ASSERT_THAT(panelNames(motion), ElementsAre("a", "b", "c", "as", "bs"));
  EXPECT_THAT(edgesInto(motion, 2), ElementsAre("c[14] < as[1][0] as[1][1] as[1][2] bs[0][2] bs[1][2] bs[2][2]"));
  EXPECT_THAT(edgesInto(motion, 2, true), ElementsAre("c[14] < as[1][2] bs[2][2]"));
  EXPECT_THAT(edgesInto(motion, 3, true), ElementsAre("as[1][2] < a[18]"));
}

TEST(Motion, AnOverrunIsDrawnPastTheEnd) {
  TrackedBlock block("__global__ void shift(const int* in, int* out) {\n  out[threadIdx.x] = in[threadIdx.x + 1];\n}",
                     eightNumbers());
  const debug::ThreadAccess access =
      block.stepper.findAccess(2, [](const auto& one) { return one.offset == 32; }).value();
  const Motion motion = block.tracker.at(
      access.step,
      {.thread = 7, .finding = Finding{.kind = FindingKind::OutOfBounds, .message = {}}, .accesses = {access}});
  EXPECT_EQ(valuesIn(motion, 0), "0 1 2 3 4 5 6 7 !");
  EXPECT_EQ(nameAt(motion, motion.fault.value().place.value()), "in[8]");
}

TEST(Motion, ALongBlockIsFollowedOnlyAroundTheMoment) {
  TrackedBlock block(R"(__global__ void rotate(int* out) {
  __shared__ int s[8];
  const int t = threadIdx.x;
  s[t] = t;
  for (int pass = 0; pass < 12000; ++pass) {
    __syncthreads();
    const int next = s[(t + 1) % 8];
    __syncthreads();
    s[t] = next;
  }
  out[t] = s[t];
})",
                     {.arguments = {"out=i32[8]"}, .block = {8}});
  for (const int pass : {9002, 3, 6001}) {
    const Motion motion = block.at(0, 9, pass + 1);
    const auto& panels = motion.drawing.panels;
    const auto present =
        static_cast<size_t>(std::ranges::find(panels, debug::Tense::Present, &MotionPanel::tense) - panels.begin());
    EXPECT_EQ(panels.at(present).label, fmt::format("pass = {}", pass));
    EXPECT_EQ(panels[present].cells[0].bits, static_cast<uint64_t>((pass + 1) % 8));
    EXPECT_THAT(edgesInto(motion, present, true), ElementsAre("s[0] < s[1]"));
    EXPECT_EQ(motion.caveat.empty(), pass == 3);
  }
}

TEST(RowLength, ComesFromTheAccessesOrElseFromTheArguments) {
  const auto rowLength = [](const std::string& body, Dim3 block) {
    const Plan plan = planSource("__global__ void fill(float* out, int width, int height) { " + body + " }",
                                 {.arguments = {"out=f32[960]", "width=40", "height=24"}, .block = block});
    return debug::shapeOfBuffer({.plan = plan, .trace = traceAll(plan)}, 0, 960).rowLength;
  };
  EXPECT_EQ(rowLength("out[threadIdx.y * width + threadIdx.x] = 1;", {8, 8}), 40);
  EXPECT_EQ(rowLength("out[threadIdx.x * height + threadIdx.y] = 1;", {8, 8}), 24);
  EXPECT_EQ(rowLength("out[2 * threadIdx.y * width + threadIdx.x] = 1;", {8, 8}), 40);
  EXPECT_EQ(rowLength("out[threadIdx.x] = 1;", {32}), 40);
}

}  // namespace
}  // namespace warpdial::testing
