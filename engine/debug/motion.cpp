#include "engine/debug/motion.h"

#include <fmt/core.h>

#include "engine/debug/flow_moment.h"
#include "engine/debug/flow_recorder.h"
#include "engine/debug/stage_labels.h"

namespace warpdial::debug {
namespace {

// In warp instructions. A short block is followed whole. A long one is cut into pieces, and followed through the
// piece of the present moment and its two neighbours.
constexpr double kShortBlock = 250'000;
constexpr double kPiece = 35'000;

/// The moments at which the pieces start, and the timeline's end. A piece ends at a barrier if there is one near.
std::vector<Moment> cutIntoPieces(const Timeline& timeline) {
  std::vector<Moment> cuts{0};
  const auto warpsOf = [](const BlockStep& step) { return static_cast<double>(divideUp(step.threads, kWarpSize)); };
  double warpSteps = 0;
  for (const BlockStep& step : timeline.steps) warpSteps += warpsOf(step);
  const auto total = static_cast<double>(timeline.warpInstructions);
  double work = 0;
  for (Moment step = 0; total > kShortBlock && step + 1 < timeline.end(); ++step) {
    work += warpsOf(timeline.steps[step]) * total / warpSteps;
    if (work < (timeline.steps[step].isBarrier ? 0.7 : 1.5) * kPiece) continue;
    cuts.push_back(step + 1);
    work = 0;
  }
  cuts.push_back(timeline.end());
  return cuts;
}

UnwrittenBytes unwrittenAt(Stepper& stepper, Moment moment) {
  stepper.seek(moment);
  UnwrittenBytes all(stepper.regions().size() + 1);
  for (size_t i = 0; i < stepper.regions().size(); ++i) {
    const Region& region = stepper.regions()[i];
    if (region.space != Space::Shared) continue;
    all[i].assign(region.bytes, true);
    std::byte ignored{};
    for (uint64_t at = 0; moment > 0 && at < region.bytes; ++at) {
      all[i][at] = stepper.read({.space = Space::Shared, .address = region.base + at}, 0, {&ignored, 1}) ==
                   Stepper::Read::Unwritten;
    }
  }
  return all;
}

/// The lowest cell that shows the element no later than the present stage.
std::optional<CellPlace> placeOf(const MotionDrawing& drawing, ArrayElement element) {
  std::optional<CellPlace> place;
  for (uint32_t i = 0; i < drawing.panels.size(); ++i) {
    const MotionPanel& panel = drawing.panels[i];
    if (panel.array != element.array || (place && panel.tense == Tense::Future)) continue;
    if (const auto cell = panel.find(element.index)) place = {.panel = i, .cell = *cell};
  }
  return place;
}

MotionFault faultOf(const Finding& finding, const FlowMoment& moment, uint64_t block, MotionDrawing& drawing) {
  MotionFault fault{.finding = finding};
  for (const ExampleAccess& example : finding.examples) {
    if (example.block == block) continue;
    fault.accesses.push_back(
        {.otherBlock = example.block, .thread = example.thread, .line = example.line, .operation = example.operation});
  }
  std::vector<ThreadAccess> accesses = moment.focus.accesses;
  std::ranges::stable_sort(accesses, {}, &ThreadAccess::step);
  for (const ThreadAccess& access : accesses)
    fault.accesses.push_back({.thread = access.thread, .line = access.line, .operation = access.operation});
  const auto element = moment.faultyElement();
  if (!element) return fault;
  fault.array = element->array;
  fault.index = element->index;
  fault.place = placeOf(drawing, *element);
  if (!fault.place) return fault;
  MotionCell& cell = drawing.at(*fault.place);
  cell.mark = MotionCell::Mark::Faulty;
  // An unwritten element of a global buffer does hold bits, but they are nobody's.
  if (finding.kind == FindingKind::Uninitialized && !cell.writer) cell.content = MotionCell::Content::Unwritten;
  return fault;
}

}  // namespace

class MotionTracker::State {
 public:
  explicit State(Stepper& stepper)
      : stepper_(&stepper), variables_(stepper), cuts_(cutIntoPieces(*stepper.timeline())) {}

  Motion at(Moment wanted, const MotionFocus& focus) {
    const Moment now = std::min(wanted, stepper_->timeline()->end());
    Window& window = windowAround(now);
    const FlowLog& log = window.log;
    stepper_->seek(now);
    const FlowMoment moment(*stepper_, log, window.stages, window.unwritten, focus);

    Motion motion;
    motion.arrays = log.arrays;
    motion.closeUp = drawCloseUp(moment);
    motion.caveat = caveatOf(log);
    for (size_t array = 0; array + 1 < log.arrays.size(); ++array) {
      const bool isUsed = !log.readsOf(array).empty() || !log.writesOf(array).empty();
      if (moment.namedArray() == array) motion.chosenRegion = log.arrays[array].region;
      if (isUsed || moment.namedArray() == array) motion.choices.push_back(log.arrays[array].region);
    }
    LabelledDrawing drawn;
    if (needsGrids(moment)) {
      motion.layout = Motion::Layout::Grids;
      drawn.drawing = drawGrids(moment);
    } else {
      drawn = drawRows(moment);
    }
    motion.drawing = std::move(drawn.drawing);
    if (focus.finding) motion.fault = faultOf(*focus.finding, moment, stepper_->block(), motion.drawing);

    std::vector<WriteId> namers = drawn.namers;
    std::erase(namers, kNoWrite);
    const std::vector<WriteId>& present = window.stages[moment.stage].writes;
    const WriteId inHand = moment.work().write;
    const bool hasLabel = inHand != kNoWrite && log.writes[inHand].stage == moment.stage;
    if (hasLabel) namers.push_back(present.front());
    const std::vector<std::string> labels = window.labels.of(namers);
    for (size_t panel = 0, label = 0; panel < drawn.namers.size(); ++panel) {
      if (drawn.namers[panel] != kNoWrite) motion.drawing.panels[panel].label = labels[label++];
    }
    if (hasLabel) motion.stageLabel = labels.back();
    stepper_->seek(now);
    return motion;
  }

 private:
  /// All that is known of one stretch of steps.
  struct Window {
    Window(Stepper& stepper, const Variables& variables, Moment from, Moment to)
        : unwritten(unwrittenAt(stepper, from)),
          log(recordFlow(stepper, from, to)),
          stages(log, *stepper.timeline()),
          labels(stepper, variables, log, stages) {}

    UnwrittenBytes unwritten;
    FlowLog log;
    Stages stages;
    StageLabels labels;
    // The moments that it serves. Near an end that is not the block's, too little of the flow would be seen.
    Moment first = 0;
    Moment last = 0;
  };

  Window& windowAround(Moment now) {
    if (window_ && window_->first <= now && now <= window_->last) return *window_;
    const Moment end = stepper_->timeline()->end();
    const ptrdiff_t pieces = std::ssize(cuts_) - 1;
    const ptrdiff_t piece = std::min(std::ranges::upper_bound(cuts_, now) - cuts_.begin(), pieces) - 1;
    Moment from = cuts_[std::max<ptrdiff_t>(piece - 1, 0)];
    const Moment to = cuts_[std::min(piece + 2, pieces)];
    for (;; from = now - (now - from) / 2) {
      window_.reset();  // Two would take twice the memory.
      window_ = std::make_unique<Window>(*stepper_, variables_, from, to);
      const Moment reached = window_->log.to;
      if (reached > now || reached == end || from == now) break;
    }
    const Moment reached = window_->log.to;
    const Moment margin = (reached - from) / 6;
    window_->first = from == 0 ? 0 : std::min(from + margin, now);
    window_->last = reached == end ? end : std::max(reached - std::min(reached, margin + 1), now);
    return *window_;
  }

  std::string caveatOf(const FlowLog& log) const {
    if (log.to == log.from && log.to < stepper_->timeline()->end()) return "This one step moves too much to be drawn.";
    if (log.hasMatrixInstructions) return "Lines do not follow values through matrix instructions.";
    if (log.from > 0) return "The block is long, so values that were read many steps ago have no lines.";
    return {};
  }

  Stepper* stepper_;
  Variables variables_;
  std::vector<Moment> cuts_;
  std::unique_ptr<Window> window_;
};

MotionTracker::MotionTracker(Stepper& stepper) : state_(std::make_unique<State>(stepper)) {}
MotionTracker::~MotionTracker() = default;

Motion MotionTracker::at(Moment moment, const MotionFocus& focus) { return state_->at(moment, focus); }

}  // namespace warpdial::debug
