#include "engine/debug/line_notes.h"

#include <bitset>

#include "engine/base/error.h"
#include "engine/trace/op.h"

namespace warpdial::debug {
namespace {

constexpr size_t kMostNotedSteps = 48;
constexpr size_t kMostRememberedSteps = 4096;
constexpr size_t kMostChangesInNote = 3;
constexpr unsigned kMostThreadsInBlock = 1024;

TextPlace textPlaceOf(const trace::Op& op) {
  if (op.starts == nullptr) return {};
  return {op.starts->line, op.starts->column};
}

/// Notes one thread's accesses in one step, and which threads get past the step's condition.
struct StepObserver : ReplayListener {
  unsigned thread = 0;
  std::optional<GuardedText> guarded;

  std::vector<ThreadAccess> accesses;
  std::bitset<kMostThreadsInBlock> passed;
  bool hasTested = false;

  void beforeOp(const trace::Op& op, const trace::Warp& warp, LaneMask lanes) override {
    if (!guarded) return;
    const TextPlace place = textPlaceOf(op);
    if (guarded->holds(place)) {
      forEachLane(lanes, [&](unsigned lane) { passed.set(warp.thread(lane)); });
    } else if (op.flow == trace::Flow::Branch && op.guard != trace::kNoSlot && place.first != 0) {
      hasTested |= place < guarded->first;
    }
  }
  void onAccess(const ThreadAccess& access) override {
    if (access.thread == thread) accesses.push_back(access);
  }
};

/// Adds "sum: 3 → 5", or "p.x ← 2" for a first value, for each number in the variable that differs.
void addChanges(const std::string& name, const Value& before, const Value& after, std::vector<std::string>& changes) {
  if (after.isAbsent() || changes.size() > kMostChangesInNote) return;
  const auto* parts = std::get_if<Value::Parts>(&after.held);
  const auto* oldParts = std::get_if<Value::Parts>(&before.held);
  if (parts != nullptr && oldParts != nullptr && parts->values.size() == oldParts->values.size()) {
    for (size_t i = 0; i < parts->values.size(); ++i) {
      const std::string part = parts->names.empty() ? fmt::format("{}[{}]", name, i) : name + '.' + parts->names[i];
      addChanges(part, oldParts->values[i], parts->values[i], changes);
    }
  } else if (before.isAbsent()) {
    changes.push_back(fmt::format("{} ← {}", name, after.text()));
  } else if (before.text() != after.text()) {
    changes.push_back(fmt::format("{}: {} → {}", name, before.text(), after.text()));
  }
}

std::string listChanges(std::vector<std::string> changes) {
  if (changes.size() > kMostChangesInNote) {
    changes.resize(kMostChangesInNote);
    changes.emplace_back("…");
  }
  return join(changes, ", ");
}

/// After the step. Empty where it cannot be told, as when the condition has called a function.
std::string describeCondition(const Stepper& stepper, Moment step, const StepObserver& seen) {
  if (!seen.guarded || !seen.hasTested) return {};
  const BlockStep& own = stepper.timeline()->steps[step];
  const auto& steps = stepper.timeline()->steps;
  const bool calls = step + 1 < steps.size() && steps[step + 1].depth > own.depth;
  if (calls && seen.passed.none()) return {};
  unsigned count = 0;
  bool holdsHere = false;
  for (unsigned thread = 0; thread < stepper.plan().launch().block.count(); ++thread) {
    if (!stepper.runsIn(step, thread)) continue;
    const int next = stepper.placeOf(thread).line;
    const bool goesIn = next > own.line && next >= seen.guarded->first.first && next <= seen.guarded->last.first;
    if (!seen.passed[thread] && !goesIn) continue;
    ++count;
    holdsHere |= thread == seen.thread;
  }
  if (own.threads == 1) return holdsHere ? "true" : "false";
  if (count == 0) return fmt::format("false in all {}", own.threads);
  if (count == own.threads) return fmt::format("true in all {}", own.threads);
  if (holdsHere) return fmt::format("true in {} of {}", count, own.threads);
  return fmt::format("false here; true in {} of {}", count, own.threads);
}

}  // namespace

LineNotes::LineNotes(Stepper& stepper, const Variables& variables, const SourceLines& lines, unsigned thread)
    : stepper_(&stepper),
      variables_(&variables),
      lines_(&lines),
      thread_(thread),
      path_(stepper, thread),
      shapes_(shapesOf(stepper.plan().job(), stepper.regions())) {}

Value LineNotes::valueOf(const std::string& name) const {
  try {
    return variables_->evaluate(name, std::span(&thread_, 1)).front();
  } catch (const Error&) {
    return {};
  }
}

/// Where a kernel's pointers lead is plain from their names.
std::map<int, std::string> LineNotes::declarations() const {
  const bool isInKernel = stepper_->framesOf(thread_).size() == 1;
  std::map<int, std::string> notes;
  for (const VariableName& variable : variables_->inScope(thread_)) {
    if (variable.line == 0 || !lines_->mentions(variable.line, variable.name)) continue;
    const Value value = valueOf(variable.name);
    const bool isPlainPointer =
        variable.isParameter && isInKernel && std::holds_alternative<Value::Pointer>(value.held);
    const bool isSharedArray = variable.isShared && std::holds_alternative<Value::Parts>(value.held);
    if (value.isAbsent() || isPlainPointer || isSharedArray) continue;
    std::string& note = notes[variable.line];
    if (!note.empty()) note += ", ";
    note += fmt::format("{} = {}", variable.name, value.text());
  }
  return notes;
}

std::vector<LineNotes::NamedValue> LineNotes::valuesOn(int line) const {
  std::vector<NamedValue> values;
  for (const VariableName& variable : variables_->inScope(thread_)) {
    if (!variable.isShared && lines_->mentions(line, variable.name))
      values.push_back({.variable = variable, .value = valueOf(variable.name)});
  }
  return values;
}

bool LineNotes::isOutside(const ThreadAccess& access) const {
  if (access.region == kNoRegion) return true;
  const Region& region = stepper_->regions()[access.region];
  return access.offset < -static_cast<int64_t>(region.leadBytes) ||
         access.offset + access.bytes > static_cast<int64_t>(region.bytes);
}

bool LineNotes::isUnwritten(const ThreadAccess& access) const {
  const Region& region = stepper_->regions()[access.region];
  std::vector<std::byte> bytes(access.bytes);
  return stepper_->read({.space = region.space, .address = region.base + access.offset}, thread_, bytes) ==
         Stepper::Read::Unwritten;
}

std::string LineNotes::describeAccess(const ThreadAccess& access, bool wasUnwritten) const {
  if (access.region == kNoRegion) return "an address in no array";
  const ShapedArray& shape = shapes_[access.region];
  std::string name = shape.array.at(shape.array.bounds.base + access.offset);
  if (isOutside(access)) return name + " is out of bounds";
  if (!shape.type || access.bytes < shape.array.elementBytes) return "writes " + name;
  const std::string_view more = access.bytes > shape.array.elementBytes ? ", …" : "";
  if (wasUnwritten) return fmt::format("{} ← {}{}", name, shape.elementText(access.after), more);
  return fmt::format("{}: {} → {}{}", name, shape.elementText(access.before), shape.elementText(access.after), more);
}

/// An optimised build has moved its branches, and what follows a call is only the rest of a line.
std::optional<GuardedText> LineNotes::conditionOf(Moment step) const {
  const auto& steps = stepper_->timeline()->steps;
  if (!stepper_->plan().program().hasDebugInfo || !steps[step].startsLine) return std::nullopt;
  const std::optional<GuardedText> guarded = lines_->guardedBy(steps[step].line);
  const auto isGuarded = [&](const trace::Op& op) { return guarded && guarded->holds(textPlaceOf(op)); };
  if (!guarded || std::ranges::none_of(stepper_->code().ops, isGuarded)) return std::nullopt;
  return guarded;
}

std::string LineNotes::describeStep(Moment step) {
  const int line = stepper_->timeline()->steps[step].line;
  stepper_->seek(step);
  const std::vector<NamedValue> before = valuesOn(line);
  StepObserver seen;
  seen.thread = thread_;
  seen.guarded = conditionOf(step);
  stepper_->replay(step, step + 1, seen);

  std::vector<std::string> changes;
  for (const NamedValue& after : valuesOn(line)) {
    // The step may end in another function or scope, where the name is that of another variable.
    const auto old = std::ranges::find_if(before, [&](const NamedValue& one) {
      return one.variable.name == after.variable.name && one.variable.line == after.variable.line;
    });
    if (old != before.end()) addChanges(after.variable.name, old->value, after.value, changes);
    if (old == before.end() && after.variable.line == line && !after.variable.isParameter)
      addChanges(after.variable.name, {}, after.value, changes);
  }
  const std::string condition = describeCondition(*stepper_, step, seen);

  std::vector<std::string> writes;
  for (const ThreadAccess& access : seen.accesses) {
    if (access.operation == Operation::Load && !isOutside(access)) continue;
    if (writes.size() > kMostChangesInNote) break;
    const bool mayBeUnwritten = !isOutside(access) && stepper_->regions()[access.region].space == Space::Shared;
    if (mayBeUnwritten) stepper_->seek(step);
    writes.push_back(describeAccess(access, mayBeUnwritten && isUnwritten(access)));
  }
  changes.insert(changes.begin(), writes.begin(), writes.end());
  if (changes.empty() || condition.empty()) return listChanges(changes) + condition;
  return listChanges(changes) + " · " + condition;
}

std::map<int, std::string> LineNotes::at(Moment moment) {
  stepper_->seek(moment);
  const std::map<int, std::string> declared = declarations();
  std::map<int, std::string> notes = declared;
  if (described_.size() > kMostRememberedSteps) described_.clear();
  for (const Moment step : path_.stepsLeadingTo(moment, kMostNotedSteps)) {
    const int line = stepper_->timeline()->steps[step].line;
    if (step != moment && declared.contains(line)) continue;
    if (!described_.contains(step)) described_.emplace(step, describeStep(step));
    if (const std::string& note = described_.at(step); !note.empty()) notes[line] = note;
  }
  return notes;
}

}  // namespace warpdial::debug
