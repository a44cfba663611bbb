// --dump, --expect and --compare.
#pragma once

#include "app/session.h"
#include "engine/study/output_comparison.h"

namespace warpdial::app {

struct OutputCheck : Comparison {
  bool compared = false;
  std::vector<std::string> saved;  ///< The files of --dump.

  /// Empty where nothing was compared.
  std::string message() const;
  /// The fields that say which data sets were compared, and which one differs.
  Json dataJson() const;
};

/// Carries out --dump, --expect and --compare. The outputs are computed only if one of these is given.
OutputCheck checkOutputs(const Options& options, Session& session, const Plan& plan);

}  // namespace warpdial::app
