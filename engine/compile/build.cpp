#include "engine/compile/build.h"

#include "engine/base/error.h"
#include "engine/compile/architectures.h"
#include "engine/compile/diagnostics.h"
#include "engine/compile/nvcc.h"
#include "engine/compile/signature.h"
#include "engine/compile/tools.h"
#include "engine/source/include_policy.h"
#include "engine/source/kernel_extraction.h"
#include "engine/source/texture_references.h"

namespace warpdial {
namespace {

using source::HostHeaders;

/// Whether only the host's headers could have declared what is missing.
bool needsHostHeaders(const Diagnostic& error) {
  if (error.kind == Diagnostic::Kind::Int64Mismatch) return true;
  if (error.kind != Diagnostic::Kind::UndefinedName) return false;
  const std::string& name = error.name;
  return name.starts_with("cuda") || name.starts_with("CU") || name.starts_with("__") || name.starts_with("M_") ||
         name.ends_with("_t") || name.ends_with("_MAX") || name == "alloca";
}

bool lacksDeclaration(const CompileError& error) {
  return error.has(Diagnostic::Kind::UndefinedName) || error.has(Diagnostic::Kind::UnknownScope);
}

/// A program's launch names one of several overloads by its mangled name.
std::string sourceNameOf(const std::string& kernel) {
  if (!kernel.starts_with("_Z")) return kernel;
  ptx::Function entry;
  entry.name = kernel;
  return kernelName(entry);
}

class UserBuild {
 public:
  UserBuild(const Program& program, int architecture)
      : program_(program),
        architecture_(architecture),
        unit_(program, targetFor(architecture)),
        kernels_(unit_.kernelsNamed(sourceNameOf(program.kernel))) {
    if (program.keepsAllKernels) kernels_.clear();
  }

  NvrtcOutput byNvrtc(bool careful) const {
    if (isInstantiatedByHost() && !program_.isolated) {
      if (auto output = tryNvcc()) return *output;
    }
    const source::Extracted extracted = extractKernels(unit_, kernels_, HostHeaders::Dropped);
    try {
      return runNvrtc(programOf(extracted), architecture_,
                      {.nameExpression = nameExpression(), .preamble = extracted.preamble, .careful = careful});
    } catch (const CompileError& error) {
      if (mayNeedNvcc(extracted, error)) {
        if (auto output = tryNvcc()) return *output;
      }
      throw CompileError(explained(error, extracted), withUsersPaths(error.diagnostics(), extracted));
    }
  }

  /// Starts with the least that the kernel needs, which is quickest, and ends with the whole file.
  NvrtcOutput byNvcc(const std::stop_token& stop) const {
    if (program_.isolated) fail("{}", kNoSavedPtx);
    const Nvcc nvcc = findNvcc();
    std::vector<source::Extracted> attempts;
    if (!isInstantiatedByHost()) {
      attempts.push_back(extractKernels(unit_, kernels_, HostHeaders::CalledFor));
      attempts.push_back(extractKernels(unit_, kernels_, HostHeaders::Kept));
    }
    attempts.push_back(extractKernels(unit_, {}, HostHeaders::Kept));
    const auto areAlike = [](const source::Extracted& one, const source::Extracted& other) {
      return one.source == other.source && one.headers == other.headers;
    };
    attempts.erase(std::ranges::unique(attempts, areAlike).begin(), attempts.end());
    std::optional<CompileError> first;
    for (const source::Extracted& attempt : attempts) {
      try {
        return runNvcc(nvcc, programOf(attempt), architecture_,
                       {.nameExpression = nameExpression(), .preamble = attempt.preamble}, stop);
      } catch (const CompileError& error) {
        if (!first) first.emplace(withUsersPaths(error.what()), withUsersPaths(error.diagnostics(), attempt));
        if (error.has(Diagnostic::Kind::TooMuchSharedMemory)) break;
      }
    }
    throw CompileError(first.value());
  }

 private:
  /// A template that is named without its arguments has only the instances that the file's host code launches.
  bool isInstantiatedByHost() const {
    return !kernels_.empty() && program_.kernel.find('<') == std::string::npos &&
           std::ranges::all_of(kernels_, [](const auto* kernel) { return !kernel->templateParameters.empty(); });
  }

  /// The kernel's name for NVRTC, which makes it instantiate a template, and keep a static kernel. It may be empty.
  std::string nameExpression() const {
    if (const size_t angle = program_.kernel.find('<'); angle != std::string::npos) {
      if (kernels_.empty()) return program_.kernel;
      return kernels_[0]->fullName() + program_.kernel.substr(angle);
    }
    if (kernels_.size() == 1 && !kernels_[0]->isTemplate) return kernels_[0]->fullName();
    return {};
  }

  Program programOf(const source::Extracted& extracted) const {
    Program program = program_;
    program.source = extracted.source;
    program.headers = extracted.headers;
    program.includeDirectories.clear();
    if (program.isolated) source::blockOutsideIncludes(program);
    return program;
  }

  /// nvcc takes seconds, so it is not asked about what is plainly a typing mistake.
  bool mayNeedNvcc(const source::Extracted& extracted, const CompileError& error) const {
    if (program_.isolated || error.has(Diagnostic::Kind::TooMuchSharedMemory) || adviceOnKernel(error)) return false;
    if (kernels_.empty() || extracted.usesGnuExtensions) return true;
    if (std::ranges::any_of(error.diagnostics(), needsHostHeaders)) return true;
    if (extracted.dropsSystemHeaders && (lacksDeclaration(error) || error.has(Diagnostic::Kind::IncompleteType)))
      return true;
    return std::ranges::none_of(error.diagnostics(), [&](const Diagnostic& one) { return isUsersFault(one); });
  }

  /// Whether the error is in the user's own code, and not in one of the toolkit's headers.
  bool isUsersFault(const Diagnostic& error) const {
    return error.file == program_.fileName || error.file.starts_with(source::kFlatNamePrefix) ||
           error.mentions(source::kFlatNamePrefix) || error.kind == Diagnostic::Kind::UnresolvedFunction;
  }

  std::optional<NvrtcOutput> tryNvcc() const {
    Program program = program_;
    program.compiler = CompilerKind::Nvcc;
    try {
      return UserBuild(program, architecture_).byNvcc({});
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  std::optional<std::string> adviceOnKernel(const CompileError& error) const {
    const auto says = [&](std::string_view word) {
      return std::ranges::any_of(error.diagnostics(), [&](const Diagnostic& one) { return one.mentions(word); });
    };
    for (const source::Declaration& one : unit_.declarations()) {
      const auto reference = textureReferenceOf(unit_, one);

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

  std::string withUsersPaths(std::string text) const {
    for (size_t file = 1; file < unit_.text().files.size(); ++file)
      text = replaceAll(std::move(text), source::flatName(static_cast<uint16_t>(file)), unit_.text().files[file].path);
    return text;
  }

  /// A header that was not found is left out of what is compiled, so the compiler itself never names it.
  std::vector<Diagnostic> withUsersPaths(std::vector<Diagnostic> errors, const source::Extracted& extracted) const {
    for (Diagnostic& error : errors) error.file = withUsersPaths(error.file);
    for (const std::string& header : extracted.missing)
      errors.push_back({.kind = Diagnostic::Kind::MissingHeader, .name = header});
    return errors;
  }

  std::string explained(const CompileError& error, const source::Extracted& extracted) const {
    std::string message = withUsersPaths(error.what());
    // NVRTC's own file for the kernel's name fails too, wherever the kernel does.
    if (!error.inFile(program_.fileName).empty()) message = trim(message.substr(0, message.find("\n__nv_name_map")));
    if (program_.isolated && (!extracted.missing.empty() || error.has(Diagnostic::Kind::ErrorDirective))) {
      message += "\nA saved experiment, or a kernel of a folder, can include only its own headers and the toolkit's";
      if (!extracted.missing.empty()) message += ". These are neither: " + join(extracted.missing, ", ");
      return message + '.';
    }
    if (const auto advice = adviceOnKernel(error)) return fmt::format("{}\n{}", message, *advice);
    if (!extracted.missing.empty()) {
      // Where names are unknown, the header is the likely cause of all the errors, and comes before them.
      size_t place = message.size();
      if (lacksDeclaration(error)) place = std::min(message.find('\n'), place);
      return message.insert(
          place,
          fmt::format(
              "\nThe cause may be a header that was not found: {}. Name its folder with -I, or put it beside the file.",
              join(extracted.missing, ", ")));
    }
    const auto namesTorch = [](const Diagnostic& one) {
      return one.mentions("at::") || one.mentions("c10::") || one.mentions("torch::");
    };
    if (unit_.usesStandIns() && std::ranges::any_of(error.diagnostics(), namesTorch))
      return message + "\nPyTorch's headers were not found. Warpdial's stand-ins have only what kernels commonly use.";
    if (error.has(Diagnostic::Kind::UndefinedName))
      message += "\nIf the name is a macro that the build sets, give it with -D NAME=VALUE.";
    return message;
  }

  const Program& program_;
  int architecture_;
  source::Unit unit_;
  std::vector<const source::Declaration*> kernels_;
};

}  // namespace

NvrtcOutput build(const Program& program, int architecture, bool careful, const std::stop_token& stop) {
  try {
    if (program.language == Language::Ptx) return runPtxas(program, architecture);
    if (program.builtIn) return runNvrtc(program, architecture);
    const UserBuild user(program, architecture);
    if (program.compiler == CompilerKind::Nvcc) return user.byNvcc(stop);
    return user.byNvrtc(careful);
  } catch (const CompileError& error) {
    throw withAdviceOnArchitecture(error, architecture);
  }
}

}  // namespace warpdial
