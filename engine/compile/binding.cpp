#include "engine/compile/binding.h"

#include <cmath>
#include <cstring>
#include <set>

#include "engine/base/error.h"
#include "engine/base/small_float.h"
#include "engine/experiment/tensor_map_argument.h"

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
  if (parameter.isTensorMap)
    return fmt::format("--arg {}='tensormap(BUFFER, dims=[256, 256], box=[64, 128], swizzle=128)'", parameter.name);
  if (parameter.kind == Kind::Aggregate) return fmt::format("--arg {}='u8[{}]:zeros'", parameter.name, parameter.bytes);
  if (parameter.kind == Kind::Pointer) return fmt::format("--arg {}='f32[1024]'", parameter.name);
  return fmt::format("--arg {}=1024", parameter.name);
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
      if (parameter.isTensorMap) fail("'{}' is a tensor map: {}", parameter.name, exampleFor(parameter));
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
  const long double limit = parameter.kind == Kind::Signed ? half : 2 * half;
  if (number < -half || number >= limit) {
    fail("'{}' is a {}-bit integer, and cannot hold {:.0f}", parameter.name, 8 * parameter.bytes, number);
  }
  if (number < 0) return static_cast<uint64_t>(static_cast<int64_t>(number));
  return static_cast<uint64_t>(number);
}

const Buffer& bufferFor(const Parameter& parameter, const BufferValue& value, const Experiment& experiment) {
  const Buffer& buffer = experiment.buffers[value.buffer];
  if (buffer.bytes() > parameter.bytes)
    fail("'{}' holds {}, but was given {}", parameter.name, counted(parameter.bytes, "byte"), grouped(buffer.bytes()));
  return buffer;
}

/// Puts the buffer's contents, with the pointers among them, at that offset.
void bindContents(const Buffer& contents, uint64_t offset, ArgumentBytes& bound) {
  contents.initialBytes(0, std::span(bound.bytes).subspan(offset, contents.bytes()));
  for (const Pointer& pointer : contents.pointers) bound.pointers.emplace_back(pointer).at += offset;
}

void bindParameter(const Parameter& parameter, const Argument& argument, const Experiment& experiment,
                   ArgumentBytes& bound) {
  const auto* buffer = std::get_if<BufferValue>(&argument.value);
  const auto* texture = std::get_if<TextureValue>(&argument.value);
  if (buffer == nullptr && texture == nullptr) {
    const uint64_t bits = scalarBits(parameter, numberOf(argument));
    std::memcpy(&bound.bytes[parameter.offset], &bits, parameter.bytes);
    return;
  }
  if (buffer != nullptr && parameter.kind == Kind::Aggregate) {
    bindContents(bufferFor(parameter, *buffer, experiment), parameter.offset, bound);
    return;
  }
  if (parameter.bytes != sizeof(uint64_t) || (parameter.kind != Kind::Pointer && parameter.kind != Kind::Unsigned)) {
    fail("'{}' is not a pointer, and needs a number: {}", parameter.name, exampleFor(parameter));
  }
  if (buffer != nullptr) {
    bound.pointers.push_back({.at = parameter.offset, .target = {.buffer = buffer->buffer}});
  } else {
    bound.pointers.push_back({.at = parameter.offset, .target = {.buffer = texture->buffer}, .texture = *texture});
  }
}

class Binder {
 public:
  Binder(const Experiment& experiment, const LaunchStep& step, const CompiledKernel& kernel)
      : experiment_(experiment), step_(step), kernel_(kernel) {}

  Binding run() {
    std::vector<std::string> missing;
    for (size_t i = 0; i < kernel_.parameters.size(); ++i) {
      const Argument* argument = step_.findArgument(kernel_.parameters[i].name);
      if (argument == nullptr) argument = step_.findArgument(std::to_string(i));
      for (const Parameter* lacking : bindWithMembers(kernel_.parameters[i], argument, binding_.parameters))
        missing.push_back(exampleFor(*lacking));
    }
    for (const Symbol& symbol : kernel_.symbols) bindVariable(symbol);
    // A pipeline has arguments that are there for its copies, and a ladder for its other rungs.
    const bool takesAll = !experiment_.timesAllSteps && !experiment_.form;
    for (const Argument& argument : step_.namedArguments()) {
      if (takesAll && !used_.contains(&argument) && !isPointedTo(argument))
        fail("'{}' is not a parameter of {}", argument.name, signatureOf(kernel_));
    }
    if (!missing.empty()) fail("{} needs more arguments, such as {}", signatureOf(kernel_), join(missing, " "));
    return std::move(binding_);
  }

 private:
  /// Binds the whole parameter and then its members, which may be left out once the whole has been given. Returns
  /// those that lack a value.
  std::vector<const Parameter*> bindWithMembers(const Parameter& parameter, const Argument* whole,
                                                ArgumentBytes& bound) {
    std::vector<const Parameter*> missing;
    bound.bytes.resize(parameter.offset + parameter.bytes);
    if (whole != nullptr) bind(parameter, *whole, bound);
    if (whole == nullptr && parameter.members.empty()) missing.push_back(&parameter);
    for (const Parameter& member : parameter.members) {
      const Argument* argument = step_.findArgument(member.name);
      if (argument != nullptr) bind(member, *argument, bound);
      if (argument == nullptr && whole == nullptr) missing.push_back(&member);
    }
    return missing;
  }

  void bind(const Parameter& parameter, const Argument& argument, ArgumentBytes& bound) {
    used_.insert(&argument);
    bindParameter(parameter, argument, experiment_, bound);
  }

  void bindVariable(const Symbol& symbol) {
    const Parameter& layout = symbol.layout;
    const Argument* whole = step_.findArgument(layout.name);
    if (used_.contains(whole)) return;  // A parameter hides it.
    const auto isGiven = [&](const Parameter& member) { return step_.findArgument(member.name) != nullptr; };
    if (whole == nullptr && std::ranges::none_of(layout.members, isGiven)) return;

    ArgumentBytes value;
    const BufferValue* buffer = nullptr;
    if (whole != nullptr) buffer = std::get_if<BufferValue>(&whole->value);
    if (buffer != nullptr && layout.kind != Kind::Pointer) {
      const Buffer& contents = bufferFor(layout, *buffer, experiment_);
      value.bytes.resize(contents.bytes());
      bindContents(contents, 0, value);
      used_.insert(whole);
    } else {
      bindWithMembers(layout, whole, value);
    }
    binding_.variables.push_back({.name = symbol.ptxName, .value = std::move(value)});
  }

  /// Whether it is the buffer of a texture or of a tensor map.
  bool isPointedTo(const Argument& argument) const {
    const auto* value = std::get_if<BufferValue>(&argument.value);
    if (value == nullptr) return false;
    const auto leadsThere = [&](const Pointer& pointer) { return pointer.target.buffer == value->buffer; };
    const auto holdsOne = [&](const Binding::Variable& variable) {
      return std::ranges::any_of(variable.value.pointers, leadsThere);
    };
    const auto mapsIt = [&](const Buffer& buffer) {
      return &buffer != &experiment_.buffers[value->buffer] && tensorMapIn(buffer) &&
             leadsThere(buffer.pointers.front());
    };
    return std::ranges::any_of(binding_.parameters.pointers, leadsThere) ||
           std::ranges::any_of(experiment_.buffers, mapsIt) || std::ranges::any_of(binding_.variables, holdsOne);
  }

  const Experiment& experiment_;
  const LaunchStep& step_;
  const CompiledKernel& kernel_;
  Binding binding_;
  std::set<const Argument*> used_;
};

}  // namespace

Binding bindLaunch(const Experiment& experiment, const LaunchStep& step, const CompiledKernel& kernel) {
  const auto* recorded = std::get_if<ArgumentBytes>(&step.arguments);
  if (recorded == nullptr) return Binder(experiment, step, kernel).run();
  if (!kernel.parameters.empty()) {
    const uint64_t wanted = kernel.parameters.back().offset + kernel.parameters.back().bytes;
    if (recorded->bytes.size() != wanted)
      fail("{} takes {} of arguments, but the launch has {}", signatureOf(kernel), counted(wanted, "byte"),
           grouped(recorded->bytes.size()));
  }
  return {.parameters = *recorded};
}

}  // namespace warpdial
