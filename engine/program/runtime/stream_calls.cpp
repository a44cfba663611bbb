// The calls for streams, and for capturing them.
#include "engine/program/runtime/capture.h"
#include "engine/program/runtime/device.h"
#include "engine/program/runtime/versions.h"

namespace warpdial::runtime {
namespace {

cudaStream_t checkedStream(unsigned flags, int priority) {
  require((flags & ~cudaStreamNonBlocking) == 0, "the flags must be cudaStreamDefault or cudaStreamNonBlocking");
  return createStream(flags, std::clamp(priority, kGreatestPriority, 0));
}

cudaStreamCaptureStatus captureStatusOf(const Stream& stream) {
  if (!stream.point.capture) return cudaStreamCaptureStatusNone;
  return stream.point.capture->isSpoiled ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
}

}  // namespace
}  // namespace warpdial::runtime

using namespace warpdial::runtime;

extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return call([&] { given(stream) = checkedStream(cudaStreamDefault, 0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return call([&] { given(stream) = checkedStream(flags, 0); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return call([&] { given(stream) = checkedStream(flags, priority); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call([&] { handles<Stream>().remove(stream); });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return call([&] {
    setIfGiven(least, 0);
    setIfGiven(greatest, kGreatestPriority);
  });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return call([&] { given(priority) = streamOf(stream)->priority; });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return call([&] { given(flags) = streamOf(stream)->flags; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return call([&] { given(id) = streamOf(stream)->number; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return call([&] {
    streamOf(stream);
    given(device) = 0;
  });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID id, const cudaStreamAttrValue* value) {
  return call([&] {
    streamOf(stream)->attributes[id] = given(value);
    if (id == cudaStreamAttributeAccessPolicyWindow) noteCacheHint();
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaStreamAttrID id, cudaStreamAttrValue* value) {
  return call([&] { given(value) = streamOf(stream)->attributes[id]; });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  return call([&] { streamOf(to)->attributes = streamOf(from)->attributes; });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call([&] { waitForStream(stream); });
}

/// All work has been done by the time that it is queued, so this never says cudaErrorNotReady.
cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return call([&] { waitForStream(stream); });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return call([&] { submit(stream, hostWork({.fn = function, .userData = data})); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags) {
  return call([&] {
    require(callback != nullptr && flags == 0, "it needs a callback, and flags of 0");
    refuseWait(*streamOf(stream));
    deliverOutput();
    runUnlocked([&, status = fault()] { callback(stream, status, data); });
  });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return call([&] { beginCapture(streamOf(stream), mode, nullptr, {}); });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                          const cudaGraphEdgeData* /*edges*/, size_t count,
                                          cudaStreamCaptureMode mode) {
  return call([&] { beginCapture(streamOf(stream), mode, graphOf(graph).handle, listOf(dependencies, count)); });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return call([&] {
    setIfGiven(graph, nullptr);
    setIfGiven(graph, endCapture(*streamOf(stream)));
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return call([&] { given(status) = captureStatusOf(*streamOf(stream)); });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return call([&] { std::swap(given(mode), threadCaptureMode()); });
}

cudaError_t WARPDIAL_LATEST(cudaStreamGetCaptureInfo, _v3)(cudaStream_t handle, cudaStreamCaptureStatus* status,
                                                           unsigned long long* id, cudaGraph_t* graph,
                                                           const cudaGraphNode_t** dependencies,
                                                           const cudaGraphEdgeData** edges, size_t* count) {
  return call([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    given(status) = captureStatusOf(*stream);
    if (*status != cudaStreamCaptureStatusActive) return;
    setIfGiven(id, stream->point.capture->id);
    setIfGiven(graph, stream->point.capture->graph);
    setIfGiven(dependencies, stream->point.last.data());
    setIfGiven(edges, nullptr);
    setIfGiven(count, stream->point.last.size());
  });
}

cudaError_t WARPDIAL_LATEST(cudaStreamUpdateCaptureDependencies,
                            _v2)(cudaStream_t handle, cudaGraphNode_t* dependencies, const cudaGraphEdgeData* /*edges*/,
                                 size_t count, unsigned flags) {
  return call([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    if (!stream->point.capture) refuse(cudaErrorIllegalState, "the stream is not capturing");
    const auto nodes = listOf(dependencies, count);
    const CapturePoint point{.capture = stream->point.capture, .last = {nodes.begin(), nodes.end()}};
    if (flags == cudaStreamSetCaptureDependencies) stream->point.last.clear();
    joinCapture(stream, point);
  });
}

}  // extern "C"
