// The tracer's arithmetic against the stored answers of an H100. See docs/arithmetic.md.
#include <set>

#include "engine/trace/builder.h"
#include "tests/support/arithmetic_answers.h"
#include "tests/support/arithmetic_inputs.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

TEST(Arithmetic, EveryFormGivesTheAnswersOfAnH100) {
  const Answers answers = Answers::stored();
  ASSERT_EQ(answers.candidates, Answers::hashOf(candidateForms())) << "forms.txt has changed, so renew the answers";
  ASSERT_GT(answers.forms.size(), 4000U);
  for (const Forms& batch : inBatches(answers.forms)) {
    const std::vector<FormResults> traced = FormKernel(batch).trace();
    for (size_t i = 0; i < batch.size(); ++i) {
      if (const auto difference = differenceFromSummary(batch[i], traced[i], answers.summaries.at(batch[i])))
        ADD_FAILURE() << batch[i] << ": " << *difference;
    }
  }
}

TEST(Arithmetic, EveryOpcodeThatComputesHasAForm) {
  std::set<std::string, std::less<>> covered{"wgmma"};  // Its forms are in product_trials.cpp.
  for (const std::string& form : Answers::stored().forms) {
    for (const std::string_view instruction : split(form, ';'))
      covered.emplace(instruction.substr(0, instruction.find('.')));
  }
  for (const auto family :
       {trace::integerInstructions, trace::floatInstructions, trace::bitInstructions, trace::compareInstructions,
        trace::convertInstructions, trace::videoInstructions, trace::atomicInstructions, trace::matrixInstructions}) {
    for (const auto& [opcode, decode] : family()) EXPECT_TRUE(covered.contains(opcode)) << opcode;
  }
}

TEST(Arithmetic, OneWrongResultIsNoticed) {
  const Answers answers = Answers::stored();
  constexpr unsigned kThreadWithOne = 133;  // Its first input is 1.0, and it is among the samples.
  const auto noticed = [&](const std::string& form, uint64_t error) {
    FormResults results = FormKernel({form}).trace()[0];
    results[kThreadWithOne] += error;
    return differenceFromSummary(form, results, answers.summaries.at(form)).has_value();
  };
  EXPECT_TRUE(noticed("add.rn.f64 out.f64, in.f64, in.f64", 1));
  EXPECT_FALSE(noticed("ex2.approx.f32 out.f32, in.f32", 1));
  EXPECT_TRUE(noticed("ex2.approx.f32 out.f32, in.f32", 4));
}

TEST(Arithmetic, AnyTwoOperandsTakeEveryPairOfEdges) {
  constexpr size_t kOperandPairs = size_t{41} * 41;
  const auto second = arithmeticInputs("f64", 1);
  for (const unsigned position : {0, 2, 3}) {
    const auto other = arithmeticInputs("f64", position);
    std::set<std::pair<uint64_t, uint64_t>> pairs;
    for (size_t thread = 0; thread < kOperandPairs; ++thread) pairs.emplace(other[thread], second[thread]);
    EXPECT_EQ(pairs.size(), kOperandPairs);
  }
}

TEST(Arithmetic, ARoundingThatTheManualLacksIsRefused) {
  EXPECT_THAT(errorOf([] { FormKernel({"fma.rz.bf16 out.bf16, in.bf16, in.bf16, in.bf16"}).trace(); }),
              HasSubstr("round only to nearest"));
}

}  // namespace
}  // namespace warpdial::testing
