// Whole files in and out.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace warpdial {

std::string readFile(const std::filesystem::path& path, uint64_t limitBytes);

/// What is kept must be on the disk before it takes the old file's place. A cache need not wait for that.
enum class Keeping : uint8_t { Kept, Cached };

/// Replaces the file in one step, so that a failure leaves the old one whole.
void writeFile(const std::filesystem::path& path, std::string_view contents, Keeping keeping = Keeping::Kept);

std::string toBase64(std::string_view bytes);
/// It stops at the first letter that is not base64.
std::string fromBase64(std::string_view text);

/// Source text as editors and browsers save it (BOM, UTF-16, Latin-1, any line ends, non-breaking spaces), as UTF-8
/// with the same lines.
std::string decodeText(std::string_view bytes);
bool isUtf8(std::string_view bytes);

/// 32 hex digits that identify the contents.
std::string contentHash(std::string_view contents);

}  // namespace warpdial
