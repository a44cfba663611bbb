// Takes the text of an argument apart.
#pragma once

#include "engine/base/text.h"

namespace warpdial {

/// The trimmed parts between commas. "a, min(b, c), [d, e]" has three, and any text has at least one.
inline std::vector<std::string> splitOutsideBrackets(std::string_view text) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char letter : text) {
    if (letter == '(' || letter == '[') ++depth;
    if (letter == ')' || letter == ']') --depth;
    if (letter == ',' && depth == 0) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  for (std::string& part : parts) part = std::string(trim(part));
  return parts;
}

}  // namespace warpdial
