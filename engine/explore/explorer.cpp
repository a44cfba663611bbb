#include "engine/explore/explorer.h"

#include <numeric>

#include "engine/base/error.h"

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

}  // namespace

Explorer::Explorer(OpenDevice open, Listener listener)
    : listener_(std::move(listener)), opening_([this, open = std::move(open)] { openDevice(open); }) {}

void Explorer::openDevice(const OpenDevice& open) {
  Device device;
  try {
    device = open();
  } catch (const std::exception& error) {
    device = {defaultProfile(), nullptr, error.what()};
  }
  meter_.emplace(device, compiler_);
  {
    const std::scoped_lock lock(profileMutex_);
    profile_ = device.profile;
  }
  listener_({0, DeviceUpdate{device.profile, device.gpu != nullptr, device.whyNoGpu}});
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

void Explorer::draw(uint64_t generation, const ExploreRequest& request, const std::stop_token& stop) {
  const auto profile = [&] {
    const std::scoped_lock lock(profileMutex_);
    return profile_;
  }();
  const Plan plan = makePlan(request.manifest, request.settings, profile.value_or(defaultProfile()), compiler_, stop);
  const Axis axis = findAxis(*plan.manifest, request.axis);
  const auto trace = [&](uint64_t budget) {
    const auto result = std::make_shared<const Result>(Result{
        plan, traceAndAnalyse(plan.experiment, *plan.kernel,
                              {false, request.shownBlock.value_or(typicalBlock(plan)), budget, budget == kQuickBudget},
                              stop)});
    listener_({generation, Pictures{result, axis}});
    return result->trace.truncated;
  };
  const bool truncated = trace(kQuickBudget);
  if (profile && request.findBest) {
    measuring_.submit([this, generation, plan](const std::stop_token& cancel) { search(generation, plan, cancel); });
    return;
  }
  if (profile) {
    measuring_.submit([this, generation, plan, axis, studies = request.studies](const std::stop_token& cancel) {
      measure(generation, plan, axis, cancel);
      study(generation, plan, axis, studies, cancel);
    });
  }
  compileNeighbours(plan, axis, stop);
  if (truncated) trace(kFullBudget);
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
      Program program = programAt(*plan.manifest, resolve(*plan.manifest, settings, plan.profile));
      if (programKey(program, plan.profile.architecture) == plan.kernel->key)
        return;  // The compiler never sees this knob.
      programs.push_back(std::move(program));
    }
  };
  add(moved, 1, 3);
  for (const Axis& axis : axesOf(*plan.manifest))
    add(axis, 1, axis.knob.choices.empty() ? 3 : axis.knob.choices.size());
  add(moved, 3, moved.knob.stops.size());
  compiler_.compileAhead(programs, plan.profile.architecture);
}

void Explorer::study(uint64_t generation, const Plan& plan, const Axis& axis, StudyRequest request,
                     const std::stop_token& stop) {
  request.options = {kQuickMeasure, kCurveLimitMicroseconds, Urgency::Later};
  const auto report = [&](const Studies& studies) { listener_({generation, studies}); };
  runStudies(plan, axis, request, meter_.value(), report, stop);
}

void Explorer::search(uint64_t generation, const Plan& plan, const std::stop_token& stop) {
  const auto report = [&](const Best& best) { listener_({generation, best}); };
  report(findBest(plan.manifest, plan.settings, meter_.value(), kSearchBudget, report, stop));
}

void Explorer::measure(uint64_t generation, const Plan& plan, const Axis& axis, const std::stop_token& stop) {
  Meter& meter = meter_.value();
  const bool live = meter.device().gpu != nullptr;
  if (remembered_.size() > kRememberedPoints) remembered_.clear();
  Curve curve = emptyCurve(plan, axis);
  const auto keyOf = [&](size_t point) { return std::pair(plan.manifest.get(), curve.settingsAt(point, plan)); };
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
    measurement = meter.measure(plan.manifest, keyOf(point).second, options, stop);
    if (measurement.timing) remembered_[keyOf(point)] = measurement;
    if (live) listener_({generation, curve});
  }
  if (!live) listener_({generation, curve});
}

}  // namespace warpdial
