// Whose build the command line's figures are of, and the PTX in a saved file.
#include "engine/compile/nvcc.h"
#include "engine/platform/files.h"
#include "tests/app/command.h"

namespace warpdial::testing {
namespace {

namespace fs = std::filesystem;

constexpr const char* kWithoutNvcc = "WARPDIAL_NVCC=/nonexistent/nvcc";

// The store takes STRIDE wavefronts as nvcc builds it, and twice that as NVRTC does.
constexpr std::string_view kTellsItsCompiler = R"(#define STRIDE 1
#ifdef __CUDACC_RTC__
#define STEP (2 * STRIDE)
#else
#define STEP STRIDE
#endif
__global__ void spread(float* out) {
  __shared__ float row[1024];
  row[threadIdx.x * STEP] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = row[0];
}
)";

class TwoBuilds : public ::testing::Test {
 protected:
  void SetUp() override {
    if (const std::string problem = errorOf(findNvcc); problem != "no error") GTEST_SKIP() << problem;
  }

  Strings command(const std::string& name, const Strings& more = {}) const {
    Strings words{name, source, "--block", "32", "--grid", "1", "--json"};
    if (name != "sweep") words.emplace_back("--no-fixes");
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  /// A setting under which nvcc is a script.
  std::string scriptedNvcc(const std::string& body) const {
    const std::string script = folder.write("nvcc", "#!/bin/sh\n" + body + '\n');
    fs::permissions(script, fs::perms::owner_all);
    return "WARPDIAL_NVCC=" + script;
  }

  static std::pair<std::string, int> buildOf(const Json& result) {
    return {result.at("compiler"), result.at("accesses").at(0).at("wavefronts")};
  }
  static std::pair<std::string, int> by(const char* compiler, int wavefronts) { return {compiler, wavefronts}; }

  TemporaryFolder folder;
  std::string source = folder.write("spread.cu", kTellsItsCompiler);
  std::string saved = folder / "spread.warpdial";
};

TEST_F(TwoBuilds, NvccIsTheDefaultForAFileAndNvrtcForTheCatalogue) {
  EXPECT_EQ(buildOf(warpdial(command("trace")).json()), by("nvcc", 1));
  EXPECT_EQ(buildOf(warpdial(command("trace", {"--compiler", "nvrtc"})).json()), by("nvrtc", 2));
  EXPECT_EQ(warpdial({"trace", "copy", "--json"}).json().at("compiler"), "nvrtc");
  EXPECT_THAT(warpdial({"trace", "copy", "--compiler", "nvcc"}).err, HasSubstr("is for a file"));
}

TEST_F(TwoBuilds, AnNvccThatIsAbsentOrBrokenIsAnErrorOnlyIfItWasAskedFor) {
  for (const auto& [setting, reason] : {std::pair<std::string, std::string>(kWithoutNvcc, "no nvcc was found"),
                                        {scriptedNvcc("echo 'cicc: not found' >&2; exit 127"), "cicc: not found"}}) {
    const Json json = warpdialUnder({setting}, command("trace")).json();
    EXPECT_EQ(buildOf(json), by("nvrtc", 2));
    EXPECT_THAT(json.at("build").get<std::string>(), HasSubstr(reason));
    const Outcome asked = warpdialUnder({setting}, command("trace", {"--compiler", "nvcc"}));
    EXPECT_EQ(asked.status, 2);
    EXPECT_THAT(asked.err, HasSubstr(reason));
    EXPECT_THAT(warpdialUnder({setting}, {"doctor"}).out,
                AllOf(::testing::ContainsRegex("nvcc +missing"), HasSubstr(reason)));
  }
}

TEST_F(TwoBuilds, WhatOnlyNvrtcBuildsKeepsItsPictureAndSaysWhy) {
  folder.write("spread.cu",
               "float twice(float x) { return 2 * x; }\n"
               "__global__ void k(float* x) { x[threadIdx.x] = twice(x[threadIdx.x]); }\n");
  const Outcome outcome = warpdial(command("trace"));
  EXPECT_EQ(outcome.json().at("compiler"), "nvrtc");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("NVRTC's build"), HasSubstr("spread.cu(2)"), HasSubstr("twice")));
}

TEST_F(TwoBuilds, ASavedFileOpensWithNvccsCountsAndTimesAndStartsNoNvcc) {
  const Json before =
      warpdial(command("sweep", {"--over", "STRIDE=1,4", "--runner", standInRunner(), "--save", saved})).json();
  EXPECT_THAT(readFile(saved, 1 << 20), Not(HasSubstr(fs::current_path().string() + "/warpdial-main")));
  const std::string spy = scriptedNvcc("touch '" + folder / "started" + "'");
  const Json after = warpdialUnder({spy}, {"sweep", saved, "--json"}).json();
  for (size_t i = 0; i < 2; ++i) {
    const Json& point = after.at("points").at(i);
    EXPECT_EQ(buildOf(point), by("nvcc", i == 0 ? 1 : 4));
    EXPECT_EQ(point.at("accesses"), before.at("points").at(i).at("accesses"));
    EXPECT_EQ(point.at("timing").at("origin"), "recorded");
    EXPECT_THAT(point.at("build").get<std::string>(), HasSubstr("as saved"));
  }
  // One point that was not saved takes the whole sweep to NVRTC, of whose build nothing was measured.
  const Outcome wider = warpdialUnder({spy}, {"sweep", saved, "--over", "STRIDE=1,8", "--json"});
  const Json first = wider.json().at("points").at(0);
  EXPECT_EQ(buildOf(first), by("nvrtc", 2));
  EXPECT_EQ(first.at("timing").at("origin"), "estimated");
  EXPECT_THAT(wider.err, HasSubstr("starts no nvcc"));
  EXPECT_EQ(warpdialUnder({spy}, {"trace", saved, "--set", "STRIDE=8", "--compiler", "nvcc"}).status, 2);
  EXPECT_FALSE(fs::exists(folder / "started"));
}

TEST_F(TwoBuilds, SavedPtxThatIsDamagedOrOfOtherSourceIsPassedOver) {
  ASSERT_EQ(warpdial(command("trace", {"--save", saved})).status, 0);
  const Json whole = Json::parse(readFile(saved, 1 << 20));
  for (const auto& [pointer, value] : {std::pair<std::string, std::string>("/file/ptx/0/text", ".version 9.0 oops"),
                                       {"/file/source", std::string(kTellsItsCompiler) + "// Edited.\n"}}) {
    Json json = whole;
    json[Json::json_pointer(pointer)] = value;
    const Outcome outcome = warpdial({"trace", folder.write("changed.warpdial", json.dump()), "--json", "--no-fixes"});
    EXPECT_EQ(buildOf(outcome.json()), by("nvrtc", 2));
    EXPECT_THAT(outcome.err, HasSubstr("PTX"));
  }
}

TEST_F(TwoBuilds, AKernelThatOnlyNvccCompilesOpensFromItsSavedFile) {
  folder.write("spread.cu", "__global__ void k(int* x) { x[threadIdx.x] = ({ int y = 3; y; }); }\n");
  const Json before = warpdial(command("trace", {"--save", saved})).json();
  const Json after = warpdialUnder({kWithoutNvcc}, {"trace", saved, "--json"}).json();
  EXPECT_EQ(after.at("compiler"), "nvcc");
  EXPECT_EQ(after.at("accesses"), before.at("accesses"));
}

}  // namespace
}  // namespace warpdial::testing
