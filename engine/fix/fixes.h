// Mends bank conflicts. Every fix has been compiled and traced, and left the traced blocks' output as it was.
#pragma once

#include "engine/fix/rewrite.h"
#include "engine/plan/plan.h"

namespace warpdial {

struct Fix {
  std::string array;
  bool pads = false;  ///< Otherwise it swizzles.
  std::string description;
  std::vector<int> lines;  ///< Of the conflicts.
  fix::Insertions insertions;
  std::optional<std::string> sharedBytes;  ///< The launch's new expression, where it needs more.
  Plan plan;                               ///< With the fix made.

  // Of all the kernel's shared accesses, in the traced blocks.
  uint64_t wavefrontsBefore = 0;
  uint64_t wavefrontsAfter = 0;
  int64_t bytesAdded = 0;
  double occupancyLost = 0;  ///< As a fraction of the SM's warps.

  /// "Pad each row of tile by 1: 4,224 wavefronts become 256, for 128 more bytes."
  std::string summary() const;
};

/// The best first: by wavefronts saved, then bytes added, then occupancy lost. Only a user's own file has any.
std::vector<Fix> findFixes(const Result& result, Compiler& compiler, const std::stop_token& stop = {});

/// The request that opens the file with the fix made.
FileRequest withFix(FileRequest request, const Fix& fix);

}  // namespace warpdial
