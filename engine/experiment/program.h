// The code of one module, with everything that the compiler is told about it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/base/bytes.h"
#include "engine/base/text.h"

namespace warpdial {

/// Python is a Triton kernel. Only Triton compiles that, so such a program always has its PTX in `savedPtx`.
enum class Language : uint8_t { Cuda, Ptx, Cubin, Python };
constexpr Names<Language, 4> kLanguageNames{{"cuda", "ptx", "cubin", "python"}};

/// NVRTC is quick, and nvcc's build is the one that users ship.
enum class CompilerKind : uint8_t { Nvrtc, Nvcc };
constexpr Names<CompilerKind, 2> kCompilerNames{{"nvrtc", "nvcc"}};

struct CompilerFlags {
  int standard = 17;  ///< The year of the C++ standard.
  bool fastMath = false;
  bool archSpecific = false;  ///< sm_90a in place of sm_90.
};

/// PTX that was kept in a saved file beside its source.
struct SavedPtx {
  std::string compiler;  ///< As "nvcc 13.0".
  int architecture = 0;
  std::string sourceHash;     ///< The Program::textHash that it was made from.
  std::string optionsHash{};  ///< The Program::optionsHash likewise.
  std::string entry{};        ///< The kernel's name in the PTX.
  std::shared_ptr<const Blob> text{};

  CompilerKind kind() const { return compiler.starts_with("nvcc") ? CompilerKind::Nvcc : CompilerKind::Nvrtc; }
};

struct Program {
  std::string fileName{};
  std::string source{};                           ///< CUDA C++ or PTX, as normalised text.
  std::string kernel{};                           ///< The one to compile. Empty for the file's only kernel.
  std::vector<std::string> includeDirectories{};  ///< The file's own folder comes first.
  std::map<std::string, std::string> defines{};
  std::map<std::string, std::string> headers{};    ///< Their texts, by path.
  int maxRegisters = 0;                            ///< 0: the compiler's choice.
  std::map<std::string, std::string> constants{};  ///< New values for the source's own macros and constants.
  CompilerFlags flags{};
  Language language = Language::Cuda;
  /// Where this is NVRTC, nvcc still steps in for code that NVRTC cannot compile. NVRTC never steps in for nvcc.
  CompilerKind compiler = CompilerKind::Nvrtc;
  std::string whyNotNvcc{};  ///< Set where nvcc's build was wanted, and NVRTC's has to do.
  bool builtIn = false;      ///< A catalogue kernel, which may be compiled and run in this process.
  /// The program may come from a stranger, so the compiler reads none of the user's files, and nvcc is not started.
  bool isolated = false;
  /// For a file that is meant to be included: a key of `headers`, which holds what its includer has before it.
  std::string context{};
  /// The source is compiled whole, not cut down to `kernel`, so that its kernels share its variables.
  bool keepsAllKernels = false;
  /// Built as with `-G`, so that the PTX says where each variable is. Costs never come from such a build.
  bool hasDebugInfo = false;
  std::shared_ptr<const Blob> cubin{};  ///< In place of the source, where the language is Cubin.
  std::vector<SavedPtx> savedPtx{};  ///< It stands in for compiling, where it is of this very code and these options.

  /// Identifies the code: the source and its headers, or the cubin.
  std::string textHash() const;
  /// Identifies the kernel, the macros and the flags, and is the same on every machine.
  std::string optionsHash() const;
  /// Identifies the code together with all that changes how it is compiled.
  std::string buildHash() const;

  /// Null if none was saved of this code, with these options, by that compiler.
  const SavedPtx* findSavedPtx(CompilerKind kind, int architecture) const;
};

}  // namespace warpdial
