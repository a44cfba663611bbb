// What a restless user does to the window, at random.
#pragma once

#include <random>

#include "benchmarks/window_driver.h"
#include "tests/support/support.h"

namespace warpdial::testing {

class Actions {
 public:
  Actions(ui::WindowDriver& driver, ui::ExperimentSetup setup, uint64_t seed);

  /// Does one thing, waits a while or not at all, and returns its name.
  std::string_view act();

 private:
  size_t below(size_t count) { return random_() % count; }
  template <typename Widget>
  Widget* any(QWidget& parent);
  std::string source();

  void moveSlider();
  void edit();
  void openExercise();
  void runProgram();
  void stepAround();
  void goToFinding();
  void clickPlot();
  void exportView();
  void openAndClose();
  static void answerDialogs();

  ui::WindowDriver& driver_;
  ui::MainWindow& window_;
  ui::ExperimentSetup setup_;
  std::mt19937_64 random_;
  TemporaryFolder folder_;
  QTimer answering_;
  std::vector<std::tuple<std::string_view, size_t, std::function<void()>>> menu_;  ///< With each one's weight.
};

}  // namespace warpdial::testing
