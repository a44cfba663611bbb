#include "engine/saved/run_json.h"

#include "engine/measure/recording_json.h"
#include "engine/saved/pointer_json.h"
#include "engine/saved/program_json.h"

namespace warpdial {
namespace {

constexpr int64_t kMostElements = int64_t{1} << 37;

size_t readIndex(const Field& object, std::string_view key) {
  if (const auto field = object.find(key)) return field->integer(0, INT32_MAX);
  return 0;
}

/// Zeros take no room in the file. Any other fill is written out, since a recorded run's data is its own.
Json bufferJson(const Buffer& buffer, PartsWriter& parts) {
  Json json{{"name", buffer.name},
            {"type", kElementTypeNames[buffer.rule.type]},
            {"count", buffer.rule.count},
            {"place", kPlaceNames[buffer.place]}};
  if (buffer.place == Place::Variable) json["module"] = buffer.module;
  if (buffer.recordedAddress != 0) json["address"] = buffer.recordedAddress;
  if (buffer.readOnly) json["read_only"] = true;
  if (!buffer.pointers.empty()) json["pointers"] = pointersJson(buffer.pointers);
  if (buffer.freed) json["freed"] = true;
  for (const ByteRange& range : buffer.unwritten) json["unwritten"].push_back({range.start, range.end});
  std::shared_ptr<const Blob> data = buffer.contents;
  if (!data && buffer.rule.fill != Fill::Zeros) {
    std::string bytes(buffer.bytes(), '\0');
    buffer.initialBytes(0, std::as_writable_bytes(std::span(bytes)));
    data = makeBlob(std::move(bytes));
  }
  if (data && !parts.isZeros(data)) json["data"] = parts.add(data);
  return json;
}

Buffer readBuffer(const Field& field, const PartsReader& parts) {
  Buffer buffer{.name = field["name"].text(),
                .rule = {.type = field["type"].choice(kElementTypeNames),
                         .fill = Fill::Zeros,
                         .count = static_cast<uint64_t>(field["count"].integer(0, kMostElements))},
                .readOnly = field.flag("read_only"),
                .pointers = readPointers(field),
                .module = readIndex(field, "module"),
                .freed = field.flag("freed")};
  if (const auto place = field.find("place")) buffer.place = place->choice(kPlaceNames);
  if (const auto address = field.find("address")) buffer.recordedAddress = address->integer(0);
  if (const auto data = field.find("data")) buffer.contents = parts.data(*data);
  for (const Field& range : field.items("unwritten")) {
    const std::vector<Field> ends = range.tuple(2);
    buffer.unwritten.push_back(
        {.start = static_cast<uint64_t>(ends[0].integer(0)), .end = static_cast<uint64_t>(ends[1].integer(0))});
  }
  return buffer;
}

Json stepJson(const CopyStep& copy) {
  return {{"from", offsetJson(copy.from)}, {"to", offsetJson(copy.to)}, {"bytes", copy.bytes}, {"stream", copy.stream}};
}

Json stepJson(const LaunchStep& step) {
  const auto& arguments = std::get<ArgumentBytes>(step.arguments);
  const std::string_view bytes(reinterpret_cast<const char*>(arguments.bytes.data()), arguments.bytes.size());
  Json json{{"kernel", step.kernel}, {"module", step.module}};
  addLaunchJson(step.launch, json);
  json.update(
      {{"stream", step.stream}, {"arguments", toBase64(bytes)}, {"pointers", pointersJson(arguments.pointers)}});
  return json;
}

Step readStep(const Field& field) {
  const auto stream = static_cast<unsigned>(readIndex(field, "stream"));
  if (!field.find("kernel")) {
    return CopyStep{.from = readOffset(field["from"]),
                    .to = readOffset(field["to"]),
                    .bytes = static_cast<uint64_t>(field["bytes"].integer(0, kFarthestOffset)),
                    .stream = stream};
  }
  const std::string text = readBase64(field["arguments"]);
  const auto bytes = std::as_bytes(std::span(text));
  LaunchStep step{.module = readIndex(field, "module"),
                  .kernel = readLabel(field["kernel"]),
                  .launch = readLaunch(field),
                  .stream = stream};
  std::vector<Pointer> pointers = readPointers(field);
  step.arguments = ArgumentBytes{.bytes = {bytes.begin(), bytes.end()}, .pointers = std::move(pointers)};
  return step;
}

RecordedVariant readVariant(const Field& field, const KnobValues& known, PartsReader& parts) {
  RecordedVariant variant;
  variant.knobs = readKnobValues(field["knobs"]);
  for (const auto& [id, value] : variant.knobs) {
    if (!known.contains(id)) field["knobs"].reject("knobs that the launch itself has");
  }
  variant.module = parts.module(field["module"]);
  variant.launch = readLaunch(field);
  variant.kernel = readLabel(field["kernel"]);
  return variant;
}

/// A knob's name goes into expressions, messages and commands.
KnobValues readKnobs(const Field& field) {
  const auto isPlain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter >= 0x80;
  };
  KnobValues knobs = readKnobValues(field);
  for (const auto& [id, value] : knobs) {
    if (id.empty() || !std::ranges::all_of(id, isPlain)) field.reject("numbers with plain names");
  }
  return knobs;
}

}  // namespace

void addLaunchJson(const Launch& launch, Json& json) {
  json.update({{"grid", launch.grid}, {"block", launch.block}, {"smem", launch.sharedBytes}});
  if (launch.cluster != Dim3()) json["cluster"] = launch.cluster;
}

Launch readLaunch(const Field& object) {
  Launch launch{
      .grid = object["grid"].extent(), .block = object["block"].extent(), .sharedBytes = readIndex(object, "smem")};
  if (const auto cluster = object.find("cluster")) launch.cluster = cluster->extent();
  return launch;
}

Json runJson(const RecordedRun& run, PartsWriter& parts) {
  const Experiment& experiment = *run.experiment;
  if (experiment.buffers.size() > kMostSavedBuffers)
    fail("the launch has more than the {} buffers that can be saved", grouped(kMostSavedBuffers));
  Json json{{"modules", Json::array()},
            {"buffers", Json::array()},
            {"steps", Json::array()},
            {"shown", experiment.shownStep}};
  for (const Program& module : experiment.modules) json["modules"].push_back(parts.add(module));
  for (const Buffer& buffer : experiment.buffers) json["buffers"].push_back(bufferJson(buffer, parts));
  for (const Step& step : experiment.steps)
    json["steps"].push_back(std::visit([](const auto& one) { return stepJson(one); }, step));
  if (!run.knobs.empty()) json["knobs"] = run.knobs;
  for (const RecordedVariant& variant : run.variants) {
    Json entry{{"knobs", variant.knobs}, {"module", parts.add(variant.module)}, {"kernel", variant.kernel}};
    addLaunchJson(variant.launch, entry);
    json["variants"].push_back(std::move(entry));
  }
  return json;
}

RecordedRun readRun(const Field& field, PartsReader& parts) {
  Experiment experiment{.shownStep = readIndex(field, "shown")};
  for (const Field& module : field["modules"].items()) experiment.modules.push_back(parts.module(module));
  const std::vector<Field> buffers = field.items("buffers");
  if (buffers.size() > kMostSavedBuffers)
    field["buffers"].reject(fmt::format("at most {} buffers", grouped(kMostSavedBuffers)));
  for (const Field& buffer : buffers) experiment.buffers.push_back(readBuffer(buffer, parts));
  for (const Field& step : field["steps"].items()) experiment.steps.push_back(readStep(step));
  RecordedRun run = recordRun(std::move(experiment));
  if (const auto knobs = field.find("knobs")) run.knobs = readKnobs(*knobs);
  for (const Field& variant : field.items("variants")) run.variants.push_back(readVariant(variant, run.knobs, parts));
  return run;
}

}  // namespace warpdial
