// The part of DebugModel that keeps its frame in step with the experiment.
#include "ui/model/debug_model.h"

#include "engine/base/line_diff.h"
#include "engine/debug/finding_place.h"
#include "ui/model/moved_lines.h"
#include "ui/model/step_worker.h"

namespace warpdial::ui {
namespace {

constexpr size_t kMostMarkedFaults = 8;

}  // namespace

DebugModel::DebugModel(ExperimentModel& experiment)
    : experiment_(&experiment),
      wanted_(std::make_unique<StepRequest>()),
      worker_(std::make_unique<StepWorker>(experiment.compiler())) {
  // Each of these comes before the views hear of the change.
  connect(&experiment, &ExperimentModel::statusChanged, this, &DebugModel::followExperiment);
  connect(&experiment.results(), &ResultModel::resultChanged, this, &DebugModel::followExperiment);
  connect(&experiment.document(), &SourceDocument::stateChanged, this, &DebugModel::followExperiment);
  connect(&experiment.document(), &SourceDocument::activeChanged, this, &DebugModel::followExperiment);
  connect(&experiment.results(), &ResultModel::checkChanged, this, &DebugModel::followFindings);
  connect(&experiment.settings(), &SettingsModel::edited, this, [this] { wantedFinding_.reset(); });
  connect(&experiment, &ExperimentModel::fileStarted, this, &DebugModel::forgetFile);

  connect(worker_.get(), &StepWorker::compiled, this, &DebugModel::changed);
  connect(worker_.get(), &StepWorker::answered, this, &DebugModel::receive);
  connect(worker_.get(), &StepWorker::writerFound, this, &DebugModel::receiveWriter);
  connect(worker_.get(), &StepWorker::faultsFound, this, [this](const std::vector<FaultMark>& marks) {
    const bool isSame = std::ranges::equal(marks, faultMarks_, {}, &FaultMark::moment, &FaultMark::moment);
    faultMarks_ = marks;
    if (!isSame) Q_EMIT changed();
  });
  connect(&player_, &QTimer::timeout, this, &DebugModel::playOneStep);
  setStepsPerSecond(kUsualStepsPerSecond);
  followSource();
}

DebugModel::~DebugModel() = default;

void DebugModel::setOn(bool on) {
  if (std::exchange(isOn_, on) == on) return;
  if (!on) {
    wantedFinding_.reset();
    worker_->stopFindingWriter();
    close();
  }
  Q_EMIT modeChanged();
  followExperiment();
  Q_EMIT changed();
}

void DebugModel::startAfresh() {
  close();
  wanted_->goal = debug::Moment{0};
  wanted_->choices.focus = {};
  setOn(true);
  followExperiment();
}

bool DebugModel::isSettled() const {
  if (wantedFinding_ || worker_->isFindingWriter()) return false;
  return !isOn_ || (experiment_->isCurrent() && worker_->isAnswered());
}

bool DebugModel::isEditPending() const {
  if (!experiment_->manifest().isFile()) return false;
  return experiment_->document().isSettling() || experiment_->isReadingFile();
}

bool DebugModel::hasPresentResult() const {
  const ResultModel& results = experiment_->results();
  return experiment_->isCurrent() && results.refusal().empty() && results.shows(experiment_->settings().manifest());
}

DebugModel::Subject DebugModel::subjectAt(uint64_t block) const {
  return {.manifest = experiment_->settings().manifest(),
          .settings = experiment_->settings().values(),
          .profile = experiment_->device().profile().name,
          .block = block};
}

/// Asking for the same result again, as the plots do, leaves the frame as it is.
void DebugModel::followExperiment() {
  const bool movedBreakpoints = followSource();
  const auto& result = experiment_->scene().result;
  if (subject_) {
    const uint64_t block = hasPresentResult() ? result->trace.shownBlock : subject_->block;
    if (!result || isEditPending() || subject_ != subjectAt(block)) close();
  }
  if (wantedFinding_ && experiment_->isCurrent()) takeWantedFinding();
  if (isOn_ && !subject_ && hasPresentResult() && experiment_->manifest().launchesKernel()) open();
  followSelection();
  followFindings();
  if (movedBreakpoints || (isOn_ && !frame_)) Q_EMIT changed();
}

/// Returns whether the breakpoints have changed.
bool DebugModel::followSource() {
  const Manifest& manifest = experiment_->manifest();
  const auto& file = experiment_->document().request();
  const Program* program = &manifest.program;
  if (manifest.isFile() && file) program = &file->program;
  // Only a result tells which rung runs, and the editor keeps the last text until then.
  const bool isLadder = !manifest.ladder.empty() && !manifest.isFile();
  if (isLadder && !experiment_->results().shows(experiment_->settings().manifest())) return false;
  if (isLadder) program = &experiment_->scene().result->plan.program();
  const std::string& source = program->source;
  if (manifest.id == manifestId_ && source == source_) return false;
  const std::set<int> old = breakpoints_;
  if (manifest.id != manifestId_) {
    otherBreakpoints_[manifestId_] = {
        .lines = std::move(breakpoints_), .source = std::move(source_), .rungFile = std::move(rungFile_)};
    manifestId_ = manifest.id;
    const Breakpoints& own = otherBreakpoints_[manifestId_];
    std::tie(breakpoints_, source_, rungFile_) = std::tie(own.lines, own.source, own.rungFile);
  }
  close();
  if (isLadder && program->fileName != rungFile_) {
    followRung(*program);
    return breakpoints_ != old;
  }
  const MovedLines moved(source_, source);
  std::set<int> lines;
  for (const int line : breakpoints_) {
    if (const auto now = moved.find(line)) lines.insert(*now);
  }
  breakpoints_ = std::move(lines);
  if (auto* bookmark = std::get_if<debug::Bookmark>(&wanted_->goal))
    bookmark->line = moved.find(bookmark->line).value_or(bookmark->line);
  source_ = source;
  return breakpoints_ != old;
}

/// A breakpoint on a line that both rungs have goes along. Any other waits in its own rung.
void DebugModel::followRung(const Program& program) {
  const auto keyOf = [this](const std::string& file) { return manifestId_ + '\n' + file; };
  const LineDiff diff(source_, program.source);
  std::set<int> lines = otherBreakpoints_[keyOf(program.fileName)].lines;
  const auto count = std::ssize(linesOf(source_));
  for (int line = 1; line <= count; ++line) {
    const auto now = diff.lineAfter(line);
    if (now) lines.erase(*now);
    if (now && breakpoints_.contains(line)) lines.insert(*now);
  }
  otherBreakpoints_[keyOf(rungFile_)].lines = std::exchange(breakpoints_, lines);
  if (auto* bookmark = std::get_if<debug::Bookmark>(&wanted_->goal)) {
    const auto line = diff.lineAfter(bookmark->line);
    bookmark->line = line.value_or(0);
    if (!line) wanted_->goal = debug::Moment{0};
  }
  source_ = program.source;
  rungFile_ = program.fileName;
}

/// Another file may have the same name.
void DebugModel::forgetFile() {
  followExperiment();
  const std::string prefix = manifestId_ + '\n';
  std::erase_if(otherWatches_, [&](const auto& entry) { return entry.first.starts_with(prefix); });
  if (kernelId_.starts_with(prefix)) kernelId_.clear();
  wantedFinding_.reset();
  clearBreakpoints();
}

/// Another kernel starts at its first step, with its own watches.
void DebugModel::followKernel() {
  const std::string id = manifestId_ + '\n' + experiment_->scene().result->plan.kernel->name;
  if (id == kernelId_) return;
  otherWatches_[std::exchange(kernelId_, id)] = std::move(wanted_->choices.watches);
  wanted_->choices.watches = otherWatches_[id];
  wanted_->choices.focus = {};
  wanted_->goal = debug::Moment{0};
  newWatches_.clear();
}

void DebugModel::followSelection() {
  if (!subject_ || !isAtMoment()) return;
  const Scene& scene = experiment_->scene();
  const Selection& selection = scene.selection;
  unsigned chosen = chosenThread();
  if (selection.lane) {
    chosen = selection.warp.value_or(scene.focus().warp) * kWarpSize + *selection.lane;
  } else if (selection.warp && *selection.warp != chosen / kWarpSize) {
    chosen = *selection.warp * kWarpSize;
  }
  chosen = std::min(chosen, static_cast<unsigned>(scene.launch().block.count() - 1));
  if (std::exchange(wanted_->choices.focus.thread, chosen) != chosen) send();
}

void DebugModel::followFindings() {
  if (!subject_) return;
  const TraceReport& report = experiment_->scene().checked();
  std::vector<NamedFinding> faults;
  for (const Finding& finding : report.findings) {
    if (debug::hasMoment(finding) && finding.block == subject_->block && faults.size() < kMostMarkedFaults)
      faults.push_back(NamedFinding::of(finding, report));
  }
  const auto messageOf = [](const NamedFinding& named) -> const std::string& { return named.finding.message; };
  if (std::ranges::equal(faults, wanted_->faults, {}, messageOf, messageOf)) return;
  wanted_->faults = std::move(faults);
  send();
}

void DebugModel::open() {
  const auto& result = experiment_->scene().result;
  followKernel();
  subject_ = subjectAt(result->trace.shownBlock);
  worker_->open(result, subject_->block);
  send();
}

/// Drops the frame, and keeps its place.
void DebugModel::close() {
  if (!subject_) return;
  subject_.reset();
  worker_->close();
  worker_->stopFindingWriter();
  player_.stop();
  if (frame_) {
    wanted_->goal = bookmarkAt(*frame_->timeline, moment());
  } else if (!isAtMoment()) {
    wanted_->goal = debug::Moment{0};
  }
  wanted_->choices.focus = {.thread = chosenThread()};
  wanted_->faults.clear();
  faultMarks_.clear();
  problem_.clear();
  remark_.clear();
  if (std::exchange(frame_, nullptr)) experiment_->results().showStep(nullptr);
}

void DebugModel::send() {
  if (subject_ && problem_.empty()) worker_->request(*wanted_);
}

/// A frame that a newer request has overtaken is still shown, so that the pictures keep up with a drag.
void DebugModel::receive(const StepAnswer& answer) {
  problem_ = answer.problem;
  frame_ = answer.frame;
  if (!frame_) player_.stop();
  const bool hasArrived = frame_ && answer.isNewest;
  const bool wasSearched = !isAtMoment();
  if (hasArrived) {
    wanted_->goal = frame_->moment;
    wanted_->choices.focus = answer.focus;
    wanted_->choices.focus.thread = frame_->thread;
    if (!answer.remark.empty()) remark_ = answer.remark;
  }
  experiment_->results().showStep(frame_);
  if (hasArrived && wasSearched) selectThread();
  if (hasArrived) checkNewWatches();
  Q_EMIT changed();
}

const std::vector<std::string>& DebugModel::watches() const { return wanted_->choices.watches; }

void DebugModel::addWatch(std::string_view expression) {
  const std::string text(trim(expression));
  if (!subject_ || text.empty() || std::ranges::count(watches(), text) > 0) return;
  wanted_->choices.watches.push_back(text);
  newWatches_.push_back(text);
  send();
}

void DebugModel::removeWatch(const std::string& expression) {
  if (std::erase(wanted_->choices.watches, std::string(expression)) > 0) send();
}

void DebugModel::checkNewWatches() {
  const std::vector<std::string> added = std::exchange(newWatches_, {});
  const auto frame = frame_;
  for (const debug::ThreadTable::Column& column : frame->table.columns) {
    if (column.problem.empty() || std::ranges::count(added, column.expression) == 0) continue;
    removeWatch(column.expression);
    Q_EMIT watchRefused(column.expression, column.problem);
  }
}

void DebugModel::setThreadsInSight(unsigned first, unsigned count) {
  constexpr unsigned kMargin = 24;
  debug::FrameChoices& choices = wanted_->choices;
  if (first >= choices.firstThread && first + count <= choices.firstThread + choices.threadCount) return;
  choices.firstThread = first - std::min(first, kMargin);
  choices.threadCount = count + 2 * kMargin;
  send();
}

}  // namespace warpdial::ui
