#include "engine/gpu/pipeline.h"

namespace warpdial {
namespace {

cuda::Event makeEvent() {
  cuda::Event event;
  WARPDIAL_CUDA(cuEventCreate, event.receive(), CU_EVENT_DEFAULT);
  return event;
}

Span::Kind kindOf(const Experiment& experiment, const Action& action) {
  if (!action.copy) return Span::Kind::Kernel;
  const bool fromHost = experiment.buffers[action.copy->from].place != Place::Device;
  const bool toHost = experiment.buffers[action.copy->to].place != Place::Device;
  if (fromHost == toHost) return Span::Kind::Within;
  return fromHost ? Span::Kind::ToDevice : Span::Kind::ToHost;
}

bool isWithinHost(const Experiment& experiment, const Action& action) {
  return action.copy && experiment.buffers[action.copy->from].place != Place::Device &&
         kindOf(experiment, action) == Span::Kind::Within;
}

}  // namespace

Pipeline::Pipeline(const Experiment& experiment, std::vector<CUdeviceptr>& addresses)
    : experiment_(&experiment),
      addresses_(&addresses),
      host_(addresses.size()),
      fork_(makeEvent()),
      join_(makeEvent()) {
  for (size_t i = 0; i < addresses.size(); ++i) {
    const Buffer& buffer = experiment.buffers[i];
    if (buffer.place == Place::Device) continue;
    if (buffer.place == Place::Pinned) {
      WARPDIAL_CUDA(cuMemHostAlloc, pinned_.emplace_back().receive(), buffer.bytes(), 0);
      host_[i] = static_cast<std::byte*>(pinned_.back().get());
    } else {
      host_[i] = pageable_.emplace_back(buffer.bytes()).data();
      blocksHost_ = true;
    }
    buffer.initialBytes(0, {host_[i], buffer.bytes()});
    addresses[i] = reinterpret_cast<CUdeviceptr>(host_[i]);
  }
  for (const Action& action : experiment.actions) {
    while (streams_.size() <= action.stream)
      WARPDIAL_CUDA(cuStreamCreate, streams_.emplace_back().receive(), CU_STREAM_NON_BLOCKING);
    blocksHost_ = blocksHost_ || isWithinHost(experiment, action);
    stamps_.push_back(makeEvent());
    stamps_.push_back(makeEvent());
  }
}

void Pipeline::enqueue(CUstream main, const LaunchChunk& launch, bool stamped) {
  WARPDIAL_CUDA(cuEventRecord, fork_.get(), main);
  for (const cuda::Stream& stream : streams_) WARPDIAL_CUDA(cuStreamWaitEvent, stream.get(), fork_.get(), 0);
  for (size_t i = 0; i < experiment_->actions.size(); ++i) {
    const Action& action = experiment_->actions[i];
    CUstream stream = streams_[action.stream].get();
    if (stamped) WARPDIAL_CUDA(cuEventRecord, stamps_[2 * i].get(), stream);
    if (action.copy) {
      const uint64_t bytes = experiment_->buffers[action.copy->from].bytes() / experiment_->chunks;
      const uint64_t offset = action.chunk * bytes;
      WARPDIAL_CUDA(cuMemcpyAsync, (*addresses_)[action.copy->to] + offset, (*addresses_)[action.copy->from] + offset,
                    bytes, stream);
    } else {
      launch(action.chunk, stream);
    }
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
  for (size_t i = 0; i < experiment_->actions.size(); ++i) {
    const Action& action = experiment_->actions[i];
    spans.push_back({kindOf(*experiment_, action), action.stream, microsecondsAt(2 * i), microsecondsAt(2 * i + 1)});
  }
  return spans;
}

}  // namespace warpdial
