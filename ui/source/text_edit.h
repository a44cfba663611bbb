// What one edit did to the lines of a text, so that whatever is attached to a line can move with it.
#pragma once

#include <algorithm>

#include "engine/source/line_range.h"

namespace warpdial::ui {

struct TextEdit {
  int line = 0;  ///< Where it begins.
  bool isAtLineStart = false;
  int addedLines = 0;  ///< Negative where it took lines out.

  /// Of the text before the edit.
  source::LineRange touched() const { return {.first = line, .last = line + std::max(0, -addedLines)}; }

  /// Where a line now is. 0 if it was taken out.
  int moved(int old) const {
    const int first = isAtLineStart ? line : line + 1;
    if (old < first) return old;
    if (old + addedLines < first) return 0;
    return old + addedLines;
  }
};

}  // namespace warpdial::ui
