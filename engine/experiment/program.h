// The code of one module, with everything that the compiler is told about it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/base/bytes.h"
#include "engine/base/text.h"

namespace warpdial {

enum class Language : uint8_t { Cuda, Ptx, Cubin };
constexpr Names<Language, 3> kLanguageNames{{"cuda", "ptx", "cubin"}};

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
  std::string sourceHash;  ///< The Program::textHash that it was made from.
  std::string text;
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
  CompilerKind compiler = CompilerKind::Nvrtc;
  bool builtIn = false;  ///< A catalogue kernel, which may be compiled and run in this process.
  /// The program may come from a stranger, so the compiler reads none of the user's files, and nvcc is not started.
  bool isolated = false;
  /// For a file that is meant to be included: a key of `headers`, which holds what its includer has before it.
  std::string context{};
  /// The source is compiled whole, not cut down to `kernel`, so that its kernels share its variables.
  bool keepsAllKernels = false;
  std::shared_ptr<const Blob> cubin{};  ///< In place of the source, where the language is Cubin.
  std::vector<SavedPtx> savedPtx{};     ///< Only kept, from one save to the next: the source is always compiled.

  /// Identifies the code: the source and its headers, or the cubin.
  std::string textHash() const;
  /// Identifies the code together with all that changes how it is compiled.
  std::string buildHash() const;
};

}  // namespace warpdial
