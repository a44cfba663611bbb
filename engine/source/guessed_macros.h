// Macros whose value is a guess. They are marked lines of Program::context, and so are saved with the program.
#pragma once

#include <set>

#include "engine/experiment/program.h"

namespace warpdial::source {

/// `path` is the program's own.
void defineGuessedMacro(Program& program, const std::string& path, const std::string& name, int64_t value);

std::set<std::string> guessedMacros(const Program& program);

/// Gives a guessed macro the user's value, which must be a whole number. Any other name is left alone.
void replaceGuessedMacro(Program& program, const std::string& name, std::string_view value);

}  // namespace warpdial::source
