// The course's cards under their chapters' headings, in as many columns as fit.
#pragma once

#include "ui/shell/preferences.h"
#include "ui/shell/widgets.h"
#include "ui/start/course.h"
#include "ui/start/tiles.h"

namespace warpdial::ui {

class CourseGrid : public QWidget {
  Q_OBJECT

 public:
  explicit CourseGrid(const Catalogue& catalogue);

  void showProgress(const Preferences& preferences);

 Q_SIGNALS:
  void chosen(const std::shared_ptr<const Manifest>& kernel);

 protected:
  bool event(QEvent* event) override;
  /// The arrow keys go to the nearest card that way.
  void keyPressEvent(QKeyEvent* event) override;

 private:
  struct Section {
    Label* heading = nullptr;
    std::vector<CourseCard*> cards{};
  };

  void arrange();
  /// Returns the bottom of its last row.
  static int place(const Section& section, QPoint corner, int width);

  std::vector<Section> sections_;
  std::vector<CourseCard*> cards_;
};

}  // namespace warpdial::ui
