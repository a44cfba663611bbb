// Programs of several files, Makefiles, and what is said of a program that cannot be built.
#include <gmock/gmock.h>

#include "engine/base/encoding.h"
#include "engine/code/build_errors.h"
#include "engine/code/nvcc_driver.h"
#include "engine/code/program_build.h"
#include "engine/code/program_code.h"
#include "engine/compile/diagnostics.h"
#include "engine/compile/nvcc.h"
#include "engine/platform/files.h"
#include "tests/programs/exec.h"

namespace warpdial::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

Outcome warpdialIn(const TemporaryFolder& folder, const Strings& arguments) {
  return warpdialUnder({}, arguments, folder / "");
}

TEST(Building, AnOldMakefileWorksAndStaticKernelsStayApart) {
  const TemporaryFolder folder;
  folder.write("value.h", "#define VALUE 20\n");
  folder.write("one.cu", R"(static __global__ void put(int* first) { *first = 1; }
extern "C" void one(int* p) { put<<<1, 1>>>(p); })");
  folder.write("two.cu", R"(#include "value.h"
static __global__ void put(int* second) {
  *second += VALUE;
}
extern "C" void two(int* p) {
  put<<<1, 2000>>>(p);
  put<<<1, 1>>>(p);
})");
  folder.write("main.c", R"(#include <cuda_runtime.h>
#include <stdio.h>
void one(int*), two(int*);
int main(void) {
  int *p, value[2];
  cudaMalloc((void**)&p, 4);
  one(p);
  two(p);
  cudaMemcpy(value, p, 4, cudaMemcpyDeviceToHost);
  printf("%d\n", value[0]);
  cudaMemcpy(value, p, 8, cudaMemcpyDeviceToHost);
})");
  folder.write("Makefile", R"(app: main.o libboth.a
	$(NVCC) main.o -o $@ -L. -lboth -L/usr/local/cuda/lib64 -lcudart -lcublas -lglut -Xlinker --gc-sections -Wl,--as-needed -pthread
libboth.a: one.o two.o
	ar rc $@ $^
main.o: main.c
	$(NVCC) -c -O2 $<
%.o: %.cu
	$(NVCC) -O3 -G -gencode arch=compute_35,code=sm_35 -gencode=arch=compute_120,code=sm_120 -MMD -Xcompiler -Wall -c $< -o $@
)");
  const std::string nvcc = "NVCC='" + QCoreApplication::applicationDirPath().toStdString() + "/warpdial' nvcc";
  const Outcome make = runProgram("make", {nvcc}, folder / "");
  ASSERT_EQ(make.status, 0) << make.err;
  EXPECT_THAT(readFile(folder / "two.d", 1 << 20), AllOf(HasSubstr("value.h"), Not(HasSubstr("carrier"))));
  std::filesystem::remove(folder / "two.cu");

  const Outcome run = warpdialIn(folder, {"exec", "--json", "--device", "h100", "./app"});
  ASSERT_EQ(run.status, 1) << run.err;
  const Json json = run.json();
  EXPECT_EQ(json["stdout"], "21\n") << run.err;
  EXPECT_EQ(json["launches"][0]["accesses"][0]["buffer"], "first");
  EXPECT_EQ(json["launches"].back()["accesses"][0]["buffer"], "second");
  EXPECT_EQ(json["launches"].back()["accesses"][0]["line"], 3);
  std::vector<Json> lines;
  for (const Json& finding : json["findings"]) lines.push_back(finding["lines"][0]);
  EXPECT_THAT(lines, ::testing::UnorderedElementsAre(6, 11));

  // A GPU tells only a kernel's name.
  Compiler compiler;
  ProgramCode code(90, compiler);
  EXPECT_THAT([&] { code.add({.object = folder / "app", .kernels = {"_Z3putPi"}}); },
              ThrowsMessage<Error>(HasSubstr("several different kernels called put")));

  const auto libraries = std::filesystem::weakly_canonical(findNvcc().path).parent_path().parent_path() / "lib";
  for (const auto& [runtime, words] : {std::pair("libcudart_static.a", "has NVIDIA's runtime built in"),
                                       {"libcudart.so.13", "is linked with NVIDIA's runtime"}}) {
    if (!std::filesystem::exists(libraries / runtime)) continue;
    ASSERT_EQ(runProgram("g++", {"main.o", "libboth.a", libraries / runtime, "-o", "real"}, folder / "").status, 0);
    const Outcome refused = warpdialIn(folder, {"exec", "--device", "h100", "./real"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, AllOf(HasSubstr(words), HasSubstr("warpdial nvcc")));
  }
}

TEST(Building, DeviceCodeIsLinkedAcrossFiles) {
  const TemporaryFolder folder;

  folder.write("main.cu", R"(#include <cstdio>
extern __device__ int base;
__device__ int twice(int);
__global__ void show(int* out) {
  *out = twice(base);
  printf("main %d\n", *out);
}
void bump();
int main() {
  int* out;
  cudaMalloc(&out, 4);
  bump();
  show<<<1, 1>>>(out);
  cudaDeviceSynchronize();
})");
  folder.write("far.cu", R"(#include <cstdio>
__device__ int base = 20;
__device__ int twice(int x) { return 2 * x; }
static __global__ void add() { printf("far %d\n", ++base); }
void bump() { add<<<1, 1>>>(); })");
  const Outcome run = warpdialIn(folder, {"exec", "--json", "--device", "h100", "main.cu", "far.cu"});
  ASSERT_EQ(run.status, 0) << run.err;
  const Json json = run.json();
  EXPECT_EQ(json["stdout"], "far 21\nmain 42\n");
  EXPECT_THAT(json["notes"].dump(), HasSubstr("added -rdc=true."));
  EXPECT_EQ(json["launches"][0]["kernel"], "add");
  EXPECT_EQ(json["launches"][0]["accesses"][0]["line"], 4);
  EXPECT_EQ(json["launches"][1]["accesses"][0]["line"], 5);
}

TEST(Building, AnEditedTextInAnAwkwardFolderFindsItsHeader) {
  const TemporaryFolder folder;
  const std::string name = "it's \"my\" $HOME, café";
  std::filesystem::create_directory(folder / name);
  const std::string header = folder.write(
      name + "/k.cuh", "\xFF\xFE" + encodeText("\r\n__global__ void k(int* p) { *p = 1; }\r\n", "UTF-16LE"));
  const std::string source = folder.write(name + "/my main.cu", "not saved yet");
  ProgramBuild build{.files = {source}, .architecture = 80};
  build.edited[source] = "#include \"k.cuh\"\nint\u00A0main() {}\n";
  const auto executable = buildProgram(build, folder / "");
  Compiler compiler;
  ProgramCode code(80, compiler);
  const ProgramKernel& kernel = code.kernel(code.add({.object = executable, .kernels = {"_Z1kPi"}}), "_Z1kPi");
  EXPECT_EQ(kernel.path, header);
  EXPECT_EQ(kernel.module.source, "#include \"k.cuh\"\nint main() {}\n");
  EXPECT_EQ(kernel.compiled->entry().instructions.back().line, 2);
  EXPECT_THAT([&] { ProgramCode(75, compiler).add({.object = executable, .kernels = {"_Z1kPi"}}); },
              ThrowsMessage<Error>(HasSubstr("build it with -arch=sm_75")));

  build.edited[source] = "int main() {\n  cudaThreadSynchronize();\n  return cudaDeviceProp().clockRate;\n}\n";
  if (findNvcc().version.starts_with("12.")) return;
  try {
    buildProgram(build, folder / "");
    ADD_FAILURE() << "it was built";
  } catch (const CompileError& error) {
    EXPECT_THAT(error.what(), AllOf(HasSubstr("use cudaDeviceSynchronize"), HasSubstr("cudaDevAttrClockRate")));
    ASSERT_EQ(error.inFile(source).size(), 2) << error.what();
    EXPECT_EQ(error.inFile(source)[1].line, 3);
  }
}

TEST(Building, AHeaderIsFoundElsewhereInTheProject) {
  const TemporaryFolder folder;
  std::filesystem::create_directory(folder / "include");
  folder.write("include/answer.h", "#define ANSWER 0\n");
  std::string note;
  ProgramBuild build{.files = {folder.write("main.c", "#include <answer.h>\nint main() { return ANSWER; }")}};
  build.architecture = 90;
  build.addNote = [&](std::string text) { note = std::move(text); };
  EXPECT_TRUE(std::filesystem::exists(buildProgram(build, folder / "")));
  EXPECT_THAT(note, HasSubstr("added -I" + folder / "include"));
}

TEST(Building, WhatIsLackedIsNamed) {
  const TemporaryFolder folder;
  const auto refusal = [&](std::string_view source) {
    const Outcome run = warpdial({"nvcc", folder.write("p.c", source), "-lcublas", "-lcuda", "-o", folder / "p"});
    EXPECT_EQ(run.status, 2);
    return run.err;
  };
  EXPECT_THAT(refusal("int cublasCreate_v2(), cuModuleLoad(), curandGenerate(), glutInit();\n"
                      "int main() { return cublasCreate_v2() + cuModuleLoad() + curandGenerate() + glutInit(); }"),
              AllOf(HasSubstr("cuBLAS (cublasCreate)"), HasSubstr("the driver API (cuModuleLoad)"),
                    HasSubstr("cuRAND's host API (curandGenerate)"), HasSubstr("OpenGL (glutInit)")));
  EXPECT_THAT(refusal("int cudaHomework(); int main() { return cudaHomework(); }"),
              AllOf(HasSubstr("cudaHomework"), HasSubstr("Name all of the program's source files")));
  EXPECT_THAT(refusal("int x;"), HasSubstr("has no main function"));
  EXPECT_THAT(refusal("#include \"mine.h\""), HasSubstr("Name the folder of mine.h with -I"));
  EXPECT_THAT([] { failToCompileFile("p.cu", "p.cu:1:10: fatal error: cufft.h: No such file or directory", true); },
              ThrowsMessage<Error>(HasSubstr("cuFFT (cufft.h)")));
  for (const char* name : {"cudart_static", "cublasLt", "GLEW", ":libcudart.so.13"}) EXPECT_TRUE(isGpuLibrary(name));
  for (const char* name : {"cudautils", "m", "GLib"}) EXPECT_FALSE(isGpuLibrary(name)) << name;
}

TEST(Building, NvccsArgumentsAreReadInEverySpelling) {
  const TemporaryFolder folder;
  const NvccArguments arguments({"-Ia", "--include-path=b,c", "-I", "d", "-lineinfo", "-lib", "-lm", "-Xcompiler", "-o",
                                 "x.cu", "--options-file", folder.write("more", "-I\"e f\" -DN=1\n--output-file y")});
  EXPECT_THAT(arguments.items("I"), ElementsAre("a", "b", "c", "d", "e f"));
  EXPECT_THAT(arguments.items("l"), ElementsAre("m"));
  EXPECT_THAT(arguments.files, ElementsAre("x.cu"));
  EXPECT_EQ(arguments.value("o"), "y");
  EXPECT_THAT([] { NvccArguments({"x.cu", "-o"}); }, ThrowsMessage<Error>(HasSubstr("-o needs a value")));

  const auto commandFor = [](Strings words) {
    words.emplace_back("-ptx");
    return plainNvccCommand({.arguments = NvccArguments(words), .architecture = 90}).value();
  };
  EXPECT_THAT(commandFor({}), Contains("-arch=sm_90"));
  EXPECT_THAT(commandFor({"-arch", "native"}), Contains("-arch=sm_90"));
  EXPECT_THAT(commandFor({"-arch=sm_100"}), Contains("-arch=sm_90"));
  EXPECT_THAT(commandFor({"-gencode", "arch=compute_90a,code=sm_90a"}), Contains("-arch=sm_90a"));
  EXPECT_THAT(commandFor({"-gencode=arch=compute_80,code=[sm_80,compute_80]", "--gpu-architecture=sm_86"}),
              Contains("-arch=sm_86"));
  EXPECT_THAT(warpdial({"nvcc", "--version"}).out, HasSubstr("release " + findNvcc().version));
}

TEST(Building, APtxFilesAccessesHaveTheirSourceLines) {
  const TemporaryFolder folder;
  const Json json = warpdial({"trace", "--json", "--block", "32", "--grid", "1", folder.write("k.ptx", R"(.version 8.0
.target sm_80
.address_size 64
.visible .entry k(.param .u64 .ptr .global .align 4 out) {
  .reg .b64 a, b;
  ld.param.b64 a, [out];
  mad.wide.u32 b, 4, 2, a;
  .loc 1 42 3
  st.global.b32 [b], 1;
  ret;
}
.file 1 "/nowhere/k.py"
)")})
                        .json();
  const Json& access = json["accesses"].at(0);
  EXPECT_EQ(access["line"], 9);
  EXPECT_EQ(access["source_file"], "/nowhere/k.py");
  EXPECT_EQ(access["source_line"], 42);
  EXPECT_EQ(json["buffers"].size(), 1);
}

}  // namespace
}  // namespace warpdial::testing
