// Whole files in and out.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace warpdial {

std::string readFile(const std::filesystem::path& path, uint64_t limitBytes);

/// Replaces the file in one step, so that a failure leaves the old one whole.
void writeFile(const std::filesystem::path& path, std::string_view contents);

/// Source text as editors and browsers save it (BOM, UTF-16, Latin-1, any line ends, non-breaking spaces), as UTF-8
/// with the same lines.
std::string decodeText(std::string_view bytes);

/// 32 hex digits that identify the contents.
std::string contentHash(std::string_view contents);

}  // namespace warpdial
