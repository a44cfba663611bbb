// Mends races and bank conflicts. Every fix has been compiled and traced. One for a conflict left the traced blocks'
// output as it was.
#pragma once

#include "engine/fix/rewrite.h"
#include "engine/plan/plan.h"

namespace warpdial {

struct Fix {
  std::string array{};
  size_t barriers = 0;  ///< Those that it adds. With none, it changes the array's layout.
  bool pads = false;    ///< Otherwise that layout is a swizzle.
  std::string description{};
  std::string action{};      ///< The same in a few words, for a button: "Pad by 1".
  std::vector<int> lines{};  ///< Of the conflicts or the races.
  fix::Insertions insertions{};
  std::optional<std::string> sharedBytes{};  ///< The launch's new expression, where it needs more.
  Plan plan{};                               ///< With the fix made.
  bool leavesRace = false;                   ///< On global memory, where no barrier helps.
  bool keepsOutput = false;                  ///< Of the traced blocks. Mending a race often changes it.

  // Of all the kernel's shared accesses, in the traced blocks.
  uint64_t wavefrontsBefore = 0;
  uint64_t wavefrontsAfter = 0;
  int64_t bytesAdded = 0;
  double occupancyLost = 0;  ///< As a fraction of the SM's warps.

  /// "Pad each row of tile by 1: 4,224 wavefronts become 256, for 128 more bytes."
  std::string summary() const;
  /// What the trace with the fix showed, as a sentence.
  std::string outcome() const;
  /// "barrier", "padding" or "swizzle"
  std::string_view kindName() const;
  /// Negative where a barrier keeps the compiler from merging or dropping accesses.
  int64_t wavefrontsSaved() const { return static_cast<int64_t>(wavefrontsBefore - wavefrontsAfter); }
};

/// The barriers come first, and then the best layouts: by wavefronts saved, then bytes added, then occupancy lost. Only
/// a user's own file has any.
std::vector<Fix> findFixes(const Result& result, Compiler& compiler, const std::stop_token& stop = {});

/// The request that opens the file with the fix made.
FileRequest withFix(FileRequest request, const Fix& fix);

}  // namespace warpdial
