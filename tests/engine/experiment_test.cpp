#include "engine/experiment/axis.h"
#include "engine/experiment/check.h"
#include "kernels/catalogue.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

Experiment evaluate(const Strings& assignments) {
  std::vector<ArgumentSpec> specs;
  for (const std::string& assignment : assignments) {
    const auto [name, value] = splitAssignment(assignment, "--arg");
    specs.push_back(parseArgument(name, value));
  }
  Scope scope;
  Experiment experiment;
  experiment.steps = {LaunchStep{.arguments = evaluateArguments(specs, scope, experiment)}};
  return experiment;
}

TEST(Arguments, SizesMayUseScalarsGivenLater) {
  const Experiment experiment = evaluate({"idx=i32[2*m]:iota", "m=n+1", "n=1<<3"});
  EXPECT_EQ(experiment.buffers[0].rule.count, 18U);
  EXPECT_EQ(Input<int32_t>(experiment.buffers[0])[17], 17);
}

TEST(Arguments, KeepsAllBitsOfLargeIntegers) {
  EXPECT_EQ(std::get<uint64_t>(evaluate({"seed=18446744073709551615"}).shown().namedArguments()[0].value),
            ~uint64_t{0});
  EXPECT_EQ(std::get<int64_t>(evaluate({"seed=9007199254740993"}).shown().namedArguments()[0].value), 9007199254740993);
}

TEST(Arguments, NamesWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases{{"a=float[4]", "'float' is no element type"},
                                                               {"a=f32[4]:noise", "'noise' is no fill"},
                                                               {"a=f32[4", "TYPE[COUNT]"},
                                                               {"a=f32[m]", "'m' is not a number"},
                                                               {"a=f32[-1]", "whole number"},
                                                               {"a=f32[2.5]", "whole number"},
                                                               {"a=0,5", "comma"},
                                                               {"a=texture(b)", "no buffer named 'b'"},
                                                               {"a", "NAME=VALUE"}};
  for (const auto& entry : cases) EXPECT_THAT(errorOf([&] { evaluate({entry.first}); }), HasSubstr(entry.second));
}

TEST(Fills, AreNeverZeroAndIndicesAreValid) {
  const Experiment experiment = evaluate({"x=f32[5000]", "i=i32[5000]"});
  const auto floats = Input<float>(experiment.buffers[0]).read(0, 5000);
  const auto indices = Input<int32_t>(experiment.buffers[1]).read(0, 5000);
  EXPECT_GT(std::ranges::min(floats), 0);
  EXPECT_LE(std::ranges::max(floats), 1);
  EXPECT_GE(std::ranges::min(indices), 0);
  EXPECT_THAT(std::ranges::max(indices), AllOf(::testing::Lt(5000), ::testing::Gt(4900)));
}

TEST(Fills, AnyStretchOfBytesMatchesTheWhole) {
  const Buffer buffer = evaluate({"x=f64[8]"}).buffers[0];
  std::array<std::byte, 64> whole{};
  std::array<std::byte, 21> part{};
  buffer.initialBytes(0, whole);
  buffer.initialBytes(3, part);
  EXPECT_TRUE(std::equal(part.begin(), part.end(), whole.begin() + 3));
}

TEST(Knobs, RefuseIllegalValuesWithTheLegalOnes) {
  const auto set = [](const char* assignment) {
    return errorOf([&] { settingsOf(*kernelNamed("transpose"), {assignment}); });
  };
  EXPECT_THAT(set("memory=local"), HasSubstr("global, shared"));
  EXPECT_THAT(set("tile=33"), HasSubstr("8, 16, 32"));
  EXPECT_THAT(set("padding=-1"), HasSubstr("from 0 to 32"));
  EXPECT_THAT(set("pading=1"), HasSubstr("padding"));
  EXPECT_EQ(settingsOf(*kernelNamed("transpose"), {"size=2^10", "swizzle=1"}).knobs,
            (KnobValues{{"n", 1024}, {"swizzle", 1}}));
}

TEST(Knobs, WithNoEffectDoNotChangeTheExperiment) {
  const Manifest& manifest = *kernelNamed("transpose");
  EXPECT_EQ(resolve(manifest, settingsOf(manifest, {"memory=global", "padding=5"}), defaultProfile()),
            resolve(manifest, settingsOf(manifest, {"memory=global"}), defaultProfile()));
}

TEST(DefaultSizes, DwarfTheL2AndKeepToHalfOfFreeMemory) {
  EXPECT_EQ(defaultSize(*kernelNamed("transpose"), defaultProfile()), 16384);
  for (const uint64_t l2Bytes : {uint64_t{1} << 20, defaultProfile().l2Bytes}) {
    Profile small = defaultProfile();
    small.freeBytes = 2'000'000'000;
    small.l2Bytes = l2Bytes;
    for (const auto& manifest : builtInCatalogue()) {
      const uint64_t bytes =
          instantiate(*manifest, resolve(*manifest, initialSettings(*manifest), small), small).bufferBytes();
      EXPECT_LE(bytes + l2Bytes, small.freeBytes / 2) << manifest->id;
      EXPECT_TRUE(manifest->sizeKnob()->initial != 0 || bytes >= 8 * l2Bytes) << manifest->id;
    }
  }
}

TEST(DefaultSizes, SuitTheTextureOfAnOlderCard) {
  Profile older = defaultProfile();
  older.maxTextureElements = 1 << 27;
  EXPECT_EQ(defaultSize(*kernelNamed("stencil"), older), 1 << 27);
}

ResultCheck checkCopyWithOneWrongByte(uint64_t wrong, Coverage coverage) {
  const Plan plan = planKernel("copy", {"n=3000000"});
  return checkOutput(
      plan.experiment, plan.manifest->reference(),
      [&](uint64_t offset, std::span<std::byte> out) {
        plan.experiment.buffers[plan.experiment.bufferIndex("in")].initialBytes(offset, out);
        if (wrong - offset < out.size()) out[wrong - offset] ^= std::byte{1};
      },
      coverage);
}

TEST(Check, FindsOneWrongElementAnywhere) {
  EXPECT_THAT(checkCopyWithOneWrongByte(2'345'678, Coverage::All).mismatch.value_or(""), HasSubstr("out[2345678]"));
  EXPECT_THAT(checkCopyWithOneWrongByte(2'999'999, Coverage::Sample).mismatch.value_or(""), HasSubstr("out[2999999]"));
  const ResultCheck right = checkCopyWithOneWrongByte(3'000'000, Coverage::All);
  EXPECT_FALSE(right.mismatch);
  EXPECT_EQ(right.checkedElements, 3'000'000U);
}

TEST(Fills, ALongStretchOfRandomFloatsFollowsTheRuleOfSingleElements) {
  for (const ElementType type : {ElementType::F32, ElementType::F64}) {
    const Buffer buffer{.name = "x", .rule = {.type = type, .fill = Fill::Random, .count = 1ULL << 40, .seed = 77}};
    const size_t size = elementBytes(type);
    constexpr uint64_t kFirst = (1ULL << 33) + 5;
    std::vector<std::byte> bytes(size * 10'007);
    buffer.initialBytes(kFirst * size, bytes);
    for (size_t i = 0; i < bytes.size() / size; ++i) {
      const FillRule::Bits bits = elementBits(buffer.rule, kFirst + i);
      ASSERT_EQ(std::memcmp(&bits, &bytes[i * size], size), 0) << i;
    }
  }
}

}  // namespace
}  // namespace warpdial::testing
