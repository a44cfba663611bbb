#include "engine/analysis/array_names.h"

#include <fmt/core.h>

#include "engine/source/tokens.h"

namespace warpdial {
namespace {

int64_t divideDown(int64_t value, uint64_t unit) {
  const auto divisor = static_cast<int64_t>(unit);
  if (value < 0) return (value - divisor + 1) / divisor;
  return value / divisor;
}

/// The elements of a pointer parameter can be structs or vectors, where those of its buffer are numbers.
uint64_t elementBytesOf(const Buffer& buffer, const CompiledKernel& kernel) {
  for (const Parameter& parameter : kernel.parameters) {
    for (const Parameter& leaf : parameter.leaves()) {
      if (leaf.name == buffer.name && leaf.kind == Parameter::Kind::Pointer && leaf.targetBytes != 0)
        return leaf.targetBytes;
    }
  }
  return elementBytes(buffer.rule.type);
}

}  // namespace

std::string NamedArray::at(uint64_t address) const {
  const auto offset = static_cast<int64_t>(address - bounds.base);
  if (elementBytes == 0) return fmt::format("byte {} of {}", offset, name);
  int64_t index = divideDown(offset, elementBytes);
  if (!isInSource) return fmt::format("element {} of {}", index, name);
  if (extents.empty() && index == 0) return name;
  std::string inner;
  for (size_t i = extents.size(); i > 1; --i) {
    const int64_t outer = divideDown(index, extents[i - 1]);
    inner.insert(0, fmt::format("[{}]", index - outer * static_cast<int64_t>(extents[i - 1])));
    index = outer;
  }
  return fmt::format("{}[{}]{}", name, index, inner);
}

std::string NamedArray::size() const {
  if (elementBytes == 0 || bounds.bytes % elementBytes != 0) return counted(bounds.bytes, "byte");
  if (extents.size() < 2) return counted(bounds.bytes / elementBytes, "element");
  std::vector<std::string> sides;
  sides.reserve(extents.size());
  for (const uint64_t extent : extents) sides.push_back(grouped(extent));
  return join(sides, "×") + " elements";
}

NamedArray ArrayNames::ofRegion(int region) const {
  const Region& own = (*regions_)[region];
  NamedArray array{.name = own.name, .bounds = {.base = own.base, .bytes = own.bytes}};
  const CompiledKernel& kernel = job_.shownKernel();
  const std::vector<Buffer>& buffers = job_.experiment.buffers;
  const bool isBuffer = static_cast<size_t>(region) < buffers.size() && buffers[region].place != Place::Variable;
  if (isBuffer) {
    array.elementBytes = elementBytesOf(buffers[region], kernel);
    array.extents = {own.bytes / array.elementBytes};
    return array;
  }
  for (const DeclaredArray& declared : kernel.arrays) {
    const bool isDynamic = declared.extents.size() == 1 && declared.extents[0] == 0;
    if (declared.isLocal || declared.name != own.name || (declared.bytes() != own.bytes && !isDynamic)) continue;
    array.elementBytes = declared.elementBytes;
    array.extents = declared.extents;
  }
  return array;
}

/// PTX has no names for these. One is named only if it is the one local array of that size that the line mentions.
NamedArray ArrayNames::ofStackArray(const Fault& fault) const {
  const CompiledKernel& kernel = job_.shownKernel();
  const Program& program = job_.experiment.shownModule();
  std::string_view text = program.source;
  if (const auto header = program.headers.find(kernel.header); header != program.headers.end()) text = header->second;
  const auto lines = linesOf(text);
  std::vector<source::Token> tokens;
  if (fault.site.line > 0 && static_cast<size_t>(fault.site.line) <= lines.size())
    tokens = source::tokenise(lines[fault.site.line - 1]);

  std::vector<const DeclaredArray*> candidates;
  std::vector<std::string> names;
  for (const DeclaredArray& declared : kernel.arrays) {
    if (!declared.isLocal || declared.bytes() != fault.array.bytes || !source::Tokens(tokens).mentions({declared.name}))
      continue;
    candidates.push_back(&declared);
    names.push_back(declared.name);
  }
  NamedArray array{.name = "a local array", .bounds = fault.array, .isInSource = false};
  if (candidates.empty()) return array;
  array.elementBytes = candidates[0]->elementBytes;
  if (candidates.size() == 1)
    return {
        .name = names[0], .bounds = fault.array, .elementBytes = array.elementBytes, .extents = candidates[0]->extents};
  array.name = fmt::format("the local array {}", join(names, " or "));
  return array;
}

NamedArray ArrayNames::ofFault(const Fault& fault) const {
  if (fault.array.bytes == 0) return ofRegion(fault.site.region);
  if (fault.site.space == Space::Local) return ofStackArray(fault);
  return {.name = "a block from malloc", .bounds = fault.array, .isInSource = false};
}

}  // namespace warpdial
