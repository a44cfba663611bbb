#include "ui/model/history.h"

namespace warpdial::ui {
namespace {

constexpr size_t kMostSteps = 200;
constexpr size_t kMostSourceBytes = 64 << 20;
constexpr uint64_t kMostRecordedBytes = uint64_t{1} << 30;
constexpr std::chrono::milliseconds kPause{600};

/// The program's data that the states keep alive. Each new run of a program brings more.
uint64_t recordedBytesIn(const std::deque<History::State>& states) {
  std::set<const Experiment*> launches;
  for (const History::State& state : states) {
    if (state.file && state.file->recorded) launches.insert(state.file->recorded.get());
    if (state.kernel && state.kernel->isRecordedRun())
      launches.insert(std::get<RecordedRun>(state.kernel->origin).experiment.get());
  }
  uint64_t bytes = 0;
  for (const Experiment* launch : launches) bytes += launch->bufferBytes();
  return bytes;
}

}  // namespace

bool areAlike(const FileRequest& one, const FileRequest& other) {
  return one.program.source == other.program.source && one.recorded == other.recorded &&
         one.identity({}) == other.identity({}) && one.program.includeDirectories == other.program.includeDirectories;
}

bool History::record(State state, const std::string& kind, Clock::time_point now) {
  if (!states_.empty()) {
    const State& last = states_[present_];
    if (state.file && last.file && areAlike(*state.file, *last.file)) state.file = last.file;
    if (state.kernel == last.kernel && state.file == last.file && state.settings == last.settings) return false;
    const bool joins = !kind.empty() && kind == kind_ && state.kernel == last.kernel && now - time_ < kPause;
    states_.resize(present_ + 1);   // Drops the steps that could be redone.
    if (joins) states_.pop_back();  // The new state replaces the present one.
  }
  const size_t bytes = state.file ? state.file->program.source.size() : 0;
  const size_t most = std::clamp<size_t>(kMostSourceBytes / (bytes + 1), 2, kMostSteps);
  states_.push_back(std::move(state));
  while (states_.size() > most) states_.pop_front();
  while (states_.size() > 2 && recordedBytesIn(states_) > kMostRecordedBytes) states_.pop_front();
  present_ = states_.size() - 1;
  kind_ = kind;
  time_ = now;
  return true;
}

void History::amend(const Settings& settings) {
  if (!states_.empty() && states_[present_].file) states_[present_].settings = settings;
}

void History::forgetFile() {
  states_.resize(std::min(states_.size(), present_ + 1));
  std::erase_if(states_, [](const State& state) { return state.file != nullptr; });
  present_ = std::max<size_t>(states_.size(), 1) - 1;
  kind_.clear();
}

History::State History::goTo(size_t index) {
  kind_.clear();
  present_ = index;
  return states_.at(index);
}

}  // namespace warpdial::ui
