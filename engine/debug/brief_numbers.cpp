#include "engine/debug/brief_numbers.h"

#include <fmt/core.h>

#include <charconv>

namespace warpdial::debug {
namespace {

std::string briefNumber(std::string_view word) {
  constexpr size_t kShortEnough = 7;
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  const bool isFraction =
      error == std::errc() && end == word.data() + word.size() && word.find('.') != std::string::npos;
  if (!isFraction || word.size() <= kShortEnough) return std::string(word);
  std::string brief = fmt::format("{:.4g}", value);
  const bool gainsExponent = brief.find('e') != std::string::npos && word.find('e') == std::string::npos;
  if (brief.find('.') == std::string::npos || gainsExponent) return std::string(word);
  return brief;
}

}  // namespace

std::string withBriefNumbers(std::string_view text) {
  std::string brief;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of(" ,{}"), text.size());
    brief += briefNumber(text.substr(0, end));
    brief += text.substr(end, 1);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return brief;
}

std::string describeChange(const std::string& before, const std::string& after) {
  const std::string briefBefore = withBriefNumbers(before);
  const std::string briefAfter = withBriefNumbers(after);
  if (briefBefore == briefAfter && before != after) return fmt::format("{} → {}", before, after);
  return fmt::format("{} → {}", briefBefore, briefAfter);
}

}  // namespace warpdial::debug
