#include "ui/share/export_dialog.h"

#include <QCheckBox>
#include <QClipboard>
#include <QFile>
#include <QGridLayout>
#include <QGuiApplication>
#include <QMimeData>
#include <QProgressDialog>
#include <QScreen>

#include "engine/base/error.h"
#include "ui/model/qt_text.h"
#include "ui/share/export_choices.h"
#include "ui/shell/dialogs.h"
#include "ui/shell/fonts.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {
namespace {

constexpr std::array kFilters{"PNG image (*.png)", "SVG drawing (*.svg)", "PDF document (*.pdf)", "CSV table (*.csv)"};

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
      choices_(new ExportChoices),
      grey_(new QCheckBox("Preview in &greyscale")),
      measures_(new Label({}, TextSize::Small, Tone::Muted)),
      preview_(new QLabel),
      outcome_(new Label) {
  setObjectName("export");
  setWindowTitle("Export");
  outcome_->setObjectName("outcome");
  outcome_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  auto* card = new Card;
  auto* inCard = new QVBoxLayout(card);
  inCard->setContentsMargins(kPadding, kPadding, kPadding, kPadding);
  inCard->addWidget(choices_);
  inCard->addStretch();
  auto* layout = new QGridLayout(this);
  layout->setContentsMargins(kPadding, kPadding, kPadding, kPadding);
  layout->setSpacing(kGap);
  layout->addWidget(card, 0, 0);
  layout->addWidget(makePreview(), 0, 1);
  layout->addLayout(makeButtons(), 1, 0, 1, 2);
  layout->setColumnStretch(1, 1);
  layout->setRowStretch(0, 1);
  resize(QSize(zoomed(1120), zoomed(580)).boundedTo(screen()->availableSize() * 0.9));

  connect(choices_, &ExportChoices::viewChosen, this, &ExportDialog::changeView);
  connect(choices_, &ExportChoices::changed, this, &ExportDialog::preview);
  connect(grey_, &QCheckBox::toggled, this, &ExportDialog::preview);
  connect(this, &QDialog::finished, this, [this] { scene_.reset(); });
}

QWidget* ExportDialog::makePreview() {
  preview_->setObjectName("preview");
  preview_->setAccessibleName("Preview");
  preview_->setAlignment(Qt::AlignCenter);
  preview_->setMinimumSize(360, 240);
  preview_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  preview_->installEventFilter(this);
  grey_->setObjectName("export-grey");
  auto* card = new Card(Tone::Muted);
  auto* grid = new QGridLayout(card);
  grid->setContentsMargins(kPadding, kPadding, kPadding, kGap);
  grid->addWidget(preview_, 0, 0, 1, 2);
  grid->addWidget(measures_, 1, 0);
  grid->addWidget(grey_, 1, 1, Qt::AlignRight);
  grid->setRowStretch(0, 1);
  return card;
}

QLayout* ExportDialog::makeButtons() {
  auto* row = new QHBoxLayout;
  // No button is the default, since Enter is for the number that is being typed.
  const auto add = [&](const QString& text, const char* name, const QString& help, const std::function<void()>& run,
                       ButtonKind kind = ButtonKind::Plain) {
    QPushButton* button = makeButton(text, QString("export-") + name, kind);
    button->setToolTip(help);
    connect(button, &QPushButton::clicked, this, run);
    row->addWidget(button);
  };
  add("Save the d&ata…", "data", "The numbers behind this view, as CSV", [this] { askAndSave(FileFormat::Csv); });
  add("Save a&ll views…", "all", "Each view that has a picture, into one folder", [this] {
    const std::string folder = askForFolder(this, "A folder for all views");
    if (!folder.empty()) saveAllTo(folder);
  });
  row->addWidget(outcome_, 1);
  add("&Close", "close", {}, [this] { reject(); });
  add("C&opy", "copy", "Put the picture on the clipboard", [this] { copy(); });
  add(
      "&Save…", "save", "Save this picture", [this] { askAndSave(choices_->format()); }, ButtonKind::Primary);
  return row;
}

void ExportDialog::showFor(View view) {
  choices_->setView(view);
  outcome_->clear();
  open();
  changeView();
}

void ExportDialog::changeView() {
  scene_ = gather_({choices_->view()}, this);
  if (scene_) choices_->fitTo(*scene_);
  preview();
}

void ExportDialog::preview() {
  if (!scene_) {
    preview_->setText("There is nothing to show. Choose a view.");
    return;
  }
  // The preview is drawn at the size of its place in the dialog, whatever the file's size will be.
  ExportOptions small = choices_->options();
  const QSizeF size = layoutSize(choices_->view(), *scene_, small);
  const QSizeF inches = size / kLayoutDotsPerInch;
  const QSize pixels = (inches * small.dotsPerInch).toSize();
  std::string contents = "vectors and text";
  if (choices_->format() == FileFormat::Png) contents = fmt::format("{} × {} pixels", pixels.width(), pixels.height());
  measures_->setText(qformat("{:.2f} × {:.2f} inches, {}", inches.width(), inches.height(), contents));
  const double scale = std::min({preview_->width() / size.width(), preview_->height() / size.height(), 1.5 * zoom()});
  small.dotsPerInch = std::max(8, static_cast<int>(scale * devicePixelRatioF() * kLayoutDotsPerInch));
  QImage image = renderImage(choices_->view(), *scene_, small);
  if (grey_->isChecked()) image.convertTo(QImage::Format_Grayscale8);
  image.setDevicePixelRatio(devicePixelRatioF());
  preview_->setPixmap(QPixmap::fromImage(image));
}

bool ExportDialog::eventFilter(QObject* watched, QEvent* event) {
  if (watched == preview_ && event->type() == QEvent::Resize) preview();
  return QDialog::eventFilter(watched, event);
}

void ExportDialog::copy() {
  if (scene_ && attempt(this, "Not copied", [&] { copyToClipboard(choices_->view(), *scene_, choices_->options()); }))
    outcome_->setText("Copied to the clipboard.");
}

void ExportDialog::askAndSave(FileFormat wanted) {
  if (!scene_) return;
  const std::string path =
      askForNewFile(this, qformat("Export {}", choices_->view().title()), {kFilters[static_cast<size_t>(wanted)]},
                    qs(exportName(choices_->view(), *scene_, wanted)));
  if (!path.empty()) saveTo(path);
}

void ExportDialog::saveTo(const std::string& path) {
  if (scene_ &&
      attempt(this, "Not exported", [&] { exportFigure(choices_->view(), *scene_, path, choices_->options()); }))
    outcome_->setText("Saved " + qs(path));
}

void ExportDialog::saveAllTo(const std::filesystem::path& folder) {
  std::vector<View> views = View::all();
  const auto scene = gather_(views, this);
  if (!scene) return;
  std::erase_if(views, [&](View one) { return !hasPicture(one, *scene, choices_->options()); });
  const auto pathOf = [&](View one) { return folder / exportName(one, *scene, choices_->format()); };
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
        !attempt(this, "Not exported", [&] { exportFigure(one, *scene, pathOf(one), choices_->options()); }))
      break;
    progress.setValue(++done);
  }
  outcome_->setText(qformat("Saved {} in {}", counted(done, "view"), folder.string()));
}

}  // namespace warpdial::ui
