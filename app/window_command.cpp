// The window.
#include "app/commands.h"
#include "app/exercise_folders.h"
#include "app/qt_start.h"
#include "app/session.h"
#include "engine/base/error.h"
#include "engine/platform/system.h"
#include "engine/saved/file_format.h"
#include "engine/saved/program_launch.h"
#include "ui/main_window.h"
#include "ui/model/qt_text.h"
#include "ui/shell/appearance.h"
#include "ui/shell/dialogs.h"

namespace warpdial::app {
namespace {

constexpr const char* kFirstKernel = "transpose";

ui::ExperimentSetup setupFor(Options options) {
  ui::ExperimentSetup setup;
  if (isSavedExperiment(options.target)) {
    if (changesTarget(options))
      fail("the window opens an experiment as it was saved; change it there, or with 'warpdial trace --save'");
    setup.saved = withChosenLaunch(loadSaved(options.target), std::exchange(options.launch, {}), options.target);
    setup.savedPath = std::filesystem::absolute(std::exchange(options.target, {})).string();
  }
  setup.exercises = exercisesFor(options);
  std::error_code ignored;
  if (findExercise(setup.exercises, options.target) && !std::filesystem::is_regular_file(options.target, ignored)) {
    if (changesTarget(options)) fail("the exercise {} chooses its launches itself", options.target);
    setup.exercise = std::exchange(options.target, {});
  }
  if (options.target.empty()) options.target = kFirstKernel;
  MeasurementStore unused;
  const Target target = targetOf(options, unused);
  setup.catalogue = target.catalogue;
  if (target.kernel) {
    setup.manifest = target.kernel;
    setup.settings = settingsFor(options, target, *target.kernel);
  } else {
    setup.manifest = findKernel(target.catalogue, kFirstKernel);
    setup.settings = initialSettings(*setup.manifest);
  }
  setup.file = target.file;
  setup.fileKnobs = options.knobs;
  setup.compiler = kCompilerNames.find(options.compiler.value_or("")).value_or(setup.compiler);
  setup.device = {.id = options.device, .memoryCapBytes = deviceRequest(options).memoryCapBytes};
  setup.python = options.python;
  setup.runner = options.runner.value_or("");
  setup.remembers = true;
  if (!options.device.empty() && !options.runner)
    describeDevice(setup.device);  // A device that was asked for by name must exist.
  return setup;
}

}  // namespace

int windowCommand(const Options& options) {
  ui::ExperimentSetup setup;
  std::string problem;
  try {
    setup = setupFor(options);
  } catch (const Error& error) {
    if (!options.fromDesktop) throw;
    problem = error.what();
    setup = setupFor({});
  }
  if (!hasDisplay()) fail("there is no display for the window. The commands need none: see warpdial --help");
  const auto application = startQt();
  ui::applyRememberedTheme();
  ui::MainWindow window(setup);
  if (options.launch) window.program().showPage(ui::ProgramModel::Page::Plots);
  if (options.target.empty() && !changesTarget(options) && !options.launch) window.resume();
  window.show();
  if (!problem.empty()) ui::ask(&window, "Not opened", ui::sentence(problem), QMessageBox::Ok);
  return QApplication::exec();
}

}  // namespace warpdial::app
