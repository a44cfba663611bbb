#include "engine/debug/line_notes.h"

#include "engine/base/error.h"
#include "engine/debug/brief_numbers.h"
#include "engine/debug/condition_count.h"
#include "engine/trace/op.h"

namespace warpdial::debug {
namespace {

constexpr size_t kMostNotedSteps = 48;
constexpr size_t kMostRememberedSteps = 4096;
constexpr size_t kMostChangesInNote = 3;

/// Notes one thread's accesses in one step, and how the step's condition comes out.
struct StepObserver : ReplayListener {
  unsigned thread = 0;
  std::optional<ConditionCount> condition;
  std::vector<ThreadAccess> accesses;

  bool wantsOps() const override { return condition.has_value(); }
  void beforeOp(const trace::Op& op, const trace::Warp& warp, LaneMask lanes) override {
    if (condition) condition->beforeOp(op, warp.index, lanes);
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
    changes.push_back(fmt::format("{} ← {}", name, withBriefNumbers(after.text())));
  } else if (before.text() != after.text()) {
    changes.push_back(fmt::format("{}: {}", name, describeChange(before.text(), after.text())));
  }
}

std::string listChanges(std::vector<std::string> changes) {
  if (changes.size() > kMostChangesInNote) {
    changes.resize(kMostChangesInNote);
    changes.emplace_back("…");
  }
  return join(changes, ", ");
}

}  // namespace

bool pointsToItsOwnArray(const std::string& name, const Value& value) {
  const auto* pointer = std::get_if<Value::Pointer>(&value.held);
  return pointer != nullptr && pointer->target == fmt::format("&{}[0]", name);
}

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

std::map<int, std::string> LineNotes::declarations() const {
  std::map<int, std::string> notes;
  for (const VariableName& variable : variables_->inScope(thread_)) {
    if (variable.line == 0 || !lines_->mentions(variable.line, variable.name)) continue;
    const Value value = valueOf(variable.name);
    const bool isSharedArray = variable.isShared && std::holds_alternative<Value::Parts>(value.held);
    if (value.isAbsent() || pointsToItsOwnArray(variable.name, value) || isSharedArray) continue;
    std::string& note = notes[variable.line];
    if (!note.empty()) note += ", ";
    note += fmt::format("{} = {}", variable.name, withBriefNumbers(value.text()));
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

/// After the step. A debug build stores a struct member by member, so the whole of it is read.
std::optional<std::string> LineNotes::describeStruct(const ThreadAccess& access) const {
  constexpr uint64_t kLargestStruct = 64;
  if (isOutside(access) || access.offset < 0) return std::nullopt;
  const ShapedArray& shape = shapes_[access.region];
  const uint64_t size = shape.array.elementBytes;
  if (shape.type || !shape.layout || size == 0 || size > kLargestStruct) return std::nullopt;
  const trace::Location start{.space = stepper_->regions()[access.region].space,
                              .address = shape.array.bounds.base + access.offset / size * size};
  std::vector<std::byte> bytes(size);
  if (stepper_->read(start, thread_, bytes) != Stepper::Read::Done) return std::nullopt;
  return fmt::format("{} becomes {}", shape.array.at(start.address), withBriefNumbers(shape.elementText(bytes)));
}

std::string LineNotes::describeAccess(const ThreadAccess& access, bool wasUnwritten) const {
  if (access.region == kNoRegion) return "an address in no array";
  const ShapedArray& shape = shapes_[access.region];
  std::string name = shape.array.at(shape.array.bounds.base + access.offset);
  if (isOutside(access)) return name + " is out of bounds";
  if (!shape.type || access.bytes < shape.array.elementBytes) return "writes " + name;
  const std::string_view more = access.bytes > shape.array.elementBytes ? ", …" : "";
  const std::string after = shape.elementText(access.after);
  // A float that still holds poison has no value worth showing.
  const bool wasPoison = shape.elementText(access.before) == "-nan";
  if (wasUnwritten || wasPoison) return fmt::format("{} ← {}{}", name, withBriefNumbers(after), more);
  return fmt::format("{}: {}{}", name, describeChange(shape.elementText(access.before), after), more);
}

/// The stepper must stand just after the step. Only its writes and its overruns are worth a note.
std::vector<std::string> LineNotes::describeAccesses(std::vector<ThreadAccess> accesses, Moment step) {
  constexpr size_t kMostAccesses = 16;
  std::erase_if(accesses, [&](const ThreadAccess& one) { return one.operation == Operation::Load && !isOutside(one); });
  accesses.resize(std::min(accesses.size(), kMostAccesses));
  std::vector<std::optional<std::string>> structs;
  structs.reserve(accesses.size());
  for (const ThreadAccess& access : accesses) structs.push_back(describeStruct(access));

  std::vector<std::string> texts;
  for (size_t i = 0; i < accesses.size(); ++i) {
    const ThreadAccess& access = accesses[i];
    const bool isShared = !isOutside(access) && stepper_->regions()[access.region].space == Space::Shared;
    const auto isSamePlace = [&](const ThreadAccess& other) {
      return other.region == access.region && other.offset == access.offset;
    };
    const bool mayBeUnwritten = isShared && std::ranges::none_of(std::span(accesses).first(i), isSamePlace);
    if (mayBeUnwritten) stepper_->seek(step);
    const std::string text = structs[i].value_or(describeAccess(access, mayBeUnwritten && isUnwritten(access)));
    if (std::ranges::count(texts, text) == 0) texts.push_back(text);
  }
  return texts;
}

LineNotes::StepNote LineNotes::describeStep(Moment step) {
  const BlockStep& own = stepper_->timeline()->steps[step];
  const int line = own.line;
  stepper_->seek(step);
  const std::vector<NamedValue> before = valuesOn(line);
  StepObserver seen;
  seen.thread = thread_;
  // An optimised build has moved its branches.
  if (stepper_->plan().program().hasDebugInfo && own.startsLine && lines_->hasOneCondition(line))
    seen.condition.emplace(*stepper_, thread_);
  stepper_->replay(step, step + 1, seen);

  StepNote note;
  std::vector<std::string> changes;
  for (const NamedValue& after : valuesOn(line)) {
    note.declares |= after.variable.line == line && !after.variable.isParameter;
    // The step may end in another function or scope, where the name is that of another variable.
    const auto old = std::ranges::find_if(before, [&](const NamedValue& one) {
      return one.variable.name == after.variable.name && one.variable.line == after.variable.line;
    });
    if (old != before.end()) addChanges(after.variable.name, old->value, after.value, changes);
    if (old == before.end() && after.variable.line == line && !after.variable.isParameter)
      addChanges(after.variable.name, {}, after.value, changes);
  }

  const std::vector<std::string> writes = describeAccesses(std::move(seen.accesses), step);
  changes.insert(changes.begin(), writes.begin(), writes.end());
  std::vector<std::string> parts{listChanges(changes), seen.condition ? seen.condition->text() : ""};
  std::erase(parts, "");
  note.text = join(parts, " · ");
  return note;
}

bool LineNotes::leavesForLoop(Moment step) const {
  if (!stepper_->runsIn(step, thread_) || !stepper_->plan().program().hasDebugInfo ||
      !stepper_->code().recursions.empty())
    return false;
  return lines_->mentions(stepper_->timeline()->steps[step].line, "for") && path_.leavesLoopIn(step);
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
    const StepNote& note = described_.at(step);
    if (!note.text.empty() && (step == moment || !note.declares)) notes[line] = note.text;
  }
  // The loop's variable is then out of scope, so there is no change of it to show.
  if (leavesForLoop(moment)) {
    std::string& note = notes[stepper_->timeline()->steps[moment].line];
    note += note.empty() ? "the loop ends" : " · the loop ends";
  }
  return notes;
}

}  // namespace warpdial::debug
