#include "ui/model/count_changes.h"

#include <fmt/format.h>
#include <cmath>

#include "ui/model/run_differences.h"

namespace warpdial::ui {
namespace {

std::string withSign(bool isRise, const std::string& amount) { return (isRise ? "+" : "−") + amount; }

std::string describeStep(const RunCount& count, double before, double after) {
  constexpr double kFewThings = 100;
  const bool isRise = after > before;
  const double step = std::abs(after - before);
  if (count.unit == CountUnit::Percent) return withSign(isRise, fmt::format("{:.3g} points", step));
  const double none = count.unit == CountUnit::Ways ? 1 : 0;
  if (after == none) return "gone";
  if (before == none) return "new";
  const bool isFew = count.unit == CountUnit::Things && std::max(before, after) < kFewThings;
  if (isFew || count.unit == CountUnit::Words) return withSign(isRise, fmt::format("{:.3g}", step));
  const double times = std::max(after / before, before / after);
  if (count.unit == CountUnit::Microseconds) return formatRatio(times) + (isRise ? " slower" : " faster");
  if (times >= 2) return fmt::format("{}× {}", trim(formatQuantity(times, "")), isRise ? "more" : "less");
  const double percent = 100 * step / before;
  if (percent < 0.1) return "under 0.1%";
  return withSign(isRise, fmt::format("{:.{}f}%", percent, percent < 10 ? 1 : 0));
}

/// A finding that only one run has may lie in blocks of the other that were not checked.
bool isUnproven(const RunCount& fewer, const RunCount& more) {
  return fewer.checkedBlocks == 0 || fewer.checkedBlocks < more.checkedBlocks;
}

Trend trendOf(const RunCount& before, const RunCount& after, bool isRise) {
  if (after.preference == Desired::None) return Trend::Same;
  if (after.preference == Desired::LessOfSome && (before.value == 0 || after.value == 0)) return Trend::Same;
  constexpr double kLeastJudgedShare = 0.01;
  const double old = before.value.value_or(0);
  if (std::abs(after.value.value_or(0) - old) < kLeastJudgedShare * old) return Trend::Same;
  return isRise == (after.preference == Desired::More) ? Trend::Better : Trend::Worse;
}

CountChange changeBetween(const RunCount& before, const RunCount& after, bool judgesTotals) {
  CountChange change{.before = before, .after = after};
  const bool hasOneUnit = after.unit != CountUnit::Rate || before.words == after.words;
  if (!before.value || !after.value || !hasOneUnit) {
    change.hasChanged = before.text() != after.text();
    return change;
  }
  if (*before.value == *after.value) return change;
  change.hasChanged = true;
  const bool isRise = *after.value > *before.value;
  if (isRise ? isUnproven(before, after) : isUnproven(after, before)) {
    change.text = "unproven";
    return change;
  }
  change.text = describeStep(after, *before.value, *after.value);
  if (judgesTotals || !after.growsWithSize) change.trend = trendOf(before, after, isRise);
  return change;
}

/// Two timings always differ a little.
void ignoreNoise(CountChange& change, const Scene& scene) {
  const auto before = timingOf(*scene.before);
  const auto after = timingOf(scene);
  if (!change.hasChanged || !before || !after || !change.before.value || !change.after.value || change.text.empty())
    return;
  if (!isWithinNoise(*change.after.value / *change.before.value, *before, *after)) return;
  change.hasChanged = false;
  change.trend = Trend::Same;
  change.text = "about the same";
}

}  // namespace

bool isOtherProblem(const Plan& before, const Plan& after) {
  if (before.manifest->isUsersCode() || after.manifest->isUsersCode())
    return before.experiment.bufferBytes() != after.experiment.bufferBytes();
  return !isSameTarget(*before.manifest, *after.manifest) ||
         before.experiment.usefulBytes != after.experiment.usefulBytes ||
         before.experiment.flops != after.experiment.flops;
}

std::vector<CountChange> countChanges(const Scene& scene) {
  const std::vector<RunCount> before = countsOf(*scene.before);
  const std::vector<RunCount> after = countsOf(scene);
  const bool judgesTotals = !isOtherProblem(scene.before->result->plan, scene.result->plan);
  std::vector<CountChange> changes;
  changes.reserve(after.size());
  for (size_t row = 0; row < after.size(); ++row) {
    CountChange& change = changes.emplace_back(changeBetween(before[row], after[row], judgesTotals));
    if (after[row].unit == CountUnit::Microseconds || after[row].unit == CountUnit::Rate) ignoreNoise(change, scene);
  }
  std::ranges::stable_partition(changes, &CountChange::hasChanged);
  return changes;
}

}  // namespace warpdial::ui
