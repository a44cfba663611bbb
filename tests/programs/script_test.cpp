// Triton scripts under `warpdial exec`. scripts/test installs the two Pythons that these need.
#include "engine/platform/files.h"
#include "tests/programs/exec.h"

namespace warpdial::testing {
namespace {

std::string pythonWith(const std::string& library) {
  return QCoreApplication::applicationDirPath().toStdString() + "/../python/" + library + "/bin/python";
}

Json execScript(const std::string& path, const std::string& library, Strings options = {}) {
  options.insert(options.begin(), {"exec", "--json", "--device", "h100", "--python", pythonWith(library), path});
  const std::string cache = QCoreApplication::applicationDirPath().toStdString() + "/../test-cache/triton";
  const auto run = warpdialUnder({"TRITON_CACHE_DIR=" + cache, "TRITON_DEFAULT_FP_FUSION=1"}, options);
  Json json{{"stdout", ""}, {"launches", Json::array()}};
  if (!run.out.empty()) json.update(run.json());
  json.update({{"status", run.status}, {"errors", run.err}});
  return json;
}

Strings kernelsOf(const Json& run) {
  Strings names;
  for (const Json& launch : run["launches"]) names.push_back(launch["kernel"]);
  return names;
}

/// For each launch, its findings that are no mere advice, as "race:11".
Strings faultOfEachLaunch(const Json& run) {
  Strings launches;
  for (const Json& launch : run["launches"]) {
    std::string& faults = launches.emplace_back();
    for (const Json& finding : launch["findings"]) {
      if (finding["severity"] != "advice")
        faults += fmt::format("{}:{}", finding["kind"].get<std::string>(), finding.at("lines").at(0).dump());
    }
  }
  return launches;
}

std::set<std::string> sharedLinesOf(const Json& launch) {
  std::set<std::string> lines;
  for (const Json& access : launch["accesses"]) {
    if (access["space"] == "shared") lines.insert(access["line"].dump());
  }
  return lines;
}

class Script : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(pythonWith("numpy"))) GTEST_SKIP() << "Triton is not installed";
  }
};

TEST_F(Script, RunsOnNumpyArraysAndListsNoTrialOfTheAutotuner) {
  const Json run = execScript(dataPath("scripts/arrays.py"), "numpy", {"--", "a b", "-c"});
  ASSERT_EQ(run["status"], 0) << run["errors"];
  EXPECT_THAT(run["stdout"].get<std::string>(),
              ::testing::MatchesRegex("__main__ \\['a b', '-c'\\] False\n(pid [^\n]* wide: 41\n){32}passed\n"));
  EXPECT_THAT(kernelsOf(run), ElementsAre("scale", "scale", "store_then_load", "keep_scalars", "add_up", "scale"));
  EXPECT_EQ(run["verdict"], "clean");
  EXPECT_THAT(run["notes"].dump(), AllOf(HasSubstr("do_bench"), HasSubstr("autotune")));
}

TEST_F(Script, FindsFaultsOnItsLinesAndShowsOnlyItsOwnTraceback) {
  const Json run = execScript(dataPath("scripts/faults.py"), "numpy");
  EXPECT_EQ(run["status"], 1);
  ASSERT_THAT(kernelsOf(run), ElementsAre("add_up", "fill", "fill", "insist")) << run["errors"];
  EXPECT_THAT(faultOfEachLaunch(run), ElementsAre("race:11", "", "out-of-bounds:16", "trap:21"));
  const Json& launches = run["launches"];
  EXPECT_THAT(launches[0]["findings"][0]["message"].get<std::string>(), HasSubstr("tl.atomic_add"));
  EXPECT_THAT(launches[2]["findings"][0]["message"].get<std::string>(), HasSubstr("output[132]"));
  EXPECT_EQ(launches[3]["caller"]["line"], 29);
  // tl.sum goes through shared memory, in Triton's own source.
  EXPECT_THAT(sharedLinesOf(launches[0]), ElementsAre("10"));
  EXPECT_THAT(run["errors"].get<std::string>(),
              AllOf(HasSubstr("faults.py\", line 29"), HasSubstr("device-side assert triggered"),
                    Not(HasSubstr("warpdial/script"))));
  EXPECT_THAT(run["stdout"].get<std::string>(), Not(HasSubstr("unreached")));
}

TEST_F(Script, DoesNotBlameSpareThreadsAndFindsTheLinesOfACopy) {
  const auto faults = ElementsAre("", "", "", "race:27", "race:32", "", "");
  EXPECT_THAT(faultOfEachLaunch(execScript(dataPath("scripts/in_place.py"), "numpy")), faults);

  // Triton's cache now has these kernels, with the other file's path.
  const TemporaryFolder folder;
  const std::string text = replaceAll(readFile(dataPath("scripts/in_place.py"), 1 << 20), "\n", "\r\n");
  const Json copy = execScript(folder.write("é x.py", "\xEF\xBB\xBF" + text), "numpy");
  EXPECT_THAT(faultOfEachLaunch(copy), faults) << copy["errors"];
  EXPECT_THAT(copy["launches"][0]["file"].get<std::string>(), ::testing::EndsWith("é x.py"));
}

TEST_F(Script, EvaluatesTheGridAndTheHeuristicsAgainAtOtherKnobs) {
  const Json run = execScript(dataPath("scripts/knobs.py"), "numpy", {"--set", "BLOCK=256", "--set", "num_warps=2"});
  ASSERT_EQ(run["status"], 0) << run["errors"];
  EXPECT_EQ(run["stdout"], "1280.0\n");
  const Json& launch = run["launches"][0];
  EXPECT_EQ(launch["knobs"], (Json{{"BLOCK", 256}, {"num_stages", 3}, {"num_warps", 2}}));
  EXPECT_EQ(launch["launch"]["grid"][0], 3);
  EXPECT_EQ(launch["launch"]["block"][0], 64);

  const Json misspelt = execScript(dataPath("scripts/knobs.py"), "numpy", {"--set", "BLOK=256"});
  EXPECT_EQ(misspelt["status"], 2);
  EXPECT_THAT(misspelt["message"].get<std::string>(), HasSubstr("named BLOK. Its knobs are BLOCK"));
}

TEST_F(Script, KeepsALaunchWhoseKnobsMoveWithNoPython) {
  const TemporaryFolder folder;
  const std::string saved = folder / "run.warpdial";
  ASSERT_EQ(execScript(dataPath("scripts/knobs.py"), "numpy", {"--save", saved})["status"], 0);
  const auto traced = warpdial({"trace", saved, "--launch", "0", "--set", "BLOCK=256", "--all-blocks", "--json"});
  ASSERT_EQ(traced.status, 0) << traced.err;
  EXPECT_EQ(traced.json()["launch"]["grid"][0], 3);
  EXPECT_EQ(traced.json()["verdict"], "clean");
  EXPECT_EQ(traced.json()["accesses"][0]["line"], 13);
}

TEST_F(Script, MultipliesWithHoppersInstructions) {
  const Json run = execScript(dataPath("scripts/product.py"), "numpy");
  EXPECT_EQ(run["stdout"], "True\nTrue\n") << run["errors"];
  EXPECT_EQ(run["verdict"], "clean");
  EXPECT_THAT(run["device"].get<std::string>(), HasSubstr("H100"));
  EXPECT_THAT(run["notes"].dump(), HasSubstr("triton.set_allocator"));
}

TEST_F(Script, NamesWhatKeepsItFromRunning) {
  const TemporaryFolder folder;
  const auto refusalOf = [](const Json& run) {
    EXPECT_EQ(run["status"], 2);
    return run.dump();
  };
  const std::string hiding = "import sys\nsys.path[:] = [p for p in sys.path if 'site-packages' not in p]\n";
  EXPECT_THAT(refusalOf(execScript(folder.write("none.py", hiding + "import triton\n"), "numpy")),
              HasSubstr("pip install triton"));
  folder.write("triton.py", "__version__ = '3.1.0'\n");
  const std::string script = folder.write("old.py", "import triton\n");
  EXPECT_THAT(refusalOf(execScript(script, "numpy")), HasSubstr("has Triton 3.1.0, and Warpdial needs 3.6"));
  EXPECT_THAT(refusalOf(execScript(script, "numpy", {"--set", "num_warps=3"})), HasSubstr("num_warps must be"));
  EXPECT_THAT(refusalOf(execScript(script, "missing")), HasSubstr("no such file"));
}

TEST(TorchScript, ThatIsWrittenForAGpuRunsUnchanged) {
  if (!std::filesystem::exists(pythonWith("torch"))) GTEST_SKIP() << "PyTorch is not installed";
  const Json run = execScript(dataPath("scripts/tensors.py"), "torch");
  ASSERT_EQ(run["stdout"], "passed\n") << run["errors"];
  EXPECT_THAT(faultOfEachLaunch(run), ElementsAre("", "", "", "", "", "", "", "", "", "", "uninitialized:18"));
  EXPECT_THAT(run["launches"].back()["findings"].dump(), HasSubstr("torch.empty"));
  EXPECT_THAT(sharedLinesOf(run["launches"][9]), ElementsAre("36"));
}

}  // namespace
}  // namespace warpdial::testing
