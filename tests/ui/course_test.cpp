// The lesson card, the start page, the last place and the glossary, each on the models alone.
#include <QLineEdit>

#include "engine/debug/step_frame.h"
#include "engine/propose/open_file.h"
#include "kernels/catalogue.h"
#include "tests/ui/window_support.h"
#include "ui/shell/glossary.h"
#include "ui/shell/glossary_dialog.h"
#include "ui/start/course_grid.h"
#include "ui/start/last_place.h"
#include "ui/views/lesson_text.h"
#include "ui/views/lesson_view.h"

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
    QObject::connect(&card, &LessonCard::veilWanted, [this](const auto& wanted) { veiled = wanted; });
    QObject::connect(&page, &StartPage::kernelWanted, &card, &LessonCard::openLesson);
    card.setExercises(builtInExercises());
    page.setExercises(builtInExercises());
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
  std::vector<View> veiled;
};

/// The catalogue, and a teacher's transpose with a lesson of its own.
Catalogue catalogueWithQuiz() {
  Manifest quiz = *kernelNamed("transpose");
  quiz.id = "quiz";
  quiz.title = "Quiz";
  quiz.chapter = "Threads and blocks";
  quiz.position = 10;
  quiz.lesson = R"(**Why pad?**

Drag **Padding**.

**Why a tile?**

[Without one](set:memory=global), see the [sectors](view:sectors). Or [swizzle](set:swizzle=on).

How many passes with a padding of 1? [32](guess:wrong) [1](guess:right) [2](guess:wrong)

[Pad by 1](set:padding=1), and see the [banks](view:banks).

How many warps? [8](guess:right) [4](guess:wrong)

Count [them](view:warps).

[Step through it](step:n=8,tile=8,block.x=8,block.y=8).
)";
  Catalogue catalogue = builtInCatalogue();
  catalogue.push_back(std::make_shared<const Manifest>(quiz));
  return catalogue;
}

struct QuizParts : CourseParts {
  QuizParts(Preferences& preferences, const Catalogue& catalogue) : CourseParts(preferences, &catalogue) {}

  void open() { card.openLesson(findKernel(settings().catalogue(), "quiz")); }
  void goOn(int steps) {
    for (int step = 0; step < steps; ++step) press("lesson-next");
  }
  std::string text() { return find<LessonText>("lesson-step").toPlainText().toStdString(); }
  bool veils(std::string_view name) const { return std::ranges::count(veiled, View(name)) > 0; }
};

struct Course : ::testing::Test {
  Preferences preferences{false};
  TemporaryFolder folder;
  Catalogue withQuiz = catalogueWithQuiz();
};

TEST_F(Course, AStepSetsWhatItNeedsAndNamesItsKnobs) {
  QuizParts parts(preferences, withQuiz);
  parts.open();
  EXPECT_EQ(parts.label("lesson-counter"), "1 of 7");
  EXPECT_THAT(parts.axes, ElementsAre("padding"));
  EXPECT_FALSE(parts.find<QPushButton>("lesson-back").isEnabled());
  parts.goOn(1);
  EXPECT_EQ(parts.label("lesson-heading"), "Why a tile?");
  EXPECT_EQ(parts.valueOf("memory"), "global");
  EXPECT_EQ(parts.view, "sectors");
  Q_EMIT parts.find<LessonText>("lesson-step").anchorClicked(QUrl("set:swizzle=on"));
  EXPECT_EQ(parts.valueOf("swizzle"), "on");
  parts.press("lesson-close");
  EXPECT_FALSE(parts.card.isVisible());
  EXPECT_TRUE(parts.axes.empty());
  parts.card.openAction().trigger();
  EXPECT_TRUE(parts.card.isVisible());
  EXPECT_EQ(parts.label("lesson-counter"), "2 of 7");
  parts.press("lesson-back");
  EXPECT_EQ(parts.valueOf("swizzle"), "off") << "the first step is written for the default settings";
}

TEST_F(Course, APredictionHoldsBackItsAnswerUntilAChoiceOrASkip) {
  QuizParts parts(preferences, withQuiz);
  parts.open();
  parts.goOn(2);
  EXPECT_EQ(parts.text(), "How many passes with a padding of 1?");
  EXPECT_EQ(parts.find<QPushButton>("lesson-next").text(), "Skip");
  EXPECT_TRUE(parts.find<QPushButton>("lesson-choice-2").isVisible());
  EXPECT_FALSE(parts.find<QPushButton>("lesson-choice-3").isVisible());
  EXPECT_TRUE(parts.veils("bandwidth"));
  EXPECT_FALSE(parts.veils("banks")) << "it shows another padding than the one asked about";
  parts.card.showStep(3);
  EXPECT_EQ(parts.card.step(), 2U);
  EXPECT_EQ(parts.valueOf("padding"), "0");

  parts.press("lesson-choice-0");
  EXPECT_EQ(parts.label("lesson-reply"), "Not quite: you predicted “32”, and the answer is “1”.");
  EXPECT_EQ(parts.valueOf("padding"), "1");
  EXPECT_TRUE(parts.veiled.empty());
  parts.press("lesson-back");
  EXPECT_TRUE(parts.find<QPushButton>("lesson-choice-0").isChecked());
  EXPECT_TRUE(parts.veiled.empty());
  parts.press("lesson-choice-1");
  EXPECT_EQ(parts.label("lesson-reply"), "✓ You predicted “1”, and that is right.");

  parts.goOn(1);
  EXPECT_TRUE(parts.veils("warps")) << "the answer is about the present settings";
  parts.press("lesson-close");
  EXPECT_TRUE(parts.veiled.empty());
  parts.card.openAction().trigger();
  parts.goOn(1);
  EXPECT_EQ(parts.label("lesson-reply"), "The answer is “8”.");
  parts.goOn(1);
  EXPECT_TRUE(parts.models.debug.isOn());
  parts.press("lesson-back");
  EXPECT_FALSE(parts.models.debug.isOn());
  EXPECT_EQ(parts.valueOf("padding"), "1");
}

TEST_F(Course, TheWindowVeilsItsCurveAndTheWholeLessonAsksToo) {
  WindowDriver driver(recordings, &withQuiz);
  const Panes& panes = driver.window().panes();
  panes.lesson->openLesson(withQuiz.back());
  for (int step = 0; step < 2; ++step) driver.widget<QPushButton>("lesson-next").click();
  PlotCard& curve = panes.plots->card(View("bandwidth"));
  ASSERT_TRUE(curve.isVeiled());
  curve.findChild<QPushButton*>("veil-lift")->click();
  EXPECT_FALSE(curve.isVeiled());
  EXPECT_TRUE(curve.figure().isEnabled());

  LessonView& whole = panes.notes->lesson();
  EXPECT_TRUE(whole.toPlainText().contains("How many warps?"));
  EXPECT_FALSE(whole.toPlainText().contains("Pad by 1"));
  EXPECT_TRUE(whole.toHtml().contains("predict:2/1"));
  Q_EMIT whole.anchorClicked(QUrl("predict:2/1"));
  EXPECT_TRUE(whole.toPlainText().contains("that is right"));
  EXPECT_TRUE(whole.toPlainText().contains("Pad by 1"));
  EXPECT_FALSE(whole.toPlainText().contains("Count them"));
  EXPECT_TRUE(driver.widget<QPushButton>("lesson-choice-1").isChecked());

  driver.widget<QPushButton>("lesson-back").click();
  driver.pickKernel("Add");
  panes.lesson->openLesson(withQuiz.back());
  driver.waitForPictures();
  QCoreApplication::processEvents();
  EXPECT_EQ(panes.plots->large(), View("sectors")) << "a step that is resumed keeps its view";
}

TEST_F(Course, ALessonReopensWhereItWasLeftUntilProgressIsReset) {
  {
    QuizParts first(preferences, withQuiz);
    first.open();
    first.goOn(2);
    first.press("lesson-choice-1");
    first.goOn(1);
  }
  QuizParts parts(preferences, withQuiz);
  parts.page.show();
  EXPECT_EQ(parts.label("start-next"), "Quiz, step 5 of 7");
  EXPECT_EQ(parts.find<CourseCard>("card-quiz").progress(), "5 of 7");
  parts.press("start-continue");
  EXPECT_EQ(parts.card.step(), 4U);
  EXPECT_EQ(parts.valueOf("padding"), "1");
  parts.choose("copy");
  parts.choose("quiz");
  QCoreApplication::processEvents();
  EXPECT_EQ(parts.card.step(), 4U) << "the list of kernels leads there too";
  parts.goOn(3);
  EXPECT_EQ(parts.text(), "Your prediction was right. The next lesson is “" + kernelNamed("image")->title + "”.");
  parts.goOn(1);
  EXPECT_EQ(parts.models.experiment.manifest().id, "image");
  EXPECT_FALSE(parts.models.debug.isOn());
  parts.open();
  parts.goOn(2);
  EXPECT_TRUE(parts.veils("bandwidth")) << "a finished lesson asks again";

  parts.page.hide();
  parts.page.show();
  EXPECT_EQ(parts.find<CourseCard>("card-quiz").progress(), "✓ Done");
  EXPECT_THAT(parts.label("chapter-progress-1"), HasSubstr("1 of 3 lessons"));
  const auto reset = [&] {
    parts.press("start-reset");
    return CourseProgress(preferences).hasBegun();
  };
  EXPECT_TRUE(answering(QMessageBox::Cancel, reset));
  EXPECT_FALSE(answering(QMessageBox::Reset, reset));
  EXPECT_EQ(parts.find<CourseCard>("card-quiz").progress(), "7 steps");
  parts.press("card-quiz");
  EXPECT_EQ(parts.card.step(), 0U);
  EXPECT_EQ(parts.valueOf("memory"), "shared");
}

TEST_F(Course, ItStartsWithAddAndGoesOnToItsExercise) {
  CourseParts parts(preferences);
  std::string exercise;
  QObject::connect(&parts.card, &LessonCard::exerciseWanted, [&](const std::string& id) { exercise = id; });
  parts.page.show();
  parts.press("start-continue");
  EXPECT_EQ(parts.models.experiment.manifest().id, "add");
  for (size_t left = lessonSteps(*kernelNamed("add")).size(); left > 0; --left) parts.press("lesson-next");
  parts.press("lesson-choice-0");
  EXPECT_EQ(exercise, "vector-add");

  const CourseProgress progress(preferences);
  const auto chapters = chaptersOf(builtInCatalogue(), builtInExercises());
  EXPECT_EQ(progress.nextStop(chapters).exercise, chapters[0].exercises[0]);
  QStringList passed;
  for (const auto& one : chapters[0].exercises) passed << qs(one->id);
  preferences.set(Preference::ExercisesPassed, passed);
  EXPECT_EQ(progress.nextStop(chapters).kernel, kernelNamed("image"));
  std::vector<std::string> titles;
  std::ranges::transform(chapters, std::back_inserter(titles), &Chapter::title);
  EXPECT_THAT(titles, ElementsAre("Threads and blocks", "Warps", "Global memory", "Shared memory", "Patterns",
                                  "The whole machine", "The host"));
}

TEST_F(Course, AnotherGpuChangesALessonsSizesButNotItsStepOrItsPrediction) {
  QuizParts parts(preferences, withQuiz);
  parts.choose("waves");
  const auto steps = lessonSteps(*kernelNamed("waves"));
  const auto asked = static_cast<int>(std::ranges::find_if(steps, &LessonStep::isPrediction) - steps.begin());
  parts.goOn(asked);
  parts.press("lesson-choice-0");
  const std::string reply = parts.label("lesson-reply");
  const std::string blocks = parts.valueOf("blocks");
  parts.models.experiment.device().choose("t4", GpuPlace::Local);
  WindowDriver::waitUntil([&] { return parts.valueOf("blocks") != blocks; });
  EXPECT_EQ(parts.card.step(), static_cast<size_t>(asked) + 1);
  EXPECT_EQ(parts.label("lesson-reply"), reply);
  EXPECT_THAT(parts.text(), HasSubstr(parts.valueOf("blocks") + " blocks"));
}

TEST_F(Course, ProgressThatMakesNoSenseIsPassedOver) {
  preferences.set(Preference::LessonSteps, QVariantMap{{"quiz", 99}, {"copy", "x"}});
  const QVariantMap predictions{{"2", 7}, {"40", 0}, {"0", 1}, {"4", -9}};
  preferences.set(Preference::Lessons, QVariantMap{{"quiz", QVariantMap{{"predictions", predictions}}}, {"copy", 3}});
  preferences.set(Preference::CoursePlace, "lesson retired");
  QuizParts parts(preferences, withQuiz);
  parts.page.show();
  EXPECT_THAT(parts.label("start-next"), HasSubstr("step 1 of"));
  parts.open();
  EXPECT_EQ(parts.label("lesson-counter"), "7 of 7");
  parts.card.showStep(3);
  EXPECT_EQ(parts.card.step(), 2U);
}

TEST_F(Course, ANarrowCardCutsNeitherItsHeadingNorItsChoices) {
  Manifest wordy = *withQuiz.back();
  wordy.lesson =
      "# Why does one unused float a row nearly double the speed?\n\nWell? [The first of the choices](guess:right) "
      "[The second of the choices](guess:wrong) [The third of them](guess:wrong)\n\nSo.";
  withQuiz.back() = std::make_shared<const Manifest>(wordy);
  QuizParts parts(preferences, withQuiz);
  parts.open();
  parts.window.setFixedWidth(520);
  auto& heading = parts.find<QLabel>("lesson-heading");
  WindowDriver::waitUntil([&] { return heading.height() >= 2 * heading.fontMetrics().height(); });
  QCoreApplication::processEvents();
  for (const char* name : {"lesson-choice-0", "lesson-choice-1", "lesson-choice-2"}) {
    const auto& button = parts.find<QPushButton>(name);
    EXPECT_GE(button.width(), button.sizeHint().width());
    EXPECT_EQ(button.visibleRegion(), QRegion(button.rect())) << name;
  }
}

TEST_F(Course, AStepLinkStartsAfreshAndServesOnlyItsOwnStep) {
  CourseParts parts(preferences);
  DebugModel& debug = parts.models.debug;
  const auto waitForFrame = [&] {
    WindowDriver::waitUntil([&] { return debug.isSettled() && debug.frame() != nullptr; });
  };
  parts.card.openLesson(findKernel(parts.settings().catalogue(), "add"));
  parts.press("lesson-next");
  waitForFrame();
  const auto start = debug.frame()->moment;
  debug.step(Heading::Forward, Stride::AllTheWay);
  waitForFrame();
  ASSERT_GT(debug.frame()->moment, start);
  parts.press("lesson-next");
  parts.press("lesson-next");
  waitForFrame();
  EXPECT_EQ(parts.valueOf("block.x"), "4");
  EXPECT_EQ(debug.frame()->moment, start);
  parts.press("lesson-next");
  EXPECT_EQ(parts.valueOf("block.x"), "16");
}

TEST_F(Course, AViewLinkCanNameTheArrayToShow) {
  CourseParts parts(preferences);
  const Scene& scene = parts.models.experiment.scene();
  parts.card.openLesson(findKernel(parts.settings().catalogue(), "copy"));
  const std::vector<LessonStep> steps = lessonSteps(*kernelNamed("copy"));
  const auto ofStores = std::ranges::find(steps, "out", &LessonStep::array);
  ASSERT_NE(ofStores, steps.end());
  for (auto step = steps.begin(); step != ofStores; ++step) parts.press("lesson-next");
  WindowDriver::waitUntil([&] { return scene.selection.access.has_value(); });
  EXPECT_EQ(scene.focus().access->site.operation, Operation::Store);
  parts.press("lesson-next");
  EXPECT_FALSE(scene.selection.access);
}

TEST_F(Course, EveryViewThatALessonLinksToExists) {
  for (const auto& kernel : builtInCatalogue()) {
    replaceLinks(kernel->lesson, [&](const WrittenLink& link) {
      EXPECT_TRUE(link.scheme != kViewScheme || View::find(parseViewTarget(link.target).view))
          << kernel->id << ' ' << link.target;
      return std::string();
    });
  }
}

TEST_F(Course, TheCardHidesWhereThereIsNoLessonAndScrollsALongOne) {
  Catalogue catalogue = builtInCatalogue();
  Manifest other = *kernelNamed("copy");
  other.id = "silent";
  other.chapter.clear();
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
  EXPECT_LT(parts.card.height(), 160);
  EXPECT_TRUE(parts.find<LessonText>("lesson-step").toPlainText().contains("<b>and</b>"));

  const auto chapters = chaptersOf(catalogue);
  EXPECT_EQ(chapters.front().kernels.front()->id, "add");
  EXPECT_EQ(chapters.back().kernels, Catalogue(catalogue.end() - 2, catalogue.end()));
}

TEST_F(Course, ThePageHasEveryKernelAndExerciseWithinItsWidth) {
  CourseParts parts(preferences);
  parts.page.show();
  for (const int width : {700, 1366, 3840}) {
    parts.window.resize(width, 768);
    QCoreApplication::processEvents();
    QRegion taken;
    std::vector<std::string> names;
    for (const auto& kernel : builtInCatalogue()) names.push_back("card-" + kernel->id);
    for (const auto& exercise : builtInExercises()) names.push_back("exercise-" + exercise->id);
    for (const std::string& name : names) {
      const QRect card = parts.find<QAbstractButton>(qs(name)).geometry();
      EXPECT_TRUE(parts.find<QWidget>("course").rect().contains(card)) << name << " at " << width;
      EXPECT_FALSE(taken.intersects(card));
      taken += card;
    }
  }
}

TEST_F(Course, ThePageWorksFromTheKeyboard) {
  const std::string path = folder.write("mine.cu", "");
  preferences.set(Preference::RecentFiles, QStringList{qs(folder / "gone.cu"), qs(path)});
  CourseParts parts(preferences);
  std::string wanted;
  QObject::connect(&parts.page, &StartPage::kernelWanted, [&](const auto& kernel) { wanted = kernel->id; });
  QObject::connect(&parts.page, &StartPage::fileWanted, [&](const std::string& file) { wanted = file; });
  QObject::connect(&parts.page, &StartPage::exerciseWanted, [&](const std::string& id) { wanted = id; });
  parts.page.show();
  QCoreApplication::processEvents();
  parts.find<CourseCard>("card-add").setFocus();
  const auto type = [&](Qt::Key key) {
    QKeyEvent event(QEvent::KeyPress, key, {});
    QCoreApplication::sendEvent(parts.window.focusWidget(), &event);
  };
  for (const Qt::Key key : {Qt::Key_Right, Qt::Key_Down, Qt::Key_Return}) type(key);
  EXPECT_EQ(wanted, "divergence");
  for (const Qt::Key key : {Qt::Key_Up, Qt::Key_Right, Qt::Key_Return}) type(key);
  EXPECT_EQ(wanted, "vector-add");
  parts.press("chapter-7");
  type(Qt::Key_Return);
  EXPECT_EQ(wanted, "transfer");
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
    first.models.debug.setOn(true);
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
