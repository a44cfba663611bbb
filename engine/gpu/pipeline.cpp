#include "engine/gpu/pipeline.h"

namespace warpdial {
namespace {

cuda::Event makeEvent() {
  cuda::Event event;
  WARPDIAL_CUDA(cuEventCreate, event.receive(), CU_EVENT_DEFAULT);
  return event;
}

Span::Kind kindOfCopy(Place from, Place to) {
  if (isOnHost(from) == isOnHost(to)) return Span::Kind::Within;
  if (isOnHost(from)) return Span::Kind::ToDevice;
  return Span::Kind::ToHost;
}

}  // namespace

Pipeline::Pipeline(const Experiment& experiment) : fork_(makeEvent()), join_(makeEvent()) {
  for (size_t i = 0; i < experiment.steps.size(); ++i) {
    if (const auto* copy = std::get_if<CopyStep>(&experiment.steps[i])) {
      const Place from = experiment.buffers[copy->from.buffer].place;
      const Place to = experiment.buffers[copy->to.buffer].place;
      blocksHost_ |= from == Place::Pageable || to == Place::Pageable || (isOnHost(from) && isOnHost(to));
      queued_.push_back({.step = i, .kind = kindOfCopy(from, to), .stream = copy->stream});
    } else if (const auto& launch = std::get<LaunchStep>(experiment.steps[i]); !launch.skipped) {
      queued_.push_back({.step = i, .kind = Span::Kind::Kernel, .stream = launch.stream});
    }
  }
  // Forking to another stream and joining it take time, which launches that simply follow each other do not need.
  const bool isOneLine = std::ranges::all_of(
      queued_, [](const Queued& queued) { return queued.kind == Span::Kind::Kernel && queued.stream == 0; });
  for (const Queued& queued : queued_) {
    while (!isOneLine && streams_.size() <= queued.stream)
      WARPDIAL_CUDA(cuStreamCreate, streams_.emplace_back().receive(), CU_STREAM_NON_BLOCKING);
    stamps_.push_back(makeEvent());
    stamps_.push_back(makeEvent());
  }
}

void Pipeline::enqueue(CUstream main, const EnqueueStep& enqueueStep, bool stamped) {
  if (stamped || !streams_.empty()) WARPDIAL_CUDA(cuEventRecord, fork_.get(), main);
  for (const cuda::Stream& stream : streams_) WARPDIAL_CUDA(cuStreamWaitEvent, stream.get(), fork_.get(), 0);
  for (size_t i = 0; i < queued_.size(); ++i) {
    CUstream stream = streams_.empty() ? main : streams_[queued_[i].stream].get();
    if (stamped) WARPDIAL_CUDA(cuEventRecord, stamps_[2 * i].get(), stream);
    enqueueStep(queued_[i].step, stream);
    if (stamped) WARPDIAL_CUDA(cuEventRecord, stamps_[2 * i + 1].get(), stream);
  }
  for (const cuda::Stream& stream : streams_) {
    WARPDIAL_CUDA(cuEventRecord, join_.get(), stream.get());
    WARPDIAL_CUDA(cuStreamWaitEvent, main, join_.get(), 0);
  }
}

std::vector<Span> Pipeline::timeline() const {
  const auto microsecondsAt = [&](size_t stamp) {
    float milliseconds = 0;
    WARPDIAL_CUDA(elapsedMilliseconds, &milliseconds, fork_.get(), stamps_[stamp].get());
    return 1e3 * milliseconds;
  };
  std::vector<Span> spans;
  spans.reserve(queued_.size());
  for (size_t i = 0; i < queued_.size(); ++i) {
    spans.push_back({.kind = queued_[i].kind,
                     .stream = queued_[i].stream,
                     .startMicroseconds = microsecondsAt(2 * i),
                     .endMicroseconds = microsecondsAt(2 * i + 1)});
  }
  return spans;
}

}  // namespace warpdial
