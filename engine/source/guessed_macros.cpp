#include "engine/source/guessed_macros.h"

#include <fmt/core.h>

#include "engine/base/error.h"
#include "engine/source/project.h"

namespace warpdial::source {
namespace {

constexpr std::string_view kMark = "  // Guessed by Warpdial.";

std::string definitionOf(std::string_view name, int64_t value) {
  return fmt::format("#define {} {}{}", name, value, kMark);
}

/// The line of each guessed macro, by its name.
std::map<std::string, std::string> guessedLines(const Program& program) {
  std::map<std::string, std::string> lines;
  const auto context = program.headers.find(program.context);
  if (context == program.headers.end()) return lines;
  for (const std::string_view line : split(context->second, '\n')) {
    if (line.starts_with("#define ") && line.ends_with(kMark)) lines.emplace(split(line, ' ').at(1), line);
  }
  return lines;
}

}  // namespace

void defineGuessedMacro(Program& program, const std::string& path, const std::string& name, int64_t value) {
  contextOf(program, path).insert(0, definitionOf(name, value) + '\n');
}

std::set<std::string> guessedMacros(const Program& program) {
  std::set<std::string> names;
  for (const auto& [name, line] : guessedLines(program)) names.insert(name);
  return names;
}

void replaceGuessedMacro(Program& program, const std::string& name, std::string_view value) {
  const auto lines = guessedLines(program);
  if (!lines.contains(name)) return;
  const int64_t number = parseInteger(trim(value)).value_or(-1);
  if (number < 0 || number >= INT32_MAX)
    fail("the macro {} must be a whole number from 0 to {}, not '{}'", name, grouped(INT32_MAX - 1), value);
  std::string& context = program.headers.at(program.context);
  context = replaceAll(std::move(context), lines.at(name), definitionOf(name, number));
}

}  // namespace warpdial::source
