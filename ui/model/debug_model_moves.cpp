// The part of DebugModel that goes to another moment, thread or block.
#include "engine/debug/finding_place.h"
#include "ui/model/step_worker.h"

#include <fmt/format.h>

namespace warpdial::ui {
namespace {

using debug::Moment;

Moment momentAfter(const debug::Timeline& timeline, Moment from, Heading heading, Stride stride,
                   const std::set<int>& breakpoints) {
  const Moment limit = heading == Heading::Forward ? timeline.end() : 0;
  const uint8_t depth = from < timeline.end() ? timeline.steps[from].depth : 0;
  const auto stops = [&](Moment step) {
    switch (stride) {
      case Stride::Line: return true;
      case Stride::OverCalls: return timeline.steps[step].depth <= depth;
      case Stride::Barrier: return timeline.steps[step].isBarrier;
      case Stride::Breakpoint: return stopsAt(timeline, step, breakpoints);
      case Stride::AllTheWay: break;
    }
    return false;
  };
  Moment moment = from;
  while (moment != limit) {
    moment = heading == Heading::Forward ? moment + 1 : moment - 1;
    if (moment == limit || stops(moment)) break;
  }
  return moment;
}

/// The finding as the present result has it. One from a program's run numbers its regions in its own way, and a saved
/// one has no examples.
NamedFinding presentFormOf(const Finding& finding, const TraceReport& report) {
  const auto same = std::ranges::find(report.findings, finding.message, &Finding::message);
  if (same != report.findings.end()) return NamedFinding::of(*same, report);
  const auto alike = std::ranges::find_if(report.findings, [&](const Finding& other) {
    return other.kind == finding.kind && other.line == finding.line && other.otherLine == finding.otherLine;
  });
  if (finding.examples.empty() && alike != report.findings.end()) return NamedFinding::of(*alike, report);
  return {.finding = finding};
}

/// The access that the finding is about, with the thread that it names.
Selection selectionOf(const Finding& finding, const Scene& scene) {
  const TraceReport& trace = scene.result->trace;
  const AccessSummary* access = worstOnLine(trace, finding.line);
  for (const AccessSummary& other : trace.accesses) {
    if (other.site.line != finding.line || other.site.region != finding.region) continue;
    if (access == nullptr || access->site.region != finding.region || other.worst.worseThan(access->worst))
      access = &other;
  }
  Selection selection = access != nullptr ? scene.choosing(*access) : scene.selection.cleared();
  selection.line = finding.line;
  if (debug::hasMoment(finding) && finding.threads.front() < scene.launch().block.count()) {
    selection.warp = finding.threads.front() / kWarpSize;
    selection.lane = finding.threads.front() % kWarpSize;
  }
  return selection;
}

}  // namespace

bool DebugModel::isAtMoment() const {
  return std::holds_alternative<Moment>(wanted_->goal) || std::holds_alternative<debug::Bookmark>(wanted_->goal);
}

uint32_t DebugModel::moment() const {
  if (!frame_) return 0;
  const auto* wanted = std::get_if<Moment>(&wanted_->goal);
  return wanted != nullptr ? *wanted : frame_->moment;
}

unsigned DebugModel::chosenThread() const { return wanted_->choices.focus.thread; }

void DebugModel::moveTo(uint32_t moment) {
  worker_->stopFindingWriter();
  wanted_->goal = std::min(moment, frame_->timeline->end());
  remark_.clear();
  send();
}

void DebugModel::seek(uint32_t moment) {
  if (!frame_) return;
  setPlaying(false);
  moveTo(moment);
}

void DebugModel::step(Heading heading, Stride stride) {
  if (frame_) seek(momentAfter(*frame_->timeline, moment(), heading, stride, breakpoints_));
}

bool DebugModel::hasBreakpointAhead(Heading heading) const {
  if (!frame_ || breakpoints_.empty()) return false;
  const Moment stop = momentAfter(*frame_->timeline, moment(), heading, Stride::Breakpoint, breakpoints_);
  return stop != moment() && stopsAt(*frame_->timeline, stop, breakpoints_);
}

void DebugModel::setPlaying(bool playing) {
  if (!frame_ || playing == isPlaying()) return;
  if (!playing) {
    player_.stop();
  } else if (moment() == frame_->timeline->end()) {
    player_.start();
    moveTo(0);
  } else {
    player_.start();
    playOneStep();
  }
  Q_EMIT changed();
}

void DebugModel::setStepsPerSecond(double steps) { player_.setInterval(qRound(1000 / steps)); }

/// No step is passed over: where frames are slower than the timer, so is the play.
void DebugModel::playOneStep() {
  if (!frame_ || !worker_->isAnswered()) return;
  moveTo(moment() + 1);
  if (moment() == frame_->timeline->end() || stopsAt(*frame_->timeline, moment(), breakpoints_)) player_.stop();
}

void DebugModel::toggleBreakpoint(int line) {
  if (line <= 0) return;
  remark_.clear();
  if (breakpoints_.erase(line) == 0) {
    breakpoints_.insert(line);
    if (frame_ && std::ranges::count(frame_->timeline->steps, line, &debug::BlockStep::line) == 0)
      remark_ = fmt::format("No step of this block is on line {}, so it will not stop there.", line);
  }
  Q_EMIT changed();
}

void DebugModel::clearBreakpoints() {
  breakpoints_.clear();
  Q_EMIT changed();
}

void DebugModel::chooseBlock(uint64_t block) {
  const Scene& scene = experiment_->scene();
  if (!scene.result || block >= scene.launch().grid.count()) return;
  if (block == scene.result->trace.shownBlock && experiment_->isCurrent()) return;
  close();
  experiment_->showBlock(block);
}

void DebugModel::chooseThread(unsigned thread) {
  const Scene& scene = experiment_->scene();
  if (!scene.result || thread >= scene.launch().block.count()) return;
  if (std::exchange(wanted_->choices.focus.thread, thread) != thread) send();
  selectThread();
}

void DebugModel::selectThread() {
  const Selection& old = experiment_->scene().selection;
  Selection selection = old;
  selection.warp = chosenThread() / kWarpSize;
  selection.lane = chosenThread() % kWarpSize;
  selection.bank.reset();
  if (selection != old) experiment_->results().select(selection);
}

void DebugModel::chooseArray(std::optional<int> region) {
  if (!frame_) return;
  wanted_->choices.focus = {.thread = chosenThread(), .region = region};
  send();
}

void DebugModel::goToFinding(const Finding& finding) {
  wantedFinding_ = finding;
  followExperiment();
  Q_EMIT placeChosen();
}

void DebugModel::takeWantedFinding() {
  const Finding asked = std::exchange(wantedFinding_, std::nullopt).value();
  const Scene& scene = experiment_->scene();
  if (!scene.result) return;
  const NamedFinding named = presentFormOf(asked, scene.checked());
  const bool isFault = debug::hasMoment(named.finding);
  const bool isPresent = hasPresentResult();
  experiment_->results().select(selectionOf(named.finding, scene));
  if (!isPresent || (!isFault && !isOn_)) return;

  followKernel();
  // A race between blocks has two places, which are visited in turn.
  uint64_t block = named.finding.block;
  uint64_t otherBlock = named.finding.otherBlock.value_or(block);
  const std::optional<Finding>& shown = wanted_->choices.focus.finding;
  if (frame_ && frame_->block == block && shown && shown->message == named.finding.message)
    std::swap(block, otherBlock);
  if (isFault) chooseBlock(block);
  player_.stop();
  remark_.clear();
  if (otherBlock != block) {
    const Dim3 grid = scene.launch().grid;
    remark_ = fmt::format("The other access is in block {}. Choose the finding again to go there.",
                          formatPosition(grid.position(otherBlock), grid));
  }
  wanted_->goal = named;
  wanted_->choices.focus = {.thread = chosenThread()};
  send();
  setOn(true);
}

void DebugModel::goToWrite(int region, int64_t offset, uint32_t before) {
  if (!frame_) return;
  setPlaying(false);
  remark_.clear();
  wanted_->goal = WrittenByte{.region = region, .offset = offset, .before = before, .otherwise = moment()};
  send();
  Q_EMIT placeChosen();
}

void DebugModel::goToWriter(const std::string& buffer, uint64_t offset) {
  setOn(true);
  Q_EMIT placeChosen();
  if (!subject_) return;
  const auto& result = experiment_->scene().result;
  const std::vector<Buffer>& buffers = result->plan.experiment.buffers;
  const auto found = std::ranges::find(buffers, buffer, &Buffer::name);
  if (found == buffers.end()) {
    remark_ = fmt::format("This launch has no buffer named {}.", buffer);
  } else {
    setPlaying(false);
    remark_ = "Running the grid to find the thread that wrote it…";
    worker_->findWriter(result, found - buffers.begin(), offset);
  }
  Q_EMIT changed();
}

void DebugModel::receiveWriter(std::optional<uint64_t> block, const WrittenByte& byte, const std::string& remark) {
  if (block) {
    chooseBlock(*block);
    wanted_->goal = byte;
    wanted_->choices.focus = {.thread = chosenThread()};
    send();
  }
  remark_ = remark;
  Q_EMIT changed();
}

}  // namespace warpdial::ui
