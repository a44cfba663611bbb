// Shows a view as it will be exported, beside the choices for it, and saves or copies it.
#pragma once

#include <QDialog>

#include "ui/share/export.h"

class QCheckBox;
class QLabel;

namespace warpdial::ui {

class ExportChoices;

class ExportDialog : public QDialog {
 public:
  /// Returns the scene once it has all that those views need, or nothing if the user would not wait.
  using Gather = std::function<std::optional<Scene>(const std::vector<View>& views, QWidget* parent)>;

  ExportDialog(Gather gather, QWidget* parent);

  /// Opens the dialog at that view. It keeps its other choices from one use to the next.
  void showFor(View view);

  // These save without asking the user for a name.
  void saveTo(const std::string& path);
  void saveAllTo(const std::filesystem::path& folder);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  QWidget* makePreview();
  QLayout* makeButtons();
  void changeView();
  void preview();
  void askAndSave(FileFormat wanted);
  void copy();

  Gather gather_;
  std::optional<Scene> scene_;
  ExportChoices* choices_;
  QCheckBox* grey_;
  QLabel* measures_;
  QLabel* preview_;
  QLabel* outcome_;
};

void copyToClipboard(View view, const Scene& scene, const ExportOptions& options);

}  // namespace warpdial::ui
