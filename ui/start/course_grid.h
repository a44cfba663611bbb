// The cards of the lessons and the exercises under their chapters' headings, in as many columns as fit.
#pragma once

#include "ui/shell/widgets.h"
#include "ui/start/tiles.h"

namespace warpdial::ui {

class CourseGrid : public QWidget {
  Q_OBJECT

 public:
  explicit CourseGrid(const std::vector<Chapter>& chapters);

  /// The card of `next` stands out.
  void showProgress(const CourseProgress& progress, const CourseStop& next);
  /// Null if it has none.
  QWidget* cardOf(const CourseStop& stop) const;
  /// Of that chapter's heading, with the room above it.
  int topOf(size_t chapter) const;
  QWidget* firstCardOf(size_t chapter) const;

 Q_SIGNALS:
  void chosen(const CourseStop& stop);

 protected:
  bool event(QEvent* event) override;
  /// The arrow keys go to the nearest card that way.
  void keyPressEvent(QKeyEvent* event) override;

 private:
  struct Section {
    Chapter chapter;
    Label* heading = nullptr;
    Label* progress = nullptr;
    std::vector<StopCard*> lessons{};
    std::vector<StopCard*> exercises{};
  };

  StopCard* adopt(StopCard* card);
  void arrange();
  /// Returns the bottom of its last row.
  static int place(const Section& section, QPoint corner, int columns, int cardWidth);

  std::vector<Section> sections_;
  std::vector<StopCard*> cards_;
};

}  // namespace warpdial::ui
