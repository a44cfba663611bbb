// Finds a pipeline's stages: the places in shared memory that the copies from one buffer fill in turn.
#pragma once

#include "engine/analysis/pipeline_log.h"

namespace warpdial {

/// The copies that fill one stage once: those of one phase of an mbarrier, or of one group of each warp.
struct StageFill {
  /// Absent beside a ring of stages, for a place that is part of none, such as that of attention's Q.
  std::optional<unsigned> stage{};
  std::vector<size_t> loads{};  ///< Their events.
  uint32_t endAddress = 0;
};

struct PipelineStages {
  static constexpr unsigned kMost = 12;  ///< Any further places are taken to be part of no ring.

  unsigned count = 0;
  std::vector<StageFill> fills;  ///< Of the shown block.
  // For each event: the fill that it is part of or that it multiplies, and the one that the work before it reads.
  std::vector<std::optional<size_t>> fillOfEvent;
  std::vector<std::optional<size_t>> fillOfWork;
};

PipelineStages findStages(const PipelineLog& log);

}  // namespace warpdial
