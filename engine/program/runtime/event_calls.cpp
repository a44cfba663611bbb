// The calls for events, whose times are those of the simulated timeline.
#include "engine/program/runtime/capture.h"

namespace warpdial::runtime {
namespace {

Event& eventOf(cudaEvent_t handle) { return *handles<Event>().at(handle); }

cudaEvent_t createEvent(unsigned flags) {
  constexpr unsigned kKnown = cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
  require((flags & ~kKnown) == 0, "a flag is not one of an event's");
  require((flags & cudaEventInterprocess) == 0 || (flags & cudaEventDisableTiming) != 0,
          "an interprocess event must have its timing disabled");
  return handles<Event>().add(std::make_shared<Event>(Event{.flags = flags}));
}

/// In a capture, an event only marks a place for other streams to follow, unless it is called external.
void recordEvent(cudaEvent_t handle, cudaStream_t stream, unsigned flags) {
  Event& event = eventOf(handle);
  const CapturePoint point = streamOf(stream)->point;
  if (point.capture && (flags & cudaEventRecordExternal) == 0) {
    event.point = point;
  } else {
    submit(stream, RecordWork{.event = handle});
  }
}

const Event& uncapturedEvent(cudaEvent_t handle) {
  const Event& event = eventOf(handle);
  if (event.point.capture) spoil(*event.point.capture, cudaErrorCapturedEvent, "the event was recorded in a capture");
  return event;
}

void waitForEvent(cudaEvent_t handle) { waitUntil(uncapturedEvent(handle).microseconds.value_or(0)); }

double timeOf(cudaEvent_t handle) {
  const Event& event = uncapturedEvent(handle);
  if ((event.flags & cudaEventDisableTiming) != 0)
    refuse(cudaErrorInvalidResourceHandle, "an event has its timing disabled");
  if (!event.microseconds) refuse(cudaErrorInvalidResourceHandle, "an event was never recorded");
  return *event.microseconds;
}

double microsecondsBetween(cudaEvent_t start, cudaEvent_t end) {
  if (fault() != cudaSuccess) deliverResults();
  const double onGpu = timeOf(end) - timeOf(start);
  const double onHost = eventOf(end).hostMicroseconds - eventOf(start).hostMicroseconds;
  note("The times that the program reads from its events are estimates. Its other timers measure the simulation.");
  if (onHost != 0)
    note(
        "Where the program's own code computes between two events, its time on this machine is added to the estimate.");
  // Recording an event takes time too.
  constexpr double kLeastMicroseconds = 1;
  return onGpu + onHost == 0 && start != end ? kLeastMicroseconds : onGpu + onHost;
}

}  // namespace
}  // namespace warpdial::runtime

using namespace warpdial::runtime;

extern "C" {

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return call([&] { given(event) = createEvent(cudaEventDefault); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return call([&] { given(event) = createEvent(flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call([&] { handles<Event>().remove(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call([&] { recordEvent(event, stream, cudaEventRecordDefault); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return call([&] { recordEvent(event, stream, flags); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&] { waitForEvent(event); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return call([&] { waitForEvent(event); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return call([&] { given(milliseconds) = static_cast<float>(microsecondsBetween(start, end) / 1000); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned flags) {
  return call([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    const CapturePoint point = eventOf(event).point;
    const bool isExternal = (flags & cudaEventWaitExternal) != 0;
    if (point.capture && !isExternal) {
      joinCapture(stream, point);
    } else if (!stream->point.capture || isExternal) {
      submit(handle, WaitWork{.event = event});
    } else if (eventOf(event).microseconds) {
      spoil(*stream->point.capture, cudaErrorStreamCaptureIsolation, "the event was recorded outside the capture");
    }
  });
}

}  // extern "C"
