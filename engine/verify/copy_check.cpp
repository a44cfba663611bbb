#include "engine/verify/copy_check.h"

#include <cmath>
#include <ranges>

#include "engine/base/error.h"
#include "engine/propose/catalogue_copy.h"
#include "engine/verify/expected_output.h"
#include "engine/verify/kernel_outputs.h"

namespace warpdial {
namespace {

constexpr uint64_t kCopyBudget = 3'000'000;  // Warp instructions.
constexpr uint64_t kMostCopyBytes = 4 << 20;
constexpr uint64_t kMostBytesAtLeastSize = 256 << 20;
constexpr size_t kMostSizesTraced = 5;

/// A grid that the user has set keeps its share of the fitted one, so that one which is too small stays too small.
Settings withGridScaled(Settings smaller, const Plan& plan) {
  if (!plan.settings.grid || plan.experiment.steps.size() > 1) return smaller;
  const auto fitted = [&](Settings settings) {
    settings.grid.reset();
    return instantiate(*plan.manifest, settings, plan.profile).shown().launch.grid;
  };
  const Dim3 set = *plan.settings.grid;
  const Dim3 large = fitted(plan.settings);
  Dim3 grid = fitted(smaller);
  for (unsigned axis = 0; axis < 3; ++axis) {
    const uint64_t scaled = uint64_t{grid[axis]} * set[axis] / large[axis];
    grid[axis] = static_cast<uint32_t>(std::clamp<uint64_t>(scaled, 1, set[axis]));
  }
  smaller.grid = grid;
  return smaller;
}

class CopyComparison {
 public:
  CopyComparison(const Plan& plan, const CourseLink& link, Compiler& compiler, const std::stop_token& stop)
      : plan_(plan), original_(link.kernel), size_(link.kernel->sizeKnob()), compiler_(compiler), stop_(stop) {}

  CopyCheck run() const {
    requireOriginalsData();
    std::vector<Settings> sizes = sizesToTry();
    sizes.back() = withOtherKnobsDown(sizes.back());
    size_t index = 0;
    while (index + 1 < sizes.size() && bytesAt(sizes[index]) > kMostCopyBytes) ++index;
    // Each size that is too slow costs the whole budget, so the later tries leap further.
    for (size_t tried = 0; tried < kMostSizesTraced && index < sizes.size(); ++tried) {
      if (auto check = compareAt(sizes[index])) return *check;
      if (index + 1 == sizes.size()) break;
      index = std::min(index + (size_t{1} << tried), sizes.size() - 1);
    }
    fail("the whole launch takes too long to trace");
  }

 private:
  void requireOriginalsData() const {
    if (!original_->steps.empty()) fail("the original's result rests on copies between the host and the GPU");
    const Experiment whole = instantiate(*original_, inOriginal(plan_.settings), plan_.profile);
    for (const ArgumentSpec& given : plan_.manifest->file().request.arguments) {
      if (whole.shown().findArgument(given.name) != nullptr)
        fail("'{}' is no longer the original's argument", given.name);
    }
  }

  /// The copy may have knobs of its own.
  Settings inOriginal(Settings settings) const {
    std::erase_if(settings.knobs, [&](const auto& knob) { return original_->findKnob(knob.first) == nullptr; });
    settings.blockFollows = false;
    return settings;
  }

  /// Largest first. A size that the rung is not written for would blame the copy for what it never claimed.
  std::vector<Settings> sizesToTry() const {
    std::vector<Settings> sizes{plan_.settings};
    if (size_ == nullptr || isInText(*size_)) return sizes;
    const Form form = instantiate(*original_, inOriginal(plan_.settings), plan_.profile).form.value_or(Form());
    for (const int64_t stop : size_->stops | std::views::reverse) {
      if (stop >= plan_.settings.knobs.at(size_->id)) continue;
      Settings smaller = plan_.settings;
      smaller.knobs[size_->id] = stop;
      try {
        smaller = withGridScaled(smaller, plan_);
        const Form there = instantiate(*original_, inOriginal(smaller), plan_.profile).form.value_or(Form());
        if (there.rung == form.rung && (there.whyGeneral.empty() || !form.whyGeneral.empty())) sizes.push_back(smaller);
      } catch (const Error&) {
        continue;
      }
    }
    return sizes;
  }

  uint64_t bytesAt(const Settings& settings) const {
    return instantiate(*plan_.manifest, settings, plan_.profile).bufferBytes();
  }

  /// Where another knob than the size fills the memory, as a working set does, that one is turned down.
  Settings withOtherKnobsDown(Settings settings) const {
    const std::vector<std::string> idle = idleKnobs(*plan_.manifest, settings);
    for (const Knob& knob : original_->knobs) {
      if (knob.isSize || !knob.choices.empty() || isInText(knob) || std::ranges::count(idle, knob.id) > 0) continue;
      for (const int64_t stop : knob.stops | std::views::reverse) {
        if (stop >= settings.knobs.at(knob.id)) continue;
        Settings smaller = settings;
        smaller.knobs[knob.id] = stop;
        const uint64_t bytes = bytesAt(settings);
        if (bytes <= kMostCopyBytes || bytesAt(smaller) >= bytes) break;
        settings = smaller;
      }
    }
    return settings;
  }

  bool isInText(const Knob& knob) const {
    const auto& constants = plan_.manifest->file().constantKnobs;
    return std::ranges::any_of(constants, [&](const auto& entry) { return entry.second == knob.id; });
  }

  /// Absent where that size is too much to trace.
  std::optional<CopyCheck> compareAt(const Settings& settings) const {
    const Plan copy = makePlan(plan_.manifest, settings, plan_.profile, compiler_, stop_);
    if (copy.experiment.bufferBytes() > kMostBytesAtLeastSize) return std::nullopt;
    const ExpectedOutput* expected = original_->expectedOutput();
    std::optional<ResultCheck> result;
    const char* against = "the reference";
    if (original_->isBuiltIn()) {
      result = compareWithReference(copy);
    } else if (expected != nullptr && holds(*original_, inOriginal(settings), expected->when)) {
      Plan asOriginal = copy;
      asOriginal.manifest = original_;
      asOriginal.settings = inOriginal(settings);
      result = traceAgainstExpected(asOriginal, Coverage::Sample, kCopyBudget, compiler_, stop_);
    } else {
      result = compareWithOriginal(copy);
      against = "the original kernel's";
    }
    if (!result) return std::nullopt;

    CopyCheck check{.outcome = CopyCheck::Outcome::Right};
    check.message = fmt::format("The whole output agrees with {}.", against);
    if (result->mismatch) check = {.outcome = CopyCheck::Outcome::Wrong, .message = *result->mismatch + '.'};
    std::vector<std::string> turnedDown;
    for (const auto& [id, value] : settings.knobs) {
      if (value != plan_.settings.knobs.at(id)) turnedDown.push_back(fmt::format("{} = {}", id, grouped(value)));
    }
    if (turnedDown.empty()) return check;
    check.smallerSize = join(turnedDown, ", ");
    check.message += fmt::format(" That is at {}, which is small enough to trace whole.", check.smallerSize);
    return check;
  }

  std::optional<ResultCheck> compareWithReference(const Plan& copy) const {
    const auto outputs = outputsWithin(copy, kCopyBudget, stop_);
    if (!outputs) return std::nullopt;
    const Reference& reference = original_->reference();
    const Experiment wanted = instantiate(*original_, inOriginal(copy.settings), plan_.profile);
    const Output& got = outputs->at(copy.experiment.bufferIndex(reference.buffer));
    if (got.buffer.bytes() != wanted.buffers[wanted.bufferIndex(reference.buffer)].bytes())
      fail("{} is not of the length that the original gives it here", reference.buffer);
    return checkOutput(wanted, reference, got.read, Coverage::All, stop_);
  }

  std::optional<ResultCheck> compareWithOriginal(const Plan& copy) const {
    const Settings settings = inOriginal(copy.settings);
    if (meantToBeWrong(*original_, settings)) fail("the original is meant to be wrong here, and has no reference");
    const auto got = outputsWithin(copy, kCopyBudget, stop_);
    if (!got) return std::nullopt;
    const auto wanted =
        outputsWithin(makePlan(original_, settings, plan_.profile, compiler_, stop_), kCopyBudget, stop_);
    if (!wanted) return std::nullopt;
    // A `const` that the user has added must not take the output out of the comparison.
    for (const Output& output : *wanted) {
      const Output& own = got->at(copy.experiment.bufferIndex(output.buffer.name));
      if (const auto difference = firstDifference(own, output)) return ResultCheck{.mismatch = difference->message};
    }
    return ResultCheck{};
  }

  const Plan& plan_;
  std::shared_ptr<const Manifest> original_;
  const Knob* size_;
  Compiler& compiler_;
  const std::stop_token& stop_;
};

}  // namespace

CopyCheck checkCopy(const Plan& plan, Compiler& compiler, const std::stop_token& stop) {
  try {
    const CourseLink* link = originalOf(*plan.manifest);
    if (link == nullptr) fail("it does not run on the original's data");
    return CopyComparison(plan, *link, compiler, stop).run();
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    return {.message = fmt::format("The result was not compared with the original's, because {}.", error.what())};
  }
}

}  // namespace warpdial
