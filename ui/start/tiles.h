// The start page's buttons: the cards of a kernel and of an exercise, and the rows of a chapter and of a recent file.
#pragma once

#include <QAbstractButton>

#include "ui/start/course_progress.h"

namespace warpdial::ui {

/// A button that paints itself, lights up under the pointer, and takes Enter as well as Space.
class Tile : public QAbstractButton {
 protected:
  Tile();
  void keyPressEvent(QKeyEvent* event) override;
};

/// The card of a lesson or an exercise.
class StopCard : public Tile {
 public:
  const CourseStop& stop() const { return stop_; }
  /// `invitation` marks the card to go on with, as "Start here" does. It is empty on all others.
  virtual void showProgress(const CourseProgress& progress, const QString& invitation) = 0;

 protected:
  explicit StopCard(CourseStop stop) : stop_(std::move(stop)) {}
  void drawSheet(QPainter& painter, bool standsOut) const;

 private:
  CourseStop stop_;
};

class CourseCard : public StopCard {
 public:
  explicit CourseCard(const std::shared_ptr<const Manifest>& kernel);

  void showProgress(const CourseProgress& progress, const QString& invitation) override;
  /// "6 steps", "3 of 6" or "✓ Done". Empty with no lesson.
  QString progress() const;
  static int heightAt(int width);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QString question_;
  QString invitation_;
  size_t steps_ = 0;
  LessonProgress progress_;
};

class ExerciseTile : public StopCard {
 public:
  explicit ExerciseTile(const std::shared_ptr<const Exercise>& exercise);

  void showProgress(const CourseProgress& progress, const QString& invitation) override;

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  bool isPassed_ = false;
  bool isNext_ = false;
};

class ChapterRow : public Tile {
 public:
  ChapterRow(size_t number, const QString& title);

  void showProgress(const ChapterProgress& progress);
  QSize sizeHint() const override;

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  size_t number_;
  double share_ = 0;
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
