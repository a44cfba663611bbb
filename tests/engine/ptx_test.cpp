#include <random>

#include "engine/base/error.h"
#include "engine/ptx/module.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

using Kind = ptx::Operand::Kind;

constexpr std::string_view kModule = R"(
.version 9.0
.target sm_90
.address_size 64
.extern .func (.param .b32 r) vprintf (.param .b64 a, .param .b64 b);
.const .align 4 .f32 table[3] = {0f3F800000, -2.5};
.global .align 8 .u64 pointer = generic(table)+4;
.extern .shared .align 16 .b8 dynamic[];
.weak .entry k(.param .u64 .ptr .align 1 k_param_0) .maxntid 64, 2, 1
{
  .reg .pred %p<2>;
  .reg .b32 %r<3>;
  .loc 2 10 3
  .loc 1 500 1, function_name $L__info_string0+3, inlined_at 2 10 3
  shfl.sync.down.b32 %r1|%p1, %r2, 1, 31, -1;
  .loc 2 0 3
  @!%p1 ld.shared::cta.u32 %r1, [%r2+-4];  /* two
  lines */
  { .reg .b32 %r1; done: mov.b32 %r1, 0x10; bra done; }
  done: ret;
}
.file 1 "/toolkit/header.h"
.file 2 "/home/main.cu", 1, 2
.section .debug_str { $L__info_string0: .b8 95,0 }
)";

TEST(Ptx, ReadsVariablesAndTheirInitialisers) {
  const ptx::Module module = ptx::parse(kModule, "main.cu");
  ASSERT_EQ(module.variables.size(), 3U);
  EXPECT_EQ(module.variables[0].bytes, 12U);
  EXPECT_THAT(elementsOf<float>(module.variables[0].initial), ElementsAre(1, -2.5));
  EXPECT_EQ(module.variables[1].relocations.at(0).symbol, "table");
  EXPECT_EQ(module.variables[1].relocations.at(0).addend, 4U);
  EXPECT_EQ(module.variables[2].bytes, 0U);
}

TEST(Ptx, ResolvesScopesAndSourceLines) {
  const ptx::Module module = ptx::parse(kModule, "main.cu");
  ASSERT_EQ(module.functions.size(), 1U);
  const ptx::Function& kernel = module.functions[0];
  EXPECT_EQ(kernel.maxBlock, (Dim3{64, 2, 1}));
  EXPECT_EQ(kernel.parameters.at(0).alignment, 8U);
  const auto& code = kernel.instructions;
  ASSERT_EQ(code.size(), 5U);
  EXPECT_EQ(code[0].operands[0].kind, Kind::Pair);
  EXPECT_EQ(code[0].line, 10);
  EXPECT_EQ(code[1].line, 10);
  EXPECT_EQ(code[1].mnemonic(), "ld.shared::cta.u32");
  EXPECT_EQ(static_cast<int64_t>(code[1].operands[1].bits), -4);
  EXPECT_NE(code[2].operands[0].name, code[1].operands[0].name);
  EXPECT_EQ(kernel.labels.at(code[3].operands[0].name), 2U);
  EXPECT_EQ(kernel.labels.at("done"), 4U);
}

TEST(Ptx, DamagedTextIsReadOrRefusedWithItsLine) {
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text(kModule);
    for (int edit = 0; edit < 3; ++edit) text[random() % text.size()] = kModule[random() % kModule.size()];
    text.resize(round % 2 == 0 ? text.size() : random() % text.size());
    const std::string error = errorOf([&] { ptx::parse(text, "main.cu"); });
    if (error == "no error") continue;
    ++refused;
    ASSERT_THAT(error, HasSubstr("at its line"));
  }
  EXPECT_GT(refused, 1000);
}

}  // namespace
}  // namespace warpdial::testing
