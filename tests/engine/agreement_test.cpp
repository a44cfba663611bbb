// Fills, tolerances and data sets: what makes two outputs the same.
#include <cmath>
#include <numeric>

#include "engine/base/resources.h"
#include "engine/base/small_float.h"
#include "engine/study/output_comparison.h"
#include "engine/study/sweep.h"
#include "tests/support/support.h"
#include "tests/support/traced_gpu.h"

namespace warpdial::testing {
namespace {

std::vector<double> filledValues(ElementType type, Fill fill, uint64_t count) {
  const Buffer buffer{.name = "in", .rule = {.type = type, .fill = fill, .count = count, .seed = 7}};
  std::vector<std::byte> bytes(buffer.bytes());
  buffer.initialBytes(0, bytes);
  std::vector<double> values;
  for (size_t at = 0; at < bytes.size(); at += elementBytes(type)) values.push_back(elementValue(type, &bytes[at]));
  return values;
}

TEST(Fills, SignedAndNormalHaveTheirRangesMeansAndDeviations) {
  using enum ElementType;
  for (const ElementType type : {F16, BF16, F32, F64}) {
    for (const auto& [fill, bound, variance] : {std::tuple(Fill::Signed, 1.0, 1.0 / 3), {Fill::Normal, 6.0, 1.0}}) {
      const std::vector<double> values = filledValues(type, fill, 1 << 16);
      EXPECT_LE(std::ranges::max(values), bound);
      EXPECT_GE(std::ranges::min(values), -bound);
      EXPECT_NEAR(std::accumulate(values.begin(), values.end(), 0.0) / 65536, 0, 0.02);
      EXPECT_NEAR(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / 65536, variance, 0.02);
    }
  }
  for (const Fill fill : {Fill::Signed, Fill::Normal}) {
    EXPECT_THAT(std::ranges::min(filledValues(I32, fill, 1000)), AllOf(Gt(-1000), ::testing::Lt(-200)));
    EXPECT_THAT(std::ranges::max(filledValues(U32, fill, 1000)), AllOf(Gt(200), ::testing::Lt(1000)));
    EXPECT_LT(std::ranges::min(filledValues(I8, fill, 1000)), -20);
  }
}

TEST(Fills, RandomKeepsItsValues) {
  // The first output of SplitMix64 from the seed 0 is 0xE220A8397B1DCDAF.
  EXPECT_EQ(elementBits({.type = ElementType::U8}, 0), 0xE2U);
  EXPECT_EQ(elementBits({.type = ElementType::I8}, 0), 0xE2U);
  EXPECT_EQ(elementBits({.type = ElementType::I32, .count = 1 << 16}, 0), 0xE220U);
  EXPECT_EQ(elementBits({.type = ElementType::F32}, 0), std::bit_cast<uint32_t>(0xE220A9 * 0x1p-24F));
}

TEST(Fills, TheGpusBuildOfTheRuleGivesTheHostsBits) {
  const std::string source = std::string(resource("engine/experiment/fill_rule.h")) + R"(
__global__ void k(unsigned long long* out) {
  const warpdial::FillRule rule{warpdial::ElementType(blockIdx.x), warpdial::Fill(blockIdx.y), 1000, 7};
  out[(blockIdx.x * gridDim.y + blockIdx.y) * 256 + threadIdx.x] = warpdial::elementBits(rule, threadIdx.x);
})";
  const auto traced = tracedOutput<uint64_t>(
      planSource(source, {.arguments = {"out=u64[12*8*256]"}, .block = Dim3(256), .grid = Dim3(12, 8)}));
  for (size_t i = 0; i < traced.size(); ++i) {
    const FillRule rule{.type = static_cast<ElementType>(i / 256 / 8),
                        .fill = static_cast<Fill>(i / 256 % 8),
                        .count = 1000,
                        .seed = 7};
    ASSERT_EQ(traced[i], elementBits(rule, i % 256)) << i;
  }
}

Output floatOutput(const std::vector<float>& values) {
  return Output::holding({.name = "out", .rule = {.count = values.size()}},
                         {reinterpret_cast<const char*>(values.data()), 4 * values.size()});
}

std::optional<uint64_t> wrongElement(const std::vector<float>& got, const std::vector<float>& wanted,
                                     OtherResults others = {}) {
  return firstDifference(floatOutput(got), floatOutput(wanted), {}, others).value_or(Difference()).index;
}

TEST(Tolerance, NoLargeNeighbourWidensIt) {
  for (const float mask : {-1e4F, -1e9F, -1e30F, -INFINITY}) {
    std::vector<float> wanted(1000, mask);
    wanted[500] = 1e-3F;
    std::vector<float> got = wanted;
    got[500] = 1.00009e-3F;
    EXPECT_EQ(wrongElement(got, wanted), std::nullopt);
    got[500] = 1.00011e-3F;
    EXPECT_EQ(wrongElement(got, wanted), 500U);
  }
}

TEST(Tolerance, TheFewSmallestOfManyRoundedElementsAreJudgedLikeTheOthers) {
  std::vector<float> wanted(64, 1);
  std::vector<float> got(64, 1.000001F);
  wanted[3] = 1e-7F;
  got[3] = -9e-5F;
  EXPECT_EQ(wrongElement(got, wanted), std::nullopt);
  got[3] = -11e-5F;
  EXPECT_EQ(wrongElement(got, wanted), 3U);
}

TEST(Tolerance, OtherDataShowsHowLargeAnElementsTermsAreButAMaskDoesNot) {
  const std::vector<std::vector<Output>> others{{floatOutput({160.5F, -1e9F, -1e9F})}};
  EXPECT_EQ(wrongElement({9e-4F, 1, 1}, {0, 1, 1}, others), std::nullopt);
  EXPECT_EQ(wrongElement({11e-4F, 1, 1}, {0, 1, 1}, others), 0U);
  EXPECT_EQ(wrongElement({0, 1, 1.01F}, {0, 1, 1}, others), 2U);
}

TEST(Tolerance, HalvesGetMoreRoomForTheirTerms) {
  const auto half = [](double value) {
    const uint16_t bits = kHalf.encode(value);
    const std::string one(reinterpret_cast<const char*>(&bits), 2);
    return Output::holding({.name = "out", .rule = {.type = ElementType::F16, .count = 2}}, one + one);
  };
  const std::vector<std::vector<Output>> others{{half(21)}};
  EXPECT_FALSE(firstDifference(half(0.2), half(0), {}, others));
  EXPECT_TRUE(firstDifference(half(0.22), half(0), {}, others));
}

TEST(Tolerance, WhatIsNotFiniteAgreesOnlyWithItself) {
  EXPECT_EQ(wrongElement({NAN, INFINITY}, {NAN, INFINITY}), std::nullopt);
  EXPECT_EQ(wrongElement({1, NAN}, {1, 1}), 1U);
  EXPECT_EQ(wrongElement({1, 3e38F}, {1, INFINITY}), 1U);
}

constexpr const char* kPairs = R"(
#define I (blockIdx.x * blockDim.x + threadIdx.x)
__global__ void copy(float* out, const float* in) { out[I] = in[I]; }
__global__ void relu(float* out, const float* in) { out[I] = fmaxf(in[I], 0); }
__global__ void clamp(float* out, const float* in) { out[I] = fminf(in[I], 1); }
__global__ void halve(int* out, const int* in) { out[I] = in[I] / 2; }
__global__ void shift(int* out, const int* in) { out[I] = in[I] >> 1; }
__global__ void gather(float* out, const float* in, const int* at) { out[I] = in[at[I]]; }
__global__ void gatherAgain(float* out, const float* in, const int* at) { out[I] = in[at[I] & 63]; }
__global__ void gatherSize(float* out, const float* in, const int* at) { out[I] = fabsf(in[at[I]]); }
// One half less the other, so that the terms cancel on any data.
__global__ void forward(float* out, const float* in) {
  float sum = 0;
  for (int i = 0; i < 2048; ++i) sum += in[i] - in[i + 2048];
  if (I == 0) *out = sum;
}
__global__ void backward(float* out, const float* in) {
  float sum = 0;
  for (int i = 2047; i >= 0; --i) sum += in[i] - in[i + 2048];
  if (I == 0) *out = sum;
}
__global__ void fused(float* out, const float* in) {
  float sum = 0;
  for (int i = 0; i < 3; ++i) sum += in[i];
  if (I == 0) *out = sum;
}
__global__ void paired(float* out, const float* in) { if (I == 0) *out = in[0] + (in[1] + in[2]); }
)";

Comparison comparePair(const std::string& kernel, const std::string& other, Strings given) {
  given.insert(given.end(), {"block=32", "grid=2"});
  const FileRequest request = requestOf(kPairs, kernel, given);
  const Plan plan = planFile(request);
  ComparisonRequest wanted{.otherKernel = request};
  wanted.otherKernel->program.kernel = other;
  const auto compute = [](const Plan& one) { return computeOutputs(one, nullptr, {}); };
  return compareOutputs(plan, compute(plan), wanted, compute, sharedCompiler());
}

TEST(DataSets, ShowWhatOnlyNegativeOrLargerNumbersShow) {
  EXPECT_THAT(comparePair("copy", "relu", {}).describe(),
              AllOf(HasSubstr("not 0, on the data set 'signed'"), HasSubstr("on line 3")));
  EXPECT_THAT(comparePair("copy", "clamp", {"in=f32[64]"}).describe(), HasSubstr("not 1, on the data set 'normal'"));
  EXPECT_THAT(comparePair("halve", "shift", {}).describe(), HasSubstr("'signed'"));
}

TEST(DataSets, ADifferenceComesBackWithThatFill) {
  EXPECT_EQ(comparePair("copy", "relu", {"in=f32[64]:signed"}).difference.value().message,
            comparePair("copy", "relu", {"in=f32[64]"}).difference.value().message);
}

TEST(DataSets, LeaveTheUsersDataAlone) {
  for (const char* given : {"in=f32[64]:random", "in=f32[64]:iota", "in=f32[64]:0.5"}) {
    const Comparison comparison = comparePair("copy", "relu", {given});
    EXPECT_EQ(comparison.describe() + comparison.describeData(), "") << given;
  }
}

TEST(DataSets, KeepIndicesInBounds) {
  for (const Strings& given : {Strings{"at=i32[64]"}, {"at=i32[64]", "in=f32[64]"}}) {
    const Comparison same = comparePair("gather", "gatherAgain", given);
    EXPECT_EQ(same.describe(), "");
    EXPECT_THAT(same.keptRandom, ElementsAre("at"));
    EXPECT_THAT(comparePair("gather", "gatherSize", given).differingData.value().buffers, ElementsAre("in"));
  }
}

TEST(DataSets, ASumInAnotherOrderIsNotBlamed) {
  for (const char* given : {"in=f32[4096]", "in=f32[4096]:signed", "in=f32[4096]:normal"})
    EXPECT_EQ(comparePair("forward", "backward", {given, "out=f32[1]"}).describe(), "") << given;
  // One order gives 0 and the other 1e-9, and there is no other element to go by.
  EXPECT_EQ(comparePair("fused", "paired", {"in=f32[3]:1e-9,0.7,-0.7", "out=f32[1]"}).describe(), "");
  EXPECT_THAT(comparePair("fused", "copy", {"in=f32[64]:signed"}).describe(), HasSubstr("out[0]"));
}

TEST(SweptSizes, APointIsComparedWithTheStartAtItsOwnSize) {
  const Plan plan =
      planFile(requestOf(R"(
#define SKIP 0
__global__ void k(float* out, const float* in, int todo) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i + SKIP < todo) out[i] = in[todo - 1 - i];
})",
                         "k", {"todo=64", "block=32", "grid=ceil(todo/block.x)", "in=f32[256]", "out=f32[256]"}));
  for (const Device& device : {openDevice({.id = "h100"}), deviceOf(std::make_shared<TracedGpu>())}) {
    Benchmarker benchmarker(device, sharedCompiler());
    Sweep sweep(plan.manifest, plan.settings, {findAxis(*plan.manifest, "todo"), findAxis(*plan.manifest, "SKIP")},
                benchmarker, {});
    for (const int64_t size : {32, 64, 200}) {
      EXPECT_EQ(statusOf(sweep.measure({size, 0})), "ok") << size;
      EXPECT_THAT(sweep.measure({size, 1}).difference.value(), HasSubstr(fmt::format("out[{}]", size - 1)));
    }
  }
}

TEST(Dangers, AreFaultsThatStopAGpuEvenWhereTheyRestOnAGuess) {
  const Plan plan = planFile(requestOf(kPairs, "copy"));
  const auto dangerOf = [&](FindingKind kind, bool restsOnGuess) {
    TraceReport trace;
    trace.findings = {{.kind = FindingKind::Race, .message = "a race"},
                      {.kind = kind, .message = "this", .restsOnGuess = restsOnGuess}};
    return sizeFrom(plan, trace).danger;
  };
  for (const FindingKind kind : {FindingKind::OutOfBounds, FindingKind::Hang, FindingKind::Trap}) {
    EXPECT_EQ(dangerOf(kind, true), "this");
    EXPECT_EQ(dangerOf(kind, false), "this");
  }
  EXPECT_EQ(dangerOf(FindingKind::BadMask, false), "");
}

}  // namespace
}  // namespace warpdial::testing
