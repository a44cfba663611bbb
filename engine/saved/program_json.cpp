#include "engine/saved/program_json.h"

#include <filesystem>

#include "engine/base/encoding.h"
#include "engine/source/headers.h"

namespace warpdial {
namespace {

SavedPtx readSavedPtx(const Field& field, std::span<const std::shared_ptr<const Blob>> data) {
  // The compiler's name is shown as a label, so it must be no more than a name and a version.
  const std::string compiler = field["compiler"].text();
  const auto words = split(compiler, ' ');
  const bool isName = words.size() == 2 && (words[0] == "nvcc" || words[0] == "NVRTC" || words[0] == "Triton") &&
                      words[1].size() <= 12 && words[1].find_first_not_of("0123456789.") == std::string_view::npos;
  if (!isName || compiler != fmt::format("{} {}", words[0], words[1]))
    field["compiler"].reject("nvcc, NVRTC or Triton with a version, such as 'nvcc 13.0'");
  std::shared_ptr<const Blob> text;
  if (field["text"].json().is_number()) {
    // It is not searched for a zero byte, as any number of modules may name it. ptxas refuses one.
    text = data[readPosition(field["text"], data.size(), "data")];
  } else {
    text = makeBlob(field["text"].text());
    if (text->bytes.find('\0') != std::string::npos) field["text"].reject("PTX");
  }
  return {.compiler = compiler,
          .architecture = static_cast<int>(field["architecture"].integer(0, 1000)),
          .sourceHash = field["source_hash"].text(),
          .optionsHash = field.text("options_hash", ""),
          .entry = field.text("entry", ""),
          .text = std::move(text)};
}

}  // namespace

Json programJson(const Program& program, const std::function<Json(const std::shared_ptr<const Blob>&)>& place) {
  Json json{{"name", program.fileName}, {"language", kLanguageNames[program.language]}};
  if (program.cubin) {
    json["cubin"] = toBase64(program.cubin->bytes);
    return json;
  }
  json.update({{"source", program.source},
               {"headers", program.headers},
               {"header_folders", program.includeDirectories},
               {"kernel", program.kernel},
               {"defines", program.defines}});
  if (!program.context.empty()) json["included_from"] = program.context;
  if (program.flags.standard != CompilerFlags().standard) json["standard"] = program.flags.standard;
  if (program.flags.fastMath) json["fast_math"] = true;
  if (program.flags.archSpecific) json["arch_specific"] = true;
  if (program.keepsAllKernels) json["all_kernels"] = true;
  if (program.maxRegisters != 0) json["max_registers"] = program.maxRegisters;
  if (program.compiler != CompilerKind::Nvrtc) json["compiler"] = kCompilerNames[program.compiler];
  const std::string sourceHash = program.textHash();
  for (const SavedPtx& ptx : program.savedPtx) {
    if (ptx.sourceHash != sourceHash) continue;  // The source has been edited since.
    Json entry{{"compiler", ptx.compiler}, {"architecture", ptx.architecture}, {"source_hash", ptx.sourceHash}};
    if (!ptx.optionsHash.empty()) entry.update({{"options_hash", ptx.optionsHash}, {"entry", ptx.entry}});
    entry["text"] = place ? place(ptx.text) : Json(ptx.text->bytes);
    json["ptx"].push_back(std::move(entry));
  }
  return json;
}

std::string readBase64(const Field& field) {
  const std::string text = field.text();
  std::string bytes = fromBase64(text);
  if (divideUp(bytes.size(), 3) * 4 != text.size()) field.reject("base64");
  return bytes;
}

std::string readSource(const Field& field) {
  std::string text = field.text();
  if (text.size() > source::kMaxSourceBytes)
    field.reject(fmt::format("within the limit of {}", formatBytes(source::kMaxSourceBytes)));
  if (text.find('\0') != std::string::npos) field.reject("source text");
  return normaliseText(text);
}

size_t readPosition(const Field& field, size_t count, std::string_view list) {
  const auto position = static_cast<size_t>(field.integer(0));
  if (position >= count) field.reject(fmt::format("a position in '{}', which has {}", list, counted(count, "item")));
  return position;
}

std::string readLabel(const Field& field) {
  std::string text = field.text();
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' && letter != '\n' && letter != '\t'; }, ' ');
  return text;
}

Program readProgram(const Field& field, std::span<const std::shared_ptr<const Blob>> data,
                    std::span<const Program> modules) {
  Program program;
  program.fileName = std::filesystem::path(field["name"].text()).filename().string();
  if (program.fileName.empty() ||
      std::ranges::any_of(program.fileName, [](unsigned char letter) { return letter < ' '; }))
    field["name"].reject("a file's name");
  program.language = field["language"].choice(kLanguageNames);
  program.isolated = true;
  if (program.language == Language::Cubin) {
    program.cubin = makeBlob(readBase64(field["cubin"]));
    return program;
  }
  if (field["source"].json().is_number() && !modules.empty()) {
    const Program& first = modules[readPosition(field["source"], modules.size(), "modules")];
    std::tie(program.source, program.headers) = std::tie(first.source, first.headers);
  } else {
    program.source = readSource(field["source"]);
  }
  for (const auto& [path, text] : field.members("headers")) program.headers[path] = readSource(text);
  if (program.headers.size() > source::kMaxHeaders || program.headers.contains(""))
    field["headers"].reject(fmt::format("at most {} named headers", grouped(source::kMaxHeaders)));
  program.includeDirectories = field.texts("header_folders");
  program.context = field.text("included_from", "");
  program.kernel = field.text("kernel", "");
  for (const auto& [name, value] : field.members("defines")) program.defines[name] = value.expression();
  if (const auto standard = field.find("standard")) {
    program.flags.standard = static_cast<int>(standard->integer(11, 20));
    if (program.flags.standard % 3 != 2) standard->reject("11, 14, 17 or 20");
  }
  program.keepsAllKernels = field.flag("all_kernels");
  program.flags.fastMath = field.flag("fast_math");
  program.flags.archSpecific = field.flag("arch_specific");
  if (const auto registers = field.find("max_registers"))
    program.maxRegisters = static_cast<int>(registers->integer(16, 255));
  if (const auto compiler = field.find("compiler")) program.compiler = compiler->choice(kCompilerNames);
  for (const Field& ptx : field.items("ptx")) program.savedPtx.push_back(readSavedPtx(ptx, data));
  return program;
}

}  // namespace warpdial
