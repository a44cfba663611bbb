// The numbers of a draft: the source's constants, the template's arguments and the scalar parameters.
#include <cmath>

#include "engine/propose/drafting.h"
#include "engine/propose/knobs.h"
#include "engine/propose/tensors.h"
#include "engine/source/guessed_macros.h"

namespace warpdial::propose {
namespace {

using Basis = Proposal::Basis;
using Kind = Parameter::Kind;
using Part = Proposal::Part;
using source::Formula;
using source::MaybeFormula;
using source::Tokens;

constexpr size_t kMostKnobs = 40;

bool addKnob(Drafting& draft, Knob knob) {
  if (draft.manifest.findKnob(knob.id) != nullptr || draft.manifest.knobs.size() >= kMostKnobs) return false;
  draft.manifest.knobs.push_back(std::move(knob));
  return true;
}

std::string guess(Drafting& draft, const Parameter& leaf, bool whole) {
  if (describesTensor(draft.kernel, leaf)) return guessTensorMember(draft.kernel, leaf, draft.use, draft.choices.size);
  if ((draft.choices.smallNumbers >> draft.guessedNumbers++ % 64 & 1) != 0) {
    if (draft.choices.small == 0 || leaf.bytes == 1) return "0";
    if (!whole) return "0.5";
    return std::to_string(draft.choices.small);
  }
  if (draft.choices.sizesAll && whole && leaf.bytes > 2) return std::to_string(draft.choices.size);
  return guessNumber(leaf, draft.choices.size);
}

/// The number that the host passes, if it can be told and suits the parameter's type.
MaybeFormula readNumber(Drafting& draft, const Parameter& leaf, Tokens passed, bool whole) {
  if (passed.empty()) return std::nullopt;
  MaybeFormula read = draft.reader.value(passed);
  if (!read || !whole) return read;
  if (read->value != std::floor(read->value) || (leaf.kind == Kind::Unsigned && read->value < 0)) return std::nullopt;
  if (draft.choices.shrinks && read->isFixed)
    return Formula::number(std::min(read->value, static_cast<double>(draft.choices.size)));
  return read;
}

/// Other guesses are tried for the rest of the launch, as the file's own numbers may not suit this one.
void proposeMacro(Drafting& draft, const std::string& name, int64_t value) {
  Basis basis = Basis::Given;
  if (draft.given(name) == nullptr) basis = draft.basisOf({});
  draft.propose(Part::Argument, name, std::to_string(value), basis);
}

}  // namespace

void addConstants(Drafting& draft) {
  const std::set<std::string> guessed = source::guessedMacros(draft.unit.program());
  for (const source::Constant& constant : kernelConstants(draft.unit, draft.instance)) {
    const std::string id(constant.name);
    const char* help = guessed.contains(id) ? "A guess at a macro that the build sets" : "A constant of the source";
    if (draft.isParameter(id) || !addKnob(draft, knobFor(id, constant.value, help, !guessed.contains(id)))) continue;
    if (guessed.contains(id)) proposeMacro(draft, id, constant.value);
    if (constant.spelling.empty()) {
      draft.manifest.defines[id] = id;
    } else {
      draft.file.constants.push_back(id);
    }
    draft.reader.bind(id, Formula::named(id, static_cast<double>(constant.value)), constant.value);
  }
  // A constant that only the host code has becomes a knob if the launch turns out to use it. The constants of another
  // file do not, since that file is not saved with this one.
  if (draft.site.block.empty() || draft.instance.host) return;
  std::set<const source::Declaration*> host{draft.unit.around(draft.site.block[0])};
  for (const source::Declaration& declaration : draft.unit.declarations()) {
    if (declaration.kind == source::Declaration::Kind::Variable || declaration.name == "main")
      host.insert(&declaration);
  }
  host.erase(nullptr);
  for (const source::Constant& constant : unambiguous(draft.unit.constantsOf(host))) {
    const std::string id(constant.name);
    if (draft.isParameter(id) || draft.manifest.findKnob(id) != nullptr || draft.given(id) != nullptr) continue;
    int64_t value = constant.value;
    if (draft.choices.shrinks) value = std::min(value, std::max<int64_t>(draft.choices.size, 1024));
    draft.hostKnobs.push_back(knobFor(id, value, "A constant of the host code", false));
    if (value != constant.value) draft.shrunk.insert(id);
    draft.reader.bind(id, Formula::named(id, static_cast<double>(value)), constant.value);
  }
}

void addTemplateArguments(Drafting& draft) {
  if (draft.instance.templateArguments.empty()) return;
  const auto parameters = draft.instance.declaration->templateParameters.items(true);
  for (size_t i = 0; i < draft.instance.templateArguments.size(); ++i) {
    std::string argument = draft.instance.templateArguments[i];
    const auto value = parseInteger(argument);
    const Tokens parameter = itemAt(parameters, i);
    const std::string id(parameter[parameter.find({"="}) - 1].text);
    std::erase_if(draft.hostKnobs, [&](const Knob& knob) { return knob.id == id; });
    if (value && *value >= 0 && *value <= kLargestKnob && !id.empty() && id != "int" &&
        addKnob(draft, knobFor(id, *value, "A template argument", true))) {
      argument = id;
      if (i < draft.site.templateArguments.size())
        draft.reader.bind(draft.site.templateArguments[i], Formula::named(id, static_cast<double>(*value)));
    }
    draft.file.templateArguments.push_back(argument);
  }
  draft.propose(Part::Kernel, "kernel", draft.manifest.program.kernel, draft.instance.basis);
  draft.guessesShape = draft.guessesShape || draft.instance.basis == Basis::Guess;
}

void addNumber(Drafting& draft, const Parameter& leaf, const Passed& passed) {
  const ArgumentSpec* own = draft.given(leaf.name);
  const bool whole = leaf.kind == Kind::Signed || leaf.kind == Kind::Unsigned;
  const MaybeFormula read = readNumber(draft, leaf, passed.value, whole);
  ArgumentSpec spec;
  Basis basis = Basis::Given;
  if (own != nullptr) {
    spec = *own;
  } else {
    spec = parseArgument(leaf.name, read ? read->text : guess(draft, leaf, whole));
    basis = draft.basisOf(read);
  }
  draft.propose(Part::Argument, leaf.name, spec.text, basis);
  if (own != nullptr && namesSize(leaf) && !(read && read->text == own->text)) draft.overridden.push_back(leaf.name);

  const auto value = parseInteger(spec.text);
  const bool named = !parseInteger(leaf.name);
  // A tensor's strides follow its sizes, and its sizes matter to the grid only if the kernel asks for them.
  const bool isOfTensor = describesTensor(draft.kernel, leaf);
  if (isOfTensor && (!draft.use.asksSizes || leaf.name.find(".size", leaf.name.rfind('.')) == std::string::npos)) {
    draft.manifest.arguments.push_back(std::move(spec));
    return;
  }
  if (named && whole && leaf.bytes > 1 && value && *value >= 0 && *value <= kLargestKnob &&
      addKnob(draft, knobFor(leaf.name, *value, "A parameter", false)))
    spec.value = ScalarSpec{leaf.name};
  if (named && (own != nullptr || !read || read->isFixed)) {
    Formula formula = Formula::named(leaf.name, static_cast<double>(value.value_or(64)));
    formula.isSure = own != nullptr || (read && read->isSure);
    formula.isReal = !whole;
    draft.reader.bind(passed.value, formula);
    draft.reader.bind(passed.object, formula, passed.member);
  }
  if (namesSize(leaf) && (own != nullptr || value.value_or(2) > 1) && std::holds_alternative<ScalarSpec>(spec.value))
    draft.sizes.push_back(named ? leaf.name : spec.text);
  draft.manifest.arguments.push_back(std::move(spec));
}

void addUsedHostKnobs(Drafting& draft) {
  std::set<std::string_view> used;
  for (const Proposal& proposal : draft.file.proposals) {
    for (const source::Token& token : source::tokenise(proposal.value)) used.insert(token.text);
  }
  for (const Knob& knob : draft.hostKnobs) {
    if (!used.contains(knob.id) || draft.manifest.findKnob(knob.id) != nullptr) continue;
    draft.manifest.knobs.push_back(knob);
    if (draft.shrunk.contains(knob.id)) draft.file.guessed.values.insert(knob.id);
  }
}

}  // namespace warpdial::propose
