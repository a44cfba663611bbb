// The figures after the links of one lesson, on the device in use. What was recorded or measured is known at once. The
// rest is estimated when it is asked for, on a thread of low priority, and never measured: the GPU is the sliders'.
#pragma once

#include <set>

#include "engine/study/lesson_figures.h"
#include "ui/model/requests.h"

namespace warpdial::ui {

class LessonFigureModel : public QObject {
  Q_OBJECT

 public:
  explicit LessonFigureModel(Requests& requests);

  /// Forgets all figures.
  void useDevice(const DeviceUpdate& device);
  /// Those that are known so far. The figures of any other kernel are forgotten.
  const LessonFigures& figuresOf(const std::shared_ptr<const Manifest>& kernel);
  /// Whether that link of the last kernel that was asked for lacks a figure that an estimate may give.
  bool awaits(std::string_view target) const;
  /// Starts on the figures that the links with these targets await.
  void estimate(const std::vector<std::string>& targets);

 Q_SIGNALS:
  void changed();

 private:
  struct Point {
    LessonLink link;
    Recording::Key key;
  };

  void forget();
  bool takeMeasured();
  void receive(uint64_t generation, const std::string& target, const LessonFigure& figure);

  Requests* requests_;
  bool isLive_ = false;
  std::shared_ptr<const Manifest> kernel_;
  std::map<std::string, Point, std::less<>> points_;  ///< By target.
  LessonFigures figures_{.gpu = defaultProfile()};
  std::set<std::string> asked_;
  uint64_t generation_ = 0;  ///< Estimates that were started for another kernel or device are dropped.
  LatestWorker worker_;
};

}  // namespace warpdial::ui
