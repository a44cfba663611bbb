// The values of variables and of watched expressions, against what C++ says they are.
#include "engine/debug/variables.h"

#include "engine/base/error.h"
#include "engine/compile/nvcc.h"
#include "engine/debug/array_shape.h"
#include "engine/debug/debug_plan.h"
#include "engine/experiment/arguments.h"
#include "engine/plan/compiler.h"
#include "engine/platform/files.h"
#include "engine/ptx/debug_sections.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

const std::string& kindsSource() {
  static const std::string kSource = readFile(dataPath("values/kinds.cu"), 1 << 20);
  return kSource;
}

Plan planKinds(const Profile& profile = defaultProfile()) {
  return planSource(kindsSource(),
                    {.arguments = {"in=f32[16]:iota", "out=f32[8]", "n=20", "corner.x=1.5", "corner.y=-4"},
                     .block = {8},
                     .grid = {2},
                     .sharedBytes = 32},
                    profile);
}

const debug::DebugPlan& debugKinds() {
  static const debug::DebugPlan kPlan = debug::makeDebugPlan(planKinds(), sharedCompiler());
  return kPlan;
}

class Watching {
 public:
  explicit Watching(const Plan& plan = debugKinds().plan, uint64_t block = 0)
      : stepper_(plan, block), variables_(stepper_) {}

  debug::Stepper& stepper() { return stepper_; }
  const debug::Variables& variables() const { return variables_; }

  /// To where the thread is about to run the line that has that text, for the Nth time.
  void goTo(std::string_view text, unsigned thread, uint64_t nth = 1) {
    const std::string& source = stepper_.plan().program().source;
    const auto line = std::ranges::count(source.substr(0, source.find(text)), '\n') + 1;
    const auto visit = stepper_.findVisit(thread_ = thread, static_cast<int>(line), nth);
    EXPECT_TRUE(visit) << text;
    stepper_.seek(visit.value_or(0));
  }

  std::string operator()(const std::string& expression) const {
    try {
      return variables_.evaluate(expression, std::array{thread_})[0].text();
    } catch (const Error& error) {
      return error.what();
    }
  }

  void expect(const std::vector<std::pair<std::string, std::string>>& values) const {
    for (const auto& [expression, text] : values) EXPECT_EQ((*this)(expression), text) << expression;
  }

  Strings names() const {
    Strings all;
    std::ranges::transform(variables_.inScope(thread_), std::back_inserter(all), &debug::VariableName::name);
    return all;
  }

 private:
  debug::Stepper stepper_;
  debug::Variables variables_;
  unsigned thread_ = 0;
};

TEST(Variables, ADebugBuildComputesWhatTheUsualOneDoes) {
  ASSERT_EQ(debugKinds().whyNoVariables, "");
  EXPECT_EQ(tracedOutput<float>(debugKinds().plan), tracedOutput<float>(planKinds()));
}

TEST(Variables, EveryKindHasItsValue) {
  Watching watch(debugKinds().plan, 1);
  watch.goTo("// all set", 3);
  watch.expect({{"t", "3"},
                {"n", "23"},
                {"corner", "{x = 1.5, y = -4}"},
                {"isLate", "true"},
                {"letter", "100 'd'"},
                {"small", "1"},
                {"large", "-1099511627779"},
                {"third", "1"},
                {"colour", "Green"},
                {"half", "3.5"},
                {"brain", "3.25"},
                {"pair", "{x = 3, y = -1}"},
                {"quad.w", "3"},
                {"kScale", "2.5"},
                {"next", "&in[4]"},
                {"nothing", "nullptr"},
                {"mine", "3"},
                {"words[7]", "107"},
                {"point", "{low = -2, high = 17, x = 7.5, path = {?, -3}}"},
                {"where", "&point"},
                {"where->path[1]", "-3"},
                {"tile", "{{0, 1, 2, 3}, {4, 5, ?, ?}}"},
                {"weights", "{0.5, 1.5, 2.5}"},
                {"totals::count", "40"},
                {"count", "40"},
                {"kRows", "2"},
                {"kUnnamed", "11"},
                {"Red", "Red"},
                {"blockIdx.x * blockDim.x + threadIdx.x", "11"},
                {"gridDim", "{x = 2, y = 1, z = 1}"},
                {"warpSize", "32"}});
}

TEST(Variables, ExpressionsFollowC) {
  Watching watch;
  watch.goTo("// all set", 3);
  watch.expect({{"tile[t / 2][t % 2]", "5"},
                {"in[AT(2, t)]", "11"},
                {"WIDTH * 2", "8"},
                {"*next + next[-1]", "7"},
                {"&tile[1][t]", "&tile[1][3]"},
                {"next - in", "4"},
                {"((float*)tile)[5]", "5"},
                {"reinterpret_cast<int*>(pool)[t]", "103"},
                {"-7 / 2 + -7 % 2", "-4"},
                {"t / 2.0f", "1.5"},
                {"threadIdx.x - 4", "4294967295"},
                {"-1 < threadIdx.x", "false"},
                {"small - 2", "-1"},
                {"2147483647 + t", "-2147483646"},
                {"1LL << 40 >> t", "137438953472"},
                {"(unsigned char)(t + 0xFF)", "2"},
                {"int(-2.7)", "-2"},
                {"t & 1 ^ 2 | 8", "11"},
                {"(isLate ? 1 : 2.5f) / 2", "0.5"},
                {"nothing && *nothing", "false"},
                {"min(t, 2) + abs(-t)", "5"},
                {"sizeof(point) + sizeof(double)", "20"},
                {"colour == Green", "true"},
                {"t / (t - 3)", "undefined"},
                {"1 << 32", "undefined"},
                {"tile[2][0]", "out of bounds"},
                {"in[-1]", "out of bounds"},
                {"pool[32]", "out of bounds"},
                {"*nothing", "out of bounds"},
                {"tile[1][t] + 1", "not set yet"}});
}

TEST(Variables, ABadExpressionIsRefusedWithItsCause) {
  Watching watch;
  watch.goTo("// all set", 0);
  const std::vector<std::pair<std::string, std::string>> kCauses{{"t + typo", "has no variable 'typo'"},
                                                                 {"in[t", "']' should follow"},
                                                                 {"t = 1", "would change a variable"},
                                                                 {"quad.q", "'quad' has no member 'q'"},
                                                                 {"where.x", "write ->"},
                                                                 {"t[0]", "neither an array nor a pointer"},
                                                                 {"in[third]", "must be a whole number"},
                                                                 {"factorial(2)", "cannot call 'factorial'"},
                                                                 {"12ab", "is no number"},
                                                                 {" ", "it is empty"},
                                                                 {std::string(5000, '('), "too long"}};
  for (const auto& [expression, cause] : kCauses) EXPECT_THAT(watch(expression), HasSubstr(cause));
}

TEST(Variables, NoneShowsAStaleValue) {
  Watching watch;
  watch.goTo("// first line", 2);
  watch.expect({{"t", "not set yet"}, {"n", "20"}, {"tile[0][0]", "not set yet"}, {"i", "out of scope"}});
  watch.goTo("// other branch", 2);
  watch.expect({{"choice", "0"}});
  watch.goTo("// end of the loop", 2);
  watch.expect({{"once", "7"}, {"own", "{?, 7}"}, {"fresh", "0"}, {"isOdd", "false"}});
  watch.goTo("// top of the loop", 2, 2);
  watch.expect({{"i", "1"}, {"once", "not set yet"}, {"own", "not set yet"}, {"fresh", "not set yet"}});
  watch.goTo("// end of the loop", 2, 2);
  watch.expect({{"once", "not set yet"}, {"fresh", "10"}, {"isOdd", "true"}, {"choice", "2"}});
  watch.goTo("// in a template", 2, 2);
  watch.expect({{"from", "1"}, {"parts", "not set yet"}, {"Step", "3"}});
  watch.goTo("// last line", 2);
  watch.expect({{"fresh", "out of scope"}, {"late", "132"}});
  watch.stepper().seek(watch.stepper().timeline()->end());
  watch.expect({{"t", "finished"}, {"tile[1][1]", "5"}});
}

TEST(Variables, EveryKindOfLoopForgetsItsOwn) {
  const Plan plan = planSource(R"(__global__ void k(int* out) {
  int n = 0;
  while (n < 2) {
    int a = n++;
    out[0] = a;
  }
  do {
    int b = n++;
    out[1] = b;
  } while (n < 4);
  for (;;) {
    int c = n++;
    if (c == 4) continue;
    break;
  }
  const int table[] = {7, 8};
  for (int each : table) {
    int d = each;
    out[2] = d;
  }
})",
                               {.arguments = {"out=i32[3]"}, .block = {1}});
  Watching watch(debug::makeDebugPlan(plan, sharedCompiler()).plan);
  for (const std::string name : {"a", "b", "c", "d"}) {
    watch.goTo("int " + name + " =", 0, 2);
    watch.expect({{name, "not set yet"}});
  }
  watch.goTo("out[2]", 0, 2);
  watch.expect({{"d", "8"}, {"each", "8"}, {"n", "6"}, {"&table[1]", "&table[1]"}});
}

TEST(Variables, AllAreThereForTheNewestGpusAndFromNvcc) {
  const std::string source = R"(__global__ void k(int* out) {
  __shared__ int s[2];
  bool isFirst = threadIdx.x == 0;
  s[0] = COMPILER;
  out[0] = s[0] + isFirst;
})";
  const Profile& newest = *findStoredProfile("rtx-5090");
  Watching onNewest(
      debug::makeDebugPlan(planSource("#define COMPILER 0\n" + source, {.arguments = {"out=i32[1]"}}, newest),
                           sharedCompiler())
          .plan);
  onNewest.goTo("out[0]", 0);
  onNewest.expect({{"isFirst", "true"}});

  FileRequest request =
      requestOf("#ifdef __CUDACC_RTC__\n#define COMPILER 1\n#else\n#define COMPILER 2\n#endif\n" + source, {},
                {"block=1", "grid=1"});
  request.program.compiler = CompilerKind::Nvcc;
  if (errorOf(findNvcc) != "no error") GTEST_SKIP() << "there is no nvcc";
  Watching byNvcc(debug::makeDebugPlan(planFile(request), sharedCompiler()).plan);
  byNvcc.goTo("out[0]", 0);
  byNvcc.expect({{"isFirst", "true"}, {"s", "{2, ?}"}, {"COMPILER", "2"}});
}

TEST(Variables, AKernelThatAMacroDefinesHasItsOwn) {
  if (errorOf(findNvcc) != "no error") GTEST_SKIP() << "there is no nvcc";
  FileRequest request =
      requestOf("#define KERNEL(T) __global__ void k(T* out) { T seven = 7; out[0] = seven; }\nKERNEL(int)", {},
                {"block=1", "grid=1"});
  request.program.compiler = CompilerKind::Nvcc;
  Watching watch(debug::makeDebugPlan(planFile(request), sharedCompiler()).plan);
  watch.goTo("KERNEL(int)", 0);
  watch.expect({{"seven", "not set yet"}});
}

TEST(Variables, CodeThatIsOnlyForTheNewestGpusHasThoseThatTheCompilerKeeps) {
  const Plan plan = planSource(R"(__global__ void k(int* out) {
  int x = __CUDA_ARCH__;
  bool isOdd = false;
  for (int i = 0; i < 2; ++i) {
    int fresh = x + i;
    isOdd = i == 1;
    out[i] = fresh + isOdd;
  }
})",
                               {.arguments = {"out=i32[2]"}, .block = {1}}, *findStoredProfile("rtx-5090"));
  Watching watch(debug::makeDebugPlan(plan, sharedCompiler()).plan);
  watch.goTo("int fresh", 0, 2);
  watch.expect({{"x", "1200"}, {"i", "1"}, {"fresh", "not set yet"}});
  watch.goTo("out[i]", 0, 2);
  watch.expect({{"fresh", "1201"}});
  EXPECT_THAT(watch("isOdd"), ::testing::AnyOf("true", "not kept"));
}

TEST(Variables, ThoseThatAMacroDeclaresAreSet) {
  const Plan plan = planSource(R"(#define EACH(i, n) for (int i = threadIdx.x; i < (n); i += blockDim.x)
#define EACH_PAIR(p) for (int2 p = {0, 5}; p.x < 2; ++p.x)
#define LET(name, value) int name = value;
__global__ void k(int* out) {
  EACH(i, 4) {
    LET(twice, 2 * i)
    EACH_PAIR(p)
      out[i] = twice + p.x;
  }
})",
                               {.arguments = {"out=i32[4]"}, .block = {2}});
  Watching watch(debug::makeDebugPlan(plan, sharedCompiler()).plan);
  watch.goTo("out[i]", 1, 1);
  watch.expect({{"i", "1"}, {"twice", "2"}, {"p", "{x = 0, y = 5}"}});
  watch.goTo("EACH(i, 4)", 1, 2);
  watch.expect({{"twice", "out of scope"}});
  watch.goTo("out[i]", 1, 4);
  watch.expect({{"i", "3"}, {"twice", "6"}, {"p", "{x = 1, y = 5}"}});
}

TEST(Variables, ACatalogueKernelHasThem) {
  const debug::DebugPlan plan = debug::makeDebugPlan(planKernel("waves", {}), sharedCompiler());
  ASSERT_EQ(plan.whyNoVariables, "");
  debug::Stepper stepper(plan.plan, 0, {}, {.instructions = 2000, .otherBlocks = 0, .unseenBlocks = 0});
  stepper.seek(stepper.timeline()->end() - 1);
  EXPECT_EQ(debug::Variables(stepper).evaluate("i", std::array{5U})[0].text(), "5");
}

TEST(Variables, ReadingOneDoesNotSetIt) {
  const Plan plan = planSource(R"(__global__ void k(int* out) {
  int never;
  int block = blockIdx.x;
  out[0] = never + 1;
  out[1] = block;
})",
                               {.arguments = {"out=i32[2]"}, .block = {1}, .grid = {3}});
  Watching watch(debug::makeDebugPlan(plan, sharedCompiler()).plan, 2);
  watch.goTo("out[1]", 0);
  watch.expect({{"never", "not set yet"}, {"block", "2"}});
}

TEST(Variables, ANameIsThatOfTheInnermostScope) {
  Watching watch;
  watch.goTo("// before the shadow", 2);
  watch.expect({{"t", "2"}});
  watch.goTo("// in the shadow", 2);
  watch.expect({{"t", "99"}});
  watch.goTo("// first inlined line", 2, 2);
  watch.expect({{"value", "4"}, {"also", "4"}, {"doubled", "not set yet"}, {"t", "out of scope"}, {"tile[0][1]", "1"}});
  watch.goTo("// last inlined line", 2, 2);
  watch.expect({{"doubled", "8"}, {"also", "8"}});
  EXPECT_THAT(watch.names(), ElementsAre("value", "also", "doubled"));
  watch.goTo("// in a lambda", 2);
  watch.expect({{"sum + more", "17"}});
  EXPECT_THAT(watch.names(), Contains("sum"));
  watch.goTo("// in a member function", 2);
  watch.expect({{"x", "5"}, {"this->high", "17"}, {"by", "2"}, {"result", "10"}});
  watch.goTo("// first line", 2);
  EXPECT_THAT(watch.names(), ElementsAre("in", "out", "n", "corner", "tile", "pool", "t"));
}

TEST(Variables, EachCallOfARecursionHasItsOwn) {
  Watching watch;
  watch.goTo("// before the recursion", 1, 2);
  watch.expect({{"n", "2"}, {"below", "not set yet"}});
  watch.goTo("// after the recursion", 1, 1);
  watch.expect({{"n", "2"}, {"below", "1"}});
  watch.goTo("// after the recursion", 1, 2);
  watch.expect({{"n", "3"}, {"below", "2"}});
}

TEST(Variables, ArraysHaveTheirDeclaredShapes) {
  const debug::Stepper stepper(debugKinds().plan, 0);
  std::map<std::string, debug::ShapedArray> shapes;
  for (const debug::ShapedArray& shape : debug::shapesOf(stepper.plan().job(), stepper.regions()))
    shapes.emplace(shape.array.name, shape);
  EXPECT_THAT(shapes.at("tile").array.extents, ElementsAre(2, 4));
  EXPECT_EQ(shapes.at("tile").type, ElementType::F32);
  EXPECT_THAT(shapes.at("in").array.extents, ElementsAre(16));
  EXPECT_EQ(shapes.at("pool").type, ElementType::I32);
  EXPECT_THAT(shapes.at("pool").array.extents, ElementsAre(8));
  EXPECT_EQ(shapes.at("count").type, ElementType::I32);
}

TEST(Variables, SharedOnesOfOneNameAreToldApart) {
  const Plan plan = planSource(R"(struct Slot { int key; float weight; };
template <typename T>
__device__ T keep(T value) {
  __shared__ T s[2];
  s[0] = value;
  return s[0];
}
__global__ void k(float* out) {
  __shared__ Slot s[1], other;
  __shared__ union { int whole; float real; } both;
  static int calls = 5;
  s[0] = other = {7, 0.5f};
  both.real = 1;
  out[0] = keep(3) + keep(1.5f) + calls++;
})",
                               {.arguments = {"out=f32[1]"}, .block = {1}});
  Watching watch(debug::makeDebugPlan(plan, sharedCompiler()).plan);
  watch.goTo("out[0] =", 0);
  watch.expect({{"s", "{{key = 7, weight = 0.5}}"}, {"other.key", "7"}, {"both.whole", "1065353216"}, {"calls", "5"}});
  watch.goTo("return s[0]", 0, 1);
  watch.expect({{"s", "{3, ?}"}});
  watch.goTo("return s[0]", 0, 2);
  watch.expect({{"s", "{1.5, ?}"}});
}

TEST(Variables, WithoutADebugBuildThereAreParametersAndArrays) {
  Watching watch(planKinds());
  watch.goTo("// last line", 2);
  watch.expect({{"corner.y", "-4"}, {"in[threadIdx.x]", "2"}, {"weights[1]", "1.5"}});
  EXPECT_THAT(watch("sum"), HasSubstr("only the kernel's parameters and arrays are known"));
}

TEST(Variables, AKnobsValueIsThatOfItsMacro) {
  const Plan plan = planFile(requestOf(R"(#define TILE 8
template <unsigned Rows>
__global__ void fill(int* out) {
  __shared__ int s[TILE * 8];
  s[threadIdx.x] = Rows;
  out[threadIdx.x] = s[threadIdx.x] * TILE;
})",
                                       "fill<6>", {"block=32", "grid=1"}),
                             {"TILE=16"});
  Watching watch(debug::makeDebugPlan(plan, sharedCompiler()).plan);
  watch.goTo("out[threadIdx.x]", 1);
  watch.expect({{"TILE", "16"}, {"sizeof(s)", "512"}, {"Rows - 7", "4294967295"}});
}

/// With -G alone, the compiler's lists of registers go by the order of the code, and are wrong after a jump.
TEST(Variables, ThoseOfPtxThatWasBuiltWithDebugInformationAreFollowed) {
  const auto manifest = std::make_shared<Manifest>();
  manifest->program = {.fileName = "branches.ptx",
                       .source = readFile(dataPath("fuzz/dwarf/seed-branches.ptx"), 1 << 20),
                       .language = Language::Ptx};
  manifest->arguments = {parseArgument("0", "i32[8]")};
  const debug::DebugPlan plan = debug::makeDebugPlan(
      makePlan(manifest, {.block = {4}, .grid = {1}}, defaultProfile(), sharedCompiler()), sharedCompiler());
  ASSERT_EQ(plan.whyNoVariables, "");
  Watching watch(plan.plan);
  watch.goTo("xor.b32", 2);
  watch.expect({{"t", "2"}, {"x", "20"}});
  watch.goTo("shl.b32", 1, 2);
  watch.expect({{"i", "1"}, {"x", "1"}, {"fresh", "not set yet"}, {"sum", "4"}});
}

TEST(Variables, PtxWithoutDebugInformationSaysSo) {
  const auto manifest = std::make_shared<Manifest>();
  manifest->program = {.fileName = "copy.ptx",
                       .source = planSource("__global__ void k() {}", {}).kernel->ptx,
                       .language = Language::Ptx};
  const Plan plan = makePlan(manifest, {.block = {4}, .grid = {1}}, defaultProfile(), sharedCompiler());
  EXPECT_THAT(debug::makeDebugPlan(plan, sharedCompiler()).whyNoVariables, HasSubstr("nvcc -G -ptx"));
}

TEST(Variables, ADebugBuildLeavesLaterBuildsOptimised) {
  const auto source = [](int factor) {
    return fmt::format("__global__ void k(int* out) {{ int t = threadIdx.x; out[t] = {} * t; }}", factor);
  };
  debug::makeDebugPlan(planSource(source(3), {.arguments = {"out=i32[32]"}}), sharedCompiler());
  EXPECT_THAT(planSource(source(5), {.arguments = {"out=i32[32]"}}).kernel->ptx, Not(HasSubstr("__local_depot")));
  for (const Compiler::Build& build : sharedCompiler().builds()) EXPECT_FALSE(build.program.hasDebugInfo);
}

TEST(DebugSections, AreLaidOutWithTheirLabels) {
  const ptx::DebugSections sections = ptx::layOutDebugSections(R"(
.section .debug_info { .b8 1, -1 .b16 0x0302 .b32 .debug_loc+7 .b8 end-start .b64 depot+4 }
.section .debug_str { .b8 0 start: .b8 65, 0 end: })");
  EXPECT_EQ(sections.bytes.at(".debug_info"), std::string("\1\xFF\2\3\7\0\0\0\2\4\0\0\0\1\0\0\0", 17));
  const auto symbol = sections.symbolAt((uint64_t{1} << 32) + 4).value_or(ptx::DebugSections::Symbol());
  EXPECT_EQ(symbol.name, "depot");
  EXPECT_EQ(symbol.offset, 4U);
}

}  // namespace
}  // namespace warpdial::testing
