// Where the plots stand: in up to four places in the middle of the window, or each in a dock of its own.
#pragma once

#include <QWidget>
#include <array>
#include <functional>

#include "ui/plot/views.h"

class QDockWidget;
class QGridLayout;
class QMainWindow;
class QMenu;

namespace warpdial::ui {

class PlotGrid : public QWidget {
 public:
  /// The docks start hidden.
  explicit PlotGrid(QMainWindow& window);

  Figure& figure(View view) const { return *figures_[static_cast<size_t>(view)]; }
  QDockWidget& dock(View view) const { return *docks_[static_cast<size_t>(view)]; }
  bool shows(View view) const { return isDocked(view) || std::ranges::count(inGrid(), view) > 0; }
  /// The one with the focus, or else the first in sight.
  View foremost() const;

  /// By name; with none, the usual four.
  void arrange(const std::vector<std::string>& names, std::optional<View> alone);
  const std::vector<View>& places() const { return places_; }
  std::optional<View> alone() const { return alone_; }
  void showAlone(std::optional<View> view);

  /// Where both are in sight, they change places.
  void replace(View old, View wanted);
  void setZoom(double zoom);

  /// Only the plots in sight are laid out.
  void present(const Scene& scene, bool onlyTimed = false) const;

  /// Each figure is made anew when the theme changes.
  std::function<void()> onRemade;
  std::function<void()> onRearranged;
  std::function<void(View)> onExport;
  std::function<void(View)> onCopy;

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

  QGridLayout* layout_;
  const Theme* theme_ = nullptr;
  double zoom_ = 1;
  bool oneRow_ = false;  ///< Two rows of zoomed plots would not fit.
  std::array<Figure*, kViewNames.names.size()> figures_{};
  std::array<QDockWidget*, kViewNames.names.size()> docks_{};
  std::vector<View> places_;
  std::optional<View> alone_;
};

}  // namespace warpdial::ui
