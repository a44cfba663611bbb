// A run's launches and copies along its time, with a row for each kernel. A click makes a launch the experiment, the
// wheel zooms, and a drag moves along.
#pragma once

#include <QWidget>

#include "ui/model/program_model.h"

namespace warpdial::ui {

class RunTimeline : public QWidget {
 public:
  explicit RunTimeline(ProgramModel& program);

  void showRun();
  /// Empty for a launch that is not listed.
  QRectF areaOf(uint64_t launch) const;
  QSize sizeHint() const override;

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  struct Bar {
    int row = 0;
    double start = 0;  ///< In microseconds, as are all times here.
    double end = 0;
    // One of the two.
    const LaunchRecord* launch = nullptr;
    const TransferRecord* transfer = nullptr;
    int urgency = 0;  ///< Where bars share a pixel, the most urgent is on top, and takes the click.
  };

  void listBars();
  int rowHeight() const { return fontMetrics().height() + 2; }
  QRect plotArea() const;
  QRectF areaOf(const Bar& bar, const QRect& plot) const;
  const Bar* barAt(QPointF point) const;
  QString helpAt(QPointF point) const;
  void showSpan(double start, double length);
  void paintAxes(QPainter& painter, const QRect& plot) const;

  ProgramModel* program_;
  std::shared_ptr<const ProgramRun> run_;
  QStringList rowNames_;

  std::vector<Bar> bars_;  ///< The most urgent last.
  double first_ = 0;
  double last_ = 0;
  // What is in sight.
  double start_ = 0;
  double length_ = 1;
  bool isZoomed_ = false;
  QPointF pressedAt_;
  double startAtPress_ = 0;
  bool isDragging_ = false;
};

}  // namespace warpdial::ui
