// Builds the scene that the window would show, for `plot` and `report`.
#pragma once

#include "app/session.h"
#include "ui/views/view_table.h"

namespace warpdial::app {

enum class Splitting : uint8_t { Never, AtPin };

/// Traces the kernel and measures what those views need. Options that are not given follow a saved target's view.
ui::Scene stage(Session& session, const std::vector<ui::View>& views, Splitting splitting);

/// The experiment to save, with the scene's axes, pin and selection.
SavedExperiment captureScene(const Session& session, const ui::Scene& scene);

/// The exit status for the scene. Prints the findings that make the status other than kDone.
int statusOf(const Session& session, const ui::Scene& scene);

}  // namespace warpdial::app
