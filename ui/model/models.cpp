#include "ui/model/models.h"

#include "engine/platform/system.h"

namespace warpdial::ui {
namespace {

std::optional<std::filesystem::path> recoveryFolder(const ExperimentSetup& setup) {
  const auto data = dataDirectory();
  if (!data || !setup.remembers) return std::nullopt;
  return *data / "recovery";
}

}  // namespace

Models::Models(const ExperimentSetup& setup)
    : experiment(setup),
      program(experiment, setup),
      debug(experiment),
      undo(experiment),
      saving(experiment, program, undo, recoveryFolder(setup)) {
  QObject::connect(&program, &ProgramModel::findingWanted, &debug, &DebugModel::goToFinding);
}

void Models::openStart(const ExperimentSetup& setup) {
  if (setup.saved) {
    saving.open(*setup.saved, setup.savedPath);
  } else if (setup.file) {
    experiment.openFile(*setup.file, setup.fileKnobs);
  }
}

}  // namespace warpdial::ui
