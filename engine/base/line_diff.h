// Which lines two texts have in common, and which differ.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace warpdial {

/// Lines count from 1. One that is only indented otherwise counts as the same, unless it is a lone `}`.
class LineDiff {
 public:
  /// A stretch of lines that were added, taken out, or both.
  struct Change {
    int first = 0;  ///< In the new text. Where none was added, the line after the gap.
    int added = 0;
    std::vector<std::string_view> removed{};  ///< They point into the old text.
  };

  LineDiff(std::string_view before, std::string_view after);

  const std::vector<Change>& changes() const { return changes_; }
  /// Where a line of the old text is in the new one. Absent for one that was changed or taken out.
  std::optional<int> lineAfter(int line) const;

 private:
  std::vector<Change> changes_;
  std::vector<int> linesAfter_;  ///< 0 for a line that went.
};

}  // namespace warpdial
