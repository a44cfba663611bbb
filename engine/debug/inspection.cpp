#include "engine/debug/inspection.h"

#include "engine/base/error.h"

namespace warpdial::debug {
namespace {

void checkLine(const Stepper& stepper, int line) {
  const std::vector<int> lines = stepper.linesWithCode();
  const std::string& kernel = stepper.plan().kernel->name;
  if (lines.empty()) fail("{} was built with no line numbers", kernel);
  const auto after = std::ranges::lower_bound(lines, line);
  if (after != lines.end() && *after == line) return;
  std::string nearest;
  if (after == lines.begin()) {
    nearest = fmt::format("the first line with code is {}", *after);
  } else if (after == lines.end()) {
    nearest = fmt::format("the last line with code is {}", lines.back());
  } else {
    nearest = fmt::format("the nearest lines with code are {} and {}", after[-1], *after);
  }
  fail("line {} of {} has no code that {} runs; {}", line, sourceName(stepper.plan()), kernel, nearest);
}

/// For each step in which threads run the line for the Nth time: those threads.
std::map<Moment, std::vector<unsigned>> findVisits(const Stepper& stepper, int line, uint64_t nth) {
  std::map<Moment, std::vector<unsigned>> visits;
  const std::vector<BlockStep>& steps = stepper.timeline()->steps;
  std::vector<uint64_t> counts(stepper.plan().launch().block.count());
  size_t arrived = 0;
  for (Moment step = 0; step < steps.size() && arrived < counts.size(); ++step) {
    if (steps[step].line != line || !steps[step].startsLine) continue;
    for (unsigned thread = 0; thread < counts.size(); ++thread) {
      if (counts[thread] == nth || !stepper.runsIn(step, thread)) continue;
      if (++counts[thread] < nth) continue;
      visits[step].push_back(thread);
      ++arrived;
    }
  }
  return visits;
}

const Value::Parts* elementsOf(const Value& value) {
  const auto* parts = std::get_if<Value::Parts>(&value.held);
  return parts != nullptr && parts->names.empty() ? parts : nullptr;
}

void flatten(const Value& value, std::vector<Value>& flat) {
  const Value::Parts* array = elementsOf(value);
  if (array == nullptr) {
    flat.push_back(value);
    return;
  }
  for (const Value& element : array->values) flatten(element, flat);
}

/// Whether it names a variable, or a member of one, that is not the thread's own.
bool isOfWholeBlock(const Variables& variables, const std::string& expression, unsigned thread) {
  if (expression.find_first_of("[(*-") != std::string::npos) return false;
  const std::string_view name = trim(std::string_view(expression).substr(0, expression.find('.')));
  return std::ranges::none_of(variables.inScope(thread),
                              [&](const VariableName& one) { return one.name == name && !one.isShared; });
}

/// PTX does not say what a register holds, so this goes by the names that NVIDIA's compilers give them.
Value valueOfRegister(const Stepper& stepper, const std::string& name, unsigned thread) {
  const std::vector<CallFrame> frames = stepper.framesOf(thread);
  if (frames.empty()) return {.held = Absence::Finished};
  const auto bits = stepper.readRegister(thread, frames.front(), name);
  if (!bits) return {.held = Absence::NotYetSet};
  if (name.starts_with("%fd")) return {.held = std::bit_cast<double>(*bits)};
  if (name.starts_with("%f")) return {.held = std::bit_cast<float>(static_cast<uint32_t>(*bits))};
  if (name.starts_with("%p")) return {.held = (*bits & 1) != 0};
  if (name.starts_with("%rd")) return {.held = static_cast<int64_t>(*bits)};
  if (name.starts_with("%rs")) return {.held = int64_t{static_cast<int16_t>(*bits)}};
  return {.held = int64_t{static_cast<int32_t>(*bits)}};
}

/// Only PTX that has no variables keeps its registers for the stepper.
bool namesRegister(const Stepper& stepper, const std::string& expression) {
  const CompiledKernel& kernel = *stepper.plan().kernel;
  if (kernel.debugInfo || !expression.starts_with('%')) return false;
  const auto isNamed = [&](const ptx::Operand& operand) { return operand.name == expression; };
  for (const ptx::Function& function : kernel.module.functions) {
    for (const ptx::Instruction& instruction : function.instructions) {
      if (instruction.operands.empty()) continue;
      if (isNamed(instruction.operands[0]) || std::ranges::any_of(instruction.operands[0].parts, isNamed)) return true;
    }
  }
  fail("no instruction writes the register {}", expression);
}

class BlockWrites : public ReplayListener {
 public:
  BlockWrites(const Stepper& stepper, WatchedElement element) : block_(stepper.block()), element_(element) {
    const Region& region = stepper.regions().at(element.region);
    stepper.read({.space = region.space, .address = region.base + element.offset}, 0,
                 std::span(contents_).first(element.bytes));
  }

  bool wantsOps() const override { return false; }
  void onWriteOfOtherBlock(const ThreadAccess& access) override { onAccess(access); }
  void onAccess(const ThreadAccess& access) override {
    if (access.operation == Operation::Load || access.region != element_.region) return;
    const int64_t first = std::max(access.offset, element_.offset);
    const int64_t end = std::min(access.offset + access.bytes, element_.offset + element_.bytes);
    if (first >= end) return;
    const auto copyFrom = [&](const std::array<std::byte, 16>& bytes) {
      std::copy_n(&bytes[first - access.offset], end - first, &contents_[first - element_.offset]);
      return contents_;
    };
    history.writes.push_back({.block = access.otherBlock.value_or(block_),
                              .thread = access.thread,
                              .line = access.line,
                              .operation = access.operation,
                              .before = copyFrom(access.before),
                              .after = copyFrom(access.after)});
  }

  WriteHistory history;

 private:
  uint64_t block_;
  WatchedElement element_;
  std::array<std::byte, 16> contents_{};
};

}  // namespace

LineInspection inspectLine(Stepper& stepper, int line, uint64_t nth, const std::vector<std::string>& expressions) {
  checkLine(stepper, line);
  const size_t threads = stepper.plan().launch().block.count();
  const auto visits = findVisits(stepper, line, nth);
  const Variables variables(stepper);
  std::set<std::string> registers;
  std::ranges::copy_if(expressions, std::inserter(registers, registers.end()),
                       [&](const std::string& one) { return namesRegister(stepper, one); });
  const auto valueOf = [&](const std::string& expression, unsigned thread) {
    if (registers.contains(expression)) return valueOfRegister(stepper, expression, thread);
    return variables.evaluate(expression, {&thread, 1}).front();
  };
  LineInspection inspection;
  inspection.arrives.resize(threads);
  // Even where no thread arrives, a name that the kernel does not have is an error.
  const unsigned first = visits.empty() ? 0 : visits.begin()->second.front();
  stepper.seek(visits.empty() ? 0 : visits.begin()->first);
  for (const std::string& expression : expressions) {
    InspectedValues& inspected = inspection.expressions.emplace_back();
    inspected.expression = expression;
    const Value value = valueOf(expression, first);
    inspected.isBlockArray = elementsOf(value) != nullptr && isOfWholeBlock(variables, expression, first);
    if (inspected.isBlockArray) flatten(value, inspected.values);
    if (inspected.isBlockArray && !visits.empty()) continue;
    inspected.values.assign(inspected.isBlockArray ? inspected.values.size() : threads, {.held = Absence::Finished});
  }
  for (const auto& [step, arriving] : visits) {
    stepper.seek(step);
    for (const unsigned thread : arriving) inspection.arrives[thread] = true;
    for (InspectedValues& inspected : inspection.expressions) {
      if (inspected.isBlockArray) continue;
      for (const unsigned thread : arriving) inspected.values[thread] = valueOf(inspected.expression, thread);
    }
  }
  return inspection;
}

WriteHistory findWritersInBlock(Stepper& stepper, WatchedElement element) {
  stepper.seek(0);
  BlockWrites listener(stepper, element);
  stepper.replay(0, stepper.timeline()->end(), listener);
  listener.history.whyIncomplete = stepper.timeline()->whyCutShort;
  return std::move(listener.history);
}

}  // namespace warpdial::debug
