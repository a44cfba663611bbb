#include "engine/propose/recorded_knobs.h"

#include <fmt/core.h>

#include "engine/propose/draft.h"
#include "engine/propose/knobs.h"

namespace warpdial::propose {
namespace {

using Basis = Proposal::Basis;
using Kind = Parameter::Kind;

constexpr size_t kMostRecordedKnobs = 40;

bool addKnob(Manifest& manifest, const std::string& id, std::optional<int64_t> value, const char* help, bool tunable) {
  if (!value || *value < 0 || *value > kLargestKnob || id.empty() || parseInteger(id) ||
      manifest.findKnob(id) != nullptr || manifest.knobs.size() >= kMostRecordedKnobs)
    return false;
  manifest.knobs.push_back(knobFor(id, *value, help, tunable));
  return true;
}

void addConstants(Manifest& manifest, const source::Unit& unit, const source::Declaration& declaration,
                  const CompiledKernel& kernel) {
  for (const source::Constant& constant : kernelConstants(unit, {.declaration = &declaration})) {
    const std::string id(constant.name);
    if (std::ranges::count(kernel.parameters, id, &Parameter::name) > 0 ||
        !addKnob(manifest, id, constant.value, "A constant of the source", true))
      continue;
    if (constant.spelling.empty()) {
      manifest.defines[id] = id;
    } else {
      manifest.file().constants.push_back(id);
    }
  }
}

void addTemplateArguments(Manifest& manifest, const source::Declaration& declaration) {
  const std::string& name = manifest.program.kernel;
  const size_t open = name.find('<');
  if (open == std::string::npos || !name.ends_with('>')) return;
  const std::string list = name.substr(open + 1, name.size() - open - 2);
  const std::vector<source::Token> tokens = source::tokenise(list);
  const auto arguments = source::Tokens(tokens).items(true);
  const auto parameters = declaration.templateParameters.items(true);
  if (arguments.size() != parameters.size() || std::ranges::any_of(arguments, &source::Tokens::empty)) return;
  for (size_t i = 0; i < arguments.size(); ++i) {
    std::string text = list.substr(arguments[i][0].from, arguments[i].back().to - arguments[i][0].from);
    const std::string id(parameters[i][parameters[i].find({"="}) - 1].text);
    // A demangled name spells an unsigned 256 as 256u.
    const auto value = parseInteger(text.substr(0, text.find_last_not_of("ul") + 1));
    if (id != "int" && addKnob(manifest, id, value, "A template argument", true)) text = id;
    manifest.file().templateArguments.push_back(std::move(text));
  }
}

/// The buffer that the parameter points into, as "f32[1024]".
std::optional<std::string> recordedBuffer(const Experiment& recorded, const Parameter& leaf) {
  const std::vector<Pointer>& pointers = std::get<ArgumentBytes>(recorded.shown().arguments).pointers;
  const auto pointer = std::ranges::find(pointers, leaf.offset, &Pointer::at);
  if (pointer == pointers.end() || pointer->texture || leaf.bytes != sizeof(uint64_t)) return std::nullopt;
  const FillRule& rule = recorded.buffers[pointer->target.buffer].rule;
  return fmt::format("{}[{}]", kElementTypeNames[rule.type], rule.count);
}

void addArgument(Manifest& manifest, const Parameter& leaf) {
  OpenedFile& file = manifest.file();
  const Experiment& recorded = *file.request.recorded;
  const auto given = std::ranges::find(manifest.arguments, leaf.name, &ArgumentSpec::name);
  const bool isGiven = given != manifest.arguments.end();
  auto text = recordedNumber(std::get<ArgumentBytes>(recorded.shown().arguments), leaf);
  if (!text) text = recordedBuffer(recorded, leaf);
  if (isGiven) text = given->text;
  if (!text) return;
  if (!isGiven) file.proposals.push_back({.name = leaf.name, .value = *text, .basis = Basis::File});
  const bool isWhole = leaf.kind == Kind::Signed || leaf.kind == Kind::Unsigned;
  if (!isWhole || leaf.bytes == 1 || !addKnob(manifest, leaf.name, parseInteger(*text), "A parameter", false)) return;
  if (isGiven) manifest.arguments.erase(given);
  manifest.arguments.push_back({.name = leaf.name, .value = ScalarSpec{leaf.name}, .text = *text});
}

std::optional<ElementType> typeOf(const Parameter& leaf) {
  switch (leaf.kind) {
    case Kind::Single: return ElementType::F32;
    case Kind::Double: return ElementType::F64;
    case Kind::Half: return ElementType::F16;
    case Kind::Bfloat: return ElementType::BF16;
    case Kind::Signed: return kElementTypeNames.find(fmt::format("i{}", 8 * leaf.bytes));
    case Kind::Unsigned: return kElementTypeNames.find(fmt::format("u{}", 8 * leaf.bytes));
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<std::string> recordedNumber(const ArgumentBytes& arguments, const Parameter& leaf) {
  const auto type = typeOf(leaf);
  if (!type || elementBytes(*type) != leaf.bytes || leaf.isTexture ||
      std::ranges::count(arguments.pointers, leaf.offset, &Pointer::at) > 0)
    return std::nullopt;
  return formatElement(*type, &arguments.bytes[leaf.offset]);
}

Manifest manifestWithKnobs(const FileRequest& request, Program program, const source::Unit& unit,
                           const CompiledKernel& kernel) {
  Manifest manifest;
  manifest.id = manifest.title = program.fileName;
  manifest.program = std::move(program);
  manifest.opensOn = "block.x";
  manifest.usefulBytes = request.usefulBytes.value_or("0");
  manifest.arguments = request.arguments;
  manifest.origin = OpenedFile{.request = request};
  if (const source::Declaration* declaration = declarationOf(kernel.entry(), unit)) {
    addConstants(manifest, unit, *declaration, kernel);
    addTemplateArguments(manifest, *declaration);
  }
  for (const Parameter& parameter : kernel.parameters) {
    if (!parameter.members.empty() && std::ranges::count(request.arguments, parameter.name, &ArgumentSpec::name) > 0)
      continue;
    for (const Parameter& leaf : parameter.leaves()) addArgument(manifest, leaf);
  }
  for (const ArgumentSpec& given : request.arguments)
    manifest.file().proposals.push_back({.name = given.name, .value = given.text, .basis = Basis::Given});
  return manifest;
}

}  // namespace warpdial::propose
