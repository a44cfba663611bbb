// Reads a program's own headers from disk, so that the program holds all that it is made of.
#pragma once

#include "engine/experiment/experiment.h"

namespace warpdial::source {

constexpr uint64_t kMaxSourceBytes = 8 << 20;
constexpr size_t kMaxHeaders = 2000;

/// Text as it is saved, with its line ends and encoding put right. Fails for anything but text.
std::string asSource(std::string_view bytes, const std::string& path);

/// Fills `headers`. One that is in none of the include folders is looked for elsewhere in the file's project, and the
/// folder that has it joins them. Returns the folders that were added so.
std::vector<std::string> loadHeaders(Program& program);

}  // namespace warpdial::source
