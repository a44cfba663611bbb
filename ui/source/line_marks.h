// All that is drawn on and beside the lines of the source, as a plain value.
#pragma once

#include <QStringList>
#include <map>
#include <set>

#include "ui/shell/widgets.h"

namespace warpdial::ui {

struct Badge {
  QString text;
  Tone tone = Tone::Muted;  ///< A muted one is plain text, with no box.
  bool isSolid = false;

  bool operator==(const Badge&) const = default;
};

struct LineMarks {
  std::map<int, Badge> badges{};
  std::map<int, Tone> tints{};        ///< Of the selected line, and the lines of the open finding.
  std::map<int, QString> barriers{};  ///< Says that one is missing, in a row under the line.
  std::set<int> lit{};                ///< The lines that the knob under the pointer changes.

  // Since the rung before.
  std::set<int> added{};
  std::map<int, QStringList> removed{};  ///< By the line that they would stand under.
  bool showsRemoved = false;             ///< Otherwise only a mark in the margin says where they were.

  // Only in Step.
  bool isStepping = false;
  int presentLine = 0;
  std::set<int> breakpoints{};
  std::map<int, QString> notes{};
  /// The characters that a line's note is likely to need. Where its code leaves less room, it gets a row for its note.
  std::map<int, int> noteLengths{};

  bool operator==(const LineMarks&) const = default;
};

}  // namespace warpdial::ui
