// What the judge lets pass, what it fails, and what it then says.
#include "engine/exercise/grading.h"
#include "engine/plan/compiler.h"
#include "tests/engine/answers.h"

namespace warpdial::testing {
namespace {

constexpr std::string_view kGuardedSum = "if (i < n) c[i] = a[i] + b[i];";

TEST(Judge, PassesRightAnswersInEveryUsualStyle) {
  const Strings answers{
      addWith("for (; i < n; i += blockDim.x * gridDim.x) c[i] = b[i] + a[i];"),
      addWith("if (i == 0) printf(\"n = %d\\n\", n);\nif (i >= n) return;\nc[i] = double(a[i]) + b[i];"),
      addWith("extern __shared__ float s[];\nif (i < n) { s[threadIdx.x] = a[i]; c[i] = s[threadIdx.x] + b[i]; }"),
      addWith(R"(if (4 * i + 3 < n) {
        float4 x = ((const float4*)a)[i], y = ((const float4*)b)[i];
        ((float4*)c)[i] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
      } else for (int k = 4 * i; k < n; ++k) c[k] = a[k] + b[k];)"),
      R"(extern "C" __global__ void __launch_bounds__(256) add(float* __restrict__ c, float* __restrict__ n,
                                                               float a[], const size_t b) {
        size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
        if (i < b) a[i] = c[i] + n[i];
      })",
      R"(#include <cuda_runtime.h>
      #include <iostream>
      #include <stdio.h>
      #include <vector>
      #include "timer.h"
      using namespace std;
      template <class T> __device__ T sumOf(T x, T y) { return x + y; }
      template <typename T> __global__ void add(const T* a, const T* b, T* c, unsigned n) {
        unsigned i = threadIdx.x + blockDim.x * blockIdx.x;
        if (i < n) c[i] = sumOf(a[i], b[i]);
      }
      int main() { vector<float> x(9); float* p; add<<<1, 1>>>(p, p, p, 9); cout << "done"; abort(); })",
      "__global__ void add(const int* a, const int* b, int* c, int n) {}\n" + addWith(kGuardedSum),
      "namespace mine {\n" + addWith(kGuardedSum) + "}\n__global__ void other(int* p) { p[-1] = 0; }"};
  for (const std::string& answer : answers) {
    const Judgement judgement = judged("vector-add", answer);
    EXPECT_TRUE(judgement.passed) << answer << '\n' << judgement.message;
  }
}

struct WrongAnswer {
  std::string source;
  std::string words;
  int line = 0;
};

TEST(Judge, FailsWrongAnswersWithTheirCauseAndLine) {
  const std::vector<WrongAnswer> answers{
      {addWith("c[i] = a[i] + b[i];"), "Out of bounds: Thread 232 of block 3", 3},
      {addWith("if (i < n) c[i] = a[i] - b[i];"), "Wrong result: c[0] is", 3},
      {addWith("if (i < n - 1) c[i] = a[i] + b[i];"), "c[999] should be", 0},
      {addWith("if (i < n) c[i] = fabsf(a[i]) + b[i];"), "n = 333", 3},
      {addWith("if (i < n) c[i] = (a[i] + b[i]) * 1.00001f;"), "Wrong result", 3},
      {addWith("i = blockIdx.x * 256 + threadIdx.x;\nif (i < n) c[i] = a[i] + b[i];"), "c[96] should be", 0},
      {addWith("if (i < n) c[i] += a[i] + b[i];"), "Uninitialized read", 3},
      {addWith("if (i < n) c[i] = ((float*)a)[i] += b[i];"), "An input is changed: a[0]", 3},
      {addWith("__shared__ float s;\nif (i < n) { s = a[i]; __threadfence_block(); c[i] = s + b[i]; }"), "Race", 4},
      {addWith("while (n > 0) *(volatile float*)(c + i % n) = 1;"), "It does not finish", 3},
      {addWith("assert(n == 256);"), "It crashes", 3},
      {addWith("if (i == 0) for (int k = 0; k < n; ++k) c[k] = a[k] + b[k];"), "The threads share the work", 3},
      {addWith("if (i < n) c[i] = a[i] + bb[i];"), "It does not compile: identifier \"bb\" is undefined.", 3},
      {addWith("__shared__ float s[99999];\ns[i] = 1; __syncthreads(); c[i] = s[n];"), "399,996 bytes of shared", 0},
      {replaceAll(addWith(kGuardedSum), "add", "vecAdd"), "no kernel named add, only vecAdd", 0},
      {replaceAll(addWith(kGuardedSum), "float", "double"), "parameter 1, a, has the type", 1},
      {replaceAll(addWith(kGuardedSum), "void", "void __launch_bounds__(64)"), "It cannot be launched", 0},
      {"__global__ void add(float* c, const float* a, const float* b, int n) {}", "parameter 3, b, is const", 1},
      {"\n__global__ void add(float* a, float* b, float* c) {}", "add has 3 parameters, not 4", 2},
      {"void add(const float* a, const float* b, float* c, int n) {}", "It has no kernel. The exercise asks for", 0},
      {addWith("for (int k = 0; k < n; ++k) c[k] = a[k] + b[k];"), "Do threads repeat each other's work?", 0},
      {addWith(kGuardedSum) + "int main() {\n  add<<<1,", "this { is never closed", 5},
      {addWith(kGuardedSum) + "That is my answer", "the file ends in the middle", 5},
      {"@author me\n;" + addWith(kGuardedSum), "there is a stray @", 1},
      {"float sum(float x, float y) { return x + y; }\n" + addWith("if (i < n) c[i] = sum(a[i], b[i]);"),
       "calls sum, which is not marked __device__", 1},
      {"__device__ float sum(float, float);\n" + addWith("if (i < n) c[i] = sum(a[i], b[i]);"),
       "sum(float, float) is declared, but this file does not define it", 0},
      {"__global__ void add(const float*, const float*, float*, int) {\n", "at the end of the file", 1},
      {"__global__ void add(const float*, const float*, float*, int);", "It has no kernel", 0},
      {addWith("if (i < n) c[i / 2] = a[i] + b[i];"), "Check the index", 3},
      {replaceAll(addWith(kGuardedSum), "const float* a, const float* b, float* c", "float* c, float* a, float* b"),
       "Arguments are passed in the order a, b, c, n.", 3},
      {" \n", "It is empty", 0}};
  for (const WrongAnswer& answer : answers) {
    SCOPED_TRACE(answer.source);
    const Judgement judgement = judged("vector-add", answer.source);
    EXPECT_FALSE(judgement.passed);
    EXPECT_THAT(judgement.message, HasSubstr(answer.words));
    EXPECT_EQ(judgement.line, answer.line);
  }
}

TEST(Judge, MarksEachCaseAndTriesGoalsOnlyOnARightResult) {
  using enum Mark::State;
  const auto statesOf = [](const std::vector<Mark>& marks) {
    std::vector<Mark::State> states(marks.size());
    std::ranges::transform(marks, states.begin(), &Mark::state);
    return states;
  };
  const Judgement unguarded = judged("vector-add", addWith("c[i] = a[i] + b[i];"));
  EXPECT_THAT(statesOf(unguarded.cases), ElementsAre(Failed, Passed, Failed, Failed, Failed, Failed));
  EXPECT_THAT(statesOf(unguarded.goals), ElementsAre(NotTried));
  EXPECT_EQ(unguarded.cases[0].finding.value_or(Finding()).kind, FindingKind::OutOfBounds);

  const Mark unwritten = judged("vector-add", addWith("if (i < n - 1) c[i] = a[i] + b[i];")).cases[0];
  EXPECT_EQ(unwritten.buffer, "c");
  EXPECT_EQ(unwritten.byte, 999 * 4);

  const Judgement unpadded = judged("tiled-transpose", solutionWith("tiled-transpose", "[33]", "[32]"));
  EXPECT_THAT(statesOf(unpadded.goals), ElementsAre(Passed, Passed, Failed, Passed));
  EXPECT_EQ(unpadded.goals[2].message, "Passes lost to bank conflicts: 142,848. The goal is none.");
  EXPECT_EQ(unpadded.line, 11);
}

TEST(Judge, AGoalCanBeMetInOtherWaysButNotByDodgingIt) {
  const std::string shuffles = R"(__global__ void sum(const int* in, int* total, int n) {
    __shared__ int own;
    if (threadIdx.x == 0) own = 0;
    __syncthreads();
    int i = blockIdx.x * blockDim.x + threadIdx.x, x = i < n ? in[i] : 0;
    for (int gap = 16; gap > 0; gap /= 2) x += __shfl_down_sync(~0u, x, gap);
    if (threadIdx.x % 32 == 0) atomicAdd(&own, x);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(total, own);
  })";
  EXPECT_TRUE(judged("block-sum", shuffles).passed);
  const std::string byWarps = "int j = i / 64 * 64 + i % 32 * 2 + i / 32 % 2; i = j;\n  if (i >= n) return;";
  EXPECT_TRUE(
      judged("even-and-odd", replaceAll(exerciseNamed("even-and-odd").starter, "if (i >= n) return;", byWarps)).passed);

  const std::vector<std::pair<std::string, WrongAnswer>> dodges{
      {"block-sum", {"__global__ void sum(const int* in, int* total, int n) {}", "total[0] should be"}},
      {"block-sum",
       {"__global__ void sum(const int* in, int* total, int n) {\n"
        "if (threadIdx.x + blockIdx.x == 0) for (int k = 0; k < n; ++k) *total += in[k]; }",
        "The threads share the work"}},
      {"block-scan",
       {"__global__ void scan(const int* in, int* out, int n) { __shared__ int s[1024]; int t = threadIdx.x;\n"
        "if (t < n) s[t] = in[t]; __syncthreads(); if (t == 0) for (int k = 1; k < n; ++k) s[k] += s[k - 1];\n"
        "__syncthreads(); if (t < n) out[t] = s[t]; }",
        "The threads share the additions"}},
      {"bank-conflict",
       {"__global__ void choose(const float* in, const int* pick, float* out, int n) {\n"
        "int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) out[i] = in[pick[i] * n + i]; }",
        "The table is in shared memory"}},
      {"missing-barrier",
       {solutionWith("missing-barrier", "__syncthreads();\n    s[t] = mean", "s[t] = mean"), "Race"}},
      {"tiled-matmul", {solutionWith("tiled-matmul", "    __syncthreads();\n  }", "  }"), "Race"}},
      {"softmax-overflow", {solutionWith("softmax-overflow", "top = score[0]", "top = 0"), "Large negative scores"}}};
  for (const auto& [id, dodge] : dodges) {
    const Judgement judgement = judged(id, dodge.source);
    EXPECT_FALSE(judgement.passed) << dodge.source;
    EXPECT_THAT(judgement.message, HasSubstr(dodge.words)) << dodge.source;
  }
}

TEST(Judge, TheWindowsPicturesHaveItsLaunchDataAndCounts) {
  const Exercise& exercise = exerciseNamed("tiled-transpose");
  const std::string renamed = replaceAll(replaceAll(exercise.starter, "width", "w"), "out", "to");
  const Plan plan = planFile(requestOfAnswer(exercise, renamed, 0));
  EXPECT_EQ(plan.kernel->compiler, CompilerKind::Nvrtc);
  EXPECT_THAT(judged(exercise.id, renamed).goals[1].message,
              HasSubstr(grouped(totalOf(traceAll(plan), Space::Global, Operation::Store).total.actual)));
  EXPECT_EQ(planFile(requestOfAnswer(exercise, renamed, 0), {"w=128"}).launch().grid, (Dim3{4, 12, 1}));

  const std::string halves = addWith("if (i < n) c[i] = a[i] / 2;");
  const std::vector<float> shown =
      tracedOutput<float>(planFile(requestOfAnswer(exerciseNamed("vector-add"), halves, 3)), "c");
  ASSERT_THAT(shown, SizeIs(333));
  EXPECT_THAT(judged("vector-add", halves).cases[3].message,
              HasSubstr("c[0] is " + formatElement(ElementType::F32, std::as_bytes(std::span(shown)).data())));
}

TEST(Judge, CanBeCancelled) {
  std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(judgeAnswer(exerciseNamed("vector-add"), addWith(kGuardedSum), sharedCompiler(), stop.get_token()),
               Cancelled);
}

TEST(Grading, ACompilerThatNeedsTooMuchFailsOnlyThatFile) {
  const TemporaryFolder folder;
  const std::string endless =
      "template <int N, class T> struct Two { Two<N - 1, T*> a; Two<N - 1, T const*> b; };\n"
      "template <class T> struct Two<0, T> {};\n" +
      addWith("c[i] = sizeof(Two<40, int>);");
  const Strings files{folder.write("endless.cu", endless), folder.write("right.cu", addWith(kGuardedSum))};
  const std::vector<Judgement> judgements =
      gradeFiles(exerciseNamed("vector-add"), files, {.processorTime = Seconds(3)});
  EXPECT_THAT(judgements[0].message, HasSubstr("the compiler was stopped"));
  EXPECT_TRUE(judgements[1].passed) << judgements[1].message;
}

}  // namespace
}  // namespace warpdial::testing
