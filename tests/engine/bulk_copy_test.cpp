// Bulk copies, tensor maps and the barriers that count bytes.
#include "engine/analysis/bulk_totals.h"
#include "engine/analysis/distinct_bytes.h"
#include "engine/base/error.h"
#include "engine/experiment/tensor_map_argument.h"
#include "engine/platform/files.h"
#include "tests/fuzz/targets.h"
#include "tests/support/bulk_launches.h"

namespace warpdial::testing {
namespace {

std::string firstBulkFinding(const std::string& kernel, const Strings& given) {
  const TraceReport report = traceAll(planBulkKernel(kernel, given));
  if (report.findings.empty()) return "none";
  EXPECT_THAT(report.findings, Not(Contains(Field(&Finding::kind, FindingKind::Hang))));
  return fmt::format("{} {}: {}", kSeverityNames[report.findings[0].severity()], report.findings[0].kindName(),
                     report.findings[0].message);
}

Experiment experimentWithMap(const std::string& text) {
  Scope scope;
  Experiment experiment;
  evaluateArguments({parseArgument("map", text), parseArgument("n", "64"), parseArgument("a", "f16[n*n]")}, scope,
                    experiment);
  return experiment;
}

TEST(BulkCopy, ABoxIsSwizzledAndFilledWhereverItsMapIs) {
  std::vector<float> expected(256);
  for (int row = 0; row < 6; ++row) {
    for (int column = 4; column < 32; ++column)
      expected[32 * row + 4 * (column / 4 ^ row) + column % 4] = static_cast<float>(40 * (6 + row) + column - 4);
  }
  for (const auto& [kernel, given] : launchesOfOneBox())
    EXPECT_EQ(tracedOutput<float>(planBulkKernel(kernel, given)), expected) << kernel;
}

// BulkCopiesOnGpu runs these seeds too, and says which of them differ.
TEST(BulkCopy, SeededCopiesGiveWhatAnH100Gave) {
  std::string all;
  for (uint64_t seed = 0; seed < 180; ++seed) {
    const auto bytes = tracedOutput<char>(planRandomCopy(seed), "data");
    all.append(bytes.begin(), bytes.end());
  }
  EXPECT_EQ(contentHash(all), "cde1b48a9dc85f36ebc2c8a352955693");
}

TEST(BulkCopy, APhaseEndsOnlyWithItsArrivalsAndItsBytes) {
  const Plan plan = planBulkKernel("countBytes", {"block=1", "out=i32[7]:zeros"});
  EXPECT_THAT(tracedOutput<int>(plan), ElementsAre(7, 0, 0, 0, 0, 1, 0));
}

TEST(BulkCopy, AMulticastReachesEachBlockAndCountsItsReadOnce) {
  const Plan plan = planBulkKernel("shareInCluster", {"grid=2", "in=i32[32]:iota", "out=i32[64]:zeros"});
  const std::vector<int> out = tracedOutput<int>(plan);
  EXPECT_EQ(std::pair(out[31], out[63]), std::pair(62, 31));
  const TraceReport report = traceAll(plan);
  ASSERT_THAT(bulkCopiesOf(report), SizeIs(2));
  const BulkSummary& load = bulkCopiesOf(report)[0];
  EXPECT_EQ(load.describe(), "bulk multicast of in to stage");
  EXPECT_EQ(std::tuple(load.global.requests, load.global.usedBytes, load.sharedBytes), std::tuple(1U, 128U, 256U));
}

TEST(BulkCopy, StoresCountAsWrittenAndUseful) {
  const Strings given{"out=f32[32*20]:zeros", "map=tensormap(out, dims=[32, 20], box=[32, 8])", "grid=3"};
  const Plan plan = planBulkKernel("storeBoxes", given);
  EXPECT_EQ(tracedOutput<float>(plan).back(), 3);
  const TraceReport report = traceAll(plan);
  EXPECT_THAT(report.findings, IsEmpty());
  EXPECT_EQ(footprintOf(report, plan.launch()).storedBytes, 2560U);
  EXPECT_EQ(countDistinctBytes(plan.job()).value_or(Footprint()).storedBytes, 2560U);
  EXPECT_EQ(bulkCopiesOf(report)[0].describeBox(), "32 × 8 f32");
  EXPECT_THAT(firstBulkFinding("storeBoxes", {given[0], given[1], "grid=2"}),
              HasSubstr("No thread writes out[512] to out[639]"));
}

TEST(BulkCopy, AGuessedBufferGrowsToHoldACopy) {
  const Plan plan = planBulkKernel("addBytes", {"out=f32[32]:ones", "from=100000", "to=0", "bytes=128"});
  const TraceReport report = traceAll(plan);
  EXPECT_THAT(report.findings, IsEmpty());
  EXPECT_EQ(report.regions[plan.experiment.bufferIndex("in")].bytes, 400128U);
}

TEST(BulkCopy, APlainCopyMustBeAlignedAndInBounds) {
  const auto finding = [](const std::string& change) {
    return firstBulkFinding("addBytes", {"in=f32[64]:iota", "out=f32[32]:ones", "from=0", "to=0", "bytes=128", change});
  };
  EXPECT_EQ(finding("from=4"), "none");
  EXPECT_THAT(finding("from=1"), AllOf(HasSubstr("error misaligned"), HasSubstr("byte 4 of in")));
  EXPECT_THAT(finding("bytes=136"), HasSubstr("136 bytes, which is not a multiple of 16"));
  EXPECT_THAT(finding("from=36"), AllOf(HasSubstr("error out-of-bounds"), HasSubstr("reads in[64]")));
  EXPECT_THAT(finding("to=36"), AllOf(HasSubstr("error out-of-bounds"), HasSubstr("writes stage[64]")));
}

TEST(BulkCopy, ATensorCopyNeedsAMapThatSuitsIt) {
  const auto finding = [](const std::string& kernel, const Strings& changes) {
    Strings given{"a=f32[480]:iota", "map=tensormap(a, dims=[40, 12], box=[32, 8])", "x=0", "y=0", "out=f32[256]"};
    given.insert(given.end(), changes.begin(), changes.end());
    return firstBulkFinding(kernel, given);
  };
  EXPECT_THAT(finding("byValue", {"x=3"}), HasSubstr("12 bytes into the row, which is not a multiple of 16"));
  EXPECT_THAT(finding("byValue", {"map=tensormap(a, dims=[480], box=[256])"}),
              HasSubstr("2-D tensor copy through a map of 1 dimension"));
  EXPECT_THAT(finding("onStack", {}), AllOf(HasSubstr("error bad-copy"), HasSubstr("__grid_constant__")));
  EXPECT_THAT(firstBulkFinding("byValue", {"map=u8[128]:7", "x=0", "y=0", "out=f32[256]"}),
              AllOf(HasSubstr("error bad-copy"), HasSubstr("not a tensor map")));
}

TEST(BulkCopy, AFileWithNoMapOpensAndSaysWhatToType) {
  const Plan plan = planFile(requestOf(dataPath("bulk_copies.cu"), "inStruct"));
  const TraceReport report = traceAndAnalyse(plan.job(), {.allowsUntraceable = true});
  EXPECT_THAT(report.findings,
              ElementsAre(Field(&Finding::message, HasSubstr("a tensor map that the tracer does not have"))));
  EXPECT_THAT(report.unfollowed, AllOf(HasSubstr("--arg 'job.map=tensormap(a, "), HasSubstr("warpdial exec")));
}

TEST(BulkCopy, AnOlderGpuIsToldApartFromAMistake) {
  Profile ampere = defaultProfile();
  ampere.architecture = 80;
  EXPECT_THAT(errorOf([&] { planBulkKernel("countBytes", {"out=i32[7]"}, ampere); }), HasSubstr("needs a Hopper GPU"));
}

TEST(TensorMapArgument, IsSpelledAgainAsItWasMeant) {
  const Experiment first = experimentWithMap(
      " tensormap( a,dims=[n - 8, min(n, 9)], strides=[2*n], box=[16,4], swizzle=64, fill=nan, offset=32)");
  const TensorMap map = tensorMapIn(first.buffers[1]).value();
  EXPECT_EQ(map, (TensorMap{.type = TensorMap::Type::F16,
                            .rank = 2,
                            .extents = {56, 9, 1, 1, 1},
                            .strides = {128},
                            .box = {16, 4, 1, 1, 1},
                            .swizzle = TileSwizzle::Bytes64,
                            .fillsWithNan = true}));
  EXPECT_EQ(first.buffers[1].pointers[0].target.offset, 32);
  EXPECT_EQ(experimentWithMap(spellTensorMap(map, first.buffers[1], first)).hash(), first.hash());
}

TEST(TensorMapArgument, AMistakeIsNamed) {
  const std::map<std::string, std::string> mistakes{{"a, dims=[n]", "write tensormap(BUFFER"},
                                                    {"b, dims=[n], box=[8]", "no buffer named 'b'"},
                                                    {"a, dims=n, box=[8]", "write dims=[A, B"},
                                                    {"a, dims=[n, n], box=[8]", "box= needs 2 numbers"},
                                                    {"a, dims=[n], box=[8], swizle=32", "'swizle=32' is no option"},
                                                    {"a, dims=[n], box=[-8]", "box= cannot hold -8"},
                                                    {"a, dims=[n], box=[64], swizzle=64", "wider than its swizzle"},
                                                    {"a, dims=[9, 4], box=[8, 1]", "stride of 18 bytes"},
                                                    {"a, dims=[n, n + 1], box=[8, 1]", "8320 bytes, but 'a' has 8192"}};
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(errorOf([&] { experimentWithMap("tensormap(" + mistake.first + ")"); }),
                AllOf(HasSubstr("argument 'map'"), HasSubstr(mistake.second)));
  }
}

TEST(TensorMapArgument, DamagedTextIsReadOrRefused) {
  constexpr std::string_view kLetters = "[](),=-^*0123456789n ";
  const std::string seed = readFile(dataPath("fuzz/arguments/seed-tensor-maps"), 1 << 20);
  const FuzzTarget& target = *std::ranges::find(kFuzzTargets, std::string_view("arguments"), &FuzzTarget::name);
  unsigned read = 0;
  for (uint64_t round = 0; round < 2000; ++round) {
    std::string text = seed;
    const uint64_t bits = mixBits(18, round);
    text.replace(bits % text.size(), bits >> 20 & 1, bits >> 24 & 3, kLetters[(bits >> 32) % kLetters.size()]);
    read += feed(target, text) ? 1 : 0;
  }
  EXPECT_THAT(read, AllOf(Gt(0U), ::testing::Lt(2000U)));
}

}  // namespace
}  // namespace warpdial::testing
