// The window: it sends the controls' settings to the explorer, and hands each update to the views. Each of the
// main_window files holds one side of it.
#pragma once

#include <QMainWindow>
#include <QTimer>

#include "engine/explore/explorer.h"
#include "ui/files/recovery.h"
#include "ui/plot_grid.h"
#include "ui/shell/history.h"
#include "ui/shell/preferences.h"

class QLabel;
class QPushButton;
class QTabWidget;

namespace warpdial::ui {

class Activity;
class Banners;
class ControlPanel;
class CountersView;
class DeviceMenu;
class DoctorDialog;
class Document;
class ExportDialog;
class FindingsView;
class LaunchView;
class LessonView;
class OutputView;
class Readout;
class RecentFiles;
class SelectionBar;
class SourcePane;
class SourceView;

struct WindowSetup {
  Catalogue catalogue;
  std::shared_ptr<const Manifest> manifest;  ///< Of the catalogue.
  Settings settings;
  // It opens on one of these, if there is one.
  std::optional<FileRequest> file{};
  std::optional<SavedExperiment> saved{};
  std::string savedPath{};
  std::vector<std::string> fileKnobs{};  ///< As for --set.
  DeviceRequest device{};
  std::string runner{};
  Explorer::OpenDevice openDevice{};  ///< In place of `device` and `runner`.
  bool remembers = false;             ///< Its layout, theme, recent files and unsaved edits, on disk.
};

class MainWindow : public QMainWindow {
 public:
  explicit MainWindow(const WindowSetup& setup);

  /// A source file, an experiment, or a folder of kernels. It asks about unsaved work first, and says why if the path
  /// cannot be read.
  void openPath(const std::string& path);

  // These say why if they fail, and are then false.
  bool saveExperiment(const std::string& path);
  bool saveReport(const std::string& path);

  const Scene& scene() const { return scene_; }
  PlotGrid& plots() const { return *plots_; }
  Figure& figure(View view) const { return plots_->figure(view); }
  ControlPanel& controls() const { return *controls_; }
  SourceView& source() const;
  Document& document() const { return *document_; }
  FindingsView& findings() const { return *findings_; }
  LaunchView& launch() const { return *launch_; }
  OutputView& output() const { return *output_; }
  DeviceMenu& devices() const { return *devices_; }
  ExportDialog& exportDialog();

  /// Whether the latest move of a control has been answered, by a result or by a refusal.
  bool isCurrent() const;
  /// Why the scene is not that of the controls; empty if it is.
  const std::string& refusal() const { return refusal_; }
  bool isBusy() { return !isCurrent() || explorer_.isBusy(); }
  bool isLive() const { return live_; }

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;
  void closeEvent(QCloseEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  enum class Extra : uint8_t { None, FindBest, Validate };

  /// The experiment that was last opened or saved.
  struct Kept {
    std::string path;
    std::string kernel;  ///< Its manifest's id.
    bool changed = false;
  };

  /// What of an opened experiment must wait for its first result.
  struct Restoring {
    std::optional<Pin> pin;
    SavedView view;
  };

  // main_window.cpp: requests and their answers.
  void connectViews();
  void connectFigures();
  void noteControls();
  void request(Extra extra = Extra::None);
  void cancel();
  /// Nothing that is still on its way will be shown.
  void abandonRequests();
  void receive(const Update& update);
  void receiveDetail(const Update& update);
  void showResult(const Pictures& pictures);
  void showSearch(const Best& best);
  void endSearch();
  void setPinned(bool pinned);
  void presentAll();
  void presentBandwidth();
  std::pair<int, int> progress() const;

  // main_window_devices.cpp
  void connectDevices();
  void openDevice();
  void receiveDevice(const DeviceUpdate& device);
  /// From now on nothing reaches a GPU, until the user asks.
  void holdGpu(const Profile& profile);
  void greet(const DeviceUpdate& device);
  void showDoctor();

  // main_window_layout.cpp
  void buildLayout();
  void resetLayout();
  void restoreLayout();
  void rememberLayout();
  void setPresenting(bool presenting);
  void focusNextPane();
  /// The tabs and the editor, for a catalogue kernel or a file.
  void showKind();

  // main_window_menus.cpp
  void buildMenus();
  void fillFileMenu(QMenu& menu);
  void fillEditMenu(QMenu& menu);
  void fillViewMenu(QMenu& menu);
  void fillHelpMenu(QMenu& menu);

  // main_window_files.cpp: a user's source, and folders of kernels.
  void connectFile();
  void startFile(FileRequest request, bool recovered = false);
  void reopen();
  void receiveFile(const Opened& opened);
  void addKernels(const std::string& folder, bool chosen);

  // main_window_saving.cpp: experiments, unsaved work and undo.
  void openExperiment(SavedExperiment saved, const std::string& path);
  void finishRestoring(const Restoring& restoring);
  SavedExperiment snapshot();
  bool showsKept() const;
  void save();
  bool saveExperimentAs();
  bool mayBeLeft();
  void noteChanged();
  void noteUnsaved();
  void keepEdits();
  void offerRecovery();
  void recordStep(const std::string& kind);
  void goTo(const History::State& state);

  // main_window_sharing.cpp
  std::optional<Scene> gather(const std::vector<View>& views, QWidget* parent);
  void copyPicture(View view);

  Scene scene_;
  std::string refusal_;
  bool live_ = false;
  Profile profile_ = defaultProfile();
  Explorer::OpenDevice openDevice_;
  std::optional<uint64_t> shownBlock_;
  std::optional<Best> search_;   ///< The best so far, while a search runs.
  std::vector<View> gathering_;  ///< Those that an export is waiting for.

  // Generations of the explorer's requests.
  uint64_t requested_ = 0;
  uint64_t answered_ = 0;
  uint64_t shown_ = 0;
  uint64_t oldest_ = 0;      ///< Earlier ones are not shown at all.
  uint64_t opening_ = 0;     ///< 0 while no file is being opened.
  uint64_t connecting_ = 0;  ///< Likewise for a device.

  std::string fileProblem_;
  std::vector<std::string> startingKnobs_;
  std::optional<Settings> startingSettings_;  ///< For the file, once it has opened.
  std::optional<AppliedFix> appliedFix_;

  Preferences preferences_;
  History history_;
  Recovery recovery_;
  QTimer recoveryTimer_;
  std::optional<Kept> kept_;
  std::optional<Restoring> restoring_;
  std::vector<SweptAxis> sweep_;  ///< That of an opened experiment.
  QByteArray layoutBeforePresenting_;
  double sourceShare_ = 0;  ///< Of the width beside the controls.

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
  Banners* banners_;
  Activity* activity_;
  RecentFiles* recent_;
  QLabel* deviceStatus_;
  QLabel* traceStatus_;
  QDockWidget* controlsDock_ = nullptr;
  QDockWidget* sourceDock_ = nullptr;
  QDockWidget* notesDock_ = nullptr;
  QAction* undo_ = nullptr;
  QAction* redo_ = nullptr;
  ExportDialog* exportDialog_ = nullptr;
  DoctorDialog* doctor_ = nullptr;

  Explorer explorer_;  ///< Last, so that its threads end before anything that they report to.
};

/// What every program that shows the window does once, after making its QApplication.
void setUpApplication();

}  // namespace warpdial::ui
