// The counts that the lessons on shared memory, tiles and trees ask a reader to predict.
#include <set>

#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

TraceReport firstBlockOf(std::string_view id, const Strings& knobs) {
  return traceAndAnalyse(planKernel(id, knobs).job(), {.blocks = {0}});
}

/// The passes or sectors of each request of the shown block, each number once.
std::set<uint64_t> costsOf(const TraceReport& report, std::string_view access) {
  std::set<uint64_t> costs;
  for (const AccessSummary& summary : report.accesses) {
    if (summary.describe() != access) continue;
    for (const KeptRequest& kept : summary.kept) costs.insert(kept.cost.actual);
  }
  return costs;
}

/// The 4-byte words that the lanes of the traced blocks asked for, repeats included.
uint64_t wordsOf(const TraceReport& report, std::string_view access) {
  uint64_t bytes = 0;
  for (const AccessSummary& summary : report.accesses) {
    if (summary.describe() == access) bytes += summary.laneBytes;
  }
  return bytes / 4;
}

TEST(BanksLesson, EachRungKeepsAllItsReadsAndTakesThePassesThatAreSaid) {
  const std::vector<std::pair<Strings, uint64_t>> cases{{{"stride=1"}, 1},
                                                        {{"stride=2"}, 2},
                                                        {{"stride=32"}, 32},
                                                        {{"stride=33"}, 1},
                                                        {{"stride=0"}, 1},
                                                        {{"stride=32", "broadcast=4"}, 8},
                                                        {{"stride=32", "padding=1"}, 1},
                                                        {{"stride=32", "swizzle=on"}, 1},
                                                        {{"stride=1", "width=16"}, 4}};
  for (auto [knobs, passes] : cases) {
    SCOPED_TRACE(join(knobs, " "));
    knobs.emplace_back("n=32");
    const AccessSummary loads = totalOf(firstBlockOf("banks", knobs), Space::Shared, Operation::Load);
    EXPECT_EQ(loads.requests, 512U);
    EXPECT_EQ(loads.total.actual, 512 * passes);
  }
}

TEST(TransposeLesson, HasTheSectorsAndPassesThatAreSaid) {
  const auto passes = [](const Strings& knobs) {
    return costsOf(firstBlockOf("transpose", knobs), "shared load of tile");
  };
  EXPECT_THAT(costsOf(firstBlockOf("transpose", {"memory=global"}), "global store to out"), ElementsAre(32));
  EXPECT_THAT(costsOf(firstBlockOf("transpose", {}), "global store to out"), ElementsAre(4));
  EXPECT_THAT(passes({"padding=8"}), ElementsAre(8));
  EXPECT_THAT(passes({"padding=1"}), ElementsAre(1));
  EXPECT_THAT(passes({"padding=1", "block.x=16", "block.y=16"}), ElementsAre(2));
  EXPECT_THAT(passes({"padding=1", "block.x=8", "block.y=32"}), ElementsAre(4));
}

TEST(TransposeLesson, OtherBlocksAndSizesStayOnShortRungs) {
  for (const Strings& knobs : {Strings{"block.x=16", "block.y=16"},
                               {"block.x=8", "block.y=32"},
                               {"n=8", "tile=8", "batch=1", "block.x=8", "block.y=8"},
                               {"n=1000"}}) {
    const Plan plan = planKernel("transpose", knobs);
    EXPECT_LE(linesOf(plan.program().source).size(), 30U) << join(knobs, " ");
  }
}

TEST(StencilLesson, ABlockLoadsItsInputsAndTheHalo) {
  EXPECT_EQ(wordsOf(firstBlockOf("stencil", {}), "global load of in"), 262U);
  EXPECT_EQ(wordsOf(firstBlockOf("stencil", {"memory=global"}), "global load of in"), 7U * 256);
}

TEST(StencilLesson, EveryFormWithNoBarrierHasARace) {
  for (const std::string other : {"weights=constant", "weights=global", "block.y=2"}) {
    EXPECT_THAT(firstBlockOf("stencil", {"barrier=off", other}).findings,
                Contains(Field(&Finding::kind, FindingKind::Race)))
        << other;
  }
}

TEST(ConvolutionLesson, ABlockInsideTheImageLoadsWhatIsSaid) {
  const auto inside = [](Strings knobs) {
    constexpr uint64_t kSecondRowAndColumn = 4;  // Of a grid that is 3 blocks wide.
    knobs.emplace_back("n=96");
    return traceAndAnalyse(planKernel("convolution", knobs).job(),
                           {.shownBlock = kSecondRowAndColumn, .blocks = {kSecondRowAndColumn}});
  };
  const TraceReport plain = inside({});
  EXPECT_EQ(wordsOf(plain, "global load of in"), 25U * 256);
  EXPECT_EQ(wordsOf(plain, "global load of filter"), 25U * 256);
  const TraceReport tiled = inside({"memory=shared", "filter=constant"});
  EXPECT_EQ(wordsOf(tiled, "global load of in"), 432U);
  EXPECT_EQ(wordsOf(tiled, "global load of filter"), 0U);
  EXPECT_EQ(wordsOf(tiled, "shared load of tile"), 25U * 256);
  EXPECT_LT(wordsOf(inside({"memory=shared", "radius=4"}), "global load of in"),
            2 * wordsOf(inside({"memory=shared", "radius=1"}), "global load of in"));
}

TEST(ReductionLesson, OnlyTheStridedTreeHasConflicts) {
  const auto passes = [](const std::string& method) {
    return costsOf(firstBlockOf("reduction", {"method=" + method}), "shared load of sums");
  };
  EXPECT_THAT(passes("interleaved"), ElementsAre(1));
  EXPECT_THAT(passes("strided"), ElementsAre(1, 2, 4, 8));
  EXPECT_THAT(passes("sequential"), ElementsAre(1));
}

TEST(ReductionLesson, SixteenValuesTakeFourRounds) {
  const TraceReport report = firstBlockOf("reduction", {"n=16", "block.x=16", "method=sequential"});
  // One store fills the array, and then each round has one.
  EXPECT_EQ(totalOf(report, Space::Shared, Operation::Store).requests, 1U + 4);
  EXPECT_EQ(wordsOf(firstBlockOf("reduction", {"method=vector"}), "global load of in"), 64U * 256);
}

TEST(HistogramLesson, ABlocksOwnBinsSendOutOneAtomicEach) {
  EXPECT_EQ(wordsOf(firstBlockOf("histogram", {}), "global atomic on counts"), 16'384U);
  EXPECT_EQ(wordsOf(firstBlockOf("histogram", {"memory=shared"}), "global atomic on counts"), 256U);
}

TEST(MatmulLesson, HasTheSectorsAndTheReuseThatAreSaid) {
  const auto traced = [](const std::string& method) { return firstBlockOf("matmul", {"n=128", "method=" + method}); };
  EXPECT_THAT(costsOf(traced("naive"), "global load of a"), ElementsAre(16));
  const TraceReport coalesced = traced("coalesced");
  EXPECT_THAT(costsOf(coalesced, "global load of a"), ElementsAre(2));
  EXPECT_THAT(costsOf(coalesced, "global load of b"), ElementsAre(2));
  EXPECT_EQ(wordsOf(coalesced, "global load of a"), 16 * wordsOf(traced("shared"), "global load of a"));
}

}  // namespace
}  // namespace warpdial::testing
