// What the margin says of each line: the cost of its accesses, or that it has a fault.
#pragma once

#include <span>

#include "engine/analysis/report.h"
#include "ui/source/line_marks.h"

namespace warpdial::ui {

/// The cost of the request that the plots show of an access: the costliest of the shown block.
Cost plottedCost(const AccessSummary& access);

/// `findings` have the most severe first. `trace` is null where it is not of the editor's text.
std::map<int, Badge> badgesOf(std::span<const Finding> findings, const TraceReport* trace);

/// Rich text, for a tooltip.
QString describeLine(int line, std::span<const Finding> findings, const TraceReport* trace);

}  // namespace warpdial::ui
