// Programs are built, and their kernels found, with no run.
#include <gtest/gtest.h>

#include "engine/base/error.h"
#include "engine/code/program_build.h"
#include "engine/code/program_code.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

int firstStoreLine(const ProgramKernel& kernel) {
  const auto& instructions = kernel.compiled->entry().instructions;
  return std::ranges::find(instructions, "st", &ptx::Instruction::opcode)->line;
}

TEST(BuiltCode, EachKernelHasItsOwnNamesAndLines) {
  const TemporaryFolder folder;
  const std::string header = folder.write("scale.cuh", R"(#pragma once
template <int N>
__global__ void scale(float* data) {
  __shared__ float tile[N][WIDTH];
  tile[0][threadIdx.x] = N;
  __syncthreads();
  data[0] = tile[0][1];
})");
  const std::string source = folder.write("main.cu", R"(#include "scale.cuh"
__global__ void fill(int* whole) {
  *whole = 1;
}
__global__ void fill(float* real) {
  *real = 2;
}
template <typename F>
__global__ void apply(F f, int* out) {
  f(out);
}
int main() {
  scale<4><<<1, 1>>>(nullptr);
  scale<8><<<1, 1>>>(nullptr);
  apply<<<1, 1>>>([] __device__(int* p) { *p = 3; }, nullptr);
})");
  const auto executable = buildProgram({.files = {source}, .options = {"-DWIDTH=16"}, .architecture = 90},
                                       std::filesystem::path(source).parent_path());
  EXPECT_TRUE(usesStandInRuntime(executable));
  checkSimulable(executable);
  Compiler compiler;
  ProgramCode code(90, compiler);
  const uint32_t module = code.add({.object = executable, .kernels = {"_Z4fillPf"}});

  const ProgramKernel& scale = code.kernel(module, "_Z5scaleILi8EEvPf");
  EXPECT_EQ(scale.name, "scale<8>");
  EXPECT_EQ(scale.path, header);
  EXPECT_EQ(scale.compiled->header, header);
  EXPECT_EQ(firstStoreLine(scale), 5);
  ASSERT_EQ(scale.compiled->arrays.size(), 1);
  EXPECT_EQ(scale.compiled->arrays[0].extents, (std::vector<uint64_t>{8, 16}));
  EXPECT_EQ(scale.compiled->module.functions.size(), 1);

  const ProgramKernel& fill = code.kernel(module, "_Z4fillPf");
  EXPECT_EQ(fill.path, source);
  EXPECT_EQ(fill.compiled->parameters[0].name, "real");
  EXPECT_EQ(firstStoreLine(fill), 6);

  const auto& functions = code.parsed(module).functions;
  const auto lambda = std::ranges::find_if(functions, [](const auto& one) { return one.name.starts_with("_Z5apply"); });
  ASSERT_NE(lambda, functions.end());
  const ProgramKernel& apply = code.kernel(module, lambda->name);
  EXPECT_EQ(apply.compiled->parameters[1].name, "out");
  EXPECT_EQ(firstStoreLine(apply), 15);

  // The module alone gives the same kernel, whichever way an experiment asks for it.
  std::filesystem::remove(source);
  std::filesystem::remove(header);
  for (const ProgramKernel* kernel : {&scale, &fill, &apply}) {
    Program program = kernel->module;
    program.kernel = kernel->name;
    program.keepsAllKernels = false;
    const CompiledKernel again = compileKernel(program, 90);
    EXPECT_EQ(again.entryName, kernel->compiled->entryName);
    EXPECT_EQ(again.header, kernel->compiled->header);
    program.kernel = "scale<4>";
    EXPECT_THROW(compileKernel(program, 90), Error);
  }
  EXPECT_THROW(code.kernel(module, "absent"), Error);
  EXPECT_THROW(code.parsed(module + 1), Error);
}

TEST(BuiltCode, AScriptsKernelStandsOnItsPythonLines) {
  const TemporaryFolder folder;
  const std::string script = folder.write("add.py", "import triton\n\ndef add(out):\n    tl.store(out, 1)\n");
  const std::string ptx = R"(.version 9.9
.target sm_80
.address_size 64
.visible .entry add(.param .u64 .ptr .global .align 1 add_param_0)
.reqntid 128
{
  .reg .b64 %rd<2>;
  .loc 1 3 0
  ld.param.b64 %rd1, [add_param_0];
  .loc 1 4 4
  st.global.b32 [%rd1], 1;
  ret;
}
.file 1 ")" + script + "\"\n";
  Compiler compiler;
  ProgramCode code(80, compiler);
  const ProgramKernel& kernel = code.kernel(code.addScriptKernel(ptx, script, "Triton 3.6.0"), "add");
  EXPECT_EQ(kernel.module.language, Language::Python);
  EXPECT_EQ(kernel.compiled->compilerName, "Triton 3.6.0");
  EXPECT_EQ(firstStoreLine(kernel), 4);
  EXPECT_TRUE(kernel.compiled->entry().parameters[0].isPointer);
  EXPECT_EQ(kernel.module.savedPtx.at(0).text->bytes.find(script), std::string::npos);

  const ProgramKernel& typed = code.kernel(code.addScriptKernel(ptx, "<stdin>", "Triton 3.6.0"), "add");
  EXPECT_EQ(typed.module.language, Language::Ptx);
  EXPECT_EQ(firstStoreLine(typed), 11);
  EXPECT_EQ(typed.compiled->module.sourceLines.at(11).file, script);
  EXPECT_EQ(typed.compiled->module.sourceLines.at(11).line, 4);
}

}  // namespace
}  // namespace warpdial::testing
