#include "ui/controls/selection_bar.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>

#include "ui/qt_text.h"

namespace warpdial::ui {

SelectionBar::SelectionBar()
    : access_(new QComboBox),
      warp_(new QSpinBox),
      iteration_(new QSpinBox),
      block_(new QDoubleSpinBox),
      rows_(new QComboBox) {
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  const auto add = [&](const char* name, const QString& label, QWidget* widget, const QString& help) {
    auto* caption = new QLabel(label);
    caption->setBuddy(widget);
    widget->setObjectName(name);
    widget->setToolTip(help);
    layout->addWidget(caption);
    layout->addWidget(widget, widget == access_ ? 1 : 0);
    layout->addSpacing(6);
  };
  add("access", "&Access", access_, "The load or store to draw");
  add("warp", "&Warp", warp_, "The warp of the shown block");
  add("iteration", "&Iteration", iteration_, "How many times the warp has made this access before");
  add("block", "&Block", block_, "The block to show, counted along x, then y, then z");
  add("rows", "Ban&ks by", rows_, "The heatmap's rows: the lanes of one warp, or all warps");
  auto* worst = new QPushButton("Worst &request");
  worst->setObjectName("worst");
  worst->setToolTip("Follow the costliest request again");
  layout->addWidget(worst);

  access_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  access_->setMinimumContentsLength(14);
  block_->setDecimals(0);
  rows_->addItems({"lane", "warp"});
  const int digit = fontMetrics().horizontalAdvance('0');
  for (const auto& [spin, digits] : {std::pair<QAbstractSpinBox*, int>{warp_, 2}, {iteration_, 5}, {block_, 8}}) {
    spin->setKeyboardTracking(false);
    spin->setFixedWidth(digits * digit + 30);
  }

  const auto change = [this](auto edit) {
    return [this, edit](auto... value) {
      if (!scene_.result) return;
      Selection selection = scene_.selection;
      edit(selection, value...);
      onSelect(selection);
    };
  };
  connect(access_, &QComboBox::activated, this,
          [this](int index) { onSelect(scene_.choosing(scene_.result->trace.accesses[index])); });
  connect(warp_, &QSpinBox::valueChanged, this, [=](int warp) { change([warp](Selection& s) { s.warp = warp; })(); });
  connect(iteration_, &QSpinBox::valueChanged, this,
          [=](int step) { change([step](Selection& s) { s.iteration = step; })(); });
  connect(rows_, &QComboBox::activated, this,
          [=](int rows) { change([rows](Selection& s) { s.bankRows = static_cast<BankRows>(rows); })(); });
  connect(worst, &QPushButton::clicked, this, [=] { change([](Selection& s) { s = s.cleared(); })(); });
  connect(block_, &QDoubleSpinBox::valueChanged, this,
          [this](double block) { onShowBlock(static_cast<uint64_t>(block)); });
}

void SelectionBar::listAccesses() {
  QStringList labels;
  for (const AccessSummary& access : scene_.result->trace.accesses) {
    labels << qformat("Line {}: {}, {} B a lane", access.site.line, access.describe(), access.site.bytes);
  }
  access_->clear();
  access_->addItems(labels);
}

void SelectionBar::present(const Scene& scene) {
  const std::array quiet{QSignalBlocker(warp_), QSignalBlocker(iteration_), QSignalBlocker(block_)};
  if (std::exchange(scene_, scene).result != scene.result) {
    listAccesses();
    block_->setRange(0, static_cast<double>(scene.launch().grid.count() - 1));
    block_->setValue(static_cast<double>(scene.result->trace.shownBlock));
  }
  const Focus focus = scene.focus();
  uint64_t last = 0;
  if (focus.access != nullptr) {
    access_->setCurrentIndex(static_cast<int>(focus.access - scene.result->trace.accesses.data()));
    for (const KeptRequest& kept : focus.access->kept) {
      if (kept.request.warp == focus.warp) last = std::max(last, kept.iteration);
    }
  }
  warp_->setRange(0, static_cast<int>(scene.launch().warpsPerBlock()) - 1);
  warp_->setValue(static_cast<int>(focus.warp));
  iteration_->setRange(0, static_cast<int>(last));
  iteration_->setValue(static_cast<int>(focus.iteration()));
  rows_->setCurrentIndex(static_cast<int>(scene.selection.bankRows));
}

}  // namespace warpdial::ui
