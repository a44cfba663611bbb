// The buffers and textures of a draft.
#include <fmt/core.h>

#include <cmath>

#include "engine/experiment/tensor_map_argument.h"
#include "engine/propose/arrays.h"
#include "engine/propose/drafting.h"
#include "engine/propose/tensors.h"
#include "engine/source/host_data.h"
#include "engine/source/texture_references.h"

namespace warpdial::propose {
namespace {

using Basis = Proposal::Basis;
using Kind = Parameter::Kind;
using Part = Proposal::Part;
using source::Formula;
using source::MaybeFormula;
using source::Tokens;

std::optional<source::TextureReference> referenceOf(const Drafting& draft, const Parameter& leaf) {
  const auto& declarations = draft.unit.named(leaf.name);
  if (declarations.empty()) return std::nullopt;
  return textureReferenceOf(draft.unit, *declarations[0]);
}

void addTexels(Drafting& draft, const Parameter& texture) {
  const std::string name = texture.name + ".texels";
  const auto reference = referenceOf(draft, texture);
  ElementType type = ElementType::F32;
  if (reference) type = reference->element.value_or(type);
  if (draft.given(name) == nullptr)
    draft.manifest.arguments.push_back(parseArgument(name, fmt::format("{}[65536]", kElementTypeNames[type])));
}

void addGivenBuffer(Drafting& draft, const Parameter& leaf, const ArgumentSpec& own) {
  draft.propose(Part::Argument, leaf.name, own.text, Basis::Given);
  if (auto* buffer = std::get_if<BufferSpec>(&draft.manifest.arguments.emplace_back(own).value)) {
    buffer->readOnly = leaf.readOnly;
    if (namesArrayFile(own.text)) {
      convertFor(leaf, *buffer);
      if (const auto note = noteOnArray(leaf, std::get<BufferSpec>(own.value), *buffer))
        draft.file.notes.push_back(*note);
    }
  }
  const auto* texture = std::get_if<TextureSpec>(&own.value);
  if (texture != nullptr && texture->buffer == leaf.name + ".texels") addTexels(draft, leaf);
}

/// Its shape is that of the kernel's instructions.
void addSurface(Drafting& draft, const Parameter& leaf) {
  const auto has = [&](std::string_view geometry) {
    return std::ranges::any_of(std::array{"suld.b.", "sust.b.", "sust.p."}, [&](const char* opcode) {
      return draft.kernel.ptx.find(opcode + std::string(geometry)) != std::string::npos;
    });
  };
  // A row has room for 256 texels of the widest kind, a float4.
  std::string_view shape = ", 1024";
  uint64_t count = uint64_t{1024} * 256;
  if (has("1d") && !has("2d")) std::tie(shape, count) = std::pair("", 32768);
  if (has("a1d")) shape = ", 1024, layered";
  if (has("3d")) std::tie(shape, count) = std::pair(", 256, 64", 256 * 64 * 64);
  if (has("a2d")) std::tie(shape, count) = std::pair(", 1024, 256, layered", 1024 * 256 * 6);
  const std::string name = leaf.name + ".texels";
  if (draft.given(name) == nullptr)
    draft.manifest.arguments.push_back(parseArgument(name, fmt::format("f32[{}]", count)));
  draft.manifest.arguments.push_back(parseArgument(leaf.name, fmt::format("surface({}{})", name, shape)));
  draft.propose(Part::Argument, leaf.name, draft.manifest.arguments.back().text, Basis::Guess);
}

void addTexture(Drafting& draft, const Parameter& leaf) {
  addTexels(draft, leaf);
  const auto reference = referenceOf(draft, leaf);
  const auto has = [&](std::string_view shape) { return draft.kernel.ptx.find(shape) != std::string::npos; };
  bool flat = has(".1d.v4") && !has("2d.v4") && !has(".3d.v4") && !has("cube.v4");
  if (reference) flat = reference->dimensions == 1;
  const int width = flat ? 0 : 256;
  draft.manifest.arguments.push_back(parseArgument(leaf.name, fmt::format("texture({}.texels, {})", leaf.name, width)));
  draft.propose(Part::Argument, leaf.name, draft.manifest.arguments.back().text, Basis::Guess);
}

/// Only the map's own box makes the kernel's counts of bytes come out, so any guess would end in a false error.
void addMissingTensorMap(Drafting& draft, const Parameter& leaf) {
  draft.manifest.arguments.push_back(parseArgument(leaf.name, kMissingTensorMap));
  draft.propose(Part::Argument, leaf.name, std::string(kMissingTensorMap), Basis::Guess);
}

std::string guessElementCount(const Drafting& draft, const Parameter& leaf) {
  if (const auto elements = tensorElements(draft.kernel, leaf)) return *elements;
  if (draft.sizes.empty()) return "32";
  return fmt::format("max(1, min({}, 2^24))", draft.sizes[0]);
}

bool followsOverrides(const Drafting& draft, const Formula& bytes) {
  const auto isIn = [&](const std::string& name) { return Tokens(source::tokenise(bytes.text)).mentions({name}); };
  return draft.overridden.empty() || std::ranges::any_of(draft.overridden, isIn);
}

std::string elementsIn(const Formula& bytes, unsigned size) {
  if (size == 1 && !bytes.isReal) return bytes.text;
  const std::string factor = fmt::format(" * {}", size);
  if (bytes.isFixed) return fmt::format("{:.0f}", std::ceil(bytes.value / size));
  if (bytes.isReal || bytes.text.find_first_of("+-?") != std::string::npos)
    return fmt::format("ceil(({}) / {})", bytes.text, size);
  if (bytes.text.ends_with(factor)) return bytes.text.substr(0, bytes.text.size() - factor.size());
  if (bytes.text.starts_with(factor.substr(3) + " * ")) return bytes.text.substr(factor.size());
  return fmt::format("ceil({} / {})", bytes.text, size);
}

void addProposedBuffer(Drafting& draft, const Parameter& leaf, Tokens passed) {
  // Beside its pointers, which lead nowhere in any case, a struct may hold the sizes that the kernel loops over.
  const bool counts =
      leaf.holdsPointers && (draft.choices.integers == Fill::Small || draft.choices.integers == Fill::Ones);
  ElementType element = leaf.element;
  if (counts) element = ElementType::U32;
  const unsigned size = elementBytes(element);
  const bool integers = element < ElementType::F16;
  BufferSpec buffer{.type = element, .count = std::to_string(leaf.bytes / size), .readOnly = leaf.readOnly};
  if (integers) buffer.fill = draft.choices.integers;
  if (leaf.holdsPointers && !counts) buffer.fill = Fill::Zeros;
  if (isCleared(draft.host, passed) && accumulatesIn(draft.unit, draft.instance.declaration, leaf.name)) {
    buffer.fill = Fill::Zeros;
    draft.cleared.insert(leaf.name);
  }
  MaybeFormula bytes;
  if (leaf.kind == Kind::Pointer && !passed.empty()) bytes = draft.reader.allocatedBytes(passed);
  const bool read = bytes && bytes->value > 0;
  // The file's size holds only for the file's own launch.
  const bool firm = read && bytes->isSure && draft.choices.trustsSizes && !draft.guessesShape && !draft.request.grid &&
                    !draft.request.block && followsOverrides(draft, *bytes);
  if (leaf.kind == Kind::Pointer) {
    buffer.grows = !firm;
    buffer.count = read ? elementsIn(*bytes, size) : guessElementCount(draft, leaf);
  }
  draft.file.guessesPointers = draft.file.guessesPointers || leaf.holdsPointers;
  draft.guessesIntegers = draft.guessesIntegers || integers || leaf.holdsPointers;
  std::string text = fmt::format("{}[{}]", kElementTypeNames[buffer.type], buffer.count);
  if (buffer.fill != Fill::Random) text += ':' + std::string(kFillNames[buffer.fill]);
  draft.propose(Part::Argument, leaf.name, text, firm ? Basis::File : Basis::Guess);
  draft.manifest.arguments.push_back({.name = leaf.name, .value = buffer, .text = text});
}

}  // namespace

void addBuffer(Drafting& draft, const Parameter& leaf, Tokens passed) {
  if (const ArgumentSpec* own = draft.given(leaf.name)) {
    addGivenBuffer(draft, leaf, *own);
  } else if (leaf.isSurface) {
    addSurface(draft, leaf);
  } else if (leaf.isTensorMap) {
    addMissingTensorMap(draft, leaf);
  } else if (leaf.isTexture) {
    addTexture(draft, leaf);
  } else {
    addProposedBuffer(draft, leaf, passed);
  }
}

}  // namespace warpdial::propose
