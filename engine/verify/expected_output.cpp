#include "engine/verify/expected_output.h"

#include "engine/base/error.h"
#include "engine/plan/compiler.h"
#include "engine/verify/kernel_outputs.h"

namespace warpdial {
namespace {

bool holdsAt(const Plan& plan) { return holds(*plan.manifest, plan.settings, plan.manifest->expectedOutput()->when); }

/// The reference kernel on the same buffers. It takes those of the arguments that it names, and its own launch: the
/// sliders must not be able to make it wrong in the same way.
Plan referencePlan(const Plan& plan, Compiler& compiler, const std::stop_token& stop) {
  const ExpectedOutput& expected = *plan.manifest->expectedOutput();
  auto manifest = std::make_shared<Manifest>(*plan.manifest);
  manifest->program.source = expected.source;
  manifest->program.kernel = expected.kernel;
  manifest->fittedGrid = expected.grid.value_or(manifest->fittedGrid);
  manifest->requirements.clear();
  const Settings settings{.knobs = plan.settings.knobs, .block = expected.block.value_or(manifest->block)};
  try {
    const auto kernel = compiler.get(programAt(*manifest, settings), plan.profile.compiledFor(), stop);
    const auto takes = [&](const std::string& argument) {
      const std::string whole = argument.substr(0, argument.find('.'));
      return std::ranges::count(kernel->parameters, whole, &Parameter::name) > 0 ||
             std::ranges::any_of(kernel->symbols, [&](const Symbol& symbol) { return symbol.layout.name == whole; });
    };
    std::erase_if(manifest->arguments, [&](const ArgumentSpec& spec) {
      return !takes(spec.name) && !std::holds_alternative<ScalarSpec>(spec.value);
    });
    Plan reference = makePlan(manifest, settings, plan.profile, compiler, stop);
    // A scalar that it does not take may still have been needed for a buffer's size.
    std::erase_if(std::get<NamedArguments>(reference.experiment.shown().arguments),
                  [&](const Argument& argument) { return !takes(argument.name); });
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

ResultCheck judge(const Plan& plan, const std::vector<Output>& got, const std::vector<Output>& wanted) {
  ResultCheck verdict;
  for (const Output& expected : wanted) {
    const Output& own = got.at(plan.experiment.bufferIndex(expected.buffer.name));
    verdict.totalElements = verdict.checkedElements += own.buffer.rule.count;
    const auto difference = firstDifference(own, expected, plan.manifest->expectedOutput()->tolerance);
    if (difference && !verdict.mismatch) verdict.mismatch = difference->message;
  }
  return verdict;
}

}  // namespace

std::optional<ResultCheck> traceAgainstExpected(const Plan& plan, uint64_t budget, Compiler& compiler,
                                                const std::stop_token& stop) {
  constexpr uint64_t kMostBytes = uint64_t{1} << 30;
  const ExpectedOutput& expected = *plan.manifest->expectedOutput();
  if (!holdsAt(plan) || plan.experiment.bufferBytes() > kMostBytes) return std::nullopt;
  const auto got = outputsWithin(plan, budget, stop);
  if (!got) return std::nullopt;
  if (expected.array) return judge(plan, *got, expectedArray(expected));
  const auto wanted = outputsWithin(referencePlan(plan, compiler, stop), 4 * budget, stop);
  if (!wanted) return std::nullopt;
  return judge(plan, *got, *wanted);
}

std::pair<OwnRun, std::optional<ResultCheck>> measureAgainstExpected(const Plan& plan, const Experiment& sized,
                                                                     Gpu& gpu, const MeasureOptions& options,
                                                                     Compiler& compiler, const LaunchLimit& limit) {
  const ExpectedOutput& expected = *plan.manifest->expectedOutput();
  const Job job{.experiment = sized, .kernels = plan.kernels};
  if (!holdsAt(plan)) return {gpu.measureOwn(job, nullptr, options, limit), std::nullopt};
  if (expected.array) {
    const ResultCheck verdict = judge(plan, computeOutputs(plan, &gpu, limit), expectedArray(expected));
    return {gpu.measureOwn(job, nullptr, options, limit), verdict};
  }
  const Plan reference = referencePlan(plan, compiler, limit.stop);
  if (expected.tolerance || reference.experiment.buffers.size() != sized.buffers.size()) {
    const ResultCheck verdict = judge(plan, computeOutputs(plan, &gpu, limit), computeOutputs(reference, &gpu, limit));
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
