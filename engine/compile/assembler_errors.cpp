#include "engine/compile/assembler_errors.h"

#include <set>

#include "engine/compile/diagnostics.h"
#include "engine/ptx/module.h"

namespace warpdial {
namespace {

/// Absent for any other line of a log.
std::optional<Diagnostic> assemblerErrorIn(std::string_view line) {
  if (!line.starts_with("ptxas ")) return std::nullopt;
  std::vector<Diagnostic> errors = parseDiagnostics(line);
  if (errors.empty() || errors[0].line == 0) return std::nullopt;
  return std::move(errors[0]);
}

/// By line of PTX. Empty if the PTX cannot be read.
std::map<int, int> linesOfInstructions(std::string_view ptx, std::string_view source) {
  std::map<int, int> lines;
  try {
    for (const ptx::Function& function : ptx::parse(ptx, source.substr(source.rfind('/') + 1)).functions) {
      for (const ptx::Instruction& instruction : function.instructions) lines[instruction.ptxLine] = instruction.line;
    }
  } catch (const Error&) {
    lines.clear();
  }
  return lines;
}

}  // namespace

bool hasAssemblerErrors(std::string_view log) {
  return std::ranges::any_of(linesOf(log), [](std::string_view line) { return assemblerErrorIn(line).has_value(); });
}

std::string withSourceLines(std::string_view log, std::string_view ptx, std::string_view source) {
  if (!hasAssemblerErrors(log)) return std::string(log);
  const std::map<int, int> lines = source.empty() ? std::map<int, int>() : linesOfInstructions(ptx, source);
  std::string text;
  std::set<std::string> said;  // An unrolled loop repeats its errors.
  for (const std::string_view line : linesOf(log)) {
    const std::optional<Diagnostic> error = assemblerErrorIn(line);
    const auto after = error ? lines.upper_bound(error->line) : lines.begin();
    if (!error || after == lines.begin() || std::prev(after)->second == 0) {
      text += line;
      continue;
    }
    const std::string placed = fmt::format("{}({}): error: {}\n", source, std::prev(after)->second, error->message);
    if (said.insert(placed).second) text += placed;
  }
  if (log.find("'tcgen05.") != std::string_view::npos)
    text =
        fmt::format("{}\ntcgen05 is Blackwell's. No stored GPU has it, and the tracer does not know it.\n", trim(text));
  return text;
}

}  // namespace warpdial
