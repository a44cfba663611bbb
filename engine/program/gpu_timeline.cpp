#include "engine/program/gpu_timeline.h"

namespace warpdial {

void GpuTimeline::addPause(const injection::Paused& pause) {
  constexpr size_t kMostPauses = 100'000;
  const std::scoped_lock lock(mutex_);
  Pause last;
  if (!pauses_.empty()) last = pauses_.back();
  if (pause.end <= std::max(pause.start, last.end) || pauses_.size() == kMostPauses) return;
  pauses_.push_back(
      {.start = std::max(pause.start, last.end), .end = pause.end, .before = last.before + last.end - last.start});
}

uint64_t GpuTimeline::withoutPauses(uint64_t time) const {
  const auto later = std::ranges::upper_bound(pauses_, time, {}, &Pause::start);
  if (later == pauses_.begin()) return time;
  const Pause& pause = *std::prev(later);
  return time - pause.before - (std::min(time, pause.end) - pause.start);
}

PlacedWork GpuTimeline::place(const injection::Work& work, unsigned process) {
  const std::scoped_lock lock(mutex_);
  const auto [known, isNew] = streams_.try_emplace({process, work.stream});
  Stream& stream = known->second;
  if (isNew && work.stream != 0) stream.number = ++lastNumber_;
  const uint64_t start = withoutPauses(work.start);
  if (!origin_) origin_ = start;
  PlacedWork placed{.stream = stream.number,
                    .startMicroseconds = static_cast<double>(start - std::min(start, *origin_)) / 1e3,
                    .microseconds = static_cast<double>(work.end - work.start) / 1e3};
  // Work that ran during a pause would otherwise pile up at its start. The branches of a graph may really overlap.
  if (work.start >= stream.lastEnd) {
    placed.startMicroseconds = std::max(placed.startMicroseconds, stream.endMicroseconds);
    stream.lastEnd = work.end;
    stream.endMicroseconds = placed.startMicroseconds + placed.microseconds;
  }
  return placed;
}

}  // namespace warpdial
