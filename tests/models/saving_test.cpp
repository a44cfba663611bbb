// Saving, opening, recovering and undoing.
#include <QDir>

#include "engine/base/encoding.h"
#include "engine/experiment/json.h"
#include "engine/platform/files.h"
#include "engine/saved/file_format.h"
#include "tests/models/model_driver.h"
#include "tests/support/recorded_run.h"
#include "tests/support/sources.h"

namespace warpdial::testing {
namespace {

class SavedWork : public ::testing::Test {
 protected:
  ui::ExperimentSetup remembering() const {
    ui::ExperimentSetup setup = setupOn(gpu);
    setup.remembers = true;
    return setup;
  }

  std::shared_ptr<TracedGpu> gpu = std::make_shared<TracedGpu>();
  TemporaryFolder folder;
  std::string source = folder.write("spread.cu", kKeptSource);
  std::string path = folder / "work.warpdial";
};

TEST_F(SavedWork, AnExperimentComesBackWholeAndReachesNoGpuUntilAsked) {
  ModelDriver first(setupOn(gpu));
  first.open(source);
  first.experiment.results().setPinned(true);
  first.move("block.x", 16);
  first.move("STRIDE", 4);
  first.experiment.showPlots({.places = {"banks", "sweep"}}, {Study::Sweep});
  first.experiment.results().select({.lane = 1, .bank = 4});
  first.waitForRest();
  first.saving.saveTo(path);
  std::filesystem::remove(source);

  ModelDriver second(setupOn(gpu));
  second.waitForRest();
  const int before = gpu->measurements;
  second.saving.open(loadSaved(path), path);
  second.waitForRest();
  EXPECT_EQ(second.text(), kKeptSource);
  EXPECT_EQ(second.plan().settings, first.plan().settings);
  EXPECT_EQ(second.scene().selection, first.scene().selection);
  EXPECT_THAT(second.experiment.plots().places, ElementsAre("banks", "sweep"));
  EXPECT_EQ(second.scene().describePin(), first.scene().describePin());
  EXPECT_EQ(second.measurement().timing.value().origin, Origin::Recorded);
  EXPECT_EQ(second.measurement().timing.value().time.microseconds,
            first.measurement().timing.value().time.microseconds);
  second.experiment.showPlots(second.experiment.plots(), {Study::Sweep});
  second.waitForRest();
  EXPECT_EQ(second.scene().studies.sweep.value().curves[0].points[0].measurement.timing.value().origin,
            Origin::Recorded);
  EXPECT_FALSE(second.saving.hasUnsavedWork());

  second.type("// edited\n" + std::string(kKeptSource));
  EXPECT_EQ(second.measurement().timing.value().origin, Origin::Estimated);
  EXPECT_TRUE(second.saving.isOutOfDate());
  EXPECT_TRUE(second.experiment.device().isHeld());
  EXPECT_EQ(gpu->measurements, before);
  second.experiment.device().chooseGpu();
  second.waitForRest();
  EXPECT_EQ(second.measurement().timing.value().origin, Origin::Measured);
}

TEST_F(SavedWork, StartingOnAnExperimentNeverOpensTheGpu) {
  ui::ExperimentSetup setup = setupOn();
  std::atomic<bool> opened = false;
  setup.openDevice = [&](const std::stop_token& /*stop*/) {
    opened = true;
    return Device();
  };
  setup.saved = loadSaved(setup.savedPath = dataPath("saved/format-1-catalogue.warpdial"));
  ModelDriver driver(setup);
  driver.waitForRest();
  EXPECT_FALSE(opened);
  EXPECT_EQ(driver.measurement().timing.value().origin, Origin::Recorded);
}

TEST_F(SavedWork, ARecordedRunOpensMovesAndIsSavedAgain) {
  ModelDriver driver(setupOn(gpu));
  driver.saving.open(loadSaved(dataPath("saved/format-2-run.warpdial")), path);
  driver.waitForPoint();
  EXPECT_EQ(tracedOutput<int>(driver.plan()), recordedRunOutput());
  driver.move("block.x", 64);
  EXPECT_TRUE(driver.finds(FindingKind::OutOfBounds));
  driver.saving.saveTo(path);
  EXPECT_EQ(loadSaved(path).settings.block, Dim3(64));
}

TEST_F(SavedWork, SourceThatDoesNotCompileIsSavedAllTheSame) {
  ModelDriver driver(setupOn(gpu));
  driver.open(source);
  driver.experiment.document().type(std::string(kKeptSource) + "__global__ void spread(");
  driver.saving.saveTo(path);
  EXPECT_THAT(loadSaved(path).file.value().program.source, ::testing::EndsWith("void spread("));
}

TEST_F(SavedWork, ASourcesBytesTravelInItsExperiment) {
  const std::string bytes =
      encodeText(replaceAll("// 每个线程读取一个元素\n" + std::string(kKeptSource), "\n", "\r\n"), "GBK");
  ModelDriver driver(setupOn(gpu));
  driver.open(folder.write("spread.cu", bytes));
  driver.saving.saveTo(path);
  driver.saving.open(loadSaved(path), path);
  driver.experiment.document().saveTo(folder / "again.cu");
  EXPECT_EQ(readFile(folder / "again.cu", 1000), bytes);
}

TEST_F(SavedWork, EditsOutlastACrash) {
  const std::string edited = "// unsaved\n" + std::string(kKeptSource);
  const std::filesystem::path recovery = qEnvironmentVariable("XDG_DATA_HOME").toStdString() + "/warpdial/recovery";
  const auto kept = [&] { return QDir(recovery.c_str(), "*.warpdial").entryList(QDir::Files).size(); };
  {
    ModelDriver doomed(remembering());
    doomed.open(source);
    doomed.type(edited);
    waitUntil([&] { return kept() == 1; });
    EXPECT_FALSE(ModelDriver(remembering()).saving.findOrphan());
  }
  ModelDriver driver(remembering());
  driver.waitForRest();
  const int before = gpu->measurements;
  const auto orphan = driver.saving.findOrphan().value();
  driver.saving.recover(loadSaved(orphan.path, Trust::Own), orphan);
  driver.waitForRest();
  EXPECT_EQ(driver.text(), edited);
  EXPECT_TRUE(driver.finds(FindingKind::BankConflict));
  EXPECT_EQ(gpu->measurements, before);
  EXPECT_EQ(readFile(source, 1000), kKeptSource);
  EXPECT_EQ(kept(), 1);
  driver.experiment.document().saveTo(source);
  EXPECT_EQ(readFile(source, 1000), edited);
  EXPECT_EQ(kept(), 0);
}

TEST_F(SavedWork, Format1EditsToAGbkFileAreRecoveredWithoutGarblingIt) {
  const std::string bytes = readFile(dataPath("released/course/mirror/mirror.cu"), 1000);
  Json edits = Json::parse(readFile(dataPath("saved/format-1-recovered.warpdial"), 1 << 20));
  edits["file"]["path"] = toBase64(folder.write("mirror.cu", bytes));
  ModelDriver driver(setupOn(gpu));
  driver.experiment.openSaved(parseSaved(edits.dump(), "edits", Trust::Own), ui::ExperimentModel::Source::Recovered);
  driver.waitForPoint();
  EXPECT_EQ(driver.plan().kernel->name, "mirror");
  driver.experiment.document().saveTo(folder / "mirror.cu");
  EXPECT_EQ(readFile(folder / "mirror.cu", 1000), bytes + "// unsaved");
}

TEST_F(SavedWork, UndoAndRedoCoverKnobsKernelsEditsAndTheLaunch) {
  ModelDriver driver(setupOn(gpu));
  const auto undo = [&] {
    driver.undo.undo();
    driver.waitForPoint();
  };
  driver.move("padding", 1);
  driver.move("padding", 2);
  driver.choose("copy");
  undo();
  EXPECT_EQ(driver.knob("padding"), 2);
  undo();
  EXPECT_EQ(driver.knob("padding"), 1);

  driver.open(source);
  driver.move("STRIDE", 4);
  driver.type("// edited\n" + std::string(kKeptSource));
  FileRequest request = driver.experiment.document().request().value();
  request.block = parseExtents("16", "the block");
  driver.experiment.changeLaunch(request);
  driver.waitForPoint();
  undo();
  EXPECT_EQ(driver.scene().launch().block.x, 32U);
  undo();
  EXPECT_EQ(driver.text(), kKeptSource);
  EXPECT_EQ(driver.knob("STRIDE"), 4);
  undo();
  EXPECT_EQ(driver.knob("STRIDE"), 8);
  for (int step = 0; step < 3; ++step) {
    driver.undo.redo();
    driver.waitForPoint();
  }
  EXPECT_EQ(driver.scene().launch().block.x, 16U);
  EXPECT_FALSE(driver.undo.canRedo());
}

TEST(History, ADragIsOneStep) {
  ui::History history;
  const auto start = ui::History::Clock::now();
  const auto record = [&](int64_t value, const char* kind, int milliseconds) {
    history.record({.kernel = nullptr,
                    .file = nullptr,
                    .settings = {.knobs = {{"x", value}}, .block = {}, .sharedBytes = {}},
                    .axis = "x"},
                   kind, start + std::chrono::milliseconds(milliseconds));
  };
  record(0, "", 0);
  for (int value = 1; value <= 5; ++value) record(value, "x", 100 * value);
  record(6, "x", 5000);
  EXPECT_EQ(history.undo().settings.knobs.at("x"), 5);
  EXPECT_EQ(history.undo().settings.knobs.at("x"), 0);
  EXPECT_FALSE(history.canUndo());
}

}  // namespace

}  // namespace warpdial::testing
