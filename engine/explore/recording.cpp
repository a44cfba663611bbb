#include "engine/explore/recording.h"

#include <cmath>

#include "engine/base/resources.h"
#include "engine/experiment/json.h"

namespace warpdial {
namespace {

constexpr int kFormat = 1;

Json pointJson(const Recording::Key& key, const Measurement& measurement) {
  Json json{{"knobs", key.knobs}, {"block", key.block}, {"grid", key.grid}};
  if (key.sharedBytes != 0) json["smem"] = key.sharedBytes;
  if (const auto& timing = measurement.timing) {
    const auto rounded = [](double microseconds) { return std::round(microseconds * 100) / 100; };
    json["us"] = {rounded(timing->time.lowMicroseconds), rounded(timing->time.microseconds),
                  rounded(timing->time.highMicroseconds)};
    json["samples"] = timing->time.samples;
    json["bytes"] = timing->usefulBytes;
    if (timing->metricCount != 0)
      json.update({{"count", timing->metricCount}, {"mhz", std::round(timing->time.megahertz)}});
    for (const Span& span : timing->timeline) {
      json["timeline"].push_back(
          {kSpanKindNames[span.kind], span.stream, rounded(span.startMicroseconds), rounded(span.endMicroseconds)});
    }
    if (timing->time.throttled) json["throttled"] = true;
  }
  if (measurement.status == Status::Wrong) json["wrong"] = true;
  if (!measurement.message.empty()) json["message"] = measurement.message;
  return json;
}

Measurement parseMeasurement(const Json& json, const std::string& device) {
  Measurement measurement =
      untimed(json.value("wrong", false) ? Status::Wrong : Status::Refused, json.value("message", ""));
  if (json.contains("us")) {
    const Json& times = json.at("us");
    measurement.status = Status::Timed;
    measurement.timing = {{times.at(1), times.at(0), times.at(2), json.at("samples"), json.value("throttled", false),
                           json.value("mhz", 0.0)},
                          json.at("bytes"),
                          Origin::Recorded,
                          device,
                          json.value("count", 0.0)};
    for (const Json& span : json.value("timeline", Json::array())) {
      measurement.timing->timeline.push_back(
          {kSpanKindNames.find(span.at(0).get<std::string>()).value_or(Span::Kind::Kernel), span.at(1), span.at(2),
           span.at(3)});
    }
  }
  return measurement;
}

}  // namespace

Recording::Key Recording::keyOf(const Settings& resolved, const Launch& launch) {
  return {resolved.knobs, launch.block, launch.grid, launch.sharedBytes};
}

Measurement Recording::lookUp(const Manifest& manifest, const Settings& resolved, const Launch& launch) const {
  if (sourceHash != manifest.program.textHash()) {
    return untimed(Status::NotRecorded, "the kernel's source has changed since it was recorded");
  }
  const auto found = points.find(keyOf(resolved, launch));
  return found != points.end() ? found->second
                               : untimed(Status::NotRecorded, "this point was not recorded on the " + device);
}

// A point a line, so that a renewed recording makes a readable diff.
std::string serialise(const Recording& recording) {
  const Json head{{"format", kFormat},
                  {"kernel", recording.kernel},
                  {"source_hash", recording.sourceHash},
                  {"device", recording.device},
                  {"compiler", recording.compiler}};
  std::vector<std::string> points;
  points.reserve(recording.points.size());
  for (const auto& [key, measurement] : recording.points) points.push_back(pointJson(key, measurement).dump());
  std::string text = head.dump();
  text.pop_back();
  return fmt::format("{},\"points\":[\n{}\n]}}\n", text, join(points, ",\n"));
}

Recording parseRecording(std::string_view json, std::string_view fileName) {
  return readJson(json, fileName, [&](const Json& root) {
    if (root.at("format") != kFormat)
      fail("{} has format {}; this version reads {}", fileName, root.at("format").dump(), kFormat);
    Recording recording{root.at("kernel"), root.at("source_hash"), root.at("device"), root.at("compiler"), {}};
    for (const Json& point : root.at("points")) {
      Recording::Key key{point.at("knobs").get<KnobValues>(), point.at("block").get<Dim3>(),
                         point.at("grid").get<Dim3>(), point.value("smem", uint64_t{0})};
      recording.points.emplace(std::move(key), parseMeasurement(point, recording.device));
    }
    return recording;
  });
}

std::optional<Recording> storedRecording(std::string_view profileId, std::string_view kernelId) {
  const std::string path = fmt::format("resources/recordings/{}/{}.json", profileId, kernelId);
  const std::string_view json = resource(path);
  return json.empty() ? std::nullopt : std::optional(parseRecording(json, path));
}

}  // namespace warpdial
