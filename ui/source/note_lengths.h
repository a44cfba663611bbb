// How long a line's note in Step is likely to be, told from the line alone.
#pragma once

#include <string_view>

namespace warpdial::ui {

/// In characters. 0 for a line that neither sets nor tests anything.
int likelyNoteLength(std::string_view line);

}  // namespace warpdial::ui
