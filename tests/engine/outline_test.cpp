// What is folded in a source, and which of its lines a slider changes.
#include "engine/source/outline.h"

#include <random>

#include "engine/fix/padding_knob.h"
#include "engine/saved/released_kernels.h"
#include "kernels/catalogue.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

using source::LineRange;
using source::Outline;

constexpr source::Target kHopper{.architecture = 90, .cudaVersion = 13000};

Outline outlineAt(const Plan& plan) {
  return source::outlineOf(*plan.manifest, plan.program(), plan.kernel->name, kHopper);
}

/// These choose their code with macros, as a teacher's kernel may.
Plan planReleased(std::string_view id, const Strings& knobs) {
  const auto manifest = recogniseKernel(findKernel(releasedKernels(), id), builtInCatalogue());
  return makePlan(manifest, settingsOf(*manifest, knobs), defaultProfile(), sharedCompiler());
}

/// As pairs of the first and the last line.
std::vector<std::pair<int, int>> foldsInFile(const std::string& text, std::string_view kernel = "k") {
  Manifest manifest;
  manifest.origin = OpenedFile{};
  const Outline outline = source::outlineOf(manifest, {.source = text}, kernel, kHopper);
  std::vector<std::pair<int, int>> folds;
  folds.reserve(outline.folds.size());
  for (const LineRange fold : outline.folds) folds.emplace_back(fold.first, fold.last);
  return folds;
}

bool isFoldedIn(const Outline& outline, int line) {
  return std::ranges::any_of(outline.folds, [&](LineRange fold) { return fold.contains(line); });
}

std::string textWhere(const Plan& plan, const std::function<bool(int)>& isWanted) {
  std::string text;
  int number = 0;
  for (const std::string_view line : linesOf(plan.program().source)) {
    if (isWanted(++number)) text += line;
  }
  return text;
}

std::string unfoldedText(const Plan& plan) {
  return textWhere(plan, [outline = outlineAt(plan)](int line) { return !isFoldedIn(outline, line); });
}

std::string litText(const Plan& plan, const std::string& axis) {
  return textWhere(plan, [lit = outlineAt(plan).axisLines.at(axis)](int line) { return lit.contains(line); });
}

TEST(Outline, ACatalogueKernelShowsOnlyWhatIsCompiled) {
  EXPECT_THAT(unfoldedText(planReleased("transpose", {"memory=shared"})),
              AllOf(HasSubstr("__shared__"), Not(HasSubstr("out[x * n + y]")), Not(HasSubstr("#if")),
                    Not(HasSubstr("#e")), Not(HasSubstr("\n\n\n"))));
  EXPECT_THAT(unfoldedText(planReleased("transpose", {"memory=global"})),
              AllOf(Not(HasSubstr("__shared__")), HasSubstr("out[x * n + y]"), Not(HasSubstr("__syncthreads"))));
  EXPECT_THAT(unfoldedText(planReleased("divergence", {"mode=branch"})),
              AllOf(HasSubstr("if (path == PATH)"), Not(HasSubstr("& keep"))));
}

TEST(Outline, NoLineThatTheCompilerUsedIsFolded) {
  std::set<std::pair<std::string, std::string>> seen;
  std::vector<std::pair<std::string, Strings>> variants;
  for (const auto& kernel : releasedKernels()) {
    for (const Knob& knob : kernel->knobs) {
      for (const std::string& choice : knob.choices) variants.push_back({kernel->id, {knob.id + '=' + choice}});
    }
  }
  for (const auto& [id, knobs] : variants) {
    const Manifest& manifest = *findKernel(releasedKernels(), id);
    const Program program =
        programAt(manifest, resolve(manifest, settingsOf(manifest, knobs), defaultProfile()), defaultProfile());
    const Outline outline = source::outlineOf(manifest, program, program.kernel, kHopper);
    std::string folds;
    for (const LineRange fold : outline.folds) folds += std::to_string(fold.first) + '-' + std::to_string(fold.last);
    if (folds.empty() || !seen.emplace(id, folds).second) continue;
    const Plan plan = planReleased(id, knobs);
    EXPECT_GT(outline.kernel.count(), 0) << id;
    for (const ptx::Function& function : plan.kernel->module.functions) {
      for (const ptx::Instruction& instruction : function.instructions)
        ASSERT_FALSE(isFoldedIn(outline, instruction.line)) << id << ':' << instruction.line;
    }
  }
  EXPECT_GT(seen.size(), 15U);
}

TEST(Outline, AFileKeepsItsDirectivesInSight) {
  using Pair = std::pair<int, int>;
  const auto around = [](const std::string& head, const std::string& condition) {
    return foldsInFile(head + "\n__global__ void k() {\n" + condition + "\na;\nb;\n#else\nc;\nd;\n#endif\n}\n");
  };
  EXPECT_THAT(around("#define FAST 1", "#if FAST"), ElementsAre(Pair(7, 8)));
  EXPECT_THAT(around("#include <cstdio>", "#ifdef DEBUG"), ElementsAre(Pair(4, 5)));
  EXPECT_THAT(around("", "#if __CUDA_ARCH__ < 600"), ElementsAre(Pair(4, 5)));
  // A header that was not read could decide any of these.
  EXPECT_THAT(around("#include \"absent.h\"", "#ifdef DEBUG"), IsEmpty());
  EXPECT_THAT(around("#include <cudnn.h>", "#if CUDNN_MAJOR > 7"), IsEmpty());
  EXPECT_THAT(around("", "#if __has_include(<cuda/barrier>)"), IsEmpty());
  EXPECT_THAT(foldsInFile("__global__ void k() {}\n#ifndef __CUDA_ARCH__\nint a;\nint b;\n#endif\n"), IsEmpty());
  EXPECT_THAT(foldsInFile("__global__ void k() {}\n#if 0\nint a;\nint b;\n"), IsEmpty());
  EXPECT_THAT(foldsInFile("#if 0\n#if 1\na;\n#endif\n#elif 1\nint b;\n#else\nc;\nd;\n#endif\n"),
              ElementsAre(Pair(2, 4), Pair(8, 9)));
}

TEST(Outline, AnIfConstexprIsFoldedOnlyWhereItIsSure) {
  using Pair = std::pair<int, int>;
  const auto with = [](const std::string& condition, std::string_view kernel) {
    return foldsInFile("#define W 4\ntemplate <int N = 1> __global__ void k() {\nif constexpr (" + condition +
                           ") {\na;\nb;\n} else {\nc;\nd;\n}\n}\n",
                       kernel);
  };
  EXPECT_THAT(with("W == 4", "k"), ElementsAre(Pair(7, 8)));
  EXPECT_THAT(with("N > W", "k<2>"), ElementsAre(Pair(4, 5)));
  EXPECT_THAT(with("N > W", "k<8>"), ElementsAre(Pair(7, 8)));
  EXPECT_THAT(with("N > W", "k"), IsEmpty());
  EXPECT_THAT(with("W - 5u > 0", "k"), IsEmpty());
  EXPECT_THAT(with("sizeof(long) == 8", "k"), IsEmpty());
}

TEST(Outline, AKnobLightsUpTheLinesThatItChanges) {
  const Plan transpose = planReleased("transpose", {});
  EXPECT_EQ(trim(litText(transpose, "padding")), "__shared__ float tile[TILE][TILE + PADDING];");
  EXPECT_THAT(litText(transpose, "memory"), AllOf(HasSubstr("tile[y]"), Not(HasSubstr("out[x * n + y]"))));
  EXPECT_THAT(litText(transpose, "block.x"), AllOf(HasSubstr("blockDim.x"), Not(HasSubstr("blockDim.y"))));
  EXPECT_THAT(litText(transpose, "grid.x"), AllOf(HasSubstr("gridDim.x"), Not(HasSubstr("gridDim.y"))));
  // Through a constant, through a parameter, and through a header's macro and function.
  const Plan banks = planReleased("banks", {});
  EXPECT_THAT(litText(banks, "stride"), AllOf(HasSubstr("broadcast * stride"), Not(HasSubstr("ROW"))));
  EXPECT_THAT(litText(banks, "grid.x"), HasSubstr("FOR_EACH_ITEM"));
  EXPECT_THAT(litText(planReleased("matmul", {"method=shared", "block.x=16", "block.y=16"}), "block.x"),
              HasSubstr("i * WIDTH < n"));
}

TEST(Outline, TheKnobsOfAFileLightUpItsLines) {
  const Plan plan = planFile(requestOf(R"(#define TILE 8
#define PITCH (TILE + 1)
__global__ void other(float* out, int n) { out[n] = blockDim.x; }
__global__ void k(float* out, int n) {
  constexpr int half = PITCH / 2;
  out[threadIdx.x] = half;  // n
  if (threadIdx.x < n) out[blockDim.x] = 0;
}
void run(float* out) { k<<<1, 32>>>(out, 1); }
)",
                                       "k"));
  const Outline outline = outlineAt(plan);
  EXPECT_EQ(outline.kernel, (LineRange{.first = 4, .last = 8}));
  EXPECT_THAT(outline.axisLines.at("TILE"), ElementsAre(1, 2, 5, 6));
  EXPECT_THAT(outline.axisLines.at("n"), ElementsAre(4, 7));
  EXPECT_THAT(outline.axisLines.at("block.x"), ElementsAre(7));
}

TEST(Outline, FoldsOfScrambledSourcesAreInOrder) {
  const Strings parts{"#if 0\n", "#if W\n", "#elif 1\n", "#else\n", "#endif\n",
                      "\n",      "{\n",     "}\n",       "else ",   "(",
                      ")",       "a;\n",    "/*",        "*/",      "if constexpr (W) ",
                      "\\\n",    "#",       "blockDim.", "W",       "constexpr int c = W"};
  std::mt19937 random(1);
  const auto manifest = kernelNamed("transpose");
  size_t folds = 0;
  for (int round = 0; round < 300; ++round) {
    std::string text = "#define W 0\n__global__ void k() {\n";
    for (int part = 0; part < 40; ++part) text += parts[random() % parts.size()];
    int last = 0;
    for (const LineRange fold : source::outlineOf(*manifest, {.source = text}, "k", kHopper).folds) {
      ASSERT_TRUE(fold.first > last + 1 && fold.count() > 0 && fold.last <= std::ssize(split(text, '\n'))) << text;
      last = fold.last;
      ++folds;
    }
  }
  EXPECT_GT(folds, 50U);
}

TEST(PaddingKnob, IsOfferedOnlyWhereItSavesWavefronts) {
  const auto offerAt = [](const Strings& knobs) -> int64_t {
    const Plan plan = planKernel("transpose", knobs);
    const Result result{.plan = plan, .trace = traceAndAnalyse(plan.job(), {})};
    const auto tile = std::ranges::find(result.trace.regions, "tile", &Region::name);
    const auto choice = choosePadding(result, static_cast<int>(tile - result.trace.regions.begin()));
    return choice ? choice->to : -1;
  };
  EXPECT_EQ(offerAt({"n=64"}), 1);
  EXPECT_EQ(offerAt({"n=64", "padding=8"}), 1);
  EXPECT_EQ(offerAt({"n=64", "padding=3"}), -1);
  EXPECT_EQ(offerAt({"n=64", "swizzle=on"}), -1);
}

}  // namespace
}  // namespace warpdial::testing
