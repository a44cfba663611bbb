#include "engine/compile/build.h"

#include "engine/base/error.h"
#include "engine/compile/tools.h"
#include "engine/source/reduction.h"
#include "engine/source/seal.h"
#include "engine/source/texture_references.h"

namespace warpdial {
namespace {

using source::HostHeaders;

void replaceAll(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

class UserBuild {
 public:
  UserBuild(const Program& program, int architecture)
      : program_(program),
        architecture_(architecture),
        unit_(program, architecture),
        kernels_(unit_.kernelsNamed(program.kernel)) {}

  NvrtcOutput run(bool careful) {
    const source::Reduced reduced = reduce(unit_, kernels_, HostHeaders::Dropped);
    try {
      return runNvrtc(programOf(reduced), architecture_, {nameExpression(), reduced.preamble, careful});
    } catch (const Error& error) {
      if (auto output = tryNvcc(reduced, error.what())) return *output;
      throw Error(explained(error.what(), reduced));
    }
  }

 private:
  /// It makes the compiler instantiate a template, and keep a static kernel.
  std::string nameExpression() const {
    const size_t angle = program_.kernel.find('<');
    if (kernels_.empty()) return angle == std::string::npos ? "" : program_.kernel;
    const std::string name = kernels_[0]->fullName();
    if (angle != std::string::npos) return name + program_.kernel.substr(angle);
    return kernels_.size() == 1 && !kernels_[0]->isTemplate ? name : "";
  }

  Program programOf(const source::Reduced& reduced) const {
    Program program = program_;
    program.source = reduced.source;
    program.headers = reduced.headers;
    program.includeDirectories.clear();
    if (program.sealed) source::seal(program);
    return program;
  }

  /// nvcc takes seconds, so it is not asked about what is plainly a slip of the hand.
  std::optional<NvrtcOutput> tryNvcc(const source::Reduced& reduced, std::string_view log) const {
    const auto says = [&](std::string_view words) { return log.find(words) != std::string_view::npos; };
    const bool inToolkit = diagnosticsIn(log, program_.fileName).empty() && !says("warpdial-header-") &&
                           !says("over the limit") && !says("Unresolved extern");
    const bool needsLibrary = reduced.dropsSystemHeaders && (says("namespace") || says("undefined") ||
                                                             says("incomplete type") || says("qualified name"));
    const bool fromHost = says("identifier \"cuda") || says("identifier \"CU") || says("identifier \"__") ||
                          says("identifier \"M_") || says("_t\" is undefined") || says("_MAX\" is undefined") ||
                          says("long long *\") is incompatible") || says("long *\" (aka") || reduced.usesGnuExtensions;
    if (program_.sealed || adviceOnKernel(log) || !(kernels_.empty() || inToolkit || needsLibrary || fromHost) ||
        !findTool("nvcc"))
      return std::nullopt;
    for (const auto& kernels : {kernels_, decltype(kernels_)()}) {
      const source::Reduced fuller = reduce(unit_, kernels, HostHeaders::Kept);
      if (auto output = runNvcc(programOf(fuller), architecture_, {nameExpression(), fuller.preamble})) return output;
      if (kernels.empty()) break;
    }
    return std::nullopt;
  }

  std::optional<std::string> adviceOnKernel(std::string_view message) const {
    for (const source::Declaration& one : unit_.declarations()) {
      const auto reference = textureReferenceOf(unit_, one);
      const auto says = [&](std::string_view word) { return message.find(word) != std::string_view::npos; };
      if (reference && ((!reference->element && says(one.name)) || says("WarpdialTexture"))) {
        return fmt::format(
            "{} is a texture reference, and CUDA 12 removed those. Warpdial stands in only for tex1Dfetch of "
            "single numbers and tex2D of floats. Make it a cudaTextureObject_t parameter.",
            one.name);
      }
    }
    for (const source::Declaration* kernel : kernels_) {
      const source::Tokens all = unit_.tokens();
      const source::Tokens body = kernel->body.value_or(source::Tokens());
      if (!body.empty() && all.indexOf(body) + body.size() == all.size())
        return fmt::format("A closing brace is missing: {}, from line {}, runs to the end of the file.", kernel->name,
                           kernel->tokens[0].line);
    }
    if (std::ranges::none_of(kernels_, [](const auto* kernel) { return kernel->tokens.mentions({"<<<"}); }))
      return std::nullopt;
    return "This kernel launches kernels, which Warpdial cannot compile. Choose one that it launches with --kernel.";
  }

  std::string explained(std::string message, const source::Reduced& reduced) const {
    // NVRTC's own file for the kernel's name fails too, wherever the kernel does.
    const size_t own = message.find("\n__nv_name_map");
    if (own != std::string::npos && !diagnosticsIn(message.substr(0, own), program_.fileName).empty())
      message = trim(message.substr(0, own));
    for (size_t file = 1; file < unit_.text().files.size(); ++file)
      replaceAll(message, source::flatName(static_cast<uint16_t>(file)), unit_.text().files[file].path);
    if (program_.sealed && (!reduced.missing.empty() || message.find("#error") != std::string::npos)) {
      return fmt::format(
          "{}\nA saved experiment, or a kernel of a folder, can include only its own headers and the toolkit's{}{}.",
          message, reduced.missing.empty() ? "" : ". These are neither: ", join(reduced.missing, ", "));
    }
    if (const auto advice = adviceOnKernel(message)) return fmt::format("{}\n{}", message, *advice);
    if (!reduced.missing.empty()) {
      // Where names are unknown, the header is the likely cause of all the errors, and comes before them.
      const bool likely =
          message.find("is undefined") != std::string::npos || message.find("namespace") != std::string::npos;
      return message.insert(
          likely ? std::min(message.find('\n'), message.size()) : message.size(),
          fmt::format(
              "\nThe cause may be a header that was not found: {}. Name its folder with -I, or put it beside the file.",
              join(reduced.missing, ", ")));
    }
    if (message.find("is undefined") != std::string::npos)
      message += "\nIf the name is a macro that the build sets, give it with -D NAME=VALUE.";
    return message;
  }

  const Program& program_;
  int architecture_;
  source::Unit unit_;
  std::vector<const source::Declaration*> kernels_;
};

}  // namespace

NvrtcOutput build(const Program& program, int architecture, bool careful) {
  if (program.language == Language::Ptx) return runPtxas(program, architecture);
  if (program.builtIn) return runNvrtc(program, architecture);
  return UserBuild(program, architecture).run(careful);
}

/// NVRTC writes "file(12): error: …", and ptxas "file, line 12; error   : …".
std::vector<Diagnostic> diagnosticsIn(std::string_view message, std::string_view fileName) {
  std::vector<Diagnostic> all;
  for (std::string_view line : split(message, '\n')) {
    if (line.starts_with("ptxas ")) line.remove_prefix(6);
    if (!line.starts_with(fileName)) continue;
    line.remove_prefix(fileName.size());
    const size_t digits = line.find_first_of("0123456789");
    const size_t end = line.find_first_not_of("0123456789", digits);
    const size_t word = std::min(line.find("error", end), line.find("fatal", end));
    const size_t colon = line.find(':', word);
    if (digits > 7 || colon == std::string_view::npos || word > end + 16) continue;
    all.push_back({static_cast<int>(parseInteger(line.substr(digits, end - digits)).value_or(0)),
                   std::string(trim(line.substr(colon + 1)))});
  }
  return all;
}

}  // namespace warpdial
