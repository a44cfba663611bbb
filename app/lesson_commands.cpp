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
  if (settings.block != manifest.block && !settings.blockFollows) text += extent("--block", settings.block);
  if (settings.grid) text += extent("--grid", *settings.grid);
  return text;
}

std::string shellWord(const std::string& text) {
  const auto isPlain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("_-./=,:+").find(c) != std::string_view::npos;
  };
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return !text.empty() && std::ranges::all_of(text, isPlain) ? text : quoted + '\'';
}

/// What the user said about their file. A later --block or --grid takes the place of theirs.
std::string fileOptions(const Options& options) {
  std::string text;
  const auto add = [&](const char* option, const std::optional<std::string>& value) {
    if (value && !value->empty()) text += fmt::format(" {} {}", option, shellWord(*value));
  };
  add("--kernel", options.kernel);
  for (const auto& [option, values] :
       {std::pair("--arg", &options.arguments), {"-I", &options.includeDirectories}, {"-D", &options.defines}}) {
    for (const std::string& value : *values) add(option, value);
  }
  for (const auto& [option, value] : {std::pair("--block", &options.block),
                                      {"--grid", &options.grid},
                                      {"--smem", &options.sharedBytes},
                                      {"--std", &options.standard},
                                      {"--arch", &options.architecture},
                                      {"--bytes", &options.usefulBytes}}) {
    add(option, *value);
  }
  return options.fastMath ? text + " --use_fast_math" : text;
}

}  // namespace

int lessonCommand(const Options& options) {
  const auto manifest = Session(options, Session::Gpu::Untouched).target.manifest;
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
  Session session(options, Session::Gpu::Opened);
  auto& [file, compiler, meter, target] = session;
  if (file && !meter.device().gpu) fail("a file is timed only on a GPU, so only there can it be searched");
  const Profile& profile = meter.device().profile;
  const Best best =
      findBest(target.manifest, target.settings, meter, std::chrono::duration<double>(options.budgetSeconds));
  if (!best.measurement.timing) fail("no setting near this one was timed and found right");
  const Plan plan = makePlan(target.manifest, best.settings, profile, compiler);
  const std::string changes = optionsFor(*target.manifest, best.settings, profile);
  const std::string command = file ? "warpdial run " + shellWord(options.target) + fileOptions(options) + changes
                                   : "warpdial run " + target.manifest->id + changes;
  if (options.json) {
    Json json = newDocument();
    json.update({{"tried", best.tried}, {"differing", best.differing}, {"command", command}});
    addResult(json, {plan, traceAndAnalyse(plan.experiment, *plan.kernel, {.tolerant = true})});
    addMeasurement(json, *target.manifest, best.measurement);
    print(json);
  } else {
    fmt::print("Best of {}: {} {}\n{}\n", counted(best.tried, "setting"),
               describeSpeed(*target.manifest, *best.measurement.timing), kOriginNames[best.measurement.timing->origin],
               command);
    if (best.differing > 0)
      fmt::print("{} gave another output than the start, and could not win.\n", counted(best.differing, "setting"));
  }
  return kDone;
}

}  // namespace warpdial::app
