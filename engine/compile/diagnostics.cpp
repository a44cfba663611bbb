#include "engine/compile/diagnostics.h"

#include "engine/base/text.h"

namespace warpdial {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

/// The first phrase that a message holds gives its kind.
constexpr std::array<std::pair<std::string_view, Diagnostic::Kind>, 11> kPhrases{{
    {"treated as a static definition", Diagnostic::Kind::ExternVariable},
    {"#error", Diagnostic::Kind::ErrorDirective},
    {"Unresolved extern", Diagnostic::Kind::UnresolvedFunction},
    {"too much shared data", Diagnostic::Kind::TooMuchSharedMemory},
    {"open source file", Diagnostic::Kind::MissingHeader},
    {"is undefined", Diagnostic::Kind::UndefinedName},
    {"namespace", Diagnostic::Kind::UnknownScope},
    {"qualified name", Diagnostic::Kind::UnknownScope},
    {"incomplete type", Diagnostic::Kind::IncompleteType},
    {"long long *\") is incompatible", Diagnostic::Kind::Int64Mismatch},
    {"long *\" (aka", Diagnostic::Kind::Int64Mismatch},
}};

/// What stands between the first pair of quotes.
std::string_view firstQuoted(std::string_view message) {
  const size_t open = message.find_first_of("\"'");
  if (open == kNowhere) return {};
  return message.substr(open + 1, message.find(message[open], open + 1) - open - 1);
}

/// `place` is "file(12)" from NVRTC, "file, line 12" from ptxas, or empty.
void readPlace(std::string_view place, Diagnostic& diagnostic) {
  for (const std::string_view beforeLine : {", line ", "("}) {
    const size_t at = place.rfind(beforeLine);
    if (at == kNowhere) continue;
    std::string_view digits = place.substr(at + beforeLine.size());
    if (digits.ends_with(')')) digits.remove_suffix(1);
    const auto line = parseInteger(digits);
    if (!line || *line < 0 || *line > INT32_MAX) continue;
    diagnostic.file = place.substr(0, at);
    diagnostic.line = static_cast<int>(*line);
    return;
  }
}

/// GCC and Clang write "file:12:5: error: …" or "file:12:5: fatal error: …".
std::optional<Diagnostic> readHostError(std::string_view line) {
  const size_t severity = std::min(line.find(": error: "), line.find(": fatal error: "));
  if (severity == kNowhere) return std::nullopt;
  const std::string_view withColumn = line.substr(0, severity);
  const std::string_view place = withColumn.substr(0, withColumn.rfind(':'));
  const size_t colon = place.rfind(':');
  const auto number = parseInteger(place.substr(colon + 1));
  if (colon == kNowhere || !number || *number < 0 || *number > INT32_MAX) return std::nullopt;
  Diagnostic diagnostic{.file = std::string(place.substr(0, colon)),
                        .line = static_cast<int>(*number),
                        .message = std::string(trim(line.substr(line.find(':', severity + 1) + 1)))};
  if (const size_t end = diagnostic.message.find(": No such file"); end != kNowhere) {
    diagnostic.kind = Diagnostic::Kind::MissingHeader;
    diagnostic.name = diagnostic.message.substr(0, end);
  }
  return diagnostic;
}

/// NVRTC writes "file(12): error: …" or "file(12): catastrophic error: …". ptxas writes "ptxas file, line 12; error   :
/// …" or "ptxas fatal   : …". Absent for any other line.
std::optional<Diagnostic> readError(std::string_view line) {
  if (line.starts_with(' ')) return std::nullopt;
  if (line.starts_with("ptxas ")) line.remove_prefix(std::string_view("ptxas ").size());
  size_t severity = kNowhere;
  for (const std::string_view words : {"): error", "): catastrophic error", "): internal error"}) {
    if (const size_t at = line.find(words); at != kNowhere) severity = std::min(severity, at + 1);
  }
  for (const std::string_view words : {"; error", "; fatal"}) severity = std::min(severity, line.find(words));
  if (severity == kNowhere && (line.starts_with("error") || line.starts_with("fatal"))) severity = 0;
  if (severity == kNowhere) return readHostError(line);
  const size_t colon = line.find(':', severity + 1);
  if (colon == kNowhere) return std::nullopt;

  Diagnostic diagnostic{.message = std::string(trim(line.substr(colon + 1)))};
  readPlace(line.substr(0, severity), diagnostic);
  const auto* phrase =
      std::ranges::find_if(kPhrases, [&](const auto& entry) { return diagnostic.mentions(entry.first); });
  if (phrase != kPhrases.end()) diagnostic.kind = phrase->second;
  diagnostic.name = firstQuoted(diagnostic.message);
  return diagnostic;
}

/// ptxas says "uses too much shared data (0x10000 bytes, 0xc000 max)".
std::string explainSharedMemory(std::string_view message) {
  std::vector<uint64_t> numbers;
  for (const std::string_view part : split(message.substr(message.rfind('(') + 1), ','))
    numbers.push_back(parseInteger(part.substr(0, part.find(' '))).value_or(0));
  return fmt::format(
      "the kernel declares {} bytes of shared memory, over the limit of {} bytes of static shared memory a block",
      grouped(numbers.front()), grouped(numbers.back()));
}

}  // namespace

std::vector<Diagnostic> parseDiagnostics(std::string_view log) {
  std::vector<Diagnostic> all;
  for (const std::string_view line : linesOf(log)) {
    if (auto error = readError(line)) {
      all.push_back(std::move(*error));
    } else if (!all.empty() && line.starts_with(' ')) {
      all.back().details += line;
    }
  }
  return all;
}

std::string firstProblemIn(std::string_view messages) {
  const auto lines = split(trim(messages), '\n');
  const auto namesError = [](std::string_view line) {
    return line.find("error") != kNowhere || line.find("fatal") != kNowhere;
  };
  const auto found = std::ranges::find_if(lines, namesError);
  return fmt::format("{:.240}", found == lines.end() ? lines.back() : *found);
}

std::optional<std::string> newestPtxVersionIn(std::string_view log) {
  const size_t at = log.find("current version is", log.find("Unsupported .version"));
  if (at == kNowhere) return std::nullopt;
  return std::string(firstQuoted(log.substr(at)));
}

std::vector<std::string> undefinedSymbolsIn(std::string_view log) {
  std::vector<std::string> symbols;
  for (const std::string_view line : linesOf(log)) {
    for (const std::string_view words : {"ndefined reference to `", "ndefined reference to '", "undefined symbol: "}) {
      const size_t at = line.find(words);
      if (at == kNowhere) continue;
      const std::string_view rest = line.substr(at + words.size());
      std::string symbol(trim(rest.substr(0, rest.find('\''))));
      if (std::ranges::count(symbols, symbol) == 0) symbols.push_back(std::move(symbol));
    }
  }
  return symbols;
}

bool CompileError::has(Diagnostic::Kind kind) const {
  return std::ranges::count(diagnostics(), kind, &Diagnostic::kind) > 0;
}

std::vector<Diagnostic> CompileError::inFile(std::string_view fileName) const {
  std::vector<Diagnostic> own = diagnostics();
  std::erase_if(own, [&](const Diagnostic& diagnostic) { return diagnostic.file != fileName; });
  return own;
}

void failToCompile(std::string_view log, std::string_view inputName, const std::string& fileName) {
  std::vector<Diagnostic> diagnostics = parseDiagnostics(log);
  std::string message =
      fmt::format("{} does not compile:\n{}", fileName, replaceAll(std::string(trim(log)), inputName, fileName));
  for (Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.file == inputName) diagnostic.file = fileName;
    if (diagnostic.kind == Diagnostic::Kind::TooMuchSharedMemory) message = explainSharedMemory(diagnostic.message);
  }
  throw CompileError(message, std::move(diagnostics));
}

}  // namespace warpdial
