#include "engine/debug/stage_labels.h"

#include "engine/base/error.h"
#include "engine/source/tokens.h"

namespace warpdial::debug {

StageLabels::StageLabels(Stepper& stepper, const Variables& variables, const FlowLog& log, const Stages& stages)
    : stepper_(&stepper), variables_(&variables), log_(&log), stages_(&stages) {
  const Program& program = stepper.plan().program();
  const auto header = program.headers.find(stepper.plan().kernel->header);
  lines_ = linesOf(header != program.headers.end() ? header->second : program.source);
  for (const LoggedWrite& write : log.writes) {
    std::vector<int>& own = stagesOfOp_[write.position];
    if (own.empty() || own.back() < write.stage) own.push_back(write.stage);
  }
}

/// A loop's variable is the first local one that its line names.
std::optional<StageLabels::Counter> StageLabels::counterAt(const LoggedWrite& write, int line) {
  if (line < 1 || line > std::ssize(lines_)) return std::nullopt;
  const std::vector<source::Token> tokens = source::tokenise(lines_[line - 1]);
  const auto keyword = std::ranges::find_if(tokens, [](const auto& token) { return token.isOneOf({"for", "while"}); });
  if (keyword == tokens.end()) return std::nullopt;

  // The write may be in a function that the loop calls, where the variable is out of scope.
  const std::vector<BlockStep>& steps = stepper_->timeline()->steps;
  Moment head = write.step;
  while (head > 0 && steps[head].line != line) --head;
  Moment inLoop = write.step;
  while (head > 0 && steps[inLoop].depth > steps[head].depth) --inLoop;
  stepper_->seek(inLoop);

  const unsigned thread = write.thread;
  const std::vector<VariableName> names = variables_->inScope(thread);
  for (const source::Token& token : std::span(keyword, tokens.end())) {
    const auto name = std::ranges::find(names, token.text, &VariableName::name);
    if (name == names.end() || name->isShared) continue;
    const Value value = variables_->evaluate(name->name, {&thread, 1}).at(0);
    if (!std::holds_alternative<int64_t>(value.held) && !std::holds_alternative<uint64_t>(value.held)) break;
    return Counter{.name = name->name, .value = value.text()};
  }
  return std::nullopt;
}

const std::vector<StageLabels::Counter>& StageLabels::countersAt(WriteId id) {
  constexpr size_t kMostLoops = 2;
  const auto [entry, isNew] = counters_.try_emplace(id);
  std::vector<Counter>& counters = entry->second;
  const LoggedWrite& first = log_->writes[id];
  const auto loops = log_->loopLines.find(first.position);
  if (!isNew || loops == log_->loopLines.end() || stagesOfOp_.at(first.position).size() < 2) return counters;

  const LoggedWrite* last = &first;
  for (const WriteId other : (*stages_)[first.stage].writes) {
    if (log_->writes[other].position == first.position) last = &log_->writes[other];
  }
  try {
    for (const std::array<int, 2>& ends : loops->second) {
      int line = ends[0];
      std::optional<Counter> counter = counterAt(first, line);
      if (!counter && ends[1] != line) counter = counterAt(first, line = ends[1]);
      const std::optional<Counter> atEnd = counterAt(*last, line);
      // A loop that runs many times within the stage, such as one that loads a tile, does not name it.
      const bool isSteady = counter && atEnd && counter->value == atEnd->value;
      if (!isSteady) continue;
      counter->isInnermost = &ends == &loops->second.front();
      counters.push_back(*counter);
      if (counters.size() == kMostLoops) break;
    }
  } catch (const Error&) {
    counters.clear();  // The line is still a true label.
  }
  return counters;
}

std::string StageLabels::plainLabel(const LoggedWrite& write) const {
  const std::vector<int>& passes = stagesOfOp_.at(write.position);
  if (passes.size() > 1 && log_->from == 0)
    return fmt::format("pass {}", std::ranges::lower_bound(passes, write.stage) - passes.begin() + 1);
  return fmt::format("line {}", stepper_->timeline()->steps[write.step].line);
}

std::vector<std::string> StageLabels::of(const std::vector<WriteId>& writes) {
  // For each op and variable: the values that it has, and in how many of the writes.
  std::map<std::pair<uint32_t, std::string>, std::multiset<std::string>> values;
  std::map<uint32_t, size_t> writesOfOp;
  for (const WriteId id : writes) {
    const uint32_t op = log_->writes[id].position;
    ++writesOfOp[op];
    for (const Counter& counter : countersAt(id)) values[{op, counter.name}].insert(counter.value);
  }
  std::vector<std::string> labels;
  labels.reserve(writes.size());
  for (const WriteId id : writes) {
    const uint32_t op = log_->writes[id].position;
    std::vector<std::string> parts;
    for (const Counter& counter : countersAt(id)) {
      const std::multiset<std::string>& all = values[{op, counter.name}];
      // A thread's own index looks steady in a stage that has only that thread.
      const bool isCommon = 2 * all.size() > writesOfOp[op];
      const bool tellsApart =
          counter.isInnermost || all.count(counter.value) < all.size() || (parts.empty() && writes.size() == 1);
      if (isCommon && tellsApart) parts.insert(parts.begin(), fmt::format("{} = {}", counter.name, counter.value));
    }
    labels.push_back(parts.empty() ? plainLabel(log_->writes[id]) : join(parts, ", "));
  }
  return labels;
}

}  // namespace warpdial::debug
