// Exports, reports and --fail-on.
#include <QImage>
#include <QXmlStreamReader>

#include "engine/platform/files.h"
#include "tests/app/command.h"
#include "ui/views/view_table.h"

namespace warpdial::testing {
namespace {

constexpr std::string_view kSharedSource = R"(// </pre><script>alert(1)</script>
template <int Stride>
__global__ void spread(float* out, float scale) {
  __shared__ float tile[32 * Stride];
  tile[threadIdx.x * Stride] = scale;
  __syncthreads();
  out[threadIdx.x] = tile[31 * Stride - threadIdx.x * Stride];
  if (threadIdx.x == 0) printf("%.2f\n", scale);
}
)";

class Sharing : public ::testing::Test {
 protected:
  Strings on(const std::string& command, const Strings& more, const std::string& kernel = "spread<8>") const {
    Strings all{command, path, "--kernel", kernel, "--block", "32", "--grid", "1", "--arg", "scale=1.5"};
    all.insert(all.end(), more.begin(), more.end());
    return all;
  }
  std::string read(const char* name) const { return readFile(folder / name, 16 << 20); }

  TemporaryFolder folder;
  std::string path = folder.write("=<b>it's & more.cu", kSharedSource);
};

TEST_F(Sharing, FailOnExitsWithOneOnTheNamedFindingsAlone) {
  EXPECT_EQ(warpdial(on("trace", {})).status, 0);
  const Outcome outcome = warpdial(on("trace", {"--fail-on", "bank-conflict,uncoalesced"}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr('\n' + path + ":5: advice: "));
  EXPECT_EQ(warpdial(on("trace", {"--fail-on", "uncoalesced"})).status, 0);
  EXPECT_EQ(warpdial(on("trace", {"--fail-on", "all"}, "spread<1>")).status, 0);
  const Outcome json = warpdial(on("run", {"--fail-on", "bank-conflict", "--json"}));
  EXPECT_EQ(json.status, 1);
  EXPECT_EQ(json.json().at("findings").size(), 2U);
  EXPECT_THAT(json.err, HasSubstr(path + ":7: advice: "));
  EXPECT_EQ(warpdial({"sweep", "transpose", "--over", "padding=0,1", "--fail-on", "bank-conflict"}).status, 1);
  EXPECT_THAT(warpdial(on("trace", {"--fail-on", "slow"})).err, AllOf(HasSubstr("'slow'"), HasSubstr("bank-conflict")));
}

TEST_F(Sharing, APresetSetsThePixelsAndTheThemeThePaper) {
  ASSERT_EQ(
      warpdial(on("plot", {"--view", "banks", "--preset", "slide", "--theme", "dark", "-o", folder / "a.png"})).status,
      0);
  const QImage slide(QString::fromStdString(folder / "a.png"));
  EXPECT_EQ(slide.size(), QSize(1920, 1080));
  EXPECT_LT(qGray(slide.pixel(2, 2)), 50);
  ASSERT_EQ(
      warpdial(on("plot", {"--view", "banks", "--size", "480,384", "--dpi", "300", "-o", folder / "b.png"})).status, 0);
  const QImage page(QString::fromStdString(folder / "b.png"));
  EXPECT_EQ(page.size(), QSize(1500, 1200));
  EXPECT_NEAR(page.dotsPerMeterX() * 0.0254, 300, 0.1);
  EXPECT_THAT(
      warpdial(on("plot", {"--view", "banks", "--size", "4096,4096", "--dpi", "1200", "-o", folder / "c.png"})).err,
      HasSubstr("limit"));
}

TEST_F(Sharing, TheDataOfAPlotIsItsCsv) {
  ASSERT_EQ(warpdial(on("plot", {"--view", "banks", "--line", "5", "-o", folder / "banks.csv"})).status, 0);
  const std::string csv = read("banks.csv");
  EXPECT_EQ(split(trim(csv), '\n').size(), 33U);
  EXPECT_THAT(csv, HasSubstr("\n5,tile,0,5,160,8,8,8,1\n"));
}

TEST_F(Sharing, EveryViewExportsWithAllOfItsData) {
  const Json json =
      warpdial({"plot", "daxpy", "--view", "all", "--format", "csv", "-o", folder / "all", "--json"}).json();
  // It has no shared memory, no step and no pin, and nothing for the three views of tensor cores.
  EXPECT_EQ(json.at("files").size(), ui::View::all().size() - 6);
  for (const Json& file : json.at("files")) {
    const std::string csv = readFile(file.get<std::string>(), 1 << 20);
    EXPECT_GE(split(trim(csv), '\n').size(), 2U) << file;
  }
}

TEST_F(Sharing, AReportIsOneFileWhoseTextStaysTextAndWhoseCommandReproducesIt) {
  const Json wanted = warpdial(on("report", {"-o", folder / "report.html", "--json"})).json();
  const std::string html = read("report.html");
  EXPECT_THAT(html, AllOf(HasSubstr("&lt;script&gt;alert(1)"), HasSubstr("spread&lt;8&gt;"), HasSubstr("8-way"),
                          HasSubstr("NVIDIA H100"), Not(HasSubstr("<script")), Not(HasSubstr("<b>it")),
                          Not(HasSubstr("src=")), Not(HasSubstr("href='http"))));
  int plots = 0;
  for (size_t at = 0; (at = html.find("<svg", at)) != std::string::npos; ++at, ++plots) {
    QXmlStreamReader svg(QByteArray::fromStdString(html.substr(at, html.find("</svg>", at) + 6 - at)));
    while (!svg.atEnd()) svg.readNext();
    EXPECT_FALSE(svg.hasError()) << svg.errorString().toStdString();
  }
  EXPECT_GE(plots, 6);
  const size_t start = html.find("<pre id='command'>");
  QXmlStreamReader element(QByteArray::fromStdString(html.substr(start, html.find("</pre>", start) + 6 - start)));
  element.readNextStartElement();
  const std::string command =
      QCoreApplication::applicationDirPath().toStdString() + '/' + element.readElementText().toStdString();
  const Json again = runProgram("sh", {"-c", command + " --json"}).json();
  for (const char* key : {"accesses", "launch", "timing"}) EXPECT_EQ(again.at(key), wanted.at(key)) << key;
}

TEST_F(Sharing, AGermanLocaleChangesNoNumber) {
  ASSERT_EQ(runProgram("localedef", {"-i", "de_DE", "-f", "UTF-8", folder / "de_DE.UTF-8"}).status, 0);
  const Strings german{"LOCPATH=" + folder / "", "LC_ALL=de_DE.UTF-8", "LANG=de_DE.UTF-8"};
  Strings probe = german;
  probe.insert(probe.end(), {"printf", "%.1f", "1"});
  ASSERT_EQ(runProgram("env", probe).out, "1,0");
  for (const char* name : {"plot.svg", "plot.csv", "report.html"}) {
    const Strings arguments = name[0] == 'p' ? on("plot", {"--view", "limits", "-o", folder / name, "--json"})
                                             : on("report", {"-o", folder / name, "--json"});
    const std::string json = warpdialUnder({"LC_ALL=C.UTF-8"}, arguments).out;
    const std::string file = read(name);
    EXPECT_EQ(warpdialUnder(german, arguments).out, json);
    EXPECT_TRUE(read(name) == file) << name;
    EXPECT_THAT(json, HasSubstr("1.50"));
  }
}

}  // namespace
}  // namespace warpdial::testing
