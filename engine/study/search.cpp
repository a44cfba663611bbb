#include "engine/study/search.h"

#include <random>
#include <ranges>
#include <set>

#include "engine/base/error.h"
#include "engine/experiment/lesson.h"
#include "engine/measure/time_limit.h"
#include "engine/plan/builds.h"

namespace warpdial {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kWorthMoving = 1.001;  // Smaller gains are noise.
constexpr size_t kFewStops = 6;         // Of a knob with more, only the next two each way are tried.
constexpr int kMostStarts = 200;
constexpr size_t kConfirmedLeaders = 3;

class Search {
 public:
  Search(const std::shared_ptr<const Manifest>& manifest, Benchmarker& benchmarker, Clock::time_point deadline,
         const std::function<void(const Best&)>& progress, const std::stop_token& stop)
      : manifest_(manifest), benchmarker_(benchmarker), deadline_(deadline), progress_(progress), stop_(stop) {}

  /// The `leaders` are tried before any other setting, even if the time is up.
  Best run(const Settings& start, const std::vector<Settings>& leaders = {}) {
    best_.settings = resolved(start);
    const Device& device = benchmarker_.device();
    if (!manifest_->isBuiltIn() && manifest_->expectedOutput() == nullptr && (device.gpu || manifest_->isUsersCode()))
      baseline_ = benchmarker_.plan(manifest_, start, stop_);
    estimates_ = !manifest_->isUsersCode() && !device.gpu;
    if (estimates_) {
      // A recording of an earlier source has nothing to search.
      const auto recording = storedRecording(*manifest_, device.profile);
      estimates_ = !recording || recording->sourceHash != manifest_->textHash();
    }
    if (!leaders.empty()) {
      compileAhead(leaders);
      speedAt(resolved(start));
      for (const Settings& leader : leaders) speedAt(leader);
    }
    for (const Settings& hint : lessonsSettings(best_.settings)) {
      if (hasTime()) speedAt(hint);
    }
    climb(best_.settings);
    // A better setting may need two changes at once, which no single step finds.
    std::mt19937 random(1);
    for (int round = 0; round < kMostStarts && hasTime(); ++round) {
      Settings jump = best_.settings;
      for (int change = 0; change < 2 + round % 2; ++change) {
        const auto near = neighbours(jump);
        if (!near.empty()) jump = near[random() % near.size()];
      }
      climb(jump);
    }
    best_.finished = true;
    return best_;
  }

  /// The fastest settings that were tried, best first, no two of which are the same code.
  std::vector<Settings> leaders(size_t most) const {
    std::multimap<double, const Settings*, std::greater<>> ranked;
    for (const auto& [settings, speed] : speeds_) {
      if (speed > 0) ranked.emplace(speed, &settings);
    }
    std::vector<Settings> all;
    std::set<std::string> codes;
    for (const auto& [speed, settings] : ranked) {
      if (all.size() < most &&
          codes.insert(programAt(*manifest_, *settings, benchmarker_.device().profile).buildHash()).second)
        all.push_back(*settings);
    }
    return all;
  }

 private:
  /// The start, and the start with the tunable knobs of each link of the lesson. A tuned rung may be several steps
  /// away.
  std::vector<Settings> lessonsSettings(const Settings& start) const {
    std::vector<Settings> all{start};
    if (!manifest_->isBuiltIn()) return all;
    for (const LessonLink& link : lessonLinks(*manifest_)) {
      Settings hint = start;
      for (const auto& [id, value] : link.settings.knobs) {
        if (manifest_->findKnob(id)->tunable) hint.knobs[id] = value;
      }
      all.push_back(resolved(hint));
    }
    return all;
  }

  void compileAhead(const std::vector<Settings>& all) const {
    std::vector<Program> programs;
    programs.reserve(all.size());
    for (const Settings& settings : all | std::views::reverse)
      programs.push_back(programAt(*manifest_, settings, benchmarker_.device().profile));
    benchmarker_.compiler().compileAhead(programs, benchmarker_.device().profile.compiledFor());
  }

  bool hasTime() const { return Clock::now() < deadline_; }
  Settings resolved(const Settings& settings) const {
    return resolve(*manifest_, settings, benchmarker_.device().profile);
  }

  Measurement measure(const Settings& settings, const BenchmarkOptions& options) {
    if (estimates_) return benchmarker_.estimate(manifest_, settings, stop_);
    if (benchmarker_.device().gpu || !baseline_) return benchmarker_.measure(manifest_, settings, options, stop_);
    // Comparing takes a trace of the whole grid, so it is kept for the start and for settings that would lead.
    Measurement estimate = benchmarker_.estimate(manifest_, settings, stop_);
    if (!estimate.timing || 1 / estimate.timing->time.microseconds <= fastest_) return estimate;
    const Measurement traced = benchmarker_.measure(manifest_, settings, options, stop_);
    std::tie(estimate.compared, estimate.difference) = std::tie(traced.compared, traced.difference);
    if (!traced.compared && fastest_ == 0)
      fail(
          "with no GPU, outputs are compared by tracing the whole grid, and this one is too large. Make the launch "
          "smaller");
    if (!traced.compared) return untimed(Status::NotTimed, "its output could not be compared");
    return estimate;
  }

  /// The speed at these settings, or 0 if they cannot win.
  double speedAt(const Settings& settings) {
    const auto [entry, added] = speeds_.try_emplace(settings, 0);
    if (!added) return entry->second;
    // Far slower than the best so far is not worth a full launch.
    BenchmarkOptions options{.measure = {.coverage = Coverage::Sample, .wantedSamples = 5, .budgetMicroseconds = 4e3}};
    if (baseline_) {
      options.baseline = &*baseline_;
    } else if (const auto& timing = best_.measurement.timing) {
      options.timeLimitMicroseconds = std::min(std::max(16 * timing->time.microseconds, 5e3),
                                               defaultTimeLimitMicroseconds(benchmarker_.device().profile));
    }
    const Measurement measurement = measure(settings, options);
    if (measurement.status != Status::NotRecorded) ++best_.tried;
    // A user's kernel is judged by its time alone: its bytes are counted from what it does, which may be wasteful.
    if (measurement.timing && measurement.message.empty() && !measurement.difference) {
      entry->second = measurement.timing->gbPerSecond();
      if (baseline_) entry->second = 1 / measurement.timing->time.microseconds;
    }
    if (measurement.difference) ++best_.differing;
    if (entry->second > fastest_) {
      fastest_ = entry->second;
      best_.settings = settings;
      best_.measurement = measurement;
    }
    if (progress_ && measurement.status != Status::NotRecorded) progress_(best_);
    return entry->second;
  }

  void climb(Settings at) {
    for (bool moved = true; moved && hasTime();) {
      moved = false;
      double speed = speedAt(at);
      const auto candidates = neighbours(at);
      benchmarker_.compileAhead(*manifest_, candidates);
      for (const Settings& next : candidates) {
        if (!hasTime()) return;
        if (speedAt(next) <= speed * kWorthMoving) continue;
        speed = speedAt(next);
        at = next;
        moved = true;
      }
    }
  }

  /// The settings one step from `at`. Those that need no compile come first.
  std::vector<Settings> neighbours(const Settings& at) const {
    std::vector<Settings> all;
    const Dim3 b = at.block;
    for (const Dim3 block : {Dim3{b.x * 2, b.y},
                             {b.x / 2, b.y},
                             {b.x, b.y * 2},
                             {b.x, b.y / 2},
                             {b.x * 2, b.y / 2},
                             {b.x / 2, b.y * 2},
                             {b.x * 2, b.y * 2},
                             {b.x / 2, b.y / 2},
                             manifest_->block}) {
      const bool keepsShape = block.y == 1 || manifest_->block.y > 1;
      if (block.count() >= kWarpSize && block.count() <= 1024 && keepsShape)
        all.push_back({.knobs = at.knobs, .block = block, .sharedBytes = at.sharedBytes});
    }
    try {
      const Dim3 grid = instantiate(*manifest_, at, benchmarker_.device().profile).shown().launch.grid;
      if (grid.x > 1) all.emplace_back(at).grid = Dim3{(grid.x + 1) / 2, grid.y, grid.z};
    } catch (const Error&) {
      all.emplace_back(at).sharedBytes.reset();
    }
    for (const Knob& knob : manifest_->knobs) {
      if (!knob.tunable) continue;
      const auto here = std::ranges::lower_bound(knob.stops, at.knobs.at(knob.id));
      for (auto stop = knob.stops.begin(); stop != knob.stops.end(); ++stop) {
        if (knob.stops.size() > kFewStops && std::abs(stop - here) > 2) continue;
        Settings next{
            .knobs = at.knobs, .block = at.block, .sharedBytes = at.sharedBytes, .blockFollows = at.blockFollows};
        next.knobs[knob.id] = *stop;
        try {
          all.push_back(resolved(next));
        } catch (const Error&) {
          continue;  // No block follows from that value.
        }
      }
    }
    std::erase(all, at);
    return all;
  }

  const std::shared_ptr<const Manifest>& manifest_;
  Benchmarker& benchmarker_;
  Clock::time_point deadline_;
  const std::function<void(const Best&)>& progress_;
  const std::stop_token& stop_;
  std::map<Settings, double> speeds_;
  std::optional<Plan> baseline_;
  bool estimates_ = false;  ///< Only where nothing was recorded, so that the two are never ranked together.
  double fastest_ = 0;
  Best best_;
};

/// Whether the search moves a knob that nvcc would have to build again for.
bool recompilesWithNvcc(const Manifest& manifest) {
  if (manifest.program.compiler != CompilerKind::Nvcc || !manifest.isFile()) return false;
  const OpenedFile& file = manifest.file();
  return std::ranges::any_of(manifest.knobs, [&](const Knob& knob) {
    return knob.tunable &&
           std::ranges::count(file.constants, knob.id) + std::ranges::count(file.templateArguments, knob.id) > 0;
  });
}

}  // namespace

Best findBest(const std::shared_ptr<const Manifest>& manifest, const Settings& start, Benchmarker& benchmarker,
              std::chrono::duration<double> budget, const std::function<void(const Best&)>& progress,
              const std::stop_token& stop) {
  const auto began = Clock::now();
  const auto whole = std::chrono::duration_cast<Clock::duration>(budget);
  if (!recompilesWithNvcc(*manifest)) return Search(manifest, benchmarker, began + whole, progress, stop).run(start);
  const auto quick = builtBy(*manifest, CompilerKind::Nvrtc);
  // nvcc cannot build a saved experiment at other settings.
  if (manifest->program.isolated) return Search(quick, benchmarker, began + whole, progress, stop).run(start);

  // NVRTC builds several times as many settings in the time. It only picks the leaders: no time of its is reported.
  const std::function<void(const Best&)> count = [&](const Best& screened) {
    if (progress) progress({.settings = start, .tried = screened.tried});
  };
  Search screening(quick, benchmarker, began + whole / 2, count, stop);
  const Best screened = screening.run(start);
  const auto leaders = screening.leaders(kConfirmedLeaders);
  const auto withScreened = [&](Best best) {
    best.tried = std::max(best.tried, screened.tried);
    best.differing = std::max(best.differing, screened.differing);
    return best;
  };
  const std::function<void(const Best&)> confirm = [&](const Best& best) {
    if (progress) progress(withScreened(best));
  };
  return withScreened(Search(manifest, benchmarker, began + whole, confirm, stop).run(start, leaders));
}

}  // namespace warpdial
