#include "tests/soak/actions.h"

#include <QTest>

#include "ui/controls/control_panel.h"
#include "ui/controls/device_menu.h"
#include "ui/files/exercise_card.h"
#include "ui/files/launch_view.h"
#include "ui/model/qt_text.h"
#include "ui/model/source_document.h"
#include "ui/share/export_dialog.h"
#include "ui/source/findings_view.h"

namespace warpdial::testing {
namespace {

using ui::View;

constexpr std::string_view kSource = R"(#define TILE 32
__global__ void turn(const float* in, float* out) {{
  __shared__ float tile[TILE][TILE + {}];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * TILE + threadIdx.x];
  {}
  out[threadIdx.y * TILE + threadIdx.x] = tile[threadIdx.x][threadIdx.y] * {};
}}
__global__ void same(const float* in, float* out) {{ out[threadIdx.x] = in[threadIdx.x]; }}
void launch(float* in, float* out) {{ turn<<<2, dim3(TILE, TILE)>>>(in, out); }}
int main() {{
  float *in, *out;
  cudaMalloc(&in, 4096);
  cudaMalloc(&out, 4096);
  cudaMemset(in, 0, 4096);
  for (int i = 0; i < 3; ++i) same<<<1, 32>>>(in, out);
  launch(in, out);
  cudaFree(in + 1);
}}
)";

}  // namespace

Actions::Actions(ui::WindowDriver& driver, ui::ExperimentSetup setup, uint64_t seed)
    : driver_(driver), window_(driver.window()), setup_(std::move(setup)), random_(seed) {
  QObject::connect(&answering_, &QTimer::timeout, &answerDialogs);
  answering_.start(5);
  const auto trigger = [this](const char* name) {
    return [this, name] { driver_.widget<QAction>(QString("action:") + name).trigger(); };
  };
  const auto click = [this](const char* name) {
    return [this, name] {
      if (auto* button = window_.findChild<QAbstractButton*>(name)) button->click();
    };
  };
  const auto anyView = [this] { return View::all()[below(View::all().size())]; };
  const std::string saved = folder_ / "soak.warpdial";
  menu_ = {
      {"slider", 300, [this] { moveSlider(); }},
      {"choice", 50,
       [this] {
         if (auto* button = any<QAbstractButton>(*window_.panes().controls)) button->click();
       }},
      {"kernel", 60,
       [this] {
         auto& picker = driver_.widget<QComboBox>("kernel");
         picker.setCurrentIndex(below(3) == 0 ? picker.count() - 1 : static_cast<int>(below(picker.count())));
       }},
      {"edit", 80, [this] { edit(); }},
      {"launch", 15,
       [this] {
         constexpr std::array<std::array<const char*, 2>, 5> kEntries{
             {{"kernel", "same"}, {"kernel", "turn"}, {"grid", "3"}, {"block", "0"}, {"in", "f32[1024]:iota"}}};
         const auto& [name, value] = kEntries[below(kEntries.size())];
         if (window_.experiment().document().isActive()) window_.panes().notes->launch().enter(name, value);
       }},
      {"fix", 10, [this] { window_.panes().notes->findings().applyFix(0); }},
      {"open", 15, [this] { window_.files().open(folder_.write("turn.cu", source())); }},
      {"script", 2, [this] { window_.files().open(folder_.write("script.py", "print(1)\n")); }},
      {"run", 15, [this] { runProgram(); }},
      {"stop", 3, trigger("stop")},
      {"pick", 30, [this] { window_.program().pick(below(5)); }},
      {"next-launch", 10, trigger("next-launch")},
      {"page", 10, trigger("page")},
      {"made-up", 8, trigger("made-up")},
      {"place", 5, [this] { window_.panes().middle->runPage().findings().anchorClicked(QUrl("place:0")); }},
      {"copy", 12, trigger("new")},
      {"back-to-copy", 5, click("back-to-copy")},
      {"exercise", 12, [this] { openExercise(); }},
      {"card", 30,
       [this] {
         // Saving would wait in a dialog for a file's name.
         auto* button = any<QPushButton>(*window_.panes().exercise);
         if (button != nullptr && button->isVisible() && button->objectName() != "exercise-save") button->click();
       }},
      {"click", 70, [this] { clickPlot(); }},
      {"selection", 25,
       [this] {
         if (auto* spin = any<QAbstractSpinBox>(driver_.widget<QPushButton>("request")))
           spin->stepBy(below(2) == 0 ? 1 : -1);
       }},
      {"view", 40, [this, anyView] { window_.panes().plots->replace(window_.panes().plots->foremost(), anyView()); }},
      {"sweep", 20, trigger("show-sweep")},
      {"four", 30, trigger("four")},
      {"dock", 8, [this, anyView] { window_.panes().plots->dock(anyView()).toggleViewAction()->trigger(); }},
      {"layout", 10, trigger("reset-layout")},
      {"tab", 20, [this] { driver_.widget<QTabWidget>("notes").setCurrentIndex(static_cast<int>(below(5))); }},
      {"chip", 30,
       [this] {
         auto* chip = any<QPushButton>(*window_.panes().chips);
         if (chip != nullptr && chip->menu() == nullptr) chip->click();
       }},
      {"mode", 25, trigger("step")},
      {"step", 90, [this] { stepAround(); }},
      {"finding", 20, [this] { goToFinding(); }},
      {"lesson", 15,
       [this] {
         if (auto* button = any<QPushButton>(*window_.panes().lesson)) button->click();
       }},
      {"course", 5, trigger("course")},
      {"zoom", 3, [this, trigger] { trigger(below(2) == 0 ? "zoom-in" : "zoom-out")(); }},
      {"cancel", 50, trigger("cancel")},
      {"pin", 20, click("pin")},
      {"best", 10, click("best")},
      {"undo", 40, trigger("undo")},
      {"redo", 20, trigger("redo")},
      {"reset", 25, trigger("reset")},
      {"export", 20, [this] { exportView(); }},
      {"report", 3, [this] { window_.sharing().saveReport(folder_ / "report.html"); }},
      {"save", 12, [this, saved] { window_.files().saveExperiment(saved); }},
      {"reopen", 8, [this, saved] { window_.files().open(saved); }},
      {"measure", 60, click("measure")},
      {"theme", 3, [this, trigger] { trigger(below(2) == 0 ? "theme-dark" : "theme-light")(); }},
      {"present", 2, trigger("present")},
      {"resize", 6,
       [this] { window_.resize(1100 + static_cast<int>(below(700)), 650 + static_cast<int>(below(300))); }},
      {"close", 6, [this] { openAndClose(); }},
  };
}

template <typename Widget>
Widget* Actions::any(QWidget& parent) {
  const auto all = parent.findChildren<Widget*>();
  const size_t index = below(1000);
  Widget* chosen = all.isEmpty() ? nullptr : all[static_cast<qsizetype>(index % all.size())];
  return chosen != nullptr && chosen->isEnabled() ? chosen : nullptr;
}

/// Sound, racing, or not compiling.
std::string Actions::source() {
  constexpr std::array kMiddles{"__syncthreads();", "__syncthreads();", "__syncthreads();", "", "oops"};
  const size_t padding = below(3);
  const char* middle = kMiddles[below(kMiddles.size())];
  return fmt::format(kSource, padding, middle, below(40));
}

void Actions::moveSlider() {
  auto* slider = any<QSlider>(*window_.panes().controls);
  const int step = below(2) == 0 ? 1 : -1;
  for (size_t moves = 1 + below(3); slider != nullptr && moves > 0; --moves) slider->setValue(slider->value() + step);
}

void Actions::edit() {
  const std::string text = source();
  const bool byAnotherEditor = below(8) == 0;
  if (!window_.experiment().document().isActive()) return;
  const FileRequest& request = window_.experiment().document().request().value();
  if (const auto& exercise = window_.practice().exercise()) {
    const std::array<std::string, 4> answers{exercise->solution, exercise->starter, exercise->solution + '}', text};
    window_.panes().source->source().change(answers[below(answers.size())]);
  } else if (request.courseLink && !byAnotherEditor) {
    const std::string& edited = request.program.source;
    const size_t at = std::min(edited.find("blockIdx.x"), edited.size());
    window_.panes().source->source().change(edited.substr(0, at) + (below(2) == 0 ? "0 * " : " ") + edited.substr(at));
  } else if (byAnotherEditor) {
    folder_.write("turn.cu", text);
  } else {
    window_.panes().source->source().change(text);
  }
}

void Actions::openExercise() {
  const Exercises& exercises = window_.practice().exercises();
  window_.files().openExercise(exercises.at(below(exercises.size()))->id);
}

/// The stand-in GPU cannot run a program, so the run is simulated, until "measure" brings the GPU back.
void Actions::runProgram() {
  ui::ProgramModel& program = window_.program();
  const bool keepsOne = below(4) == 0;
  const bool waits = below(2) == 0;
  const std::string text = source();
  if (!program.canRun()) window_.files().open(folder_.write("turn.cu", text));
  // Holding the device would cancel the reading of the file.
  ui::WindowDriver::waitUntil([&] { return program.canRun() && window_.experiment().isCurrent(); });
  ui::DeviceModel& device = window_.experiment().device();
  device.hold(Profile(device.profile()));
  window_.experiment().refresh();
  if (keepsOne) {
    program.runAgainKeeping(3);
  } else {
    program.start();
  }
  if (waits) ui::WindowDriver::waitUntil([&] { return !program.isRunning(); });
}

/// Half of the time it waits for the block, since a move does nothing until then.
void Actions::stepAround() {
  ui::DebugModel& debug = window_.debug();
  debug.setOn(true);
  if (below(2) == 0) ui::WindowDriver::waitUntil([&] { return debug.isSettled(); });
  constexpr std::array kWatches{"threadIdx.x", "tile[1][threadIdx.x]", "in[threadIdx.x + 1]", "out[", "nobody"};
  const auto number = static_cast<unsigned>(below(1024));
  switch (below(12)) {
    case 0: debug.seek(number % 40); return;
    case 1: debug.toggleBreakpoint(static_cast<int>(number % 30)); return;
    case 2: debug.addWatch(kWatches[number % kWatches.size()]); return;
    case 3: debug.chooseThread(number); return;
    case 4: debug.chooseBlock(number % 3); return;
    case 5: debug.setPlaying(!debug.isPlaying()); return;
    case 6: debug.goToWriter("out", uint64_t{4} * number); return;
    default:
      debug.step(number % 3 == 0 ? ui::Heading::Back : ui::Heading::Forward, static_cast<ui::Stride>(number % 5));
  }
}

void Actions::goToFinding() {
  const ui::Scene& scene = window_.experiment().scene();
  const size_t number = below(1000);
  if (!scene.result || scene.checked().findings.empty()) return;
  const Finding finding = scene.checked().findings[number % scene.checked().findings.size()];
  window_.debug().goToFinding(finding);
}

void Actions::clickPlot() {
  const std::vector<View> views = window_.panes().plots->inSight();
  const size_t number = below(1000);
  if (views.empty()) return;
  ui::Figure& figure = window_.panes().plots->figure(views[number % views.size()]);
  const int x = static_cast<int>(below(1000));
  const QPoint at(figure.width() * x / 1000, figure.height() * static_cast<int>(below(1000)) / 1000);
  const auto key = static_cast<Qt::Key>(Qt::Key_Left + below(4));
  if (!figure.isVisible()) return;
  figure.helpAt(at);
  QTest::keyClick(&figure, key);
  QTest::mouseClick(&figure, Qt::LeftButton, {}, at);
}

void Actions::exportView() {
  ui::ExportDialog& dialog = window_.sharing().exportDialog();
  const auto view = View::all()[below(View::all().size())];
  dialog.showFor(view);
  dialog.findChild<QComboBox*>("export-preset")->setCurrentIndex(static_cast<int>(below(2)));
  dialog.saveTo(folder_ / fmt::format("view.{}", ui::kFormatNames.names[below(4)]));
  dialog.reject();
}

/// A second window, closed while it is at work.
void Actions::openAndClose() {
  ui::MainWindow other(setup_);
  other.show();
  if (below(2) == 0) other.files().open(folder_.write("other.cu", source()));
  other.panes().plots->showAlone(View("sweep"));
  QTest::qWait(static_cast<int>(below(400)));
  other.close();
}

void Actions::answerDialogs() {
  QWidget* modal = QApplication::activeModalWidget();
  if (auto* progress = qobject_cast<QProgressDialog*>(modal)) progress->cancel();
  if (auto* box = qobject_cast<QMessageBox*>(modal)) {
    QAbstractButton* discard = box->button(QMessageBox::Discard);
    (discard != nullptr ? discard : box->buttons().front())->click();
  }
}

std::string_view Actions::act() {
  size_t total = 0;
  for (const auto& [name, weight, run] : menu_) total += weight;
  size_t ticket = below(total);
  const auto chosen = std::ranges::find_if(menu_, [&](const auto& entry) {
    return std::exchange(ticket, ticket - std::get<1>(entry)) < std::get<1>(entry);
  });
  std::get<2> (*chosen)();
  const size_t patience = below(10);
  if (patience < 3) ui::WindowDriver::waitUntil([this] { return window_.experiment().isCurrent(); });
  QTest::qWait(patience < 7 ? 0 : static_cast<int>(10 * patience) - 60);
  return std::get<0>(*chosen);
}

}  // namespace warpdial::testing
