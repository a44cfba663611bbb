#include "ui/views/motion_view.h"

#include <QtTest/QtTest>

#include "engine/debug/debugger.h"
#include "engine/debug/finding_place.h"
#include "tests/support/support.h"
#include "ui/share/export.h"
#include "ui/views/motion_text.h"

namespace warpdial::testing {
namespace {

/// The barrier between the two lines that use `s` is missing.
constexpr const char* kRacyNeighbours = R"(__global__ void pairs(const int* in, int* out) {
  __shared__ int s[1024];
  const int t = threadIdx.x;
  s[t] = in[t];
  out[t] = s[t] + s[(t + 1) % blockDim.x];
})";

class MotionPicture : public ::testing::Test {
 protected:
  void open(unsigned threads) {
    const Plan plan =
        planSource(kRacyNeighbours, {.arguments = {"in=i32[1024]:iota", "out=i32[1024]"}, .block = {threads}});
    scene.result = std::make_shared<Result>(Result{.plan = plan, .trace = traceAll(plan)});
    debugger = std::make_unique<debug::Debugger>(debug::makeDebugPlan(plan, sharedCompiler()), 0);
    view.resize(840, 520);
    view.setZoom(1);
  }

  void show(debug::Moment moment, const debug::MotionFocus& focus) {
    scene.step = std::make_shared<debug::StepFrame>(debugger->frameAt(moment, {.focus = focus}));
    view.present(scene);
  }

  debug::Moment visitOf(int line) const { return debugger->stepper().findVisit(0, line, 1).value(); }

  /// The first place whose tooltip starts so.
  QPointF placeOf(const QString& start) const {
    for (const QPointF stop : view.elementPlaces()) {
      if (view.tooltipAt(stop).startsWith(start)) return stop;
    }
    ADD_FAILURE() << "No tooltip starts with " << start.toStdString();
    return {};
  }

  void click(const QString& start) { QTest::mouseClick(&view, Qt::LeftButton, {}, view.pixelAt(placeOf(start))); }

  ui::Scene scene;
  std::unique_ptr<debug::Debugger> debugger;
  ui::MotionView view{ui::Look()};
};

TEST_F(MotionPicture, SaysWhatEachElementIsAndLeadsToItsWriter) {
  open(16);
  show(visitOf(5), {.thread = 3});
  EXPECT_EQ(view.title(), "Memory: in → s → out");
  EXPECT_EQ(view.tooltipAt(placeOf("out[3]")),
            "out[3] = 7\nThread 3 wrote it on line 5.\nMade from s[3] = 3, s[4] = 4.");
  EXPECT_THAT(view.table(), Contains(ElementsAre("line 5", "out", "15", "15", "15", "5", "s[15] s[0]")));

  const QSignalSpy writes(&view, &ui::Figure::writeWanted);
  const QSignalSpy threads(&view, &ui::Figure::threadChosen);
  const QSignalSpy arrays(&view, &ui::Figure::arrayChosen);
  click("s[9]");
  ASSERT_THAT(writes, SizeIs(1));
  const auto write =
      debugger->stepper().findLastWrite(writes[0][0].toInt(), writes[0][1].toLongLong(), writes[0][2].toUInt());
  EXPECT_EQ(write.value().thread, 9U);
  EXPECT_EQ(write.value().step, visitOf(4));
  click("in[6]");
  EXPECT_EQ(threads.value(0).value(0), 6U);
  click("Show what is written to out");
  EXPECT_EQ(arrays.value(0).value(0), 1);
  show(visitOf(5), {.region = 1});
  EXPECT_EQ(view.title(), "Memory: s → out");
}

TEST_F(MotionPicture, MagnifiesTheChosenThreadWhereNumbersDoNotFit) {
  open(1024);
  show(visitOf(4), {.thread = 700});
  const std::string svg = ui::render(ui::View("motion"), scene, ui::FileFormat::Svg);
  EXPECT_THAT(
      svg, AllOf(HasSubstr("Thread 700"), HasSubstr(">701<"), Not(HasSubstr(">300<")), HasSubstr("low to high value")));
}

TEST_F(MotionPicture, ShowsBothAccessesOfARace) {
  open(64);
  const Finding race = scene.result->trace.findings.at(0);
  const debug::FindingPlace place = debug::locateFinding(debugger->stepper(), race).value();
  show(place.moment, {.thread = place.thread, .finding = race, .accesses = place.accesses});
  EXPECT_TRUE(view.title().startsWith("Race on s[")) << view.title().toStdString();
  EXPECT_THAT(ui::render(ui::View("motion"), scene, ui::FileFormat::Svg),
              AllOf(HasSubstr(" writes<"), HasSubstr("] on line 4<"), HasSubstr(" reads<"), HasSubstr("] on line 5<"),
                    HasSubstr("after line 4, before line 5")));
}

TEST(MotionNumbers, AreRoundedToFitButNeverCut) {
  const debug::MotionArray floats{.named = {}, .type = ElementType::F32};
  const auto shorten = [&](float value, size_t room) {
    return ui::shortValue(floats, std::bit_cast<uint32_t>(value), room);
  };
  EXPECT_EQ(shorten(28, 2), "28");
  EXPECT_EQ(shorten(0.53125F, 4), "0.53");
  EXPECT_EQ(shorten(-1.26F, 4), "-1.3");
  EXPECT_EQ(shorten(12'345'678, 4), "12M");
  EXPECT_EQ(shorten(0.00002F, 4), "2e-5");
  EXPECT_EQ(shorten(1.5F, 2), "");
  EXPECT_EQ(shorten(123, 2), "");
}

}  // namespace
}  // namespace warpdial::testing
