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

  /// How some of the lines are set. Its counts are of letters.
  struct Setting {
    std::span<const Line> lines{};
    TextStyle style{};
    double letterWidth = 0;
    qsizetype indent = 0;  ///< What all the lines share, and is left out.
    qsizetype margin = 0;  ///< For the lines' numbers.
    qsizetype columns = 0;

    /// A note that does not fit at the end of its line takes a row below it.
    int rowsOf(const Line& line) const;
    int rows() const;
  };

  void readLines(std::string_view source, bool isCuda);
  void keepEnclosingFunction();
  Setting settingFor(int lineCount, int width) const;
  void paintLine(QCPPainter& painter, const Line& line, QRect row, const Setting& setting, const Theme& theme) const;

  int cited_ = 0;
  std::vector<Line> lines_;  ///< Those near the cited one.
  mutable Lettering lettering_;
};

}  // namespace warpdial::ui
