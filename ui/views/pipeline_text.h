// The words of the pipeline view.
#pragma once

#include "engine/analysis/pipeline_chart.h"
#include "ui/model/scene.h"

namespace warpdial::ui {

/// "warps 4–7", "stage 2"
std::string nameOfRow(const PipelineRow& row);
/// "producer", "consumer", or nothing.
std::string_view roleOfRow(const PipelineRow& row);

/// "4 stages, 1 warp feeding 8"
std::string headlineOf(const PipelineChart& chart);

/// "phase 3 of the mbarrier at full[1]", "the block's barrier"
std::string describeGate(const Result& result, const PipelineGate& gate);

/// A few lines, for a tooltip.
std::string describeBar(const Result& result, const PipelineChart& chart, const PipelineBar& bar);

/// The costs behind the times, in a sentence.
std::string describePipelineModel();

}  // namespace warpdial::ui
