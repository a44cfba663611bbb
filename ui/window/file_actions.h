// Opening and saving, with the questions that go with them. Each action says why if it fails.
#pragma once

#include <QMainWindow>

#include "ui/model/models.h"
#include "ui/shell/banners.h"
#include "ui/shell/recent_files.h"

namespace warpdial::ui {

class FileActions : public QObject {
  Q_OBJECT

 public:
  FileActions(Models& models, QMainWindow& window, Banners& banners, Preferences& preferences);

  RecentFiles& recentFiles() const { return *recent_; }

  /// Opens what the setup names and the folders of kernels that were added before, and offers any edits that a crash
  /// left.
  void start(const ExperimentSetup& setup);
  /// A source file, an experiment, or a folder of kernels. It asks about unsaved work first.
  void open(const std::string& path);
  void editCopy();
  /// With the answer that was last typed for it. It asks about unsaved work first.
  void openExercise(const std::string& id);

  /// Saves whichever have a file already: the source, the experiment, or both. With neither, it asks for a name.
  void save();
  // Each of these is false if it fails, or the user declines.
  bool saveSource();
  bool saveSourceAs();
  bool saveExperiment(const std::string& path);
  bool saveExperimentAs();
  /// Asks about each piece of unsaved work.
  bool mayBeLeft();
  void askAndOpen();

 Q_SIGNALS:
  void opened();

 private:
  bool isEditedOutOfSight(const std::string& path) const;
  bool writeSource(const std::string& path);
  void addKernels(const std::string& folder);
  void addChosenKernels(const std::string& folder);
  void offerRecovery();
  void showTitle();

  Models* models_;
  SourceDocument* document_;
  QMainWindow* window_;
  Banners* banners_;
  Preferences* preferences_;
  RecentFiles* recent_;
};

}  // namespace warpdial::ui
