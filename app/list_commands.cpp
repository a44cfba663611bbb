// `list` and `devices`.
#include "app/commands.h"
#include "app/json_output.h"
#include "app/session.h"
#include "engine/base/table.h"
#include "engine/gpu/gpu.h"

namespace warpdial::app {
namespace {

std::vector<std::string> knobRow(const Knob& knob) {
  std::vector<std::string> values;
  values.reserve(knob.stops.size());
  for (const int64_t stop : knob.stops) values.push_back(knob.format(stop));
  return {knob.id, knob.onlyStops ? join(values, "|") : fmt::format("{}..{}", knob.minimum, knob.maximum),
          knob.isSize && knob.initial == 0 ? "default follows the GPU" : "default " + knob.format(knob.initial),
          knob.help};
}

}  // namespace

int listCommand(const Options& options) {
  Json json = newDocument();
  std::vector<std::string> entries;
  for (const auto& manifest : catalogueFor(options)) {
    json["kernels"].push_back(manifestJson(*manifest, defaultProfile()));
    Table knobs;
    for (const Knob& knob : manifest->knobs) knobs.push_back(knobRow(knob));
    entries.push_back(fmt::format("{}: {}\n{}", manifest->id, manifest->summary, alignColumns(knobs, "  ")));
  }
  if (options.json) {
    print(json);
  } else {
    fmt::print("{}", join(entries, "\n"));
  }
  return kDone;
}

int devicesCommand(const Options& options) {
  const GpuSurvey survey = surveyDevices(deviceRequest(options));
  Json json = newDocument();
  Table table{{"id", "kind", "name", "architecture", "SMs", "memory", "pin limit", ""}};
  const auto add = [&](const Profile& profile, std::string_view kind, const std::optional<std::string>& problem) {
    const std::string remark = profile.calibrated ? "calibrated" : (profile.rates ? "not calibrated" : "limits only");
    Json device = toJson(profile);
    device.update({{"kind", kind}, {"usable", !problem}, {"problem", problem ? Json(*problem) : Json()}});
    json["devices"].push_back(device);
    table.push_back({profile.id, std::string(kind), profile.name, fmt::format("sm_{}", profile.architecture),
                     std::to_string(profile.multiprocessors), formatBytes(profile.memoryBytes),
                     formatBandwidth(profile.peakGbPerSecond), problem ? "cannot be used: " + *problem : remark});
  };
  for (const FoundGpu& gpu : survey.gpus) add(withRates(gpu.profile), "live", gpu.problem);
  for (const Profile& profile : storedProfiles()) add(profile, "stored", std::nullopt);
  json["no_gpu"] = survey.problem ? Json(*survey.problem) : Json();
  if (options.json) {
    print(json);
  } else {
    fmt::print("{}{}", alignColumns(table), survey.problem ? fmt::format("\nNo GPU: {}\n", *survey.problem) : "");
  }
  return kDone;
}

}  // namespace warpdial::app
