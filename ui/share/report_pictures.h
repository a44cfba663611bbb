// The parts of a report that the views give: its plots, and the table of what has changed since the pin.
#pragma once

#include "ui/views/view_table.h"

namespace warpdial::ui {

/// Text that stays text in HTML.
std::string escapedHtml(std::string_view text);

/// A view that a pin splits takes a whole row.
std::string plotsHtml(const Scene& scene, const std::vector<View>& views);
/// Empty with no pin, or with no change since.
std::string changesHtml(const Scene& scene);

}  // namespace warpdial::ui
