// Exports for lectures: before and after, the table of changes, the cited lines, a step, and the bandwidth's labels.
#include <QImage>
#include <QXmlStreamReader>

#include "engine/platform/files.h"
#include "tests/app/command.h"

namespace warpdial::testing {
namespace {

constexpr std::string_view kTreeSum = R"(__global__ void sum(const int* in, int* out) {
  __shared__ int s[16];
  const int t = threadIdx.x;
  s[t] = in[t];  // <b>one</b> & all
  for (int gap = 8; gap > 0; gap /= 2) {
    __syncthreads();
    if (t < gap) s[t] += s[t + gap];
  }
  if (t == 0) *out = s[0];
}
)";

class Slides : public ::testing::Test {
 protected:
  Outcome plot(Strings arguments, const char* name) const {
    arguments.insert(arguments.begin(), "plot");
    arguments.insert(arguments.end(), {"--device", "h100", "-o", folder / name});
    return warpdial(arguments);
  }
  /// Every text of the picture, each on a line.
  std::string textsOf(const Strings& arguments) const {
    const Outcome outcome = plot(arguments, "slide.svg");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    QXmlStreamReader svg(QByteArray::fromStdString(readFile(folder / "slide.svg", 16 << 20)));
    std::string texts = "\n";
    while (!svg.atEnd()) {
      if (svg.readNext() == QXmlStreamReader::Characters && !svg.isWhitespace())
        texts += svg.text().trimmed().toString().toStdString() + '\n';
    }
    EXPECT_FALSE(svg.hasError());
    return texts;
  }
  static Strings padded(const Strings& more) {
    Strings all{"transpose", "--set", "padding=1", "--pin", "padding=0"};
    all.insert(all.end(), more.begin(), more.end());
    return all;
  }
  Strings stepping(const Strings& more) const {
    Strings all{source,  "--block",          "16",         "--grid", "1",      "--arg", "in=i32[16]:iota",
                "--arg", "out=i32[1]:zeros", "--compiler", "nvrtc",  "--view", "motion"};
    all.insert(all.end(), more.begin(), more.end());
    return all;
  }

  TemporaryFolder folder;
  std::string source = folder.write("sum.cu", kTreeSum);
};

TEST_F(Slides, APinSplitsThePictureAndStatesTheRatio) {
  EXPECT_THAT(textsOf(padded({"--view", "banks", "--preset", "slide"})),
              AllOf(HasSubstr("Before: padding 0"), HasSubstr("After: padding 1"), HasSubstr("32-way"),
                    HasSubstr("× as fast"), HasSubstr("GB/s, recorded"), HasSubstr("block 32×8")));
  EXPECT_THAT(textsOf(padded({"--view", "banks", "--no-split", "--no-footer"})),
              AllOf(Not(HasSubstr("Before")), Not(HasSubstr("32-way")), Not(HasSubstr("H100"))));
  ASSERT_EQ(plot(padded({"--view", "sectors", "--preset", "slide", "--code"}), "slide.png").status, 0);
  EXPECT_EQ(QImage(QString::fromStdString(folder / "slide.png")).size(), QSize(1920, 1080));
}

TEST_F(Slides, TheBandwidthNamesItsPointsAndEveryBar) {
  EXPECT_THAT(textsOf(padded({"--view", "bandwidth"})),
              AllOf(HasSubstr(" now\n"), HasSubstr(" pinned\n"), HasSubstr("× as fast"), HasSubstr("peak 3,352")));
  const std::string bars = textsOf({"reduction", "--view", "bandwidth", "--over", "method", "--size", "320,320"});
  for (const std::string& name : kernelNamed("reduction")->findKnob("method")->choices)
    EXPECT_THAT(bars, HasSubstr('\n' + name + '\n'));
}

TEST_F(Slides, TheChangesAreATableAndASectionOfTheReport) {
  ASSERT_EQ(plot(padded({"--view", "changes"}), "changes.csv").status, 0);
  EXPECT_THAT(readFile(folder / "changes.csv", 1 << 20),
              AllOf(HasSubstr("\nWorst bank conflict,ways,32,1,1,better,"), HasSubstr("\nWasted bytes,bytes,0,0,0,,")));
  EXPECT_THAT(plot({"transpose", "--view", "changes"}, "none.png").err, HasSubstr("--pin"));
  Strings report = padded({"-o", folder / "report.html"});
  report.insert(report.begin(), "report");
  ASSERT_EQ(warpdial(report).status, 0);
  EXPECT_THAT(
      readFile(folder / "report.html", 16 << 20),
      AllOf(HasSubstr("<th>Worst bank conflict</th><td>32-way</td><td>none</td>"), HasSubstr("Before: padding 0")));
}

TEST_F(Slides, ASavedPinSplitsToo) {
  ASSERT_EQ(plot(padded({"--view", "bandwidth", "--save", folder / "work.warpdial"}), "first.svg").status, 0);
  EXPECT_THAT(textsOf({folder / "work.warpdial", "--view", "banks"}),
              AllOf(HasSubstr("Before: padding 0"), HasSubstr("× as fast")));
}

TEST_F(Slides, AStepHasItsValuesAndItsLines) {
  // After the first pass s[0] is 0 + 8 and s[7] is 7 + 15.
  EXPECT_THAT(
      textsOf(stepping({"--at", "7:2", "--code", "--preset", "slide"})),
      AllOf(HasSubstr("\n22\n"), HasSubstr("gap = 4"), HasSubstr("// <b>one</b> & all"), Not(HasSubstr("\n120\n"))));
  EXPECT_THAT(textsOf(stepping({})), HasSubstr("\n120\n"));
  EXPECT_THAT(plot(stepping({"--at", "7:9"}), "no.png").err,
              HasSubstr("no thread of block 0 runs line 7 as many as 9 times"));
  EXPECT_THAT(plot(stepping({"--thread", "16"}), "no.png").err, HasSubstr("there is no thread 16"));
  EXPECT_THAT(plot(stepping({"--array", "tile"}), "no.png").err, HasSubstr("there is no array 'tile'"));
  EXPECT_THAT(plot({"transpose", "--view", "banks", "--at", "9"}, "no.png").err, HasSubstr("--view motion"));
}

}  // namespace
}  // namespace warpdial::testing
