// The lesson card, the start page, the last place and the glossary, each on the models alone.
#include <QLineEdit>

#include "engine/propose/open_file.h"
#include "kernels/catalogue.h"
#include "tests/ui/window_support.h"
#include "ui/shell/glossary.h"
#include "ui/shell/glossary_dialog.h"
#include "ui/start/course_grid.h"
#include "ui/start/last_place.h"
#include "ui/views/lesson_text.h"

namespace warpdial::testing {
namespace {

using namespace ui;

/// One start of the program. The preferences outlast it.
struct CourseParts {
  explicit CourseParts(Preferences& preferences, const Catalogue* catalogue = nullptr)
      : models(WindowDriver::setupFor(recordings, catalogue)),
        card(models, preferences),
        page(models, preferences),
        place(models, preferences, card, page) {
    auto* column = new QVBoxLayout(&window);
    column->addWidget(&card);
    column->addWidget(&page, 1);
    page.hide();
    QObject::connect(&card, &LessonCard::axesWanted, [this](const auto& wanted) { axes = wanted; });
    QObject::connect(&card, &LessonCard::viewWanted, [this](const auto& wanted) { view = wanted; });
    window.resize(1366, 768);
    window.show();
    QCoreApplication::processEvents();
  }

  template <typename Widget>
  Widget& find(const QString& name) {
    auto* found = window.findChild<Widget*>(name);
    if (found == nullptr) throw std::runtime_error("there is no " + name.toStdString());
    return *found;
  }
  void press(const QString& name) { find<QAbstractButton>(name).click(); }
  std::string label(const QString& name) { return find<QLabel>(name).text().toStdString(); }
  SettingsModel& settings() { return models.experiment.settings(); }
  void choose(std::string_view id) { settings().choose(findKernel(settings().catalogue(), id)); }
  std::string valueOf(std::string_view id) {
    const Axis axis = findAxis(models.experiment.manifest(), id);
    return axis.knob.format(settings().valueOf(axis).value());
  }
  void waitForFile() {
    WindowDriver::waitUntil(
        [this] { return models.experiment.isCurrent() && models.experiment.openedFile().manifest; });
  }

  Models models;
  QWidget window;
  LessonCard card;
  StartPage page;
  LastPlace place;
  std::vector<std::string> axes;
  std::string view;
};

struct Course : ::testing::Test {
  Preferences preferences{false};
  TemporaryFolder folder;
};

TEST_F(Course, AStepSetsWhatItNeedsAndNamesItsKnobs) {
  CourseParts parts(preferences);
  EXPECT_EQ(parts.label("lesson-counter"), "1 of 6");
  EXPECT_THAT(parts.axes, ElementsAre("padding"));
  EXPECT_FALSE(parts.find<QPushButton>("lesson-back").isEnabled());
  parts.press("lesson-next");
  EXPECT_EQ(parts.label("lesson-heading"), "Why go through a tile at all?");
  EXPECT_EQ(parts.valueOf("memory"), "global");
  EXPECT_EQ(parts.view, "sectors");
  EXPECT_THAT(parts.find<LessonText>("lesson-step").toPlainText().toStdString(), HasSubstr("GB/s)"));
  EXPECT_EQ(parts.label("lesson-origin"), "recorded on an H100");
  parts.press("lesson-next");
  EXPECT_THAT(parts.axes, ElementsAre("padding", "swizzle"));
  Q_EMIT parts.find<LessonText>("lesson-step").anchorClicked(QUrl("set:swizzle=on"));
  EXPECT_EQ(parts.valueOf("swizzle"), "on");
  parts.press("lesson-close");
  EXPECT_FALSE(parts.card.isVisible());
  EXPECT_TRUE(parts.axes.empty());
  parts.card.openAction().trigger();
  EXPECT_TRUE(parts.card.isVisible());
  EXPECT_EQ(parts.label("lesson-counter"), "3 of 6");
}

TEST_F(Course, AStepTurnsStepOnAndTheNextTurnsItOff) {
  CourseParts parts(preferences);
  parts.choose("reduction");
  parts.press("lesson-next");
  EXPECT_TRUE(parts.models.debug.isOn());
  EXPECT_EQ(parts.settings().values().block, Dim3(16));
  parts.press("lesson-next");
  EXPECT_FALSE(parts.models.debug.isOn());
  EXPECT_EQ(parts.valueOf("method"), "interleaved");
}

TEST_F(Course, EveryViewThatALessonLinksToExists) {
  for (const auto& kernel : builtInCatalogue()) {
    replaceLinks(kernel->lesson, [&](const WrittenLink& link) {
      EXPECT_TRUE(link.scheme != kViewScheme || View::find(link.target)) << kernel->id << ' ' << link.target;
      return std::string();
    });
  }
}

TEST_F(Course, TheCardHidesWhereThereIsNoLessonAndScrollsALongOne) {
  Catalogue catalogue = builtInCatalogue();
  Manifest other = *kernelNamed("copy");
  other.id = "silent";
  other.lesson.clear();
  catalogue.push_back(std::make_shared<const Manifest>(other));
  other.id = "wordy";
  for (int sentence = 0; sentence < 200; ++sentence) other.lesson += "It goes on <b>and</b> on. ";
  catalogue.push_back(std::make_shared<const Manifest>(other));
  CourseParts parts(preferences, &catalogue);
  parts.choose("silent");
  EXPECT_FALSE(parts.card.isVisible());
  EXPECT_FALSE(parts.card.openAction().isEnabled());
  parts.choose("wordy");
  EXPECT_TRUE(parts.card.isVisible());
  EXPECT_LT(parts.card.height(), 150);
  EXPECT_TRUE(parts.find<LessonText>("lesson-step").toPlainText().contains("<b>and</b>"));

  const auto chapters = chaptersOf(catalogue);
  EXPECT_EQ(chapters.front().kernels.front()->id, "daxpy");
  EXPECT_EQ(chapters.back().kernels, Catalogue(catalogue.end() - 2, catalogue.end()));
}

TEST_F(Course, ThePageHasEveryKernelWithinItsWidthAndShowsProgress) {
  CourseParts parts(preferences);
  parts.press("lesson-next");
  parts.page.show();
  for (const int width : {700, 1366, 3840}) {
    parts.window.resize(width, 768);
    QCoreApplication::processEvents();
    QRegion taken;
    for (const auto& kernel : builtInCatalogue()) {
      const QRect card = parts.find<CourseCard>(qs("card-" + kernel->id)).geometry();
      EXPECT_TRUE(parts.find<QWidget>("course").rect().contains(card)) << kernel->id << " at " << width;
      EXPECT_FALSE(taken.intersects(card));
      taken += card;
    }
  }
  EXPECT_EQ(parts.find<CourseCard>("card-transpose").progress(), "2 of 6");
  EXPECT_EQ(parts.find<CourseCard>("card-copy").progress(), "5 steps");
}

TEST_F(Course, ThePageWorksFromTheKeyboard) {
  const std::string path = folder.write("mine.cu", "");
  preferences.set(Preference::RecentFiles, QStringList{qs(folder / "gone.cu"), qs(path)});
  CourseParts parts(preferences);
  std::string wanted;
  QObject::connect(&parts.page, &StartPage::kernelWanted, [&](const auto& kernel) { wanted = kernel->id; });
  QObject::connect(&parts.page, &StartPage::fileWanted, [&](const std::string& file) { wanted = file; });
  QObject::connect(&parts.page, &StartPage::dismissed, [&] { wanted = "back"; });
  parts.page.show();
  QCoreApplication::processEvents();
  parts.find<CourseCard>("card-daxpy").setFocus();
  const auto type = [&](Qt::Key key) {
    QKeyEvent event(QEvent::KeyPress, key, {});
    QCoreApplication::sendEvent(parts.window.focusWidget(), &event);
  };
  for (const Qt::Key key : {Qt::Key_Right, Qt::Key_Down, Qt::Key_Return}) type(key);
  EXPECT_EQ(wanted, "scatter");
  for (const Qt::Key key : {Qt::Key_Down, Qt::Key_Return}) type(key);
  EXPECT_EQ(wanted, "back") << "the transpose is already open";
  ASSERT_EQ(parts.window.findChildren<QAbstractButton*>("recent-file").size(), 1);
  parts.press("recent-file");
  WindowDriver::waitUntil([&] { return wanted == path; });
}

TEST_F(Course, ALaterStartReturnsToTheKernelItsKnobsAndItsStep) {
  Settings left;
  {
    CourseParts first(preferences);
    EXPECT_FALSE(first.place.restore());
    first.choose("reduction");
    first.press("lesson-next");
    first.settings().move(findAxis(first.models.experiment.manifest(), "grid.x"), 3);
    left = first.settings().values();
    first.place.remember();
  }
  CourseParts second(preferences);
  EXPECT_TRUE(second.place.restore());
  EXPECT_EQ(second.models.experiment.manifest().id, "reduction");
  EXPECT_EQ(second.settings().values(), left);
  EXPECT_EQ(second.settings().axis(), "grid.x");
  EXPECT_EQ(second.card.step(), 1U);
  EXPECT_TRUE(second.models.debug.isOn());
  second.page.show();
  second.place.remember();
  EXPECT_FALSE(second.place.restore());
}

TEST_F(Course, ALaterStartReopensTheFileAndDoesNotRunIt) {
  const std::string path = folder.write("two.cu", R"(
__global__ void first(int* a) { a[threadIdx.x] = 1; }
__global__ void second(int* a) { a[threadIdx.x] = VALUE; }
int main() { return 0; }
)");
  {
    CourseParts first(preferences);
    FileRequest request = requestFor(path);
    request.program.kernel = "second";
    request.program.defines["VALUE"] = "2";
    request.set(parseArgument("a", "i32[64]:iota"));
    first.models.experiment.openFile(request, {"block.x=48"});
    first.waitForFile();
    EXPECT_FALSE(first.card.isVisible());
    first.place.remember();
  }
  CourseParts second(preferences);
  EXPECT_TRUE(second.place.restore());
  second.waitForFile();
  const Plan& plan = second.models.experiment.scene().result->plan;
  EXPECT_EQ(plan.kernel->name, "second");
  EXPECT_EQ(plan.launch().block, Dim3(48));
  EXPECT_EQ(plan.experiment.bufferBytes(), 256U);
  EXPECT_FALSE(second.models.program.isRunning() || second.models.program.run());
  second.place.remember();
  std::filesystem::remove(path);
  EXPECT_FALSE(second.place.restore());
}

TEST_F(Course, APlaceThatMakesNoSenseLeadsToTheStartPage) {
  CourseParts parts(preferences);
  for (const QVariant& place : {QVariant("text"), QVariant(QVariantMap{{"kernel", "retired"}}),
                                QVariant(QVariantMap{{"kernel", "copy"}, {"knobs", QStringList{"width=3"}}}),
                                QVariant(QVariantMap{{"file", qs(folder.write("bad.warpdial", "{"))}})}) {
    preferences.set(Preference::LastPlace, place);
    EXPECT_FALSE(parts.place.restore());
    EXPECT_EQ(parts.models.experiment.manifest().id, "transpose");
  }
  preferences.set(Preference::LastPlace, QVariantMap{{"kernel", "copy"}, {"lesson-step", 99}});
  EXPECT_TRUE(parts.place.restore());
  EXPECT_EQ(parts.card.step(), 0U);
}

TEST(Glossary, IsSearchedByNameFirstAndItsTipsSkipEverydayWords) {
  for (const Term& term : glossaryTerms()) {
    EXPECT_TRUE(term.meaning.endsWith('.')) << term.name.toStdString();
    EXPECT_TRUE(!term.pattern || term.name.contains(*term.pattern)) << term.name.toStdString();
  }
  EXPECT_EQ(glossaryTip("a block of threads"), "");
  EXPECT_TRUE(glossaryTip("8-way").contains("Bank conflict"));
  GlossaryDialog dialog(nullptr);
  const auto found = [&](const QString& wanted) {
    dialog.findChild<QLineEdit*>("glossary-search")->setText(wanted);
    return dialog.findChild<QTextBrowser*>("glossary-terms")->toPlainText().trimmed();
  };
  for (const char* name : {"Step", "Breakpoint", "Watch", "Pin", "Pass", "Race", "Barrier", "Word"})
    EXPECT_TRUE(found(name).startsWith(name)) << name;
  EXPECT_TRUE(found("wavefronts").startsWith("Wavefront"));
  EXPECT_EQ(found("<zzz>"), "No term has those letters.");
}

}  // namespace
}  // namespace warpdial::testing
