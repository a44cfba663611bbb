#include "engine/debug/array_shape.h"

#include <fmt/core.h>
#include "engine/debug/arithmetic.h"
#include "engine/debug/reinterpreted.h"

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

/// The variable that is the region, or the parameter of its name that points to it.
const ptx::SourceVariable* variableOf(const CompiledKernel& kernel, const Region& region, bool isArgument) {
  const auto isRegion = [&](const ptx::SourceVariable& variable) {
    const ptx::DataType& type = *variable.type;
    if (isArgument)
      return variable.isParameter && variable.name == region.name && type.kind == ptx::DataType::Kind::Pointer;
    return variable.storage.kind == ptx::Storage::Kind::Memory &&
           variable.isShared == (region.space == Space::Shared) && (type.bytes == region.bytes || type.bytes == 0) &&
           ptx::plainName(variable.storage.name) == region.name;
  };
  const auto& globals = kernel.debugInfo->globals;
  if (const auto found = std::ranges::find_if(globals, isRegion); found != globals.end()) return &*found;
  for (const auto& [name, function] : kernel.debugInfo->functions) {
    for (const ptx::Scope& scope : function.scopes) {
      if (isArgument && (name != kernel.entryName || &scope != function.scopes.data())) continue;
      if (const auto found = std::ranges::find_if(scope.variables, isRegion); found != scope.variables.end())
        return &*found;
    }
  }
  return nullptr;
}

/// A pool of bytes, or one that a helper hands out, holds what its users point to. Null for any other variable.
const ptx::SourceVariable* pointerIntoPool(const ptx::SourceVariable& variable, const CompiledKernel& kernel) {
  if (!variable.isShared || variable.type->kind != ptx::DataType::Kind::Array) return nullptr;
  if (variable.type->target->bytes != 1 && !variable.name.starts_with("__")) return nullptr;
  return pointerInto(kernel, variable.storage.name);
}

/// The one type of all the numbers in it, if there is one.
const ptx::DataType* onlyNumberIn(const ptx::DataType& type, int depth) {
  constexpr int kDeepest = 12;
  if (type.isNumber()) return &type;
  if (depth == kDeepest || type.isScalar()) return nullptr;
  if (type.target != nullptr) return onlyNumberIn(*type.target, depth + 1);
  const ptx::DataType* only = nullptr;
  for (const ptx::DataType::Member& member : type.members) {
    const ptx::DataType* own = onlyNumberIn(*member.type, depth + 1);
    if (own == nullptr || (only != nullptr && own != only)) return nullptr;
    only = own;
  }
  return only;
}

void reshape(ShapedArray& shape, const ptx::SourceVariable& variable, const CompiledKernel& kernel) {
  constexpr uint64_t kLargestCell = 32;
  const uint64_t bytes = shape.array.bounds.bytes;
  // What the whole region is an array of, where the variable's type does not say how long that is.
  const ptx::DataType* row = nullptr;
  if (variable.isParameter || variable.type->bytes == 0) row = variable.type->target;
  if (const ptx::SourceVariable* pointer = pointerIntoPool(variable, kernel)) {
    row = pointer->type->target;
    if (variable.name.starts_with("__")) shape.array.name = pointer->name;
    // `pool[3]` would be a byte.
    shape.array.isInSource = shape.array.name == pointer->name;
  }
  const ptx::DataType* element = row != nullptr ? row : variable.type;
  if (element->bytes == 0) return;
  std::vector<uint64_t> extents;
  if (row != nullptr) extents.push_back(bytes / row->bytes);
  for (; element->kind == ptx::DataType::Kind::Array; element = element->target) extents.push_back(element->count);
  // One large struct, such as CUB's storage, is shown as its numbers or its words.
  if (extents.empty() && element->bytes > kLargestCell) {
    const ptx::DataType* number = onlyNumberIn(*element, 0);
    shape.array.elementBytes = number != nullptr ? number->bytes : sizeof(uint32_t);
    shape.array.extents = {bytes / shape.array.elementBytes};
    shape.array.isInSource = false;
    shape.type = number != nullptr ? elementTypeOf(*number) : std::nullopt;
    return;
  }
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
    if (kernel.debugInfo) {
      if (const ptx::SourceVariable* variable = variableOf(kernel, regions[region], isBuffer(job, region)))
        reshape(shape, *variable, kernel);
      if (shape.array.name.find('$') != std::string::npos) {
        shape.array.name = "a constant of the compiler's";
        shape.array.isInSource = false;
      }
    }
    shapes.push_back(std::move(shape));
  }
  return shapes;
}

}  // namespace warpdial::debug
