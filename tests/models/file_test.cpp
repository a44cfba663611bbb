// A user's own file: editing it, fixing it, and saving it.
#include "engine/base/encoding.h"
#include "engine/platform/files.h"
#include "engine/platform/process.h"
#include "tests/models/model_driver.h"
#include "tests/support/sources.h"

namespace warpdial::testing {
namespace {

std::string with(std::string_view from, std::string_view to) {
  return std::string(kEditedSource).replace(kEditedSource.find(from), from.size(), to);
}

class FileModel : public ::testing::Test {
 protected:
  FileModel() { driver.open(path); }

  TemporaryFolder folder;
  std::string path = folder.write("turn.cu", kEditedSource);
  ModelDriver driver{setupOn(std::make_shared<TracedGpu>())};
  ui::ExperimentModel& experiment = driver.experiment;
  ui::SourceDocument& document = experiment.document();
};

TEST_F(FileModel, RunsAgainAsItIsEditedAndKeepsItsSliders) {
  EXPECT_TRUE(driver.finds(FindingKind::BankConflict));
  driver.move("TILE", 16);
  driver.type(with("__syncthreads();", "oops;"));
  EXPECT_THAT(experiment.openedFile().errors,
              ElementsAre(AllOf(Field(&Diagnostic::line, 5), Field(&Diagnostic::name, "oops"))));
  EXPECT_THAT(experiment.results().refusal(), HasSubstr("does not compile"));
  driver.type(with("__syncthreads();", ""));
  EXPECT_TRUE(driver.finds(FindingKind::Race));
  EXPECT_EQ(driver.scene().launch().block, Dim3(16, 16));
  EXPECT_EQ(readFile(path, 1000), kEditedSource);
}

TEST_F(FileModel, AFixIsAppliedTimedAndUndone) {
  waitUntil([&] { return experiment.results().fixes().has_value(); });
  experiment.applyFix(experiment.results().fixes().value().at(1));
  driver.waitForPoint();
  EXPECT_EQ(driver.text(), with("[TILE][TILE]", "[TILE][TILE + 1]"));
  EXPECT_FALSE(driver.finds(FindingKind::BankConflict));
  EXPECT_TRUE(driver.scene().appliedFix.value().before);
  driver.undo.undo();
  driver.waitForPoint();
  EXPECT_TRUE(driver.finds(FindingKind::BankConflict));
  EXPECT_FALSE(document.isModified());
}

TEST_F(FileModel, FollowsAnotherEditorUnlessThereAreEditsHere) {
  folder.write("turn.cu", with("TILE 32", "TILE 8"));
  waitUntil([&] { return driver.scene().launch().block == Dim3(8, 8); });
  driver.type(with("TILE 32", "TILE 4"));
  folder.write("turn.cu", kEditedSource);
  waitUntil([&] { return document.hasConflict(); });
  EXPECT_THAT(driver.text(), HasSubstr("TILE 4"));
  EXPECT_TRUE(document.wouldOverwriteOthers());
  document.takeTextOnDisk();
  driver.waitForPoint();
  EXPECT_EQ(driver.scene().launch().block, Dim3(32, 32));
  EXPECT_FALSE(document.isModified() || document.hasConflict());
}

TEST_F(FileModel, EditsOutlastAVisitToTheCatalogue) {
  driver.type(with("TILE 32", "TILE 8"));
  driver.choose("copy");
  EXPECT_FALSE(document.isActive());
  EXPECT_TRUE(driver.saving.hasUnsavedWork());
  driver.choose("turn.cu");
  EXPECT_EQ(driver.scene().launch().block, Dim3(8, 8));
}

TEST_F(FileModel, AnEditIsReadEvenIfAQuickVisitCutItsReadingShort) {
  const std::string edited = with("__syncthreads();", "");
  document.type(edited);
  experiment.settings().choose(experiment.settings().catalogue().front());
  experiment.showFile();
  driver.waitForPoint();
  EXPECT_EQ(experiment.scene().result->plan.program().source, edited);
}

TEST_F(FileModel, ComparesItsOutputWithAnotherKernels) {
  FileRequest request = document.request().value();
  request.set(parseArgument("in", "f32[1024]:iota"));
  experiment.changeLaunch(request);
  driver.waitForPoint();
  experiment.setWantedOutputs(CompareWith{.kernel = "same"});
  waitUntil([&] { return experiment.results().outputs().has_value(); });
  EXPECT_THAT(experiment.results().outputs().value().verdict, HasSubstr("out[1] is 32, not 1. Thread (1, 0)"));
}

TEST_F(FileModel, ReachesARunnerChoosesItsGpuAndReadsItsCounters) {
  experiment.device().connectRunner(
      fmt::format("'{}'", ownExecutable().replace_filename("warpdial-stand-in-runner").string()));
  const auto countersOn = [&](const std::string& id) {
    experiment.device().choose(id, ui::GpuPlace::Remote);
    driver.waitForRest();
    EXPECT_EQ(driver.plan().profile.id, id);
    experiment.readCounters();
    driver.waitForRest();
    return experiment.results().validation().value();
  };
  EXPECT_THAT(countersOn("1").problem, HasSubstr("may not read"));
  EXPECT_EQ(countersOn("0").measured.value()[0], 1024U);
  EXPECT_THAT(experiment.device().status(), HasSubstr("through the runner"));
}

TEST_F(FileModel, SavingLeavesCommentsInAnyEncodingAsTheyCame) {
  for (const auto& [encoding, comment] : {std::pair("GBK", "每个线程读取一个元素"),
                                          {"Shift_JIS", "各スレッドが一つの要素を読む。"},
                                          {"EUC-KR", "각 스레드가 원소 하나를 읽는다"},
                                          {"windows-1251", "каждый поток читает один элемент"},
                                          {"UTF-16LE", "é"},
                                          {"ISO-8859-1", "für"}}) {
    const auto bytesWith = [encoding = encoding, comment = comment](std::string_view tile) {
      return encodeText(replaceAll(with("32\n", fmt::format("{}  // {}\n", tile, comment)), "\n", "\r\n"), encoding);
    };
    driver.open(folder.write("turn.cu", bytesWith("32")));
    for (const auto& [from, to] : {std::pair("32", "16"), {"16", "8"}}) {
      driver.type(replaceAll(driver.text(), from, to));
      document.saveTo(path);
      EXPECT_EQ(readFile(path, 2000), bytesWith(to)) << encoding;
    }
    EXPECT_EQ(driver.scene().launch().block, Dim3(8, 8)) << encoding;
  }
}

TEST_F(FileModel, TextThatTheEncodingCannotHoldIsSavedOnlyAfterAConversion) {
  const std::string latin = "// für\r\n" + std::string(kEditedSource);
  driver.open(folder.write("turn.cu", encodeText(latin, "ISO-8859-1")));
  driver.type(driver.text() + "// 线");
  EXPECT_THAT(document.encodingProblem().value_or(""), HasSubstr("线"));
  EXPECT_THAT(errorOf([&] { document.saveTo(path); }), HasSubstr("ISO-8859-1"));
  document.convertToUtf8();
  document.saveTo(path);
  EXPECT_EQ(readFile(path, 1000), latin + "// 线");
}

TEST(FileModelWithNoGpu, ACurveFlagsPointsThatDoLessWork) {
  const TemporaryFolder folder;
  ModelDriver driver(setupOn());
  driver.open(folder.write("fill.cu",
                           "__global__ void fill(int* p) { p[threadIdx.x] = -1; }\n"
                           "int main() { int* p; cudaMalloc(&p, 4096); fill<<<1, 256>>>(p); }"));
  const auto differs = [](const Curve::Point& point) { return point.value == 128 && point.measurement.difference; };
  waitUntil([&] { return std::ranges::any_of(driver.scene().curve.points, differs); });
  EXPECT_FALSE(driver.measurement().difference);
}

}  // namespace

}  // namespace warpdial::testing
