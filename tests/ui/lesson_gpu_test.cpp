// A lesson's sizes and figures follow the chosen GPU, in the window and in a terminal.
#include "tests/app/command.h"
#include "tests/support/traced_gpu.h"
#include "tests/ui/window_support.h"
#include "ui/views/lesson_text.h"

namespace warpdial::testing {
namespace {

using namespace ui;

/// The whole lesson of `waves`, on the models alone.
struct WavesLesson {
  explicit WavesLesson(std::function<Device()> open)
      : models(WindowDriver::setupFor(std::move(open))), text(models.experiment, &models.debug) {
    QObject::connect(&settings(), &SettingsModel::axesChanged, &text, [this] {
      text.setKernel(settings().manifest());
      text.write(settings().manifest()->lesson);
    });
    WindowDriver::waitUntil([this] { return !models.experiment.device().isConnecting(); });
    settings().choose(kernelNamed("waves"));
    text.show();
  }

  SettingsModel& settings() { return models.experiment.settings(); }
  int64_t blocks() { return settings().valueOf(findAxis(*settings().manifest(), "blocks")).value(); }
  std::string words() const { return text.toPlainText().replace(QChar::Nbsp, ' ').toStdString(); }
  void chooseGpu(const std::string& id) {
    models.experiment.device().choose(id, GpuPlace::Local);
    WindowDriver::waitUntil([&] { return models.experiment.device().profile().id == id; });
    QCoreApplication::processEvents();
  }
  void waitForFigures() const {
    WindowDriver::waitUntil([this] { return words().find("…") == std::string::npos; });
  }

  Models models;
  LessonText text;
};

TEST(LessonOnGpu, AnotherGpuBringsItsOwnSizesAndEstimates) {
  WavesLesson lesson(recordings);
  EXPECT_EQ(lesson.blocks(), 528);
  const size_t kernels = lesson.settings().catalogue().size();
  lesson.chooseGpu("t4");
  EXPECT_EQ(lesson.blocks(), 40);
  EXPECT_THAT(lesson.words(), AllOf(HasSubstr("has 40 SMs"), Not(HasSubstr("528"))));
  lesson.waitForFigures();
  EXPECT_THAT(lesson.words(), HasSubstr("41 blocks (est. "));
  EXPECT_EQ(lesson.text.origin(), "estimated for the T4");

  // The history holds the kernel as it was fitted to the H100.
  lesson.settings().choose(kernelNamed("copy"));
  lesson.models.undo.undo();
  EXPECT_EQ(lesson.blocks(), 40);
  EXPECT_THAT(lesson.settings().catalogue(), SizeIs(kernels));

  lesson.chooseGpu("kepler");
  EXPECT_THAT(lesson.words(), HasSubstr("16 blocks take"));
  EXPECT_EQ(lesson.text.origin(), "");
}

TEST(LessonOnGpu, TheControlsFollowALinkToAnotherGpuUnlessTheyWereMoved) {
  WavesLesson lesson(recordings);
  lesson.text.follow("set:blocks=529");
  lesson.chooseGpu("t4");
  EXPECT_EQ(lesson.blocks(), 41);
  lesson.chooseGpu("rtx-3060");
  EXPECT_EQ(lesson.blocks(), 57);
  lesson.settings().move(findAxis(*lesson.settings().manifest(), "blocks"), 7);
  lesson.chooseGpu("t4");
  EXPECT_EQ(lesson.blocks(), 7);
}

TEST(LessonOnGpu, WhatALiveGpuMeasuresTakesThePlaceOfAnEstimate) {
  const auto gpu = std::make_shared<TracedGpu>();
  gpu->limits.multiprocessors = 3000;  // So that no launch is small enough for the stand-in to trace it whole.
  WavesLesson lesson([gpu] { return deviceOf(gpu); });
  lesson.text.write("[One more](set:blocks=12001)");
  lesson.waitForFigures();
  EXPECT_EQ(lesson.text.origin(), "estimated for the Stand-in GPU");
  lesson.text.follow("set:blocks=12001");
  WindowDriver::waitUntil([&] { return lesson.text.origin().startsWith("measured on"); });
  EXPECT_THAT(lesson.words(), Not(HasSubstr("est.")));
}

TEST(LessonOnGpu, ATerminalGetsThatGpusSizesFiguresAndCommands) {
  const Json lesson = warpdial({"lesson", "waves", "--device", "t4", "--json"}).json();
  const auto text = lesson.at("text").get<std::string>();
  EXPECT_THAT(text, AllOf(HasSubstr("41 blocks [4] (est. "), HasSubstr("estimates for the NVIDIA Tesla T4"),
                          HasSubstr("(c) Twice as long"), Not(HasSubstr("guess:"))));
  EXPECT_EQ(lesson.at("links").at(3).at("command"), "warpdial run waves --set blocks=41 --device t4");
  EXPECT_EQ(lesson.at("links").at(3).at("origin"), "estimated");
  EXPECT_EQ(warpdial({"trace", "waves", "--device", "t4", "--json"}).json().at("launch").at("grid"), (Json{40, 1, 1}));
}

}  // namespace
}  // namespace warpdial::testing
