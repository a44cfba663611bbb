#include "ui/model/run_differences.h"

#include <fmt/format.h>
#include "engine/plan/shown_source.h"

namespace warpdial::ui {
namespace {

constexpr std::string_view kEarlierCode = "the earlier code";

class DifferenceList {
 public:
  void add(std::string name, std::string before, std::string after) {
    if (before != after)
      list_.push_back({.name = std::move(name), .before = std::move(before), .after = std::move(after)});
  }
  void add(std::string before, std::string after) { add({}, std::move(before), std::move(after)); }
  bool empty() const { return list_.empty(); }
  std::vector<RunDifference> take() { return std::move(list_); }

 private:
  std::vector<RunDifference> list_;
};

/// "line 14 edited", "line 9 added", "lines 3–20 edited"
std::string describeEdit(std::string_view before, std::string_view after) {
  const auto old = linesOf(before);
  const auto now = linesOf(after);
  const size_t common = std::min(old.size(), now.size());
  size_t head = 0;
  while (head < common && old[head] == now[head]) ++head;
  size_t tail = 0;
  while (head + tail < common && old[old.size() - 1 - tail] == now[now.size() - 1 - tail]) ++tail;
  const auto range = [head](size_t last) {
    if (last == head + 1) return fmt::format("line {}", last);
    return fmt::format("lines {}–{}", head + 1, last);
  };
  if (head + tail == now.size()) return range(old.size() - tail) + " removed";
  if (head + tail == old.size()) return range(now.size() - tail) + " added";
  return range(now.size() - tail) + " edited";
}

void addEdits(DifferenceList& list, const Program& before, const Program& after) {
  if (before.source != after.source) {
    list.add(std::string(kEarlierCode), describeEdit(before.source, after.source));
  } else if (before.headers != after.headers) {
    list.add(std::string(kEarlierCode), "a header edited");
  }
}

void addKnobs(DifferenceList& list, const Plan& before, const Plan& after) {
  for (const Knob& knob : after.manifest->knobs) {
    // An edit may have added the knob.
    const auto old = before.settings.knobs.find(knob.id);
    const int64_t value = after.settings.knobs.at(knob.id);
    if (old == before.settings.knobs.end() || old->second == value) continue;
    if (knob.isSize) {
      list.add(knob.id, grouped(old->second), grouped(value));
    } else {
      list.add(knob.id, knob.format(old->second), knob.format(value));
    }
  }
}

/// A grid or a size of shared memory that only follows from the other changes is not named.
void addLaunch(DifferenceList& list, const Plan& before, const Plan& after) {
  if (!before.manifest->launchesKernel() || !after.manifest->launchesKernel()) return;
  const Launch& old = before.launch();
  const Launch& now = after.launch();
  list.add("block", formatExtent(old.block), formatExtent(now.block));
  list.add("cluster", formatExtent(old.cluster), formatExtent(now.cluster));
  if (list.empty() || before.settings.grid != after.settings.grid)
    list.add("grid", formatExtent(old.grid), formatExtent(now.grid));
  if (list.empty() || before.settings.sharedBytes != after.settings.sharedBytes)
    list.add("shared memory", formatBytes(old.sharedBytes), formatBytes(now.sharedBytes));
}

/// The knobs name a change of rung, but nothing in the settings says that the general form has taken over.
void addForm(DifferenceList& list, const Plan& before, const Plan& after) {
  const auto formOf = [](const Plan& plan) { return runsGeneralForm(plan) ? "general form" : "short form"; };
  list.add(formOf(before), formOf(after));
}

/// What is left when a manifest has changed and its text has not: arguments, data or the compiler's options.
bool hasOtherInputs(const Manifest& before, const Manifest& after) {
  if (&before == &after) return false;
  if (before.isFile() && after.isFile()) return before.file().request.identity({}) != after.file().request.identity({});
  return before.isRecordedRun() && identityOf(before) != identityOf(after);
}

}  // namespace

bool isSameTarget(const Manifest& one, const Manifest& other) {
  return one.id == other.id && one.folderFiles() == other.folderFiles();
}

bool isOtherKernelOfFile(const Plan& one, const Plan& other) {
  if (!one.manifest->isUsersCode() || one.manifest == other.manifest) return false;
  const std::string& name = one.kernel->name;
  const std::string& otherName = other.kernel->name;
  if (name == otherName) return false;
  const auto withoutArguments = [](std::string_view text) { return text.substr(0, text.find('<')); };
  return withoutArguments(name) != withoutArguments(otherName) || one.settings.knobs == other.settings.knobs;
}

std::string describeDifferences(const std::vector<RunDifference>& differences) {
  std::vector<std::string> parts;
  parts.reserve(differences.size());
  for (const RunDifference& one : differences) {
    // An edit's own words already say what changed.
    parts.push_back(one.before == kEarlierCode ? one.after : fmt::format("{} → {}", one.with(one.before), one.after));
  }
  return join(parts, ", ");
}

std::vector<RunDifference> differencesBetween(const Scene& before, const Scene& after) {
  if (before.result == after.result) return {};
  const Plan& old = before.result->plan;
  const Plan& now = after.result->plan;
  DifferenceList list;
  if (!isSameTarget(*old.manifest, *now.manifest)) {
    list.add(old.manifest->title, now.manifest->title);
    if (list.empty()) list.add("the pinned " + old.manifest->title, "this " + now.manifest->title);
  } else if (isOtherKernelOfFile(old, now)) {
    list.add(old.kernel->name, now.kernel->name);
    addKnobs(list, old, now);
  } else {
    // A catalogue kernel cannot be edited: its text follows from its settings.
    if (now.manifest->isUsersCode()) addEdits(list, old.manifest->program, now.manifest->program);
    addKnobs(list, old, now);
    addLaunch(list, old, now);
    addForm(list, old, now);
    if (list.empty() && hasOtherInputs(*old.manifest, *now.manifest))
      list.add("the earlier arguments and options", "other arguments or options");
  }
  list.add(old.profile.name, now.profile.name);
  // NVRTC's build only stands in until nvcc's has come.
  const bool hasTwoBuilds = old.manifest->isFile() && now.manifest->isFile() && !after.awaitsNvcc;
  if (hasTwoBuilds && old.kernel->compiler != now.kernel->compiler)
    list.add("built by", old.kernel->compilerName, now.kernel->compilerName);
  return list.take();
}

}  // namespace warpdial::ui
