#include "engine/experiment/experiment.h"

#include <cstring>

#include "engine/base/error.h"
#include "engine/experiment/fill_parameters.h"

namespace warpdial {
namespace {

std::string describe(const TextureValue& texture) {
  std::string text = fmt::format("texture {} {} {};", texture.buffer, texture.width, texture.linear);
  if (!texture.layout) return text;
  const TextureLayout& layout = *texture.layout;
  text += fmt::format("{} {} {} {} {} {} {};", static_cast<int>(layout.shape), layout.offset,
                      kElementTypeNames[layout.type], layout.channels, layout.rowBytes, layout.normalisedCoordinates,
                      layout.normalisedValues);
  if (layout.isSurface) text += layout.isOneRow ? "1-D surface;" : "surface;";
  for (unsigned axis = 0; axis < 3; ++axis)
    text += fmt::format("{} {};", layout.extent[axis], static_cast<int>(layout.edges[axis]));
  for (const float channel : layout.border) text += fmt::format("{};", channel);
  return text;
}

std::string describe(const std::vector<Pointer>& pointers) {
  std::string text;
  for (const Pointer& pointer : pointers) {
    text += fmt::format("pointer {} {} {};", pointer.at, pointer.target.buffer, pointer.target.offset);
    if (pointer.texture) text += describe(*pointer.texture);
  }
  return text;
}

std::string describe(const BufferValue& value) { return fmt::format("buffer {};", value.buffer); }

template <typename Number>
requires std::is_arithmetic_v<Number> std::string describe(Number number) { return fmt::format("{};", number); }

std::string describe(const Buffer& buffer) {
  const FillRule& rule = buffer.rule;
  std::string text =
      fmt::format("{} {} {} {} {} {} {} {};", buffer.name, kElementTypeNames[rule.type], kFillNames[rule.fill],
                  rule.count, rule.seed, rule.range, kPlaceNames[buffer.place], buffer.module);
  if (isSparse(rule.fill)) text += spellBuffer(rule);
  if (buffer.contents) text += buffer.contents->hash;
  if (buffer.freed) text += "freed;";
  for (const ByteRange& range : buffer.unwritten) text += fmt::format("unwritten {} {};", range.start, range.end);
  return text + describe(buffer.pointers);
}

std::string describe(const CopyStep& copy) {
  return fmt::format("copy {} {} {} {} {} {};", copy.from.buffer, copy.from.offset, copy.to.buffer, copy.to.offset,
                     copy.bytes, copy.stream);
}

std::string describe(const LaunchStep& step) {
  std::string text = fmt::format("launch {} {} {} {} {} {};", step.module, step.kernel, formatExtent(step.launch.grid),
                                 formatExtent(step.launch.block), step.launch.sharedBytes, step.stream);
  if (step.launch.cluster != Dim3()) text += fmt::format("cluster {};", formatExtent(step.launch.cluster));
  for (const Argument& argument : step.namedArguments())
    text += argument.name + '=' + std::visit([](const auto& value) { return describe(value); }, argument.value);
  if (const auto* raw = std::get_if<ArgumentBytes>(&step.arguments))
    text.append(reinterpret_cast<const char*>(raw->bytes.data()), raw->bytes.size()).append(describe(raw->pointers));
  return text;
}

}  // namespace

void fillPointers(std::span<std::byte> bytes, const std::vector<Pointer>& pointers, const PointerValue& valueOf) {
  for (const Pointer& pointer : pointers) {
    const uint64_t value = valueOf(pointer);
    std::memcpy(&bytes[pointer.at], &value, sizeof value);
  }
}

std::span<const Argument> LaunchStep::namedArguments() const {
  if (const auto* named = std::get_if<NamedArguments>(&arguments)) return *named;
  return {};
}

const Argument* LaunchStep::findArgument(std::string_view name) const {
  for (const Argument& argument : namedArguments()) {
    if (argument.name == name) return &argument;
  }
  return nullptr;
}

Program Experiment::programFor(const LaunchStep& step) const {
  const auto launchesAnother = [&](const Step& other) {
    const auto* launch = std::get_if<LaunchStep>(&other);
    return launch != nullptr && launch->module == step.module && launch->kernel != step.kernel;
  };
  const auto isVariable = [&](const Buffer& buffer) {
    return buffer.place == Place::Variable && buffer.module == step.module;
  };
  Program program = modules[step.module];
  program.kernel = step.kernel;
  program.keepsAllKernels = program.keepsAllKernels || std::ranges::any_of(steps, launchesAnother) ||
                            std::ranges::any_of(buffers, isVariable);
  return program;
}

size_t Experiment::finalBuffer(std::string_view name) const {
  const size_t buffer = bufferIndex(name);
  for (const Step& step : steps) {
    const auto* copy = std::get_if<CopyStep>(&step);
    if (copy != nullptr && copy->from.buffer == buffer) return copy->to.buffer;
  }
  return buffer;
}

uint64_t Experiment::bufferBytes() const {
  uint64_t total = 0;
  for (const Buffer& buffer : buffers) total += buffer.bytes();
  return total;
}

size_t Experiment::bufferIndex(std::string_view name) const {
  const auto found = std::ranges::find(buffers, name, &Buffer::name);
  if (found == buffers.end()) fail("there is no buffer named '{}'", name);
  return found - buffers.begin();
}

std::string Experiment::hash() const {
  std::string text = describe(shownStep);
  for (const Program& module : modules) text += module.buildHash();
  for (const Buffer& buffer : buffers) text += describe(buffer);
  for (const Step& step : steps) text += std::visit([](const auto& one) { return describe(one); }, step);
  return contentHash(text);
}

}  // namespace warpdial
