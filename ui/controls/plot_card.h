// One view on its card: the figure, a second one before it where a pin splits it, its menu and its own controls.
#pragma once

#include "ui/model/debug_model.h"
#include "ui/model/split_scene.h"
#include "ui/shell/widgets.h"
#include "ui/views/view_table.h"

class QHBoxLayout;
class QMenu;

namespace warpdial::ui {

class Veil;

class PlotCard : public Card {
 public:
  PlotCard(View view, ExperimentModel& experiment, DebugModel& debug);

  /// It is made anew when the theme changes.
  Figure& figure() const { return *figure_; }
  /// Null unless the picture is split.
  Figure* figureBefore() const { return before_; }
  /// Its actions are the figure's context menu too.
  QMenu& menu() const { return *menu_; }

  void present(const Scene& scene);
  void present(const SplitScene& split);
  /// Puts it at the start of the row under the picture.
  void addToFooter(QWidget* widget);
  /// The user can lift the veil.
  void setVeiled(bool veiled);
  bool isVeiled() const;

 protected:
  void changeEvent(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  Figure* makeFigure() const;
  void remakeFigure();
  void placeCorner();

  View view_;
  ExperimentModel* experiment_;
  DebugModel* debug_;
  const Theme* theme_ = nullptr;
  QHBoxLayout* figures_;
  QHBoxLayout* footer_;
  Figure* figure_ = nullptr;
  Figure* before_ = nullptr;
  QMenu* menu_;
  QPushButton* corner_;
  Veil* veil_ = nullptr;  ///< Made when it is first needed.
};

}  // namespace warpdial::ui
