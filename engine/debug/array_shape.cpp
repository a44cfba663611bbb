#include "engine/debug/array_shape.h"

#include <fmt/core.h>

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

std::optional<ElementType> typeInSource(Job job, size_t region, const NamedArray& array) {
  const std::vector<Buffer>& buffers = job.experiment.buffers;
  if (region < buffers.size() && buffers[region].place != Place::Variable)
    return typeOfBuffer(buffers[region], job.shownKernel());
  for (const DeclaredArray& declared : job.shownKernel().arrays) {
    if (!declared.isLocal && declared.name == array.name && declared.elementBytes == array.elementBytes)
      return declared.number;
  }
  return std::nullopt;
}

}  // namespace

std::string ShapedArray::elementText(std::span<const std::byte> bytes) const {
  if (type && bytes.size() >= elementBytes(*type)) return formatElement(*type, bytes.data());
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
    shapes.push_back(std::move(shape));
  }
  return shapes;
}

}  // namespace warpdial::debug
