// Streams whose work goes into a graph, and the calls that CUDA forbids meanwhile. A forbidden call fails, and spoils
// the capture.
#pragma once

#include <thread>

#include "engine/program/runtime/graph.h"
#include "engine/program/runtime/streams.h"

namespace warpdial::runtime {

struct Capture {
  uint64_t id = 0;
  cudaGraph_t graph = nullptr;
  bool ownsGraph = true;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  std::thread::id thread{};
  std::vector<std::shared_ptr<Stream>> streams{};  ///< The one that began it comes first. Empty once it has ended.
  bool isSpoiled = false;
};

/// With a null graph, the capture makes its own.
void beginCapture(const std::shared_ptr<Stream>& stream, cudaStreamCaptureMode mode, cudaGraph_t graph,
                  std::span<const cudaGraphNode_t> dependencies);
cudaGraph_t endCapture(Stream& stream);

void addToCapture(Stream& stream, const Work& work);

/// The stream follows an event that was recorded in a capture, and so joins that.
void joinCapture(const std::shared_ptr<Stream>& stream, const CapturePoint& point);

[[noreturn]] void spoil(Capture& capture, cudaError_t error, std::string why);

/// For work in a stream that is not capturing.
void checkAgainstCaptures(const Stream& stream);
void refuseWait(const Stream& stream);
void refuseWhileAnyCaptures();

/// For a call such as cudaMalloc, which a graph would not repeat.
void refuseInCapture();
cudaStreamCaptureMode& threadCaptureMode();

}  // namespace warpdial::runtime
