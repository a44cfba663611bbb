#include "ui/share/export_choices.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QSpinBox>
#include <QStandardItemModel>

#include "ui/model/qt_text.h"
#include "ui/model/split_scene.h"
#include "ui/shell/fonts.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {
namespace {

constexpr int kCustomSize = kPresets.size();

QComboBox* makeExportCombo(const QStringList& items) {
  auto* combo = new QComboBox;
  combo->addItems(items);
  combo->setMaxVisibleItems(combo->count());
  return combo;
}

QSpinBox* makeExportSpin(int least, int most, int step) {
  auto* spin = new QSpinBox;
  spin->setRange(least, most);
  spin->setSingleStep(step);
  spin->setKeyboardTracking(false);
  return spin;
}

QStringList viewTitles() {
  QStringList titles;
  for (const View view : View::all()) titles << qs(view.title());
  return titles;
}

QString hintOnPin(View view, const Scene& scene) {
  if (!scene.before) return "For before and after, press Pin in the window, and then change something.";
  if (!differsFromPin(scene)) return "For before and after, change something now that this run is pinned.";
  if (!view.isSplitByPin() && !view.needsPin()) return "This view is drawn once. Those of one launch are split.";
  return {};
}

}  // namespace

ExportChoices::ExportChoices()
    : view_(makeExportCombo(viewTitles())),
      split_(new QCheckBox("&Before and after")),
      code_(new QCheckBox("The lines of source that &it cites")),
      footer_(new QCheckBox("A footer with the setti&ngs")),
      hint_(new Label({}, TextSize::Small, Tone::Muted)),
      preset_(makeExportCombo({"A page", "A slide", "A paper's column", "Custom"})),
      width_(makeExportSpin(kLeastSide, kMostSide, 16)),
      height_(makeExportSpin(kLeastSide, kMostSide, 16)),
      dotsPerInch_(makeExportSpin(kLeastDotsPerInch, kMostDotsPerInch, 24)),
      theme_(makeExportCombo({"Light", "Dark"})),
      format_(makeExportCombo({"PNG", "SVG", "PDF"})) {
  layOut();
  split_->setChecked(true);
  footer_->setChecked(true);
  connect(view_, &QComboBox::activated, this, &ExportChoices::viewChosen);
  connect(preset_, &QComboBox::currentIndexChanged, this, &ExportChoices::choosePreset);
  for (QCheckBox* box : {split_, code_, footer_}) connect(box, &QCheckBox::toggled, this, &ExportChoices::changed);
  for (QComboBox* combo : {theme_, format_})
    connect(combo, &QComboBox::currentIndexChanged, this, &ExportChoices::changed);
  connect(dotsPerInch_, &QSpinBox::valueChanged, this, &ExportChoices::changed);
  for (QSpinBox* side : {width_, height_}) {
    connect(side, &QSpinBox::valueChanged, this, [this] {
      preset_->setCurrentIndex(kCustomSize);
      Q_EMIT changed();
    });
  }
  connect(this, &ExportChoices::changed, this, [this] { dotsPerInch_->setEnabled(format() == FileFormat::Png); });
  preset_->setCurrentIndex(static_cast<int>(Preset::Slide));
}

void ExportChoices::layOut() {
  auto* form = new QFormLayout(this);
  form->setContentsMargins(0, 0, 0, 0);
  form->setVerticalSpacing(zoomed(6));
  const auto add = [&](const QString& label, const char* name, QWidget* widget) {
    widget->setObjectName(QString("export-") + name);
    widget->setAccessibleName(QString(label).remove('&'));
    form->addRow(label, widget);
  };
  form->addRow(new Label("The picture", TextSize::Strong));
  add("&View", "view", view_);
  for (const auto& [box, name] : {std::pair(split_, "split"), {code_, "code"}, {footer_, "footer"}}) {
    box->setObjectName(QString("export-") + name);
    form->addRow(box);
  }
  hint_->setObjectName("export-hint");
  hint_->setWordWrap(true);
  hint_->setAlignment(Qt::AlignTop);
  hint_->setMinimumHeight(zoomed(34));
  form->addRow(hint_);
  form->addRow(new Label("The file", TextSize::Strong));
  add("Si&ze for", "preset", preset_);
  add("&Theme", "theme", theme_);
  add("&Format", "format", format_);
  add("&Width at 96 DPI", "width", width_);
  add("&Height at 96 DPI", "height", height_);
  add("&DPI", "dpi", dotsPerInch_);
  for (QSpinBox* side : {width_, height_})
    side->setToolTip("In 96ths of an inch. The type keeps its size, so a smaller picture reads larger");
  const std::array<QWidget*, 10> order{view_,  split_,  code_,  footer_, preset_,
                                       theme_, format_, width_, height_, dotsPerInch_};
  for (size_t i = 1; i < order.size(); ++i) setTabOrder(order[i - 1], order[i]);
}

View ExportChoices::view() const { return View::all()[view_->currentIndex()]; }

FileFormat ExportChoices::format() const { return static_cast<FileFormat>(format_->currentIndex()); }

ExportOptions ExportChoices::options() const {
  const int preset = preset_->currentIndex();
  return {.size = {width_->value(), height_->value()},
          .trims = preset != kCustomSize && kPresets[preset].trims,
          .dotsPerInch = dotsPerInch_->value(),
          .dark = theme_->currentIndex() == 1,
          .typeScale = typeScale_,
          .hasFooter = footer_->isChecked(),
          .splits = split_->isChecked(),
          .hasCode = code_->isChecked()};
}

void ExportChoices::setView(View view) { view_->setCurrentIndex(static_cast<int>(view.index())); }

void ExportChoices::fitTo(const Scene& scene) {
  const bool hasChange = differsFromPin(scene);
  if (const auto* rows = qobject_cast<QStandardItemModel*>(view_->model())) {
    for (const View one : View::all()) {
      const bool isOffered = (!one.needsStep() || scene.step) && (!one.needsPin() || hasChange);
      rows->item(static_cast<int>(one.index()))->setEnabled(isOffered);
    }
  }
  split_->setEnabled(hasChange && view().isSplitByPin());
  code_->setEnabled(scene.result->plan.manifest->launchesKernel());
  hint_->setText(hintOnPin(view(), scene));
}

void ExportChoices::choosePreset(int index) {
  if (index != kCustomSize) {
    const std::array quiet{QSignalBlocker(width_), QSignalBlocker(height_), QSignalBlocker(dotsPerInch_)};
    width_->setValue(kPresets[index].size.width());
    height_->setValue(kPresets[index].size.height());
    dotsPerInch_->setValue(kPresets[index].dotsPerInch);
    typeScale_ = kPresets[index].typeScale;
  }
  Q_EMIT changed();
}

}  // namespace warpdial::ui
