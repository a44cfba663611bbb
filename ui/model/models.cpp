#include "ui/model/models.h"

#include "engine/platform/system.h"
#include "ui/model/copy_checker.h"
#include "ui/model/practice_model.h"

namespace warpdial::ui {
namespace {

std::optional<std::filesystem::path> dataFolder(const ExperimentSetup& setup, const char* name) {
  const auto data = dataDirectory();
  if (!data || !setup.remembers) return std::nullopt;
  return *data / name;
}

}  // namespace

Models::Models(const ExperimentSetup& setup)
    : experiment(setup),
      program(experiment, setup),
      debug(experiment),
      undo(experiment),
      saving(experiment, program, undo, dataFolder(setup, "recovery")),
      practice(std::make_unique<PracticeModel>(experiment, debug, setup.exercises, dataFolder(setup, "answers"))),
      copyChecker(std::make_unique<CopyChecker>(experiment)) {
  QObject::connect(&program, &ProgramModel::findingWanted, &debug, &DebugModel::goToFinding);
}

Models::~Models() = default;

void Models::openStart(const ExperimentSetup& setup) {
  if (setup.saved) {
    saving.open(*setup.saved, setup.savedPath);
  } else if (!setup.exercise.empty()) {
    practice->open(setup.exercise);
  } else if (setup.file) {
    experiment.openFile(*setup.file, setup.fileKnobs);
  }
}

}  // namespace warpdial::ui
