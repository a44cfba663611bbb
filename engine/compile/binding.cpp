#include "engine/compile/binding.h"

#include <cmath>
#include <cstring>
#include <set>

#include "engine/base/error.h"
#include "engine/base/small_float.h"

namespace warpdial {
namespace {

using Kind = Parameter::Kind;

std::string signatureOf(const CompiledKernel& kernel) {
  std::vector<std::string> parts;
  parts.reserve(kernel.parameters.size());
  for (const Parameter& parameter : kernel.parameters) parts.emplace_back(trim(parameter.type + ' ' + parameter.name));
  return fmt::format("{}({})", kernel.name, join(parts, ", "));
}

std::string exampleFor(const Parameter& parameter) {
  if (parameter.kind == Kind::Aggregate) return fmt::format("--arg {}='u8[{}]:zeros'", parameter.name, parameter.bytes);
  return fmt::format("--arg {}={}", parameter.name, parameter.kind == Kind::Pointer ? "'f32[1024]'" : "1024");
}

/// Wide enough for every 64-bit integer, signed or not.
long double numberOf(const Argument& argument) {
  if (const auto* whole = std::get_if<int64_t>(&argument.value)) return static_cast<long double>(*whole);
  if (const auto* large = std::get_if<uint64_t>(&argument.value)) return static_cast<long double>(*large);
  return std::get<double>(argument.value);
}

uint64_t scalarBits(const Parameter& parameter, long double number) {
  const auto real = static_cast<double>(number);
  switch (parameter.kind) {
    case Kind::Single: return std::bit_cast<uint32_t>(static_cast<float>(real));
    case Kind::Double: return std::bit_cast<uint64_t>(real);
    case Kind::Half: return kHalf.encode(real);
    case Kind::Bfloat: return kBfloat.encode(real);
    case Kind::Aggregate:
      if (parameter.members.empty())
        fail("'{}' is a struct or an array, and is set from a buffer: {}", parameter.name, exampleFor(parameter));
      fail("'{}' is a struct; set its members, as in {}", parameter.name, exampleFor(parameter.members[0]));
    case Kind::Pointer:
      if (number != 0) fail("'{}' is a pointer, and needs a buffer: {}", parameter.name, exampleFor(parameter));
      return 0;
    default: break;
  }
  const long double half = std::ldexp(1.0L, static_cast<int>(8 * parameter.bytes) - 1);
  if (number != std::floor(number)) fail("'{}' is an integer, and cannot be {}", parameter.name, real);
  if (number < -half || number >= (parameter.kind == Kind::Signed ? half : 2 * half)) {
    fail("'{}' is a {}-bit integer, and cannot hold {:.0f}", parameter.name, 8 * parameter.bytes, number);
  }
  return number < 0 ? static_cast<uint64_t>(static_cast<int64_t>(number)) : static_cast<uint64_t>(number);
}

const Buffer& bufferFor(const Parameter& parameter, const BufferValue& value, const Experiment& experiment) {
  const Buffer& buffer = experiment.buffers[value.buffer];
  if (buffer.bytes() > parameter.bytes)
    fail("'{}' holds {}, but was given {}", parameter.name, counted(parameter.bytes, "byte"), grouped(buffer.bytes()));
  return buffer;
}

void bindParameter(const Parameter& parameter, const Argument& argument, const Experiment& experiment,
                   Binding& binding) {
  const auto* buffer = std::get_if<BufferValue>(&argument.value);
  const auto* texture = std::get_if<TextureValue>(&argument.value);
  if (buffer == nullptr && texture == nullptr) {
    const uint64_t bits = scalarBits(parameter, numberOf(argument));
    std::memcpy(&binding.scalars[parameter.offset], &bits, parameter.bytes);
    return;
  }
  if (buffer != nullptr && parameter.kind == Kind::Aggregate) {
    const Buffer& contents = bufferFor(parameter, *buffer, experiment);
    contents.initialBytes(0, std::span(binding.scalars).subspan(parameter.offset, contents.bytes()));
    return;
  }
  if (parameter.bytes != sizeof(uint64_t) || (parameter.kind != Kind::Pointer && parameter.kind != Kind::Unsigned)) {
    fail("'{}' is not a pointer, and needs a number: {}", parameter.name, exampleFor(parameter));
  }
  binding.handles.push_back({parameter.offset, buffer != nullptr ? buffer->buffer : texture->buffer,
                             texture != nullptr ? std::optional(*texture) : std::nullopt});
}

using Used = std::set<const Argument*>;

/// The whole of it, then its members, which may be left out once the whole has been given. Returns those that lack a
/// value.
std::vector<const Parameter*> bindWithMembers(const Parameter& parameter, const Argument* whole,
                                              const Experiment& experiment, Binding& binding, Used& used) {
  std::vector<const Parameter*> missing;
  binding.scalars.resize(parameter.offset + parameter.bytes);
  if (whole != nullptr) bindParameter(parameter, **used.insert(whole).first, experiment, binding);
  if (whole == nullptr && parameter.members.empty()) missing.push_back(&parameter);
  for (const Parameter& member : parameter.members) {
    const Argument* argument = experiment.findArgument(member.name);
    if (argument != nullptr) bindParameter(member, **used.insert(argument).first, experiment, binding);
    if (argument == nullptr && whole == nullptr) missing.push_back(&member);
  }
  return missing;
}

void bindSymbol(const Symbol& symbol, const Experiment& experiment, Binding& binding, Used& used) {
  const Parameter& layout = symbol.layout;
  const Argument* whole = experiment.findArgument(layout.name);
  if (used.contains(whole)) return;  // A parameter hides it.
  const auto* buffer = whole != nullptr ? std::get_if<BufferValue>(&whole->value) : nullptr;
  if (buffer != nullptr && layout.kind != Kind::Pointer) {
    bufferFor(layout, *buffer, experiment);
    binding.symbols.push_back({symbol.ptxName, buffer->buffer, {}});
    used.insert(whole);
    return;
  }
  if (whole == nullptr && std::ranges::none_of(layout.members, [&](const Parameter& member) {
        return experiment.findArgument(member.name) != nullptr;
      }))
    return;
  Binding own;
  bindWithMembers(layout, whole, experiment, own, used);
  binding.symbols.push_back({symbol.ptxName, std::nullopt, std::move(own.scalars), std::move(own.handles)});
}

std::vector<std::byte> withHandles(std::vector<std::byte> bytes, const std::vector<Binding::Handle>& handles,
                                   const Binding::ValueOf& valueOf) {
  for (const Binding::Handle& handle : handles) {
    const uint64_t value = valueOf(handle);
    std::memcpy(&bytes[handle.offset], &value, sizeof value);
  }
  return bytes;
}

}  // namespace

std::vector<std::byte> Binding::Symbol::bytes(const Experiment& experiment, const ValueOf& valueOf) const {
  if (!buffer) return withHandles(scalars, handles, valueOf);
  std::vector<std::byte> contents(experiment.buffers[*buffer].bytes());
  experiment.buffers[*buffer].initialBytes(0, contents);
  return contents;
}

std::vector<std::byte> Binding::parameterBlock(const ValueOf& valueOf) const {
  return withHandles(scalars, handles, valueOf);
}

Binding bindArguments(const Experiment& experiment, const CompiledKernel& kernel) {
  Binding binding;
  Used used;
  std::vector<std::string> missing;
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const Argument* argument = experiment.findArgument(kernel.parameters[i].name);
    if (argument == nullptr) argument = experiment.findArgument(std::to_string(i));
    for (const Parameter* lacking : bindWithMembers(kernel.parameters[i], argument, experiment, binding, used))
      missing.push_back(exampleFor(*lacking));
  }
  for (const Symbol& symbol : kernel.symbols) bindSymbol(symbol, experiment, binding, used);
  for (const Argument& argument : experiment.arguments) {
    // A buffer may exist only to back a texture or to be copied.
    const auto* value = std::get_if<BufferValue>(&argument.value);
    const auto names = [&](const auto& holder) {
      return std::ranges::count(holder.handles, value->buffer, &Binding::Handle::buffer) > 0;
    };
    const bool backs = value != nullptr && (names(binding) || std::ranges::any_of(binding.symbols, names));
    if (!used.contains(&argument) && !backs && experiment.actions.empty())
      fail("'{}' is not a parameter of {}", argument.name, signatureOf(kernel));
  }
  if (!missing.empty()) fail("{} needs more arguments, such as {}", signatureOf(kernel), join(missing, " "));
  return binding;
}

}  // namespace warpdial
