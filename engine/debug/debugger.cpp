#include "engine/debug/debugger.h"

#include <numeric>

#include "engine/base/error.h"
#include "engine/platform/system.h"
#include "engine/ptx/debug_info.h"
#include "engine/trace/op.h"

namespace warpdial::debug {
namespace {

constexpr size_t kColumnsInSight = 6;

/// "add", from the mangled form of "float maths::add<float>(float, float)".
std::string functionName(const std::string& mangled) {
  const std::string whole = demangle(mangled.substr(0, mangled.find("_$_")));
  if (whole.find("{lambda") < whole.rfind("::operator()") && whole.find("::operator()") != std::string::npos)
    return "lambda";
  std::string name;
  int depth = 0;
  for (const char letter : replaceAll(whole, "(anonymous namespace)::", "")) {
    const bool isOperator = name.find("operator") != std::string::npos;
    if (letter == '(' && depth == 0 && !name.ends_with("operator")) break;
    if (letter == '<' && !isOperator) ++depth;
    if (depth == 0) name += letter;
    if (letter == '>' && depth > 0) --depth;
    if (depth == 0 && (letter == ':' || letter == ' ') && !isOperator) name.clear();
  }
  return name;
}

/// The calls that were inlined into the frame's function and are under way, the outermost first.
std::vector<const ptx::Scope*> inlinedCallsAt(const CallFrame& frame, const CompiledKernel& kernel) {
  std::vector<const ptx::Scope*> calls;
  if (!kernel.debugInfo || !kernel.debugInfo->functions.contains(frame.function->name)) return calls;
  for (const ptx::Scope& scope : kernel.debugInfo->functions.at(frame.function->name).scopes) {
    if (scope.callLine != 0 && scope.isInKernelsFile && scope.range.holds(frame.instruction)) calls.push_back(&scope);
  }
  return calls;
}

/// The chosen thread, unless it has finished and another has not.
unsigned threadWithScope(const StepFrame& frame) {
  const auto running = std::ranges::find(frame.places, ThreadStatus::Runs, &ThreadPlace::status);
  if (frame.places[frame.thread].status != ThreadStatus::Finished || running == frame.places.end()) return frame.thread;
  return static_cast<unsigned>(running - frame.places.begin());
}

}  // namespace

Debugger::Debugger(DebugPlan plan, uint64_t block, const std::stop_token& stop)
    : plan_(std::move(plan)),
      stepper_(plan_.plan, block, stop),
      variables_(stepper_),
      motion_(stepper_),
      lines_(plan_.plan) {}

ThreadTable Debugger::tableOf(const StepFrame& frame, const FrameChoices& choices) const {
  using Kind = ThreadTable::Kind;
  const auto count = static_cast<unsigned>(frame.places.size());
  std::vector<unsigned> threads(std::min(choices.threadCount, count));
  ThreadTable table{.firstThread = std::min(choices.firstThread, count - static_cast<unsigned>(threads.size()))};
  std::iota(threads.begin(), threads.end(), table.firstThread);

  const auto add = [&](const std::string& expression, Kind kind, bool isWantedIfAbsent) {
    if (std::ranges::count(table.columns, expression, &ThreadTable::Column::expression) > 0) return;
    ThreadTable::Column column{.expression = expression, .kind = kind};
    try {
      column.values = variables_.evaluate(expression, threads);
    } catch (const Error& error) {
      if (kind != Kind::Watch) return;
      column.problem = error.what();
    }
    const auto saysLittle = [&](const Value& value) {
      if (kind == Kind::Parameter) return value.isAbsent() || pointsToItsOwnArray(expression, value);
      return value.isAbsent() && !isWantedIfAbsent;
    };
    if (kind == Kind::Watch || !std::ranges::all_of(column.values, saysLittle))
      table.columns.push_back(std::move(column));
  };
  const unsigned thread = threadWithScope(frame);
  const std::vector<VariableName> names = variables_.inScope(thread);
  const bool isInCall = stepper_.framesOf(thread).size() > 1;
  for (const std::string& watch : choices.watches) add(watch, Kind::Watch, true);
  // A kernel's parameters are the same for all its threads, so they come last.
  std::vector<VariableName> locals = names;
  std::erase_if(locals, [&](const VariableName& name) { return name.isShared || (name.isParameter && !isInCall); });
  const auto addElements = [&] {
    for (const std::string& element : lines_.elementsOn(frame.line())) add(element, Kind::Element, false);
  };
  // Where not all fit, those come first that are nearest to the present line.
  if (locals.size() > kColumnsInSight) {
    addElements();
    std::ranges::reverse(locals);
  }
  for (const VariableName& name : locals) add(name.name, Kind::Variable, name.line <= frame.places[thread].line);
  addElements();
  for (const VariableName& name : names) {
    if (name.isParameter) add(name.name, Kind::Parameter, false);
  }
  return table;
}

std::vector<CallPlace> Debugger::callsOf(unsigned thread) const {
  std::vector<CallPlace> calls;
  for (const CallFrame& frame : stepper_.framesOf(thread)) {
    const auto& instructions = frame.function->instructions;
    const int line = frame.instruction < instructions.size() ? instructions[frame.instruction].line : 0;
    std::vector<CallPlace> own{{.function = functionName(frame.function->name), .line = line}};
    for (const ptx::Scope* inlined : inlinedCallsAt(frame, *plan_.plan.kernel)) {
      own.back().line = inlined->callLine;
      own.push_back({.function = functionName(inlined->linkageName), .line = line});
    }
    calls.insert(calls.begin(), own.begin(), own.end());
  }
  if (!calls.empty()) calls.back().line = stepper_.placeOf(thread).line;
  return calls;
}

/// Recursion is decoded as a jump back, which would count as a loop.
std::vector<uint32_t> Debugger::passesAt(const StepFrame& frame, const ThreadPath& ofThread) {
  if (!stepper_.code().recursions.empty() || !plan_.whyNoVariables.empty()) return {};
  if (frame.places[frame.thread].status == ThreadStatus::Runs) return ofThread.passesAt(frame.moment);
  if (!blockPath_) blockPath_.emplace(stepper_, std::nullopt);
  return blockPath_->passesAt(frame.moment);
}

StepFrame Debugger::frameAt(Moment moment, FrameChoices choices) {
  const Launch& launch = plan_.plan.launch();
  const auto threads = static_cast<unsigned>(launch.block.count());
  moment = std::min(moment, stepper_.timeline()->end());
  choices.focus.thread = std::min(choices.focus.thread, threads - 1);

  StepFrame frame;
  frame.timeline = stepper_.timeline();
  frame.block = stepper_.block();
  frame.moment = moment;
  frame.thread = choices.focus.thread;
  frame.launch = launch;
  frame.whyNoVariables = plan_.whyNoVariables;
  frame.motion = motion_.at(moment, choices.focus);
  frame.places.reserve(threads);
  for (unsigned thread = 0; thread < threads; ++thread) frame.places.push_back(stepper_.placeOf(thread));
  frame.table = tableOf(frame, choices);
  frame.calls = callsOf(frame.thread);
  // The notes come last, as they move the stepper on.
  if (!notes_ || notes_->thread() != frame.thread) notes_.emplace(stepper_, variables_, lines_, frame.thread);
  frame.passes = passesAt(frame, notes_.value().path());
  frame.lineNotes = notes_.value().at(moment);
  return frame;
}

}  // namespace warpdial::debug
