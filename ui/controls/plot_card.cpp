#include "ui/controls/plot_card.h"

#include "ui/controls/veil.h"
#include "ui/controls/view_options.h"
#include "ui/model/qt_text.h"
#include "ui/plot/figure.h"
#include "ui/shell/fonts.h"

namespace warpdial::ui {
namespace {

/// Keeps a figure's square corners inside the card's round ones.
constexpr int kFigureInset = 3;

class CornerButton : public QPushButton {
 public:
  using QPushButton::QPushButton;

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QStylePainter painter(this);
    QStyleOptionButton option;
    initStyleOption(&option);
    painter.drawPrimitive(QStyle::PE_PanelButtonCommand, option);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(themeOf(*this).muted);
    for (const int x : {-5, 0, 5})
      painter.drawEllipse(QRectF(rect()).center() + QPointF(x * zoom(), 0), 1.2 * zoom(), 1.2 * zoom());
  }
};

}  // namespace

PlotCard::PlotCard(View view, ExperimentModel& experiment, DebugModel& debug)
    : view_(view),
      experiment_(&experiment),
      debug_(&debug),
      figures_(new QHBoxLayout),
      footer_(new QHBoxLayout),
      menu_(new QMenu(this)),
      corner_(new CornerButton(this)) {
  setObjectName(qformat("card:{}", view.name()));
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  setMinimumSize(220, 150);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(kFigureInset, kFigureInset, kFigureInset, kFigureInset);
  column->setSpacing(0);
  column->addLayout(figures_, 1);
  column->addLayout(footer_);
  footer_->setContentsMargins(kGap / 2, 0, kGap / 2, 2);
  footer_->setSpacing(kGap);
  footer_->addStretch();
  if (QWidget* options = makeViewOptions(view, experiment.results())) {
    const bool fillsRow = options->sizePolicy().expandingDirections().testFlag(Qt::Horizontal);
    footer_->addWidget(options, fillsRow ? 1 : 0);
  }

  setKind(*corner_, ButtonKind::Quiet);
  corner_->setToolTip("Export this plot, or show another here");
  corner_->setAccessibleName(qformat("{} menu", view.title()));
  corner_->setMenu(menu_);
  remakeFigure();
}

Figure* PlotCard::makeFigure() const {
  Figure* figure = view_.makeFigure({.medium = Medium::Screen, .theme = theme_}).release();
  figure->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  figure->setAccessibleName(qs(view_.title()));
  if (zoom() != 1) figure->setZoom(zoom());
  figure->setContextMenuPolicy(Qt::CustomContextMenu);
  connect(figure, &QWidget::customContextMenuRequested, menu_,
          [menu = menu_, figure](QPoint at) { menu->popup(figure->mapToGlobal(at)); });
  return figure;
}

void PlotCard::remakeFigure() {
  theme_ = &themeOf(*this);
  delete figure_;
  delete std::exchange(before_, nullptr);
  figure_ = makeFigure();
  figures_->addWidget(figure_, 1);
  corner_->raise();
  setVeiled(isVeiled());
  connect(figure_, &Figure::selected, &experiment_->results(), &ResultModel::select);
  connect(figure_, &Figure::blockChosen, experiment_, &ExperimentModel::showBlock);
  connect(figure_, &Figure::curveValuePicked, experiment_, &ExperimentModel::moveAlongCurve);
  connect(figure_, &Figure::threadChosen, debug_, &DebugModel::chooseThread);
  connect(figure_, &Figure::arrayChosen, debug_, [debug = debug_](int region) {
    if (region == kNoRegion) {
      debug->chooseArray(std::nullopt);
      return;
    }
    debug->chooseArray(region);
  });
  connect(figure_, &Figure::writeWanted, debug_, &DebugModel::goToWrite);
}

void PlotCard::present(const Scene& scene) {
  if (theme_ != &themeOf(*this)) remakeFigure();
  delete std::exchange(before_, nullptr);
  figure_->present(scene);
}

void PlotCard::present(const SplitScene& split) {
  if (theme_ != &themeOf(*this)) remakeFigure();
  if (before_ == nullptr) {
    before_ = makeFigure();
    before_->setAccessibleName(qformat("{}, before", view_.title()));
    figures_->insertWidget(0, before_, 1);
    setVeiled(isVeiled());
  }
  before_->present(split.before);
  figure_->present(split.after);
}

void PlotCard::addToFooter(QWidget* widget) {
  footer_->insertWidget(0, widget);
  widget->show();
  setVeiled(isVeiled());
}

bool PlotCard::isVeiled() const { return veil_ != nullptr && !veil_->isHidden(); }

void PlotCard::setVeiled(bool veiled) {
  if (veil_ == nullptr && !veiled) return;
  if (veil_ == nullptr) {
    veil_ = new Veil(qs(view_.title()));
    veil_->setParent(this);
    connect(veil_, &Veil::lifted, this, [this] {
      setVeiled(false);
      figure_->setFocus();
    });
  }
  // The keyboard must not reach what cannot be seen.
  for (QWidget* part : std::initializer_list<QWidget*>{figure_, before_, corner_}) {
    if (part != nullptr) part->setEnabled(!veiled);
  }
  veil_->setGeometry(rect());
  veil_->setVisible(veiled);
  veil_->raise();
}

void PlotCard::changeEvent(QEvent* event) {
  if (event->type() != QEvent::FontChange) return;
  for (Figure* figure : {before_, figure_}) {
    if (figure != nullptr) figure->setZoom(zoom());
  }
  placeCorner();
}

void PlotCard::resizeEvent(QResizeEvent* /*event*/) {
  placeCorner();
  if (veil_ != nullptr) veil_->setGeometry(rect());
}

void PlotCard::placeCorner() { corner_->setGeometry(width() - zoomed(26) - 5, 6, zoomed(26), zoomed(22)); }

}  // namespace warpdial::ui
