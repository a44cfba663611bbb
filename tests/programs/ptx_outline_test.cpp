// PTX is cut down and linked as text, and ptxas must take what comes of it.
#include <gmock/gmock.h>

#include "engine/compile/kernel.h"
#include "engine/ptx/outline.h"

namespace warpdial::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::UnorderedElementsAre;

ptx::Outline outline(std::string_view body) {
  return ptx::outlineOf(".version 8.0\n.target sm_80\n.address_size 64\n" + std::string(body));
}

CompiledKernel assembled(const ptx::Outline& module, const std::string& kernel) {
  return compileKernel({.fileName = "k.ptx", .source = module.text(), .kernel = kernel, .language = Language::Ptx}, 80);
}

template <typename Named>
std::vector<std::string> namesOf(const std::vector<Named>& all) {
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &Named::name);
  return names;
}

TEST(PtxOutline, AKernelKeepsWhatItCallsAndAllVariables) {
  const std::string_view text = R"(
.global .attribute(.managed) .u32 count[2] = {1, 2};
.func unused() { ret; }
.func (.param .b32 r) used() { { ret; } }
.visible .entry first() .maxntid 32, 1, 1 .pragma "nounroll"; { .param .b32 r; call (r), used; ret; }
.visible .entry second() { call unused; ret; }
)";
  const ptx::Module cut = assembled(ptx::cutToKernel(outline(text), "first"), "first").module;
  EXPECT_THAT(namesOf(cut.functions), ElementsAre("used", "first"));
  EXPECT_THAT(namesOf(cut.variables), ElementsAre("count"));

  const auto indirect = outline(std::string(text) + ".func through() { p: .callprototype ()_ (); ret; }");
  EXPECT_EQ(ptx::cutToKernel(indirect, "first").items.size(), 6);
}

TEST(PtxOutline, LinkingJoinsSharedNamesAndKeepsOwnOnesApart) {
  const std::array modules{outline(R"(
.extern .func far();
.extern .global .u32 shared;
.visible .global .u64 pointer = generic(shared);
.global .b8 $str[1] = {1};
.weak .func both() { ret; }
.visible .entry k() { .reg .b64 a; .loc 1 5 0
  mov.u64 a, $str; call far; call both; ret; }
.file 1 "/a.cu"
)"),
                           outline(R"(
.visible .global .u32 shared = 7;
.global .b8 $str[1] = {2};
.weak .func both() { ret; }
.visible .func far() { .reg .b64 a; .loc 1 9 0
  mov.u64 a, $str; ret; }
.file 1 "/caf\303\251.cu"
)")};
  const ptx::Module linked = assembled(ptx::link(modules), "k").module;
  EXPECT_THAT(namesOf(linked.functions), UnorderedElementsAre("k", "both", "far"));
  ASSERT_THAT(namesOf(linked.variables), ElementsAre("shared", "pointer", "$str", "$str_$_m1"));
  EXPECT_EQ(linked.variables[0].initial.at(0), std::byte{7});
  const ptx::Instruction& move = linked.findFunction("far")->instructions[0];
  EXPECT_EQ(move.operands[1].name, "$str_$_m1");
  EXPECT_EQ(linked.sourceLines.at(move.line).file, "/café.cu");
  EXPECT_EQ(linked.sourceLines.at(move.line).line, 9);
}

}  // namespace
}  // namespace warpdial::testing
