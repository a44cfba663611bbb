#include "engine/base/table.h"

#include <algorithm>

#include "engine/base/text.h"

namespace warpdial {
namespace {

size_t widthOf(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string csvField(std::string text) {
  // A spreadsheet would run a field that starts like a formula.
  const bool isNumber = text.size() > 1 && text.find_first_not_of("0123456789.", 1) == std::string::npos;
  const bool likeFormula = text.find_first_of("=+@\t\r") == 0 || (text.starts_with('-') && !isNumber);
  if (likeFormula) text.insert(0, 1, '\'');
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"') quoted += '"';
    quoted += letter;
  }
  return quoted + '"';
}

}  // namespace

std::string alignColumns(const Table& table, std::string_view indent) {
  std::vector<size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], widthOf(row[i]));
  }
  std::string text;
  for (const auto& row : table) {
    std::string line(indent);
    for (size_t i = 0; i < row.size(); ++i) line.append(row[i]).append(widths[i] - widthOf(row[i]) + 2, ' ');
    text.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

std::string toCsv(const Table& table) {
  std::string text;
  for (auto row : table) {
    std::ranges::transform(row, row.begin(), csvField);
    text += join(row, ",") + '\n';
  }
  return text;
}

}  // namespace warpdial
