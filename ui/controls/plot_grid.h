// Where the plots stand: in up to four places in the middle of the window, or each in a dock of its own.
#pragma once

#include <QWidget>
#include <array>
#include <functional>

#include "ui/model/experiment_model.h"
#include "ui/shell/theme.h"
#include "ui/views/view_table.h"

class QDockWidget;
class QGridLayout;
class QMainWindow;
class QMenu;

namespace warpdial::ui {

class PlotGrid : public QWidget {
  Q_OBJECT

 public:
  /// The docks start hidden.
  PlotGrid(ExperimentModel& experiment, QMainWindow& window);

  Figure& figure(View view) const { return *figures_[view.index()]; }
  QDockWidget& dock(View view) const { return *docks_[view.index()]; }
  bool shows(View view) const { return isDocked(view) || std::ranges::count(inGrid(), view) > 0; }
  std::vector<View> inSight() const;
  /// The plot that has the focus, or else the first one in sight.
  View foremost() const;

  void arrange(const PlotChoice& choice);
  const std::vector<View>& places() const { return places_; }

  void showAlone(std::optional<View> view);

  /// Shows `wanted` in the place of `old`. If both are in sight, they swap places.
  void replace(View old, View wanted);
  void setZoom(double zoom);

 Q_SIGNALS:
  void rearranged();
  void exportWanted(const View& view);
  void copyWanted(const View& view);

 protected:
  void changeEvent(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  bool isDocked(View view) const;
  std::vector<View> inGrid() const;
  void fitRows();
  void makeFigures();
  QMenu* makeMenu(View view);
  void rearrange();
  /// Only the plots in sight are laid out.
  void present(View view) const;

  ExperimentModel* experiment_;
  QGridLayout* layout_;
  const Theme* theme_ = nullptr;
  double zoom_ = 1;
  bool oneRow_ = false;           ///< Two rows of zoomed plots would not fit.
  std::vector<Figure*> figures_;  ///< Each is made anew when the theme changes.
  std::vector<QDockWidget*> docks_;
  std::vector<View> places_;
  std::optional<View> alone_;
};

}  // namespace warpdial::ui
