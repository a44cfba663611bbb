// The ways to come by a FileRequest.
#include "engine/base/encoding.h"
#include "engine/base/error.h"
#include "engine/experiment/fill_parameters.h"
#include "engine/experiment/tensor_map_argument.h"
#include "engine/platform/files.h"
#include "engine/propose/open_file.h"
#include "engine/source/headers.h"
#include "engine/source/tokens.h"

namespace warpdial {
namespace {

std::string spell(const Experiment& experiment, const Argument& argument) {
  if (const auto* value = std::get_if<BufferValue>(&argument.value)) {
    const Buffer& buffer = experiment.buffers[value->buffer];
    if (const auto map = tensorMapIn(buffer)) return spellTensorMap(*map, buffer, experiment);
    return spellBuffer(buffer.rule);
  }
  if (const auto* texture = std::get_if<TextureValue>(&argument.value))
    return fmt::format("texture({}, {}, {:d})", experiment.buffers[texture->buffer].name, texture->width,
                       texture->linear);
  if (const auto* whole = std::get_if<int64_t>(&argument.value)) return std::to_string(*whole);
  if (const auto* large = std::get_if<uint64_t>(&argument.value)) return std::to_string(*large);
  return fmt::format("{}", std::get<double>(argument.value));
}

Extents spell(Dim3 extent) { return {std::to_string(extent.x), std::to_string(extent.y), std::to_string(extent.z)}; }

/// 17 for "c++17" or "17".
int parseStandard(std::string_view value) {
  std::string_view digits = value;
  if (digits.starts_with("c++")) digits.remove_prefix(3);
  const int64_t year = parseInteger(digits).value_or(0);
  if (year != 11 && year != 14 && year != 17 && year != 20)
    fail("-std must be c++11, c++14, c++17 or c++20, not '{}'", value);
  return static_cast<int>(year);
}

}  // namespace

FileRequest requestFor(const std::string& path) {
  const std::filesystem::path whole = std::filesystem::absolute(path).lexically_normal();
  FileRequest request;
  request.path = whole.string();
  request.original = makeBlob(readFile(path, source::kMaxSourceBytes));
  request.program.fileName = normaliseText(whole.filename().string());
  request.program.includeDirectories = {whole.parent_path().string()};
  request.program.source = source::asSource(request.original->bytes, path);
  if (whole.extension() == ".ptx" || whole.extension() == ".PTX") request.program.language = Language::Ptx;
  return request;
}

FileRequest withKernel(FileRequest request, const std::string& kernel) {
  const auto plain = [](const std::string& name) { return name.substr(0, name.find('<')); };
  if (plain(kernel) != plain(request.program.kernel))
    request = {.program = request.program,
               .path = request.path,
               .original = request.original,
               .courseLink = request.courseLink};
  request.program.kernel = kernel;
  request.settled.clear();
  return request;
}

Plan counterpartOf(const Plan& plan, FileRequest other, Compiler& compiler, const std::stop_token& stop) {
  const std::vector<ArgumentSpec> given = std::exchange(other.arguments, {});
  other.settled.clear();
  other.courseLink = nullptr;
  const auto open = [&] {
    const auto manifest = openFile(other, plan.profile, compiler, stop);
    return makePlan(manifest, initialSettings(*manifest), plan.profile, compiler, stop);
  };
  const auto take = [&](const std::string& theirs, const std::string& ours) {
    const Argument* argument = plan.experiment.shown().findArgument(ours);
    if (argument == nullptr) {
      // The user may have given a value for what only this kernel takes.
      if (const auto own = std::ranges::find(given, theirs, &ArgumentSpec::name); own != given.end()) other.set(*own);
      return;
    }
    ArgumentSpec spec = parseArgument(theirs, spell(plan.experiment, *argument));
    if (auto* buffer = std::get_if<BufferSpec>(&spec.value)) {
      const Buffer& own = plan.experiment.buffers[plan.experiment.bufferIndex(ours)];
      std::tie(buffer->contents, buffer->grows, buffer->seedName) = std::tie(own.contents, own.grows, ours);
    }
    other.set(std::move(spec));
  };
  const auto kernel = open().kernel;
  const std::vector<Parameter>& ours = plan.kernel->parameters;
  for (size_t i = 0; i < kernel->parameters.size(); ++i) {
    const Parameter& parameter = kernel->parameters[i];
    const bool byPosition = std::ranges::count(ours, parameter.name, &Parameter::name) == 0 && i < ours.size() &&
                            ours[i].kind == parameter.kind &&
                            std::ranges::count(given, parameter.name, &ArgumentSpec::name) == 0;
    for (const Parameter& leaf : parameter.leaves()) {
      std::string ourName = leaf.name;
      if (byPosition) ourName = ours[i].name + leaf.name.substr(parameter.name.size());
      take(leaf.name, ourName);
    }
  }
  for (const Symbol& symbol : kernel->symbols) take(symbol.layout.name, symbol.layout.name);
  // A tensor map's buffer need not be a parameter.
  for (const ArgumentSpec& spec : std::vector(other.arguments)) {
    const auto* map = std::get_if<TensorMapSpec>(&spec.value);
    if (map != nullptr && !map->buffer.empty()) take(map->buffer, map->buffer);
  }
  Plan result = open();
  // Outputs are paired by name too.
  std::map<std::string, std::string> names;
  for (const ArgumentSpec& spec : other.arguments) {
    const auto* buffer = std::get_if<BufferSpec>(&spec.value);
    if (buffer != nullptr && !buffer->seedName.empty()) names[spec.name] = buffer->seedName;
  }
  for (Buffer& buffer : result.experiment.buffers) {
    if (const auto paired = names.find(buffer.name); paired != names.end()) buffer.name = paired->second;
  }
  return result;
}

std::vector<std::string> compilerOptionsOf(const Program& program, bool ownFolder) {
  std::vector<std::string> words;
  words.reserve(program.defines.size());
  for (const auto& [name, value] : program.defines) words.push_back(fmt::format("-D{}={}", name, value));
  for (size_t i = ownFolder ? 1 : 0; i < program.includeDirectories.size(); ++i)
    words.push_back("-I" + program.includeDirectories[i]);
  if (program.flags.standard != CompilerFlags().standard)
    words.push_back(fmt::format("-std=c++{}", program.flags.standard));
  if (program.flags.archSpecific) words.emplace_back("-arch=sm_90a");
  if (program.flags.fastMath) words.emplace_back("--use_fast_math");
  if (program.maxRegisters != 0) words.push_back(fmt::format("-maxrregcount={}", program.maxRegisters));
  for (std::string& word : words) {
    if (word.find(' ') != std::string::npos) word = fmt::format("\"{}\"", word);
  }
  return words;
}

void setCompilerOptions(Program& program, const std::vector<std::string>& words, bool ownFolder) {
  program.defines.clear();
  program.includeDirectories.resize(ownFolder ? 1 : 0);
  program.flags = {};
  program.maxRegisters = 0;
  for (size_t i = 0; i < words.size(); ++i) {
    std::string word = words[i];
    // "-D NAME" and "-I folder" are two words.
    if ((word == "-D" || word == "-I") && i + 1 < words.size() && !words[i + 1].empty()) word += words[++i];
    const size_t equals = word.find('=');
    const std::string name = word.substr(0, equals).erase(0, word.find_first_not_of('-'));
    const bool hasValue = equals != std::string::npos;
    std::string value;
    if (hasValue) value = word.substr(equals + 1);
    if (word.starts_with("-D") && name.size() > 1) {
      program.defines[name.substr(1)] = hasValue ? value : "1";
    } else if (word.starts_with("-I") && word.size() > 2) {
      program.includeDirectories.push_back(std::filesystem::absolute(word.substr(2)).string());
    } else if (name == "std") {
      program.flags.standard = parseStandard(value);
    } else if (name == "arch") {
      program.flags.archSpecific = value.ends_with('a');
    } else if (name == "use_fast_math") {
      program.flags.fastMath = true;
    } else if (const int64_t registers = parseInteger(value).value_or(0);
               name == "maxrregcount" && registers >= 16 && registers <= 255) {
      program.maxRegisters = static_cast<int>(registers);
    } else {
      fail("'{}' is not one of -D, -I, -std, -arch, --use_fast_math and -maxrregcount=16 to 255", word);
    }
  }
}

Extents parseExtents(std::string_view text, std::string_view what) {
  const bool plain = text.find_first_not_of("0123456789,xX -.") == std::string_view::npos;
  if (plain) return spell(parseExtent(text, what));
  const std::vector<source::Token> tokens = source::tokenise(text);
  const auto parts = source::Tokens(tokens).items();
  Extents extents{"1", "1", "1"};
  if (parts.empty() || parts.size() > 3 || std::ranges::any_of(parts, &source::Tokens::empty))
    fail("{} must be X[,Y[,Z]], not '{}'", what, text);
  for (size_t i = 0; i < parts.size(); ++i)
    extents[i] = text.substr(parts[i][0].from, parts[i].back().to - parts[i][0].from);
  return extents;
}

}  // namespace warpdial
