// Running the program, and telling when its run no longer matches the file.
#include "ui/model/program_model.h"

#include <QProcess>

#include "engine/propose/open_file.h"

namespace warpdial::ui {
namespace {

/// Only a GPU of this machine can run a program. Any other is simulated.
std::optional<int> localGpuOf(const DeviceModel& device) {
  const auto number = parseInteger(device.profile().id);
  if (!device.isLive() || device.place() != GpuPlace::Local || !number) return std::nullopt;
  return static_cast<int>(*number);
}

}  // namespace

ProgramModel::ProgramModel(ExperimentModel& experiment, const ExperimentSetup& setup)
    : experiment_(&experiment), document_(&experiment.document()), python_(setup.python) {
  connect(&runner_, &ProgramRunner::progressed, this, &ProgramModel::receiveProgress);
  connect(&runner_, &ProgramRunner::ended, this, &ProgramModel::receiveOutcome);
  connect(&runner_, &ProgramRunner::mainFound, this, [this] {
    hasMain_ = true;
    Q_EMIT changed();
  });
  connect(&experiment, &ExperimentModel::fileStarted, this, [this] {
    if (picking_) return;
    forgetRun();
    hasMain_ = false;
    arguments_.clear();
    input_.clear();
    followDocument();
    Q_EMIT runChanged();
  });
  connect(document_, &SourceDocument::edited, this, &ProgramModel::followDocument);
  connect(document_, &SourceDocument::stateChanged, this, &ProgramModel::changed);
  connect(&experiment, &ExperimentModel::fileRead, this, &ProgramModel::compareHeaders);
  connect(&experiment.settings(), &SettingsModel::kernelsChanged, this, [this] {
    if (experiment_->awaitsLaunch()) page_ = Page::Run;
    Q_EMIT changed();
  });
  connect(&experiment.settings(), &SettingsModel::edited, this, [this] {
    movedMeanwhile_ = true;
    showPage(Page::Plots);
  });
  connect(this, &ProgramModel::runChanged, this, &ProgramModel::changed);
}

bool ProgramModel::canRun() const {
  const auto& file = document_->request();
  if (!file || file->program.isolated || !(hasMain_ || document_->isScript())) return false;
  return document_->isActive() || (runIsOfDocument_ && shownLaunch());
}

bool ProgramModel::hasRunPage() const {
  if (shownLaunch()) return true;
  if (!document_->isActive() || !runIsOfDocument_) return false;
  return run_ || isRunning() || !problem_.empty() || experiment_->awaitsLaunch();
}

void ProgramModel::showPage(Page page) {
  if (experiment_->awaitsLaunch()) page = Page::Run;
  if (std::exchange(page_, page) != page) Q_EMIT changed();
}

void ProgramModel::setArguments(std::string text) {
  arguments_ = std::move(text);
  Q_EMIT changed();
}

void ProgramModel::setInput(std::string text) {
  input_ = std::move(text);
  Q_EMIT changed();
}

void ProgramModel::forgetRun() {
  runner_.abandon();
  progress_ = nullptr;
  run_ = nullptr;
  ran_.reset();
  problem_.clear();
  errors_.clear();
  picked_.clear();
  unavailable_.reset();
  runIsOfDocument_ = true;
  headersChanged_ = wantsMadeUpData_ = false;
  showPage(Page::Plots);
}

/// A `main` that has been found counts until its name is gone. Otherwise the Run button would come and go with every
/// brace that is typed.
void ProgramModel::followDocument() {
  const Program& program = document_->request().value().program;
  const bool mayHaveMain =
      program.language == Language::Cuda && !program.isolated && program.source.find("main") != std::string::npos;
  if (mayHaveMain && !hasMain_) runner_.lookForMain(program);
  if (!mayHaveMain && std::exchange(hasMain_, false)) Q_EMIT changed();
}

void ProgramModel::compareHeaders() {
  const auto& manifest = experiment_->openedFile().manifest;
  if (!manifest || !ran_) return;
  const bool differ = std::ranges::any_of(manifest->program.headers, [this](const auto& header) {
    const auto ran = ranHeaders_.find(header.first);
    return ran != ranHeaders_.end() && ran->second != header.second;
  });
  if (std::exchange(headersChanged_, differ) != differ) Q_EMIT changed();
}

ProgramModel::Inputs ProgramModel::presentInputs() const {
  const FileRequest& file = document_->request().value();
  return {.source = file.program.source,
          .options = compilerOptionsOf(file.program, document_->hasPath()),
          .arguments = arguments_,
          .input = input_};
}

std::string ProgramModel::whyStale() const {
  if (!run_ || !runIsOfDocument_) return {};
  if (isEditedSinceRun()) return "The source has been edited since this run.";
  if (!ran_) return {};
  if (headersChanged_) return "A header has changed since this run.";
  if (compilerOptionsOf(document_->request().value().program, document_->hasPath()) != ran_->options)
    return "The compiler options have changed since this run.";
  if (arguments_ != ran_->arguments || input_ != ran_->input)
    return "The arguments or the input have changed since this run.";
  return {};
}

std::vector<Diagnostic> ProgramModel::buildErrors() const {
  if (errors_.empty() || !document_->isActive() || document_->request().value().program.source != attempt_.source)
    return {};
  std::vector<Diagnostic> own = errors_;
  std::erase_if(own, [this](const Diagnostic& error) { return !document_->isNamed(error.file); });
  return own;
}

void ProgramModel::startKeeping(std::optional<uint64_t> onlyKept) {
  if (!canRun() || isRunning()) return;
  shownBefore_ = shownLaunch();
  if (!runIsOfDocument_) forgetRun();
  experiment_->showFile();
  attempt_ = presentInputs();
  attempt_.onlyKept = onlyKept;

  const FileRequest& file = document_->request().value();
  const std::string path = document_->hasPath() ? file.path : file.program.fileName;
  ProgramRequest request;
  request.files = {path};
  request.edited[path] = file.program.source;
  for (const QString& word : QProcess::splitCommand(QString::fromStdString(arguments_)))
    request.arguments.push_back(word.toStdString());
  request.python = python_;
  request.folder = std::filesystem::path(path).parent_path().string();
  request.profile = experiment_->device().profile();
  request.gpu = localGpuOf(experiment_->device());
  request.keepsLaunches = request.collectsOutput = request.collectsErrorOutput = true;
  if (onlyKept) request.chosenLaunches = {*onlyKept};
  request.input = input_;
  if (!input_.empty() && !input_.ends_with('\n')) request.input = input_ + '\n';
  // The window's own measurements would be in the program's times.
  if (request.gpu && experiment_->isCurrent()) experiment_->cancel();
  runner_.start(std::move(request), file.program);

  auto building = std::make_shared<ProgramProgress>();
  building->building = true;
  progress_ = std::move(building);
  attemptHasRun_ = movedMeanwhile_ = false;
  problem_.clear();
  errors_.clear();
  unavailable_.reset();
  page_ = Page::Run;
  Q_EMIT runChanged();
}

void ProgramModel::takeRun(std::shared_ptr<const ProgramRun> run) {
  run_ = std::move(run);
  if (std::exchange(attemptHasRun_, true)) return;
  ran_ = attempt_;
  ranHeaders_.clear();
  headersChanged_ = false;
  picked_.clear();
  unavailable_.reset();
}

void ProgramModel::receiveProgress(const std::shared_ptr<const ProgramProgress>& progress) {
  progress_ = progress;
  if (!progress->building) takeRun({progress, &progress->soFar});
  Q_EMIT runChanged();
}

void ProgramModel::receiveOutcome(const RunOutcome& outcome) {
  progress_ = nullptr;
  problem_ = outcome.problem;
  errors_ = outcome.errors;
  if (outcome.run) {
    takeRun(outcome.run);
    ranHeaders_ = outcome.headers;
    compareHeaders();
    const bool isUndisturbed = !movedMeanwhile_ && document_->isActive();
    if (isUndisturbed && attempt_.onlyKept) {
      pick(*attempt_.onlyKept);
    } else if (const LaunchRecord* first = launchToShowFirst(); isUndisturbed && first != nullptr) {
      showLaunch(first->index);
    }
  } else if (attemptHasRun_) {
    auto cutShort = std::make_shared<ProgramRun>(*run_);
    cutShort->ending = ProgramRun::Ending::Stopped;
    run_ = std::move(cutShort);
  }
  Q_EMIT runChanged();
}

}  // namespace warpdial::ui
