// What a script calls through ctypes. app/python/warpdial/script/gpu.py has the same structs and signatures.
#include <cstring>
#include <span>

#include "engine/program/runtime/call.h"

namespace warpdial::runtime {

struct ScriptShape {
  uint32_t module;
  const char* kernel;
  protocol::Extent grid;
  uint32_t threads;
  uint32_t clusterBlocks;
  uint64_t sharedBytes;
  const int64_t* knobValues;
};

struct ScriptArgument {
  const char* name;
  const char* element;  ///< Empty for what is no pointer.
  const char* bytes;    ///< No fewer than the parameter has, with the lowest first.
  uint64_t byteCount;
};

struct ScriptLaunch {
  uint32_t site;
  double startMicroseconds;
  const ScriptShape* shapes;  ///< The launch's own, and then its variants.
  uint64_t shapeCount;
  const char* const* knobNames;
  uint64_t knobCount;
  const ScriptArgument* arguments;
  uint64_t argumentCount;
  bool cooperative;
  bool onlyEstimates;
};

struct ScriptKernelFacts {
  uint32_t registers;
  uint32_t localBytes;
  uint32_t mostThreads;
};

namespace {

/// A tensor is compared in pieces, so that only what has changed is copied.
constexpr uint64_t kHashedBytes = 1 << 20;

/// Never 0, which stands for a piece that was not sent.
uint64_t hashOfPiece(std::string_view piece) { return std::hash<std::string_view>{}(piece) | 1; }

protocol::Variant variantOf(const ScriptLaunch& launch, const ScriptShape& shape) {
  protocol::Variant variant;
  variant.shape = {.module = shape.module,
                   .kernel = shape.kernel,
                   .grid = shape.grid,
                   .block = {shape.threads, 1, 1},
                   .sharedBytes = shape.sharedBytes,
                   .cluster = {shape.clusterBlocks, 1, 1}};
  for (uint64_t i = 0; i < launch.knobCount; ++i) variant.knobs[launch.knobNames[i]] = shape.knobValues[i];
  return variant;
}

/// The PTX says how wide each parameter is, and where it lies.
void packScriptArguments(std::span<const ScriptArgument> arguments, protocol::RunKernel& request) {
  const protocol::KernelShape& shape = request.shape;
  const auto places = ask(protocol::DescribeKernel{.module = shape.module, .kernel = shape.kernel}).parameters;
  const auto fills = [](const ScriptArgument& argument, const auto& place) { return argument.byteCount >= place[1]; };
  if (!std::ranges::equal(arguments, places, fills))
    ask(protocol::Lack{.site = request.site, .what = "the way in which this Triton passes a kernel's arguments"});

  request.hints.reserve(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto [offset, bytes] = places[i];
    request.arguments.resize(offset + bytes);
    std::memcpy(&request.arguments[offset], arguments[i].bytes, bytes);
    request.hints.push_back({.name = arguments[i].name, .element = kElementTypeNames.find(arguments[i].element)});
  }
}

}  // namespace

extern "C" {

WARPDIAL_EXPORT uint32_t warpdialAddSite(const char* function, const char* file, int line) {
  return ask(protocol::AddSite{.site = {.function = function, .file = file, .line = line}});
}

/// For the CUDA functions that the script calls next.
WARPDIAL_EXPORT void warpdialSetLine(const char* file, int line) { setScriptLine(file, line); }

WARPDIAL_EXPORT void warpdialNote(const char* text) { note(text); }

WARPDIAL_EXPORT void warpdialLack(uint32_t site, const char* what) { ask(protocol::Lack{.site = site, .what = what}); }

WARPDIAL_EXPORT void warpdialRefuse(const char* text) { ask(protocol::Refuse{.text = text}); }

/// Null if there is no room.
WARPDIAL_EXPORT uint64_t warpdialAllocate(uint32_t site, uint64_t bytes) {
  return ask(protocol::Allocate{.site = site, .bytes = bytes}).address;
}

WARPDIAL_EXPORT void warpdialFree(uint64_t address) { ask(protocol::Free{.address = address}); }

WARPDIAL_EXPORT void warpdialUpload(uint64_t address, const char* host, uint64_t bytes, uint64_t* hashes,
                                    bool skipsZeros) {
  for (uint64_t offset = 0; offset < bytes; offset += kHashedBytes) {
    const std::string_view piece(host + offset, std::min(kHashedBytes, bytes - offset));
    const uint64_t hash = hashOfPiece(piece);
    const uint64_t before = std::exchange(hashes[offset / kHashedBytes], hash);
    if (hash == before) continue;
    if (before == 0 && skipsZeros && piece.find_first_not_of('\0') == std::string_view::npos) continue;
    ask(protocol::Write{.to = {.address = address + offset, .rowBytes = piece.size()}, .bytes = std::string(piece)});
  }
}

/// Returns whether the GPU's bytes differed from the host's.
WARPDIAL_EXPORT bool warpdialDownload(uint64_t address, char* host, uint64_t bytes, uint64_t* hashes, bool isWritable) {
  bool differed = false;
  for (uint64_t offset = 0; offset < bytes; offset += kHashedBytes) {
    const protocol::Box box{.address = address + offset, .rowBytes = std::min(kHashedBytes, bytes - offset)};
    const std::string piece = ask(protocol::Read{.from = box}).bytes;
    const uint64_t hash = hashOfPiece(piece);
    if (std::exchange(hashes[offset / kHashedBytes], hash) == hash) continue;
    differed = true;
    if (isWritable) piece.copy(host + offset, box.rowBytes);
  }
  return differed;
}

WARPDIAL_EXPORT uint32_t warpdialLoadKernel(const char* ptx, const char* path, const char* compiler) {
  return ask(protocol::LoadScriptKernel{.ptx = ptx, .path = path, .compiler = compiler});
}

WARPDIAL_EXPORT ScriptKernelFacts warpdialDescribeKernel(uint32_t module, const char* kernel) {
  const protocol::KernelFacts facts = ask(protocol::DescribeKernel{.module = module, .kernel = kernel});
  return {.registers = static_cast<uint32_t>(facts.registers),
          .localBytes = static_cast<uint32_t>(facts.localBytes),
          .mostThreads = facts.mostThreads};
}

/// Returns a cudaError_t.
WARPDIAL_EXPORT uint32_t warpdialRunKernel(const ScriptLaunch* launch, double* microseconds) {
  protocol::Variant own = variantOf(*launch, launch->shapes[0]);
  protocol::RunKernel request;
  request.site = launch->site;
  request.queued.startMicroseconds = launch->startMicroseconds;
  request.shape = std::move(own.shape);
  request.knobs = std::move(own.knobs);
  // Triton opts in to all the shared memory that there is.
  request.mostSharedBytes = welcome().profile.sharedBytesPerBlock;
  request.allowsLargeClusters = true;
  request.cooperative = launch->cooperative;
  request.onlyEstimates = launch->onlyEstimates;
  request.variants.reserve(launch->shapeCount);
  for (uint64_t i = 1; i < launch->shapeCount; ++i) request.variants.push_back(variantOf(*launch, launch->shapes[i]));
  packScriptArguments({launch->arguments, launch->argumentCount}, request);

  const protocol::Outcome outcome = ask(std::move(request));
  std::fwrite(outcome.bytes.data(), 1, outcome.bytes.size(), stdout);
  std::fflush(stdout);
  *microseconds = outcome.microseconds;
  // The script gets an exception for it.
  if (outcome.status != protocol::Status::Success) ask(protocol::ErrorWasSeen{});
  return static_cast<uint32_t>(outcome.status);
}

}  // extern "C"

}  // namespace warpdial::runtime
