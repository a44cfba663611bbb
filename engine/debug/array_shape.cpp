#include "engine/debug/array_shape.h"

#include <fmt/core.h>
#include "engine/debug/arithmetic.h"

namespace warpdial::debug {
namespace {

std::optional<ElementType> typeOfBuffer(const Buffer& buffer, const CompiledKernel& kernel) {
  for (const Parameter& parameter : kernel.parameters) {
    for (const Parameter& leaf : parameter.leaves()) {
      if (leaf.name == buffer.name && leaf.kind == Parameter::Kind::Pointer && leaf.holdsNumbers) return leaf.element;
    }
  }
  return buffer.rule.type;
}

bool isBuffer(Job job, size_t region) {
  return region < job.experiment.buffers.size() && job.experiment.buffers[region].place != Place::Variable;
}

std::optional<ElementType> typeInSource(Job job, size_t region, const NamedArray& array) {
  if (isBuffer(job, region)) return typeOfBuffer(job.experiment.buffers[region], job.shownKernel());
  for (const DeclaredArray& declared : job.shownKernel().arrays) {
    if (!declared.isLocal && declared.name == array.name && declared.elementBytes == array.elementBytes)
      return declared.number;
  }
  return std::nullopt;
}

/// The type of the variable that is the region, or of the array that a parameter of its name points to.
const ptx::DataType* typeInDebugInfo(const CompiledKernel& kernel, const Region& region, bool isArgument) {
  const auto isRegion = [&](const ptx::SourceVariable& variable) {
    const ptx::DataType& type = *variable.type;
    if (isArgument)
      return variable.isParameter && variable.name == region.name && type.kind == ptx::DataType::Kind::Pointer;
    return variable.storage.kind == ptx::Storage::Kind::Memory &&
           variable.isShared == (region.space == Space::Shared) && (type.bytes == region.bytes || type.bytes == 0) &&
           ptx::plainName(variable.storage.name) == region.name;
  };
  const auto& globals = kernel.debugInfo->globals;
  if (const auto found = std::ranges::find_if(globals, isRegion); found != globals.end()) return found->type;
  for (const auto& [name, function] : kernel.debugInfo->functions) {
    for (const ptx::Scope& scope : function.scopes) {
      if (isArgument && (name != kernel.entryName || &scope != function.scopes.data())) continue;
      if (const auto found = std::ranges::find_if(scope.variables, isRegion); found != scope.variables.end())
        return found->type;
    }
  }
  return nullptr;
}

void reshape(ShapedArray& shape, const ptx::DataType& whole, const CompiledKernel& kernel, bool isArgument) {
  std::vector<uint64_t> extents;
  const ptx::DataType* element = &whole;
  if (isArgument) {
    extents.push_back(0);
    element = whole.target;
  }
  for (; element->kind == ptx::DataType::Kind::Array; element = element->target) extents.push_back(element->count);
  if (element->bytes == 0) return;
  if (!extents.empty() && extents[0] == 0 && whole.target->bytes != 0)
    extents[0] = shape.array.bounds.bytes / whole.target->bytes;
  shape.array.elementBytes = element->bytes;
  shape.array.extents = std::move(extents);
  shape.type = elementTypeOf(*element);
  shape.layout = {kernel.debugInfo, element};
}

class NoMemory : public ThreadMemory {
 public:
  std::optional<Absence> read(uint64_t /*address*/, std::span<std::byte> /*out*/) const override {
    return Absence::NotKept;
  }
  std::string nameOf(uint64_t /*address*/) const override { return {}; }
};

void dropNames(Value& value) {
  auto* parts = std::get_if<Value::Parts>(&value.held);
  if (parts == nullptr) return;
  parts->names.clear();
  for (Value& part : parts->values) dropNames(part);
}

}  // namespace

std::string ShapedArray::elementText(std::span<const std::byte> bytes) const {
  if (type && bytes.size() >= elementBytes(*type)) return formatElement(*type, bytes.data());
  if (layout && bytes.size() >= layout->bytes) {
    constexpr uint64_t kMostNumbers = 16;
    Value value =
        valueOf({.type = layout.get(), .place = Object::Place::Bytes, .bytes = bytes}, NoMemory(), kMostNumbers);
    dropNames(value);
    return value.text();
  }
  std::string text = "0x";
  for (size_t i = std::min<size_t>(bytes.size(), std::max<uint64_t>(array.elementBytes, 1)); i-- > 0;)
    text += fmt::format("{:02x}", static_cast<unsigned>(bytes[i]));
  return text;
}

std::vector<ShapedArray> shapesOf(Job job, const std::vector<Region>& regions) {
  const ArrayNames names(job, regions);
  std::vector<ShapedArray> shapes;
  shapes.reserve(regions.size());
  for (size_t region = 0; region < regions.size(); ++region) {
    ShapedArray shape{.array = names.ofRegion(static_cast<int>(region))};
    shape.type = typeInSource(job, region, shape.array);
    if (shape.type && elementBytes(*shape.type) != shape.array.elementBytes) shape.type.reset();
    const CompiledKernel& kernel = job.shownKernel();
    if (const ptx::DataType* type =
            kernel.debugInfo ? typeInDebugInfo(kernel, regions[region], isBuffer(job, region)) : nullptr)
      reshape(shape, *type, kernel, isBuffer(job, region));
    shapes.push_back(std::move(shape));
  }
  return shapes;
}

}  // namespace warpdial::debug
