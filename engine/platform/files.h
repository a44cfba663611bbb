// Whole files in and out.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace warpdial {

std::string readFile(const std::filesystem::path& path, uint64_t limitBytes);

/// A user's file must be on the disk before it takes the old one's place. A cache need not wait for that.
enum class Flush : uint8_t { ToDisk, No };

/// Replaces the file in one step, so that a failure leaves the old one whole.
void writeFile(const std::filesystem::path& path, std::string_view contents, Flush flush = Flush::ToDisk);

}  // namespace warpdial
