// `sweep`.
#include <csignal>

#include "app/commands.h"
#include "app/json_output.h"
#include "app/session.h"
#include "engine/base/table.h"
#include "engine/platform/files.h"

namespace warpdial::app {
namespace {

constexpr uint64_t kSweepTraceBudget = 1'000'000;

// Ctrl+C ends a sweep after its present point, and what was measured is still written.
volatile std::sig_atomic_t interrupted = 0;

struct Point {
  SweepPoint values;
  std::optional<Result> result{};  ///< Absent where the launch is refused.
  Measurement measurement{};
};

/// The axes of --over, or else those that the target was saved with.
std::vector<Axis> sweptAxes(const Session& session) {
  const Options& options = session.options;
  std::vector<Axis> axes;
  if (const auto& saved = session.target.saved; saved && options.over.empty()) {
    for (const SweptAxis& swept : saved->sweep)
      axes.push_back(withSweptValues(findAxis(*session.manifest, swept.id), saved->sweep));
  }
  if (axes.empty() && options.over.empty())
    fail("--over is required, unless the target is an experiment that holds a sweep. See warpdial --help");
  for (const std::string& text : options.over) {
    Axis axis = parseSweptAxis(*session.manifest, text);
    if (std::ranges::any_of(axes, [&](const Axis& other) { return other.knob.id == axis.knob.id; }))
      fail("--over names {} twice", axis.knob.id);
    axes.push_back(std::move(axis));
  }
  return axes;
}

Point traceAndMeasure(const Session& session, Sweep& sweep, const SweepPoint& values) {
  Point point{.values = values};
  TraceOptions trace{.allBlocks = session.options.allBlocks, .allowsUntraceable = true};
  if (!trace.allBlocks) trace.blockBudget = kSweepTraceBudget;
  try {
    const Plan plan = session.benchmarker.plan(session.manifest, sweep.settingsAt(values));
    point.result = {.plan = plan, .trace = traceAndAnalyse(plan.job(), trace)};
    point.measurement = sweep.measure(values);
  } catch (const Error& error) {
    point.measurement = untimed(Status::Refused, error.what());
  }
  return point;
}

/// Saves the experiment at the session's own settings or, if those are refused, at `fallback`.
void saveSweep(const Session& session, const std::vector<Axis>& axes, const Settings& fallback) {
  if (session.options.save.empty()) return;
  SavedExperiment saved = session.capture(fallback);
  try {
    saved = session.capture(session.plan().settings);
  } catch (const Error&) {
    saved.pin.reset();
  }
  saved.sweep.clear();
  for (const Axis& axis : axes) saved.sweep.push_back({.id = axis.knob.id, .values = axis.knob.stops});
  saved.view.axis = axes.front().knob.id;
  if (axes.size() > 1) {
    saved.view.secondAxis = axes[1].knob.id;
    saved.view.plots = {"sweep", "bandwidth", "banks", "sectors"};
  }
  session.save(saved);
}

Cost totalCost(const TraceReport& trace, bool (*counts)(Space)) {
  Cost total;
  for (const AccessSummary& access : trace.accesses) {
    if (counts(access.site.space)) total += access.total;
  }
  return total;
}

constexpr std::array kColumns{"gb_per_s",      "microseconds", "origin", "wavefronts", "ideal_wavefronts", "sectors",
                              "ideal_sectors", "occupancy",    "status", "device",     "message"};

std::vector<std::string> tableRow(const std::vector<Axis>& axes, const Point& point) {
  std::vector<std::string> row;
  row.reserve(axes.size() + kColumns.size());
  for (size_t i = 0; i < axes.size(); ++i) row.push_back(axes[i].knob.format(point.values[i]));
  const auto& timing = point.measurement.timing;
  if (timing) {
    row.insert(row.end(),
               {fmt::format("{:.6g}", timing->gbPerSecond()), fmt::format("{:.2f}", timing->time.microseconds),
                std::string(kOriginNames[timing->origin])});
  }
  row.resize(axes.size() + 3);
  if (point.result) {
    for (const auto counts : {costsWavefronts, costsSectors}) {
      const Cost cost = totalCost(point.result->trace, counts);
      row.insert(row.end(), {std::to_string(cost.actual), std::to_string(cost.ideal)});
    }
    row.push_back(fmt::format("{:.2f}", point.result->plan.occupancy.fraction));
  }
  row.resize(axes.size() + 8);
  row.insert(row.end(),
             {std::string(statusOf(point.measurement)), timing ? timing->device : "", noticeOf(point.measurement)});
  return row;
}

Json pointJson(const Manifest& manifest, const std::vector<Axis>& axes, const Point& point) {
  Json json;
  for (size_t i = 0; i < axes.size(); ++i)
    json["values"][axes[i].knob.id] = knobValueJson(axes[i].knob, point.values[i]);
  if (point.result) addResult(json, *point.result);
  addMeasurement(json, manifest, point.measurement);
  return json;
}

}  // namespace

int sweepCommand(const Options& options) {
  Session session(options, Session::Gpu::Opened);
  const MeasureOptions measure{.coverage = Coverage::Sample, .wantedSamples = 21, .budgetMicroseconds = 100e3};
  Sweep sweep(session.manifest, session.settings, sweptAxes(session), session.benchmarker,
              benchmarkOptions(options, measure));
  Json json = newDocument();
  Table table(1);
  for (const Axis& axis : sweep.axes()) table[0].push_back(axis.knob.id);
  json["over"] = table[0];
  const auto& metric = session.manifest->metric;
  if (metric) table[0].push_back(metric->unit);
  table[0].insert(table[0].end(), kColumns.begin(), kColumns.end());

  std::optional<Settings> firstServed;
  bool anyFault = false;
  const auto points = allPoints(sweep.axes());
  std::signal(SIGINT, [](int /*signal*/) { interrupted = 1; });
  for (const auto& values : points) {
    const size_t done = table.size() - 1;
    const bool stopping = interrupted != 0 && done > 0;
    if (stopping) {
      fmt::print(stderr, "stopped after {} of {} points\n", done, points.size());
      break;
    }
    if (done > 0 && done % 50 == 0) fmt::print(stderr, "{} of {} points\n", done, points.size());
    const Point point = traceAndMeasure(session, sweep, values);
    if (point.result && point.measurement.status != Status::Refused && !firstServed)
      firstServed = point.result->plan.settings;
    anyFault |= point.result && session.gate.refuses(*point.result, Gate::Print::Always);
    anyFault |= point.measurement.kernelAtFault() || (point.result && point.result->trace.hasError());
    auto& row = table.emplace_back(tableRow(sweep.axes(), point));
    const auto& timing = point.measurement.timing;
    if (metric) {
      std::string cell;
      if (timing) cell = fmt::format("{:.6g}", timing->metricAt(*metric, timing->time.microseconds));
      row.insert(row.begin() + std::ssize(values), cell);
    }
    if (options.json) json["points"].push_back(pointJson(*session.manifest, sweep.axes(), point));
  }
  json["complete"] = table.size() > points.size();
  if (!firstServed) fail("every point was refused; the first because {}", table[1].back());
  if (options.json) {
    print(json);
  } else {
    fmt::print("{}", alignColumns(table));
  }
  if (!options.csv.empty()) writeFile(options.csv, toCsv(table));
  saveSweep(session, sweep.axes(), *firstServed);
  return exitStatus(anyFault);
}

}  // namespace warpdial::app
