#include "engine/compile/declared_arrays.h"

#include "engine/compile/signature.h"
#include "engine/source/types.h"

namespace warpdial {
namespace {

using source::Tokens;

/// Most statements are turned away by their first tokens, since this runs for every kernel that is compiled.
bool mayDeclareArray(Tokens statement) {
  if (statement.mentions({"__shared__", "__constant__", "__device__", "__managed__"})) return true;
  const size_t bracket = statement.find({"[", "=", "("});
  return bracket >= 2 && statement[bracket] == "[" && statement[bracket - 1].isName() &&
         !statement[0].isOneOf({"return", "else"});
}

void addArrays(Tokens statement, Tokens context, const source::Unit& unit, const source::TemplateValues& values,
               std::vector<DeclaredArray>& arrays) {
  const bool isLocal = !statement.mentions({"__shared__", "__constant__", "__device__", "__managed__"});
  for (const source::Declarator& declarator : source::readDeclarators(statement)) {
    const auto type = source::describeType(unit, declarator.type, values);
    if (!type || type->bytes == 0 || declarator.name.empty() || (isLocal && declarator.extents.empty())) continue;
    DeclaredArray array{
        .name = std::string(declarator.name), .isLocal = isLocal, .elementBytes = type->bytes, .number = type->number};
    for (const Tokens extent : declarator.extents) {
      std::optional<int64_t> value = 0;
      if (!extent.empty()) value = source::constantValue(unit, extent, values, context);
      if (value) array.extents.push_back(*value);
    }
    if (array.extents.size() == declarator.extents.size()) arrays.push_back(std::move(array));
  }
}

}  // namespace

uint64_t DeclaredArray::bytes() const {
  uint64_t bytes = elementBytes;
  for (const uint64_t extent : extents) bytes *= extent;
  return bytes;
}

std::vector<DeclaredArray> declaredArrays(const ptx::Function& entry, const source::Unit& unit) {
  const source::Declaration* kernel = declarationOf(entry, unit);
  if (kernel == nullptr) return {};
  const source::TemplateValues values = source::templateValues(*kernel, kernelName(entry));
  std::vector<DeclaredArray> arrays;
  for (const source::Declaration* declaration : unit.neededBy({kernel})) {
    if (declaration->kind == source::Declaration::Kind::Variable)
      addArrays(declaration->head, {}, unit, values, arrays);
    if (declaration->kind != source::Declaration::Kind::Function || !declaration->body) continue;
    const Tokens body = *declaration->body;
    for (size_t start = 0, at = 0; at < body.size(); ++at) {
      if (!body[at].isOneOf({";", "{", "}"})) continue;
      const Tokens statement = body.slice(std::exchange(start, at + 1), at);
      if (mayDeclareArray(statement)) addArrays(statement, body, unit, values, arrays);
    }
  }
  return arrays;
}

}  // namespace warpdial
