#include "engine/saved/run_json.h"

#include "engine/saved/program_json.h"
#include "engine/source/include_policy.h"

namespace warpdial {
namespace {

constexpr int64_t kMostElements = int64_t{1} << 37;
constexpr int64_t kFarthestOffset = int64_t{1} << 40;
constexpr size_t kMostBuffers = 4096;

Json offsetJson(BufferOffset place) { return {{"buffer", place.buffer}, {"offset", place.offset}}; }

size_t readIndex(const Field& object, std::string_view key) {
  if (const auto field = object.find(key)) return field->integer(0, INT32_MAX);
  return 0;
}

BufferOffset readOffset(const Field& field) {
  BufferOffset place{.buffer = static_cast<size_t>(field["buffer"].integer(0, INT32_MAX))};
  if (const auto offset = field.find("offset")) place.offset = offset->integer(-kFarthestOffset, kFarthestOffset);
  return place;
}

Json pointersJson(const std::vector<Pointer>& pointers) {
  Json all = Json::array();
  for (const Pointer& pointer : pointers) {
    Json json{{"at", pointer.at}};
    json.update(offsetJson(pointer.target));
    if (pointer.texture) json["texture"] = {{"width", pointer.texture->width}, {"linear", pointer.texture->linear}};
    all.push_back(std::move(json));
  }
  return all;
}

std::vector<Pointer> readPointers(const Field& holder) {
  std::vector<Pointer> pointers;
  for (const Field& field : holder.items("pointers")) {
    Pointer pointer{.at = static_cast<uint64_t>(field["at"].integer(0, kFarthestOffset)), .target = readOffset(field)};
    if (const auto texture = field.find("texture")) {
      pointer.texture = {.buffer = pointer.target.buffer,
                         .width = static_cast<uint32_t>(readIndex(*texture, "width")),
                         .linear = texture->flag("linear")};
    }
    pointers.push_back(pointer);
  }
  return pointers;
}

/// Zeros take no room in the file. Any other fill is written out, since a recorded run's data is its own.
Json bufferJson(const Buffer& buffer) {
  Json json{{"name", buffer.name},
            {"type", kElementTypeNames[buffer.rule.type]},
            {"count", buffer.rule.count},
            {"place", kPlaceNames[buffer.place]}};
  if (buffer.place == Place::Variable) json["module"] = buffer.module;
  if (buffer.recordedAddress != 0) json["address"] = buffer.recordedAddress;
  if (buffer.readOnly) json["read_only"] = true;
  if (!buffer.pointers.empty()) json["pointers"] = pointersJson(buffer.pointers);
  if (buffer.contents || buffer.rule.fill != Fill::Zeros) {
    std::string bytes(buffer.bytes(), '\0');
    buffer.initialBytes(0, std::as_writable_bytes(std::span(bytes)));
    json["data"] = toBase64(bytes);
  }
  return json;
}

Buffer readBuffer(const Field& field) {
  Buffer buffer{.name = field["name"].text(),
                .rule = {.type = field["type"].choice(kElementTypeNames),
                         .fill = Fill::Zeros,
                         .count = static_cast<uint64_t>(field["count"].integer(0, kMostElements))},
                .readOnly = field.flag("read_only"),
                .pointers = readPointers(field),
                .module = readIndex(field, "module")};
  if (const auto place = field.find("place")) buffer.place = place->choice(kPlaceNames);
  if (const auto address = field.find("address")) buffer.recordedAddress = address->integer(0);
  if (const auto data = field.find("data")) buffer.contents = makeBlob(readBase64(*data));
  return buffer;
}

Json stepJson(const CopyStep& copy) {
  return {{"from", offsetJson(copy.from)}, {"to", offsetJson(copy.to)}, {"bytes", copy.bytes}, {"stream", copy.stream}};
}

Json stepJson(const LaunchStep& step) {
  const auto& arguments = std::get<ArgumentBytes>(step.arguments);
  const std::string_view bytes(reinterpret_cast<const char*>(arguments.bytes.data()), arguments.bytes.size());
  return {{"kernel", step.kernel},           {"module", step.module},
          {"grid", step.launch.grid},        {"block", step.launch.block},
          {"smem", step.launch.sharedBytes}, {"stream", step.stream},
          {"arguments", toBase64(bytes)},    {"pointers", pointersJson(arguments.pointers)}};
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
                  .kernel = field["kernel"].text(),
                  .launch = {.grid = field["grid"].extent(),
                             .block = field["block"].extent(),
                             .sharedBytes = readIndex(field, "smem")},
                  .arguments = ArgumentBytes{.bytes = {bytes.begin(), bytes.end()}, .pointers = readPointers(field)},
                  .stream = stream};
  source::checkMacrosAndKernelName({.kernel = step.kernel});
  return step;
}

}  // namespace

Json runJson(const Experiment& experiment) {
  Json json{{"modules", Json::array()},
            {"buffers", Json::array()},
            {"steps", Json::array()},
            {"shown", experiment.shownStep}};
  for (const Program& module : experiment.modules) json["modules"].push_back(programJson(module));
  for (const Buffer& buffer : experiment.buffers) json["buffers"].push_back(bufferJson(buffer));
  for (const Step& step : experiment.steps)
    json["steps"].push_back(std::visit([](const auto& one) { return stepJson(one); }, step));
  return json;
}

Experiment readRun(const Field& field) {
  Experiment experiment{.shownStep = readIndex(field, "shown")};
  for (const Field& module : field["modules"].items())
    source::checkMacrosAndKernelName(experiment.modules.emplace_back(readProgram(module)));
  if (field.items("buffers").size() > kMostBuffers)
    field["buffers"].reject(fmt::format("at most {} buffers", grouped(kMostBuffers)));
  for (const Field& buffer : field.items("buffers")) experiment.buffers.push_back(readBuffer(buffer));
  for (const Field& step : field["steps"].items()) experiment.steps.push_back(readStep(step));
  return experiment;
}

}  // namespace warpdial
