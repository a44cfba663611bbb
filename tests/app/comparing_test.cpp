// Kernels against each other, results against a baseline, and outputs against inputs.
#include "engine/experiment/npy.h"
#include "engine/platform/files.h"
#include "tests/app/command.h"

namespace warpdial::testing {
namespace {

constexpr std::string_view kRivals = R"(#include "index.inc"
#define STEP 1
__global__ void scattered(float* out, const float* in, int n) { int i = I % 1024 * (n / 1024) + I / 1024; out[i] = 2 * in[i]; }
__global__ void plain(float* to, const float* from, int n) { to[I] = from[I] + from[I]; }
template <int A, int B>
__global__ void scaled(float* out, const float* in, int n, float by) { if (I % STEP == 0) out[I] = A * B * by * in[I]; }
__global__ void positive(float* out, const float* in, int n) { out[I] = 2 * fabsf(in[I]); }
)";

class Rivals : public ::testing::Test {
 protected:
  Outcome on(const std::string& command, const Strings& more) const {
    Strings all{command, path, "--block", "256", "--grid", "n/block.x", "--arg", "n=65536", "--device", "h100"};
    all.insert(all.end(), more.begin(), more.end());
    return warpdial(all);
  }
  static Strings column(const Json& points, const std::string& pointer) {
    Strings cells;
    for (const Json& point : points) cells.push_back(Json(point.at(Json::json_pointer(pointer))).dump());
    for (std::string& cell : cells) std::erase(cell, '"');
    return cells;
  }

  TemporaryFolder folder;
  std::string header = folder.write("index.inc", "#define I (blockIdx.x * blockDim.x + threadIdx.x)\n");
  std::string path = folder.write("rivals.cu", kRivals);
};

TEST_F(Rivals, ASweepRanksThemByTimeAndSaysWhichAgree) {
  const Outcome outcome =
      on("sweep", {"--over", "kernel=scattered,plain,positive", "--json", "--csv", folder / "t.csv"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json points = outcome.json().at("points");
  EXPECT_EQ(column(points, "/kernel").back(), "scattered");
  std::map<std::string, Json> byName;
  for (const Json& point : points) byName[point.at("kernel")] = point;
  EXPECT_EQ(byName["plain"].at("rank"), 1);
  EXPECT_EQ(byName["plain"].at("output"), "same");
  EXPECT_EQ(byName["plain"].at("counts").at("sectors"), 2 * 65536 * 4 / 32);
  EXPECT_EQ(byName["scattered"].at("counts").at("sectors"), 2 * 65536);
  EXPECT_EQ(byName["scattered"].at("output"), "reference");
  EXPECT_TRUE(byName["positive"].at("rank").is_null());
  EXPECT_THAT(byName["positive"].at("difference").get<std::string>(), HasSubstr("'signed'"));
  const std::string csv = readFile(folder / "t.csv", 1 << 20);
  EXPECT_THAT(split(trim(csv), '\n'), AllOf(SizeIs(4), Contains(::testing::StartsWith("scattered,2,"))));
}

TEST_F(Rivals, EachTakesTheKnobsAndArgumentsThatItHasAndEachSizeIsRankedByItself) {
  const Outcome outcome = on("sweep", {"--over", "n=2048,1024", "--over", "kernel=plain,scaled<2, 2>", "--over",
                                       "STEP=1,2", "--arg", "by=0.5", "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json points = outcome.json().at("points");
  EXPECT_THAT(column(points, "/launch/grid/0"), ElementsAre("8", "8", "8", "8", "4", "4", "4", "4"));
  EXPECT_EQ(std::ranges::count(column(points, "/rank"), "1"), 2);
  for (const Json& point : points) {
    const bool skips = point.at("values").at("kernel") != "plain" && point.at("values").at("STEP") == 2;
    EXPECT_EQ(point.at("output_differs"), skips) << point.at("values");
  }
  EXPECT_THAT(on("sweep", {"--over", "kernel=plain,lost"}).err, HasSubstr("no kernel 'lost'"));
}

TEST_F(Rivals, OneCanBePinned) {
  const Json pin = on("run", {"--kernel", "plain", "--pin", "kernel=scattered", "--json"}).json().at("pin");
  EXPECT_GT(pin.at("speed_ratio"), 1);
  EXPECT_THAT(pin.at("message").get<std::string>(), HasSubstr("kernel scattered → plain"));
  EXPECT_THAT(column(pin.at("points"), "/output"), ElementsAre("reference", "same"));
  EXPECT_THAT(on("run", {"--kernel", "plain", "--pin", "kernel=positive", "--arg", "from=f32[n]:random"}).out,
              Not(HasSubstr("differs")));
  EXPECT_THAT(on("run", {"--kernel", "plain", "--pin", "kernel=positive"}).out,
              HasSubstr("positive: the output differs from that of plain: to["));
}

TEST_F(Rivals, NoCommandOverwritesAnInput) {
  const std::string array = folder.write("from.npy", formatNpy({.bytes = std::string(4 * 65536, '\0')}));
  const std::string old = folder.write("old.json", on("trace", {"--kernel", "plain", "--json"}).out);
  const std::string saved = folder / "kept.warpdial";
  ASSERT_EQ(on("trace", {"--kernel", "plain", "--save", saved}).status, 0);
  for (const char* link : {"link.csv", "link.warpdial"}) std::filesystem::create_symlink(path, folder / link);
  for (Strings options :
       std::vector<Strings>{{"sweep", "--over", "n=1024", "--csv", path},
                            {"sweep", "--over", "n=1024", "--csv", header},
                            {"sweep", "--over", "n=1024", "--csv", old, "--baseline", old, "--fail-on", "all"},
                            {"trace", "--dump", "to=" + folder / "new/../rivals.cu"},
                            {"trace", "--dump", "to=" + array, "--expect", "to=" + array},
                            {"run", "--dump", folder / "", "--arg", "from=" + array},
                            {"plot", "--view", "sectors", "-o", folder / "link.csv"},
                            {"best", "--save", folder / "link"}}) {
    const std::string command = std::exchange(options[0], "--kernel=plain");
    const Outcome outcome = on(command, options);
    EXPECT_EQ(outcome.status, 2) << join(options, " ");
    EXPECT_THAT(outcome.err, HasSubstr("is an input"));
  }
  EXPECT_EQ(readFile(path, 1 << 20), kRivals);
  EXPECT_FALSE(std::filesystem::exists(folder / "to.npy"));
  EXPECT_THAT(warpdial({"sweep", saved, "--over", "n=1024", "--csv", saved}).err, HasSubstr("is an input"));
  EXPECT_EQ(warpdial({"trace", saved, "--save", saved}).status, 0);
}

class Baselines : public ::testing::Test {
 protected:
  /// A kernel whose body starts after that many blank lines.
  Outcome check(const std::string& body, const Strings& more, size_t blankLines = 0) const {
    const std::string path = folder.write("k.cu", std::string(blankLines, '\n') + R"(#define T threadIdx.x
__global__ void k(float* out, const float* in, int n) {
  __shared__ float a[4096], b[4096];
  a[T] = b[T] = in[T];
  __syncthreads();
  float sum = 0;
)" + body + "\n  __syncthreads();\n  out[blockIdx.x * 64 + T] = sum + a[63 - T] + b[63 - T];\n}\n");
    Strings all{"trace", path, "--block", "64", "--grid", "9", "--arg", "n=64", "--arg", "in=f32[4096]", "--no-fixes"};
    all.insert(all.end(), more.begin(), more.end());
    return warpdial(all);
  }
  void keep(const std::string& body) const { folder.write("old.json", check(body, {"--json"}).out); }
  Outcome against(const std::string& body, const std::string& kinds, Strings more = {}) const {
    more.insert(more.end(), {"--baseline", folder / "old.json", "--fail-on", kinds});
    return check(body, more, 5);
  }

  TemporaryFolder folder;
};

TEST_F(Baselines, ACostFailsOnlyWhereItIsNewOrWorse) {
  const std::string old = "a[64 + 4 * T] = 1;";
  keep(old);
  EXPECT_EQ(against(old, "bank-conflict").status, 0);
  EXPECT_EQ(against(old, "bank-conflict", {"--all-blocks"}).status, 0);
  EXPECT_EQ(against(old, "bank-conflict", {"--set", "grid.x=2"}).status, 0);
  EXPECT_EQ(against("a[64 + 2 * T] = 1;", "bank-conflict").status, 0);
  for (const Strings& more : {Strings{}, {"--all-blocks"}, {"--set", "grid.x=2"}}) {
    const Outcome worse = against("a[64 + 8 * T] = 1;", "bank-conflict", more);
    EXPECT_EQ(worse.status, 1);
    EXPECT_THAT(worse.err, AllOf(HasSubstr("k.cu:12: advice"), HasSubstr("[worse since")));
  }
  EXPECT_EQ(against("b[64 + 2 * T] = 1;", "bank-conflict").status, 1);
  const std::string more = "a[1024 + 2 * T] = 2;\n" + old + "\nsum = in[32 * T];";
  const Json findings = against(more, "uncoalesced", {"--json"}).json().at("findings");
  Strings changes;
  for (const Json& finding : findings) changes.push_back(finding.at("baseline"));
  EXPECT_THAT(changes, ElementsAre("new", "old", "new"));
  EXPECT_EQ(against(more, "serialised").status, 0);
}

TEST_F(Baselines, FewerRaggedBlocksAreNoRegression) {
  const std::string ragged = "if (blockIdx.x != 8 || T % 32 == 0) a[64 + 32 * T] = 1;";
  keep(ragged);
  EXPECT_EQ(against(ragged, "bank-conflict", {"--set", "grid.x=8"}).status, 0);
  EXPECT_EQ(against(ragged, "bank-conflict", {"--all-blocks"}).status, 0);
}

TEST_F(Baselines, AnOldErrorDoesNotFailButANewOneDoesThoughItIsNotNamed) {
  const std::string race = "sum = a[63 - T];\na[T] = 2;";
  keep(race);
  const Outcome old = against(race, "all");
  EXPECT_EQ(old.status, 0) << old.err;
  EXPECT_THAT(old.out, HasSubstr("error: "));
  EXPECT_EQ(against("sum = b[63 - T];\nb[T] = 2;", "bank-conflict").status, 1);
  EXPECT_EQ(against(race + "\nsum += in[4096 + T];", "bank-conflict").status, 1);
}

TEST_F(Baselines, ASweepsPointsAreMatchedByTheirValues) {
  const auto sweep = [&](const char* over, const Strings& more) {
    Strings all{"sweep", "transpose", "--device", "h100", "--over", over};
    all.insert(all.end(), more.begin(), more.end());
    return warpdial(all);
  };
  const Strings gate{"--fail-on", "bank-conflict", "--baseline",
                     folder.write("old.json", sweep("padding=0,1", {"--json"}).out)};
  EXPECT_EQ(sweep("padding=1,0", gate).status, 0);
  EXPECT_EQ(sweep("padding=0,2", gate).status, 1);
}

TEST_F(Baselines, ABadOneIsNamed) {
  for (const auto& [text, words] : {std::pair("", "is empty"),
                                    {R"({"format": 1, "findings": [)", "cut short"},
                                    {"[]", "has no findings"},
                                    {R"({"format": 2, "findings": []})", "format 2"},
                                    {R"({"format": 1, "findings": []})", "'kernel' is missing"}}) {
    folder.write("old.json", text);
    const Outcome outcome = against("", "all");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("old.json"), HasSubstr(words)));
  }
  EXPECT_THAT(check("", {"--baseline", folder / "old.json"}).err, HasSubstr("needs --fail-on"));
}

TEST_F(Baselines, ACheckThatWasCutShortFailsUnlessItWasBeforeAndIsSaidToBe) {
  const Strings launch{"trace",
                       folder.write("long.cu",
                                    "__global__ void k(float* x) { float s = *x; "
                                    "for (int i = 0; i < 1 << 30; ++i) s = s * s + 1; *x = s; }"),
                       "--block",
                       "1",
                       "--grid",
                       "1",
                       "--arg",
                       "x=f32[1]:zeros",
                       "--json"};
  const Outcome plain = warpdial(launch);
  ASSERT_EQ(plain.status, 0);
  Strings gated = launch;
  gated.insert(gated.end(), {"--fail-on", "all"});
  EXPECT_EQ(warpdial(gated).status, 1);
  gated.insert(gated.end(), {"--baseline", folder.write("old.json", plain.out)});
  const Outcome known = warpdial(gated);
  EXPECT_EQ(known.status, 0);
  EXPECT_THAT(known.err, HasSubstr("cut short"));
}

TEST(TeachersCheck, MeetsNegativeNumbersUnlessTheManifestNamesTheFill) {
  const TemporaryFolder folder;
  std::filesystem::create_directory(folder / "relu");
  folder.write("relu/relu.cu",
               "__global__ void relu(float* x) { x[threadIdx.x] *= 1; }\n"
               "__global__ void answer(float* x) { x[threadIdx.x] = fmaxf(x[threadIdx.x], 0); }");
  for (const Strings& device : {Strings{"--device", "h100"}, {"--runner", standInRunner()}}) {
    for (const auto& [buffer, status] : {std::pair("f32[32]", 1), {"f32[32]:random", 0}}) {
      const Json manifest{{"kernel", "relu"},
                          {"block", {32}},
                          {"grid", {1}},
                          {"arguments", {{"x", buffer}}},
                          {"check", {{"kernel", "answer"}}}};
      folder.write("relu/manifest.json", manifest.dump());
      const Outcome outcome = warpdial({"run", "relu", "--kernels", folder / "", device[0], device[1]});
      EXPECT_EQ(outcome.status, status) << outcome.out << outcome.err;
    }
  }
  EXPECT_THAT(warpdial({"sweep", "relu", "--kernels", folder / "", "--over", "block.x=32", "--csv",
                        folder / "relu/manifest.json"})
                  .err,
              HasSubstr("is an input"));
}

}  // namespace
}  // namespace warpdial::testing
