#include "engine/propose/draft.h"

#include <fmt/core.h>

#include "engine/propose/drafting.h"
#include "engine/propose/guessed_parts.h"
#include "engine/propose/knobs.h"
#include "engine/source/guessed_macros.h"
#include "engine/source/host_data.h"

namespace warpdial::propose {
namespace {

using Basis = Proposal::Basis;
using Kind = Parameter::Kind;
using Part = Proposal::Part;
using source::Tokens;

bool isBuffer(const Parameter& leaf) {
  return leaf.kind == Kind::Pointer || leaf.kind == Kind::Aggregate || leaf.isTexture;
}

Passed passedFor(const Drafting& draft, Tokens whole, const std::string& member) {
  if (member.empty()) return {.value = whole};
  return {.value = memberValue(draft.host, whole, member), .object = whole, .member = member};
}

/// Visits each plain parameter and each member of a struct, with what the launch passes for it. A parameter that the
/// user gave whole is one leaf, by the name they used.
void forEachLeaf(Drafting& draft, auto visit) {
  for (size_t i = 0; i < draft.kernel.parameters.size(); ++i) {
    Parameter parameter = draft.kernel.parameters[i];
    if (draft.given(parameter.name) == nullptr && draft.given(std::to_string(i)) != nullptr)
      parameter.name = std::to_string(i);
    if (draft.given(parameter.name) != nullptr) parameter.members.clear();
    const Tokens whole = itemAt(draft.site.arguments, i);
    for (const Parameter& leaf : parameter.leaves())
      visit(leaf, passedFor(draft, whole, leaf.name.substr(parameter.name.size())));
  }
}

/// A launch that was saved, or that the user has spelled out, gets no value that it lacks.
bool mayAdd(const Drafting& draft, const Parameter& leaf) {
  if (!draft.request.settled.empty()) return std::ranges::count(draft.request.settled, leaf.name, &Proposal::name) > 0;
  return std::ranges::any_of(draft.file.proposals, [](const Proposal& one) { return one.basis != Basis::Given; });
}

/// Adds the `__constant__` and `__device__` variables, and whatever else the user gave. Binding the launch reports an
/// argument that has no use.
void addTheRest(Drafting& draft) {
  for (const Symbol& symbol : draft.kernel.symbols) {
    const Parameter& whole = symbol.layout;
    if (!symbol.isUnset || draft.isParameter(whole.name) || (draft.given(whole.name) != nullptr && !whole.isTexture))
      continue;
    Tokens copied;
    if (draft.choices.readsFile) copied = copiedToSymbol(draft.host, whole.name);
    for (const Parameter& leaf : whole.leaves()) {
      const bool hostSetsIt = symbol.isConstant || leaf.kind == Kind::Pointer;
      const Passed passed = passedFor(draft, copied, leaf.name.substr(whole.name.size()));
      // Zeros are the safer guess for integers, but would leave a filter's output blank.
      const bool floats =
          isBuffer(leaf) && leaf.kind != Kind::Pointer && leaf.element >= ElementType::F16 && !leaf.holdsPointers;
      const bool known =
          symbol.isConstant && (floats || (!isBuffer(leaf) && draft.reader.value(passed.value))) && mayAdd(draft, leaf);
      const bool wanted = leaf.isTexture || known || (draft.choices.setsSymbols && hostSetsIt);
      if (!wanted) continue;
      if (isBuffer(leaf)) {
        addBuffer(draft, leaf, {});
      } else {
        addNumber(draft, leaf, passed);
      }
    }
  }
  const std::set<std::string> macros = source::guessedMacros(draft.unit.program());
  for (const ArgumentSpec& spec : draft.request.arguments) {
    if (std::ranges::count(draft.manifest.arguments, spec.name, &ArgumentSpec::name) > 0 || macros.contains(spec.name))
      continue;
    draft.manifest.arguments.push_back(spec);
    draft.propose(Part::Argument, spec.name, spec.text, Basis::Given);
  }
}

void addNotes(Drafting& draft) {
  std::vector<std::string>& notes = draft.file.notes;
  if (draft.choices.readsFile && draft.instance.host)
    notes.push_back("took the launch from " + draft.host.program().fileName);
  if (draft.unit.usesStandIns()) notes.emplace_back("used its own stand-ins for PyTorch's headers");
  if (draft.kernel.needsNvcc)
    notes.emplace_back(
        "found that only nvcc compiles this kernel: each edit takes seconds, and a .warpdial file of it cannot be "
        "edited");
}

}  // namespace

std::string Instance::name(const std::string& requested) const {
  if (declaration == nullptr) return requested;
  if (!declaration->isTemplate || isLeftToHost) return declaration->fullName();
  return fmt::format("{}<{}>", declaration->fullName(), join(templateArguments, ", "));
}

const Refusal* Instance::ownRefusal(Proposal::Part part) const {
  for (const Refusal& refusal : refusals) {
    if (site && refusal.site == site->name && refusal.part == part) return &refusal;
  }
  return nullptr;
}

bool givesNumbers(const FileRequest& request) {
  return std::ranges::any_of(request.arguments,
                             [](const ArgumentSpec& spec) { return std::holds_alternative<ScalarSpec>(spec.value); });
}

std::vector<source::Constant> kernelConstants(const source::Unit& unit, const Instance& instance) {
  if (instance.declaration == nullptr) return {};
  return unambiguous(unit.constantsOf(unit.neededBy({instance.declaration})));
}

Draft draft(const FileRequest& request, const source::Unit& unit, const Instance& instance,
            const CompiledKernel& kernel, const Choices& choices) {
  Drafting draft(request, unit, instance, kernel, choices);
  Manifest& manifest = draft.manifest;
  manifest.id = manifest.title = request.program.fileName;
  manifest.program = unit.program();
  manifest.program.kernel = instance.name(request.program.kernel);
  manifest.opensOn = "block.x";
  manifest.usefulBytes = request.usefulBytes.value_or("0");
  addNotes(draft);
  addConstants(draft);
  addTemplateArguments(draft);
  forEachLeaf(draft, [&](const Parameter& leaf, const Passed& passed) {
    if (!isBuffer(leaf)) addNumber(draft, leaf, passed);
  });
  addBlock(draft);
  addGrid(draft, addCluster(draft));
  addSharedBytes(draft);
  addOtherRefusals(draft);
  forEachLeaf(draft, [&](const Parameter& leaf, const Passed& passed) {
    if (isBuffer(leaf)) addBuffer(draft, leaf, passed.value);
  });
  addTheRest(draft);
  addUsedHostKnobs(draft);
  draft.file.guessed.values.insert(instance.guessedArguments.begin(), instance.guessedArguments.end());
  manifest.origin = std::move(draft.file);
  addGuessedParts(manifest, kernel, draft.host, draft.cleared);
  return std::move(static_cast<Draft&>(draft));
}

}  // namespace warpdial::propose
