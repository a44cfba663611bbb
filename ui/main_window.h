// The window: it sends the controls' settings to the explorer, and hands each update to the views.
#pragma once

#include <QMainWindow>
#include <array>

#include "engine/experiment/catalogue.h"
#include "engine/explore/explorer.h"
#include "ui/plot/export.h"

class QLabel;

namespace warpdial::ui {

class ControlPanel;
class FindingsView;
class Readout;
class SelectionBar;
class SourceView;

class MainWindow : public QMainWindow {
 public:
  /// Opens on `manifest`, which is in the catalogue.
  MainWindow(const Catalogue& catalogue, const std::shared_ptr<const Manifest>& manifest, const Settings& settings,
             Explorer::OpenDevice openDevice);

  const Scene& scene() const { return scene_; }
  Figure& figure(View view) const { return *figures_[static_cast<size_t>(view)]; }
  SourceView& source() const { return *source_; }

  /// Whether the latest move of a control has been answered, by a result or by a refusal.
  bool isCurrent() const { return answered_ == requested_; }
  bool isLive() const { return live_; }

 private:
  void buildLayout();
  void buildMenus();
  void connectViews();
  void request();
  void receive(const Update& update);
  void showResult(const Pictures& pictures);
  void select(const Selection& selection);
  void showBlock(uint64_t block);
  void presentTrace();
  void presentBandwidth();
  void showOnly(std::optional<View> only);
  void askAndExport(View view);

  Scene scene_;
  std::string refusal_;
  bool live_ = false;
  uint64_t shownBlock_ = 0;

  // Generations of the explorer's requests.
  uint64_t requested_ = 0;
  uint64_t answered_ = 0;
  uint64_t shown_ = 0;

  ControlPanel* controls_;
  Readout* readout_;
  SelectionBar* selectionBar_;
  std::array<Figure*, kViewNames.names.size()> figures_{};
  SourceView* source_;
  FindingsView* findings_;
  QLabel* deviceStatus_;
  QLabel* traceStatus_;

  Explorer explorer_;  ///< Last, so that its threads end before anything that they report to.
};

/// What every program that shows the window does once, after making its QApplication.
void setUpApplication();

}  // namespace warpdial::ui
