// `lesson` and `best`.
#include "app/commands.h"
#include "app/json_output.h"
#include "app/session.h"
#include "engine/platform/system.h"
#include "engine/saved/command.h"
#include "engine/study/lesson_figures.h"
#include "engine/study/search.h"

namespace warpdial::app {
namespace {

LessonFigures figuresOn(Session& session) {
  const Device& device = session.benchmarker.device();
  LessonFigures figures{.gpu = device.profile};
  if (!device.gpu) figures = recordedFigures(*session.manifest, device.profile);
  for (const LessonLink& link : lessonLinks(*session.manifest)) {
    if (!figures.byTarget.contains(link.target))
      figures.byTarget[link.target] = obtainFigure(session.manifest, link, session.benchmarker);
  }
  return figures;
}

}  // namespace

int lessonCommand(const Options& options) {
  const bool namesDevice = !options.device.empty();
  Session session(options, namesDevice ? Session::Gpu::Opened : Session::Gpu::Untouched);
  const Manifest& manifest = *session.manifest;
  if (manifest.lesson.empty()) fail("{} has no lesson", manifest.id);
  const LessonFigures figures = figuresOn(session);
  std::string sameOptions = folderOptions(options);
  if (namesDevice) sameOptions += " --device " + shellWord(options.device);
  Json json = newDocument();
  json["gpu"] = figures.gpu.name;
  std::string commands;
  const std::string text = lessonWithFigures(manifest, figures, [&](const LessonLink& link) {
    const std::string command =
        commandFor(manifest, resolve(manifest, link.settings, figures.gpu), figures.gpu, options.target) + sameOptions;
    const LessonFigure& figure = figures.byTarget.at(link.target);
    Json entry{{"text", link.text}, {"command", command}, {"figure", nullptr}, {"origin", nullptr}};
    if (!figure.text.empty()) entry["figure"] = figure.text;
    if (figure.origin) entry["origin"] = kOriginNames[*figure.origin];
    json["links"].push_back(entry);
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
  Benchmarker& benchmarker = session.benchmarker;
  const Manifest& manifest = *session.manifest;
  const Best best =
      findBest(session.manifest, session.settings, benchmarker, std::chrono::duration<double>(options.budgetSeconds));
  if (!best.measurement.timing) fail("no setting near this one was timed and found right");
  const Plan plan = benchmarker.plan(session.manifest, best.settings);
  const Result result{.plan = plan, .trace = traceAndAnalyse(plan.job(), {.allowsUntraceable = true})};
  const std::string command = commandFor(manifest, best.settings, plan.profile, options.target) +
                              launchOption(session.target) + folderOptions(options);
  if (options.json) {
    Json json = newDocument();
    json.update({{"tried", best.tried}, {"differing", best.differing}, {"command", command}});
    addResult(json, result);
    addMeasurement(json, manifest, best.measurement);
    print(json);
  } else {
    fmt::print("Best of {}: {} {}\n{}\n", counted(best.tried, "setting"),
               describeSpeed(manifest, *best.measurement.timing), kOriginNames[best.measurement.timing->origin],
               command);
    if (best.differing > 0)
      fmt::print("{} gave another output than the start, and could not win.\n", counted(best.differing, "setting"));
  }
  session.save(session.capture(best.settings));
  return exitStatus(session.gate.refuses(result, Gate::Print::Always));
}

}  // namespace warpdial::app
