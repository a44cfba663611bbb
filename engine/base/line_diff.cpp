#include "engine/base/line_diff.h"

#include <algorithm>
#include <dtl/dtl.hpp>

#include "engine/base/text.h"

namespace warpdial {
namespace {

/// The time to compare unlike texts grows with the square of their length. Past this, all lines count as changed.
constexpr size_t kMostDiffedLines = 4000;

/// Only its indentation tells which block a closing brace ends.
std::string_view comparedPartOf(std::string_view line) {
  if (trim(line) != "}") return trim(line);
  return line.substr(0, line.find('}') + 1);
}

std::vector<dtl::edit_t> editsBetween(std::vector<std::string_view> old, std::vector<std::string_view> now) {
  std::vector<dtl::edit_t> edits;
  if (old.size() + now.size() > kMostDiffedLines || old.empty() || now.empty()) {
    edits.assign(old.size(), dtl::SES_DELETE);
    edits.insert(edits.end(), now.size(), dtl::SES_ADD);
    return edits;
  }
  for (auto* lines : {&old, &now}) std::ranges::transform(*lines, lines->begin(), comparedPartOf);
  dtl::Diff<std::string_view> diff(old, now);
  diff.compose();
  std::ranges::transform(diff.getSes().getSequence(), std::back_inserter(edits),
                         [](const auto& step) { return step.second.type; });
  return edits;
}

}  // namespace

LineDiff::LineDiff(std::string_view before, std::string_view after) {
  const std::vector<std::string_view> old = linesOf(before);
  int next = 1;
  bool isInChange = false;
  for (const dtl::edit_t edit : editsBetween(old, linesOf(after))) {
    if (edit != dtl::SES_COMMON && !isInChange) changes_.push_back({.first = next});
    isInChange = edit != dtl::SES_COMMON;
    if (edit == dtl::SES_COMMON) {
      linesAfter_.push_back(next++);
    } else if (edit == dtl::SES_ADD) {
      ++changes_.back().added;
      ++next;
    } else {
      changes_.back().removed.push_back(old[linesAfter_.size()]);
      linesAfter_.push_back(0);
    }
  }
}

std::optional<int> LineDiff::lineAfter(int line) const {
  if (line < 1 || line > std::ssize(linesAfter_) || linesAfter_[line - 1] == 0) return std::nullopt;
  return linesAfter_[line - 1];
}

}  // namespace warpdial
