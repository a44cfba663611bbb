#include "engine/propose/recorded_counterpart.h"

#include "engine/base/error.h"
#include "engine/compile/binding.h"
#include "engine/plan/recorded_arguments.h"
#include "engine/propose/open_file.h"
#include "engine/propose/recorded_knobs.h"

namespace warpdial {
namespace {

/// The plan with its whole numbers as named arguments, which is all that another kernel's shape can follow from.
Plan withNumbersAlone(Plan plan, const ArgumentBytes& arguments) {
  NamedArguments numbers;
  for (const Parameter& parameter : plan.kernel->parameters) {
    for (const Parameter& leaf : parameter.leaves()) {
      if (const auto value = parseInteger(propose::recordedNumber(arguments, leaf).value_or("")))
        numbers.push_back({.name = leaf.name, .value = *value});
    }
  }
  plan.experiment.shown().arguments = std::move(numbers);
  return plan;
}

/// The parameter of that name, or else the one at that position. Null unless it is of the same kind and size.
const Parameter* partnerOf(const Parameter& parameter, size_t position, const std::vector<Parameter>& others) {
  position = std::min(position, others.size());
  const auto named = std::ranges::find(others, parameter.name, &Parameter::name);
  if (named != others.end()) position = named - others.begin();
  if (position == others.size()) return nullptr;
  const Parameter& partner = others[position];
  if (partner.bytes != parameter.bytes || partner.kind != parameter.kind) return nullptr;
  return &partner;
}

}  // namespace

Plan counterpartOnSameData(const Plan& plan, FileRequest other, Compiler& compiler, const std::stop_token& stop) {
  const auto* ours = std::get_if<ArgumentBytes>(&plan.experiment.shown().arguments);
  if (ours == nullptr) return counterpartOf(plan, std::move(other), compiler, stop);
  other.recorded = nullptr;
  const Plan own = counterpartOf(withNumbersAlone(plan, *ours), other, compiler, stop);
  const std::vector<Parameter>& parameters = own.kernel->parameters;

  ArgumentBytes theirs{.bytes = bindLaunch(own.experiment, own.experiment.shown(), *own.kernel).parameters.bytes};
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    const bool isGivenForIt = std::ranges::count(plan.kernel->parameters, parameter.name, &Parameter::name) == 0 &&
                              std::ranges::count(other.arguments, parameter.name, &ArgumentSpec::name) > 0;
    if (isGivenForIt) continue;
    const Parameter* partner = partnerOf(parameter, i, plan.kernel->parameters);
    if (partner == nullptr) {
      fail("the program passed nothing that suits '{}' of {}. Give it with --arg", parameter.name,
           describeSignature(*own.kernel));
    }
    copyArgument(*ours, *partner, theirs, parameter);
  }
  Experiment experiment{.modules = {own.program()}, .buffers = plan.experiment.buffers};
  LaunchStep step{.kernel = own.program().kernel, .launch = own.launch(), .arguments = std::move(theirs)};
  if (own.experiment.guessed.block && own.experiment.guessed.grid) step.launch = plan.launch();
  experiment.steps.emplace_back(std::move(step));

  std::erase_if(other.arguments, [&](const ArgumentSpec& given) {
    return std::ranges::count(plan.kernel->parameters, given.name, &Parameter::name) > 0 ||
           std::ranges::count(parameters, given.name, &Parameter::name) == 0;
  });
  other.program = own.program();
  other.recorded = std::make_shared<const Experiment>(std::move(experiment));
  const auto manifest = openFile(other, plan.profile, compiler, stop);
  return makePlan(manifest, initialSettings(*manifest), plan.profile, compiler, stop);
}

}  // namespace warpdial
