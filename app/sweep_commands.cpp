// `sweep` and `record`.
#include <csignal>

#include "app/commands.h"
#include "app/json_output.h"
#include "app/table.h"
#include "app/target.h"
#include "engine/base/files.h"
#include "engine/explore/recorder.h"
#include "kernels/catalogue.h"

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
      if (session_.file) baseline_ = session_.plan();
    } catch (const Error&) {
      baseline_.reset();  // The first point that can run takes its place.
    }
  }

  const Manifest& manifest() const { return *target_.manifest; }
  const std::vector<Axis>& axes() const { return axes_; }

  Point run(const std::vector<int64_t>& values) {
    Point point{values, std::nullopt, {}};
    const Profile& profile = meter_.device().profile;
    try {
      const Plan plan = makePlan(target_.manifest, settingsAt(values), profile, session_.compiler);
      if (session_.file && !baseline_) baseline_ = plan;
      const TraceOptions trace{options_.allBlocks, 0,
                               options_.allBlocks ? TraceOptions().blockBudget : kSweepTraceBudget, false, true};
      point.result = {plan, traceAndAnalyse(plan.experiment, *plan.kernel, trace)};
      MeterOptions measuring = meterOptions(options_, {Coverage::Sample, 21, 100e3});
      measuring.baseline = baseline_ ? &*baseline_ : nullptr;
      point.measurement = meter_.measureOrEstimate(target_.manifest, plan.settings, measuring);
    } catch (const Error& error) {
      point.measurement = untimed(Status::Refused, error.what());
    }
    return point;
  }

 private:
  std::vector<Axis> parseAxes() const {
    std::vector<Axis> axes;
    for (const std::string& text : options_.over) {
      Axis axis = parseSweptAxis(*target_.manifest, text);
      if (std::ranges::any_of(axes, [&](const Axis& other) { return other.knob.id == axis.knob.id; }))
        fail("--over names {} twice", axis.knob.id);
      axes.push_back(std::move(axis));
    }
    return axes;
  }

  /// The grid's axes come last, so that its other dimensions fit the data of this very point.
  Settings settingsAt(const std::vector<int64_t>& values) const {
    Settings settings = target_.settings;
    const Manifest& manifest = *target_.manifest;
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
  const Target& target_ = session_.target;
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

  bool anyServed = false;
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
    anyServed |= point.measurement.status != Status::Refused;
    anyFault |= point.measurement.kernelAtFault() || (point.result && point.result->trace.hasError());
    auto& row = table.emplace_back(tableRow(sweep.axes(), point));
    const auto& timing = point.measurement.timing;
    if (metric)
      row.insert(row.begin() + std::ssize(values),
                 timing ? fmt::format("{:.6g}", timing->metricAt(*metric, timing->time.microseconds)) : "");
    if (options.json) json["points"].push_back(pointJson(sweep.manifest(), sweep.axes(), point));
  }
  json["complete"] = table.size() > points.size();
  if (!anyServed) fail("every point was refused; the first because {}", table[1].back());
  if (options.json) {
    print(json);
  } else {
    fmt::print("{}", alignColumns(table));
  }
  if (!options.csv.empty()) writeFile(options.csv, toCsv(table));
  return anyFault ? kKernelAtFault : kDone;
}

int recordCommand(const Options& options) {
  Catalogue kernels = options.recordedKernels.empty() ? builtInCatalogue() : Catalogue();
  for (const std::string& id : options.recordedKernels) {
    if (!kernels.emplace_back(findKernel(builtInCatalogue(), id))) fail("there is no catalogue kernel '{}'", id);
  }
  std::error_code ignored;
  if (!std::filesystem::is_directory(options.output, ignored)) fail("{} is not a folder", options.output);
  Compiler compiler;
  Meter meter(openDevice(deviceRequest(options)), compiler);
  Json json = newDocument();
  for (const auto& manifest : kernels) {
    const Recording recording = record(manifest, meter, [&](size_t done, size_t total) {
      if (done % 100 == 0 || done == total) fmt::print(stderr, "{}: {} of {} points\n", manifest->id, done, total);
    });
    const auto path = std::filesystem::path(options.output) / (manifest->id + ".json");
    writeFile(path, serialise(recording));
    json["recordings"].push_back(
        {{"kernel", manifest->id}, {"points", recording.points.size()}, {"file", path.string()}});
  }
  if (options.json) print(json);
  return kDone;
}

}  // namespace warpdial::app
