#include "ui/views/source_pane.h"

#include "ui/qt_text.h"
#include "ui/theme.h"

namespace warpdial::ui {
namespace {

QToolButton* makeButton(const char* name, const QString& text, const QString& help) {
  auto* button = new QToolButton;
  button->setObjectName(name);
  button->setText(text);
  button->setToolTip(help);
  return button;
}

}  // namespace

SourcePane::SourcePane()
    : title_(new QLabel),
      kernels_(new QComboBox),
      copy_(makeButton("copy", "Edit a copy", "Start a file of your own from this kernel")),
      ptxButton_(makeButton("ptx", "PTX", "Show the PTX beside the source, with the instructions of the chosen line")),
      conflict_(new QWidget),
      source_(new SourceView),
      ptx_(new CodeView("PTX")) {
  title_->setObjectName("file");
  title_->setTextFormat(Qt::PlainText);
  title_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  kernels_->setObjectName("file-kernels");
  kernels_->setAccessibleName("The kernel that is shown");
  kernels_->setToolTip("The file has several kernels. This one is shown.");
  kernels_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  kernels_->hide();
  ptxButton_->setCheckable(true);
  auto* bar = new QHBoxLayout;
  bar->addWidget(title_, 1);
  bar->addWidget(kernels_, 1);
  bar->addWidget(copy_);
  bar->addWidget(ptxButton_);

  auto* choice = new QHBoxLayout(conflict_);
  auto* question = new QLabel("The file has changed on disk, and you have edits here.");
  question->setWordWrap(true);
  choice->addWidget(question, 1);
  for (const bool theirs : {true, false}) {
    QToolButton* button = theirs ? makeButton("reload", "Load it", "Undo brings your edits back")
                                 : makeButton("keep", "Keep mine", "Saving will ask before it overwrites the file");
    connect(button, &QToolButton::clicked, this, [this, theirs] { onResolve(theirs); });
    choice->addWidget(button);
  }
  QPalette warning = palette();
  warning.setColor(QPalette::Window, kLightTheme.noticePaper);
  warning.setColor(QPalette::WindowText, kLightTheme.ink);
  conflict_->setPalette(warning);
  conflict_->setAutoFillBackground(true);
  conflict_->hide();

  auto* panes = new QSplitter;
  panes->setChildrenCollapsible(false);
  panes->addWidget(source_);
  panes->addWidget(ptx_);
  ptx_->hide();
  ptx_->setWrapMode(QsciScintilla::WrapNone);
  ptx_->setScrollWidth(1);
  ptx_->setScrollWidthTracking(true);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setSpacing(2);
  layout->addLayout(bar);
  layout->addWidget(conflict_);
  layout->addWidget(panes, 1);

  connect(kernels_, &QComboBox::textActivated, this, [this](const QString& name) { onKernel(name.toStdString()); });
  connect(copy_, &QToolButton::clicked, this, [this] { onCopy(); });
  connect(ptxButton_, &QToolButton::toggled, this, [this, panes](bool shown) {
    ptx_->setVisible(shown);
    panes->setOrientation(width() < 100 * fontMetrics().averageCharWidth() ? Qt::Vertical : Qt::Horizontal);
    panes->setSizes({1000, 1000});
    showPtx(source_->selectedLine());
  });
  connect(source_, &QsciScintilla::cursorPositionChanged, this, [this](int line) { showPtx(line + 1); });
}

void SourcePane::setTitle(const QString& title, bool isOwn) {
  title_->setText(title);
  kernels_->setVisible(isOwn && kernels_->count() > 1);
  copy_->setVisible(!isOwn);
  source_->setReadOnly(!isOwn);
}

void SourcePane::showKernels(const std::vector<std::string>& kernels, std::string_view chosen) {
  kernels_->clear();
  for (const std::string& kernel : kernels) kernels_->addItem(qs(kernel));
  const int exact = kernels_->findText(qs(chosen));
  kernels_->setCurrentIndex(exact >= 0 ? exact : kernels_->findText(qs(chosen.substr(0, chosen.find('<')))));
  kernels_->setVisible(!source_->isReadOnly() && kernels.size() > 1);
}

void SourcePane::showConflict(bool shown) { conflict_->setVisible(shown); }

void SourcePane::present(const Scene& scene) {
  kernel_ = scene.result->plan.kernel;
  copy_->setEnabled(scene.result->plan.manifest->launchesKernel());
  source_->present(scene);
  showPtx(source_->selectedLine());
}

void SourcePane::showPtx(int line) {
  if (!ptxButton_->isChecked() || !kernel_) return;
  if (std::exchange(listed_, kernel_) != kernel_) {
    std::string listing;
    listedLines_.clear();
    int number = 0;
    for (const std::string_view text : split(kernel_->ptx, '\n')) {
      ++number;
      if (text.empty() || text.starts_with(".loc") || text.starts_with("//") || text.starts_with(".file")) continue;
      if (text.starts_with(".section")) break;
      listedLines_[number] = static_cast<int>(listedLines_.size()) + 1;
      listing.append(text.ends_with(';') ? " " : "").append(qs(text).simplified().toStdString()).append("\n");
    }
    ptx_->load(listing);
  }
  std::vector<int> lines;
  for (const ptx::Function& function : kernel_->module.functions) {
    for (const ptx::Instruction& instruction : function.instructions) {
      if (instruction.line == line && listedLines_.contains(instruction.ptxLine))
        lines.push_back(listedLines_[instruction.ptxLine]);
    }
  }
  ptx_->highlight(lines);
  if (!lines.empty()) ptx_->bringIntoSight(lines.back());
}

}  // namespace warpdial::ui
