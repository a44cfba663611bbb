// What differs between the rung on screen and the one that was shown before it.
#pragma once

#include <QStringList>
#include <map>
#include <set>

#include "engine/source/line_range.h"

namespace warpdial::ui {

struct RungChange {
  QString earlierTitle{};
  std::set<int> added{};
  /// The lines that went, by the line that they are shown under: the last of those that took their place.
  std::map<int, QStringList> removed{};
  source::LineRange code{};  ///< From the first change to the last. Comments count only where nothing else differs.

  /// Blank lines are passed over.
  static RungChange between(std::string_view before, std::string_view after, const QString& titleBefore);

  bool isEmpty() const { return added.empty() && removed.empty(); }
  int removedCount() const;
  bool operator==(const RungChange&) const = default;
};

}  // namespace warpdial::ui
