// Streams and events, and the simulated timeline that they share.
#pragma once

#include "engine/program/runtime/handles.h"
#include "engine/program/runtime/work.h"

namespace warpdial::runtime {

struct Capture;

/// Where a stream or an event stands in a graph that is being captured.
struct CapturePoint {
  std::shared_ptr<Capture> capture{};
  std::vector<cudaGraphNode_t> last{};  ///< The nodes that the next one follows.
};

struct Stream {
  using Handle = cudaStream_t;
  static constexpr const char* kName = "stream";
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidResourceHandle;

  uint32_t number = 0;  ///< 0 is the legacy default stream.
  unsigned flags = 0;
  int priority = 0;
  double readyMicroseconds = 0;
  CapturePoint point{};
  std::map<cudaStreamAttrID, cudaStreamAttrValue> attributes{};

  /// Whether it and the legacy default stream wait for each other.
  bool isBlocking() const { return (flags & cudaStreamNonBlocking) == 0; }
};

struct Event {
  using Handle = cudaEvent_t;
  static constexpr const char* kName = "event";
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidResourceHandle;

  unsigned flags = 0;
  std::optional<double> microseconds{};  ///< On the timeline, once it is recorded.
  double hostMicroseconds = 0;
  CapturePoint point{};
};

/// Set while a function runs under its `_ptsz` or `_ptds` name, where stream 0 is the thread's own.
bool& usesPerThreadStream();

std::shared_ptr<Stream> streamOf(cudaStream_t handle);
cudaStream_t createStream(unsigned flags, int priority);

/// The host waits until that time, and learns the kernels' results.
void waitUntil(double microseconds);
void waitForStream(cudaStream_t handle);
void waitForDevice();

/// Submits the work to the default stream, and waits for it.
void submitAndWait(const Work& work);

}  // namespace warpdial::runtime
