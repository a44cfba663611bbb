// The compilers' errors as values. Their English is read here, and nowhere else.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/error.h"

namespace warpdial {

struct Diagnostic {
  enum class Kind : uint8_t {
    Other,
    UndefinedName,  ///< `name` is the identifier.
    UnknownScope,   ///< A namespace or a class that is missing, or that lacks a member.
    IncompleteType,
    Int64Mismatch,  ///< `long` against `long long`: the host's int64_t is one, and NVRTC's the other.
    MissingHeader,  ///< `name` is the header.
    ErrorDirective,
    UnresolvedFunction,  ///< `name` is its mangled name.
    TooMuchSharedMemory,
    ExternVariable,  ///< Another file's device variable, in a file that is compiled as a whole program.
  };

  std::string file{};  ///< Empty where the error has no place.
  int line = 0;
  Kind kind = Kind::Other;
  std::string name{};
  std::string message{};
  std::string details{};  ///< The lines under it: the quoted source, and the templates that led there.

  bool mentions(std::string_view word) const {
    return message.find(word) != std::string::npos || details.find(word) != std::string::npos;
  }
};

/// Reads a log of NVRTC's, nvcc's, ptxas's or the host compiler's.
std::vector<Diagnostic> parseDiagnostics(std::string_view log);

/// The line of any tool's messages that best says why it failed, cut to a length that suits a note.
std::string firstProblemIn(std::string_view messages);

/// "9.0", where ptxas has refused PTX of a later version than that.
std::optional<std::string> newestPtxVersionIn(std::string_view log);

/// The symbols that a host linker, or nvlink, found no definition of.
std::vector<std::string> undefinedSymbolsIn(std::string_view log);

/// `what()` is the whole log, with advice, for a person to read.
class CompileError : public Error {
 public:
  CompileError(const std::string& message, std::vector<Diagnostic> diagnostics)
      : Error(message), diagnostics_(std::make_shared<const std::vector<Diagnostic>>(std::move(diagnostics))) {}

  const std::vector<Diagnostic>& diagnostics() const { return *diagnostics_; }
  bool has(Diagnostic::Kind kind) const;
  std::vector<Diagnostic> inFile(std::string_view fileName) const;

 private:
  std::shared_ptr<const std::vector<Diagnostic>> diagnostics_;  ///< Shared, since copying an exception must not throw.
};

/// `inputName` is what the compiler knew the file as.
[[noreturn]] void failToCompile(std::string_view log, std::string_view inputName, const std::string& fileName);

}  // namespace warpdial
