#include "engine/base/text.h"

#include <charconv>
#include <cmath>
#include <limits>

#include "engine/base/error.h"

namespace warpdial {

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (true) {
    const size_t end = text.find(separator);
    parts.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::vector<std::string_view> linesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size()))
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

std::string replaceAll(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) text += separator;
    text += parts[i];
  }
  return text;
}

std::pair<std::string, std::string> splitAssignment(std::string_view text, std::string_view option) {
  const size_t equals = text.find('=');
  const auto name = trim(text.substr(0, equals));
  std::string_view value;
  if (equals != std::string_view::npos) value = trim(text.substr(equals + 1));
  if (name.empty() || value.empty()) fail("{} needs NAME=VALUE, not '{}'", option, text);
  return {std::string(name), std::string(value)};
}

std::optional<int64_t> parseInteger(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  if (hex) text.remove_prefix(2);
  uint64_t magnitude = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, magnitude, hex ? 16 : 10);
  uint64_t largest = std::numeric_limits<int64_t>::max();
  if (negative) ++largest;
  if (error != std::errc() || end != last || magnitude > largest) return std::nullopt;
  if (negative) return static_cast<int64_t>(0 - magnitude);
  return static_cast<int64_t>(magnitude);
}

uint64_t parseBytes(std::string_view text, std::string_view what) {
  constexpr std::array<std::pair<std::string_view, double>, 8> kUnits{
      {{"", 1}, {"B", 1}, {"KB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}}};
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && number >= 0) {
    for (const auto& [unit, factor] : kUnits) {
      if (trim(text.substr(end - text.data())) == unit && number * factor < 0x1p62) {
        return static_cast<uint64_t>(number * factor);
      }
    }
  }
  fail("{} '{}' is not a number of bytes, such as 4096, 48KiB or 2GB", what, text);
}

std::string grouped(uint64_t value) {
  std::string text = std::to_string(value);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string formatBytes(uint64_t bytes) {
  constexpr std::array<std::string_view, 7> kUnits{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto value = static_cast<double>(bytes);
  size_t unit = 0;
  for (; value >= 1024; ++unit) value /= 1024;
  return fmt::format("{:.4g} {}", value, kUnits[unit]);
}

std::string formatDuration(double microseconds) {
  if (microseconds < 999.5) return fmt::format("{:.3g} µs", microseconds);
  if (microseconds < 999.5e3) return fmt::format("{:.3g} ms", microseconds / 1e3);
  if (microseconds < 999.5e6) return fmt::format("{:.3g} s", microseconds / 1e6);
  return grouped(static_cast<uint64_t>(std::min(microseconds / 1e6, 1e18))) + " s";
}

std::string formatBandwidth(double gbPerSecond) { return formatQuantity(gbPerSecond, "GB/s"); }

std::string formatQuantity(double value, std::string_view unit) {
  if (value < 99.95) return fmt::format("{:.3g} {}", value, unit);
  return fmt::format("{} {}", grouped(std::llround(value)), unit);
}

}  // namespace warpdial
