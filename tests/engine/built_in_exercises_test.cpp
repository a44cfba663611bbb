// The course's exercises: each solution does what its task says, and each starter fails for the intended reason.
#include <cmath>

#include "engine/exercise/case_launch.h"
#include "engine/exercise/case_run.h"
#include "engine/plan/compiler.h"
#include "engine/trace/device_memory.h"
#include "tests/engine/answers.h"

namespace warpdial::testing {
namespace {

/// The numbers that a case gives a kernel: `data("n")` is a scalar, and `data("a", i)` an element.
class CaseData {
 public:
  explicit CaseData(const Experiment& experiment) : experiment_(experiment) {}

  double operator()(std::string_view name) const {
    const auto& value = experiment_.shown().findArgument(name)->value;
    if (const auto* whole = std::get_if<int64_t>(&value)) return static_cast<double>(*whole);
    return std::get<double>(value);
  }
  double operator()(std::string_view name, int index) const {
    const Buffer& buffer = experiment_.buffers[experiment_.bufferIndex(name)];
    const uint64_t size = elementBytes(buffer.rule.type);
    std::array<std::byte, 8> bytes{};
    buffer.initialBytes(index * size, std::span(bytes).first(size));
    return elementValue(buffer.rule.type, bytes.data());
  }
  int whole(std::string_view name) const { return static_cast<int>((*this)(name)); }

 private:
  const Experiment& experiment_;
};

double sumOver(int first, int end, const std::function<double(int)>& term) {
  double sum = 0;
  for (int k = first; k < end; ++k) sum += term(k);
  return sum;
}

double stirred(const CaseData& data, int i) {
  auto x = static_cast<uint32_t>(data("in", i));
  for (int k = 0; k < 24; ++k) x = i % 2 == 0 ? x * 5 + (x >> 7) : (x * x) ^ (x + 9);
  return x;
}

double smoothed(const CaseData& data, int i, int rounds) {
  if (rounds == 0) return data("in", i);
  return (smoothed(data, i, rounds - 1) + smoothed(data, i / 256 * 256 + (i + 1) % 256, rounds - 1)) / 2;
}

double blurred(const CaseData& data, int i) {
  const int width = data.whole("width");
  return sumOver(0, 9, [&](int k) {
    const int row = i / width + k / 3 - 1;
    const int col = i % width + k % 3 - 1;
    if (row < 0 || row >= data.whole("height") || col < 0 || col >= width) return 0.0;
    return data("weights", k) * data("in", row * width + col);
  });
}

double largestClass(const CaseData& data, int i) {
  std::array<int, 8> sizes{};
  for (int k = 0; k < 32; ++k) ++sizes.at(static_cast<size_t>(data("in", k * data.whole("n") + i)));
  return std::ranges::max(sizes);
}

double sumOfInputs(const CaseData& data, int /*i*/) {
  return sumOver(0, data.whole("n"), [&](int k) { return data("in", k); });
}

double countOfValue(const CaseData& data, int value) {
  return sumOver(0, data.whole("n"), [&](int k) { return data("in", k) == value; });
}

struct Intent {
  std::string id;
  std::string starterFails;  ///< Words of the starter's verdict.
  std::string output;
  std::function<double(const CaseData&, int)> element;
};

std::vector<Intent> intents() {
  using D = const CaseData&;
  return {{"vector-add", "no thread writes it", "c", [](D d, int i) { return d("a", i) + d("b", i); }},
          {"off-by-one", "Out of bounds", "x", [](D d, int i) { return d("factor") * d("x", i); }},
          {"mirror", "no thread writes it", "out",
           [](D d, int i) { return d("in", i + d.whole("width") - 1 - 2 * (i % d.whole("width"))); }},
          {"small-grid", "y[256] should be", "y", [](D d, int i) { return d("a") * d("x", i) + d("y", i); }},
          {"even-and-odd", "Instructions that the warps run", "out", stirred},
          {"coalesce", "Sectors touched: 442,368. The goal is at most 55,296", "c",
           [](D d, int i) { return d("a", i) + d("b", i); }},
          {"particles", "Sectors touched: 3,456. The goal is at most 1,152", "place",
           [](D d, int i) { return d("place", i) + d("dt") * d("speed", i); }},
          {"bank-conflict", "Passes lost to bank conflicts", "out",
           [](D d, int i) { return d("in", static_cast<int>(d("pick", i)) * d.whole("n") + i); }},
          {"tiled-transpose", "Sectors stored: 147,456. The goal is at most 18,432", "out",
           [](D d, int i) { return d("in", i % d.whole("height") * d.whole("width") + i / d.whole("height")); }},
          {"missing-barrier", "Race", "out", [](D d, int i) { return smoothed(d, i, d.whole("rounds")); }},
          {"halo", "Bytes loaded from global memory: 28,624", "out",
           [](D d, int i) {
             return sumOver(std::max(0, i - 3), std::min(d.whole("n"), i + 4), [&](int k) { return d("in", k); });
           }},
          {"blur", "no thread writes it", "out", blurred},
          {"early-exit", "Uninitialized read", "total", sumOfInputs},
          {"block-sum", "Atomics in global memory: 1,000. The goal is at most 4", "total", sumOfInputs},
          {"lost-counts", "Race", "bins", countOfValue},
          {"private-bins", "Atomics in global memory: 8,192. The goal is at most 256", "bins", countOfValue},
          {"block-scan", "no thread writes it", "out",
           [](D d, int i) { return sumOver(0, i + 1, [&](int k) { return d("in", k); }); }},
          {"softmax-overflow", "Wrong result", "out",
           [](D d, int i) {
             const auto ratio = [&](int k) { return std::exp(d("scale") * (d("in", i / 16 * 16 + k) - d("in", i))); };
             return 1 / sumOver(0, 16, ratio);
           }},
          {"stay-in-registers", "Bytes moved in local memory", "out", largestClass},
          {"tiled-matmul", "Bytes loaded from global memory: 262,144. The goal is at most 16,384", "c", [](D d, int i) {
             const int n = d.whole("n");
             return sumOver(0, n, [&](int k) { return d("a", i / n * n + k) * d("b", k * n + i % n); });
           }}};
}

class BuiltInExercise : public ::testing::TestWithParam<Intent> {};

TEST_P(BuiltInExercise, ItsSolutionPassesAndItsStarterFailsAsIntended) {
  const Exercise& exercise = exerciseNamed(GetParam().id);
  const Judgement solved = judged(exercise.id, exercise.solution);
  EXPECT_TRUE(solved.passed) << solved.message;
  const Judgement started = judged(exercise.id, exercise.starter);
  EXPECT_FALSE(started.passed);
  EXPECT_THAT(started.message, HasSubstr(GetParam().starterFails));
  // Only a starter that is to be made fast is right already. The others go wrong in the case that the window shows.
  const bool isRight =
      std::ranges::count(started.cases, Mark::State::Passed, &Mark::state) == std::ssize(started.cases);
  EXPECT_EQ(isRight, exercise.kind == ExerciseKind::Fast);
  EXPECT_EQ(started.cases[exercise.shownCase].state == Mark::State::Passed, isRight);
}

TEST_P(BuiltInExercise, ItsSolutionComputesWhatTheTaskSays) {
  const Exercise& exercise = exerciseNamed(GetParam().id);
  const Profile& profile = *findStoredProfile(kJudgedOn);
  const Program program = programOfAnswer(exercise, exercise.solution);
  const AnswerBuild build{.program = program, .kernel = sharedCompiler().get(program, profile.compiledFor())};
  for (const ExerciseCase& one : exercise.cases) {
    const CaseRun run(exercise, one, build, profile, 100'000'000, {});
    const Experiment& experiment = run.job().experiment;
    const size_t buffer = experiment.bufferIndex(GetParam().output);
    const FillRule& rule = experiment.buffers[buffer].rule;
    std::vector<std::byte> bytes(experiment.buffers[buffer].bytes());
    run.report().memory->global(buffer).read(0, bytes);
    const double tolerance = rule.type == ElementType::F32 ? 1e-5 : 0;
    // Some forty elements, from the last one down.
    for (auto i = static_cast<int>(rule.count) - 1; i >= 0; i -= static_cast<int>(rule.count / 40) | 1) {
      const double wanted = GetParam().element(CaseData(experiment), i);
      ASSERT_NEAR(elementValue(rule.type, &bytes[size_t{4} * i]), wanted, tolerance * std::max(std::abs(wanted), 0.1))
          << one.title << ", element " << i;
    }
  }
}

TEST_P(BuiltInExercise, TheWindowLaunchesEachCaseAsTheJudgeDoes) {
  const Exercise& exercise = exerciseNamed(GetParam().id);
  for (size_t i = 0; i < exercise.cases.size(); ++i) {
    const Experiment ofJudge = experimentOfCase(exercise.cases[i]);
    const Experiment ofWindow = planFile(requestOfAnswer(exercise, exercise.solution, i)).experiment;
    EXPECT_EQ(ofWindow.shown().launch, ofJudge.shown().launch);
    for (const Buffer& buffer : ofJudge.buffers) {
      const FillRule& rule = ofWindow.buffers[ofWindow.bufferIndex(buffer.name)].rule;
      EXPECT_EQ(std::tie(rule.fill, rule.count, rule.seed, rule.range),
                std::tie(buffer.rule.fill, buffer.rule.count, buffer.rule.seed, buffer.rule.range));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Course, BuiltInExercise, ::testing::ValuesIn(intents()),
                         [](const auto& row) { return replaceAll(row.param.id, "-", "_"); });

TEST(BuiltInExercises, FitTheCourseAndTheWindow) {
  Strings ids;
  std::set<ExerciseKind> kinds;
  for (const auto& exercise : builtInExercises()) {
    SCOPED_TRACE(exercise->id);
    ids.push_back(exercise->id);
    kinds.insert(exercise->kind);
    EXPECT_EQ(exercise->chapter, kernelNamed(exercise->follows)->chapter);
    EXPECT_LT(exercise->title.size(), 30U);
    EXPECT_THAT(exercise->hints, SizeIs(AllOf(::testing::Ge(2U), ::testing::Le(4U))));
    EXPECT_GE(exercise->cases.size(), 3U);
    for (const std::string_view line : linesOf(exercise->starter)) EXPECT_LE(line.size(), 56U + 1) << line;
  }
  Strings tested;
  std::ranges::transform(intents(), std::back_inserter(tested), &Intent::id);
  EXPECT_EQ(ids, tested);
  EXPECT_THAT(kinds, SizeIs(3));
  EXPECT_EQ(exerciseNamed("vector-add").signature,
            "__global__ void add(const float* a, const float* b, float* c, int n)");
}

}  // namespace
}  // namespace warpdial::testing
