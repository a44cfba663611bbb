#include "engine/plan/recorded_arguments.h"

#include "engine/base/error.h"
#include "engine/compile/binding.h"

namespace warpdial {
namespace {

/// A parameter by its name or its position, or a member of one.
const Parameter* findParameter(const CompiledKernel& kernel, const std::string& name) {
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    if (parameter.name == name || std::to_string(i) == name) return &parameter;
    const auto member = std::ranges::find(parameter.members, name, &Parameter::name);
    if (member != parameter.members.end()) return &*member;
  }
  return nullptr;
}

bool holdsByte(const Parameter& parameter, uint64_t at) {
  return at >= parameter.offset && at - parameter.offset < parameter.bytes;
}

}  // namespace

std::string describeSignature(const CompiledKernel& kernel) {
  std::vector<std::string> parts;
  parts.reserve(kernel.parameters.size());
  for (const Parameter& parameter : kernel.parameters) parts.emplace_back(trim(parameter.type + ' ' + parameter.name));
  return fmt::format("{}({})", kernel.name, join(parts, ", "));
}

void copyArgument(const ArgumentBytes& from, const Parameter& source, ArgumentBytes& to, const Parameter& target) {
  std::ranges::copy(std::span(from.bytes).subspan(source.offset, source.bytes),
                    std::span(to.bytes).subspan(target.offset).begin());
  std::erase_if(to.pointers, [&](const Pointer& pointer) { return holdsByte(target, pointer.at); });
  for (Pointer pointer : from.pointers) {
    if (!holdsByte(source, pointer.at) || !holdsByte(source, pointer.at + sizeof(uint64_t) - 1)) continue;
    pointer.at = pointer.at - source.offset + target.offset;
    to.pointers.push_back(pointer);
  }
}

void bindRecordedArguments(Experiment& experiment, const Experiment& recorded, const CompiledKernel& kernel) {
  ArgumentBytes bound = bindLaunch(recorded, recorded.shown(), kernel).parameters;
  for (const Argument& argument : experiment.shown().namedArguments()) {
    const Parameter* parameter = findParameter(kernel, argument.name);
    if (parameter == nullptr) {
      // A buffer may have replaced a variable, or one that only a pointer leads to.
      const auto* buffer = std::get_if<BufferValue>(&argument.value);
      if (buffer != nullptr && buffer->buffer < recorded.buffers.size()) continue;
      fail("'{}' is not a parameter of {}", argument.name, describeSignature(kernel));
    }
    CompiledKernel alone;
    alone.parameters = {*parameter};
    const LaunchStep step{.arguments = NamedArguments{{.name = parameter->name, .value = argument.value}}};
    copyArgument(bindLaunch(experiment, step, alone).parameters, *parameter, bound, *parameter);
  }
  experiment.shown().arguments = std::move(bound);
}

void matchVariables(std::vector<Buffer>& buffers, const CompiledKernel& kernel) {
  const auto isTaken = [&](const Symbol& symbol) {
    return std::ranges::any_of(buffers, [&](const Buffer& buffer) {
      return buffer.place == Place::Variable && buffer.name == symbol.ptxName;
    });
  };
  for (Buffer& buffer : buffers) {
    if (buffer.place != Place::Variable || std::ranges::count(kernel.symbols, buffer.name, &Symbol::ptxName) > 0)
      continue;
    const std::string plain = ptx::plainName(buffer.name);
    const auto symbol = std::ranges::find_if(
        kernel.symbols, [&](const Symbol& one) { return ptx::plainName(one.ptxName) == plain && !isTaken(one); });
    if (symbol == kernel.symbols.end()) {
      buffer.place = Place::Device;
    } else {
      buffer.name = symbol->ptxName;
    }
  }
}

}  // namespace warpdial
