#include "engine/explore/answer.h"

#include "engine/base/error.h"
#include "engine/compile/compiler.h"
#include "engine/explore/computed.h"

namespace warpdial {
namespace {

bool holdsAt(const Plan& plan) { return holds(*plan.manifest, plan.settings, plan.manifest->answer.value().when); }

/// The reference kernel on the same buffers. It takes those of the arguments that it names, and its own launch: the
/// sliders must not be able to make it wrong in the same way.
Plan referencePlan(const Plan& plan, Compiler& compiler, const std::stop_token& stop) {
  const Answer& answer = plan.manifest->answer.value();
  auto manifest = std::make_shared<Manifest>(*plan.manifest);
  manifest->program.source = answer.source;
  manifest->program.kernel = answer.kernel;
  manifest->fittedGrid = answer.grid.value_or(manifest->fittedGrid);
  manifest->requirements.clear();
  const Settings settings{plan.settings.knobs, answer.block.value_or(manifest->block), {}, {}};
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
    std::erase_if(reference.experiment.arguments, [&](const Argument& argument) { return !takes(argument.name); });
    return reference;
  } catch (const Error& error) {
    fail("the reference kernel of {} cannot run: {}", plan.manifest->id, error.what());
  }
}

std::vector<Output> expectedArray(const Answer& answer) {
  return {
      Output::holding({answer.buffer, {answer.array->type, Fill::Zeros, answer.array->count()}}, answer.array->bytes)};
}

Verdict judge(const Plan& plan, const std::vector<Output>& got, const std::vector<Output>& wanted) {
  Verdict verdict;
  for (const Output& expected : wanted) {
    const Output& own = got.at(plan.experiment.bufferIndex(expected.buffer.name));
    verdict.totalElements = verdict.checkedElements += own.buffer.rule.count;
    const auto difference = firstDifference(own, expected, plan.manifest->answer.value().tolerance);
    if (difference && !verdict.mismatch) verdict.mismatch = difference->message;
  }
  return verdict;
}

}  // namespace

std::optional<Verdict> traceAgainstAnswer(const Plan& plan, uint64_t budget, Compiler& compiler,
                                          const std::stop_token& stop) {
  constexpr uint64_t kMostBytes = uint64_t{1} << 30;
  const Answer& answer = plan.manifest->answer.value();
  const auto got =
      holdsAt(plan) && plan.experiment.bufferBytes() <= kMostBytes ? outputsWithin(plan, budget, stop) : std::nullopt;
  if (!got) return std::nullopt;
  const auto wanted =
      answer.array ? expectedArray(answer) : outputsWithin(referencePlan(plan, compiler, stop), 4 * budget, stop);
  return wanted ? std::optional(judge(plan, *got, *wanted)) : std::nullopt;
}

std::pair<OwnRun, std::optional<Verdict>> measureAgainstAnswer(const Plan& plan, const Experiment& sized, Gpu& gpu,
                                                               const MeasureOptions& options, Compiler& compiler,
                                                               const Leash& leash) {
  const Answer& answer = plan.manifest->answer.value();
  const Job job{sized, *plan.kernel};
  if (!holdsAt(plan)) return {gpu.measureOwn(job, nullptr, options, leash), std::nullopt};
  if (answer.array) {
    const Verdict verdict = judge(plan, computeOutputs(plan, &gpu, leash), expectedArray(answer));
    return {gpu.measureOwn(job, nullptr, options, leash), verdict};
  }
  const Plan reference = referencePlan(plan, compiler, leash.stop);
  if (answer.tolerance || reference.experiment.buffers.size() != sized.buffers.size()) {
    const Verdict verdict = judge(plan, computeOutputs(plan, &gpu, leash), computeOutputs(reference, &gpu, leash));
    return {gpu.measureOwn(job, nullptr, options, leash), verdict};
  }
  // The runner compares all buffers by itself, and keeps the reference's, so that none has to be sent here.
  const Job baseline{reference.experiment, *reference.kernel};
  const OwnRun run = gpu.measureOwn(job, &baseline, options, leash);
  uint64_t elements = 0;
  for (const Buffer& buffer : sized.buffers) elements += buffer.rule.count;
  return {run, Verdict{elements, elements, run.difference}};
}

}  // namespace warpdial
