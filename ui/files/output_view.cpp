#include "ui/files/output_view.h"

#include "engine/analysis/bulk_totals.h"
#include "engine/base/error.h"
#include "engine/debug/row_length.h"
#include "engine/experiment/npy.h"
#include "engine/experiment/recorded_data.h"
#include "engine/experiment/tensor_map_argument.h"
#include "engine/platform/files.h"
#include "ui/files/output_elements.h"
#include "ui/model/qt_text.h"
#include "ui/model/verdict_text.h"
#include "ui/shell/dialogs.h"
#include "ui/shell/fonts.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {
namespace {

constexpr const char* kComputing = "Computing…";
constexpr int kFlatColumns = 8;
constexpr int kMostColumns = 1 << 16;

/// Empty where the user or the program has supplied all that the kernel reads.
std::string madeUpSentence(const Result& result) {
  const Manifest& manifest = *result.plan.manifest;
  const DataOrigin origin = dataOriginOf(manifest);
  if (origin == DataOrigin::Program || origin == DataOrigin::Given) return {};
  if (!manifest.isFile()) return "The inputs are made up.";
  std::vector<std::string> names = madeUpBuffers(result.plan);
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::none_of(accessesWithBulkCopies(result.trace), [&](const AccessSummary* access) {
      return access->buffer == name && access->site.operation == Operation::Load;
    });
  });
  if (names.empty()) return fmt::format("This is not your program's output: the data is {}.", describeData(manifest));
  return fmt::format("This is not your program's output: Warpdial has made up random numbers for {}.",
                     join(names, ", "));
}

/// "37 of 4,096 elements differ."
std::string wrongCountSentence(const Difference& difference, uint64_t count) {
  const std::string_view verb = difference.wrong.size() == 1 ? "differs" : "differ";
  const char* which = difference.judgedTo < count ? "the first " : "";
  return fmt::format("{} of {}{} {}.", grouped(difference.wrong.size()), which, counted(difference.judgedTo, "element"),
                     verb);
}

}  // namespace

OutputView::OutputView(ExperimentModel& experiment, DebugModel& debug)
    : experiment_(&experiment),
      debug_(&debug),
      buffer_(new QComboBox),
      save_(new QPushButton("Save…")),
      compare_(new QPushButton("Compare")),
      verdict_(new Label),
      pages_(new QStackedWidget),
      table_(new QTableView),
      printed_(new QPlainTextEdit),
      elements_(new OutputElements(this)),
      columns_(new QSpinBox),
      shape_(new Label({}, TextSize::Small, Tone::Muted)),
      madeUp_(new Label({}, TextSize::Strong, Tone::Warning)),
      firstWrong_(makeButton({}, "first-wrong", ButtonKind::Primary)) {
  buffer_->setObjectName("buffer");
  buffer_->setAccessibleName("Buffer");
  buffer_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  save_->setToolTip("Save this buffer as a .npy file");
  compare_->setMenu(new QMenu(this));
  verdict_->setObjectName("verdict");
  verdict_->setWordWrap(true);
  columns_->setObjectName("columns");
  columns_->setAccessibleName("Columns");
  columns_->setRange(1, kMostColumns);
  columns_->setKeyboardTracking(false);
  columns_->setSuffix(" columns");
  shape_->setObjectName("shape");
  shape_->setWordWrap(true);
  madeUp_->setObjectName("made-up");
  madeUp_->setWordWrap(true);
  madeUp_->hide();
  firstWrong_->hide();
  table_->setObjectName("elements");
  table_->setAccessibleName("Elements");
  table_->setModel(elements_);
  table_->setTabKeyNavigation(false);
  table_->setWordWrap(false);
  table_->setSelectionMode(QAbstractItemView::SingleSelection);
  table_->viewport()->setCursor(Qt::PointingHandCursor);
  printed_->setObjectName("printed");
  printed_->setAccessibleName("printf");
  printed_->setReadOnly(true);
  pages_->addWidget(table_);
  pages_->addWidget(printed_);
  auto* choices = new QHBoxLayout;
  choices->addWidget(buffer_, 1);
  for (QWidget* widget : std::initializer_list<QWidget*>{columns_, compare_, save_}) choices->addWidget(widget);
  auto* judgement = new QHBoxLayout;
  judgement->addWidget(verdict_, 1);
  judgement->addWidget(firstWrong_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(0, 4, 0, 0);
  layout->setSpacing(kGap);
  layout->addLayout(choices);
  layout->addWidget(madeUp_);
  layout->addLayout(judgement);
  layout->addWidget(pages_, 1);
  layout->addWidget(shape_);
  connect(columns_, &QSpinBox::valueChanged, this, [this](int columns) {
    chosenColumns_[buffer_->currentData().toString().toStdString()] = columns;
    showChosen();
  });
  // The second signal is the Enter key's.
  for (const auto signal : {&QTableView::clicked, &QTableView::activated}) {
    connect(table_, signal, this, [this](const QModelIndex& place) {
      if (const auto element = elements_->elementAt(place)) goToWriter(*element);
    });
  }
  connect(firstWrong_, &QPushButton::clicked, this, [this] {
    if (const auto& difference = computed_.difference; difference && difference->index) goToWriter(*difference->index);
  });
  connect(buffer_, &QComboBox::activated, this, [this] { showChosen(); });
  connect(save_, &QPushButton::clicked, this, [this] { askAndSave(); });
  ResultModel* results = &experiment.results();
  connect(results, &ResultModel::resultChanged, this, [this, results] {
    if (wanted_) expect(*results->scene().result);
  });
  connect(results, &ResultModel::outputsChanged, this, [this, results] { present(results->outputs().value()); });
  connect(results, &ResultModel::stopped, this, [this] {
    if (computed_.origin == kComputing) present({.origin = "Cancelled."});
  });
}

void OutputView::changeEvent(QEvent* event) {
  QWidget::changeEvent(event);
  if (event->type() == QEvent::FontChange) sizeCells();
}

void OutputView::sizeCells() {
  table_->setFont(fontOf(TextSize::Code));
  const QFontMetrics metrics(table_->font());
  // Neighbours are mostly alike, so a few give the width for all.
  constexpr int kSamples = 16;
  qsizetype longest = 4;
  for (int i = 0; i < kSamples * kSamples; ++i)
    longest = std::max(longest, elements_->index(i / kSamples, i % kSamples).data().toString().size());
  table_->horizontalHeader()->setDefaultSectionSize(metrics.horizontalAdvance(QString(longest + 1, '0')) +
                                                    zoomed(kPadding));
  table_->verticalHeader()->setDefaultSectionSize(metrics.height() + zoomed(6));
}

void OutputView::goToWriter(uint64_t element) {
  const Buffer buffer = computed_.outputs.at(buffer_->currentIndex()).buffer;
  debug_->goToWriter(buffer.name, element * elementBytes(buffer.rule.type));
}

void OutputView::setWanted(bool wanted) {
  wanted_ = wanted;
  if (wanted) {
    experiment_->setWantedOutputs(compareWith_);
  } else {
    experiment_->setWantedOutputs(std::nullopt);
  }
}

void OutputView::expect(const Result& result) {
  const Plan& plan = result.plan;
  const bool same =
      std::exchange(kernel_, plan.manifest->id + plan.kernel->name) == plan.manifest->id + plan.kernel->name;
  // What one kernel was compared with means nothing for another.
  if (!same && (!compareWith_.file.empty() || !compareWith_.kernel.empty())) compareWith({});
  if (!same) chosenColumns_.clear();
  madeUp_->setText(qs(madeUpSentence(result)));
  madeUp_->setVisible(!madeUp_->text().isEmpty());
  const auto& buffers = plan.experiment.buffers;
  const std::vector<const AccessSummary*> accesses = accessesWithBulkCopies(result.trace);
  const auto stored = std::ranges::find_if(accesses, [&](const AccessSummary* access) {
    const Site& site = access->site;
    return site.operation != Operation::Load && site.region >= 0 && site.region < std::ssize(buffers);
  });
  int chosen = INT_MAX;  // The last entry, unless the kernel writes to a buffer.
  if (stored != accesses.end()) chosen = (*stored)->site.region;
  if (same) chosen = buffer_->currentIndex();
  buffer_->clear();
  for (const Buffer& buffer : buffers) {
    const std::string_view type = tensorMapIn(buffer) ? "a tensor map's bytes" : kElementTypeNames[buffer.rule.type];
    buffer_->addItem(qformat("{} ({})", buffer.name, type), qs(buffer.name));
  }
  if (!result.trace.printed.empty()) buffer_->addItem("printf, in the traced blocks");
  buffer_->setCurrentIndex(std::min(std::max(chosen, 0), buffer_->count() - 1));
  printed_->setPlainText(qs(result.trace.printed));
  fillMenu(plan);
  present({.origin = kComputing});
}

void OutputView::fillMenu(const Plan& plan) {
  QMenu* menu = compare_->menu();
  menu->clear();
  connect(menu->addAction("With a .npy file…"), &QAction::triggered, this, [this] {
    const std::string path = askForFile(this, "Expected contents", "NumPy arrays (*.npy *.NPY)");
    if (!path.empty()) compareWith({.buffer = buffer_->currentData().toString().toStdString(), .file = path});
  });
  if (plan.manifest->isFile()) {
    for (const std::string& kernel : plan.manifest->file().kernels)
      connect(menu->addAction(qformat("With the kernel {}", kernel)), &QAction::triggered, this,
              [this, kernel] { compareWith({.kernel = kernel}); });
  }
  connect(menu->addAction("With nothing"), &QAction::triggered, this, [this] { compareWith({}); });
}

void OutputView::compareWith(CompareWith other) {
  compareWith_ = std::move(other);
  setWanted(wanted_);
}

void OutputView::present(InspectedOutputs computed) {
  computed_ = std::move(computed);
  QString verdict = sentence(computed_.verdict);
  if (computed_.verdict.empty()) verdict = qs(computed_.origin);
  if (const auto& result = experiment_->scene().result; result && !computed_.outputs.empty()) {
    if (!verdict.endsWith('.')) verdict += '.';
    if (madeUp_->isHidden()) verdict += qformat(" The input is {}.", dataLabel(*result->plan.manifest));
  }
  verdict_->setText(verdict);
  if (computed_.difference) buffer_->setCurrentIndex(buffer_->findData(qs(computed_.difference->buffer)));
  showChosen();
}

void OutputView::showChosen() {
  const auto chosen = static_cast<size_t>(buffer_->currentIndex());
  std::optional<Output> output;
  if (chosen < computed_.outputs.size()) output = computed_.outputs[chosen];
  const bool showsPrintf = buffer_->count() > 0 && buffer_->currentData().isNull();
  pages_->setCurrentIndex(showsPrintf ? 1 : 0);
  save_->setEnabled(output.has_value());
  columns_->setEnabled(output.has_value());
  firstWrong_->hide();
  shape_->clear();
  if (output) {
    showElements(*output, chosen);
  } else {
    elements_->show({});
  }
}

void OutputView::showElements(const Output& output, size_t position) {
  const Buffer& buffer = output.buffer;
  const uint64_t count = buffer.rule.count;
  OutputElements::Contents contents{.output = output,
                                    .columns = static_cast<int>(std::clamp<uint64_t>(count, 1, kFlatColumns))};
  std::string shape = counted(count, "element") + '.';
  const Result& result = *experiment_->scene().result;
  debug::BufferShape guess;
  if (position < result.plan.experiment.buffers.size())
    guess = debug::shapeOfBuffer(result, position, static_cast<int64_t>(count));
  if (guess.rowLength > 0 && guess.rowLength <= kMostColumns) {
    contents.columns = static_cast<int>(guess.rowLength);
    contents.isMatrix = true;
    shape = fmt::format("{} of {}, to judge by the kernel's {}.", counted(divideUp(count, guess.rowLength), "row"),
                        grouped(guess.rowLength),
                        guess.basis == debug::BufferShape::Basis::Accesses ? "accesses" : "arguments");
  }
  if (const auto own = chosenColumns_.find(buffer.name);
      own != chosenColumns_.end() && own->second != contents.columns) {
    contents.columns = own->second;
    contents.isMatrix = true;
    shape = fmt::format("{} of {}.", counted(divideUp(count, own->second), "row"), grouped(own->second));
  }
  const auto& difference = computed_.difference;
  if (difference && difference->buffer == buffer.name && !difference->wrong.empty()) {
    contents.wrong = difference->wrong;
    shape += ' ' + wrongCountSentence(*difference, count);
  }
  shape_->setText(qs(shape) + " Click an element to go to the step that wrote it.");
  const QSignalBlocker blocker(columns_);
  columns_->setValue(contents.columns);
  elements_->show(contents);
  sizeCells();
  if (contents.wrong.empty()) return;
  firstWrong_->setText(plainLabel(qformat("Who wrote {}[{}]?", buffer.name, contents.wrong[0])));
  firstWrong_->show();
  table_->scrollTo(elements_->placeOf(contents.wrong[0]), QAbstractItemView::PositionAtCenter);
}

void OutputView::askAndSave() {
  const Output output = computed_.outputs.at(buffer_->currentIndex());
  const std::string path = askForNewFile(this, "Save the buffer", {"NumPy array (*.npy)"}, qs(output.buffer.name));
  if (!path.empty())
    attempt(this, "Not saved",
            [&] { writeFile(path, formatNpy({.type = output.buffer.rule.type, .bytes = output.bytes()})); });
}

}  // namespace warpdial::ui
