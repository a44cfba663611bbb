#include "engine/debug/name_lookup.h"

namespace warpdial::debug {

std::vector<const ptx::Scope*> CodePlace::scopes() const {
  std::vector<const ptx::Scope*> all{&function->scopes[scope]};
  while (!all.back()->isFunction) all.push_back(&function->scopes[all.back()->parent]);
  return all;
}

NameLookup::NameLookup(const ptx::Module& module, const ptx::DebugInfo& info) : module_(&module), info_(&info) {
  for (const ptx::Function& function : module.functions) {
    const auto found = info.functions.find(function.name);
    if (found == info.functions.end()) continue;
    for (const ptx::Scope& scope : found->second.scopes) {
      if (!scope.isInKernelsFile) continue;
      functions_[&function] = &found->second;
      for (const ptx::SourceVariable& variable : scope.variables) locals_[variable.name].push_back(&variable);
    }
  }
}

std::optional<CodePlace> NameLookup::placeOf(const std::vector<CallFrame>& frames) const {
  for (const CallFrame& frame : frames) {
    const auto found = functions_.find(frame.function);
    if (found == functions_.end() || frame.instruction >= frame.function->instructions.size()) continue;
    const std::vector<ptx::Scope>& scopes = found->second->scopes;
    for (size_t i = scopes.size(); i-- > 0;) {
      if (!scopes[i].isInKernelsFile || !scopes[i].range.holds(frame.instruction)) continue;
      int line = frame.function->instructions[frame.instruction].line;
      if (const auto source = module_->sourceLines.upper_bound(line); source != module_->sourceLines.begin())
        line = std::prev(source)->second.line;
      return CodePlace{.frame = frame, .function = found->second, .scope = i, .line = line};
    }
  }
  return std::nullopt;
}

const ptx::SourceVariable* NameLookup::findLocal(const CodePlace& place, std::string_view name, bool includesLater) {
  for (const ptx::Scope* scope : place.scopes()) {
    for (const ptx::SourceVariable& variable : scope->variables) {
      if (variable.name == name && (includesLater || variable.isParameter || variable.line <= place.line))
        return &variable;
    }
  }
  return nullptr;
}

const ptx::SourceVariable* NameLookup::findGlobal(std::string_view name) const {
  const std::string qualified = "::" + std::string(name);
  const ptx::SourceVariable* best = nullptr;
  const auto rank = [&](const ptx::SourceVariable& one) { return std::pair(one.name == name, one.isInKernelsFile); };
  for (const ptx::SourceVariable& variable : info_->globals) {
    if (variable.name != name && !variable.name.ends_with(qualified)) continue;
    if (best == nullptr || rank(variable) > rank(*best)) best = &variable;
  }
  return best;
}

const ptx::SourceVariable* NameLookup::findStatic(std::string_view name) const {
  const ptx::SourceVariable* found = nullptr;
  for (const ptx::SourceVariable* variable : localsNamed(name)) {
    if (variable->storage.kind != ptx::Storage::Kind::Memory || variable->isOnStack || variable->isParameter) continue;
    if (found != nullptr && found->storage.name != variable->storage.name) return nullptr;
    found = variable;
  }
  return found;
}

std::span<const ptx::SourceVariable* const> NameLookup::localsNamed(std::string_view name) const {
  const auto found = locals_.find(name);
  if (found == locals_.end()) return {};
  return found->second;
}

}  // namespace warpdial::debug
