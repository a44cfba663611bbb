// `lesson` and `best`.
#include "app/commands.h"
#include "app/json_output.h"
#include "app/target.h"
#include "engine/explore/lesson_figures.h"
#include "engine/explore/search.h"

namespace warpdial::app {
namespace {

/// The options that lead from the kernel's defaults to these settings.
std::string optionsFor(const Manifest& manifest, const Settings& settings, const Profile& profile) {
  const Settings defaults = resolve(manifest, initialSettings(manifest), profile);
  std::string text;
  for (const Knob& knob : manifest.knobs) {
    const int64_t value = settings.knobs.at(knob.id);
    if (value != defaults.knobs.at(knob.id)) text += fmt::format(" --set {}={}", knob.id, knob.format(value));
  }
  const auto extent = [](const char* option, Dim3 value) {
    return fmt::format(" {} {},{},{}", option, value.x, value.y, value.z);
  };
  if (settings.block != manifest.block) text += extent("--block", settings.block);
  if (settings.grid) text += extent("--grid", *settings.grid);
  return text;
}

}  // namespace

int lessonCommand(const Options& options) {
  const auto manifest = loadTarget(options).manifest;
  if (manifest->lesson.empty()) fail("{} has no lesson", manifest->id);
  Json json = newDocument();
  std::string commands;
  const std::string text = lessonWithFigures(*manifest, [&](const LessonLink& link) {
    const std::string command =
        "warpdial run " + manifest->id +
        optionsFor(*manifest, resolve(*manifest, link.settings, defaultProfile()), defaultProfile());
    json["links"].push_back({{"text", link.text}, {"command", command}});
    commands += fmt::format("[{}] {}\n", json["links"].size(), command);
    return fmt::format("{} [{}]", link.text, json["links"].size());
  });
  json["text"] = text;
  if (options.json) {
    print(json);
  } else {
    fmt::print("{}\n{}", text, commands);
  }
  return kDone;
}

int bestCommand(const Options& options) {
  const Target target = loadTarget(options);
  if (!target.manifest->reference) fail("only catalogue kernels are timed, so only they can be searched");
  Compiler compiler;
  Meter meter(openDeviceAloud(options), compiler);
  const Profile& profile = meter.device().profile;
  const Best best =
      findBest(target.manifest, target.settings, meter, std::chrono::duration<double>(options.budgetSeconds));
  if (!best.measurement.timing) fail("no setting near this one was timed and found right");
  const Plan plan = makePlan(target.manifest, best.settings, profile, compiler);
  const std::string command =
      "warpdial run " + target.manifest->id + optionsFor(*target.manifest, best.settings, profile);
  if (options.json) {
    Json json = newDocument();
    json.update({{"tried", best.tried}, {"command", command}});
    addResult(json, {plan, traceAndAnalyse(plan.experiment, *plan.kernel, {})});
    addMeasurement(json, *target.manifest, best.measurement);
    print(json);
  } else {
    fmt::print("Best of {}: {} {}\n{}\n", counted(best.tried, "setting"),
               describeSpeed(*target.manifest, *best.measurement.timing), kOriginNames[best.measurement.timing->origin],
               command);
  }
  return kDone;
}

}  // namespace warpdial::app
