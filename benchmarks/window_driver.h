// Works the real window as a user would, for the benchmark and for the tests.
#pragma once

#include <functional>

#include "ui/main_window.h"
#include "ui/plot/figure.h"

namespace warpdial::ui {

class WindowDriver : public QObject {
 public:
  /// Shows the window, on the transpose, and waits for its first pictures.
  explicit WindowDriver(std::function<Device()> open, const Catalogue* catalogue = nullptr);

  /// Likewise, whatever it opens on.
  explicit WindowDriver(const ExperimentSetup& setup);
  static ExperimentSetup setupFor(std::function<Device()> open, const Catalogue* kernels = nullptr);

  MainWindow& window() { return window_; }
  const Scene& scene() const { return *scene_; }
  const Measurement& measurement() const { return scene().curve.presentMeasurement(); }
  Figure& figure(View view) { return window_.panes().plots->figure(view); }

  template <typename Widget>
  Widget& widget(const QString& name) {
    auto* found = window_.findChild<Widget*>(name);
    if (found == nullptr) throw std::runtime_error("the window has no " + name.toStdString());
    return *found;
  }
  std::string text(const QString& label) { return widget<QLabel>(label).text().toStdString(); }

  // Each of these returns once the pictures answer it.
  void pickKernel(const QString& title);
  void step(const QString& axis, int stops);
  void type(const QString& spinBox, int64_t value);
  void click(const QString& button);
  void click(View view, QPointF at);

  /// Runs the event loop until the condition holds. Throws after a minute.
  static void waitUntil(const std::function<bool()>& condition);
  void waitForPictures();
  void waitForPoint();
  void waitForCurve();
  void waitForRest();
  /// Until the debugger has answered, and all that it changed is painted.
  void waitForStep();
  void trigger(const QString& action);

  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  QHash<QObject*, QPointer<QWidget>> unpainted_;
  MainWindow window_;
  const Scene* scene_ = &window_.experiment().scene();
};

}  // namespace warpdial::ui
