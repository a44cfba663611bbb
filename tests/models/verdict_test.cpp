// What follows the first picture: nvcc's build, and the check of the whole grid.
#include "engine/compile/nvcc.h"
#include "engine/saved/file_format.h"
#include "tests/models/model_driver.h"
#include "ui/model/verdict_text.h"

namespace warpdial::testing {
namespace {

// No sample has block 37.
constexpr std::string_view kErrsInOneBlock = R"(__global__ void fill(float* out, int bad) {
  out[blockIdx.x == bad ? -1 : blockIdx.x * 32 + threadIdx.x] = 1;
}
)";

// Only NVRTC's build has a bank conflict.
constexpr std::string_view kConflictsUnderNvrtc = R"(#define SHIFT 1
__global__ void spread(float* out) {
  __shared__ float row[1024];
#ifdef __CUDACC_RTC__
  row[threadIdx.x * 32] = SHIFT;
#else
  row[threadIdx.x] = SHIFT;
#endif
  __syncthreads();
  out[threadIdx.x] = row[0];
}
)";

void openSource(ModelDriver& driver, std::string_view source, const Strings& given) {
  driver.experiment.openFile(requestOf(std::string(source), {}, given));
  driver.waitForPoint();
}

TEST(WholeGrid, IsCheckedAfterTheFirstPictureAndAgainAfterAMove) {
  ModelDriver driver(setupOn());
  Strings labels;
  const auto note = [&] {
    const std::string label = ui::verdictText(driver.scene()).label;
    if (driver.plan().manifest->isFile() && (labels.empty() || labels.back() != label)) labels.push_back(label);
  };
  for (const auto signal : {&ui::ResultModel::sceneChanged, &ui::ResultModel::checkChanged})
    QObject::connect(&driver.experiment.results(), signal, note);
  openSource(driver, kErrsInOneBlock, {"block=32", "grid=100", "out=f32[3200]", "bad=37"});
  waitUntil([&] { return driver.scene().check.report != nullptr; });
  EXPECT_FALSE(driver.finds(FindingKind::OutOfBounds));
  EXPECT_THAT(driver.scene().checked().findings, Contains(Field(&Finding::block, 37)));
  driver.move("bad", 1000);
  waitUntil([&] { return driver.scene().check.report != nullptr; });
  EXPECT_THAT(labels, ElementsAre("No error in 4 of 100 blocks", "1 error in all 100 blocks",
                                  "No error in 4 of 100 blocks", "No error in all 100 blocks"));
}

TEST(WholeGrid, ThatWasCancelledIsNoPass) {
  ModelDriver driver(setupOn());
  waitUntil([&] { return driver.scene().check.isRunning(); });
  driver.experiment.cancel();
  driver.waitForRest();
  const ui::VerdictText text = ui::verdictText(driver.scene());
  EXPECT_EQ(text.verdict, LaunchVerdict::Sampled);
  EXPECT_THAT(text.sentences, HasSubstr("stopped"));
  EXPECT_EQ(ui::checkProgressText(driver.scene()), "");
}

class NvccInWindow : public ::testing::Test {
 protected:
  void SetUp() override {
    if (const std::string problem = errorOf(findNvcc); problem != "no error") GTEST_SKIP() << problem;
  }

  static ui::ExperimentSetup setupWithNvcc() {
    ui::ExperimentSetup setup = setupOn(std::make_shared<TracedGpu>());
    setup.compiler = CompilerKind::Nvcc;
    return setup;
  }

  ModelDriver driver{setupWithNvcc()};
  const Strings launch{"block=32", "grid=1", "out=f32[32]"};
};

TEST_F(NvccInWindow, ReplacesNvrtcsPictureAndAloneIsMeasured) {
  Strings labels;
  QObject::connect(&driver.experiment.results(), &ui::ResultModel::sceneChanged, [&] {
    labels.push_back(ui::buildLabel(driver.scene()));
    EXPECT_EQ(driver.finds(FindingKind::BankConflict), driver.scene().awaitsNvcc);
  });
  openSource(driver, kConflictsUnderNvrtc, launch);
  driver.move("block.x", 16);
  EXPECT_THAT(labels, ElementsAre(HasSubstr("NVRTC's build; nvcc is"), ::testing::StartsWith("nvcc"),
                                  ::testing::StartsWith("nvcc")));
  EXPECT_TRUE(driver.experiment.results().shows(driver.experiment.settings().manifest()));
  EXPECT_THAT(driver.experiment.snapshot().measurements, ElementsAre(Field(&Recording::compiler, "nvcc")));
}

TEST_F(NvccInWindow, SaysWhyNvrtcsBuildIsAllThereIs) {
  openSource(driver, "float one() { return 1; }\n__global__ void k(float* out) { out[threadIdx.x] = one(); }", launch);
  EXPECT_EQ(ui::buildLabel(driver.scene()), "Only NVRTC's build");
  EXPECT_THAT(ui::buildSentence(driver.scene()), AllOf(HasSubstr("nvcc could not"), HasSubstr("one")));
  EXPECT_TRUE(driver.measurement().timing);
}

TEST_F(NvccInWindow, ASavedFileHasNvccsCountsAtTheSettingsThatItWasSavedWith) {
  openSource(driver, kConflictsUnderNvrtc, launch);
  driver.experiment.openSaved(parseSaved(serialise(driver.experiment.snapshot()), "spread.warpdial"));
  driver.waitForPoint();
  EXPECT_THAT(ui::buildLabel(driver.scene()), AllOf(HasSubstr("nvcc"), HasSubstr("as saved")));
  EXPECT_EQ(driver.measurement().timing.value().origin, Origin::Recorded);
  driver.move("SHIFT", 7);
  EXPECT_THAT(ui::buildSentence(driver.scene()), HasSubstr("starts no nvcc"));
  EXPECT_TRUE(driver.finds(FindingKind::BankConflict));

  // Saving it there loses nothing of nvcc's.
  driver.experiment.openSaved(parseSaved(serialise(driver.experiment.snapshot()), "spread.warpdial"));
  driver.waitForPoint();
  driver.move("SHIFT", 1);
  EXPECT_FALSE(driver.finds(FindingKind::BankConflict));
  EXPECT_EQ(driver.measurement().timing.value().origin, Origin::Recorded);
}

}  // namespace
}  // namespace warpdial::testing
