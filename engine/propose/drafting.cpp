#include "engine/propose/drafting.h"

namespace warpdial::propose {

Drafting::Drafting(const FileRequest& ownRequest, const source::Unit& ownUnit, const Instance& ownInstance,
                   const CompiledKernel& ownKernel, const Choices& ownChoices)
    : request(ownRequest),
      unit(ownUnit),
      instance(ownInstance),
      kernel(ownKernel),
      choices(ownChoices),
      use(indexUseOf(kernel, unit, instance.declaration)),
      host(instance.host ? *instance.host : unit),
      reader(host),
      file{.request = request} {
  if (choices.readsFile && instance.site) site = *instance.site;
  if (choices.keepsBlock && instance.site) site.block = instance.site->block;
}

const ArgumentSpec* Drafting::given(const std::string& name) const {
  const auto found = std::ranges::find(request.arguments, name, &ArgumentSpec::name);
  if (found == request.arguments.end()) return nullptr;
  return &*found;
}

bool Drafting::isParameter(std::string_view name) const {
  return std::ranges::count(kernel.parameters, name, &Parameter::name) > 0;
}

void Drafting::propose(Proposal::Part part, std::string name, std::string value, Proposal::Basis basis) {
  file.proposals.push_back({.part = part, .name = std::move(name), .value = std::move(value), .basis = basis});
}

Proposal::Basis Drafting::basisOf(const source::MaybeFormula& formula) {
  if (formula && formula->isSure && !choices.shrinks) return Proposal::Basis::File;
  guessesShape = true;
  return Proposal::Basis::Guess;
}

source::Tokens itemAt(const std::vector<source::Tokens>& items, size_t index) {
  if (index >= items.size()) return {};
  return items[index];
}

std::string spellExtents(const Extents& extents) {
  std::vector<std::string> shown(extents.begin(), extents.end());
  while (shown.size() > 1 && shown.back() == "1") shown.pop_back();
  return join(shown, ", ");
}

}  // namespace warpdial::propose
