// Runs the real program, with no display, and holds it to the command line's contract.

#include <QImage>

#include <QXmlStreamReader>

#include "engine/platform/files.h"
#include "tests/app/command.h"

namespace warpdial::testing {
namespace {

constexpr std::string_view kGather = R"(#include "scale.h"
__constant__ int steps[2] = {1, STEP};
__global__ void other() {}
__global__ void gather(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = kScale * in[i * steps[1]];
}
)";

Strings gather(const TemporaryFolder& folder, const std::string& command, const std::string& name,
               std::string_view source, const Strings& more) {
  folder.write("scale.h", "constexpr float kScale = 2;\n");
  Strings arguments{command,      "--arg",   "in=f32[2*n]", folder.write(name, source),
                    "--kernel",   "gather",  "-DSTEP=2",    "--grid",
                    "10",         "--block", "64",          "--arg",
                    "out=f32[n]", "--arg",   "n=640"};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

TEST(Cli, ListsKernelsAndDevices) {
  Strings ids;
  const Json list = warpdial({"list", "--json"}).json();
  for (const Json& kernel : list.at("kernels")) ids.push_back(kernel.at("id"));
  EXPECT_THAT(ids, ::testing::IsSupersetOf({"copy", "daxpy", "stencil", "transpose"}));
  const Json devices = warpdial({"devices", "--json"}).json();
  EXPECT_EQ(devices.at("devices").front().at("id"), "h100");
  EXPECT_THAT(devices.at("no_gpu").get<std::string>(), HasSubstr("driver"));
}

TEST(Cli, TraceGivesThePromisedFields) {
  const Outcome outcome = warpdial({"trace", "transpose", "--set", "n=64", "--all-blocks", "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json json = outcome.json();
  EXPECT_EQ(json.at("format"), 1);
  EXPECT_EQ(json.at("launch").at("grid"), Json({2, 2, 1}));
  EXPECT_EQ(json.at("launch").at("block"), Json({32, 8, 1}));
  EXPECT_EQ(json.at("launch").at("warps_per_block"), 8);
  EXPECT_EQ(json.at("launch").at("idle_lanes"), 0);
  EXPECT_EQ(json.at("traced_blocks"), 4);
  EXPECT_EQ(json.at("truncated"), false);
  const Json load = json.at("accesses").back();
  EXPECT_EQ((Json{load.at("space"), load.at("op"), load.at("bytes"), load.at("requests"), load.at("wavefronts"),
                  load.at("ideal_wavefronts")}),
            (Json{"shared", "load", 4, 128, 4096, 128}));
  const Json finding = json.at("findings").at(0);
  EXPECT_EQ((Json{finding.at("kind"), finding.at("severity"), finding.at("lines").at(0)}),
            (Json{"bank-conflict", "advice", load.at("line")}));
  const Json& occupancy = json.at("occupancy");
  EXPECT_EQ((Json{occupancy.at("blocks_per_sm"), occupancy.at("warps_per_sm"), occupancy.at("limited_by")}),
            (Json{8, 64, "warps"}));
  EXPECT_FALSE(json.contains("timing"));
}

TEST(Cli, TracesAFileHoweverItWasSaved) {
  const TemporaryFolder folder;
  const Outcome clean = warpdial(gather(folder, "trace", "clean.cu", kGather, {"--all-blocks", "--json"}));
  ASSERT_EQ(clean.status, 0) << clean.err;
  const Json load = clean.json().at("accesses").at(0);
  EXPECT_EQ((Json{load.at("line"), load.at("requests"), load.at("sectors"), load.at("ideal_sectors")}),
            (Json{6, 20, 160, 80}));
  std::string windows = "\xFF\xFE";
  for (const char letter : kGather)
    windows += letter == '\n' ? std::string("\r\0\n\0", 4) : std::string{letter == ' ' ? '\xA0' : letter, '\0'};
  EXPECT_EQ(warpdial(gather(folder, "trace", "wîndows \"1\".cu", windows, {"--all-blocks", "--json"})).out, clean.out);
}

TEST(Cli, AFaultyKernelExitsWithOneAndStillPrints) {
  const TemporaryFolder folder;
  const Outcome outcome = warpdial(gather(folder, "trace", "k.cu", kGather, {"--arg", "in=f32[n]", "--json"}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.json().at("findings").at(0).at("kind"), "out-of-bounds");
}

TEST(Cli, WhatCannotBeServedExitsWithTwoAndTheCause) {
  const std::vector<std::pair<Strings, std::string>> cases{
      {{"trace"}, "TARGET"},
      {{"trace", "copy", "--bogus"}, "--bogus"},
      {{"trace", "nothing"}, "copy, daxpy"},
      {{"trace", "absent.cu"}, "No such file"},
      {{"run", "copy", "--block", "1025"}, "1024 threads"},
      {{"run", "copy", "--smem", "300000"}, "shared memory"},
      {{"run", "copy", "--device", "0"}, "no GPU 0"},
      {{"run", "copy", "--device", "z80"}, "h100"},
      {{"trace", "copy", "--set", "n=2^31", "--memory-cap", "2GB"}, "free memory"},
      {{"trace", "copy", "--arg", "n=1"}, "--set"},
      {{"sweep", "copy", "--over", "width=3"}, "1, 2, 4"},
      {{"plot", "copy", "--view", "pie", "-o", "x.png"}, "bandwidth, warps"},
      {{"plot", "copy", "--view", "warps", "-o", "x.gif"}, ".svg"},
      {{"plot", "copy", "--view", "warps", "-o", "/absent/x.png"}, "cannot write"},
      {{"record", "-o", "."}, "needs a GPU"},
      {{}, "no display"}};
  for (const auto& [arguments, cause] : cases) {
    const Outcome outcome = warpdial(arguments);
    EXPECT_EQ(outcome.status, 2) << join(arguments, " ");
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(outcome.out, "");
  }
}

TEST(Cli, RunGivesARecordingOrElseAnEstimate) {
  const Json timing = warpdial({"run", "transpose", "--set", "padding=1", "--json"}).json().at("timing");
  EXPECT_EQ(timing.at("origin"), "recorded");
  EXPECT_THAT(timing.at("device").get<std::string>(), HasSubstr("H100"));
  EXPECT_NEAR(timing.at("gb_per_s").get<double>() * timing.at("microseconds").get<double>() * 1e3, 8.0 * 16384 * 16384,
              1);
  const Outcome odd = warpdial({"run", "transpose", "--block", "7,5,3", "--json"});
  EXPECT_EQ(odd.status, 0);
  EXPECT_EQ(odd.json().at("timing").at("origin"), "estimated");
  EXPECT_EQ(odd.json().at("timing").at("microseconds"), odd.json().at("estimate").at("microseconds"));
  const Outcome old = warpdial({"run", "copy", "--device", "fermi", "--json"});
  EXPECT_TRUE(old.json().at("timing").is_null());
  EXPECT_THAT(old.err, HasSubstr("cannot target sm_20"));
  const TemporaryFolder folder;
  const std::string profile = folder.write("my gpu.json", serialise(*findStoredProfile("t4")));
  EXPECT_EQ(warpdial({"run", "copy", "--device", profile, "--json"}).json().at("timing").at("device"),
            "NVIDIA Tesla T4");
  EXPECT_THAT(warpdial({"calibrate"}).err, HasSubstr("needs a GPU"));
}

TEST(Cli, SweepsEveryCombinationAndGoesOnPastARefusal) {
  const TemporaryFolder folder;
  const Outcome outcome = warpdial(
      {"sweep", "transpose", "--over", "padding=0,1", "--over", "block.y=8,64", "--csv", folder / "s.csv", "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json points = outcome.json().at("points");
  ASSERT_EQ(points.size(), 4U);
  EXPECT_EQ(points[1].at("status"), "refused");
  EXPECT_EQ(points[2].at("values"), Json({{"padding", 1}, {"block.y", 8}}));
  const std::string csv = readFile(folder / "s.csv", 1 << 20);
  EXPECT_THAT(split(trim(csv), '\n'),
              ElementsAre(HasSubstr("padding,block.y,gb_per_s"), HasSubstr("recorded"), HasSubstr(",\"a block of"),
                          HasSubstr("recorded"), HasSubstr("refused")));
}

std::string textOfSvg(const std::string& path) {
  QXmlStreamReader xml(QByteArray::fromStdString(readFile(path, 1 << 24)));
  std::string text;
  while (!xml.atEnd()) {
    if (xml.readNext() == QXmlStreamReader::Characters) text += xml.text().toString().toStdString();
    EXPECT_NE(xml.name().toString().toStdString(), "image");
  }
  EXPECT_FALSE(xml.hasError());
  return text;
}

TEST(Cli, PlotsEveryViewInEveryFormat) {
  const TemporaryFolder folder;
  const std::map<std::string, Strings> labels{
      {"bandwidth", {"Bandwidth over padding", "GB/s", "Recorded on", "pin limit"}},
      {"warps", {"Warp layout", "threadIdx.x", "all at work", "Traced"}},
      {"banks", {"32-way", "Bank", "Column of tile[32][32]", "Traced"}},
      {"sectors", {"Global memory", "32-byte sector", "wasted", "Traced"}}};
  for (const auto& [view, words] : labels) {
    for (const char* name : {"p.png", "p.svg", "p.pdf"})
      EXPECT_EQ(warpdial({"plot", "transpose", "--view", view, "-o", folder / name}).status, 0);
    EXPECT_EQ(QImage(QString::fromStdString(folder / "p.png")).width(), 1600);
    EXPECT_THAT(readFile(folder / "p.pdf", 1 << 24),
                AllOf(HasSubstr("%PDF"), HasSubstr("/Font"), Not(HasSubstr("/Subtype /Image"))));
    const std::string text = textOfSvg(folder / "p.svg");
    EXPECT_THAT(text, AllOf(HasSubstr("H100"), HasSubstr("block 32×8")));
    for (const std::string& word : words) EXPECT_THAT(text, HasSubstr(word));
  }
}

TEST(Cli, PlotsTheOtherViewsAsVectors) {
  const TemporaryFolder folder;
  const std::map<std::string, std::string> titles{{"data", "Threads onto data: tile"},
                                                  {"steps", "ld.shared"},
                                                  {"traffic", "↑ 4 KiB"},
                                                  {"occupancy", "Occupancy: 100%"},
                                                  {"sms", "249 waves"}};
  for (const auto& [view, title] : titles) {
    EXPECT_EQ(warpdial({"plot", "transpose", "--view", view, "-o", folder / "p.svg"}).status, 0);
    EXPECT_THAT(textOfSvg(folder / "p.svg"), AllOf(HasSubstr(title), HasSubstr("H100")));
  }
}

TEST(Cli, GivesLessonsAndTheBestSettingAsCommands) {
  const Json lesson = warpdial({"lesson", "banks", "--json"}).json();
  EXPECT_THAT(lesson.at("text").get<std::string>(), HasSubstr("cycles)"));
  EXPECT_EQ(lesson.at("links").at(0).at("command"), "warpdial run banks --set stride=1");
  const Json best = warpdial({"best", "matmul", "--json"}).json();
  EXPECT_EQ(best.at("knobs").at("method"), "pipelined");
  EXPECT_EQ(best.at("timing").at("metric").at("unit"), "GFLOP/s");
}

TEST(Cli, TheMemoryDiagramShowsTheCopiesOverTheBus) {
  const TemporaryFolder folder;
  EXPECT_EQ(warpdial({"plot", "streams", "--view", "traffic", "-o", folder / "p.svg"}).status, 0);
  EXPECT_THAT(textOfSvg(folder / "p.svg"), AllOf(HasSubstr("→ 16 MiB in all"), HasSubstr("← 16 MiB in all")));
}

TEST(Cli, SetsARunAgainstAPinnedOne) {
  const Json pin =
      warpdial({"run", "transpose", "--set", "padding=1", "--pin", "padding=0", "--json"}).json().at("pin");
  EXPECT_NEAR(pin.at("speed_ratio").get<double>(), 1.7, 0.15);
  EXPECT_THAT(pin.at("message").get<std::string>(), HasSubstr("padding 0 → 1"));
}

TEST(Cli, AKernelsNameStaysTextInAnSvg) {
  const TemporaryFolder folder;
  const std::string file =
      folder.write("t.cu", "struct b {}; template <typename T> __global__ void k(float* p) { p[threadIdx.x] = 1; }");
  EXPECT_EQ(
      warpdial({"plot", file, "--kernel", "k<b>", "--arg", "p=f32[32]", "--view", "sectors", "-o", folder / "t.svg"})
          .status,
      0);
  EXPECT_THAT(textOfSvg(folder / "t.svg"), HasSubstr("k<b>"));
}

}  // namespace
}  // namespace warpdial::testing
