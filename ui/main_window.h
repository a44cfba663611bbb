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
class CountersView;
class DeviceMenu;
class Document;
class FindingsView;
class LaunchView;
class LessonView;
class OutputView;
class Readout;
class SelectionBar;
class SourcePane;
class SourceView;

struct WindowSetup {
  Catalogue catalogue;
  std::shared_ptr<const Manifest> manifest;  ///< Of the catalogue.
  Settings settings;
  std::optional<FileRequest> file{};     ///< It opens on this, if there is one.
  std::vector<std::string> fileKnobs{};  ///< As for --set.
  DeviceRequest device{};
  std::string runner{};
  Explorer::OpenDevice openDevice{};  ///< In place of `device` and `runner`.
};

class MainWindow : public QMainWindow {
 public:
  explicit MainWindow(const WindowSetup& setup);

  /// It asks about unsaved edits first, and says why if the file cannot be read.
  void openPath(const std::string& path);

  const Scene& scene() const { return scene_; }
  PlotGrid& plots() const { return *plots_; }
  Figure& figure(View view) const { return plots_->figure(view); }
  SourceView& source() const;
  Document& document() const { return *document_; }
  FindingsView& findings() const { return *findings_; }
  LaunchView& launch() const { return *launch_; }
  OutputView& output() const { return *output_; }
  DeviceMenu& devices() const { return *devices_; }

  /// Whether the latest move of a control has been answered, by a result or by a refusal.
  bool isCurrent() const;
  bool isLive() const { return live_; }

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;
  void closeEvent(QCloseEvent* event) override;

 private:
  enum class Extra : uint8_t { None, FindBest, Validate };

  void connectFile();
  void startFile(FileRequest request);
  void reopen();
  void receiveFile(const Opened& opened);
  /// The tabs and the editor, for a catalogue kernel or a file.
  void showKind();
  void receiveDevice(const DeviceUpdate& device);
  void receiveDetail(const Update& update);
  void buildLayout();
  void buildMenus();
  void connectViews();
  void request(Extra extra = Extra::None);
  void calibrate();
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
  uint64_t oldest_ = 0;   ///< Earlier ones are not shown at all.
  uint64_t opening_ = 0;  ///< 0 while no file is being opened.

  std::string fileProblem_;
  std::vector<std::string> startingKnobs_;
  std::optional<AppliedFix> appliedFix_;

  ControlPanel* controls_;
  Readout* readout_;
  SelectionBar* selectionBar_;
  QPushButton* pinButton_;
  QPushButton* bestButton_;
  PlotGrid* plots_;
  SourcePane* pane_;
  Document* document_;
  LaunchView* launch_;
  OutputView* output_;
  CountersView* counters_;
  DeviceMenu* devices_;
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
