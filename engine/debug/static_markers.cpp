#include "engine/debug/static_markers.h"

#include <fmt/core.h>

#include "engine/source/unit.h"

namespace warpdial::debug {
namespace {

using source::Tokens;

constexpr std::string_view kMarkerPrefix = "__warpdial_type_of_";

/// `statement` starts at its `__shared__` or its `static`.
std::vector<std::string_view> namesDeclaredBy(Tokens statement) {
  const size_t stop = statement.find({"=", "{", "("});
  // A struct that is defined on the spot comes before the name.
  if (statement[stop] == "{" && statement.slice(0, stop).mentions({"struct", "union"})) {
    const source::Token& name = statement[statement.closing(stop) + 1];
    return name.isName() ? std::vector{name.text} : std::vector<std::string_view>();
  }
  if (!statement.mentions({"__shared__"}) && statement[stop] == "(") return {};
  std::vector<std::string_view> names;
  for (const source::Declarator& declarator : source::readDeclarators(statement)) {
    if (!declarator.name.empty()) names.push_back(declarator.name);
  }
  return names;
}

/// What to insert, by the number of the file and the place in it, from the end backward.
using Insertions = std::map<std::pair<uint16_t, uint32_t>, std::string, std::greater<>>;

void markStatics(Tokens body, const source::Unit& unit, Insertions& insertions) {
  for (size_t at = 0; at < body.size(); ++at) {
    if (!body[at].isOneOf({"__shared__", "static"})) continue;
    const size_t end = body.find({";"}, at);
    const Tokens statement = body.slice(at, end);
    const source::Token& last = body[end];
    // A semicolon that comes from a macro has no place in the file.
    const bool isWritten =
        last == ";" && unit.text().files[last.file].text.substr(last.from, last.to - last.from) == ";";
    // Dynamic shared memory is in the debugging information. A constexpr needs no memory.
    const bool isSkipped = (at > 0 && body[at - 1] == "extern") || statement.mentions({"extern", "constexpr"});
    at = end;
    if (!isWritten || isSkipped) continue;
    for (const std::string_view name : namesDeclaredBy(statement))
      insertions[{last.file, last.to}] += fmt::format(" decltype({1})* {0}{1};", kMarkerPrefix, name);
  }
}

/// In the bodies of a class's member functions.
void markMembers(Tokens type, const source::Unit& unit, Insertions& insertions) {
  for (size_t at = 1; at < type.size(); ++at) {
    if (type[at] != "{" || !type[at - 1].isOneOf({")", "const", "noexcept"})) continue;
    markStatics(type.inside(at), unit, insertions);
    at = type.closing(at);
  }
}

std::set<std::string_view> symbolsIn(const ptx::Function& function, ptx::CodeRange range) {
  std::set<std::string_view> symbols;
  for (size_t i = range.begin; i < range.end; ++i) {
    for (const ptx::Operand& operand : function.instructions[i].operands) {
      symbols.insert(operand.parts.empty() ? operand.name : operand.parts[0].name);
    }
  }
  return symbols;
}

using Statics = std::multimap<std::string, const ptx::Variable*>;

/// Functions, and instances of one template, often use the same name. The mangled name starts with the function's.
const ptx::Variable* findStatic(const Statics& statics, const ptx::SourceVariable& variable, const ptx::Scope& scope,
                                const ptx::Function& function) {
  const std::string& linkage = scope.linkageName;
  std::string prefix = fmt::format("_ZZ{}{}E", linkage.size(), linkage);
  if (linkage.starts_with("_Z")) prefix = fmt::format("_ZZ{}E", linkage.substr(2));
  const std::set<std::string_view> used = symbolsIn(function, scope.range);
  const auto rank = [&](const ptx::Variable& one) {
    return std::pair(one.name.starts_with(prefix), used.contains(one.name));
  };
  const ptx::Variable* best = nullptr;
  for (auto [at, end] = statics.equal_range(variable.name); at != end; ++at) {
    const ptx::Variable& one = *at->second;
    if (one.bytes == variable.type->bytes && rank(one) > (best != nullptr ? rank(*best) : std::pair(false, false)))
      best = &one;
  }
  return best;
}

}  // namespace

Program withStaticMarkers(Program program, source::Target target) {
  const source::Unit unit(program, target);
  Insertions insertions;
  for (const source::Declaration* declaration : unit.neededBy(unit.kernels())) {
    if (declaration->kind == source::Declaration::Kind::Function && declaration->body)
      markStatics(*declaration->body, unit, insertions);
    if (declaration->kind == source::Declaration::Kind::Type) markMembers(declaration->tokens, unit, insertions);
  }
  for (const auto& [place, text] : insertions) {
    const auto header = program.headers.find(unit.text().files[place.first].path);
    if (place.first == 0) {
      program.source.insert(place.second, text);
    } else if (header != program.headers.end()) {
      header->second.insert(place.second, text);
    }
  }
  return program;
}

void resolveStaticMarkers(const ptx::Module& module, ptx::DebugInfo& info) {
  Statics statics;
  const auto collect = [&](const std::vector<ptx::Variable>& variables) {
    for (const ptx::Variable& one : variables) {
      if (one.name.starts_with("_ZZ")) statics.emplace(ptx::plainName(one.name), &one);
    }
  };
  collect(module.variables);
  for (const ptx::Function& function : module.functions) collect(function.variables);

  for (auto& [name, function] : info.functions) {
    for (ptx::Scope& scope : function.scopes) {
      for (ptx::SourceVariable& marker : scope.variables) {
        if (!marker.name.starts_with(kMarkerPrefix) || marker.type->target == nullptr) continue;
        marker = {.name = marker.name.substr(kMarkerPrefix.size()),
                  .type = marker.type->target,
                  .line = marker.line,
                  .isInKernelsFile = marker.isInKernelsFile};
        const ptx::Variable* own = findStatic(statics, marker, scope, *module.findFunction(name));
        if (own == nullptr) continue;
        marker.isShared = own->space == ptx::StateSpace::Shared;
        marker.storage = {.kind = ptx::Storage::Kind::Memory, .name = own->name};
        // nvcc lists it too, but as if it were outside the function.
        std::erase_if(info.globals, [&](const ptx::SourceVariable& one) { return one.storage.name == own->name; });
      }
    }
  }
}

}  // namespace warpdial::debug
