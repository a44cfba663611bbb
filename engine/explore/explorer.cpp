#include "engine/explore/explorer.h"

#include <numeric>

#include "engine/base/error.h"
#include "engine/explore/calibration.h"
#include "engine/propose/open_file.h"

namespace warpdial {
namespace {

// Warp instructions for each block. The first fits in a frame; the second follows where the first was too little.
constexpr uint64_t kQuickBudget = 12'000;
constexpr uint64_t kFullBudget = 1'000'000;

// A point of the curve cannot be interrupted either, and the next slider move has to wait for it.
constexpr double kCurveLimitMicroseconds = 40e3;

constexpr size_t kRememberedPoints = 10'000;

/// Indices of the points, nearest to the present one first.
std::vector<size_t> outward(const Curve& curve) {
  std::vector<size_t> order(curve.points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(
      order, {}, [&](size_t i) { return i >= curve.present ? 2 * (i - curve.present) : 2 * (curve.present - i) + 1; });
  return order;
}

bool isSlowOrFailed(const Measurement& measurement) {
  return measurement.timing ? measurement.timing->time.microseconds > kCurveLimitMicroseconds
                            : measurement.status != Status::Refused;
}

}  // namespace

std::shared_ptr<Meter> Explorer::meter() {
  const std::scoped_lock lock(meterMutex_);
  return meter_;
}

uint64_t Explorer::useDevice(OpenDevice open) {
  connecting_.submit([this, generation = ++generation_, open = std::move(open)](const std::stop_token& stop) {
    Device device;
    try {
      device = open(stop);
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      device = {defaultProfile(), nullptr, error.what()};
    }
    auto meter = std::make_shared<Meter>(device, compiler_, logbook_);
    {
      const std::scoped_lock lock(meterMutex_);
      throwIfCancelled(stop);
      meter_.swap(meter);
    }
    listener_(
        {generation, DeviceUpdate{device.profile, device.gpu != nullptr, device.whyNoGpu, device.choices, hasNvrtc()}});
  });
  return generation_;
}

void Explorer::useProfile(const Profile& profile) {
  cancel();
  auto meter = std::make_shared<Meter>(Device{profile, nullptr, {}}, compiler_, logbook_);
  {
    const std::scoped_lock lock(meterMutex_);
    meter_.swap(meter);
  }
  // Closing a GPU or a connection takes time, which the caller must not wait for.
  connecting_.submit([old = std::move(meter)](const std::stop_token& /*stop*/) {});
}

void Explorer::cancel() {
  for (LatestWorker* worker : {&connecting_, &reading_, &drawing_, &measuring_}) worker->submit(nullptr);
}

bool Explorer::isBusy() {
  return connecting_.isBusy() || reading_.isBusy() || drawing_.isBusy() || measuring_.isBusy();
}

uint64_t Explorer::open(const FileRequest& file) {
  reading_.submit([this, generation = ++generation_, request = file](const std::stop_token& stop) mutable {
    Opened opened;
    try {
      const auto current = meter();
      opened.kernels = kernelsOf(request);
      if (request.program.kernel.empty() && opened.kernels.size() > 1) request.program.kernel = opened.kernels.front();
      opened.manifest = openFile(request, current ? current->device().profile : defaultProfile(), compiler_, stop);
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      opened.problem = error.what();
    }
    listener_({generation, opened});
  });
  return generation_;
}

uint64_t Explorer::request(const ExploreRequest& request) {
  drawing_.submit([this, generation = ++generation_, request](const std::stop_token& stop) {
    try {
      draw(generation, request, stop);
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      listener_({generation, Refusal{error.what()}});
    }
  });
  return generation_;
}

uint64_t Explorer::calibrate(const Catalogue& catalogue) {
  // By way of the drawing thread, so that no earlier request is still on its way to the GPU.
  drawing_.submit([this, generation = ++generation_, catalogue](const std::stop_token&) {
    measuring_.submit([this, generation, catalogue, current = meter()](const std::stop_token& stop) {
      Calibrating last{.ended = true};
      try {
        const auto report = [&](int done, std::string_view next) {
          listener_({generation, Calibrating{done, std::string(next)}});
        };
        last.profile = warpdial::calibrate(*current, catalogue, report, stop);
      } catch (const Error& error) {
        last.text = error.what();
      }
      listener_({generation, last});
    });
  });
  return generation_;
}

void Explorer::draw(uint64_t generation, const ExploreRequest& request, const std::stop_token& stop) {
  const auto current = meter();
  const Plan plan = makePlan(request.manifest, request.settings, current ? current->device().profile : defaultProfile(),
                             compiler_, stop);
  const Axis axis = withSweptValues(findAxis(*plan.manifest, request.axis), request.sweep);
  const auto trace = [&](uint64_t budget) {
    const auto result = std::make_shared<const Result>(Result{
        plan,
        traceAndAnalyse(plan.experiment, *plan.kernel,
                        {false, request.shownBlock.value_or(typicalBlock(plan)), budget, budget == kQuickBudget, true},
                        stop)});
    listener_({generation, Pictures{result, axis}});
    return result;
  };
  auto result = trace(kQuickBudget);
  throwIfCancelled(stop);
  if (current)
    measuring_.submit([this, task = Task{generation, request, plan, axis, current}](const std::stop_token& cancel) {
      perform(task, cancel);
    });
  if (request.findBest) return;
  if (!plan.manifest->file && hasNvrtc()) compileNeighbours(plan, axis, stop);
  if (result->trace.truncated) result = trace(plan.manifest->file ? TraceOptions().blockBudget : kFullBudget);
  if (!plan.manifest->file) return;
  listener_({generation, findFixes(*result, compiler_, stop)});
  compileNeighbours(plan, axis, stop);
}

/// The next steps of the slider in hand, then one step of every other, then the rest of the first.
void Explorer::compileNeighbours(const Plan& plan, const Axis& moved, const std::stop_token& stop) {
  std::vector<Program> programs;
  const auto add = [&](const Axis& axis, size_t from, size_t to) {
    if (axis.kind != Axis::Kind::Knob || axis.knob.isSize) return;
    const Curve curve = emptyCurve(plan, axis);
    const auto order = outward(curve);
    for (size_t i = from; i < std::min(to, order.size()); ++i) {
      throwIfCancelled(stop);
      const Settings settings = curve.settingsAt(order[i], plan);
      Program program =
          programAt(*plan.manifest, plan.manifest->file ? settings : resolve(*plan.manifest, settings, plan.profile));
      if (programKey(program, plan.profile.compiledFor()) == plan.kernel->key)
        return;  // The compiler never sees this knob.
      programs.push_back(std::move(program));
    }
  };
  add(moved, 1, 3);
  for (const Axis& axis : axesOf(*plan.manifest))
    add(axis, 1, axis.knob.choices.empty() ? 3 : axis.knob.choices.size());
  add(moved, 3, moved.knob.stops.size());
  compiler_.compileAhead(programs, plan.profile.compiledFor());
}

void Explorer::perform(const Task& task, const std::stop_token& stop) {
  const auto report = [&](const auto& progress) { listener_({task.generation, progress}); };
  const Plan& plan = task.plan;
  try {
    if (task.request.findBest) {
      report(findBest(plan.manifest, plan.settings, *task.meter, kSearchBudget, report, stop));
      return;
    }
    Curve curve = measure(task, stop);
    StudyRequest studies = task.request.studies;
    studies.options = {kQuickMeasure, kCurveLimitMicroseconds, Urgency::Later};
    if (plan.manifest->file) studies.options = {kQuickMeasure, std::nullopt, Urgency::Later, &plan};
    runStudies(plan, task.axis, studies, *task.meter, report, stop);
    if (plan.manifest->file && !task.meter->device().gpu) compareByTracing(task, std::move(curve), stop);
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    report(Refusal{error.what()});
  }
}

/// It takes a trace of the whole grid for each point, so it comes last.
void Explorer::compareByTracing(const Task& task, Curve curve, const std::stop_token& stop) {
  for (const size_t point : outward(curve)) {
    Measurement& shown = curve.points[point].measurement;
    if (point == curve.present || !shown.timing) continue;
    const Measurement traced = task.meter->measure(task.plan.manifest, curve.settingsAt(point, task.plan),
                                                   {kQuickMeasure, std::nullopt, Urgency::Later, &task.plan}, stop);
    std::tie(shown.compared, shown.difference) = std::tie(traced.compared, traced.difference);
    if (shown.difference) listener_({task.generation, curve});
  }
}

Curve Explorer::measure(const Task& task, const std::stop_token& stop) {
  const auto& [generation, plan, axis] = std::tie(task.generation, task.plan, task.axis);
  Meter& meter = *task.meter;
  const bool live = meter.device().gpu != nullptr;
  const bool isFile = plan.manifest->file.has_value();
  if (remembered_.size() > kRememberedPoints || std::exchange(rememberedFor_, task.meter).lock() != task.meter)
    remembered_.clear();
  Curve curve = emptyCurve(plan, axis);
  const auto keyOf = [&](size_t point) { return std::pair(task.plan.manifest, curve.settingsAt(point, task.plan)); };
  const auto order = outward(curve);
  for (const size_t point : order) {
    const auto known = remembered_.find(keyOf(point));
    if (known != remembered_.end() && point != curve.present) curve.points[point].measurement = known->second;
  }
  for (const size_t point : order) {
    Measurement& measurement = curve.points[point].measurement;
    if (measurement.status != Status::Pending) continue;
    MeterOptions options{kQuickMeasure, std::nullopt, Urgency::Now};
    if (point != curve.present) options = {kQuickMeasure, kCurveLimitMicroseconds, Urgency::Later};
    // A user's kernel cannot be shrunk. Its curve ends where it gets slow or fails, and is set against the present
    // point.
    const size_t inner = point > curve.present ? point - 1 : point + 1;
    const Measurement* nearer = isFile && point != curve.present ? &curve.points[inner].measurement : nullptr;
    if (nearer != nullptr) options = {kQuickMeasure, std::nullopt, Urgency::Later, live ? &plan : nullptr};
    const bool ends = nearer != nullptr && live && isSlowOrFailed(*nearer);
    measurement = ends ? untimed(Status::NotTimed, "the launch next to this one is slow or fails")
                       : meter.measureOrEstimate(plan.manifest, keyOf(point).second, options, stop);
    if (measurement.timing && !isFile) remembered_[keyOf(point)] = measurement;
    if (live || measurement.estimate || point == curve.present) listener_({generation, curve});
    if (point == curve.present) inspect(task, stop);
  }
  if (!live) listener_({generation, curve});
  return curve;
}

}  // namespace warpdial
