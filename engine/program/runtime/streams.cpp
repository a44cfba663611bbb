#include "engine/program/runtime/streams.h"

#include "engine/program/runtime/allocations.h"
#include "engine/program/runtime/capture.h"
#include "engine/program/runtime/graph.h"

namespace warpdial::runtime {
namespace {

/// Each time is when that part has finished what it was given, in microseconds.
struct Timeline {
  double host = 0;
  double blockingStreams = 0;
  double device = 0;
  // Kernels take turns, and so do the copies in each direction.
  double kernels = 0;
  double uploads = 0;
  double downloads = 0;

  uint32_t streamCount = 0;
  std::shared_ptr<Stream> legacy = std::make_shared<Stream>();
};

template <typename Run>
double occupy(double& engine, protocol::Queued queued, Run run) {
  // Work with no estimate still takes time, since programs divide by the time between events.
  constexpr double kLeastMicroseconds = 1;
  queued.startMicroseconds = std::max(queued.startMicroseconds, engine);
  return engine = queued.startMicroseconds + std::max(run(queued), kLeastMicroseconds);
}

double& engineFor(const CopyWork& copy) {
  auto& timeline = lasting<Timeline>();
  if (!isOnDevice(copy.from.address)) return timeline.uploads;
  if (!isOnDevice(copy.to.address)) return timeline.downloads;
  return timeline.kernels;
}

struct Performer {
  protocol::Queued queued;

  double operator()(const KernelWork& work) const {
    return occupy(lasting<Timeline>().kernels, queued, [&](auto at) { return runKernel(work, at); });
  }
  double operator()(const CopyWork& work) const {
    return occupy(engineFor(work), queued, [&](auto at) { return runCopy(work, at); });
  }
  double operator()(const FillWork& work) const {
    return occupy(lasting<Timeline>().kernels, queued, [&](auto at) { return runFill(work, at); });
  }
  double operator()(const HostWork& work) const {
    deliverOutput();
    runUnlocked([function = work.function] { function.fn(function.userData); });
    return queued.startMicroseconds;
  }
  double operator()(const RecordWork& work) const {
    Event& event = *handles<Event>().at(work.event);
    event.microseconds = queued.startMicroseconds;
    event.hostMicroseconds = hostMicroseconds();
    event.point = {};
    return queued.startMicroseconds;
  }
  double operator()(const WaitWork& work) const {
    return std::max(queued.startMicroseconds, handles<Event>().at(work.event)->microseconds.value_or(0));
  }
  double operator()(const ChildWork& work) const { return runGraph(*work.graph, queued); }
  double operator()(const auto& /*other*/) const { return queued.startMicroseconds; }
};

}  // namespace

bool& usesPerThreadStream() {
  thread_local bool uses = false;
  return uses;
}

cudaStream_t createStream(unsigned flags, int priority) {
  const Stream stream{.number = ++lasting<Timeline>().streamCount, .flags = flags, .priority = priority};
  return handles<Stream>().add(std::make_shared<Stream>(stream));
}

std::shared_ptr<Stream> streamOf(cudaStream_t handle) {
  if (handle == cudaStreamPerThread || (handle == nullptr && usesPerThreadStream())) {
    thread_local cudaStream_t own = nullptr;
    if (!handles<Stream>().has(own)) own = createStream(cudaStreamDefault, 0);
    return handles<Stream>().at(own);
  }
  if (handle == nullptr || handle == cudaStreamLegacy) return lasting<Timeline>().legacy;
  return handles<Stream>().at(handle);
}

double perform(const Work& work, protocol::Queued queued) {
  if (fault() != cudaSuccess) return queued.startMicroseconds;
  return std::visit(Performer{.queued = queued}, work);
}

void submit(cudaStream_t handle, const Work& work) {
  const std::shared_ptr<Stream> stream = streamOf(handle);
  if (stream->point.capture) {
    addToCapture(*stream, work);
    return;
  }
  checkAgainstCaptures(*stream);
  auto& timeline = lasting<Timeline>();
  double start = std::max(timeline.host, stream->readyMicroseconds);
  if (stream->isBlocking()) start = std::max(start, timeline.legacy->readyMicroseconds);
  if (stream == timeline.legacy) start = std::max(start, timeline.blockingStreams);

  const double end = perform(work, {.stream = stream->number, .startMicroseconds = start});
  stream->readyMicroseconds = std::max(stream->readyMicroseconds, end);
  timeline.device = std::max(timeline.device, end);
  if (stream->isBlocking()) timeline.blockingStreams = std::max(timeline.blockingStreams, end);
}

void waitUntil(double microseconds) {
  auto& timeline = lasting<Timeline>();
  timeline.host = std::max(timeline.host, microseconds);
  deliverResults();
}

void waitForStream(cudaStream_t handle) {
  const std::shared_ptr<Stream> stream = streamOf(handle);
  refuseWait(*stream);
  waitUntil(stream->number == 0 ? lasting<Timeline>().blockingStreams : stream->readyMicroseconds);
}

void waitForDevice() { waitUntil(lasting<Timeline>().device); }

void submitAndWait(const Work& work) {
  submit(nullptr, work);
  waitForStream(nullptr);
}

}  // namespace warpdial::runtime
