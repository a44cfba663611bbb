#include "ui/model/moved_lines.h"

#include "engine/base/text.h"

namespace warpdial::ui {

MovedLines::MovedLines(std::string_view before, std::string_view after)
    : before_(linesOf(before)), after_(linesOf(after)) {
  const auto most = static_cast<int>(std::min(before_.size(), after_.size()));
  while (head_ < most && before_[head_] == after_[head_]) ++head_;
  while (head_ + tail_ < most && before_.rbegin()[tail_] == after_.rbegin()[tail_]) ++tail_;
}

std::optional<int> MovedLines::find(int line) const {
  const auto oldCount = static_cast<int>(before_.size());
  const auto newCount = static_cast<int>(after_.size());
  if (line < 1 || line > oldCount) return std::nullopt;
  if (line <= head_) return line;
  if (line > oldCount - tail_) return line + newCount - oldCount;

  // Among the lines that changed, it is the nearest with the same text. Failing that, it was edited where it stood.
  std::optional<int> nearest;
  for (int other = head_ + 1; other <= newCount - tail_; ++other) {
    const bool isNearer = !nearest || std::abs(other - line) < std::abs(*nearest - line);
    if (isNearer && trim(after_[other - 1]) == trim(before_[line - 1])) nearest = other;
  }
  if (!nearest && line <= newCount - tail_) return line;
  return nearest;
}

}  // namespace warpdial::ui
