#include "engine/code/kernel_program.h"

#include "engine/base/encoding.h"
#include "engine/base/error.h"
#include "engine/code/source_paths.h"
#include "engine/compile/built_ptx.h"
#include "engine/platform/files.h"
#include "engine/source/headers.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOtherFile = "warpdial-other.h";

/// The keys of the program's headers, or "" for its source, by their numbers in the PTX.
std::map<uint64_t, std::string> usersFiles(const ptx::Outline& module, const CarriedCode& source) {
  std::map<uint64_t, std::string> files;
  for (const auto& [number, path] : module.files) {
    const std::string whole = fs::path(path).lexically_normal().string();
    if (whole == source.path) {
      files[number] = "";
    } else if (source.program.headers.contains(whole)) {
      files[number] = whole;
    }
  }
  return files;
}

/// The file that defines the kernel. For a library's kernel, it is the one that most of the user's inlined code is in.
std::optional<std::string> fileOfLines(const ptx::Item& entry, const std::map<uint64_t, std::string>& files) {
  const std::vector<uint64_t> named = ptx::filesNamedIn(entry);
  if (!named.empty() && files.contains(named.front())) return files.at(named.front());
  std::optional<std::string> best;
  ptrdiff_t most = 0;
  for (const auto& [number, file] : files) {
    const ptrdiff_t count = std::ranges::count(named, number);
    if (count > most) best = file;
    most = std::max(most, count);
  }
  return best;
}

std::string plainNameOf(const std::string& entry) {
  ptx::Function function;
  function.name = entry;
  return kernelName(function);
}

/// "scale<4>", unless that could mean another kernel too, or is no C++, as with a lambda among its arguments.
std::string nameForStep(const ptx::Outline& module, const ptx::Item& entry) {
  std::string plain = plainNameOf(entry.name);
  const auto isOverload = [&](const ptx::Item& other) {
    return other.kind == ptx::Item::Kind::Entry && other.name != entry.name && plainNameOf(other.name) == plain;
  };
  if (plain.find_first_of("#{$") != std::string::npos || std::ranges::any_of(module.items, isOverload))
    return entry.name;
  return plain;
}

bool fitsSavedFile(const Program& program) {
  const auto fits = [](const auto& header) { return header.second.size() <= source::kMaxSourceBytes; };
  return program.source.size() <= source::kMaxSourceBytes && program.headers.size() <= source::kMaxHeaders &&
         std::ranges::all_of(program.headers, fits);
}

}  // namespace

std::optional<ProgramKernel> kernelWithSource(const ptx::Outline& module, const ptx::Item& entry,
                                              const CarriedCode& source, int architecture) {
  const auto files = usersFiles(module, source);
  const auto header = fileOfLines(entry, files);
  if (!header || !fitsSavedFile(source.program)) return std::nullopt;
  ProgramKernel kernel;
  kernel.name = nameForStep(module, entry);
  kernel.path = pathAsTyped(header->empty() ? source.path : *header);
  Program& program = kernel.module = source.program;
  program.fileName = normaliseText(fs::path(source.path).filename().string());
  program.kernel = kernel.name;
  program.compiler = CompilerKind::Nvcc;
  program.isolated = true;
  program.keepsAllKernels = true;

  ptx::Outline cut = ptx::cutToKernel(module, entry.name);
  for (auto& [number, path] : cut.files) {
    const auto file = files.find(number);
    path = kOtherFile;
    if (file != files.end() && file->second == *header) path = builtFileName(program, *header);
  }
  addBuiltPtx(program, {.compiler = source.compiler,
                        .architecture = architecture,
                        .sourceHash = {},
                        .entry = entry.name,
                        .text = makeBlob(cut.text())});
  return kernel;
}

ProgramKernel kernelAsPtx(std::string ptx, const std::string& entry, const fs::path& name) {
  ProgramKernel kernel;
  kernel.name = kernel.module.kernel = entry;
  kernel.module.fileName = normaliseText(name.stem().string()) + ".ptx";
  kernel.module.source = std::move(ptx);
  kernel.module.language = Language::Ptx;
  kernel.module.isolated = true;
  kernel.module.keepsAllKernels = true;
  return kernel;
}

std::optional<ProgramKernel> kernelOfScript(const std::string& ptx, const std::string& entry, const std::string& path,
                                            const std::string& compiler, int architecture) {
  ProgramKernel kernel;
  Program& program = kernel.module;
  bool hasLines = false;
  std::string text = ptx::withFilesRenamed(ptx, [&](const std::string& file) -> std::string {
    if (std::error_code ignored; !fs::equivalent(file, path, ignored)) return kOtherFile;
    hasLines = true;
    return builtFileName(program, "");
  });
  if (!hasLines) return std::nullopt;
  try {
    program.source = source::asSource(readFile(path, source::kMaxSourceBytes), path);
  } catch (const Error&) {
    return std::nullopt;
  }
  kernel.name = program.kernel = entry;
  kernel.path = pathAsTyped(path);
  program.fileName = normaliseText(fs::path(path).filename().string());
  program.language = Language::Python;
  program.isolated = true;
  program.keepsAllKernels = true;
  addBuiltPtx(program, {.compiler = compiler,
                        .architecture = architecture,
                        .sourceHash = {},
                        .entry = entry,
                        .text = makeBlob(std::move(text))});
  return kernel;
}

}  // namespace warpdial
