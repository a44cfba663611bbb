// The start page's buttons: a kernel's card, and a recent file's row.
#pragma once

#include <QAbstractButton>

#include "engine/experiment/manifest.h"

namespace warpdial::ui {

/// A button that paints itself, lights up under the pointer, and takes Enter as well as Space.
class Tile : public QAbstractButton {
 protected:
  Tile();
  void keyPressEvent(QKeyEvent* event) override;
};

class CourseCard : public Tile {
 public:
  explicit CourseCard(std::shared_ptr<const Manifest> kernel);

  const std::shared_ptr<const Manifest>& kernel() const { return kernel_; }
  /// How many of its lesson's steps the user has reached.
  void setStepsReached(size_t reached);
  /// "6 steps", "3 of 6" or "✓ Done". Empty with no lesson.
  QString progress() const;
  int heightForWidth(int width) const override;

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  std::shared_ptr<const Manifest> kernel_;
  QString question_;
  size_t steps_ = 0;
  size_t reached_ = 0;
};

class RecentRow : public Tile {
 public:
  explicit RecentRow(const QString& path);
  QSize sizeHint() const override;

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QString name_;
  QString folder_;
};

}  // namespace warpdial::ui
