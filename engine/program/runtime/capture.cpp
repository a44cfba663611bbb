#include "engine/program/runtime/capture.h"

#include <set>

namespace warpdial::runtime {
namespace {

struct Captures {
  std::vector<std::shared_ptr<Capture>> active;
  uint64_t count = 0;
};

void checkUnspoiled(const Capture& capture) {
  if (capture.isSpoiled) refuse(cudaErrorStreamCaptureInvalidated, "an earlier call has spoiled the capture");
}

/// Whether the work of every stream leads to where the first one stands.
bool isJoined(const Capture& capture) {
  Graph& graph = graphOf(capture.graph);
  std::vector<cudaGraphNode_t> pending = capture.streams.front()->point.last;
  std::set<cudaGraphNode_t> reached;
  while (!pending.empty()) {
    const cudaGraphNode_t node = pending.back();
    pending.pop_back();
    if (reached.insert(node).second) std::ranges::copy(graph.at(node).dependencies, std::back_inserter(pending));
  }
  return std::ranges::all_of(capture.streams, [&](const auto& stream) {
    return std::ranges::all_of(stream->point.last, [&](cudaGraphNode_t node) { return reached.contains(node); });
  });
}

bool hasImpossibleBlock(const KernelWork& kernel) {
  const auto [x, y, z] = kernel.request.shape.block;
  const double threads = static_cast<double>(x) * y * z;
  return threads == 0 || threads > welcome().profile.maxThreadsPerBlock;
}

}  // namespace

void beginCapture(const std::shared_ptr<Stream>& stream, cudaStreamCaptureMode mode, cudaGraph_t graph,
                  std::span<const cudaGraphNode_t> dependencies) {
  if (stream->number == 0) refuse(cudaErrorStreamCaptureUnsupported, "the legacy default stream cannot be captured");
  if (stream->point.capture) refuse(cudaErrorIllegalState, "the stream is capturing already");
  require(static_cast<unsigned>(mode) <= cudaStreamCaptureModeRelaxed, "the mode is not a cudaStreamCaptureMode");
  auto& captures = lasting<Captures>();
  auto capture = std::make_shared<Capture>();
  capture->id = ++captures.count;
  capture->ownsGraph = graph == nullptr;
  capture->graph = capture->ownsGraph ? createGraph()->handle : graphOf(graph).handle;
  capture->mode = mode;
  capture->thread = std::this_thread::get_id();
  capture->streams = {stream};
  stream->point = {.capture = capture, .last = {dependencies.begin(), dependencies.end()}};
  captures.active.push_back(std::move(capture));
}

cudaGraph_t endCapture(Stream& stream) {
  const std::shared_ptr<Capture> capture = stream.point.capture;
  if (!capture) refuse(cudaErrorIllegalState, "the stream is not capturing");
  if (capture->streams.front().get() != &stream)
    spoil(*capture, cudaErrorStreamCaptureUnmatched, "the capture began in another stream");
  if (capture->mode != cudaStreamCaptureModeRelaxed && capture->thread != std::this_thread::get_id())
    spoil(*capture, cudaErrorStreamCaptureWrongThread, "another thread began the capture");

  const bool joined = isJoined(*capture);
  for (const auto& member : std::exchange(capture->streams, {})) member->point = {};
  std::erase(lasting<Captures>().active, capture);
  if ((capture->isSpoiled || !joined) && capture->ownsGraph) destroyGraph(capture->graph);
  checkUnspoiled(*capture);
  if (!joined) refuse(cudaErrorStreamCaptureUnjoined, "this stream never waited for another that joined the capture");
  return capture->graph;
}

void addToCapture(Stream& stream, const Work& work) {
  Capture& capture = *stream.point.capture;
  checkUnspoiled(capture);
  // The GPU refuses such a launch, and says why. It finds the rarer faults when the graph is launched.
  if (const auto* kernel = std::get_if<KernelWork>(&work); kernel != nullptr && hasImpossibleBlock(*kernel)) {
    capture.isSpoiled = true;
    runKernel(*kernel, {.stream = stream.number});
  }
  stream.point.last = {addNode(graphOf(capture.graph), stream.point.last, work)};
}

void joinCapture(const std::shared_ptr<Stream>& stream, const CapturePoint& point) {
  Capture& capture = *point.capture;
  if (capture.streams.empty()) refuse(cudaErrorCapturedEvent, "the event was recorded in a capture that has ended");
  checkUnspoiled(capture);
  if (stream->number == 0)
    spoil(capture, cudaErrorStreamCaptureImplicit, "the legacy default stream cannot be captured");
  if (!stream->point.capture) {
    stream->point.capture = point.capture;
    capture.streams.push_back(stream);
  }
  if (stream->point.capture != point.capture)
    spoil(capture, cudaErrorStreamCaptureMerge, "the stream is in another capture");
  std::vector<cudaGraphNode_t>& last = stream->point.last;
  for (const cudaGraphNode_t node : point.last)
    if (std::ranges::count(last, node) == 0) last.push_back(node);
}

void spoil(Capture& capture, cudaError_t error, std::string why) {
  capture.isSpoiled = true;
  refuse(error, std::move(why));
}

void checkAgainstCaptures(const Stream& stream) {
  if (stream.number != 0) return;
  for (const auto& capture : lasting<Captures>().active) {
    if (std::ranges::any_of(capture->streams, &Stream::isBlocking))
      spoil(*capture, cudaErrorStreamCaptureImplicit, "the legacy default stream would wait for one that is capturing");
  }
}

void refuseWait(const Stream& stream) {
  if (stream.point.capture) spoil(*stream.point.capture, cudaErrorStreamCaptureUnsupported, "the stream is capturing");
  checkAgainstCaptures(stream);
}

void refuseWhileAnyCaptures() {
  const auto& active = lasting<Captures>().active;
  if (!active.empty()) spoil(*active.front(), cudaErrorStreamCaptureUnsupported, "a stream is capturing");
}

void refuseInCapture() {
  if (threadCaptureMode() == cudaStreamCaptureModeRelaxed) return;
  for (const auto& capture : lasting<Captures>().active) {
    const bool isOwn = capture->thread == std::this_thread::get_id() && capture->mode != cudaStreamCaptureModeRelaxed;
    const bool isGlobal = capture->mode == cudaStreamCaptureModeGlobal && threadCaptureMode() == capture->mode;
    if (isOwn || isGlobal) spoil(*capture, cudaErrorStreamCaptureUnsupported, "a stream is capturing");
  }
}

cudaStreamCaptureMode& threadCaptureMode() {
  thread_local cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
  return mode;
}

}  // namespace warpdial::runtime
