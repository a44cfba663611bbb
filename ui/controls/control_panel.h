// The kernel picker and every slider. It owns the settings that the user has chosen.
#pragma once

#include <QWidget>
#include <functional>

#include "engine/experiment/catalogue.h"
#include "engine/explore/plan.h"
#include "ui/controls/axis_control.h"

class QCheckBox;
class QComboBox;
class QScrollArea;

namespace warpdial::ui {

class ControlPanel : public QWidget {
 public:
  /// Starts on `manifest`, which is in the catalogue.
  ControlPanel(Catalogue catalogue, const std::shared_ptr<const Manifest>& manifest, const Settings& settings);

  const std::shared_ptr<const Manifest>& manifest() const { return manifest_; }
  const Settings& settings() const { return settings_; }

  /// The axis that was last moved.
  const std::string& axis() const { return axis_; }

  /// The one that was moved before it, or else another.
  Axis secondAxis() const;
  const Catalogue& catalogue() const { return catalogue_; }

  /// As if the user had moved that control.
  void move(const Axis& axis, int64_t value);
  void reset() { apply(initialSettings(*manifest_), manifest_->opensOn); }
  void apply(const Settings& settings, const std::string& axis);

  /// Turns to that kernel, which joins the list if it is not in it, without a word to `onChange`. Null is the file.
  void turnTo(const std::shared_ptr<const Manifest>& kernel, const Settings& settings, const std::string& axis,
              const std::string& secondAxis = {});
  /// It joins the list, unless it is in it.
  void add(const std::shared_ptr<const Manifest>& kernel);
  /// "KNOB=VALUE", without a word to `onChange`.
  void assign(const std::string& assignment);
  /// Puts a file last in the list, in place of any other, and turns to it, without a word to `onChange`. With
  /// `keepSettings`, the controls that the user has moved stay where they are.
  void showFile(const std::shared_ptr<const Manifest>& manifest, bool keepSettings);
  /// Gives the block and the grid back to the file's expressions.
  void releaseLaunch();

  /// Shows what the engine chose where the user did not: the size, and a grid that fits the data.
  void showChoicesOf(const Plan& plan);

  std::function<void()> onChange;

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void open(const std::shared_ptr<const Manifest>& manifest, const Settings& settings);
  void addFitBox(QGridLayout& layout);
  void addFollowBox(QGridLayout& layout);
  void refresh();
  void changed();

  Catalogue catalogue_;
  std::shared_ptr<const Manifest> manifest_;
  Settings settings_;
  std::string axis_;
  std::string earlierAxis_;
  Launch launch_;  ///< The last good one.
  QComboBox* picker_;
  QLabel* summary_;
  QScrollArea* scroll_;
  QCheckBox* fit_ = nullptr;
  QCheckBox* follow_ = nullptr;
  std::vector<AxisControl*> controls_;
};

}  // namespace warpdial::ui
