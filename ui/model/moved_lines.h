// Where the lines of a text are after an edit.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace warpdial::ui {

class MovedLines {
 public:
  /// Both texts must outlive it.
  MovedLines(std::string_view before, std::string_view after);

  /// Lines count from 1. Absent for one that was deleted.
  std::optional<int> find(int line) const;

 private:
  std::vector<std::string_view> before_;
  std::vector<std::string_view> after_;
  // How many lines the two have in common, at their starts and at their ends.
  int head_ = 0;
  int tail_ = 0;
};

}  // namespace warpdial::ui
