// Reads the name of an element, such as "tile[3][4]", and finds its bytes.
#include <cstring>

#include "engine/base/error.h"
#include "engine/debug/array_shape.h"
#include "engine/debug/inspection.h"

namespace warpdial::debug {
namespace {

constexpr std::string_view kVectorMembers = "xyzw";

struct ElementName {
  std::string array;
  std::vector<int64_t> indices{};
  std::optional<size_t> member{};  ///< In kVectorMembers.
};

ElementName parseElementName(std::string_view text) {
  const auto refuse = [&] { fail("'{}' is no element; write one as in out[5], tile[3][4] or points[2].x", text); };
  std::string_view rest = trim(text);
  ElementName name{.array = std::string(trim(rest.substr(0, rest.find_first_of("[."))))};
  if (name.array.empty()) refuse();
  rest = trim(rest.substr(name.array.size()));
  while (rest.starts_with('[')) {
    const size_t close = rest.find(']');
    if (close == std::string_view::npos) refuse();
    const auto index = parseInteger(trim(rest.substr(1, close - 1)));
    if (!index) fail("an index of '{}' is not a whole number", text);
    name.indices.push_back(*index);
    rest = trim(rest.substr(close + 1));
  }
  if (rest.empty()) return name;
  if (rest.size() != 2 || rest[0] != '.' || kVectorMembers.find(rest[1]) == std::string_view::npos) refuse();
  name.member = kVectorMembers.find(rest[1]);
  return name;
}

/// The start of the array. A parameter of a program's launch may point into the middle of a buffer.
WatchedElement startOf(const Stepper& stepper, const std::string& name) {
  const std::vector<Region>& regions = stepper.regions();
  const CompiledKernel& kernel = *stepper.plan().kernel;
  std::set<std::string> names;
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const auto bytes = stepper.kernelParameter(kernel.entry().parameters[i].name);
    uint64_t address = 0;
    if (kernel.parameters[i].name != name || bytes.size() != sizeof address) continue;
    std::memcpy(&address, bytes.data(), sizeof address);
    for (size_t index = 0; index < regions.size(); ++index) {
      const Region& region = regions[index];
      if (region.space == Space::Global && address - region.base < region.bytes)
        return {.region = static_cast<int>(index), .offset = static_cast<int64_t>(address - region.base)};
    }
  }
  for (size_t index = 0; index < regions.size(); ++index) {
    if (regions[index].space == Space::Local) continue;
    const std::string own = ptx::plainName(regions[index].name);
    if (own == name) return {.region = static_cast<int>(index)};
    if (own.find_first_of(" $") == std::string::npos && !own.starts_with("__")) names.insert(own);
  }
  if (names.empty()) fail("{} has no array '{}', nor any other in global or shared memory", kernel.name, name);
  fail("{} has no array '{}' in global or shared memory; it has {}", kernel.name, name,
       join({names.begin(), names.end()}, ", "));
}

/// In elements from the array's start.
int64_t flatIndexOf(const ElementName& name, const NamedArray& array) {
  if (name.indices.empty() && array.bounds.bytes > array.elementBytes)
    fail("{} is an array; name one element, as in {}[0]", name.array, name.array);
  if (name.indices.empty()) return 0;
  if (name.indices.size() == 1) return name.indices.front();
  if (name.indices.size() != array.extents.size())
    fail("{} has {}, and so cannot take {} indices", name.array, array.size(), name.indices.size());
  int64_t flat = 0;
  for (size_t axis = 0; axis < name.indices.size(); ++axis) {
    if (name.indices[axis] < 0 || std::cmp_greater_equal(name.indices[axis], array.extents[axis]))
      fail("the index {} is outside {}, which has {}", name.indices[axis], name.array, array.size());
    flat = flat * static_cast<int64_t>(array.extents[axis]) + name.indices[axis];
  }
  return flat;
}

}  // namespace

NamedElement findElement(const Stepper& stepper, std::string_view text) {
  const ElementName name = parseElementName(text);
  WatchedElement place = startOf(stepper, name.array);
  const Region& region = stepper.regions()[place.region];
  ShapedArray shape = shapesOf(stepper.plan().job(), stepper.regions())[place.region];
  const std::vector<Buffer>& buffers = stepper.plan().experiment.buffers;
  const Buffer* buffer = std::cmp_less(place.region, buffers.size()) ? &buffers[place.region] : nullptr;
  if (!shape.type && buffer != nullptr && shape.array.elementBytes % elementBytes(buffer->rule.type) == 0)
    shape.type = buffer->rule.type;
  if (shape.array.elementBytes == 0) shape.array.elementBytes = shape.type ? elementBytes(*shape.type) : 1;

  const auto stride = static_cast<int64_t>(shape.array.elementBytes);
  const int64_t index = flatIndexOf(name, shape.array);
  auto bytes = static_cast<int64_t>(region.bytes);
  if (buffer != nullptr && buffer->grows) bytes = trace::LazyBuffer::kReach;
  if (index < -place.offset / stride || index >= (bytes - place.offset) / stride)
    fail("{} is outside {}, which has {}", trim(text), name.array, shape.array.size());
  place.offset += index * stride;
  uint64_t size = shape.array.elementBytes;
  if (name.member) {
    const unsigned part = shape.type ? elementBytes(*shape.type) : 0;
    if (part == 0 || part == size || (*name.member + 1) * part > size)
      fail("an element of {} has no member {}", name.array, kVectorMembers[*name.member]);
    place.offset += static_cast<int64_t>(*name.member * part);
    size = part;
  }
  if (size > sizeof(ElementWrite::after))
    fail("an element of {} has {} bytes, over the limit of {} that can be followed", name.array, size,
         sizeof(ElementWrite::after));
  place.bytes = static_cast<unsigned>(size);
  return {.place = place, .space = region.space, .type = shape.type};
}

}  // namespace warpdial::debug
