// The export dialog's form: the view, what goes into the picture, and its size, theme and format.
#pragma once

#include <QWidget>

#include "ui/share/export.h"

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QSpinBox;

namespace warpdial::ui {

class ExportChoices : public QWidget {
  Q_OBJECT

 public:
  ExportChoices();

  View view() const;
  FileFormat format() const;
  ExportOptions options() const;
  void setView(View view);
  /// Offers only what the scene allows: a step, a pin, or lines of source.
  void fitTo(const Scene& scene);

 Q_SIGNALS:
  /// The user has chosen another view.
  void viewChosen();
  /// Any other choice has changed.
  void changed();

 private:
  void layOut();
  void choosePreset(int index);

  QComboBox* view_;
  QCheckBox* split_;
  QCheckBox* code_;
  QCheckBox* footer_;
  QLabel* hint_;
  QComboBox* preset_;
  QSpinBox* width_;
  QSpinBox* height_;
  QSpinBox* dotsPerInch_;
  QComboBox* theme_;
  QComboBox* format_;
  double typeScale_ = 1;  ///< Of the last preset, which a size of the user's own keeps.
};

}  // namespace warpdial::ui
