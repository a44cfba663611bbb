#include "ui/share/export_dialog.h"

#include "engine/base/error.h"
#include "ui/model/qt_text.h"
#include "ui/shell/dialogs.h"
#include "ui/shell/theme.h"

namespace warpdial::ui {
namespace {

constexpr int kCustom = kPresets.size();
constexpr std::array kFilters{"PNG image (*.png)", "SVG drawing (*.svg)", "PDF document (*.pdf)", "CSV table (*.csv)"};

QComboBox* makeCombo(const QStringList& items) {
  auto* combo = new QComboBox;
  combo->addItems(items);
  combo->setMaxVisibleItems(combo->count());
  return combo;
}

QSpinBox* makeSpin(int least, int most, int step) {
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

}  // namespace

void copyToClipboard(View view, const Scene& scene, const ExportOptions& options) {
  auto both = std::make_unique<QMimeData>();
  both->setImageData(renderImage(view, scene, options));
  both->setData("image/svg+xml", QByteArray::fromStdString(render(view, scene, FileFormat::Svg, options)));
  QGuiApplication::clipboard()->setMimeData(both.release());
}

ExportDialog::ExportDialog(Gather gather, QWidget* parent)
    : QDialog(parent),
      gather_(std::move(gather)),
      view_(makeCombo(viewTitles())),
      preset_(makeCombo({"A page", "A slide", "A paper's column", "Custom"})),
      width_(makeSpin(kLeastSide, kMostSide, 16)),
      height_(makeSpin(kLeastSide, kMostSide, 16)),
      dotsPerInch_(makeSpin(kLeastDotsPerInch, kMostDotsPerInch, 24)),
      theme_(makeCombo({"Light", "Dark"})),
      format_(makeCombo({"PNG", "SVG", "PDF"})),
      grey_(new QCheckBox("Preview in &greyscale")),
      measures_(new QLabel),
      preview_(new QLabel),
      outcome_(new QLabel) {
  setObjectName("export");
  setWindowTitle("Export");
  preview_->setObjectName("preview");
  preview_->setAccessibleName("Preview");
  preview_->setAlignment(Qt::AlignCenter);
  preview_->setMinimumSize(420, 320);
  preview_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  preview_->setBackgroundRole(QPalette::Mid);
  preview_->setAutoFillBackground(true);
  outcome_->setObjectName("outcome");
  outcome_->setTextFormat(Qt::PlainText);
  outcome_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  auto* layout = new QGridLayout(this);
  layout->addWidget(makeChoices(), 0, 0);
  layout->addWidget(preview_, 0, 1);
  layout->addWidget(outcome_, 1, 0, 1, 2);
  layout->addWidget(makeButtons(), 2, 0, 1, 2);
  layout->setColumnStretch(1, 1);
  layout->setRowStretch(0, 1);
  resize(1000, 620);
  choosePreset(0);

  connect(view_, &QComboBox::activated, this, [this] { changeView(); });
  connect(preset_, &QComboBox::currentIndexChanged, this, [this](int index) { choosePreset(index); });
  for (QComboBox* combo : {theme_, format_})
    connect(combo, &QComboBox::currentIndexChanged, this, [this] { preview(); });
  connect(grey_, &QCheckBox::toggled, this, [this] { preview(); });
  connect(dotsPerInch_, &QSpinBox::valueChanged, this, [this] { preview(); });
  for (QSpinBox* side : {width_, height_}) {
    connect(side, &QSpinBox::valueChanged, this, [this] {
      preset_->setCurrentIndex(kCustom);
      preview();
    });
  }
  connect(this, &QDialog::finished, this, [this] { scene_.reset(); });
}

QWidget* ExportDialog::makeChoices() {
  auto* page = new QWidget;
  auto* form = new QFormLayout(page);
  form->setContentsMargins(0, 0, 6, 0);
  const auto add = [&](const QString& label, const char* name, QWidget* widget) {
    widget->setObjectName(QString("export-") + name);
    widget->setAccessibleName(QString(label).remove('&'));
    form->addRow(label, widget);
  };
  add("&View", "view", view_);
  add("Si&ze for", "preset", preset_);
  add("&Width", "width", width_);
  add("&Height", "height", height_);
  add("&DPI", "dpi", dotsPerInch_);
  add("&Theme", "theme", theme_);
  add("&Format", "format", format_);
  for (QSpinBox* side : {width_, height_})
    side->setToolTip("In 96ths of an inch. The type keeps its size, so a smaller picture reads larger");
  form->addRow(grey_);
  form->addRow(measures_);
  return page;
}

QWidget* ExportDialog::makeButtons() {
  auto* box = new QDialogButtonBox;
  const auto add = [&](const QString& text, const char* name, const QString& help, const std::function<void()>& run) {
    QPushButton* button = box->addButton(text, QDialogButtonBox::ActionRole);
    button->setObjectName(QString("export-") + name);
    button->setToolTip(help);
    button->setAutoDefault(false);  // Enter is for the number that is being typed.
    connect(button, &QPushButton::clicked, this, run);
  };
  add("C&opy", "copy", "Put the picture on the clipboard", [this] { copy(); });
  add("Save the d&ata…", "data", "The numbers behind this view, as CSV", [this] { askAndSave(FileFormat::Csv); });
  add("Save a&ll views…", "all", "Each view that has a picture, into one folder", [this] {
    const std::string folder = askForFolder(this, "A folder for all views");
    if (!folder.empty()) saveAllTo(folder);
  });
  add("&Save…", "save", "Save this picture", [this] { askAndSave(format()); });
  add("&Close", "close", {}, [this] { reject(); });
  return box;
}

View ExportDialog::view() const { return View::all()[view_->currentIndex()]; }
FileFormat ExportDialog::format() const { return static_cast<FileFormat>(format_->currentIndex()); }

ExportOptions ExportDialog::options() const {
  const int preset = preset_->currentIndex();
  return {.size = {width_->value(), height_->value()},
          .trims = preset != kCustom && kPresets[preset].trims,
          .dotsPerInch = dotsPerInch_->value(),
          .dark = theme_->currentIndex() == 1};
}

void ExportDialog::choosePreset(int index) {
  if (index == kCustom) return;
  const std::array quiet{QSignalBlocker(width_), QSignalBlocker(height_), QSignalBlocker(dotsPerInch_)};
  width_->setValue(kPresets[index].size.width());
  height_->setValue(kPresets[index].size.height());
  dotsPerInch_->setValue(kPresets[index].dotsPerInch);
  preview();
}

void ExportDialog::showFor(View view) {
  view_->setCurrentIndex(static_cast<int>(view.index()));
  outcome_->clear();
  open();
  changeView();
}

void ExportDialog::changeView() {
  scene_ = gather_({view()}, this);
  preview();
}

void ExportDialog::preview() {
  dotsPerInch_->setEnabled(format() == FileFormat::Png);
  if (!scene_) {
    preview_->setText("There is nothing to show. Choose a view.");
    return;
  }
  // The preview is drawn at the size of its place in the dialog, whatever the file's size will be.
  ExportOptions small = options();
  const QSizeF room = QSizeF(preview_->size() - QSize(16, 16)) * devicePixelRatioF();
  const double scale =
      std::min({room.width() / small.size.width(), room.height() / small.size.height(), 1.5 * devicePixelRatioF()});
  small.dotsPerInch = std::max(8, static_cast<int>(scale * kLayoutDotsPerInch));
  QImage image = renderImage(view(), *scene_, small);
  const QSizeF inches = QSizeF(layoutSize(view(), *scene_, small)) / kLayoutDotsPerInch;
  const QSize pixels = (inches * dotsPerInch_->value()).toSize();
  std::string contents = "Vectors and text";
  if (format() == FileFormat::Png) contents = fmt::format("{} × {} pixels", pixels.width(), pixels.height());
  measures_->setText(qformat("{:.2f} × {:.2f} inches\n{}", inches.width(), inches.height(), contents));
  if (grey_->isChecked()) image.convertTo(QImage::Format_Grayscale8);
  image.setDevicePixelRatio(devicePixelRatioF());
  preview_->setPixmap(QPixmap::fromImage(image));
}

void ExportDialog::resizeEvent(QResizeEvent* event) {
  QDialog::resizeEvent(event);
  preview();
}

void ExportDialog::copy() {
  if (scene_ && attempt(this, "Not copied", [&] { copyToClipboard(view(), *scene_, options()); }))
    outcome_->setText("Copied to the clipboard.");
}

void ExportDialog::askAndSave(FileFormat wanted) {
  if (!scene_) return;
  const std::string path =
      askForNewFile(this, qformat("Export {}", view().title()), {kFilters[static_cast<size_t>(wanted)]},
                    qs(exportName(view(), *scene_, wanted)));
  if (!path.empty()) saveTo(path);
}

void ExportDialog::saveTo(const std::string& path) {
  if (scene_ && attempt(this, "Not exported", [&] { exportFigure(view(), *scene_, path, options()); }))
    outcome_->setText("Saved " + qs(path));
}

void ExportDialog::saveAllTo(const std::filesystem::path& folder) {
  std::vector<View> views = View::all();
  const auto scene = gather_(views, this);
  if (!scene) return;
  std::erase_if(views, [&](View one) { return !hasPicture(one, *scene); });
  const auto pathOf = [&](View one) { return folder / exportName(one, *scene, format()); };
  const auto taken =
      std::ranges::count_if(views, [&](View one) { return QFile::exists(QFile::decodeName(pathOf(one).c_str())); });
  if (taken > 0 && ask(this, "Save all views", qformat("Replace {} of the same names?", counted(taken, "file")),
                       QMessageBox::Yes | QMessageBox::Cancel) != QMessageBox::Yes)
    return;
  QProgressDialog progress("Saving the views…", "Cancel", 0, static_cast<int>(views.size()), this);
  progress.setWindowModality(Qt::WindowModal);
  progress.setMinimumDuration(kPatienceMilliseconds);
  progress.setValue(0);
  int done = 0;
  for (const View one : views) {
    if (progress.wasCanceled() ||
        !attempt(this, "Not exported", [&] { exportFigure(one, *scene, pathOf(one), options()); }))
      break;
    progress.setValue(++done);
  }
  outcome_->setText(qformat("Saved {} in {}", counted(done, "view"), folder.string()));
}

}  // namespace warpdial::ui
