// Reading and writing small pieces of text, the same in every locale.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace warpdial {

std::string_view trim(std::string_view text);

/// The trimmed parts between separators. There is always at least one.
std::vector<std::string_view> split(std::string_view text, char separator);
/// Each line with its "\n", if it has one.
std::vector<std::string_view> linesOf(std::string_view text);

std::string replaceAll(std::string text, std::string_view from, std::string_view to);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// Splits "NAME=VALUE". `option` names the source in errors.
std::pair<std::string, std::string> splitAssignment(std::string_view text, std::string_view option);

/// A decimal or 0x number that fills the whole text.
std::optional<int64_t> parseInteger(std::string_view text);

/// A count of bytes with an optional unit, such as "2GB" or "512 MiB".
uint64_t parseBytes(std::string_view text, std::string_view what);

std::string grouped(uint64_t value);                         ///< "1,024"
std::string counted(uint64_t count, std::string_view noun);  ///< "1 warp", "8 warps"
std::string formatBytes(uint64_t bytes);                     ///< "48 KiB"
std::string formatDuration(double microseconds);             ///< "1.33 ms"
std::string formatBandwidth(double gbPerSecond);             ///< "1,612 GB/s"

std::string formatQuantity(double value, std::string_view unit);

/// The names of an enum's values, in one place for both directions.
template <typename Enum, size_t Count>
struct Names {
  std::array<std::string_view, Count> names;

  constexpr std::string_view operator[](Enum value) const { return names[static_cast<size_t>(value)]; }
  constexpr std::optional<Enum> find(std::string_view name) const {
    const auto found = std::find(names.begin(), names.end(), name);
    if (found == names.end()) return std::nullopt;
    return static_cast<Enum>(found - names.begin());
  }
  std::string list() const { return join({names.begin(), names.end()}, ", "); }
};

}  // namespace warpdial
