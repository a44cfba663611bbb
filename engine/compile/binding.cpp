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

void bindParameter(const Parameter& parameter, const Argument& argument, Binding& binding) {
  const auto* buffer = std::get_if<BufferValue>(&argument.value);
  const auto* texture = std::get_if<TextureValue>(&argument.value);
  if (buffer == nullptr && texture == nullptr) {
    const uint64_t bits = scalarBits(parameter, numberOf(argument));
    std::memcpy(&binding.scalars[parameter.offset], &bits, parameter.bytes);
    return;
  }
  if (parameter.bytes != sizeof(uint64_t) || (parameter.kind != Kind::Pointer && parameter.kind != Kind::Unsigned)) {
    fail("'{}' is not a pointer, and needs a number: {}", parameter.name, exampleFor(parameter));
  }
  binding.handles.push_back({parameter.offset, buffer != nullptr ? buffer->buffer : texture->buffer,
                             texture != nullptr ? std::optional(*texture) : std::nullopt});
}

void bindSymbol(const Experiment& experiment, const CompiledKernel& kernel, const Argument& argument,
                Binding& binding) {
  for (const ptx::Variable& variable : kernel.module.variables) {
    if (variable.space == ptx::StateSpace::Shared || ptx::plainName(variable.name) != argument.name) continue;
    const auto* value = std::get_if<BufferValue>(&argument.value);
    if (value == nullptr) fail("'{0}' is a variable, and is set from a buffer: --arg {0}='f32[1]:ones'", argument.name);
    const uint64_t bytes = experiment.buffers[value->buffer].bytes();
    if (bytes > variable.bytes) {
      fail("'{}' holds {}, but was given {}", argument.name, counted(variable.bytes, "byte"), grouped(bytes));
    }
    binding.symbols.push_back({variable.name, value->buffer});
    return;
  }
  // A buffer may exist only to back a texture.
  const auto* value = std::get_if<BufferValue>(&argument.value);
  if (value != nullptr && std::ranges::count(binding.handles, value->buffer, &Binding::Handle::buffer) > 0) return;
  fail("'{}' is not a parameter of {}", argument.name, signatureOf(kernel));
}

}  // namespace

std::vector<std::byte> Binding::parameterBlock(const std::function<uint64_t(const Handle&)>& valueOf) const {
  std::vector<std::byte> block = scalars;
  for (const Handle& handle : handles) {
    const uint64_t value = valueOf(handle);
    std::memcpy(&block[handle.offset], &value, sizeof value);
  }
  return block;
}

Binding bindArguments(const Experiment& experiment, const CompiledKernel& kernel) {
  Binding binding;
  std::set<const Argument*> used;
  std::vector<std::string> missing;
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    if (parameter.kind == Kind::Aggregate) {
      fail("'{}' is a struct ({}); only pointers and numbers can be passed", parameter.name, parameter.type);
    }
    binding.scalars.resize(parameter.offset + parameter.bytes);
    const Argument* argument = experiment.findArgument(parameter.name);
    if (argument == nullptr) argument = experiment.findArgument(std::to_string(i));
    if (argument == nullptr) {
      missing.push_back(exampleFor(parameter));
    } else {
      bindParameter(parameter, *argument, binding);
      used.insert(argument);
    }
  }
  for (const Argument& argument : experiment.arguments) {
    // With copies, a buffer need not be the kernel's.
    if (!used.contains(&argument) && experiment.actions.empty()) bindSymbol(experiment, kernel, argument, binding);
  }
  if (!missing.empty()) fail("{} needs more arguments, such as {}", signatureOf(kernel), join(missing, " "));
  return binding;
}

}  // namespace warpdial
