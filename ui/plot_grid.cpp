#include "ui/plot_grid.h"

#include "ui/plot/figure.h"
#include "ui/qt_text.h"

namespace warpdial::ui {

PlotGrid::PlotGrid() : layout_(new QGridLayout(this)) {
  layout_->setContentsMargins(0, 0, 0, 0);
  layout_->setSpacing(4);
  for (size_t i = 0; i < figures_.size(); ++i) {
    const auto view = static_cast<View>(i);
    Figure* plot = figures_[i] = makeFigure(view, Medium::Screen).release();
    plot->setParent(this);
    plot->needsTrace = !needsNoTrace(view);
    plot->setMinimumSize(300, 230);
    plot->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    QMenu* menu = makeMenu(view);
    plot->addActions(menu->actions());
    plot->setContextMenuPolicy(Qt::ActionsContextMenu);

    auto* button = new QToolButton;
    button->setText("⋯");
    button->setAutoRaise(true);
    button->setFixedSize(24, 20);
    button->setStyleSheet("QToolButton { color: #1F242B } QToolButton::menu-indicator { image: none }");
    button->setToolTip("Export this plot, or show another here");
    button->setAccessibleName(qformat("{} menu", kViewTitles[view]));
    button->setPopupMode(QToolButton::InstantPopup);
    button->setMenu(menu);
    auto* corner = new QGridLayout(plot);
    corner->setContentsMargins(0, 3, 2, 0);
    corner->addWidget(button, 0, 0, Qt::AlignTop | Qt::AlignRight);
  }
  openFor(Manifest());
}

QMenu* PlotGrid::makeMenu(View view) {
  auto* menu = new QMenu(this);
  connect(menu->addAction("Export…"), &QAction::triggered, this, [this, view] { onExport(view); });
  connect(menu->addAction("Enlarge or restore"), &QAction::triggered, this,
          [this, view] { showAlone(alone_ ? std::nullopt : std::optional(view)); });
  menu->addSeparator();
  for (size_t i = 0; i < figures_.size(); ++i) {
    const auto other = static_cast<View>(i);
    if (other == view) continue;
    connect(menu->addAction(qformat("Show here: {}", kViewTitles[other])), &QAction::triggered, this,
            [this, view, other] { replace(view, other); });
  }
  return menu;
}

bool PlotGrid::shows(View view) const { return alone_ ? view == *alone_ : std::ranges::count(places_, view) > 0; }

void PlotGrid::openFor(const Manifest& manifest) {
  places_.clear();
  for (const std::string& name : manifest.views) places_.push_back(kViewNames.find(name).value_or(View::Bandwidth));
  if (places_.empty()) places_ = {View::Bandwidth, View::Warps, View::Banks, View::Sectors};
  rearrange();
}

void PlotGrid::showAlone(std::optional<View> view) {
  alone_ = view;
  rearrange();
}

void PlotGrid::replace(View old, View wanted) {
  if (alone_) {
    alone_ = wanted;
  } else {
    for (View& place : places_) place = place == old ? wanted : (place == wanted ? old : place);
  }
  rearrange();
}

void PlotGrid::rearrange() {
  const int columns = places_.size() > 2 ? 2 : 1;
  for (size_t i = 0; i < figures_.size(); ++i) {
    const auto view = static_cast<View>(i);
    const int place = alone_ ? 0 : static_cast<int>(std::ranges::find(places_, view) - places_.begin());
    layout_->removeWidget(figures_[i]);
    if (shows(view)) layout_->addWidget(figures_[i], place / columns, place % columns);
    figures_[i]->setVisible(shows(view));
  }
  if (onRearranged) onRearranged();
}

void PlotGrid::present(const Scene& scene, bool onlyTimed) {
  for (size_t i = 0; i < figures_.size(); ++i) {
    const auto view = static_cast<View>(i);
    if (!onlyTimed || isTimed(view)) figures_[i]->present(shows(view) ? scene : Scene());
  }
}

}  // namespace warpdial::ui
