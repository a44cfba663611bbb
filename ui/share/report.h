// An experiment as one HTML file, with no script and nothing to fetch.
#pragma once

#include "ui/views/view_table.h"

namespace warpdial::ui {

/// The views that every report has, where they have a picture. The others take long, and must be asked for.
std::vector<View> reportViews();

/// `target` is what the command names: a catalogue id or a file. `saved` is offered for download, unless it is very
/// long.
std::string reportHtml(const Scene& scene, const std::vector<View>& views, const std::string& target,
                       const std::string& saved);

}  // namespace warpdial::ui
