#include "ui/controls/plot_grid.h"

#include "ui/controls/plot_places.h"
#include "ui/model/qt_text.h"
#include "ui/model/view_content.h"
#include "ui/plot/figure.h"
#include "ui/shell/fonts.h"
#include "ui/views/split_view.h"

namespace warpdial::ui {
namespace {

bool anyView(View /*view*/) { return true; }

/// Gives a splitter's parts these shares of it.
void share(QSplitter& splitter, QList<int> percents) {
  for (int& percent : percents) percent *= 100;  // More than any screen has, so that all shrink alike.
  splitter.setSizes(percents);
}

}  // namespace

PlotGrid::PlotGrid(ExperimentModel& experiment, DebugModel& debug, QMainWindow& window)
    : QWidget(&window),
      experiment_(&experiment),
      debug_(&debug),
      outer_(new QSplitter),
      smallOnes_(new QSplitter(Qt::Vertical)),
      chooser_(new RequestChooser(experiment)) {
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->addWidget(outer_);
  outer_->addWidget(smallOnes_);
  for (QSplitter* splitter : {outer_, smallOnes_}) splitter->setChildrenCollapsible(false);
  setMinimumSize(400, 260);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  for (const View view : View::all()) {
    cards_.emplace_back(new PlotCard(view, experiment, debug))->setParent(this);
    makeDock(view, window);
    fillMenu(view);
  }
  arrange({});
  connectModels();
}

void PlotGrid::makeDock(View view, QMainWindow& window) {
  QDockWidget* holder = docks_.emplace_back(new QDockWidget(qs(view.title()), &window));
  holder->setObjectName(qformat("dock:{}", view.name()));
  auto* page = new QWidget;
  (new QGridLayout(page))->setContentsMargins(0, 0, 0, 0);
  page->setMinimumSize(260, 200);
  holder->setWidget(page);
  holder->hide();
  // A dock is shown and hidden while Qt is in the middle of a layout.
  connect(
      holder->toggleViewAction(), &QAction::toggled, this, [this] { rearrange(); }, Qt::QueuedConnection);
}

void PlotGrid::fillMenu(View view) {
  QMenu& menu = card(view).menu();
  const auto add = [this](QMenu& to, const QString& text, const std::function<void()>& run) {
    QAction* action = to.addAction(text);
    connect(action, &QAction::triggered, this, run, Qt::QueuedConnection);
    return action;
  };
  add(menu, "Export…", [this, view] { Q_EMIT exportWanted(view); });
  QAction* copy = add(menu, "Copy the picture", [this, view] { Q_EMIT copyWanted(view); });
  copy->setShortcut(QKeySequence::Copy);
  copy->setShortcutContext(Qt::WidgetWithChildrenShortcut);
  card(view).addAction(copy);
  add(menu, "Enlarge or restore", [this, view] {
    if (alone_ == view) {
      showAlone(std::nullopt);
      return;
    }
    showAlone(view);
  });
  add(menu, "Move to or from a dock", [this, view] { dock(view).toggleViewAction()->trigger(); });
  if (view.needsPin()) return;
  QMenu* others = menu.addMenu("Show here");
  for (const View other : View::all()) {
    if (other != view && !other.needsStep() && !other.needsPin())
      add(*others, qs(other.title()), [this, view, other] { replace(view, other); });
  }
}

void PlotGrid::connectModels() {
  const ResultModel* results = &experiment_->results();
  connect(experiment_, &ExperimentModel::plotsWanted, this, &PlotGrid::arrange);
  for (const auto signal : {&ResultModel::sceneChanged, &ResultModel::pinChanged}) {
    connect(results, signal, this, [this] {
      followSelection();
      if (!rearrangeIfNeeded()) present(anyView);
    });
  }
  connect(results, &ResultModel::resultChanged, this, [this] { focus_.reset(); });
  connect(results, &ResultModel::timingsChanged, this,
          [this] { present([](View view) { return view.isTimed() || view.needsPin(); }); });
  connect(results, &ResultModel::checkChanged, this, [this] { present(&View::needsPin); });
  connect(results, &ResultModel::stepChanged, this,
          [this] { present([](View view) { return view.needsStep() || view.needsTrace(); }); });
  connect(debug_, &DebugModel::modeChanged, this, [this] {
    placeInStep_ = View("motion");
    cover_ = nullptr;
    rearrange();
  });
}

/// When the user turns to an access in the other memory space, the large picture turns with it.
void PlotGrid::followSelection() {
  const Scene& scene = experiment_->scene();
  const AccessSummary* access = scene.result ? scene.focus().access : nullptr;
  if (access == nullptr) {
    focus_.reset();
    return;
  }
  const auto earlier = std::exchange(focus_, AccessKey::of(*access));
  if (!earlier || earlier == focus_ || alone_) return;
  const bool isShared = access->site.space == Space::Shared;
  const View wanted(isShared ? "banks" : "sectors");
  const View other(isShared ? "sectors" : "banks");
  const bool hasView = isShared || access->site.space == Space::Global;
  if (hasView && places_.front() == other && !shows(wanted)) putFirst(wanted);
}

void PlotGrid::putFirst(View view) {
  const auto place = std::ranges::find(places_, view);
  if (place != places_.end()) *place = places_.front();
  places_.front() = view;
}

bool PlotGrid::isDocked(View view) const { return !dock(view).isHidden(); }

PlotGrid::Arrangement PlotGrid::wantedArrangement() const {
  const Scene& scene = experiment_->scene();
  const double across = width() / zoom();
  auto smallPlaces = std::clamp<size_t>(static_cast<size_t>(height() / zoom() / 250), 2, 3);
  // A narrow plot wraps its texts, and so needs more height.
  if (across < 600) smallPlaces = 1;
  if (across < 520) smallPlaces = 0;
  const auto givesUp = [&](View view) {
    return isDocked(view) || (view != askedFor_ && scene.result && !hasSomethingToShow(view.name(), scene));
  };
  Arrangement wanted{.cover = cover_};
  if (debug_->isOn()) {
    wanted.views = {placeInStep_};
  } else if (alone_ && !isDocked(*alone_)) {
    wanted.views = {*alone_};
  } else {
    // A kernel with an error has no times, and its warps say more.
    std::vector<View> places = places_;
    if (givesUp(View("lines")) && std::ranges::count(places, View("warps")) == 0)
      std::ranges::replace(places, View("lines"), View("warps"));
    wanted.views = fillPlaces(places, 1 + smallPlaces, givesUp);
    wanted.compares = experiment_->results().isPinned() && cover_ == nullptr;
  }
  if (wanted.compares) {
    wanted.views = {wanted.views.front(), View("changes")};
    if (wanted.views.front() != View("bandwidth")) wanted.views.emplace_back("bandwidth");
  }
  if (cover_ != nullptr) wanted.views.erase(wanted.views.begin());
  if (cover_ != nullptr && across < 1150) wanted.views.clear();
  std::erase_if(wanted.views, [this](View view) { return isDocked(view); });
  return wanted;
}

std::vector<View> PlotGrid::inSight() const {
  std::vector<View> views = View::all();
  std::erase_if(views, [this](View view) { return !shows(view); });
  return views;
}

std::optional<View> PlotGrid::large() const {
  if (shown_.cover != nullptr || shown_.views.empty()) return std::nullopt;
  return shown_.views.front();
}

View PlotGrid::foremost() const {
  for (const View view : View::all()) {
    if (figure(view).hasFocus()) return view;
  }
  return large().value_or(places_.front());
}

void PlotGrid::arrange(const PlotChoice& choice) {
  const Manifest& manifest = experiment_->manifest();
  places_ = placesNamed(choice.places);
  if (places_.empty() || choice.places == manifest.views) places_ = firstPlacesOf(manifest, experiment_->scene());
  alone_ = View::find(choice.alone);
  askedFor_.reset();
  rearrange();
}

void PlotGrid::showLarge(View view) {
  cover_ = nullptr;
  dock(view).hide();
  if (view.needsStep()) debug_->setOn(true);
  if (debug_->isOn()) {
    placeInStep_ = view;
  } else if (alone_ || view.needsPin()) {
    alone_ = view;
  } else {
    putFirst(view);
    askedFor_ = view;
  }
  rearrange();
}

void PlotGrid::showAlone(std::optional<View> view) {
  if (view && (view->needsStep() || debug_->isOn())) {
    showLarge(*view);
    return;
  }
  cover_ = nullptr;
  alone_ = view;
  placeInStep_ = View("motion");
  if (view) dock(*view).hide();
  rearrange();
}

void PlotGrid::replace(View old, View wanted) {
  if (isDocked(old)) {
    dock(old).hide();
    dock(wanted).show();
  } else if (old == large() || wanted.needsStep() || wanted.needsPin()) {
    showLarge(wanted);
    return;
  } else {
    dock(wanted).hide();
    askedFor_ = wanted;
    if (std::ranges::count(places_, old) == 0) std::ranges::replace(places_, View("lines"), old);  // It stood in.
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

void PlotGrid::setCover(QWidget* cover) {
  cover_ = cover;
  rearrangeIfNeeded();
}

void PlotGrid::veil(const std::vector<View>& views) const {
  for (const View view : View::all()) card(view).setVeiled(std::ranges::count(views, view) > 0);
}

void PlotGrid::changeEvent(QEvent* event) {
  // This must wait, since Qt is still handing the new palette or font to the figures.
  if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange)
    QTimer::singleShot(0, this, [this] { rearrange(); });
}

void PlotGrid::resizeEvent(QResizeEvent* /*event*/) {
  if (wantedArrangement() != shown_) QTimer::singleShot(0, this, [this] { rearrangeIfNeeded(); });
}

bool PlotGrid::rearrangeIfNeeded() {
  if (wantedArrangement() == shown_) return false;
  rearrange();
  return true;
}

void PlotGrid::rearrange() {
  placeCards();
  for (const View view : View::all()) {
    if (!shows(view)) card(view).present(Scene());
  }
  present(anyView);
  PlotChoice choice;
  for (const View view : places_) choice.places.emplace_back(view.name());
  if (alone_) choice.alone = alone_->name();
  experiment_->showPlots(std::move(choice), studiesFor(inSight()));
  Q_EMIT rearranged();
}

void PlotGrid::placeCards() {
  const Arrangement earlier = std::exchange(shown_, wantedArrangement());
  const bool hadSmallOnes = !smallOnes_->isHidden() && outer_->count() == 2;
  const QList<int> sizes = outer_->sizes();
  const auto putAway = [this](QWidget* widget) {
    widget->hide();
    widget->setParent(this);
  };
  if (earlier.cover != nullptr && earlier.cover != shown_.cover) putAway(earlier.cover);
  std::vector<QWidget*> widgets;
  if (shown_.cover != nullptr) widgets.push_back(shown_.cover);
  for (const View view : shown_.views) widgets.push_back(&card(view));
  for (const View view : View::all()) {
    if (isDocked(view)) dock(view).widget()->layout()->addWidget(&card(view));
    if (!shows(view)) putAway(&card(view));
  }
  for (size_t i = 0; i < widgets.size(); ++i)
    (i == 0 ? outer_ : smallOnes_)->insertWidget(std::max(0, static_cast<int>(i) - 1), widgets[i]);
  for (QWidget* widget : widgets) widget->show();
  for (const View view : inSight()) card(view).show();

  smallOnes_->setVisible(widgets.size() > 1);
  outer_->setOrientation(shown_.compares ? Qt::Vertical : Qt::Horizontal);
  smallOnes_->setOrientation(shown_.compares ? Qt::Horizontal : Qt::Vertical);
  if (hadSmallOnes && earlier.compares == shown_.compares && isVisible()) {
    outer_->setSizes(sizes);
  } else {
    share(*outer_, shown_.compares ? QList{60, 40} : QList{54, 46});
  }
  if (earlier != shown_) share(*smallOnes_, QList<int>(smallOnes_->count(), 50));

  if (const auto view = large(); view && view->needsTrace() && !debug_->isOn()) {
    card(*view).addToFooter(chooser_);
  } else {
    putAway(chooser_);
  }
}

void PlotGrid::present(const std::function<bool(View)>& isOutdated) const {
  const Scene& scene = experiment_->scene();
  for (const View view : View::all()) {
    if (!shows(view) || !isOutdated(view)) continue;
    std::optional<SplitScene> split;
    if (view == large() && !debug_->isOn()) split = splitFor(view, scene);
    if (split) {
      card(view).present(*split);
    } else {
      card(view).present(scene);
    }
  }
}

}  // namespace warpdial::ui
