// A block's steps as a slider, with marks for its barriers, breakpoints and faults.
#pragma once

#include <QSlider>

#include "ui/model/debug_model.h"

namespace warpdial::debug {
struct Timeline;
}

namespace warpdial::ui {

class TimelineSlider : public QSlider {
 public:
  explicit TimelineSlider(DebugModel& debug);

  void showStep();
  /// Where that moment lies, in pixels.
  double placeOf(uint32_t moment) const;
  QSize sizeHint() const override;
  QSize minimumSizeHint() const override { return sizeHint(); }
  bool event(QEvent* event) override;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  uint32_t momentAt(double x) const;
  const DebugModel::FaultMark* faultAt(QPoint point) const;
  QString tipAt(QPoint point) const;
  /// The places of those moments, less any that would crowd the one before.
  std::vector<double> spread(const std::vector<uint32_t>& moments, int pixels) const;

  DebugModel* debug_;
  std::shared_ptr<const debug::Timeline> timeline_;
  std::set<int> breakpoints_;
  std::vector<uint32_t> stops_;  ///< The steps on those lines.
};

}  // namespace warpdial::ui
