#include "engine/runner/protocol.h"

#include <cereal/archives/portable_binary.hpp>

#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

#include "engine/base/bytes.h"
#include "engine/base/error.h"

namespace warpdial {
namespace {

using MessageWriter = cereal::PortableBinaryOutputArchive;
using Reader = cereal::PortableBinaryInputArchive;
using Data = std::shared_ptr<const Blob>;

constexpr uint64_t kMostStoredBytes = uint64_t{2} << 30;

/// The state of the request that this thread is encoding or decoding.
struct Transfer {
  std::set<std::string>* sent = nullptr;
  runner::DataStore* store = nullptr;
  bool complete = true;
};
thread_local Transfer transfer;

void writeOnceOnly(MessageWriter& archive, const std::string& hash, const std::string& data) {
  const bool isNew = transfer.sent->insert(hash).second;
  archive(hash, isNew);
  if (isNew) archive(data);
}

void onceOnly(MessageWriter& archive, const std::string& data) { writeOnceOnly(archive, contentHash(data), data); }

void onceOnly(MessageWriter& archive, const Data& data) {
  archive(data != nullptr);
  if (data) writeOnceOnly(archive, data->hash, data->bytes);
}

Data readOnceOnly(Reader& archive) {
  std::string hash;
  bool isNew = false;
  archive(hash, isNew);
  if (isNew) {
    std::string data;
    archive(data);
    (*transfer.store)[hash] = makeBlob(std::move(data));
  }
  const auto found = transfer.store->find(hash);
  transfer.complete = transfer.complete && found != transfer.store->end();
  if (!transfer.complete) return makeBlob({});
  return found->second;
}

void onceOnly(Reader& archive, std::string& data) { data = readOnceOnly(archive)->bytes; }

void onceOnly(Reader& archive, Data& data) {
  bool present = false;
  archive(present);
  if (present) data = readOnceOnly(archive);
}

}  // namespace

#define WARPDIAL_FIELDS(Type, ...)             \
  template <typename Archive>                  \
  void serialize(Archive& archive, Type& it) { \
    archive(__VA_ARGS__);                      \
  }  // NOLINT(bugprone-macro-parentheses)

// NOLINTBEGIN(misc-use-internal-linkage): the library finds these by their arguments' namespace.
WARPDIAL_FIELDS(Dim3, it.x, it.y, it.z)
WARPDIAL_FIELDS(Launch, it.grid, it.block, it.sharedBytes, it.cluster)
WARPDIAL_FIELDS(CompilerFlags, it.standard, it.fastMath, it.archSpecific)
WARPDIAL_FIELDS(Program, it.fileName, it.source, it.kernel, it.includeDirectories, it.defines, it.headers,
                it.maxRegisters, it.constants, it.flags, it.language, it.builtIn, it.isolated, it.context,
                it.keepsAllKernels, it.hasDebugInfo)
WARPDIAL_FIELDS(SparseMatrix, it.rows, it.length, it.longest, it.every, it.spread)
WARPDIAL_FIELDS(FillRule, it.type, it.fill, it.count, it.seed, it.range, it.matrix)
WARPDIAL_FIELDS(BufferValue, it.buffer)
WARPDIAL_FIELDS(TextureLayout, it.shape, it.offset, it.type, it.channels, it.extent, it.rowBytes, it.edges, it.border,
                it.normalisedCoordinates, it.normalisedValues, it.isSurface, it.isOneRow)
WARPDIAL_FIELDS(TextureValue, it.buffer, it.width, it.linear, it.layout)
WARPDIAL_FIELDS(ByteRange, it.start, it.end)
WARPDIAL_FIELDS(Argument, it.name, it.value)
WARPDIAL_FIELDS(BufferOffset, it.buffer, it.offset)
WARPDIAL_FIELDS(Pointer, it.at, it.target, it.texture)
WARPDIAL_FIELDS(ArgumentBytes, it.bytes, it.pointers)
WARPDIAL_FIELDS(LaunchStep, it.module, it.kernel, it.launch, it.arguments, it.stream, it.skipped)
WARPDIAL_FIELDS(CopyStep, it.from, it.to, it.bytes, it.stream)
WARPDIAL_FIELDS(Form, it.rung, it.whyGeneral)
WARPDIAL_FIELDS(Experiment, it.modules, it.buffers, it.steps, it.shownStep, it.timesAllSteps, it.warmCache, it.kernelId,
                it.knobs, it.form)
WARPDIAL_FIELDS(Diagnostic, it.file, it.line, it.kind, it.name, it.message, it.details)
WARPDIAL_FIELDS(Parameter, it.name, it.type, it.kind, it.offset, it.bytes, it.members)
WARPDIAL_FIELDS(Symbol, it.ptxName, it.layout, it.isConstant)
WARPDIAL_FIELDS(NvrtcOutput, it.ptx, it.cubin, it.log, it.loweredName)
WARPDIAL_FIELDS(FoundGpu, it.profile, it.problem)
WARPDIAL_FIELDS(GpuSurvey, it.gpus, it.problem, it.driverVersion)
WARPDIAL_FIELDS(MeasureOptions, it.coverage, it.wantedSamples, it.budgetMicroseconds)
WARPDIAL_FIELDS(ResultCheck, it.checkedElements, it.totalElements, it.mismatch)
WARPDIAL_FIELDS(TimeSpread, it.microseconds, it.lowMicroseconds, it.highMicroseconds, it.samples, it.throttled,
                it.megahertz)
WARPDIAL_FIELDS(Span, it.kind, it.stream, it.startMicroseconds, it.endMicroseconds)
WARPDIAL_FIELDS(CheckedRun, it.verdict, it.time, it.timeline)
WARPDIAL_FIELDS(OwnRun, it.time, it.difference, it.timeline)
WARPDIAL_FIELDS(MemoryPath, it.loadedBytes, it.storedBytes, it.sharedLoadedBytes, it.sharedStoredBytes, it.l1ReadBytes,
                it.l2ReadBytes, it.l2WrittenBytes, it.dramReadBytes, it.dramWrittenBytes)

template <typename Archive>
void serialize(Archive& archive, Profile& it) {
  forEachField(it, [&](const char* /*key*/, auto& field) { archive(field); });
}

template <typename Archive>
void serialize(Archive& archive, Buffer& it) {
  archive(it.name, it.rule, it.place, it.grows, it.leadBytes, it.readOnly, it.pointers, it.module, it.recordedAddress,
          it.unwritten, it.freed);
  onceOnly(archive, it.contents);
}

template <typename Archive>
void serialize(Archive& archive, CompiledKernel& it) {
  archive(it.key, it.name, it.entryName, it.parameters, it.symbols, it.syncsGrid);
  onceOnly(archive, it.cubin);
}

namespace runner {

WARPDIAL_FIELDS(CompileRequest, it.program, it.architecture, it.careful)
WARPDIAL_FIELDS(OwnedJob, it.experiment, it.kernels)
WARPDIAL_FIELDS(Failure, it.kind, it.message, it.diagnostics)

template <typename Archive>
void serialize(Archive& /*archive*/, SurveyRequest& /*it*/) {}

template <typename Archive>
void serialize(Archive& archive, GpuRequest& it) {
  archive(it.task, it.gpu, it.memoryCapBytes, it.job, it.baseline, it.options, it.limitMicroseconds);
  onceOnly(archive, it.supportCubin);
}
// NOLINTEND(misc-use-internal-linkage)

namespace {

/// The body's hash goes in front, so that a message that was cut short or mixed with other output is noticed.
template <typename Message>
std::string encodeAny(const Message& message) {
  std::ostringstream stream;
  {
    MessageWriter archive(stream);
    archive(message);
  }
  const std::string bytes = std::move(stream).str();
  const std::string body = toBase64(bytes);
  return contentHash(body) + body;
}

template <typename Message>
Message decodeAny(std::string_view text) {
  const std::string body(trim(text.substr(std::min(contentHash("").size(), text.size()))));
  if (!text.starts_with(contentHash(body))) fail("a message between Warpdial and its runner was damaged on the way");
  std::istringstream stream(fromBase64(body));
  Reader archive(stream);
  Message message;
  archive(message);
  return message;
}

}  // namespace

std::string encode(const Request& request, std::set<std::string>& sent) {
  transfer = {.sent = &sent};
  return encodeAny(request);
}

std::optional<Request> decodeRequest(std::string_view text, DataStore& store) {
  constexpr size_t kMostStored = 512;
  uint64_t bytes = 0;
  for (const auto& [hash, data] : store) bytes += data->bytes.size();
  if (bytes > kMostStoredBytes || store.size() > kMostStored) store.clear();
  transfer = {.store = &store};
  auto request = decodeAny<Request>(text);
  if (!transfer.complete) return std::nullopt;
  return request;
}

std::string encode(const Reply& reply) { return encodeAny(reply); }

Reply decodeReply(std::string_view text) { return decodeAny<Reply>(text); }

}  // namespace runner
}  // namespace warpdial
