// Rows of text, for a terminal or as CSV.
#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

namespace warpdial {

/// The first row is the heading.
using Table = std::vector<std::vector<std::string>>;

/// Numbers are written alike in every locale.
template <typename... Fields>
std::vector<std::string> rowOf(const Fields&... fields) {
  const auto spell = []<typename Field>(const Field& field) {
    if constexpr (std::is_floating_point_v<Field>) {
      return fmt::format("{:.7g}", field);
    } else {
      return fmt::format("{}", field);
    }
  };
  return {spell(fields)...};
}

std::string alignColumns(const Table& table, std::string_view indent = {});
std::string toCsv(const Table& table);

}  // namespace warpdial
