// The part of DebugModel that says where it stands.
#include "ui/model/step_worker.h"

#include <fmt/format.h>

namespace warpdial::ui {
namespace {

std::string describePasses(const std::vector<uint32_t>& passes) {
  if (passes.size() == 1) return fmt::format("pass {} of the loop", grouped(passes[0]));
  if (passes.size() == 2)
    return fmt::format("pass {} of the outer loop, {} of the inner", grouped(passes[0]), grouped(passes[1]));
  std::vector<std::string> numbers;
  numbers.reserve(passes.size());
  for (const uint32_t pass : passes) numbers.push_back(std::to_string(pass));
  return fmt::format("passes {} of the nested loops", join(numbers, ", "));
}

std::string describeMoment(const debug::StepFrame& frame) {
  const debug::Timeline& timeline = *frame.timeline;
  if (frame.moment == timeline.end()) return timeline.whyCutShort.empty() ? "all have finished" : "the steps stop here";
  if (!frame.passes.empty()) return describePasses(frame.passes);
  if (frame.moment == 0) return "at the start";
  if (timeline.steps[frame.moment].isBarrier) return "at a barrier";
  return fmt::format("about to run line {}", frame.line());
}

}  // namespace

std::string DebugModel::headline() const {
  const auto& result = experiment_->scene().result;
  if (!result) return "Step";
  const Dim3 grid = result->plan.launch().grid;
  return "Block " + formatPosition(grid.position(subject_ ? subject_->block : result->trace.shownBlock), grid);
}

std::string DebugModel::detail() const {
  if (!frame_) return status();
  return fmt::format("{} · {}", counted(frame_->places.size(), "thread"), describeMoment(*frame_));
}

std::string DebugModel::status() const {
  if (frame_ || !isOn_) return {};
  if (!problem_.empty()) return "Cannot step: " + problem_;
  if (subject_) return worker_->isCompiled() ? "Running the block…" : "Building with debug information…";
  if (experiment_->awaitsLaunch()) return "There is no launch to step until the program has run";
  if (!experiment_->isCurrent()) return isEditPending() ? "Compiling…" : "Updating…";
  if (const std::string& refusal = experiment_->results().refusal(); !refusal.empty()) return "Cannot step: " + refusal;
  if (!experiment_->manifest().launchesKernel()) return "This experiment launches no kernel, so it has no steps";
  return "Updating…";
}

std::string DebugModel::notice() const {
  if (!frame_) return remark_;
  std::vector<std::string> sentences{remark_, frame_->timeline->whyCutShort, frame_->timeline->caveat};
  std::erase(sentences, "");
  return join(sentences, " ");
}

std::string DebugModel::threadName() const {
  if (!frame_) return {};
  return formatPosition(frame_->launch.block.position(frame_->thread), frame_->launch.block);
}

int DebugModel::line() const { return frame_ ? frame_->line() : 0; }

std::map<int, std::string> DebugModel::lineNotes() const {
  if (!frame_) return {};
  return frame_->lineNotes;
}

}  // namespace warpdial::ui
