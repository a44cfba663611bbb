#include "ui/files/launch_view.h"

#include "engine/base/error.h"
#include "engine/platform/system.h"
#include "engine/propose/open_file.h"

#include "ui/files/launch_row_painter.h"
#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

using Basis = Proposal::Basis;
using Part = Proposal::Part;

constexpr int kValueColumn = LaunchRowPainter::kValueColumn;
constexpr Names<Basis, 3> kBasisLabels{{"you", "the file", "a guess"}};

std::optional<std::string> unlessEmpty(const std::string& text) {
  if (text.empty()) return std::nullopt;
  return text;
}

/// Parses what was typed for the block or the grid. Empty text gives nothing.
std::optional<Extents> parseTypedExtents(const std::string& text, const std::string& name) {
  if (text.empty()) return std::nullopt;
  return parseExtents(text, "the " + name);
}

/// One header such as <cuda/barrier> brings a thousand constants, which are not for the user to set.
bool isLibraryVariable(const Symbol& symbol) {
  constexpr std::array kScopes{"::cuda::", "::std::", "::thrust::", "::cub::", "::cute::", "::cutlass::"};
  const std::string name = demangle(symbol.ptxName);
  const std::string scopes = "::" + name.substr(0, name.find('<'));
  return std::ranges::any_of(kScopes, [&](const char* scope) { return scopes.find(scope) != std::string::npos; });
}

}  // namespace

LaunchView::LaunchView(ExperimentModel& experiment) : QTableWidget(0, 3), experiment_(&experiment) {
  setObjectName("launch");
  setAccessibleName("Launch");
  setFrameShape(NoFrame);
  setHorizontalHeaderLabels({"  Launch", " Value: type over any", "  From"});
  horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
  horizontalHeader()->setSectionResizeMode(kValueColumn, QHeaderView::Stretch);
  horizontalHeader()->setHighlightSections(false);
  horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
  verticalHeader()->hide();
  verticalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
  setShowGrid(false);
  setItemDelegate(new LaunchRowPainter(this));

  setSelectionMode(SingleSelection);
  setEditTriggers(DoubleClicked | EditKeyPressed | AnyKeyPressed);
  setTabKeyNavigation(false);
  setWordWrap(false);
  // A value looks like a field, so one click edits it.
  connect(this, &QTableWidget::itemClicked, this, [this](QTableWidgetItem* item) {
    if (item->column() == kValueColumn && state() != EditingState) editItem(item);
  });
  // The change rebuilds the table, which must not happen inside its own signal.
  connect(this, &QTableWidget::itemChanged, this, [this](const QTableWidgetItem* item) {
    QTimer::singleShot(0, this, [this, name = rows_[item->row()].first, text = item->text().trimmed().toStdString()] {
      enter(name, text);
    });
  });
  connect(&experiment, &ExperimentModel::fileRead, this, [this] {
    const Opened& opened = experiment_->openedFile();
    const OpenedFile* file = nullptr;
    if (opened.manifest) file = &opened.manifest->file();
    present(experiment_->document().request().value(), opened.kernels, file, nullptr);
  });
  // The kernel's variables and its own cluster are known only from a result.
  connect(&experiment.results(), &ResultModel::resultChanged, this, [this] {
    const Plan& plan = experiment_->scene().result->plan;
    if (!plan.manifest->isFile() || (plan.kernel->symbols.empty() && plan.launch().cluster.count() == 1)) return;
    const OpenedFile& file = plan.manifest->file();
    present(file.request, file.kernels, &file, plan.kernel.get());
  });
}

void LaunchView::enter(const std::string& name, const std::string& text) {
  const auto row = std::ranges::find(rows_, name, [](const auto& entry) { return entry.first; });
  if (row == rows_.end()) return;
  try {
    FileRequest changed = request_;
    changed.settled.clear();
    row->second(changed, text);
    experiment_->changeLaunch(std::move(changed));
  } catch (const Error& error) {
    Q_EMIT entryRefused(error.what());
  }
}

void LaunchView::addRow(const std::string& name, const std::string& value, std::optional<Basis> basis,
                        const QString& help, Setter set) {
  const int row = rowCount();
  insertRow(row);
  rows_.emplace_back(name, std::move(set));
  std::string_view basisLabel;
  if (basis) basisLabel = kBasisLabels[*basis];
  if (basis == Basis::File && request_.recorded) basisLabel = "the program";
  int column = 0;
  for (const std::string_view text : {std::string_view(name), std::string_view(value), basisLabel}) {
    auto* item = new QTableWidgetItem(qs(text));
    if (column != kValueColumn) item->setFlags(Qt::ItemIsEnabled);
    item->setData(LaunchRowPainter::kIsGuess, basis == Basis::Guess);
    item->setToolTip(help);
    setItem(row, column++, item);
  }
}

void LaunchView::addKernelRow(const std::vector<std::string>& kernels, const OpenedFile* opened) {
  Proposal own{.part = Part::Kernel, .name = "kernel", .value = request_.program.kernel, .basis = Basis::File};
  if (own.value.empty() && !kernels.empty()) own.value = kernels[0];
  if (opened != nullptr && !opened->proposals.empty() && opened->proposals[0].part == Part::Kernel)
    own = opened->proposals[0];
  addRow("kernel", {}, own.basis, "Choose a kernel, or type a template's arguments, as in tiled<16>",
         [](FileRequest& request, const std::string& text) { request = withKernel(request, text); });
  auto* picker = new QComboBox;
  picker->setObjectName("entry");
  picker->setAccessibleName("The file's kernel");
  picker->setEditable(true);
  picker->setInsertPolicy(QComboBox::NoInsert);
  picker->setCompleter(nullptr);
  for (const std::string& kernel : kernels) picker->addItem(qs(kernel));
  picker->setCurrentText(qs(own.value));
  const auto choose = [this, picker] {
    QTimer::singleShot(0, this,
                       [this, text = picker->currentText().trimmed().toStdString()] { enter("kernel", text); });
  };
  connect(picker, &QComboBox::activated, this, choose);
  connect(picker->lineEdit(), &QLineEdit::returnPressed, this, choose);
  setCellWidget(0, kValueColumn, picker);
}

void LaunchView::addProposal(const Proposal& proposal) {
  QString help = "Numbers or expressions, such as ceil(n / block.x)";
  if (proposal.part == Part::Argument)
    help =
        "A number, an expression, a buffer such as f32[n]:iota, or the path of a .npy file.\n"
        "For a CUtensorMap over the buffer a: tensormap(a, dims=[k, m], box=[64, 128], swizzle=128)";
  addRow(proposal.name, proposal.value, proposal.basis, help,
         [part = proposal.part, name = proposal.name](FileRequest& request, const std::string& text) {
           if (part == Part::SharedBytes) {
             request.sharedBytes = unlessEmpty(text);
           } else if (part == Part::Block) {
             request.block = parseTypedExtents(text, name);
           } else if (part != Part::Argument) {
             request.grid = parseTypedExtents(text, name);
           } else if (text.empty()) {
             std::erase_if(request.arguments, [&](const ArgumentSpec& spec) { return spec.name == name; });
           } else {
             request.set(parseArgument(name, text));
           }
         });
}

/// A kernel with `__cluster_dims__` has its own, which is known once it has been compiled.
void LaunchView::addCluster(const CompiledKernel* kernel) {
  const auto spell = [](const Extents& extents) { return join({extents.begin(), extents.end()}, ", "); };
  std::string value;
  std::optional<Basis> basis;
  if (const auto& manifest = experiment_->openedFile().manifest;
      manifest && manifest->cluster != Extents{"1", "1", "1"})
    value = spell(manifest->cluster);
  if (const auto own = kernel != nullptr && kernel->hasPtx() ? kernel->entry().requiredCluster : std::nullopt) {
    value = fmt::format("{}, {}, {}", own->x, own->y, own->z);
    basis = Basis::File;
  }
  if (request_.cluster) {
    value = spell(*request_.cluster);
    basis = Basis::Given;
  }
  addRow("cluster size", value, basis, "The blocks in each cluster, such as 2 or 2, 2. It needs sm_90 or later",
         [](FileRequest& request, const std::string& text) { request.cluster = parseTypedExtents(text, "cluster"); });
}

void LaunchView::addOptions() {
  const Program& program = request_.program;
  addRow("bytes moved", request_.usefulBytes.value_or(""), {},
         "The bytes behind the bandwidth, such as 8 * n. With none, they are counted from the trace",
         [](FileRequest& request, const std::string& text) { request.usefulBytes = unlessEmpty(text); });
  addRow("compiler options", join(compilerOptionsOf(program, !request_.path.empty()), " "), {},
         "-D NAME=VALUE, -I FOLDER, -std=c++20, -arch=sm_90a, --use_fast_math, -maxrregcount=N",
         [](FileRequest& request, const std::string& text) {
           std::vector<std::string> words;
           for (const QString& word : QProcess::splitCommand(qs(text))) words.push_back(word.toStdString());
           setCompilerOptions(request.program, words, !request.path.empty());
         });
}

void LaunchView::present(const FileRequest& request, const std::vector<std::string>& kernels, const OpenedFile* opened,
                         const CompiledKernel* kernel) {
  request_ = request;
  if (state() == EditingState) return;
  const QSignalBlocker quiet(this);
  const int scrolled = verticalScrollBar()->value();
  setRowCount(0);
  rows_.clear();
  addKernelRow(kernels, opened);
  if (opened != nullptr) {
    for (const Proposal& proposal : opened->proposals) {
      if (proposal.part != Part::Kernel) addProposal(proposal);
    }
  }
  // Whatever the user has typed keeps its row, so that it can be corrected: it may be why the file does not open.
  const auto hasRow = [&](const std::string& name) {
    return std::ranges::any_of(rows_, [&](const auto& row) { return row.first == name; });
  };
  const auto addIfAbsent = [&](const Proposal& proposal) {
    if (!hasRow(proposal.name)) addProposal(proposal);
  };
  for (const auto& [part, name, extents] :
       {std::tuple(Part::Block, "block", request.block), {Part::Grid, "grid", request.grid}}) {
    if (extents)
      addIfAbsent(
          {.part = part, .name = name, .value = join({extents->begin(), extents->end()}, ", "), .basis = Basis::Given});
  }
  addIfAbsent({.part = Part::SharedBytes,
               .name = "smem",
               .value = request.sharedBytes.value_or("0"),
               .basis = request.sharedBytes ? Basis::Given : Basis::File});
  for (const ArgumentSpec& spec : request.arguments)
    addIfAbsent({.part = Part::Argument, .name = spec.name, .value = spec.text, .basis = Basis::Given});
  if (kernel != nullptr) {
    for (const Symbol& symbol : kernel->symbols) {
      if (isLibraryVariable(symbol)) continue;
      for (const Parameter& leaf : symbol.layout.leaves())
        addIfAbsent({.part = Part::Argument, .name = leaf.name, .value = {}, .basis = Basis::File});
    }
  }
  // A tensor map's buffer need not be a parameter, and then has no other row to be typed in.
  for (const ArgumentSpec& spec : request.arguments) {
    const auto* map = std::get_if<TensorMapSpec>(&spec.value);
    if (map == nullptr || map->buffer.empty() || hasRow(map->buffer)) continue;
    addProposal({.part = Part::Argument, .name = map->buffer, .value = {}, .basis = Basis::Guess});
    item(rowCount() - 1, kValueColumn + 1)->setText("missing");
  }
  addCluster(kernel);
  addOptions();
  verticalScrollBar()->setValue(scrolled);
}

}  // namespace warpdial::ui
