// `sweep`.
#include <csignal>

#include "app/commands.h"
#include "app/json_output.h"
#include "app/session.h"
#include "engine/base/files.h"
#include "engine/base/table.h"

namespace warpdial::app {
namespace {

constexpr size_t kMaxSweepPoints = 100'000;
constexpr uint64_t kSweepTraceBudget = 1'000'000;

// Ctrl+C ends a sweep after its present point, and what was measured is still written.
volatile std::sig_atomic_t interrupted = 0;

struct Point {
  std::vector<int64_t> values;
  std::optional<Result> result;  ///< Absent where the launch is refused.
  Measurement measurement;
};

/// Every combination, with the last axis varying fastest.
std::vector<std::vector<int64_t>> combinations(const std::vector<Axis>& axes) {
  std::vector<std::vector<int64_t>> all{{}};
  for (const Axis& axis : axes) {
    if (all.size() * axis.knob.stops.size() > kMaxSweepPoints)
      fail("the sweep is over the limit of {} points", grouped(kMaxSweepPoints));
    std::vector<std::vector<int64_t>> longer;
    for (const auto& start : all) {
      for (const int64_t value : axis.knob.stops) longer.emplace_back(start).push_back(value);
    }
    all = std::move(longer);
  }
  return all;
}

class Sweep {
 public:
  explicit Sweep(const Options& options)
      : options_(options), session_(options, Session::Gpu::Opened), axes_(parseAxes()) {
    try {
      if (manifest().file) baseline_ = session_.plan();
    } catch (const Error&) {
      baseline_.reset();  // The first point that can run takes its place.
    }
  }

  const Manifest& manifest() const { return *session_.manifest; }
  const Session& session() const { return session_; }
  const std::vector<Axis>& axes() const { return axes_; }

  Point run(const std::vector<int64_t>& values) {
    Point point{values, std::nullopt, {}};
    const Profile& profile = meter_.device().profile;
    try {
      const Plan plan = makePlan(session_.manifest, settingsAt(values), profile, session_.compiler);
      if (manifest().file && !baseline_) baseline_ = plan;
      const TraceOptions trace{options_.allBlocks, 0,
                               options_.allBlocks ? TraceOptions().blockBudget : kSweepTraceBudget, false, true};
      point.result = {plan, traceAndAnalyse(plan.experiment, *plan.kernel, trace)};
      MeterOptions measuring = meterOptions(options_, {Coverage::Sample, 21, 100e3});
      measuring.baseline = baseline_ ? &*baseline_ : nullptr;
      point.measurement = meter_.measureOrEstimate(session_.manifest, plan.settings, measuring);
    } catch (const Error& error) {
      point.measurement = untimed(Status::Refused, error.what());
    }
    return point;
  }

  /// The experiment stands at its own settings or, where those are refused, at `fallback`.
  void save(const Settings& fallback) const {
    if (options_.save.empty()) return;
    SavedExperiment saved = session_.capture(fallback);
    try {
      saved = session_.capture(session_.plan().settings);
    } catch (const Error&) {
      saved.pin.reset();
    }
    saved.sweep.clear();
    for (const Axis& axis : axes_) saved.sweep.push_back({axis.knob.id, axis.knob.stops});
    saved.view.axis = axes_.front().knob.id;
    if (axes_.size() > 1)
      std::tie(saved.view.secondAxis, saved.view.plots) =
          std::pair(axes_[1].knob.id, std::vector<std::string>{"sweep", "bandwidth", "banks", "sectors"});
    session_.save(saved);
  }

 private:
  std::vector<Axis> parseAxes() const {
    std::vector<Axis> axes;
    if (const auto& saved = session_.target.saved; saved && options_.over.empty()) {
      for (const SweptAxis& swept : saved->sweep)
        axes.push_back(withSweptValues(findAxis(manifest(), swept.id), saved->sweep));
    }
    if (axes.empty() && options_.over.empty())
      fail("--over is required, unless the target is an experiment that holds a sweep. See warpdial --help");
    for (const std::string& text : options_.over) {
      Axis axis = parseSweptAxis(*session_.manifest, text);
      if (std::ranges::any_of(axes, [&](const Axis& other) { return other.knob.id == axis.knob.id; }))
        fail("--over names {} twice", axis.knob.id);
      axes.push_back(std::move(axis));
    }
    return axes;
  }

  /// The grid's axes come last, so that its other dimensions fit the data of this very point.
  Settings settingsAt(const std::vector<int64_t>& values) const {
    Settings settings = session_.settings;
    const Manifest& manifest = *session_.manifest;
    const Profile& profile = meter_.device().profile;
    for (size_t i = 0; i < axes_.size(); ++i) {
      if (axes_[i].kind == Axis::Kind::Knob) settings = axes_[i].with(settings, Launch(), values[i]);
    }
    if (settings.blockFollows) settings.block = resolve(manifest, settings, profile).block;
    for (size_t i = 0; i < axes_.size(); ++i) {
      if (axes_[i].kind == Axis::Kind::Block) settings = axes_[i].with(settings, Launch(), values[i]);
    }
    const Launch launch = instantiate(manifest, resolve(manifest, settings, profile), profile).launch;
    for (size_t i = 0; i < axes_.size(); ++i) {
      if (axes_[i].kind == Axis::Kind::Grid) settings = axes_[i].with(settings, launch, values[i]);
    }
    return settings;
  }

  const Options& options_;
  Session session_;

  Meter& meter_ = session_.meter;
  std::vector<Axis> axes_;
  std::optional<Plan> baseline_;
};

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
  Sweep sweep(options);
  Json json = newDocument();
  Table table(1);
  for (const Axis& axis : sweep.axes()) table[0].push_back(axis.knob.id);
  json["over"] = table[0];
  const auto& metric = sweep.manifest().metric;
  if (metric) table[0].push_back(metric->unit);
  table[0].insert(table[0].end(), kColumns.begin(), kColumns.end());

  std::optional<Settings> firstServed;
  bool anyFault = false;
  const auto points = combinations(sweep.axes());
  std::signal(SIGINT, [](int /*signal*/) { interrupted = 1; });
  for (const auto& values : points) {
    const size_t done = table.size() - 1;
    const bool stopping = interrupted != 0 && done > 0;
    if (stopping || (done > 0 && done % 50 == 0))
      fmt::print(stderr, "{}{} of {} points\n", stopping ? "stopped after " : "", done, points.size());
    if (stopping) break;
    const Point point = sweep.run(values);
    if (point.result && point.measurement.status != Status::Refused && !firstServed)
      firstServed = point.result->plan.settings;
    anyFault |= point.result && sweep.session().gate.refuses(*point.result, Gate::Print::Always);
    anyFault |= point.measurement.kernelAtFault() || (point.result && point.result->trace.hasError());
    auto& row = table.emplace_back(tableRow(sweep.axes(), point));
    const auto& timing = point.measurement.timing;
    if (metric)
      row.insert(row.begin() + std::ssize(values),
                 timing ? fmt::format("{:.6g}", timing->metricAt(*metric, timing->time.microseconds)) : "");
    if (options.json) json["points"].push_back(pointJson(sweep.manifest(), sweep.axes(), point));
  }
  json["complete"] = table.size() > points.size();
  if (!firstServed) fail("every point was refused; the first because {}", table[1].back());
  if (options.json) {
    print(json);
  } else {
    fmt::print("{}", alignColumns(table));
  }
  if (!options.csv.empty()) writeFile(options.csv, toCsv(table));
  sweep.save(*firstServed);
  return anyFault ? kKernelAtFault : kDone;
}

}  // namespace warpdial::app
