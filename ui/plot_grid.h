// Up to four places for plots, and the choice of which view stands in each.
#pragma once

#include <QWidget>
#include <array>
#include <functional>

#include "ui/plot/export.h"

class QGridLayout;
class QMenu;

namespace warpdial::ui {

class PlotGrid : public QWidget {
 public:
  PlotGrid();

  Figure& figure(View view) const { return *figures_[static_cast<size_t>(view)]; }
  bool shows(View view) const;

  /// The views that answer this kernel's question.
  void openFor(const Manifest& manifest);
  void showAlone(std::optional<View> view);

  /// Where both are in sight, they change places.
  void replace(View old, View wanted);

  /// Only the plots in sight are laid out.
  void present(const Scene& scene, bool onlyTimed = false);

  std::function<void()> onRearranged;
  std::function<void(View)> onExport;

 private:
  QMenu* makeMenu(View view);
  void rearrange();

  QGridLayout* layout_;
  std::array<Figure*, kViewNames.names.size()> figures_{};
  std::vector<View> places_;
  std::optional<View> alone_;
};

}  // namespace warpdial::ui
