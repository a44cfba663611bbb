// An answer as a user's file, for the window's pictures.
#include "engine/exercise/case_launch.h"
#include "engine/exercise/kernel_head.h"
#include "engine/source/tokens.h"

namespace warpdial {
namespace {

using Renaming = std::map<std::string, std::string, std::less<>>;

/// The "x" of "block.x" is no name of its own, and nor is the fill in "f32[n]:ones".
std::string withNamesReplaced(std::string_view expression, const Renaming& names) {
  std::string text;
  size_t done = 0;
  bool isMember = false;
  for (const source::Token& token : source::tokenise(expression)) {
    const auto found = names.find(token.text);
    if (found != names.end() && !isMember) {
      text.append(expression.substr(done, token.from - done)).append(found->second);
      done = token.to;
    }
    isMember = token == "." || (token == ":" && expression.substr(0, token.from).ends_with(']'));
  }
  return text.append(expression.substr(done));
}

/// From the exercise's names for the parameters to the answer's. It is empty where the answer's cannot be read.
Renaming answersNames(const Exercise& exercise, std::string_view source) {
  Renaming names;
  for (const KernelHead& head : kernelHeadsIn(source)) {
    if (head.name != exercise.kernel || head.parameters.size() != exercise.parameters.size()) continue;
    for (size_t i = 0; i < head.parameters.size(); ++i) names[exercise.parameters[i]] = head.parameters[i];
    break;
  }
  return names;
}

ArgumentSpec withNamesReplaced(const ArgumentSpec& spec, const Renaming& names) {
  const auto* buffer = std::get_if<BufferSpec>(&spec.value);
  if (buffer != nullptr && buffer->contents) return spec;
  ArgumentSpec renamed = parseArgument(spec.name, withNamesReplaced(spec.text, names));
  if (buffer != nullptr) std::get<BufferSpec>(renamed.value).seedName = buffer->seedName;
  return renamed;
}

}  // namespace

FileRequest requestOfAnswer(const Exercise& exercise, std::string source, size_t caseIndex) {
  const ExerciseCase& one = exercise.cases.at(caseIndex);
  const Renaming parameters = answersNames(exercise, source);
  Renaming numbers = parameters;
  for (const auto& [name, size] : one.sizes) numbers[name] = std::to_string(size);
  // A size that is passed to the kernel becomes a slider, which the buffers and the grid follow.
  Renaming sliders = numbers;
  for (const ArgumentSpec& spec : one.arguments) {
    const auto own = parameters.find(spec.name);
    if (own != parameters.end() && one.sizes.contains(spec.text) && !parseInteger(own->second))
      sliders[spec.text] = own->second;
  }

  FileRequest request;
  request.program = programOfAnswer(exercise, std::move(source));
  for (const ArgumentSpec& given : one.arguments) {
    ArgumentSpec spec = withNamesReplaced(given, one.sizes.contains(given.text) ? numbers : sliders);
    if (const auto own = parameters.find(given.name); own != parameters.end()) spec.name = own->second;
    request.set(std::move(spec));
  }
  Extents block;
  Extents grid;
  for (unsigned axis = 0; axis < 3; ++axis) {
    block[axis] = withNamesReplaced(one.block[axis], sliders);
    grid[axis] = withNamesReplaced(one.grid[axis], sliders);
  }
  request.block = block;
  request.grid = grid;
  if (one.sharedBytes != "0") request.sharedBytes = withNamesReplaced(one.sharedBytes, sliders);
  return request;
}

}  // namespace warpdial
