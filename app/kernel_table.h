// Ranked runs of a file's kernels as one table: for a terminal, as CSV and as JSON.
#pragma once

#include "app/gate.h"
#include "engine/base/table.h"
#include "engine/study/kernel_ranking.h"

namespace warpdial::app {

struct KernelTable {
  const std::vector<KernelRun>& runs;
  std::vector<std::string> axes;  ///< Those that are swept beside the kernel.
  std::string reference;          ///< The kernel that the outputs are compared with.

  /// The main columns, and under them how the figures were had and what is wrong with any run.
  std::string text() const;
  Table forCsv() const;
  /// A list of points, as a sweep has.
  Json json(const Gate& gate) const;
};

}  // namespace warpdial::app
