#include "engine/debug/thread_data.h"

#include <fmt/core.h>
#include "engine/trace/cluster_memory.h"

namespace warpdial::debug {
namespace {

using ptx::Storage;

Object withoutValue(const ptx::DataType& type, Absence why) {
  return {.type = &type, .place = Object::Place::Nowhere, .absence = why};
}

/// How far outside the region an address is. Its end counts as just outside.
uint64_t distanceTo(const Region& region, uint64_t address) {
  if (address < region.base) return 2 * (region.base - address);
  if (address - region.base < region.bytes) return 0;
  return 2 * (address - region.base - region.bytes) + 1;
}

std::string pointerText(const NamedArray& array, uint64_t address) {
  if (array.elementBytes == 0 || !array.isInSource) return array.at(address);
  const uint64_t into = (address - array.bounds.base) % array.elementBytes;
  if (into == 0 || address < array.bounds.base) return '&' + array.at(address);
  return fmt::format("&{} + {}", array.at(address), counted(into, "byte"));
}

NamedArray asNamedArray(const ptx::SourceVariable& variable, uint64_t base) {
  NamedArray array{.name = variable.name, .bounds = {.base = base, .bytes = variable.type->bytes}};
  const ptx::DataType* element = variable.type;
  for (; element->kind == ptx::DataType::Kind::Array; element = element->target)
    array.extents.push_back(element->count);
  array.elementBytes = element->bytes;
  return array;
}

}  // namespace

std::optional<Absence> ThreadData::read(uint64_t address, std::span<std::byte> out) const {
  const Stepper::Read result = stepper_->readThrough(address, thread_, out);
  if (result == Stepper::Read::Unwritten) return Absence::NotYetSet;
  if (result == Stepper::Read::OutOfBounds) return Absence::OutOfBounds;
  return std::nullopt;
}

std::string ThreadData::nameOf(uint64_t address) const {
  trace::Location location = trace::fromGeneric(address);
  if (location.space == Space::Local) return nameOnStack(location.address);
  std::string owner;
  if (location.space == Space::Shared) {
    const ClusterAddress at = trace::clusterAddressOf(address);
    location.address = at.address;
    if (at.rank != stepper_->rank()) owner = " of rank " + std::to_string(at.rank);
  }
  const std::vector<Region>& regions = stepper_->regions();
  // The tracer's own buffers lie far apart, so a pointer well outside one still belongs to it.
  const bool areFarApart = location.space == Space::Global && !stepper_->plan().experiment.keepsAddresses;
  uint64_t least = areFarApart ? trace::LazyBuffer::kReach : 2;
  const NamedArray* nearest = nullptr;
  for (size_t i = 0; i < regions.size(); ++i) {
    const uint64_t distance = distanceTo(regions[i], location.address);
    if (regions[i].space != location.space || distance >= least) continue;
    least = distance;
    nearest = &(*arrays_)[i].array;
  }
  if (nearest == nullptr) return {};
  return pointerText(*nearest, location.address) + owner;
}

std::string ThreadData::nameOnStack(uint64_t address) const {
  const auto& info = stepper_->plan().kernel->debugInfo;
  if (!info) return {};
  for (const CallFrame& frame : stepper_->framesOf(thread_)) {
    const auto function = info->functions.find(frame.function->name);
    if (function == info->functions.end()) continue;
    for (const ptx::Scope& scope : function->second.scopes) {
      for (const ptx::SourceVariable& variable : scope.variables) {
        const auto stack = variable.isOnStack ? stepper_->locate(frame, variable.storage.name) : std::nullopt;
        const uint64_t base = stack ? stack->address + variable.storage.offset : 0;
        if (stack && address - base < variable.type->bytes) return pointerText(asNamedArray(variable, base), address);
      }
    }
  }
  return "a place on the stack";
}

Object ThreadData::inMemory(const ptx::DataType& type, const std::string& symbol, uint64_t offset) const {
  if (const auto bytes = stepper_->kernelParameter(symbol); !bytes.empty())
    return {.type = &type, .place = Object::Place::Bytes, .bits = offset, .bytes = bytes};
  const CallFrame frame = place_ ? place_->frame : CallFrame{.function = &stepper_->plan().kernel->entry()};
  const auto location = stepper_->locate(frame, symbol);
  if (!location) return withoutValue(type, Absence::NotKept);
  uint64_t address = trace::windowOf(location->space) + location->address + offset;
  if (location->space == Space::Shared) address += uint64_t{stepper_->rank()} << trace::kRankShift;
  uint64_t bytes = type.bytes;
  if (bytes == 0 && location->space == Space::Shared) bytes = stepper_->plan().launch().sharedBytes;
  return {.type = &type, .place = Object::Place::Memory, .bits = address, .bounds = {.base = address, .bytes = bytes}};
}

/// At a function's start its parameters are yet to be copied to their variables. One that is `__grid_constant__` never
/// is.
std::optional<Object> ThreadData::asPassed(const ptx::SourceVariable& parameter, const CodePlace& place) const {
  const bool isAtStart = place.frame.instruction < place.function->prologueEnd;
  const bool isNeverCopied = place.frame.function->isEntry && parameter.storage.kind == Storage::Kind::None;
  if (!isAtStart && !isNeverCopied) return std::nullopt;
  const std::vector<ptx::Variable>& passed = place.frame.function->parameters;
  size_t count = 0;
  std::optional<size_t> position;
  for (const ptx::SourceVariable& variable : place.function->scopes.front().variables) {
    if (&variable == &parameter) position = count;
    if (variable.isParameter) ++count;
  }
  if (!position) return std::nullopt;
  if (count != passed.size() || passed[*position].bytes < parameter.type->bytes)
    return withoutValue(*parameter.type, Absence::NotKept);
  return inMemory(*parameter.type, passed[*position].name, 0);
}

Object ThreadData::objectOf(const ptx::SourceVariable& variable) const {
  const ptx::DataType& type = *variable.type;
  const Storage& storage = variable.storage;
  if (variable.isParameter && place_) {
    if (const auto passed = asPassed(variable, *place_)) return *passed;
  }
  if (storage.kind == Storage::Kind::Memory) return inMemory(type, storage.name, storage.offset);
  if (storage.kind == Storage::Kind::Constant)
    return {.type = &type, .place = Object::Place::Bytes, .bytes = storage.bytes};
  if (storage.kind != Storage::Kind::Register || !place_) return withoutValue(type, Absence::NotKept);
  const auto read = [&](const std::string& name) { return stepper_->readRegister(thread_, place_->frame, name); };
  const auto bits = read(storage.name);
  if (!bits || (!storage.flag.empty() && read(storage.flag) != 1U)) return withoutValue(type, Absence::NotYetSet);
  return Object::scalar(type, *bits);
}

}  // namespace warpdial::debug
