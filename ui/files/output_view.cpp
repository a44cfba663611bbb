#include "ui/files/output_view.h"

#include "engine/base/error.h"
#include "engine/experiment/npy.h"
#include "engine/platform/files.h"
#include "ui/model/qt_text.h"
#include "ui/model/verdict_text.h"
#include "ui/shell/dialogs.h"
#include "ui/shell/theme.h"

namespace warpdial::ui {
namespace {

constexpr const char* kComputing = "Computing…";
constexpr int kColumns = 4;
constexpr uint64_t kMostRows = 1 << 20;

}  // namespace

/// Only the elements in sight are ever read.
class OutputView::Elements : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  void show(std::optional<Output> output, std::optional<uint64_t> wrong) {
    beginResetModel();
    output_ = std::move(output);
    wrong_ = wrong;
    firstRow_ = wrong.value_or(0) / kColumns / kMostRows * kMostRows;
    endResetModel();
  }

  QModelIndex placeOf(uint64_t element) const {
    return index(static_cast<int>(element / kColumns - firstRow_), static_cast<int>(element % kColumns));
  }
  int rowCount(const QModelIndex& /*parent*/) const override {
    if (!output_) return 0;
    return static_cast<int>(std::min(divideUp(output_->buffer.rule.count, kColumns) - firstRow_, kMostRows));
  }
  int columnCount(const QModelIndex& /*parent*/) const override { return kColumns; }

  QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
    if (role != Qt::DisplayRole) return {};
    if (orientation == Qt::Horizontal) return qformat("+{}", section);
    return qformat("{}", (firstRow_ + section) * kColumns);
  }

  QVariant data(const QModelIndex& place, int role) const override {
    const uint64_t element = (firstRow_ + place.row()) * kColumns + place.column();
    if (!output_ || element >= output_->buffer.rule.count) return {};
    if (role == Qt::TextAlignmentRole) return int{Qt::AlignRight | Qt::AlignVCenter};
    if (element == wrong_ && role == Qt::BackgroundRole) return kLightTheme.badPaper;
    if (element == wrong_ && role == Qt::ForegroundRole) return kLightTheme.ink;
    if (role != Qt::DisplayRole && role != Qt::ToolTipRole) return {};
    const ElementType type = output_->buffer.rule.type;
    std::array<std::byte, 8> bytes{};
    output_->read(element * elementBytes(type), std::span(bytes).first(elementBytes(type)));
    return qs(formatElement(type, bytes.data()));
  }

 private:
  std::optional<Output> output_;
  std::optional<uint64_t> wrong_;
  uint64_t firstRow_ = 0;
};

OutputView::OutputView(ExperimentModel& experiment, DebugModel& /*debug*/)
    : experiment_(&experiment),
      buffer_(new QComboBox),
      save_(new QPushButton("Save…")),
      compare_(new QPushButton("Compare")),
      verdict_(new QLabel),
      pages_(new QStackedWidget),
      table_(new QTableView),
      printed_(new QPlainTextEdit),
      elements_(new Elements(this)) {
  buffer_->setObjectName("buffer");
  buffer_->setAccessibleName("Buffer");
  buffer_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  save_->setToolTip("Save this buffer as a .npy file");
  compare_->setMenu(new QMenu(this));
  verdict_->setObjectName("verdict");
  verdict_->setTextFormat(Qt::PlainText);
  verdict_->setWordWrap(true);
  table_->setObjectName("elements");
  table_->setAccessibleName("Elements");
  table_->setModel(elements_);
  table_->setTabKeyNavigation(false);
  table_->setWordWrap(false);
  table_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
  table_->horizontalHeader()->setResizeContentsPrecision(0);
  table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 4);
  printed_->setObjectName("printed");
  printed_->setAccessibleName("printf");
  printed_->setReadOnly(true);
  pages_->addWidget(table_);
  pages_->addWidget(printed_);
  auto* layout = new QGridLayout(this);
  layout->setContentsMargins(0, 4, 0, 0);
  layout->addWidget(buffer_, 0, 0);
  layout->addWidget(save_, 0, 1);
  layout->addWidget(compare_, 0, 2);
  layout->addWidget(verdict_, 1, 0, 1, 3);
  layout->addWidget(pages_, 2, 0, 1, 3);
  layout->setColumnStretch(0, 1);
  layout->setRowStretch(2, 1);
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

void OutputView::changeEvent(QEvent* event) { QWidget::changeEvent(event); }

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
  const auto& buffers = plan.experiment.buffers;
  const auto stored = std::ranges::find_if(result.trace.accesses, [&](const AccessSummary& access) {
    return access.site.operation != Operation::Load && access.site.region >= 0 &&
           access.site.region < std::ssize(buffers);
  });
  int chosen = INT_MAX;  // The last entry, unless the kernel writes to a buffer.
  if (stored != result.trace.accesses.end()) chosen = stored->site.region;
  if (same) chosen = buffer_->currentIndex();
  buffer_->clear();
  for (const Buffer& buffer : buffers)
    buffer_->addItem(qformat("{} ({})", buffer.name, kElementTypeNames[buffer.rule.type]), qs(buffer.name));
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
  QString verdict = qs(computed_.verdict);
  if (computed_.verdict.empty()) verdict = qs(computed_.origin);
  if (const auto& result = experiment_->scene().result; result && !computed_.outputs.empty()) {
    if (!verdict.endsWith('.')) verdict += '.';
    verdict += qformat(" The input is {}.", dataLabel(*result->plan.manifest));
  }
  verdict_->setText(verdict);
  if (computed_.difference) buffer_->setCurrentIndex(buffer_->findData(qs(computed_.difference->buffer)));
  showChosen();
}

void OutputView::showChosen() {
  const auto chosen = static_cast<size_t>(buffer_->currentIndex());
  std::optional<Output> output;
  if (chosen < computed_.outputs.size()) output = computed_.outputs[chosen];
  const auto& difference = computed_.difference;
  std::optional<uint64_t> wrong;
  if (output && difference && difference->buffer == output->buffer.name) wrong = difference->index;
  const bool showsPrintf = buffer_->count() > 0 && buffer_->currentData().isNull();
  pages_->setCurrentIndex(showsPrintf ? 1 : 0);
  save_->setEnabled(output.has_value());
  elements_->show(std::move(output), wrong);
  if (wrong) table_->scrollTo(elements_->placeOf(*wrong), QAbstractItemView::PositionAtCenter);
}

void OutputView::askAndSave() {
  const Output output = computed_.outputs.at(buffer_->currentIndex());
  const std::string path = askForNewFile(this, "Save the buffer", {"NumPy array (*.npy)"}, qs(output.buffer.name));
  if (!path.empty())
    attempt(this, "Not saved",
            [&] { writeFile(path, formatNpy({.type = output.buffer.rule.type, .bytes = output.bytes()})); });
}

}  // namespace warpdial::ui
