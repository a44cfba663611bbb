// Reads the name of an element, such as "tile[3][4]", and finds its bytes.
#include <cstring>

#include "engine/base/error.h"
#include "engine/debug/inspection.h"
#include "engine/debug/objects.h"
#include "engine/trace/lanewise.h"

namespace warpdial::debug {
namespace {

/// An index, or the name of a member.
using Selector = std::variant<int64_t, std::string>;

struct ElementName {
  std::string array;
  std::vector<int64_t> indices{};
  std::vector<Selector> within{};  ///< From the first member on.
};

ElementName parseElementName(std::string_view text) {
  const auto refuse = [&] { fail("'{}' is no element; write one as in out[5], tile[3][4] or points[2].x", text); };
  std::string_view rest = trim(text);
  const auto take = [&](size_t count) {
    const std::string_view taken = trim(rest.substr(0, count));
    rest = trim(rest.substr(std::min(count, rest.size())));
    if (taken.empty()) refuse();
    return std::string(taken);
  };
  ElementName name{.array = take(rest.find_first_of("[."))};
  while (!rest.empty()) {
    const std::string opening = take(1);
    if (opening == ".") {
      name.within.emplace_back(take(rest.find_first_of("[.")));
      continue;
    }
    if (opening != "[") refuse();
    const auto index = parseInteger(take(rest.find(']')));
    if (!index) fail("an index of '{}' is not a whole number", text);
    take(1);
    if (name.within.empty()) {
      name.indices.push_back(*index);
    } else {
      name.within.emplace_back(*index);
    }
  }
  return name;
}

/// Its `bits` are its offset in the element.
Object partOf(const Object& whole, const Selector& selector, std::string_view text) {
  if (const auto* name = std::get_if<std::string>(&selector)) {
    std::optional<Object> member;
    if (whole.type != nullptr && whole.type->kind == ptx::DataType::Kind::Struct) member = memberOf(whole, *name);
    if (!member) fail("'{}' names a member {} that is not there", text, *name);
    if (member->bitField != nullptr) fail("{} is a bit-field; name the struct that holds it", *name);
    return *member;
  }
  const auto index = static_cast<uint64_t>(std::get<int64_t>(selector));
  if (whole.type->kind != ptx::DataType::Kind::Array || index >= whole.type->count)
    fail("'{}' has an index that is outside its array", text);
  return whole.part(*whole.type->target, index * whole.type->target->bytes);
}

/// A pointer in an element is shown as a number.
class UnreadMemory : public ThreadMemory {
 public:
  std::optional<Absence> read(uint64_t /*address*/, std::span<std::byte> /*out*/) const override {
    return Absence::NotKept;
  }
  std::string nameOf(uint64_t /*address*/) const override { return {}; }
};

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
  if (shape.array.elementBytes == 0) shape.array.elementBytes = shape.type ? elementBytes(*shape.type) : 1;

  const uint64_t row = stepper.plan().experiment.rowElements;
  if (buffer != nullptr && row != 0 && shape.array.extents.size() == 1)
    shape.array.extents = {shape.array.extents[0] / row, row};

  const auto stride = static_cast<int64_t>(shape.array.elementBytes);
  const int64_t index = flatIndexOf(name, shape.array);
  auto bytes = static_cast<int64_t>(region.bytes);
  if (buffer != nullptr && buffer->grows) bytes = trace::LazyBuffer::kReach;
  if (index < -place.offset / stride || index >= (bytes - place.offset) / stride)
    fail("{} is outside {}, which has {}", trim(text), name.array, shape.array.size());
  place.offset += index * stride;
  Object part{.type = shape.layout.get(), .place = Object::Place::Bytes};
  for (const Selector& selector : name.within) part = partOf(part, selector, text);
  place.offset += static_cast<int64_t>(part.bits);
  const uint64_t size = part.type != nullptr ? part.type->bytes : shape.array.elementBytes;
  if (size > sizeof(ElementWrite::after))
    fail("{} has {} bytes, over the limit of {}; name one of its members", trim(text), size,
         sizeof(ElementWrite::after));
  place.bytes = static_cast<unsigned>(size);
  return {.place = place, .space = region.space, .type = shape.type, .layout = {shape.layout, part.type}};
}

Value NamedElement::valueIn(std::span<const std::byte> bytes) const {
  if (layout)
    return valueOf({.type = layout.get(), .place = Object::Place::Bytes, .bytes = bytes}, UnreadMemory(), bytes.size());
  if (type == ElementType::F32) return {.held = static_cast<float>(elementValue(*type, bytes.data()))};
  if (type && *type >= ElementType::F16) return {.held = elementValue(*type, bytes.data())};
  uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), std::min<size_t>(place.bytes, sizeof bits));
  if (type && *type >= ElementType::I8) return {.held = static_cast<int64_t>(trace::extend(bits, place.bytes, true))};
  return {.held = bits};
}

}  // namespace warpdial::debug
