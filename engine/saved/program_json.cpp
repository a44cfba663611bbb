#include "engine/saved/program_json.h"

#include <filesystem>

#include "engine/base/encoding.h"
#include "engine/source/headers.h"

namespace warpdial {

Json programJson(const Program& program) {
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
  if (program.maxRegisters != 0) json["max_registers"] = program.maxRegisters;
  for (const SavedPtx& ptx : program.savedPtx) {
    if (ptx.sourceHash != program.textHash()) continue;  // The source has been edited since.
    json["ptx"].push_back({{"compiler", ptx.compiler},
                           {"architecture", ptx.architecture},
                           {"source_hash", ptx.sourceHash},
                           {"text", ptx.text}});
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

Program readProgram(const Field& field) {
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
  program.source = readSource(field["source"]);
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
  program.flags.fastMath = field.flag("fast_math");
  program.flags.archSpecific = field.flag("arch_specific");
  if (const auto registers = field.find("max_registers"))
    program.maxRegisters = static_cast<int>(registers->integer(16, 255));
  for (const Field& ptx : field.items("ptx")) {
    program.savedPtx.push_back({.compiler = ptx["compiler"].text(),
                                .architecture = static_cast<int>(ptx["architecture"].integer(0, 1000)),
                                .sourceHash = ptx["source_hash"].text(),
                                .text = ptx["text"].text()});
  }
  return program;
}

}  // namespace warpdial
