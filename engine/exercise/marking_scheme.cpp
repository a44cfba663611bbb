#include "engine/exercise/marking_scheme.h"

#include "engine/exercise/work_counts.h"

namespace warpdial {
namespace {

// In warp instructions. An answer may use the least budget, and so many times the work of the solution.
constexpr uint64_t kSolutionBudget = 200'000'000;
constexpr uint64_t kLeastAnswerBudget = 2'000'000;
constexpr uint64_t kTimesSolutionsWork = 30;

/// Counts each case only once, however many goals it has.
class CountsOfCases {
 public:
  CountsOfCases(const std::vector<CaseRun>& runs, const std::stop_token& stop) : runs_(runs), stop_(stop) {}

  const WorkCount& of(const ExerciseGoal& goal) {
    if (!counts_.contains(goal.caseIndex)) counts_[goal.caseIndex] = countWork(runs_[goal.caseIndex].job(), stop_);
    return counts_[goal.caseIndex].*findWorkMeasure(goal.count)->count;
  }

 private:
  const std::vector<CaseRun>& runs_;
  const std::stop_token& stop_;
  std::map<size_t, WorkCounts> counts_;
};

Mark markOfGoal(const ExerciseGoal& goal, GoalBounds bounds, const WorkCount& count) {
  std::string wanted = "at most " + grouped(bounds.most);
  if (bounds.most == 0) wanted = "none";
  if (bounds.most == UINT64_MAX) wanted = "at least " + grouped(bounds.least);
  if (bounds.most != UINT64_MAX && bounds.least > 0)
    wanted = fmt::format("from {} to {}", grouped(bounds.least), grouped(bounds.most));
  const uint64_t total = count.total();
  Mark mark{.title = goal.title, .state = Mark::State::Passed};
  mark.message = fmt::format("{}: {}. The goal is {}.", findWorkMeasure(goal.count)->what, grouped(total), wanted);
  if (total < bounds.least || total > bounds.most) mark.state = Mark::State::Failed;
  if (total > bounds.most) mark.line = count.heaviestLine();
  return mark;
}

/// "n = 1,000, in 4 blocks of 256 threads"
std::string describeCase(const ExerciseCase& one, const Launch& launch) {
  std::string blocks = counted(launch.grid.count(), "block");
  if (launch.grid.count() != launch.grid.x) blocks = formatExtent(launch.grid) + " blocks";
  return fmt::format("{}; {} of {} threads", one.title, blocks, formatExtent(launch.block));
}

/// The usual advice on a race between updates is an atomic. Where the solution needs none, the index is what is wrong.
void adviseOnSharedElement(Mark& mark, const CaseRun& model) {
  if (!mark.finding || mark.finding->kind != FindingKind::Race || mark.finding->space != Space::Global) return;
  const auto isAtomic = [](const AccessSummary& access) { return access.site.operation == Operation::Atomic; };
  const size_t advice = std::min(mark.message.find(". "), mark.message.find(", with no barrier"));
  if (std::ranges::any_of(model.report().accesses, isAtomic) || advice == std::string::npos) return;
  mark.message.resize(advice);
  mark.message += ". Either may come first. Check the index: no thread should write an element that another uses.";
}

/// Empty unless a parameter has the name that the exercise gives to another.
std::string noteOnOrder(const Exercise& exercise, const CompiledKernel& kernel) {
  const std::vector<std::string>& names = exercise.parameters;
  for (size_t i = 0; i < std::min(names.size(), kernel.parameters.size()); ++i) {
    const std::string& own = kernel.parameters[i].name;
    if (own != names[i] && std::ranges::count(names, own) > 0)
      return fmt::format(" Arguments are passed in the order {}.", join(names, ", "));
  }
  return {};
}

const Mark* firstFailure(const std::vector<Mark>& marks) {
  const auto found = std::ranges::find(marks, Mark::State::Failed, &Mark::state);
  return found == marks.end() ? nullptr : &*found;
}

}  // namespace

std::string asOneLine(std::string_view text) {
  constexpr size_t kLongest = 600;
  std::string line;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool continuesCharacter = (byte & 0xC0) == 0x80;
    if (line.size() >= kLongest && !continuesCharacter) return line + "…";
    line += byte < ' ' || byte == 0x7F ? ' ' : letter;
  }
  return line;
}

MarkingScheme::MarkingScheme(const Exercise& exercise, const KernelCompiler& compile, const std::stop_token& stop)
    : exercise_(&exercise), profile_(findStoredProfile(kJudgedOn)) {
  nvrtcInfo();  // With no compiler, it is not the solution that is at fault.
  try {
    solve(compile, stop);
  } catch (const AnswerFault& fault) {
    std::string place = exercise.folder + "/solution.cu";
    if (fault.line() != 0) place += fmt::format(", line {}", fault.line());
    fail("the solution of the exercise {} fails. {}: {}", exercise.id, place, fault.what());
  }
}

void MarkingScheme::solve(const KernelCompiler& compile, const std::stop_token& stop) {
  const Exercise& exercise = *exercise_;
  const AnswerBuild build = buildAnswer(exercise, exercise.solution, std::nullopt, compile, profile_->compiledFor());
  for (const ExerciseCase& one : exercise.cases) {
    const CaseRun& run = solutionRuns_.emplace_back(exercise, one, build, *profile_, kSolutionBudget, stop);
    if (const auto fault = run.findFault())
      throw AnswerFault(fmt::format("{} ({})", fault->message, one.title), fault->line);
  }
  for (const Parameter& parameter : build.kernel->parameters) {
    const auto writesIt = [&](const CaseRun& run) {
      const std::vector<Buffer>& buffers = run.job().experiment.buffers;
      const auto buffer = std::ranges::find(buffers, parameter.name, &Buffer::name);
      return buffer != buffers.end() && run.writes(buffer - buffers.begin());
    };
    const bool isScratch = std::ranges::count(exercise.scratch, parameter.name) > 0;
    parameters_.push_back({.model = parameter, .isOutput = !isScratch && std::ranges::any_of(solutionRuns_, writesIt)});
  }
  if (std::ranges::none_of(parameters_, &WantedParameter::isOutput))
    throw AnswerFault("It writes to none of its parameters, so an empty answer would pass.");
  CountsOfCases counts(solutionRuns_, stop);
  for (const ExerciseGoal& goal : exercise.goals) {
    const WorkCount& count = counts.of(goal);
    const Mark mark = markOfGoal(
        goal, bounds_.emplace_back(boundsOfGoal(goal, exercise.cases[goal.caseIndex], count.total())), count);
    if (mark.state == Mark::State::Failed)
      throw AnswerFault(fmt::format("It misses the goal '{}'. {}", goal.title, mark.message), mark.line);
  }
}

Judgement MarkingScheme::untried() const {
  Judgement judgement;
  for (const ExerciseCase& one : exercise_->cases) judgement.cases.push_back({.title = one.title});
  for (const ExerciseGoal& goal : exercise_->goals) judgement.goals.push_back({.title = goal.title});
  return judgement;
}

Judgement MarkingScheme::refuse(const AnswerFault& fault) const {
  Judgement judgement = untried();
  judgement.message = asOneLine(fault.what());
  judgement.line = fault.line();
  return judgement;
}

std::vector<CaseRun> MarkingScheme::markCases(const AnswerBuild& build, Judgement& judgement,
                                              const std::stop_token& stop) const {
  std::vector<CaseRun> runs;
  for (size_t i = 0; i < solutionRuns_.size(); ++i) {
    const CaseRun& model = solutionRuns_[i];
    const uint64_t budget = kLeastAnswerBudget + kTimesSolutionsWork * model.report().work;
    std::optional<Mark> fault;
    try {
      const CaseRun& run = runs.emplace_back(*exercise_, exercise_->cases[i], build, *profile_, budget, stop);
      fault = run.findFault();
      if (!fault) fault = run.findDifference(model, *exercise_, stop);
    } catch (const AnswerFault& refusal) {
      fault = Mark{.state = Mark::State::Failed, .message = refusal.what()};
    }
    Mark& mark = judgement.cases[i] = fault.value_or(Mark{.state = Mark::State::Passed});
    mark.title = exercise_->cases[i].title;
    adviseOnSharedElement(mark, model);
    if (fault) mark.message = asOneLine(mark.message + noteOnOrder(*exercise_, *build.kernel));
    // An endless loop would cost its budget again in every case.
    if (!runs.empty() && !runs.back().hasEnded()) break;
  }
  return runs;
}

void MarkingScheme::markGoals(const std::vector<CaseRun>& runs, Judgement& judgement,
                              const std::stop_token& stop) const {
  CountsOfCases counts(runs, stop);
  for (size_t i = 0; i < bounds_.size(); ++i)
    judgement.goals[i] = markOfGoal(exercise_->goals[i], bounds_[i], counts.of(exercise_->goals[i]));
}

Judgement MarkingScheme::mark(const std::string& source, const KernelCompiler& compile,
                              const std::stop_token& stop) const {
  AnswerBuild build;
  try {
    build = buildAnswer(*exercise_, source, parameters_, compile, profile_->compiledFor());
  } catch (const AnswerFault& fault) {
    return refuse(fault);
  }
  Judgement judgement = untried();
  const std::vector<CaseRun> runs = markCases(build, judgement, stop);
  if (const Mark* failure = firstFailure(judgement.cases)) {
    const size_t index = failure - judgement.cases.data();
    const Launch& launch = solutionRuns_[index].job().experiment.shown().launch;
    judgement.message = fmt::format("{} ({})", failure->message, describeCase(exercise_->cases[index], launch));
    judgement.line = failure->line;
    return judgement;
  }
  markGoals(runs, judgement, stop);
  if (const Mark* failure = firstFailure(judgement.goals)) {
    judgement.message = asOneLine(
        fmt::format("The result is right, but it misses the goal \"{}\". {}", failure->title, failure->message));
    judgement.line = failure->line;
    return judgement;
  }
  judgement.passed = true;
  judgement.message = bounds_.empty() ? "Right in every case." : "Right in every case, and meets every goal.";
  return judgement;
}

}  // namespace warpdial
