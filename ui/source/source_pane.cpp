#include "ui/source/source_pane.h"

#include <QScopedValueRollback>

#include "ui/model/qt_text.h"
#include "ui/shell/theme.h"

namespace warpdial::ui {
namespace {

QToolButton* makeButton(const char* name, const QString& text, const QString& help) {
  auto* button = new QToolButton;
  button->setObjectName(name);
  button->setText(text);
  button->setToolTip(help);
  return button;
}

/// The program of the opened file, or of the document's request where the file did not open.
const Program& programOf(const Opened& opened, const SourceDocument& document) {
  if (opened.manifest) return opened.manifest->program;
  return document.request().value().program;
}

}  // namespace

SourcePane::SourcePane(ExperimentModel& experiment, ProgramModel& program, DebugModel& /*debug*/)
    : experiment_(&experiment),
      program_(&program),
      title_(new QLabel),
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
  QToolButton* reload = makeButton("reload", "Load it", "Undo brings your edits back");
  QToolButton* keep = makeButton("keep", "Keep mine", "Saving will ask before it overwrites the file");
  connect(reload, &QToolButton::clicked, &experiment.document(), &SourceDocument::takeTextOnDisk);
  connect(keep, &QToolButton::clicked, &experiment.document(), &SourceDocument::keepOwnText);
  choice->addWidget(reload);
  choice->addWidget(keep);
  QPalette warning = palette();
  warning.setColor(QPalette::Window, kLightTheme.warningPaper);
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

  connect(kernels_, &QComboBox::textActivated, this,
          [this](const QString& name) { program_->chooseKernel(name.toStdString()); });
  connect(copy_, &QToolButton::clicked, this, &SourcePane::copyWanted);
  connect(ptxButton_, &QToolButton::toggled, this, [this, panes](bool shown) {
    ptx_->setVisible(shown);
    const bool isNarrow = width() < 100 * fontMetrics().averageCharWidth();
    panes->setOrientation(isNarrow ? Qt::Vertical : Qt::Horizontal);
    panes->setSizes({1000, 1000});
    showPtx(source_->selectedLine());
  });
  connect(source_, &QsciScintilla::cursorPositionChanged, this, [this](int line) { showPtx(line + 1); });
  connect(source_, &SourceView::selected, &experiment.results(), &ResultModel::select);
  connect(&experiment.results(), &ResultModel::sceneChanged, this, &SourcePane::showScene);
  connect(&experiment.results(), &ResultModel::checkChanged, this, [this] {
    if (experiment_->scene().check.report) showScene();
  });
  connect(&experiment.settings(), &SettingsModel::kernelsChanged, this, &SourcePane::showTitle);
  for (const auto signal : {&ExperimentModel::fileStarted, &ExperimentModel::fileRead}) {
    connect(&experiment, signal, this, &SourcePane::showErrors);
    connect(&experiment, signal, this, &SourcePane::showKernels);
  }
  connect(&program, &ProgramModel::changed, this, &SourcePane::showProgram);
  connectDocument();
  showTitle();
}

void SourcePane::addBar(QWidget* bar) { static_cast<QVBoxLayout*>(layout())->insertWidget(1, bar); }

/// Those of the whole program's build come first, as they include the kernel's.
void SourcePane::showErrors() {
  std::vector<Diagnostic> errors = program_->buildErrors();
  showsBuildErrors_ = !errors.empty();
  if (errors.empty() && experiment_->document().isActive()) errors = experiment_->openedFile().errors;
  source_->showErrors(errors);
}

void SourcePane::showProgram() {
  if (showsBuildErrors_ == program_->buildErrors().empty()) showErrors();
  source_->showHostFindings(program_->hostFindings());
}

void SourcePane::connectDocument() {
  SourceDocument* document = &experiment_->document();
  connect(source_, &QsciScintilla::textChanged, this, [this, document] {
    if (!followsDocument_) document->type(source_->contents());
  });
  connect(document, &SourceDocument::activeChanged, this, &SourcePane::swapDocuments);
  connect(document, &SourceDocument::stateChanged, this, &SourcePane::showTitle);
  connect(document, &SourceDocument::edited, this, [this, document] {
    if (document->isScript()) source_->noteEdit();
  });
  connect(document, &SourceDocument::loaded, source_, &SourceView::load);
  connect(document, &SourceDocument::textReplaced, this, [this, document] {
    const std::string& text = document->request().value().program.source;
    const QScopedValueRollback following(followsDocument_, true);
    if (text != source_->contents()) source_->change(text);
  });
}

void SourcePane::swapDocuments() {
  const QSignalBlocker quiet(source_);
  QsciLexer* lexer = source_->lexer();
  source_->setDocument(std::exchange(hidden_, source_->document()));
  source_->useLexer(lexer);
  showTitle();
}

void SourcePane::showTitle() {
  const SourceDocument& document = experiment_->document();
  const bool isOwn = document.isActive();
  if (isOwn) {
    title_->setText(qs(document.title()));
  } else {
    title_->setText(qs(experiment_->manifest().program.fileName));
  }
  kernels_->setVisible(isOwn && kernels_->count() > 1);
  copy_->setVisible(!isOwn);
  source_->setReadOnly(!isOwn);
  source_->setPython(isOwn ? document.isScript() : experiment_->manifest().program.language == Language::Python);
  conflict_->setVisible(document.hasConflict());
}

void SourcePane::showKernels() {
  const Opened& opened = experiment_->openedFile();
  const Program& program = programOf(opened, experiment_->document());
  kernels_->clear();
  for (const std::string& kernel : opened.kernels) kernels_->addItem(qs(kernel));
  // The chosen one may have template arguments, which the list lacks.
  int index = kernels_->findText(qs(program.kernel));
  if (index < 0) index = kernels_->findText(qs(program.kernel.substr(0, program.kernel.find('<'))));
  kernels_->setCurrentIndex(index);
  showTitle();
}

void SourcePane::showScene() {
  const Scene& scene = experiment_->scene();
  if (experiment_->results().awaitsRun()) source_->forgetScene();
  if (!scene.result) return;
  kernel_ = scene.result->plan.kernel;
  copy_->setEnabled(experiment_->canOpenCopy());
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
      if (text.ends_with(';')) listing += ' ';
      listing.append(qs(text).simplified().toStdString()).append("\n");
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
