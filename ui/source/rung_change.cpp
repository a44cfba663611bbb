#include "ui/source/rung_change.h"

#include "engine/base/line_diff.h"
#include "engine/base/text.h"
#include "ui/model/qt_text.h"

namespace warpdial::ui {

RungChange RungChange::between(std::string_view before, std::string_view after, const QString& titleBefore) {
  RungChange change{.earlierTitle = titleBefore};
  const std::vector<std::string_view> lines = linesOf(after);
  std::set<int> all;
  std::set<int> ofCode;
  const auto note = [&](int line, std::string_view text) {
    all.insert(line);
    if (!trim(text).starts_with("//")) ofCode.insert(line);
  };
  const LineDiff diff(before, after);
  for (const LineDiff::Change& stretch : diff.changes()) {
    int above = std::max(1, stretch.first - 1);
    for (int line = stretch.first; line < stretch.first + stretch.added; ++line) {
      if (trim(lines[line - 1]).empty()) continue;
      change.added.insert(line);
      note(line, lines[line - 1]);
      above = line;
    }
    for (const std::string_view text : stretch.removed) {
      if (trim(text).empty()) continue;
      change.removed[above] << qs(text).remove('\n').replace('\t', "    ");
      note(above, text);
    }
  }
  const std::set<int>& telling = ofCode.empty() ? all : ofCode;
  if (!telling.empty()) change.code = {.first = *telling.begin(), .last = *telling.rbegin()};
  return change;
}

int RungChange::removedCount() const {
  qsizetype count = 0;
  for (const auto& [line, texts] : removed) count += texts.size();
  return static_cast<int>(count);
}

}  // namespace warpdial::ui
