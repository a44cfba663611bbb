// Tells the user's files from the toolkit's and the system's, and spells their paths.
#pragma once

#include <filesystem>
#include <string>

namespace warpdial {

/// Absolute, and with no "." or "..".
std::string wholePath(const std::filesystem::path& path);

/// From the present folder for a file under it, and otherwise whole.
std::string pathAsTyped(const std::filesystem::path& path);

/// Whether it is among the headers of CUDA, or the headers and libraries of the system.
bool isSystemPath(const std::filesystem::path& path);

}  // namespace warpdial
