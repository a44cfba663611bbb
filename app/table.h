// Rows of text, for a terminal or as CSV.
#pragma once

#include <string>
#include <vector>

namespace warpdial::app {

/// The first row is the heading.
using Table = std::vector<std::vector<std::string>>;

std::string alignColumns(const Table& table, std::string_view indent = {});
std::string toCsv(const Table& table);

}  // namespace warpdial::app
