// The window: it sends the controls' settings to the explorer, and hands each update to the views.
#pragma once

#include <QMainWindow>

#include "engine/experiment/catalogue.h"
#include "engine/explore/explorer.h"
#include "ui/plot_grid.h"

class QLabel;
class QPushButton;
class QTabWidget;

namespace warpdial::ui {

class ControlPanel;
class FindingsView;
class LessonView;
class Readout;
class SelectionBar;
class SourceView;

class MainWindow : public QMainWindow {
 public:
  /// Opens on `manifest`, which is in the catalogue.
  MainWindow(const Catalogue& catalogue, const std::shared_ptr<const Manifest>& manifest, const Settings& settings,
             Explorer::OpenDevice openDevice);

  const Scene& scene() const { return scene_; }
  PlotGrid& plots() const { return *plots_; }
  Figure& figure(View view) const { return plots_->figure(view); }
  SourceView& source() const { return *source_; }

  /// Whether the latest move of a control has been answered, by a result or by a refusal.
  bool isCurrent() const { return answered_ == requested_; }
  bool isLive() const { return live_; }

 private:
  void buildLayout();
  void buildMenus();
  void connectViews();
  void request(bool findBest = false);
  void showSearch(const Best& best);
  void endSearch();
  void setPinned(bool pinned);
  void receive(const Update& update);
  void showResult(const Pictures& pictures);
  void select(const Selection& selection);
  void showBlock(uint64_t block);
  void presentAll();
  void presentBandwidth();

  void askAndExport(View view);

  Scene scene_;
  std::string refusal_;
  bool live_ = false;
  std::optional<uint64_t> shownBlock_;
  std::optional<Best> search_;  ///< The best so far, while a search runs.

  // Generations of the explorer's requests.
  uint64_t requested_ = 0;
  uint64_t answered_ = 0;
  uint64_t shown_ = 0;

  ControlPanel* controls_;
  Readout* readout_;
  SelectionBar* selectionBar_;
  QPushButton* pinButton_;
  QPushButton* bestButton_;
  PlotGrid* plots_;
  SourceView* source_;
  FindingsView* findings_;
  LessonView* lesson_;
  QTabWidget* notes_;
  QLabel* deviceStatus_;
  QLabel* traceStatus_;

  Explorer explorer_;  ///< Last, so that its threads end before anything that they report to.
};

/// What every program that shows the window does once, after making its QApplication.
void setUpApplication();

}  // namespace warpdial::ui
