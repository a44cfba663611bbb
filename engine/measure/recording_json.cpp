#include "engine/measure/recording_json.h"

namespace warpdial {
namespace {

constexpr double kLongestMicroseconds = 1e12;

Timing readTiming(const Field& field, const std::string& device) {
  const auto times = field["us"].tuple(3);
  const auto time = [&](size_t index) { return times[index].number(1e-3, kLongestMicroseconds); };
  const auto optional = [&](std::string_view key, double most) {
    if (const auto found = field.find(key)) return found->number(0, most);
    return 0.0;
  };
  Timing timing{.time = {.microseconds = time(1),
                         .lowMicroseconds = time(0),
                         .highMicroseconds = time(2),
                         .samples = static_cast<int>(field["samples"].integer(0, INT32_MAX)),
                         .throttled = field.flag("throttled"),
                         .megahertz = optional("mhz", 1e6)},
                .usefulBytes = static_cast<uint64_t>(field["bytes"].integer(0)),
                .origin = field.flag("estimated") ? Origin::Estimated : Origin::Recorded,
                .device = device,
                .metricCount = optional("count", 1e30)};
  if (const auto basis = field.find("bytes_from")) timing.basis = basis->choice(kBytesBasisNames);
  if (const auto flops = field.find("flop")) {
    timing.flops = {.count = (*flops)["count"].number(0, 1e30),
                    .kind = (*flops)["kind"].choice(kFlopKindNames),
                    .isStated = flops->flag("stated"),
                    .outweighsBytes = flops->flag("headline")};
    if (const auto speed = flops->find("tensor_speed")) timing.flops.tensorSpeed = speed->number(1e-3, 1e3);
  }
  for (const Field& span : field.items("timeline")) {
    const auto parts = span.tuple(4);
    timing.timeline.push_back({.kind = parts[0].choice(kSpanKindNames),
                               .stream = static_cast<unsigned>(parts[1].integer(0, 1023)),
                               .startMicroseconds = parts[2].number(-1e3, kLongestMicroseconds),
                               .endMicroseconds = parts[3].number(-1e3, kLongestMicroseconds)});
  }
  return timing;
}

}  // namespace

Json measurementJson(const Measurement& measurement) {
  Json json = Json::object();
  if (const auto& timing = measurement.timing) {
    const TimeSpread& time = timing->time;
    json["us"] = {time.lowMicroseconds, time.microseconds, time.highMicroseconds};
    json["samples"] = time.samples;
    json["bytes"] = timing->usefulBytes;
    if (timing->basis != BytesBasis::Problem) json["bytes_from"] = kBytesBasisNames[timing->basis];
    if (timing->metricCount != 0) json.update({{"count", timing->metricCount}, {"mhz", time.megahertz}});
    // A count that only repeats the manifest's is not kept.
    if (const FlopCount& flops = timing->flops; flops.count > 0 && (!flops.isStated || flops.outweighsBytes)) {
      json["flop"] = {{"count", flops.count},
                      {"kind", kFlopKindNames[flops.kind]},
                      {"stated", flops.isStated},
                      {"headline", flops.outweighsBytes}};
      if (flops.tensorSpeed != 1) json["flop"]["tensor_speed"] = flops.tensorSpeed;
    }
    for (const Span& span : timing->timeline)
      json["timeline"].push_back(
          {kSpanKindNames[span.kind], span.stream, span.startMicroseconds, span.endMicroseconds});
    if (time.throttled) json["throttled"] = true;
    if (timing->origin == Origin::Estimated) json["estimated"] = true;
  }
  if (measurement.kernelAtFault()) json[std::string(kStatusNames[measurement.status])] = true;
  if (!measurement.message.empty()) json["message"] = measurement.message;
  if (measurement.difference) json["difference"] = *measurement.difference;
  return json;
}

Measurement readMeasurement(const Field& field, const std::string& device) {
  Status status = Status::Refused;
  if (field.flag("wrong")) {
    status = Status::Wrong;
  } else if (field.flag("failed")) {
    status = Status::Failed;
  }
  Measurement measurement = untimed(status, field.text("message", ""));
  if (const auto difference = field.find("difference")) measurement.difference = difference->text();
  measurement.compared = measurement.difference.has_value();
  if (field.find("us")) {
    measurement.status = Status::Timed;
    measurement.timing = readTiming(field, device);
  }
  return measurement;
}

KnobValues readKnobValues(const Field& field) {
  KnobValues values;
  for (const auto& [id, value] : field.members()) values[id] = value.integer();
  return values;
}

Json recordingJson(const Recording& recording) {
  Json json{{"kernel", recording.kernel}, {"source_hash", recording.sourceHash}, {"device", recording.device}};
  if (!recording.compiler.empty()) json["compiler"] = recording.compiler;
  Json& points = json["points"] = Json::array();
  for (const auto& [key, measurement] : recording.points) {
    Json& point = points.emplace_back(Json{{"knobs", key.knobs}, {"block", key.block}, {"grid", key.grid}});
    if (key.sharedBytes != 0) point["smem"] = key.sharedBytes;
    point.update(measurementJson(measurement));
  }
  return json;
}

Recording readRecording(const Field& field) {
  Recording recording{.kernel = field["kernel"].text(),
                      .sourceHash = field["source_hash"].text(),
                      .device = field["device"].text(),
                      .compiler = field.text("compiler", "")};
  for (const Field& point : field["points"].items()) {
    const auto shared = point.find("smem");
    Recording::Key key{
        .knobs = readKnobValues(point["knobs"]), .block = point["block"].extent(), .grid = point["grid"].extent()};
    if (shared) key.sharedBytes = static_cast<uint64_t>(shared->integer(0));
    recording.points.emplace(std::move(key), readMeasurement(point, recording.device));
  }
  return recording;
}

}  // namespace warpdial
