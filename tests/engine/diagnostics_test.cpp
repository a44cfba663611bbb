// The compilers' errors as values, and the macros that the preprocessor takes the compiler to have.
#include "engine/compile/diagnostics.h"

#include "engine/plan/compiler.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

using DiagnosticKind = Diagnostic::Kind;

std::vector<Diagnostic> errorsOf(const Program& program) {
  try {
    sharedCompiler().get(program, 90);
  } catch (const CompileError& error) {
    return error.diagnostics();
  }
  return {};
}

auto isError(const std::string& file, int line, DiagnosticKind kind, const std::string& name) {
  return AllOf(Field(&Diagnostic::file, file), Field(&Diagnostic::line, line), Field(&Diagnostic::kind, kind),
               Field(&Diagnostic::name, name));
}

TEST(Diagnostics, ComeFromTheRunnerWithTheirFileLineKindAndName) {
  const Program program{
      .fileName = "my (1): error.cu",
      .source = "#include \"own.h\"\n#include \"gone.h\"\n__global__ void k(int* p) {\n  *p = f() + oops;\n}\n",
      .includeDirectories = {"/project"},
      .headers = {{"/project/own.h", "\n__device__ int f() { return lost; }\n"}},
      .isolated = true};
  EXPECT_THAT(errorsOf(program), AllOf(Contains(isError("/project/own.h", 2, DiagnosticKind::UndefinedName, "lost")),
                                       Contains(isError(program.fileName, 4, DiagnosticKind::UndefinedName, "oops")),
                                       Contains(isError("", 0, DiagnosticKind::MissingHeader, "gone.h"))));
}

TEST(Diagnostics, ComeFromPtxasToo) {
  const Program unlinked{.fileName = "k.cu",
                         .source = "__device__ int f();\n__global__ void k(int* p) { *p = f(); }\n"};
  EXPECT_THAT(errorsOf(unlinked), Contains(isError("", 0, DiagnosticKind::UnresolvedFunction, "_Z1fv")));
  const Program ptx{.fileName = "k.ptx",
                    .source = ".version 8.0\n.target sm_75\n.entry k() {\n  nonsense.u32;\n}\n",
                    .language = Language::Ptx};
  EXPECT_THAT(errorsOf(ptx), Contains(AllOf(Field(&Diagnostic::file, "k.ptx"), Field(&Diagnostic::line, 4))));
}

TEST(Diagnostics, TheQuotedSourceIsNotTakenForAMessage) {
  const auto errors = parseDiagnostics(
      "k.cu(2): error: expected a \";\"\n    puts(\"a.cu(7): error: x is undefined\")\n    ^\n\n1 error detected.\n");
  EXPECT_THAT(errors, ElementsAre(AllOf(Field(&Diagnostic::line, 2), Field(&Diagnostic::kind, DiagnosticKind::Other))));
}

TEST(PredefinedMacros, AreThoseOfTheCompiler) {
  for (const CompilerFlags flags : {CompilerFlags{.standard = 11}, CompilerFlags{.standard = 14, .fastMath = true},
                                    CompilerFlags(), CompilerFlags{.standard = 20, .archSpecific = true}}) {
    std::string source;
    for (const auto& [name, value] : source::predefinedMacros(flags, targetFor(90))) {
      // Extracting a kernel renames __NVCC__, and the feature macros' dates differ between versions of NVRTC.
      if (name.starts_with("__cpp_")) {
        source += fmt::format("static_assert({0} > 0, \"{0}\");\n", name);
      } else if (name != "__NVCC__") {
        source += fmt::format("static_assert({0} == {1}, \"{0}\");\n", name, value);
      }
    }
    EXPECT_EQ(errorOf([&] { runNvrtc({.source = source, .flags = flags}, 90); }), "no error");
  }
}

TEST(PredefinedMacros, ALiveBranchIsNotBlanked) {
  FileRequest request = requestOf(R"(#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
__device__ int arch() { return 90; }
#else
__device__ int arch() { return 0; }
#endif
#if __cplusplus >= 202002L && defined(__cpp_concepts)
__device__ int year() { return 2000; }
#else
__device__ int year() { return 1000; }
#endif
__global__ void k(int* out) { *out = arch() + year(); })",
                                  "k", {"block=1", "grid=1", "out=i32[1]"});
  EXPECT_THAT(tracedOutput<int>(planFile(request)), ElementsAre(1000));
  request.program.flags = {.standard = 20, .archSpecific = true};
  EXPECT_THAT(tracedOutput<int>(planFile(request)), ElementsAre(2090));
}

TEST(Identity, FollowsAnArraysContentsAndTheArchitecture) {
  const auto identity = [](const std::string& values, bool archSpecific) {
    FileRequest request{.program = {.flags = {.archSpecific = archSpecific}}};
    request.set(parseArgument("in", "in.npy", [&](const std::string& /*path*/) {
      return NpyArray{.type = ElementType::U8, .bytes = values};
    }));
    return request.identity({});
  };
  EXPECT_EQ(identity("abc", false), identity("abc", false));
  EXPECT_NE(identity("abc", false), identity("abd", false));
  EXPECT_NE(identity("abc", false), identity("abc", true));
}

}  // namespace

}  // namespace warpdial::testing
