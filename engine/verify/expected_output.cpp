#include "engine/verify/expected_output.h"

#include "engine/base/error.h"
#include "engine/experiment/settings_scope.h"
#include "engine/plan/compiler.h"
#include "engine/verify/agreement.h"
#include "engine/verify/kernel_outputs.h"

namespace warpdial {
namespace {

bool holdsAt(const Plan& plan) { return holds(*plan.manifest, plan.settings, plan.manifest->expectedOutput()->when); }

/// Gives the reference the arguments that only the plan's rung has. Returns the names of those that the rung replaces.
std::vector<std::string> addRungsArguments(const Plan& plan, std::vector<ArgumentSpec>& arguments) {
  std::vector<std::string> replaced;
  const std::vector<Rung>& ladder = plan.manifest->ladder;
  if (ladder.empty()) return replaced;
  // The plan may be that of an edited copy, whose own rung is not one of this ladder's.
  Scope scope;
  defineSettings(scope, *plan.manifest, plan.settings);
  for (const ArgumentSpec& spec : ladder[chooseRung(ladder, scope)].arguments) {
    const auto common = std::ranges::find(arguments, spec.name, &ArgumentSpec::name);
    if (common == arguments.end()) {
      arguments.push_back(spec);
    } else if (common->text != spec.text) {
      replaced.push_back(spec.name);
    }
  }
  return replaced;
}

bool isCopiedByStep(const Manifest& manifest, const std::string& buffer) {
  return std::ranges::any_of(manifest.steps,
                             [&](const StepSpec& step) { return std::ranges::count(step.copy, buffer) > 0; });
}

/// The reference kernel on the same buffers, in the kernel's place among any steps, or in place of all of a rung's
/// launches. It takes those of the arguments that it names, and its own launch: the
/// sliders must not be able to make it wrong in the same way.
Plan referencePlan(const Plan& plan, Compiler& compiler, const std::stop_token& stop) {
  const ExpectedOutput& expected = *plan.manifest->expectedOutput();
  auto manifest = std::make_shared<Manifest>(*plan.manifest);
  manifest->program.source = expected.source;
  manifest->program.kernel = expected.kernel;
  manifest->fittedGrid = expected.grid.value_or(manifest->fittedGrid);
  manifest->requirements.clear();
  manifest->ladder.clear();
  const std::vector<std::string> replaced = addRungsArguments(plan, manifest->arguments);
  const Settings settings{.knobs = plan.settings.knobs, .block = expected.block.value_or(manifest->block)};
  try {
    const auto kernel = compiler.get(programAt(*manifest, settings, plan.profile), plan.profile.compiledFor(), stop);
    const auto takes = [&](const std::string& argument) {
      const std::string whole = argument.substr(0, argument.find('.'));
      return std::ranges::count(kernel->parameters, whole, &Parameter::name) > 0 ||
             std::ranges::any_of(kernel->symbols, [&](const Symbol& symbol) { return symbol.layout.name == whole; });
    };
    std::erase_if(manifest->arguments, [&](const ArgumentSpec& spec) {
      return !takes(spec.name) && !isCopiedByStep(*manifest, spec.name) &&
             !std::holds_alternative<ScalarSpec>(spec.value);
    });
    Plan reference = makePlan(manifest, settings, plan.profile, compiler, stop);
    // A scalar that it does not take may still have been needed for a buffer's size.
    std::erase_if(std::get<NamedArguments>(reference.experiment.shown().arguments),
                  [&](const Argument& argument) { return !takes(argument.name); });
    // A rung may keep an input in another layout, which is then no output to compare.
    for (Buffer& buffer : reference.experiment.buffers) {
      const auto parameter = std::ranges::find(kernel->parameters, buffer.name, &Parameter::name);
      if (parameter != kernel->parameters.end() && std::ranges::count(replaced, buffer.name) > 0)
        buffer.readOnly = parameter->readOnly;
    }
    return reference;
  } catch (const Error& error) {
    fail("the reference kernel of {} cannot run: {}", plan.manifest->id, error.what());
  }
}

std::vector<Output> expectedArray(const ExpectedOutput& expected) {
  return {
      Output::holding({.name = expected.buffer,
                       .rule = {.type = expected.array->type, .fill = Fill::Zeros, .count = expected.array->count()}},
                      expected.array->bytes)};
}

ResultCheck judgeByArray(const Plan& plan, const std::vector<Output>& got, const ComparisonOptions& options) {
  const ExpectedOutput& expected = *plan.manifest->expectedOutput();
  const uint64_t elements = got.at(plan.experiment.bufferIndex(expected.buffer)).buffer.rule.count;
  ResultCheck verdict{.checkedElements = elements, .totalElements = elements};
  if (const auto difference = compareWithArrays(plan, got, expectedArray(expected), options))
    verdict.mismatch = difference->message;
  return verdict;
}

ResultCheck judgeByKernel(const Plan& plan, const std::vector<Output>& got, const Plan& reference,
                          const ComparisonOptions& options) {
  uint64_t elements = 0;
  for (const Buffer& buffer : reference.experiment.buffers) elements += buffer.rule.count;
  ResultCheck verdict{.checkedElements = elements, .totalElements = elements};
  const Agreement agreement = compareWithKernel(plan, got, reference, options);
  if (agreement.difference) verdict.mismatch = agreement.describeDifference();
  return verdict;
}

/// The check is then left out, which is no failure.
class OverBudget : public Error {
 public:
  OverBudget() : Error("the whole grid is too large to trace") {}
};

}  // namespace

std::optional<ResultCheck> traceAgainstExpected(const Plan& plan, Coverage coverage, uint64_t budget,
                                                Compiler& compiler, const std::stop_token& stop) {
  constexpr uint64_t kMostBytes = uint64_t{1} << 30;
  const ExpectedOutput& expected = *plan.manifest->expectedOutput();
  if (!holdsAt(plan) || plan.experiment.bufferBytes() > kMostBytes) return std::nullopt;
  const auto got = outputsWithin(plan, budget, stop);
  if (!got) return std::nullopt;
  const auto compute = [&](const Plan& one) {
    auto outputs = outputsWithin(one, 4 * budget, stop);
    if (!outputs) throw OverBudget();
    return std::move(*outputs);
  };
  ComparisonOptions comparing{.compute = compute, .tolerance = expected.tolerance, .stop = stop};
  if (coverage == Coverage::All) comparing.madeUp = madeUpBuffers(plan);
  if (expected.array) return judgeByArray(plan, *got, comparing);
  try {
    return judgeByKernel(plan, *got, referencePlan(plan, compiler, stop), comparing);
  } catch (const OverBudget&) {
    return std::nullopt;
  }
}

std::pair<OwnRun, std::optional<ResultCheck>> measureAgainstExpected(const Plan& plan, const Experiment& sized,
                                                                     Gpu& gpu, const MeasureOptions& options,
                                                                     Compiler& compiler, const LaunchLimit& limit) {
  const ExpectedOutput& expected = *plan.manifest->expectedOutput();
  const Job job{.experiment = sized, .kernels = plan.kernels};
  if (!holdsAt(plan)) return {gpu.measureOwn(job, nullptr, options, limit), std::nullopt};
  const auto compute = [&](const Plan& one) { return computeOutputs(one, &gpu, limit); };
  ComparisonOptions comparing{.compute = compute, .tolerance = expected.tolerance, .stop = limit.stop};
  // Each data set has both kernels' buffers sent here, which only a small launch can afford.
  constexpr uint64_t kMostVariedBytes = 64 << 20;
  if (options.coverage == Coverage::All && sized.bufferBytes() <= kMostVariedBytes)
    comparing.madeUp = madeUpBuffers(plan);
  if (expected.array) {
    const ResultCheck verdict = judgeByArray(plan, compute(plan), comparing);
    return {gpu.measureOwn(job, nullptr, options, limit), verdict};
  }
  const Plan reference = referencePlan(plan, compiler, limit.stop);
  if (!comparing.madeUp.empty() || expected.tolerance || reference.experiment.buffers.size() != sized.buffers.size()) {
    const ResultCheck verdict = judgeByKernel(plan, compute(plan), reference, comparing);
    return {gpu.measureOwn(job, nullptr, options, limit), verdict};
  }
  // The runner compares all buffers by itself, and keeps the reference's, so that none has to be sent here.
  const Job baseline = reference.job();
  const OwnRun run = gpu.measureOwn(job, &baseline, options, limit);
  uint64_t elements = 0;
  for (const Buffer& buffer : sized.buffers) elements += buffer.rule.count;
  return {run, ResultCheck{.checkedElements = elements, .totalElements = elements, .mismatch = run.difference}};
}

}  // namespace warpdial
