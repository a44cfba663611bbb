// The lines of source that an exported picture cites, painted as text beside it.
#pragma once

#include "ui/plot/lettering.h"
#include "ui/shell/theme.h"
#include "ui/views/view_table.h"

namespace warpdial::ui {

class CodeExcerpt {
 public:
  /// Absent where the scene has no source to show, or the view cites no line of it.
  static std::optional<CodeExcerpt> of(View view, const Scene& scene);

  /// The height of a box for that many lines.
  static int heightFor(int lines);
  /// As many lines around the cited one as fit in the box.
  void paint(QCPPainter& painter, QRect box, const Theme& theme) const;

 private:
  enum class Ink : uint8_t { Plain, Keyword, Cuda, Comment };
  struct Run {
    QString text;
    Ink ink = Ink::Plain;
  };
  struct Line {
    int number = 0;
    std::vector<Run> runs{};
    QString note{};  ///< A stepped thread's values.

    QString text() const;
  };

  void readLines(std::string_view source, bool isCuda);
  std::span<const Line> linesAroundCited(int most) const;

  int cited_ = 0;
  std::vector<Line> lines_;  ///< Those near the cited one.
};

}  // namespace warpdial::ui
