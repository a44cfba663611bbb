#include "ui/window/view_chips.h"

#include <QBoxLayout>
#include <QEvent>
#include <QMenu>

#include <QTimer>
#include "ui/controls/plot_places.h"
#include "ui/model/qt_text.h"
#include "ui/model/view_content.h"

namespace warpdial::ui {
namespace {

constexpr int kChipGap = 6;

QPushButton* makeChip(const QString& text, std::string_view name, QWidget* parent) {
  QPushButton* chip = makeButton(text, qformat("chip:{}", name));
  chip->setParent(parent);
  chip->setCheckable(true);
  chip->hide();
  return chip;
}

}  // namespace

ViewChips::ViewChips(ExperimentModel& experiment, const DebugModel& debug, PlotGrid& plots, NotesTabs& notes)
    : experiment_(&experiment),
      debug_(&debug),
      plots_(&plots),
      notes_(&notes),
      viewRow_(new QHBoxLayout),
      more_(makeButton("More", "more-views")) {
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  row->setSpacing(kChipGap);
  row->addLayout(viewRow_);
  for (const View view : View::all()) {
    QPushButton* chip = viewChips_.emplace_back(makeChip(qs(view.title()), view.name(), this));
    connect(chip, &QPushButton::clicked, this, [this, view] { plots_->showLarge(view); });
  }
  row->addWidget(more_);
  row->addStretch();
  for (const char* name : {"findings", "launch", "output"}) {
    QWidget* page = notes.tabs().widget(static_cast<int>(pageChips_.size()));
    row->addWidget(pageChips_.emplace_back(makeChip({}, name, this)));
    connect(pageChips_.back(), &QPushButton::clicked, this, [this, page](bool wanted) {
      if (wanted) {
        notes_->open(*page);
        return;
      }
      plots_->setCover(nullptr);
    });
  }
  more_->setMenu(new QMenu(more_));
  connect(more_->menu(), &QMenu::aboutToShow, this, &ViewChips::fillMore);
  connect(&plots, &PlotGrid::rearranged, this, &ViewChips::showChips);
  connect(&experiment.results(), &ResultModel::sceneChanged, this, &ViewChips::showChips);
  for (const auto signal : {&NotesTabs::tabsChanged, &NotesTabs::opened})
    connect(&notes, signal, this, &ViewChips::showChips);
}

/// The kernel's own views come first. Those in the small places need no chip.
std::vector<View> ViewChips::offeredViews() const {
  std::vector<View> views{View("motion"), View("warps"), View("banks"), View("sectors")};
  if (debug_->isOn() && experiment_->scene().result) views.insert(views.end(), {View("fragments"), View("swizzle")});
  if (!debug_->isOn()) {
    views = firstPlacesOf(experiment_->manifest(), experiment_->scene());
    const std::vector<View> usual{View("banks"),       View("sectors"),   View("lines"),    View("limits"),
                                  View("memory-path"), View("occupancy"), View("roofline"), View("gpus"),
                                  View("data"),        View("traffic"),   View("sms")};
    const auto offer = [&](View view) {
      if (std::ranges::count(views, view) == 0) views.push_back(view);
    };
    for (const View view : plots_->places()) {
      if (std::ranges::count(usual, view) == 0) offer(view);
    }
    if (experiment_->scene().result) std::ranges::for_each(placesNamed({"pipeline", "fragments", "swizzle"}), offer);
    std::ranges::for_each(usual, offer);
    if (experiment_->manifest().isFile()) offer(View("warps"));
  }
  const auto large = plots_->large();
  if (large && std::ranges::count(views, *large) == 0) views.push_back(*large);
  const Scene& scene = experiment_->scene();
  std::erase_if(views, [&](View view) {
    if (view == large || view.needsStep()) return false;
    return plots_->shows(view) || (scene.result && !hasSomethingToShow(view.name(), scene));
  });
  return views;
}

int ViewChips::showPageChips() {
  const QTabWidget& tabs = notes_->tabs();
  int used = 0;
  for (int tab = 0; tab < std::ssize(pageChips_); ++tab) {
    QPushButton* chip = pageChips_[tab];
    chip->setText(tabs.tabText(tab));
    chip->setChecked(plots_->cover() != nullptr && tabs.currentIndex() == tab);
    chip->setVisible(tabs.isTabVisible(tab));
    if (tabs.isTabVisible(tab)) used += chip->sizeHint().width() + kChipGap;
  }
  return used;
}

void ViewChips::showChips() {
  const auto widthOf = [this](View view) { return viewChips_[view.index()]->sizeHint().width() + kChipGap; };
  const auto large = plots_->large();
  int room = width() - showPageChips() - more_->sizeHint().width() - kChipGap;
  if (large) room -= widthOf(*large);
  std::vector<View> fitting;
  for (const View view : offeredViews()) {
    if (view != large) room -= widthOf(view);
    if (view == large || room >= 0) fitting.push_back(view);
  }
  for (const View view : View::all()) viewChips_[view.index()]->setChecked(view == large);
  if (std::exchange(shown_, fitting) == fitting) return;
  for (const View view : View::all()) {
    viewRow_->removeWidget(viewChips_[view.index()]);
    viewChips_[view.index()]->setVisible(std::ranges::count(fitting, view) > 0);
  }
  for (const View view : fitting) viewRow_->addWidget(viewChips_[view.index()]);
}

void ViewChips::fillMore() {
  QMenu& menu = *more_->menu();
  menu.clear();
  for (const View view : View::all()) {
    if (view.needsPin() || std::ranges::count(shown_, view) > 0) continue;
    menu.addAction(qs(view.title()), this, [this, view] { plots_->showLarge(view); });
  }
  menu.addSeparator();
  const QTabWidget& tabs = notes_->tabs();
  for (int tab = static_cast<int>(pageChips_.size()); tab < tabs.count(); ++tab) {
    if (tabs.isTabVisible(tab))
      menu.addAction(tabs.tabText(tab), this, [this, page = tabs.widget(tab)] { notes_->open(*page); });
  }
}

void ViewChips::changeEvent(QEvent* event) {
  if (event->type() == QEvent::FontChange) QTimer::singleShot(0, this, &ViewChips::showChips);
}

void ViewChips::resizeEvent(QResizeEvent* /*event*/) { showChips(); }

}  // namespace warpdial::ui
