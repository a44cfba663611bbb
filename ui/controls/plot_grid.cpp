#include "ui/controls/plot_grid.h"

#include "ui/model/qt_text.h"
#include "ui/plot/figure.h"

namespace warpdial::ui {
namespace {

constexpr size_t kMostPlaces = 4;

/// It is drawn in the plot's colours, whatever the style.
class CornerButton : public QToolButton {
 public:
  explicit CornerButton(const Theme& theme) : theme_(&theme) { setFixedSize(24, 20); }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    if (hasFocus()) painter.setPen(QPen(palette().highlight(), 1.5));
    painter.setBrush(underMouse() ? theme_->empty : theme_->paper);
    painter.drawRoundedRect(rect().adjusted(1, 1, -1, -1), 3, 3);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme_->ink);
    for (const int x : {-5, 0, 5}) painter.drawEllipse(QRectF(rect()).center() + QPointF(x, 0), 1.3, 1.3);
  }

 private:
  const Theme* theme_;
};

}  // namespace

PlotGrid::PlotGrid(ExperimentModel& experiment, QMainWindow& window)
    : QWidget(&window), experiment_(&experiment), layout_(new QGridLayout(this)), figures_(View::all().size()) {
  layout_->setContentsMargins(0, 0, 0, 0);
  layout_->setSpacing(4);
  for (const View view : View::all()) {
    QDockWidget* holder = docks_.emplace_back(new QDockWidget(qs(view.title()), &window));
    holder->setObjectName(qformat("dock:{}", view.name()));
    auto* page = new QWidget;
    (new QGridLayout(page))->setContentsMargins(0, 0, 0, 0);
    holder->setWidget(page);
    holder->hide();
    // A dock is shown and hidden while Qt is in the middle of a layout.
    connect(
        holder->toggleViewAction(), &QAction::toggled, this, [this] { rearrange(); }, Qt::QueuedConnection);
  }
  makeFigures();
  arrange({});
  connect(&experiment, &ExperimentModel::plotsWanted, this, &PlotGrid::arrange);
  connect(&experiment.results(), &ResultModel::sceneChanged, this, [this] {
    for (const View view : View::all()) present(view);
  });
  connect(&experiment.results(), &ResultModel::timingsChanged, this, [this] {
    for (const View view : View::all()) {
      if (view.isTimed()) present(view);
    }
  });
}

void PlotGrid::makeFigures() {
  theme_ = &themeOf(*this);
  for (const View view : View::all()) {
    Figure*& plot = figures_[view.index()];
    delete plot;
    plot = view.makeFigure({.medium = Medium::Screen, .theme = theme_}).release();
    plot->setParent(this);
    plot->setMinimumSize(260, 200);
    plot->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    plot->setAccessibleName(qs(view.title()));
    if (zoom_ != 1) plot->setZoom(zoom_);
    connect(plot, &Figure::selected, &experiment_->results(), &ResultModel::select);
    connect(plot, &Figure::blockChosen, experiment_, &ExperimentModel::showBlock);
    connect(plot, &Figure::curveValuePicked, experiment_, &ExperimentModel::moveAlongCurve);
    QMenu* menu = makeMenu(view);
    plot->addActions(menu->actions());
    plot->setContextMenuPolicy(Qt::ActionsContextMenu);

    auto* button = new CornerButton(*theme_);
    button->setToolTip("Export this plot, or show another here");
    button->setAccessibleName(qformat("{} menu", view.title()));
    button->setPopupMode(QToolButton::InstantPopup);
    button->setMenu(menu);
    auto* corner = new QGridLayout(plot);
    corner->setContentsMargins(0, 3, 2, 0);
    corner->addWidget(button, 0, 0, Qt::AlignTop | Qt::AlignRight);
  }
}

void PlotGrid::changeEvent(QEvent* event) {
  if (event->type() != QEvent::PaletteChange) return;
  // This must wait, since Qt is still handing the new palette to the figures.
  QTimer::singleShot(0, this, [this] {
    if (theme_ == &themeOf(*this)) return;
    makeFigures();

    rearrange();
  });
}

QMenu* PlotGrid::makeMenu(View view) {
  auto* menu = new QMenu(&figure(view));
  const auto add = [&](const QString& text, const std::function<void()>& run) {
    QAction* action = menu->addAction(text);
    connect(action, &QAction::triggered, this, run, Qt::QueuedConnection);
    return action;
  };
  add("Export…", [this, view] { Q_EMIT exportWanted(view); });
  QAction* copy = add("Copy the picture", [this, view] { Q_EMIT copyWanted(view); });
  copy->setShortcut(QKeySequence::Copy);
  copy->setShortcutContext(Qt::WidgetShortcut);
  add("Enlarge or restore", [this, view] {
    if (alone_ == view) {
      showAlone(std::nullopt);
    } else {
      showAlone(view);
    }
  });
  add("Move to or from a dock", [this, view] { dock(view).toggleViewAction()->trigger(); });
  menu->addSeparator();
  for (const View other : View::all()) {
    if (other != view) add(qformat("Show here: {}", other.title()), [this, view, other] { replace(view, other); });
  }
  return menu;
}

bool PlotGrid::isDocked(View view) const { return !dock(view).isHidden(); }

std::vector<View> PlotGrid::inGrid() const {
  if (alone_ && !isDocked(*alone_)) return {*alone_};
  std::vector<View> views = places_;
  std::erase_if(views, [this](View view) { return isDocked(view); });
  if (oneRow_ && views.size() > 2) return {views[0], views[2]};
  return views;
}

std::vector<View> PlotGrid::inSight() const {
  std::vector<View> views = View::all();
  std::erase_if(views, [this](View view) { return !shows(view); });
  return views;
}

View PlotGrid::foremost() const {
  for (const View view : View::all()) {
    if (figure(view).hasFocus()) return view;
  }
  return alone_.value_or(places_.front());
}

void PlotGrid::arrange(const PlotChoice& choice) {
  places_.clear();
  for (const std::string& name : choice.places) {
    const auto view = View::find(name);
    if (view && places_.size() < kMostPlaces && std::ranges::count(places_, *view) == 0) places_.push_back(*view);
  }
  if (places_.empty()) places_ = {View("bandwidth"), View("warps"), View("banks"), View("sectors")};
  alone_ = View::find(choice.alone);
  rearrange();
}

void PlotGrid::showAlone(std::optional<View> view) {
  alone_ = view;
  if (view) dock(*view).hide();
  rearrange();
}

void PlotGrid::replace(View old, View wanted) {
  if (isDocked(old)) {
    dock(old).hide();
    dock(wanted).show();
  } else if (alone_) {
    alone_ = wanted;
  } else {
    dock(wanted).hide();
    for (View& place : places_) {
      if (place == old) {
        place = wanted;
      } else if (place == wanted) {
        place = old;
      }
    }
  }
  rearrange();
}

void PlotGrid::setZoom(double zoom) {
  zoom_ = zoom;
  for (Figure* plot : figures_) plot->setZoom(zoom);
  fitRows();
}

void PlotGrid::resizeEvent(QResizeEvent* /*event*/) { fitRows(); }

void PlotGrid::fitRows() {
  constexpr int kLeastRowPixels = 270;
  const bool cramped = zoom_ > 1 && height() < 2 * kLeastRowPixels * zoom_;
  if (std::exchange(oneRow_, cramped) != cramped) QTimer::singleShot(0, this, [this] { rearrange(); });
}

void PlotGrid::rearrange() {
  const std::vector<View> grid = inGrid();
  int columns = 1;
  if (grid.size() > 2 || oneRow_) columns = 2;
  for (const View view : View::all()) {
    Figure* plot = &figure(view);
    const auto place = static_cast<int>(std::ranges::find(grid, view) - grid.begin());
    if (QLayout* holder = plot->parentWidget()->layout()) holder->removeWidget(plot);
    if (isDocked(view)) {
      dock(view).widget()->layout()->addWidget(plot);
    } else if (place < std::ssize(grid)) {
      const bool fillsRow = grid.size() == 3 && place == 2;
      layout_->addWidget(plot, place / columns, place % columns, 1, fillsRow ? 2 : 1);
    }
    plot->setVisible(shows(view));
  }
  for (const View view : View::all()) present(view);
  PlotChoice choice;
  for (const View view : places_) choice.places.emplace_back(view.name());
  if (alone_) choice.alone = alone_->name();
  experiment_->showPlots(std::move(choice), studiesFor(inSight()));
  Q_EMIT rearranged();
}

void PlotGrid::present(View view) const {
  if (shows(view)) {
    figure(view).present(experiment_->scene());
  } else {
    figure(view).present(Scene());
  }
}

}  // namespace warpdial::ui
