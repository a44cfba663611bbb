#include "engine/exercise/case_run.h"

#include "engine/analysis/bulk_totals.h"
#include "engine/analysis/cluster_limits.h"
#include "engine/analysis/limits.h"
#include "engine/analysis/occupancy.h"
#include "engine/exercise/case_launch.h"
#include "engine/trace/device_memory.h"

namespace warpdial {
namespace {

/// What an answer's `extern __shared__` array gets, where the exercise names no size.
constexpr uint64_t kUnnamedSharedBytes = 16 << 10;

bool hasDynamicShared(const CompiledKernel& kernel) {
  return std::ranges::any_of(trace::allVariables(kernel.module), [](const ptx::Variable* variable) {
    return variable->space == ptx::StateSpace::Shared && variable->bytes == 0;
  });
}

/// Arguments are passed by position, and findings use the names that the answer gives them.
void takeAnswersNames(Experiment& experiment, const Exercise& exercise, const CompiledKernel& kernel) {
  const auto rename = [&](std::string& name) {
    const size_t position = std::ranges::find(exercise.parameters, name) - exercise.parameters.begin();
    if (position < std::min(exercise.parameters.size(), kernel.parameters.size()))
      name = kernel.parameters[position].name;
  };
  for (Argument& argument : std::get<NamedArguments>(experiment.shown().arguments)) rename(argument.name);
  for (Buffer& buffer : experiment.buffers) rename(buffer.name);
}

std::string_view headlineOfFault(FindingKind kind) {
  switch (kind) {
    case FindingKind::OutOfBounds: return "Out of bounds";
    case FindingKind::Misaligned: return "Misaligned access";
    case FindingKind::DivergentBarrier: return "Divergent barrier";
    case FindingKind::Race: return "Race";
    case FindingKind::BadMask: return "Bad mask";
    case FindingKind::Hang: return "It hangs";
    case FindingKind::Uninitialized: return "Uninitialized read";
    case FindingKind::Incomplete: return "It does not finish";
    default: return "It crashes";
  }
}

Mark failedMark(std::string message) { return {.state = Mark::State::Failed, .message = std::move(message)}; }

std::string spelledElement(const Output& output, uint64_t index) {
  const ElementType type = output.buffer.rule.type;
  std::array<std::byte, 8> bytes{};
  output.read(index * elementBytes(type), std::span(bytes).first(elementBytes(type)));
  return formatElement(type, bytes.data());
}

}  // namespace

CaseRun::CaseRun(const Exercise& exercise, const ExerciseCase& one, const AnswerBuild& build, const Profile& profile,
                 uint64_t budget, const std::stop_token& stop)
    : experiment_(experimentOfCase(one)),
      kernels_{build.kernel},
      // On one thread, the budget is spent alike on every machine.
      options_{.allBlocks = true,
               .blockBudget = budget,
               .allowsUntraceable = true,
               .keepBuffers = true,
               .totalBudget = budget,
               .threads = 1} {
  const CompiledKernel& kernel = *build.kernel;
  experiment_.modules = {build.program};
  experiment_.shown().kernel = build.program.kernel;
  takeAnswersNames(experiment_, exercise, kernel);
  Launch& launch = experiment_.shown().launch;
  if (launch.sharedBytes == 0 && hasDynamicShared(kernel)) launch.sharedBytes = kUnnamedSharedBytes;
  launch.cluster = kernel.entry().requiredCluster.value_or(Dim3());
  try {
    checkExperiment(experiment_, profile);
    checkKernel(kernel, launch, profile);
    checkCluster(kernel, launch, profile);
    experiment_.residentBlocks =
        static_cast<uint64_t>(computeOccupancy(profile, kernel.resources, launch).blocksPerSm) *
        profile.multiprocessors;
    report_ = traceAndAnalyse(job(), options_, stop);
  } catch (const Error& error) {
    throw AnswerFault(fmt::format("It cannot be launched: {}.", error.what()));
  }
}

bool CaseRun::writes(size_t buffer) const {
  return std::ranges::any_of(accessesWithBulkCopies(report_), [&](const AccessSummary* access) {
    return std::cmp_equal(access->site.region, buffer) && access->site.operation != Operation::Load;
  });
}

std::optional<Mark> CaseRun::findFault() const {
  const auto faultOf = [](const Finding& finding) {
    Mark mark = failedMark(fmt::format("{}: {}", headlineOfFault(finding.kind), finding.message));
    mark.line = finding.line;
    mark.finding = finding;
    return mark;
  };
  if (report_.hasError()) return faultOf(report_.findings.front());
  if (!report_.unfollowed.empty()) return failedMark(fmt::format("It cannot be checked: {}.", report_.unfollowed));
  const auto firstOf = [&](FindingKind kind) { return std::ranges::find(report_.findings, kind, &Finding::kind); };
  // Only a block that was cut short has a thread to name. Otherwise the budget ran out between two blocks.
  const auto incomplete = firstOf(FindingKind::Incomplete);
  if (incomplete != report_.findings.end() && (hasEnded() || !incomplete->threads.empty())) return faultOf(*incomplete);
  if (!hasEnded())
    return failedMark(
        fmt::format("It does not finish: after {} it has done far more work than the task needs. Do threads repeat "
                    "each other's work?",
                    counted(report_.tracedBlocks, "block")));
  if (const auto read = firstOf(FindingKind::Uninitialized); read != report_.findings.end()) return faultOf(*read);
  return std::nullopt;
}

Output CaseRun::output(size_t buffer) const {
  return {.buffer = experiment_.buffers[buffer],
          .read = [memory = report_.memory, buffer](uint64_t offset, std::span<std::byte> out) {
            memory->global(buffer).read(offset, out);
          }};
}

std::optional<Writer> CaseRun::lastWriter(size_t buffer, uint64_t byte, const std::stop_token& stop) const {
  TraceOptions options = options_;
  options.watch = std::pair(buffer, byte);
  return traceAndAnalyse(job(), options, stop).watched;
}

std::optional<Mark> CaseRun::findDifference(const CaseRun& model, const Exercise& exercise,
                                            const std::stop_token& stop) const {
  for (size_t buffer = 0; buffer < experiment_.buffers.size(); ++buffer) {
    const Output got = output(buffer);
    const Output wanted = model.output(buffer);
    if (std::ranges::count(exercise.scratch, wanted.buffer.name) > 0) continue;
    const bool isInput = !model.writes(buffer) && wanted.buffer.rule.fill != Fill::Poison;
    std::optional<double> tolerance = exercise.tolerance;
    if (isInput || wanted.buffer.rule.type < ElementType::F16) tolerance = 0;
    const std::optional<Difference> difference = firstDifference(got, wanted, tolerance);
    if (!difference) continue;

    const uint64_t index = difference->wrong.at(0);
    const std::string element = fmt::format("{}[{}]", got.buffer.name, index);
    const std::string is = spelledElement(got, index);
    const std::string should = spelledElement(wanted, index);
    Mark mark = failedMark(fmt::format("Wrong result: {} should be {}, but no thread writes it.", element, should));
    mark.buffer = got.buffer.name;
    mark.byte = index * elementBytes(got.buffer.rule.type);
    const std::optional<Writer> writer = lastWriter(buffer, *mark.byte, stop);
    if (!writer) return mark;
    mark.line = writer->line;
    mark.message = fmt::format("Wrong result: {} is {}, but should be {}.", element, is, should);
    if (isInput)
      mark.message = fmt::format("An input is changed: {} becomes {}, but must stay {}.", element, is, should);
    const Launch& launch = experiment_.shown().launch;
    mark.message += fmt::format(" Thread {} of block {} writes it last.",
                                formatPosition(launch.block.position(writer->thread), launch.block),
                                formatPosition(launch.grid.position(writer->block), launch.grid));
    return mark;
  }
  return std::nullopt;
}

}  // namespace warpdial
